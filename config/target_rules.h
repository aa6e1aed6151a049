#ifndef SLOPROBE_CONFIG_TARGET_RULES_H_
#define SLOPROBE_CONFIG_TARGET_RULES_H_

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/config.h"

// What every target obeys, whether it comes from a file, a flag, a request or an annotation.

namespace sloprobe::config {

// In the order of Module::probe, less its first alternative.
inline constexpr std::array<std::string_view, 8> kProberNames = {
    "http", "tcp", "unix", "dns", "icmp", "grpc", "websocket", "journey"};
// In the order of EndpointRule.
inline constexpr std::array<std::string_view, 4> kEndpointRuleNames = {"service", "any", "majority",
                                                                       "all"};

// A target in the making, with what has been said about it so far.
struct TargetPlan {
  // Settles the timeout, and names the target unless it has a name.
  Target Finish(std::string_view url, std::shared_ptr<const Module> module) &&;

  Target target;
  ClusterTerms cluster;
  std::optional<Duration> timeout;
  // Until it does, the latency objective is that of availability.
  bool latency_has_objective = false;
};

struct TargetDefaults {
  // The module called `asked`; if that is empty, the default one or the one for the URL's scheme.
  absl::StatusOr<std::string> ChooseModule(std::string_view asked, std::string_view url) const;

  TargetPlan plan;
  std::string module;
  ModuleMap plain_modules;
  // With the blocks of `defaults` laid over them, which may not suit them all.
  std::map<std::string, absl::StatusOr<std::shared_ptr<const Module>>, std::less<>> modules;
};

// Empty for a module without a prober.
std::string_view ProberName(const Module& module);
// The address family that `module` asks for.
AddressChoice AddressChoiceOf(const Module& module);

// OK if `modules` has `name`; the error suggests another.
absl::Status CheckModuleName(std::string_view name, const ModuleMap& modules);
// Whether a scheduled target can use the module.
absl::Status CheckRunnable(const Module& module);

absl::Status CheckTargetName(std::string_view name);
absl::Status CheckRunbook(std::string_view url);
absl::Status CheckLabelSyntax(std::string_view name);
// Whether sloprobe or Prometheus sets a label of this name.
bool IsReservedLabel(std::string_view name);
// Validates and sets a label. An empty value removes it, as in Prometheus.
absl::Status SetLabel(Labels& labels, std::string_view name, std::string_view value);
// Fails if `labels` has `name`, which only the series of one `kind` of target have.
absl::Status CheckLabelIsFree(const Labels& labels, std::string_view name, std::string_view kind);
// The same for the labels that the series of `module` have.
absl::Status CheckLabelsSuit(const Labels& labels, const Module& module);

absl::StatusOr<Millis> ParseInterval(std::string_view text);
// Reads "99.95", "99.95%", "99,95" or "0.9995".
absl::StatusOr<slo::Objective> ParseObjective(std::string_view text);
// A duration above zero.
absl::StatusOr<Duration> ParsePositiveDuration(std::string_view text);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_TARGET_RULES_H_
