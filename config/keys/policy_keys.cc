#include "config/keys/policy_keys.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/text.h"
#include "config/target_rules.h"
#include "slo/time_zone.h"

namespace sloprobe::config {
namespace {

constexpr int kLongestStreak = 1000;
constexpr size_t kMostTiers = 16;
constexpr Millis kLongestWindow = std::chrono::days(3660);

absl::StatusOr<int64_t> ParseFactor(std::string_view text) {
  std::string digits(text);
  std::ranges::replace(digits, ',', '.');
  const double factor = ParseNumber(digits).value_or(0);
  // "1,000" could be one or a thousand.
  const bool ambiguous = text.size() > 4 && text[text.size() - 4] == ',';
  if (factor < 0.001 || factor > 1'000'000 || ambiguous) {
    return Invalid("{} is not a number from 0.001 to 1000000, such as 14.4", Quote(text));
  }
  return std::llround(factor * 1000);
}

void ReadWindow(const yaml::Value& value, slo::Window& window) {
  using Kind = slo::Window::Kind;
  const std::string_view word = value.Word();
  if (word.find_first_of("0123456789") != std::string_view::npos) {
    window.kind = Kind::kRolling;
    window.length = value.Parsed(ParseWindowLength).value_or(window.length);
    return;
  }
  if (const std::optional<size_t> period = value.OneOf(slo::kCalendarNames)) {
    window = {.kind = slo::kCalendarKinds[*period], .zone = window.zone};
  }
}

void ReadLatency(const yaml::Value& value, slo::Policy& policy, bool& has_objective) {
  if (!value.written()) return;
  if (!value) {
    policy.latency.reset();
    has_objective = false;
    return;
  }
  slo::LatencyObjective latency = policy.latency.value_or(slo::LatencyObjective());
  if (value.is_map()) {
    yaml::Fields fields(value);
    const yaml::Value threshold = fields["threshold"];
    if (!policy.latency) threshold.Required("250ms");
    latency.threshold = threshold.Parsed(ParsePositiveDuration).value_or(latency.threshold);
    latency.objective = fields["objective"].Parsed(ParseObjective).value_or(latency.objective);
    if (fields["objective"]) has_objective = true;
  } else {
    latency.threshold = value.Parsed(ParsePositiveDuration).value_or(latency.threshold);
  }
  policy.latency = latency;
}

slo::Tier ReadTier(const yaml::Value& value) {
  yaml::Fields fields(value);
  const slo::Tier tier = {
      fields["severity"].Required("page").Choice({"page", "ticket"}, slo::Severity::kPage),
      fields["short"].Required("5m").Parsed(ParseWindowLength).value_or(Millis(1)),
      fields["long"].Required("1h").Parsed(ParseWindowLength).value_or(kLongestWindow),
      fields["factor"].Required("14.4").Parsed(ParseFactor).value_or(1000)};
  if (tier.short_window > tier.long_window) fields["short"].Error("is above long; swap them");
  return tier;
}

void ReadAlerts(const yaml::Value& value, slo::AlertPolicy& alerts) {
  yaml::Fields fields(value);
  alerts.style = fields["style"].Choice({"damped", "workbook"}, alerts.style);
  alerts.min_failures = fields["min_failures"].Integer(1, kLongestStreak, alerts.min_failures);
  if (const yaml::Value tiers = fields["tiers"]) {
    alerts.tiers.clear();
    for (const yaml::Value& tier : tiers.Items()) alerts.tiers.push_back(ReadTier(tier));
    if (alerts.tiers.size() > kMostTiers) tiers.Error("holds more than {}", kMostTiers);
  }
}

}  // namespace

absl::StatusOr<Millis> ParseWindowLength(std::string_view text) {
  const absl::StatusOr<Duration> span = ParseDuration(text);
  if (!span.ok()) return span.status();
  if (*span < Millis(100) || *span > kLongestWindow) {
    return Invalid("{} is out of range; use 100ms to {}", Quote(text),
                   FormatDuration(kLongestWindow));
  }
  return std::chrono::round<Millis>(*span);
}

void ReadPolicy(yaml::Fields& target, slo::Policy& policy, bool& latency_has_objective) {
  policy.failure_threshold =
      target["failure_threshold"].Integer(1, kLongestStreak, policy.failure_threshold);
  policy.success_threshold =
      target["success_threshold"].Integer(1, kLongestStreak, policy.success_threshold);
  if (const std::optional<Duration> grace = target["startup_grace"].Span()) {
    policy.startup_grace = std::chrono::round<Millis>(*grace);
  }
  ReadSloBlock(target["slo"], policy, latency_has_objective);
}

void ReadSloBlock(const yaml::Value& value, slo::Policy& policy, bool& latency_has_objective) {
  yaml::Fields fields(value);
  policy.objective = fields["objective"].Parsed(ParseObjective).value_or(policy.objective);
  ReadWindow(fields["window"], policy.window);
  policy.window.zone = fields["timezone"].Parsed(slo::ParseTimeZone).value_or(policy.window.zone);
  ReadLatency(fields["latency"], policy, latency_has_objective);
  if (policy.latency && !latency_has_objective) policy.latency->objective = policy.objective;
  ReadAlerts(fields["alerts"], policy.alerts);
}

}  // namespace sloprobe::config
