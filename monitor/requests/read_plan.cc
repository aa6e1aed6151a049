#include "monitor/requests/read_plan.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "prober/client/prometheus_answer.h"
#include "slo/gap_ends.h"
#include "slo/minute_count.h"

namespace sloprobe::monitor {
namespace {

using slo::kEndOfGap;
using slo::kMinute;

constexpr Millis kUsualLiveRead = 10 * kMinute;
constexpr Millis kShortestLiveRead = 2 * kMinute;
// Every tenth live read goes this far back, for samples that a remote write has held up.
constexpr Millis kDeepLiveRead = 70 * kMinute;
constexpr int kDeepReadEvery = 10;

constexpr Millis kFirstPastRead = std::chrono::hours(1);
constexpr Millis kShortestPastRead = 5 * kMinute;
constexpr size_t kSamplesInOneRead = 100'000;
constexpr int kAttemptsAtPast = 3;
// However many gaps there are to ask for again, they cost no more than this allows.
constexpr Millis kBetweenRetries = 3 * kMinute;
// Each read in a row that fails for good stands for twice as much, or a fault would cost thousands.
constexpr int kMostDoublings = 6;

constexpr Millis kFirstRetry = std::chrono::seconds(2);
constexpr Millis kSlowestRetry = std::chrono::seconds(30);

Millis WholeMinutes(Millis length) { return std::chrono::floor<std::chrono::minutes>(length); }

Millis RetryAfter(int failures) {
  return std::min(kFirstRetry * (1 << std::min(failures - 1, 8)), kSlowestRetry);
}

}  // namespace

bool WillLast(const absl::Status& failure) {
  return absl::IsResourceExhausted(failure) || absl::IsInvalidArgument(failure);
}

ReadPlan::ReadPlan(Millis offset, Millis longest_read, std::vector<slo::TimeRange> known)
    : offset_(offset),
      known_(std::move(known)),
      asked_(known_),
      live_length_(kUsualLiveRead),
      longest_read_(longest_read),
      past_length_(kFirstPastRead),
      past_ceiling_(longest_read) {}

WallTime ReadPlan::NextMinuteDue(WallTime now) const {
  return std::chrono::floor<std::chrono::minutes>(now - offset_) + kMinute + offset_;
}

WallTime ReadPlan::LiveDue(WallTime now) const {
  // Only a step of the clock puts it further ahead.
  return live_due_ > now + 2 * kMinute ? now : live_due_;
}

PlannedRead ReadPlan::Live(WallTime now) const {
  const WallTime end = std::chrono::floor<std::chrono::minutes>(now);
  // The offset differs between SLOs, so they do not all go deep at once.
  const bool goes_deep = live_answers_ > 0 &&
                         (live_answers_ + offset_.count()) % kDeepReadEvery == 0 &&
                         live_length_ == kUsualLiveRead && live_samples_ < kSamplesInOneRead;
  return {{end - (goes_deep ? kDeepLiveRead : live_length_), end}};
}

slo::TimeRange ReadPlan::Behind(Millis length) const {
  return slo::TimeRange{*read_until_ - length, *read_until_}.RoundedOut(kMinute);
}

std::optional<PlannedRead> ReadPlan::Past(WallTime now) const {
  if (!read_until_ || live_failures_ > 0 || (now < past_due_ && past_due_ < now + kMinute))
    return std::nullopt;
  std::vector<slo::TimeRange> lacking = Subtract(Behind(window_), asked_);
  if (lacking.empty()) lacking = LongestOverdue(now);
  if (lacking.empty()) return std::nullopt;
  const slo::TimeRange reach = {lacking.back().to - past_length_, lacking.back().to};
  const WallTime from = std::max(reach.from, Overlapping(lacking, reach).front().from);
  return PlannedRead{{from, std::min(reach.to + kEndOfGap, *read_until_)}, true};
}

// One gap or none.
std::vector<slo::TimeRange> ReadPlan::LongestOverdue(WallTime now) const {
  const auto first = std::ranges::min_element(pauses_, {}, &Pause::until);
  if (first == pauses_.end() || first->until > now || now < past_read_at_ + kBetweenRetries)
    return {};
  std::vector<slo::TimeRange> due;
  for (const auto& [range, until] : pauses_) {
    if (until <= now) due.push_back(range);
  }
  due = slo::Unite(std::move(due));
  return {Overlapping(due, first->range).front()};
}

std::vector<slo::TimeRange> ReadPlan::Wanted(const PlannedRead& read,
                                             std::span<const slo::TimeRange> known) const {
  if (!read.is_past) return {read.range};
  std::vector<slo::TimeRange> wanted;
  for (const slo::TimeRange& answered : known) {
    for (const slo::TimeRange& gained : Subtract(answered, known_))
      wanted.push_back({gained.from, gained.to + kEndOfGap});
  }
  return slo::Unite(std::move(wanted));
}

void ReadPlan::NoteAnswer(const PlannedRead& read, std::span<const slo::TimeRange> known,
                          size_t samples, WallTime now) {
  if (!read.is_past) ReopenLastMinutes(read.range.from);
  known_ = Unite(known_, known);
  NoteAsked(read.range, now);
  if (read.is_past) {
    past_read_at_ = now;
    past_failures_ = given_up_in_a_row_ = 0;
    // Nothing tells how dense the samples are before a gap, so it grows in steps.
    const auto fitting = read.range.length() * static_cast<int64_t>(kSamplesInOneRead) /
                         static_cast<int64_t>(samples + 1);
    past_ceiling_ = std::min(past_ceiling_ + past_ceiling_ / 20, longest_read_);
    past_length_ = std::max(WholeMinutes(std::min({fitting, 4 * past_length_, past_ceiling_})),
                            kShortestPastRead);
    return;
  }
  read_until_ = read.range.to;
  live_due_ = std::max(NextMinuteDue(now), read.range.to + offset_);
  live_failures_ = 0;
  live_samples_ = samples;
  if (++live_answers_ % kDeepReadEvery == 0)
    live_length_ = std::min(2 * live_length_, kUsualLiveRead);
}

// The minutes before a break in reading were never read again for their late samples.
void ReadPlan::ReopenLastMinutes(WallTime read_from) {
  if (known_.empty()) return;
  const WallTime end = read_until_.value_or(known_.back().to);
  if (read_from < end) return;
  const slo::TimeRange last = {end - kUsualLiveRead, end};
  for (std::vector<slo::TimeRange>* united : {&known_, &asked_}) {
    for (const slo::TimeRange& range : std::exchange(*united, {}))
      std::ranges::copy(Subtract(range, {&last, 1}), std::back_inserter(*united));
  }
}

void ReadPlan::NoteAsked(slo::TimeRange range, WallTime now) {
  asked_ = Unite(asked_, {&range, 1});
  for (const auto& [gap, until] : std::exchange(pauses_, {})) {
    for (const slo::TimeRange& rest : Subtract(gap.Within({now - window_, now}), {&range, 1}))
      pauses_.push_back({rest.RoundedOut(kMinute), until});
  }
  for (const slo::TimeRange& gap : Subtract(range, known_))
    pauses_.push_back(
        {gap, now + std::clamp<Millis>(now - gap.to, kUsualLiveRead, std::chrono::days(1))});
}

bool ReadPlan::NoteFailure(const PlannedRead& read, const absl::Status& status, WallTime now) {
  if (!read.is_past) return NoteLiveFailure(read, status, now);
  if (prober::CallsForSmallerQuestion(status) &&
      read.range.length() > kShortestPastRead + kEndOfGap) {
    past_length_ = past_ceiling_ =
        std::max(WholeMinutes((read.range.length() - kEndOfGap) / 2), kShortestPastRead);
    return false;
  }
  if (!WillLast(status)) past_due_ = now + RetryAfter(++past_failures_);
  if (!WillLast(status) && past_failures_ < kAttemptsAtPast) return false;
  past_failures_ = 0;
  past_read_at_ = now;
  const Millis given_up = kShortestPastRead * (1 << std::min(given_up_in_a_row_++, kMostDoublings));
  NoteAsked(read.range.Joined({read.range.to - given_up, read.range.to}), now);
  return true;
}

bool ReadPlan::NoteLiveFailure(const PlannedRead& read, const absl::Status& status, WallTime now) {
  live_answers_ = 0;
  if (absl::IsResourceExhausted(status) && read.range.length() > kShortestLiveRead) {
    live_length_ =
        std::clamp(WholeMinutes(read.range.length() / 2), kShortestLiveRead, kUsualLiveRead);
    return false;
  }
  ++live_failures_;
  live_due_ = WillLast(status) ? NextMinuteDue(now) : now + RetryAfter(live_failures_);
  return true;
}

double ReadPlan::Filled(Millis length) const {
  if (!read_until_) return 0;
  const slo::TimeRange whole = Behind(length);
  Millis open{};
  for (const slo::TimeRange& gap : Subtract(whole, asked_)) open += gap.length();
  return open == Millis(0) ? 1 : 1 - std::chrono::duration<double>(open) / whole.length();
}

}  // namespace sloprobe::monitor
