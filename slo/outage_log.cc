#include "slo/outage_log.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sloprobe::slo {
namespace {

WallTime EndOf(const Outage& outage) { return outage.range().to; }

void TakeCause(std::span<const Outage> sources, Outage& outage) {
  for (const Outage& source : sources) {
    if (outage.reason) return;
    outage.reason = source.reason;
    outage.error_text = source.error_text;
  }
}

}  // namespace

std::optional<bool> OutageLog::Record(const ProbeRun& run, const Policy& policy,
                                      std::optional<FailureReason> reason, std::string_view error) {
  if (state_.up == run.good) {
    state_.streak = 0;
    return std::nullopt;
  }
  if (state_.streak == 0 || state_.streak_good != run.good) BeginStreak(run, reason, error);
  state_.streak += run.count;
  if (state_.streak < (run.good ? policy.success_threshold : policy.failure_threshold)) {
    return std::nullopt;
  }

  // Outages stay in order and apart even if the clock steps back.
  Outage& origin = state_.streak_origin;
  if (!outages_.empty()) {
    const Outage& last = outages_.back();
    origin.start = std::max(origin.start, last.end.value_or(last.start + Millis(1)));
  }
  if (!outages_.empty() && !outages_.back().end) outages_.back().end = origin.start;
  if (!run.good) outages_.push_back(std::move(origin));
  state_ = {.up = run.good};
  return run.good;
}

void OutageLog::BeginStreak(const ProbeRun& run, std::optional<FailureReason> reason,
                            std::string_view error) {
  state_.streak = 0;
  state_.streak_good = run.good;
  state_.streak_origin = {.start = run.start};
  if (run.good) return;
  state_.streak_origin.reason = reason;
  if (error.empty()) return;
  std::string text = ToValidUtf8(error.substr(0, kLongestError));
  state_.streak_origin.error_text = !outages_.empty() && outages_.back().error() == text
                                        ? outages_.back().error_text
                                        : std::make_shared<const std::string>(std::move(text));
}

void OutageLog::Recount(const Ledger& ledger, const Policy& policy, const OutageLog& other) {
  OutageLog found;
  for (const ProbeRun& run : ledger.Runs()) found.Record(run, policy);
  for (Outage& outage : found.outages_) {
    TakeCause(During(outage.range()), outage);
    TakeCause(other.During(outage.range()), outage);
  }
  if (found.state_.streak_origin.start == state_.streak_origin.start) {
    TakeCause({&state_.streak_origin, 1}, found.state_.streak_origin);
  }

  // An outage under an earlier, lower threshold is still one.
  std::vector<Outage> outages = found.outages_;
  for (const Outage& outage : outages_) {
    if (outage.end && found.During(outage.range()).empty()) outages.push_back(outage);
  }
  std::ranges::sort(outages, {}, &Outage::start);
  outages_ = std::move(outages);
  state_ = std::move(found.state_);
}

void OutageLog::Prune(WallTime time) {
  outages_.erase(outages_.begin(), std::ranges::lower_bound(outages_, time, {}, EndOf));
}

std::span<const Outage> OutageLog::During(TimeRange range) const {
  if (range.empty()) return {};
  return {std::ranges::upper_bound(outages_, range.from, {}, EndOf),
          std::ranges::lower_bound(outages_, range.to, {}, &Outage::start)};
}

bool OutageLog::Restore(Outage outage) {
  while (!outages_.empty() && outages_.back().start >= outage.start) outages_.pop_back();
  if (outage.range().empty() || (!outages_.empty() && EndOf(outages_.back()) > outage.start)) {
    return false;
  }
  outages_.push_back(std::move(outage));
  return true;
}

void OutageLog::Restore(UpState state) { state_ = std::move(state); }

}  // namespace sloprobe::slo
