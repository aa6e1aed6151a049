#ifndef SLOPROBE_APP_RUN_ROUNDS_H_
#define SLOPROBE_APP_RUN_ROUNDS_H_

#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "config/config.h"
#include "monitor/round.h"
#include "prober/engine.h"

namespace sloprobe::app {

// Gives each target one round, as the server would, and waits for them all. It then waits up to
// half a minute more for Leases that it is too soon to judge, after which their targets are
// unknown. `cluster` may be null.
absl::StatusOr<std::vector<monitor::RoundResult>> RunRounds(
    const config::Config& config, const config::TargetList& targets,
    const std::shared_ptr<const monitor::ClusterView>& cluster);

// The same on an engine that is running already.
std::vector<monitor::RoundResult> RunRounds(
    prober::Engine& engine, const config::Config& config, const config::TargetList& targets,
    const std::shared_ptr<const monitor::ClusterView>& cluster);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_RUN_ROUNDS_H_
