#include "slo/store/format1/codec.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "slo/store/rules_codec.h"
#include "slo/store/run_codec.h"

namespace sloprobe::slo::format1 {
namespace {

// Which parts a change has. The ledgers take the bits 1 and 2.
constexpr int64_t kStatePart = 4;
constexpr int64_t kOutagesPart = 8;
constexpr int64_t kEveryPart = 15;
constexpr int64_t kOldReasons = 10;  // Those that were added since cannot be in format 1.
constexpr std::array kOldIndicators = {Indicator::kAvailability, Indicator::kLatency};

int ReadInt(ByteReader& in) {
  return static_cast<int>(in.Number(0, std::numeric_limits<int>::max()));
}

Objective ReadObjective(ByteReader& in) { return {in.Number(1, Objective::kWhole - 1)}; }

Labels ReadLabels(ByteReader& in) {
  Labels labels;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    const std::string_view name = in.Text();
    labels.emplace(name, in.Text());
  }
  return labels;
}

AlertPolicy ReadAlertPolicy(ByteReader& in) {
  AlertPolicy alerts = {static_cast<AlertPolicy::Style>(in.Number(0, 1)), ReadInt(in), {}};
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    alerts.tiers.push_back({static_cast<Severity>(in.Number(0, 1)), in.Span(), in.Span(),
                            in.Number(0, kLargestStoredFactor)});
  }
  return alerts;
}

Policy ReadPolicy(ByteReader& in) {
  Policy policy = {.objective = ReadObjective(in)};
  if (in.Flag()) {
    policy.latency = {Duration(in.Number(0, Duration::max().count())), ReadObjective(in)};
  }
  policy.window = {static_cast<Window::Kind>(in.Number(0, 3)), in.Span(),
                   LoadStoredZone(in.Text())};
  policy.alerts = ReadAlertPolicy(in);
  policy.failure_threshold = ReadInt(in);
  policy.success_threshold = ReadInt(in);
  policy.startup_grace = in.Span();
  return policy;
}

WeeklyRecurrence ReadWeekly(ByteReader& in) {
  std::vector<absl::Weekday> weekdays;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    weekdays.push_back(static_cast<absl::Weekday>(in.Number(0, 6)));
  }
  return {weekdays, in.Span(), in.Span(), LoadStoredZone(in.Text()), in.Time(), in.OptionalTime()};
}

// Start; length, or 0 while it lasts; reason, from 1; a flag that the error is that of `previous`,
// or else the error.
Outage ReadOutage(ByteReader& in, const Outage& previous) {
  Outage outage = {.start = in.Time()};
  if (const int64_t length = in.Number(0, kFarthestStoredTime)) {
    outage.end = outage.start + Millis(length);
    outage.end_seen = true;
  }
  if (const int64_t reason = in.Number(0, kOldReasons)) {
    outage.reason = static_cast<FailureReason>(reason - 1);
  }
  outage.error_text = in.Flag() ? previous.error_text : std::make_shared<std::string>(in.Text());
  return outage;
}

void ReadOutages(ByteReader& in, std::vector<Outage>& outages) {
  Outage outage;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    outage = ReadOutage(in, outage);
    while (in.ok() && !outages.empty() && outages.back().start >= outage.start) outages.pop_back();
    if (!outages.empty() && outages.back().range().to > outage.start) in.Fail();
    if (in.ok()) outages.push_back(outage);
  }
}

StoredState ReadState(ByteReader& in) {
  StoredState state;
  state.first_seen = in.OptionalTime();
  state.first_success = in.OptionalTime();
  state.former_name = in.Text();
  state.renamed_at = in.Time();
  for (const Indicator indicator : kOldIndicators) {
    for (AlertState& alert : state.alerts[indicator]) {
      alert = {in.Flag(), static_cast<size_t>(ReadInt(in)), in.OptionalTime()};
    }
  }
  if (in.Flag()) state.up.up = in.Flag();
  state.up.streak = ReadInt(in);
  if (state.up.streak > 0) {
    state.up.streak_good = in.Flag();
    state.up.streak_origin = ReadOutage(in, {});
    state.up.streak_origin.end.reset();
  }
  return state;
}

}  // namespace

Rules ReadRules(ByteReader& in) {
  ByteReader policy(in.Text());
  Rules rules = {std::make_shared<const Policy>(ReadPolicy(policy)), in.Span(), ReadLabels(in)};
  if (!policy.finished()) in.Fail();
  return rules;
}

bool ApplyChange(std::string_view change, OldHistory& history) {
  ByteReader in(change);
  const int64_t parts = in.Number(0, kEveryPart);
  for (const Indicator indicator : kOldIndicators) {
    if ((parts & 1 << static_cast<int>(indicator)) == 0) continue;
    for (const VerdictRun& run : ReadRuns(in)) {
      if (!history.ledgers[indicator].Append(run)) return false;
    }
  }
  if (parts & kStatePart) history.state = ReadState(in);
  if (parts & kOutagesPart) ReadOutages(in, history.outages);
  return in.finished();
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

}  // namespace sloprobe::slo::format1
