#ifndef SLOPROBE_PROBER_HTTP_STEP_EXCHANGE_H_
#define SLOPROBE_PROBER_HTTP_STEP_EXCHANGE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/url.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/http/cookies.h"
#include "prober/net/fault.h"
#include "prober/net/response_head.h"

namespace sloprobe::prober::http {

// A value that a response gave, and the URL that answered.
struct Captured {
  Secret value;
  Url source;
};

// What passes between a journey and the HTTP probe of one of its steps: the URL and the cookies go
// in, and the captures come out.
class StepExchange {
 public:
  // `definition` shares the ownership of its module.
  StepExchange(std::shared_ptr<const config::JourneyStep> definition, Url url,
               std::shared_ptr<CookieJar> cookies);

  const config::JourneyStep& definition() const { return *definition_; }
  const Url& url() const { return url_; }
  CookieJar& cookies() { return *cookies_; }

  // For the probe, at each hop.
  void NoteVisit(const Url& url) { last_visited_ = url; }
  void NoteHead(const ResponseHead& head);
  bool needs_body() const;
  ProbeContext::Cost CostOfCaptures(size_t body_bytes) const;
  // Once all else has passed. It may run on another thread.
  std::optional<Fault> TakeCaptures(std::string_view body);

  const Url& last_visited() const { return last_visited_; }
  // One for each capture of the step, if it has passed.
  std::vector<Captured>& captured() { return captured_; }

 private:
  const std::shared_ptr<const config::JourneyStep> definition_;
  const Url url_;
  const std::shared_ptr<CookieJar> cookies_;
  Url last_visited_;
  std::vector<Captured> captured_;
};

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_STEP_EXCHANGE_H_
