#include "config/target_rules.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "config/address.h"
#include "config/yaml/problems.h"
#include "slo/policy_warnings.h"

namespace sloprobe::config {
namespace {

constexpr size_t kLongestName = 1024;
constexpr Millis kLongestInterval = std::chrono::days(1);

constexpr std::array<std::string_view, 17> kReservedLabels = {
    "address", "instance", "job", "le",     "module", "phase", "pod",     "reason", "result",
    "runbook", "severity", "slo", "source", "target", "url",   "verdict", "window"};

struct SchemeChoice {
  std::string_view scheme;
  std::string_view module;
};

constexpr std::array<SchemeChoice, 10> kSchemeChoices = {{
    {"", "http_2xx"},
    {"http", "http_2xx"},
    {"https", "http_2xx"},
    {"tcp", "tcp_connect"},
    {"tls", "tls_connect"},
    {"grpc", "grpc_health"},
    {"grpcs", "grpc_tls_health"},
    {"icmp", "icmp"},
    {"ws", "websocket"},
    {"wss", "websocket"},
}};

}  // namespace

Target TargetPlan::Finish(std::string_view url, std::shared_ptr<const Module> module) && {
  if (target.name.empty()) target.name = RedactUrl(url);
  target.url = Secret(std::string(url));
  if (const auto& dependency = target.dependency;
      dependency && dependency->inherited &&
      std::ranges::binary_search(dependency->parents, target.name)) {
    target.dependency.reset();
  }
  const Duration wanted = timeout.value_or(module->timeout.value_or(target.timeout));
  target.timeout = std::min<Duration>(wanted, target.interval);
  // A socket's path has no addresses behind it.
  if (std::holds_alternative<UnixProbe>(module->probe)) target.endpoints = EndpointRule::kService;
  target.module = std::move(module);
  if (cluster != ClusterTerms()) {
    target.cluster_terms = std::make_shared<const ClusterTerms>(std::move(cluster));
  }
  return std::move(target);
}

absl::StatusOr<std::string> TargetDefaults::ChooseModule(std::string_view asked,
                                                         std::string_view url) const {
  if (!asked.empty()) {
    if (absl::Status known = CheckModuleName(asked, plain_modules); !known.ok()) return known;
    return std::string(asked);
  }
  const std::string scheme = SchemeOf(url);
  const auto* choice = std::ranges::find(kSchemeChoices, scheme, &SchemeChoice::scheme);
  if (choice == kSchemeChoices.end()) {
    return Invalid(
        "no module is built in for {}; use http, https, tcp, tls, grpc, grpcs, icmp, ws "
        "or wss, or name a module and give no scheme",
        Quote(scheme + "://"));
  }
  const auto preferred = plain_modules.find(module);
  if (preferred == plain_modules.end()) return std::string(choice->module);
  const std::string_view prober = ProberName(*preferred->second);
  const bool same_prober = (prober == "journey" ? "http" : prober) ==
                           ProberName(*plain_modules.find(choice->module)->second);
  const bool suits =
      scheme.empty() || (same_prober && CheckTargetAddress(url, *preferred->second).ok());
  return suits ? module : std::string(choice->module);
}

std::string_view ProberName(const Module& module) {
  return module.probe.index() == 0 ? "" : kProberNames[module.probe.index() - 1];
}

AddressChoice AddressChoiceOf(const Module& module) {
  return std::visit(
      [](const auto& block) -> AddressChoice {
        if constexpr (requires { block.address; }) return block.address;
        return {};
      },
      module.probe);
}

absl::Status CheckModuleName(std::string_view name, const ModuleMap& modules) {
  if (modules.contains(name)) return absl::OkStatus();
  std::vector<std::string_view> names;
  for (const auto& [known, module] : modules) names.push_back(known);
  return Invalid("there is no module {}; {}", Quote(name), yaml::Suggest(name, names));
}

absl::Status CheckRunnable(const Module& module) {
  if (!module.unsupported.empty()) {
    return Invalid("module {} cannot run: {}", Quote(module.name), module.unsupported);
  }
  if (!ProberName(module).empty()) return absl::OkStatus();
  return Invalid("module {} has no prober; add one, such as prober: http", Quote(module.name));
}

absl::Status CheckTargetName(std::string_view name) {
  if (name.size() > kLongestName) return Invalid("is longer than {} bytes", kLongestName);
  if (IsPrintable(name)) return absl::OkStatus();
  return Invalid("{} holds a control character or is not UTF-8", Quote(name));
}

absl::Status CheckRunbook(std::string_view url) {
  return url.empty() ? absl::OkStatus() : CheckUrl(url, {"https", "http"});
}

absl::Status CheckLabelSyntax(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '_'; };
  if (name.empty() || absl::ascii_isdigit(name.front()) || !std::ranges::all_of(name, allowed) ||
      name.starts_with("__")) {
    return Invalid("{} is not a label name; use letters, digits and _, and start with a letter",
                   Quote(name));
  }
  return absl::OkStatus();
}

bool IsReservedLabel(std::string_view name) {
  return name.starts_with("__") || std::ranges::count(kReservedLabels, name) != 0;
}

absl::Status SetLabel(Labels& labels, std::string_view name, std::string_view value) {
  if (absl::Status syntax = CheckLabelSyntax(name); !syntax.ok()) return syntax;
  if (IsReservedLabel(name)) {
    return Invalid("sloprobe or Prometheus sets the label {0}; rename it, such as target_{0}",
                   name);
  }
  if (FindInvalidUtf8(value) != std::string_view::npos) {
    return Invalid("the value of the label {} is not UTF-8", name);
  }
  if (value.empty()) {
    labels.erase(std::string(name));
  } else {
    labels[std::string(name)] = value;
  }
  return absl::OkStatus();
}

absl::Status CheckLabelIsFree(const Labels& labels, std::string_view name, std::string_view kind) {
  if (!labels.contains(name)) return absl::OkStatus();
  return Invalid("the series of a {1} have the label {0}; rename it, such as target_{0}", name,
                 kind);
}

absl::Status CheckLabelsSuit(const Labels& labels, const Module& module) {
  if (!std::holds_alternative<JourneyProbe>(module.probe)) return absl::OkStatus();
  return CheckLabelIsFree(labels, "step", "journey");
}

absl::StatusOr<Millis> ParseInterval(std::string_view text) {
  const absl::StatusOr<Duration> span = ParseDuration(text);
  if (!span.ok()) return span.status();
  if (*span < slo::kShortestInterval || *span > kLongestInterval) {
    return Invalid("{} is out of range; use {} to {}", Quote(text),
                   FormatDuration(slo::kShortestInterval), FormatDuration(kLongestInterval));
  }
  return std::chrono::round<Millis>(*span);
}

absl::StatusOr<slo::Objective> ParseObjective(std::string_view text) {
  text = Trim(text);
  const bool percent_sign = text.ends_with('%');
  std::string digits(Trim(text.substr(0, text.size() - (percent_sign ? 1 : 0))));
  std::ranges::replace(digits, ',', '.');
  const std::optional<double> number = ParseNumber(digits);
  if (!number) return Invalid("{} is not a percentage, such as 99.9", Quote(text));
  if (*number == 1 && !percent_sign) {
    return Invalid("1 could mean 100% or 1%; write a percentage below 100, such as 99.9");
  }
  const double ratio = percent_sign || *number > 1 ? *number / 100 : *number;
  if (ratio == 1) return Invalid("100% leaves no error budget; use less, such as 99.99");
  const double parts = std::round(ratio * slo::Objective::kWhole);
  if (parts < 1 || parts >= slo::Objective::kWhole) {
    return Invalid("{} is out of range; use more than 0 and at most 99.9999999", Quote(text));
  }
  return slo::Objective{static_cast<int64_t>(parts)};
}

absl::StatusOr<Duration> ParsePositiveDuration(std::string_view text) {
  absl::StatusOr<Duration> span = ParseDuration(text);
  if (span.ok() && *span == Duration::zero()) return Invalid("must be above zero, such as 1s");
  return span;
}

}  // namespace sloprobe::config
