#ifndef SLOPROBE_PROBER_HTTP_PROBE_H_
#define SLOPROBE_PROBER_HTTP_PROBE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Builds a request, fetches one hop, follows or stops, and judges. `module` must outlive the probe.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::HttpProbe& module);

absl::StatusOr<HostPort> ParseTarget(const config::HttpProbe& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_HTTP_PROBE_H_
