#ifndef SLOPROBE_PROBER_JOURNEY_RUN_H_
#define SLOPROBE_PROBER_JOURNEY_RUN_H_

#include <functional>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/net/network.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Runs the journey of the request's module, under the contract of Prober::Start. Each step is an
// HTTP probe of `prober`'s, and so has its deadline, its slot and the request's host rules.
std::unique_ptr<Pending> StartJourney(Prober& prober, Network& network, ProbeRequest request,
                                      std::function<void(ProbeResult)> done);

absl::StatusOr<HostPort> ParseTarget(const config::JourneyProbe& journey, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_JOURNEY_RUN_H_
