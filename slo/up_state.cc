#include "slo/up_state.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.h"

namespace sloprobe::slo {
namespace {

void EndOutage(UpState& state, WallTime time, bool seen, OutageLog& ended) {
  if (!state.has_open_outage()) return;
  Outage& outage = *state.latest_outage;
  // It has a length even if the clock stepped back.
  outage.end = std::max(time, outage.start + Millis(1));
  outage.end_seen = seen;
  ended.Add(outage);
}

void BeginStreak(UpState& state, const VerdictRun& run, std::optional<FailureReason> reason,
                 std::string_view error) {
  state.streak = 0;
  state.streak_good = run.good;
  state.streak_origin = {.start = run.start};
  if (run.good) return;
  state.streak_origin.reason = reason;
  if (error.empty()) return;
  std::string text = ToValidUtf8(error.substr(0, UpState::kLongestError));
  state.streak_origin.error_text = state.latest_outage && state.latest_outage->error() == text
                                       ? state.latest_outage->error_text
                                       : std::make_shared<const std::string>(std::move(text));
}

}  // namespace

bool UpState::Record(const VerdictRun& run, const Policy& policy, OutageLog& ended,
                     std::optional<FailureReason> reason, std::string_view error) {
  if (up == run.good) return std::exchange(streak, 0) != 0;
  if (streak == 0 || streak_good != run.good) BeginStreak(*this, run, reason, error);
  streak += run.count;
  if (streak < (run.good ? policy.success_threshold : policy.failure_threshold)) return true;

  EndOutage(*this, streak_origin.start, /*seen=*/true, ended);
  if (!run.good) latest_outage = streak_origin;
  up = run.good;
  streak = 0;
  return true;
}

void UpState::LoseTrack(WallTime time, OutageLog& ended) {
  EndOutage(*this, time, /*seen=*/false, ended);
  up.reset();
  streak = 0;
}

void UpState::Rewind(WallTime from, WallTime to, OutageLog& ended) {
  streak_origin.start = std::min(streak_origin.start, to);
  if (!has_open_outage() || latest_outage->start <= to) return;
  Outage again = *latest_outage;
  again.start = to;
  EndOutage(*this, from, /*seen=*/false, ended);
  latest_outage = std::move(again);
}

bool UpState::ForgetBefore(WallTime time) {
  if (!latest_outage || latest_outage->range().to >= time) return false;
  latest_outage.reset();
  return true;
}

void TakeCause(const OutageLog& ended, const UpState& state, Outage& outage) {
  TakeCause(ended.During(outage.range()), outage);
  if (state.has_open_outage()) TakeCause({&*state.latest_outage, 1}, outage);
}

RecountedOutages RecountOutages(const TimeLedger& ledger, const Policy& policy) {
  RecountedOutages found;
  std::optional<TimeRange> previous;
  for (const VerdictRun& run : ledger.Runs()) {
    if (previous && IsLongGap(*previous, run.start)) {
      found.state.LoseTrack(previous->to, found.ended);
    }
    if (run.idle) {
      found.state.LoseTrack(run.start, found.ended);
    } else {
      found.state.Record(run, policy, found.ended);
    }
    previous = {run.last(), run.end()};
  }
  return found;
}

}  // namespace sloprobe::slo
