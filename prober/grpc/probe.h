#ifndef SLOPROBE_PROBER_GRPC_PROBE_H_
#define SLOPROBE_PROBER_GRPC_PROBE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Calls grpc.health.v1.Health/Check. `module` must outlive the probe.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::GrpcProbe& module);

absl::StatusOr<HostPort> ParseTarget(const config::GrpcProbe& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_GRPC_PROBE_H_
