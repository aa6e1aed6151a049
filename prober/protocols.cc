#include "prober/protocols.h"

#include <variant>

#include "prober/dns/probe.h"
#include "prober/grpc/probe.h"
#include "prober/http/probe.h"
#include "prober/icmp/probe.h"
#include "prober/journey/run.h"
#include "prober/tcp/probe.h"
#include "prober/websocket/probe.h"

// Each protocol offers overloads of MakeProbe and ParseTarget for its block of the module.
namespace sloprobe::prober {

std::unique_ptr<Probe> MakeProbe(ProbeContext& context) {
  return std::visit(
      [&](const auto& block) -> std::unique_ptr<Probe> {
        if constexpr (requires { MakeProbe(context, block); }) return MakeProbe(context, block);
        return nullptr;
      },
      context.request().module->probe);
}

std::optional<HostPort> DestinationOf(const config::Module& module, std::string_view target) {
  return std::visit(
      [&](const auto& block) -> std::optional<HostPort> {
        if constexpr (requires { ParseTarget(block, target); }) {
          if (absl::StatusOr<HostPort> parsed = ParseTarget(block, target); parsed.ok()) {
            return *std::move(parsed);
          }
        }
        return std::nullopt;
      },
      module.probe);
}

}  // namespace sloprobe::prober
