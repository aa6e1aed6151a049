#include "slo/store/rules_codec.h"

#include <algorithm>
#include <limits>
#include <string_view>
#include <variant>

namespace sloprobe::slo {
namespace {

// No burn rate reaches this, so a larger factor means the same.
constexpr int64_t kLargestFactor = Objective::kWhole * 1000;

absl::TimeZone ReadZone(ByteReader& in) {
  const std::string name(in.Text());
  // Abseil would open any path. A zone that this machine lacks is read as UTC.
  absl::TimeZone zone = absl::UTCTimeZone();
  if (!name.starts_with('/') && !name.starts_with("file:") && name.find('.') == std::string::npos) {
    absl::LoadTimeZone(name, &zone);
  }
  return zone;
}

void WriteLabels(const Labels& labels, ByteWriter& out) {
  out.Number(labels.size());
  for (const auto& [name, value] : labels) {
    out.Text(name);
    out.Text(value);
  }
}

Labels ReadLabels(ByteReader& in) {
  Labels labels;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    const std::string_view name = in.Text();
    labels.emplace(name, in.Text());
  }
  return labels;
}

int ReadInt(ByteReader& in) {
  return static_cast<int>(in.Number(0, std::numeric_limits<int>::max()));
}

Objective ReadObjective(ByteReader& in) { return {in.Number(1, Objective::kWhole - 1)}; }

void WriteAlertPolicy(const AlertPolicy& alerts, ByteWriter& out) {
  out.Number(static_cast<uint64_t>(alerts.style));
  out.Number(alerts.min_failures);
  out.Number(alerts.tiers.size());
  for (const Tier& tier : alerts.tiers) {
    out.Number(static_cast<uint64_t>(tier.severity));
    out.Span(tier.short_window);
    out.Span(tier.long_window);
    out.Number(std::min(tier.factor_thousandths, kLargestFactor));
  }
}

AlertPolicy ReadAlertPolicy(ByteReader& in) {
  AlertPolicy alerts = {static_cast<AlertPolicy::Style>(in.Number(0, 1)), ReadInt(in), {}};
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    alerts.tiers.push_back({static_cast<Severity>(in.Number(0, 1)), in.Span(), in.Span(),
                            in.Number(0, kLargestFactor)});
  }
  return alerts;
}

std::string EncodePolicy(const Policy& policy) {
  ByteWriter out;
  out.Number(policy.objective.parts_per_billion);
  out.Flag(policy.latency.has_value());
  if (policy.latency) {
    out.Number(policy.latency->threshold.count());
    out.Number(policy.latency->objective.parts_per_billion);
  }
  out.Number(static_cast<uint64_t>(policy.window.kind));
  out.Span(policy.window.length);
  out.Text(policy.window.zone.name());
  WriteAlertPolicy(policy.alerts, out);
  out.Number(policy.failure_threshold);
  out.Number(policy.success_threshold);
  out.Span(policy.startup_grace);
  return out.bytes();
}

// Null if the bytes are bad.
std::shared_ptr<const Policy> DecodePolicy(std::string_view bytes) {
  ByteReader in(bytes);
  auto policy = std::make_shared<Policy>();
  policy->objective = ReadObjective(in);
  if (in.Flag()) {
    policy->latency = {Duration(in.Number(0, Duration::max().count())), ReadObjective(in)};
  }
  policy->window = {static_cast<Window::Kind>(in.Number(0, 3)), in.Span(), ReadZone(in)};
  policy->alerts = ReadAlertPolicy(in);
  policy->failure_threshold = ReadInt(in);
  policy->success_threshold = ReadInt(in);
  policy->startup_grace = in.Span();
  return in.finished() ? policy : nullptr;
}

void WriteWeekly(const WeeklyRecurrence& weekly, ByteWriter& out) {
  out.Number(weekly.weekdays.size());
  for (const absl::Weekday day : weekly.weekdays) out.Number(static_cast<uint64_t>(day));
  out.Span(weekly.at);
  out.Span(weekly.length);
  out.Text(weekly.zone.name());
  out.Time(weekly.since);
  out.OptionalTime(weekly.until);
}

WeeklyRecurrence ReadWeekly(ByteReader& in) {
  std::vector<absl::Weekday> weekdays;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    weekdays.push_back(static_cast<absl::Weekday>(in.Number(0, 6)));
  }
  return {weekdays, in.Span(), in.Span(), ReadZone(in), in.Time(), in.OptionalTime()};
}

}  // namespace

void WriteRules(const Rules& rules, ByteWriter& out) {
  out.Text(EncodePolicy(*rules.policy));
  out.Span(rules.interval);
  WriteLabels(rules.labels, out);
}

Rules ReadRules(ByteReader& in, PolicyPool& policies) {
  const std::string_view bytes = in.Text();
  auto pooled = policies.find(bytes);
  if (pooled == policies.end()) pooled = policies.emplace(bytes, DecodePolicy(bytes)).first;
  if (!pooled->second) in.Fail();
  return {.policy = pooled->second, .interval = in.Span(), .labels = ReadLabels(in)};
}

void WriteWindows(std::span<const MaintenanceWindow> windows, ByteWriter& out) {
  out.Number(windows.size());
  for (const MaintenanceWindow& window : windows) {
    out.Text(window.reason);
    out.Number(window.targets.size());
    for (const std::string& target : window.targets) out.Text(target);
    WriteLabels(window.labels, out);
    const auto* once = std::get_if<TimeRange>(&window.when);
    out.Flag(once != nullptr);
    if (once != nullptr) {
      out.Time(once->from);
      out.Time(once->to);
    } else {
      WriteWeekly(std::get<WeeklyRecurrence>(window.when), out);
    }
  }
}

std::vector<MaintenanceWindow> ReadWindows(ByteReader& in) {
  std::vector<MaintenanceWindow> windows;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    MaintenanceWindow& window = windows.emplace_back();
    window.reason = in.Text();
    for (int64_t names = in.Count(); names > 0 && in.ok(); --names) {
      window.targets.emplace_back(in.Text());
    }
    window.labels = ReadLabels(in);
    if (in.Flag()) {
      window.when = TimeRange{in.Time(), in.Time()};
    } else {
      window.when = ReadWeekly(in);
    }
  }
  return windows;
}

}  // namespace sloprobe::slo
