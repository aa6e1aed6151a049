#ifndef SLOPROBE_PROBER_JOURNEY_ITINERARY_H_
#define SLOPROBE_PROBER_JOURNEY_ITINERARY_H_

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/url.h"
#include "config/module.h"
#include "prober/http/step_exchange.h"
#include "prober/journey/variables.h"
#include "prober/prober.h"

namespace sloprobe::prober::journey {

// Where one run of a journey may go, and what may be told of where it went. Values come from
// servers and files, so they lead only to the hosts that the target and the steps name. A server
// can also repeat one in a redirect, in any encoding, so no URL is shown as it was visited.
class Itinerary {
 public:
  // `request` is the journey's own, and must outlive this. `base` is its target.
  Itinerary(const ProbeRequest& request, Url base);

  // The probe of one step, which has no timeout yet. An error is as FillUrl's, or PermissionDenied.
  absl::StatusOr<ProbeRequest> RequestFor(const config::JourneyStep& step,
                                          const Variables& variables) const;

  // Takes out of a step's result whatever a value may have got into.
  void Conceal(const http::StepExchange& exchange, ProbeResult& result) const;

 private:
  bool NamesHost(std::string_view host) const;
  bool NamesServer(const Url& url) const;
  absl::StatusOr<std::shared_ptr<const config::Module>> ModuleFor(const config::JourneyStep& step,
                                                                  const Variables& variables) const;

  const ProbeRequest& request_;
  std::vector<Url> named_;  // The base is the first.
  const std::shared_ptr<http::CookieJar> cookies_ = std::make_shared<http::CookieJar>();
};

}  // namespace sloprobe::prober::journey

#endif  // SLOPROBE_PROBER_JOURNEY_ITINERARY_H_
