#include "exporter/blackbox/probe_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "config/target_rules.h"

namespace sloprobe::exporter {
namespace {

template <typename... Args>
ProbeRefusal RefuseProbe(int status, fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorResponse(status, fmt::format(format, std::forward<Args>(args)...))};
}

// It becomes a header and a TLS name.
bool IsSafeHostname(std::string_view hostname) {
  return std::ranges::none_of(hostname, [](unsigned char c) { return c <= ' ' || c == 0x7f; });
}

std::optional<ProbeRefusal> CheckHostname(std::string_view hostname, const config::Module& module) {
  if (!IsSafeHostname(hostname)) {
    return RefuseProbe(400, "Hostname {} holds a space or a control character", Quote(hostname));
  }
  if (const auto* journey = std::get_if<config::JourneyProbe>(&module.probe)) {
    for (const config::JourneyStep& step : journey->steps) {
      // A step that names its own server may have its own Host header.
      if (!SchemeOf(step.url.Reveal()).empty()) continue;
      if (auto refusal = CheckHostname(hostname, *step.module)) return refusal;
    }
  }
  const auto* http = std::get_if<config::HttpProbe>(&module.probe);
  if (hostname.empty() || http == nullptr) return std::nullopt;
  for (const config::Header& header : http->headers) {
    const std::string& value = header.value.value.Reveal();
    if (!EqualsIgnoreCase(header.name, "Host") || value == hostname) continue;
    return RefuseProbe(400,
                       "host header defined both in module configuration ({}) and with "
                       "URL-parameter 'hostname' ({})",
                       value, hostname);
  }
  return std::nullopt;
}

// Prometheus waits for a journey's clean-up too, so up to a fifth of the scrape is kept for that.
void LeaveRoomForCleanUp(Duration available, prober::ProbeRequest& probe) {
  const auto* journey = std::get_if<config::JourneyProbe>(&probe.module->probe);
  if (journey == nullptr) return;
  const int64_t steps = std::ranges::count_if(journey->steps, &config::JourneyStep::always);
  if (steps == 0) return;
  const Duration kept = std::min<Duration>(steps * prober::kLongestCleanUpStep, available / 5);
  probe.timeout = std::min(probe.timeout, available - kept);
  probe.clean_up_room = {available, (available - probe.timeout) / steps};
}

}  // namespace

std::variant<ProbeCall, ProbeRefusal> ReadProbeCall(const Request& request,
                                                    const config::Config& config,
                                                    double timeout_offset) {
  const auto parameter = [&](std::string_view name) {
    return request.Parameter(name).value_or("");
  };
  const std::string_view name = parameter("module").empty() ? "http_2xx" : parameter("module");
  const auto found = config.modules.find(name);
  if (found == config.modules.end()) {
    return ProbeRefusal{ErrorResponse(400, "Unknown module " + Quote(name)), true};
  }
  const config::Module& module = *found->second;

  const std::string_view header =
      request.Header("X-Prometheus-Scrape-Timeout-Seconds").value_or("");
  const std::optional<double> scrape_seconds = header.empty() ? 0 : ParseNumber(header);
  if (!scrape_seconds) {
    return RefuseProbe(500, "Failed to parse timeout from Prometheus header: {} is not a number",
                       Quote(header));
  }
  const std::string target(parameter("target"));
  if (target.empty()) return RefuseProbe(400, "Target parameter is missing");
  if (std::holds_alternative<std::monostate>(module.probe)) {
    return RefuseProbe(400, "Unknown prober \"\"");
  }
  const std::string hostname(parameter("hostname"));
  if (auto refusal = CheckHostname(hostname, module)) return *std::move(refusal);
  if (!module.unsupported.empty()) {
    return RefuseProbe(501, "Module {} cannot run: {}", Quote(name), module.unsupported);
  }

  ProbeCall call = {
      .probe = {.target = Secret(target),
                .module = found->second,
                .timeout = ProbeTimeout(*scrape_seconds, timeout_offset, module.timeout),
                .hostname = hostname,
                .rules = config.on_demand.rules,
                .detailed = true},
      .debug = parameter("debug") == "true"};
  LeaveRoomForCleanUp(ProbeTimeout(*scrape_seconds, timeout_offset, std::nullopt), call.probe);
  const std::string objective(Trim(parameter("objective")));
  if (!objective.empty()) {
    const auto parsed = config::ParseObjective(objective);
    if (!parsed.ok()) return RefuseProbe(400, "objective: {}", Message(parsed.status()));
  }
  if (!objective.empty() || std::ranges::count(config.on_demand.adopt, name) > 0) {
    call.adoption = {target, std::string(name), hostname, objective};
  }
  return call;
}

Duration ProbeTimeout(double scrape_seconds, double offset_seconds,
                      std::optional<Duration> module_timeout) {
  constexpr double kDefaultScrapeSeconds = 120;
  const auto span = [](double seconds) {
    constexpr double kShortest = 0.001;
    constexpr double kLongest = 86'400;
    const std::chrono::duration<double> bounded(std::clamp(seconds, kShortest, kLongest));
    return std::chrono::round<Duration>(bounded);
  };
  const double scrape = scrape_seconds > 0 ? scrape_seconds : kDefaultScrapeSeconds;
  const double available = scrape - offset_seconds;
  const Duration of_module = module_timeout.value_or(Duration::zero());
  if (of_module <= Duration::zero()) return span(available > 0 ? available : scrape);
  return available > 0 ? std::min(of_module, span(available)) : of_module;
}

}  // namespace sloprobe::exporter
