#include "slo/store/rules_codec.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/log.h"

namespace sloprobe::slo {
namespace {

// The tags are stored: never change or reuse one.
struct LabelTag {
  enum : uint32_t { kName = 1, kValue };
};
struct TierTag {
  enum : uint32_t { kSeverity = 1, kShortWindow, kLongWindow, kFactor };
};
struct RulesTag {
  enum : uint32_t {
    kInterval = 1,
    kLabel,
    kObjective,
    kLatencyThreshold,
    kLatencyObjective,
    kWindowKind,
    kWindowLength,
    kZone,
    kAlertStyle,
    kMinFailures,
    kTier,
    kFailureThreshold,
    kSuccessThreshold,
    kStartupGrace,
    kDependency,
    kComposition,
    kCounting,
    kRequestSlo,
  };
};
struct DependencyTag {
  enum : uint32_t { kParent = 1, kExcuse, kInherited };
};
struct CompositionTag {
  enum : uint32_t { kRule = 1, kAtLeast, kName, kLabel, kInterval };
};
struct WindowTag {
  enum : uint32_t {
    kReason = 1,
    kTarget,
    kLabel,
    kFrom,
    kTo,
    kWeekly,
    kWeekday,
    kAt,
    kLength,
    kZone,
  };
};
constexpr uint32_t kWindowInList = 1;

void WriteLabels(uint32_t tag, const Labels& labels, FieldWriter& out) {
  for (const auto& [name, value] : labels) {
    FieldWriter label;
    label.Bytes(LabelTag::kName, name);
    label.Bytes(LabelTag::kValue, value);
    out.Bytes(tag, label.bytes());
  }
}

void ReadLabel(FieldReader in, Labels& labels) {
  std::string_view name;
  std::string_view value;
  while (in.Next()) {
    if (in.tag() == LabelTag::kName) name = in.Bytes();
    if (in.tag() == LabelTag::kValue) value = in.Bytes();
  }
  labels.emplace(name, value);
}

std::string EncodeTier(const Tier& tier) {
  FieldWriter out;
  out.Number(TierTag::kSeverity, static_cast<uint64_t>(tier.severity));
  out.Span(TierTag::kShortWindow, tier.short_window);
  out.Span(TierTag::kLongWindow, tier.long_window);
  out.Number(TierTag::kFactor, std::min(tier.factor_thousandths, kLargestStoredFactor));
  return std::move(out).bytes();
}

Tier ReadTier(FieldReader in) {
  Tier tier;
  while (in.Next()) {
    if (in.tag() == TierTag::kSeverity) tier.severity = static_cast<Severity>(in.Number(0, 1));
    if (in.tag() == TierTag::kShortWindow) tier.short_window = in.Span();
    if (in.tag() == TierTag::kLongWindow) tier.long_window = in.Span();
    if (in.tag() == TierTag::kFactor) tier.factor_thousandths = in.Number(0, kLargestStoredFactor);
  }
  return tier;
}

std::string EncodeDependency(const Dependency& dependency) {
  FieldWriter out;
  for (const std::string& parent : dependency.parents) out.Bytes(DependencyTag::kParent, parent);
  out.Flag(DependencyTag::kExcuse, dependency.excuse);
  out.Flag(DependencyTag::kInherited, dependency.inherited);
  return std::move(out).bytes();
}

std::shared_ptr<const Dependency> ReadDependency(FieldReader in) {
  const auto dependency = std::make_shared<Dependency>();
  while (in.Next()) {
    if (in.tag() == DependencyTag::kParent) dependency->parents.emplace_back(in.Bytes());
    if (in.tag() == DependencyTag::kExcuse) dependency->excuse = in.Flag();
    if (in.tag() == DependencyTag::kInherited) dependency->inherited = in.Flag();
  }
  return dependency;
}

// No store has a composite, but catalogs pass between processes in this form.
std::string EncodeComposition(const Composition& composition) {
  FieldWriter out;
  out.Number(CompositionTag::kRule, static_cast<uint64_t>(composition.rule));
  out.Number(CompositionTag::kAtLeast, composition.at_least);
  for (const std::string& name : composition.names) out.Bytes(CompositionTag::kName, name);
  WriteLabels(CompositionTag::kLabel, composition.labels, out);
  out.Span(CompositionTag::kInterval, composition.interval);
  return std::move(out).bytes();
}

std::shared_ptr<const Composition> ReadComposition(FieldReader in) {
  const auto composition = std::make_shared<Composition>();
  while (in.Next()) {
    if (in.tag() == CompositionTag::kRule)
      composition->rule = static_cast<Composition::Rule>(in.Number(0, 2));
    if (in.tag() == CompositionTag::kAtLeast) composition->at_least = in.Number(1, kMostMembers);
    if (in.tag() == CompositionTag::kName) composition->names.emplace_back(in.Bytes());
    if (in.tag() == CompositionTag::kLabel) ReadLabel(in.Message(), composition->labels);
    if (in.tag() == CompositionTag::kInterval) composition->interval = in.Span();
  }
  return composition;
}

void ReadPolicyField(FieldReader& in, Policy& policy) {
  const auto count = [&] {
    return static_cast<int>(in.Number(0, std::numeric_limits<int>::max()));
  };
  const auto objective = [&] { return Objective{in.Number(1, Objective::kWhole - 1)}; };
  const auto latency = [&]() -> LatencyObjective& {
    return policy.latency ? *policy.latency : policy.latency.emplace();
  };
  switch (in.tag()) {
    case RulesTag::kObjective:
      policy.objective = objective();
      break;
    case RulesTag::kLatencyThreshold:
      latency().threshold = Duration(in.Number(0, Duration::max().count()));
      break;
    case RulesTag::kLatencyObjective:
      latency().objective = objective();
      break;
    case RulesTag::kWindowKind:
      policy.window.kind = static_cast<Window::Kind>(in.Number(0, 3));
      break;
    case RulesTag::kWindowLength:
      policy.window.length = in.Span();
      break;
    case RulesTag::kZone:
      policy.window.zone = LoadStoredZone(in.Bytes());
      break;
    case RulesTag::kAlertStyle:
      policy.alerts.style = static_cast<AlertPolicy::Style>(in.Number(0, 1));
      break;
    case RulesTag::kMinFailures:
      policy.alerts.min_failures = count();
      break;
    case RulesTag::kTier:
      policy.alerts.tiers.push_back(ReadTier(in.Message()));
      break;
    case RulesTag::kFailureThreshold:
      policy.failure_threshold = count();
      break;
    case RulesTag::kSuccessThreshold:
      policy.success_threshold = count();
      break;
    case RulesTag::kCounting:
      policy.counting = static_cast<Counting>(in.Number(0, 3));
      break;
    case RulesTag::kStartupGrace:
      policy.startup_grace = in.Span();
      break;
    default:
      break;
  }
}

}  // namespace

std::string EncodeWindow(const MaintenanceWindow& window) {
  FieldWriter out;
  out.Bytes(WindowTag::kReason, window.reason);
  for (const std::string& target : window.targets) out.Bytes(WindowTag::kTarget, target);
  WriteLabels(WindowTag::kLabel, window.labels, out);
  if (const auto* once = std::get_if<TimeRange>(&window.when)) {
    out.Time(WindowTag::kFrom, once->from);
    out.Time(WindowTag::kTo, once->to);
    return std::move(out).bytes();
  }
  const auto& weekly = std::get<WeeklyRecurrence>(window.when);
  out.Time(WindowTag::kFrom, weekly.since);
  out.Time(WindowTag::kTo, weekly.until);
  out.Flag(WindowTag::kWeekly, true);
  for (const absl::Weekday day : weekly.weekdays) {
    out.Number(WindowTag::kWeekday, static_cast<uint64_t>(day));
  }
  out.Span(WindowTag::kAt, weekly.at);
  out.Span(WindowTag::kLength, weekly.length);
  out.Bytes(WindowTag::kZone, weekly.zone.name());
  return std::move(out).bytes();
}

MaintenanceWindow ReadWindow(FieldReader in) {
  MaintenanceWindow window;
  WeeklyRecurrence weekly;
  bool repeats = false;
  while (in.Next()) {
    switch (in.tag()) {
      case WindowTag::kReason:
        window.reason = in.Bytes();
        break;
      case WindowTag::kTarget:
        window.targets.emplace_back(in.Bytes());
        break;
      case WindowTag::kLabel:
        ReadLabel(in.Message(), window.labels);
        break;
      case WindowTag::kFrom:
        weekly.since = in.Time();
        break;
      case WindowTag::kTo:
        weekly.until = in.Time();
        break;
      case WindowTag::kWeekly:
        repeats = in.Flag();
        break;
      case WindowTag::kWeekday:
        weekly.weekdays.push_back(static_cast<absl::Weekday>(in.Number(0, 6)));
        break;
      case WindowTag::kAt:
        weekly.at = in.Span();
        break;
      case WindowTag::kLength:
        weekly.length = in.Span();
        break;
      case WindowTag::kZone:
        weekly.zone = LoadStoredZone(in.Bytes());
        break;
      default:
        break;
    }
  }
  window.when = TimeRange{weekly.since, weekly.until.value_or(weekly.since)};
  if (repeats) window.when = std::move(weekly);
  return window;
}

absl::TimeZone LoadStoredZone(std::string_view name) {
  // Abseil would open any path.
  const bool is_path = name.starts_with('/') || name.starts_with("file:") ||
                       name.find('.') != std::string_view::npos;
  absl::TimeZone zone = absl::UTCTimeZone();
  if (!is_path && absl::LoadTimeZone(std::string(name), &zone)) return zone;
  static std::atomic<bool> warned = false;
  if (!warned.exchange(true)) {
    Log(LogLevel::kWarn,
        "the store names a time zone that this machine lacks, and UTC stands in for it where the "
        "configuration gives none; install tzdata and tzdata-legacy",
        {{"timezone", name}});
  }
  return zone;
}

std::string EncodeRules(const Rules& rules) {
  const Policy& policy = *rules.policy;
  FieldWriter out;
  out.Span(RulesTag::kInterval, rules.interval);
  WriteLabels(RulesTag::kLabel, rules.labels, out);
  out.Number(RulesTag::kObjective, policy.objective.parts_per_billion);
  if (policy.latency) {
    out.Number(RulesTag::kLatencyThreshold, policy.latency->threshold.count());
    out.Number(RulesTag::kLatencyObjective, policy.latency->objective.parts_per_billion);
  }
  out.Number(RulesTag::kWindowKind, static_cast<uint64_t>(policy.window.kind));
  out.Span(RulesTag::kWindowLength, policy.window.length);
  out.Bytes(RulesTag::kZone, policy.window.zone.name());
  out.Number(RulesTag::kAlertStyle, static_cast<uint64_t>(policy.alerts.style));
  out.Number(RulesTag::kMinFailures, policy.alerts.min_failures);
  for (const Tier& tier : policy.alerts.tiers) out.Bytes(RulesTag::kTier, EncodeTier(tier));
  out.Number(RulesTag::kFailureThreshold, policy.failure_threshold);
  out.Number(RulesTag::kSuccessThreshold, policy.success_threshold);
  out.Span(RulesTag::kStartupGrace, policy.startup_grace);
  if (rules.dependency) out.Bytes(RulesTag::kDependency, EncodeDependency(*rules.dependency));
  if (rules.composition) out.Bytes(RulesTag::kComposition, EncodeComposition(*rules.composition));
  if (rules.counts_requests()) {
    out.Number(RulesTag::kCounting, static_cast<uint64_t>(policy.counting));
    out.Bytes(RulesTag::kRequestSlo, rules.request_slo);
  }
  return std::move(out).bytes();
}

Rules ReadRules(FieldReader in) {
  const auto policy = std::make_shared<Policy>();
  policy->alerts.tiers.clear();
  Rules rules = {.policy = policy};
  while (in.Next()) {
    if (in.tag() == RulesTag::kInterval) rules.interval = in.Span();
    if (in.tag() == RulesTag::kLabel) ReadLabel(in.Message(), rules.labels);
    if (in.tag() == RulesTag::kDependency) rules.dependency = ReadDependency(in.Message());
    if (in.tag() == RulesTag::kComposition) rules.composition = ReadComposition(in.Message());
    if (in.tag() == RulesTag::kRequestSlo) rules.request_slo = in.Bytes();
    ReadPolicyField(in, *policy);
  }
  return rules;
}

std::string EncodeWindows(std::span<const MaintenanceWindow> windows) {
  FieldWriter out;
  for (const MaintenanceWindow& window : windows) out.Bytes(kWindowInList, EncodeWindow(window));
  return std::move(out).bytes();
}

std::vector<MaintenanceWindow> ReadWindows(FieldReader in) {
  std::vector<MaintenanceWindow> windows;
  while (in.Next()) {
    if (in.tag() == kWindowInList) windows.push_back(ReadWindow(in.Message()));
  }
  return windows;
}

}  // namespace sloprobe::slo
