#ifndef SLOPROBE_PROBER_WEBSOCKET_PROBE_H_
#define SLOPROBE_PROBER_WEBSOCKET_PROBE_H_

#include <memory>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/module.h"
#include "prober/context.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Upgrades a connection and exchanges the module's messages. `module` must outlive the probe.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::WebsocketProbe& module);

absl::StatusOr<HostPort> ParseTarget(const config::WebsocketProbe& module, std::string_view target);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_WEBSOCKET_PROBE_H_
