#include "slo/event_ledger.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "slo/gap_ends.h"

namespace sloprobe::slo {
namespace {

WallTime NextWholeMinute(WallTime time) { return NextStamp(time, kMinute); }

TimeRange MinuteAt(WallTime stamp) { return {stamp, stamp + kMinute}; }

}  // namespace

void EventLedger::Overwrite(std::span<const MinuteCount> minutes) {
  if (minutes.empty()) return;
  const TimeRange range =
      minutes.front().span().Joined(minutes.back().span()).RoundedOut(block_length_);
  std::vector<MinuteCount> merged;
  std::ranges::set_union(minutes, Minutes(range), std::back_inserter(merged), {},
                         &MinuteCount::minute, &MinuteCount::minute);
  Replace(range, merged);
}

void EventLedger::Prune(WallTime time) {
  if (empty() || time <= blocks_.front().range.from) return;
  const WallTime end = Instant(time).RoundedOut(block_length_).to;
  Replace({kAllTime.from, end}, Minutes({time, end}));
}

void EventLedger::Replace(TimeRange range, std::span<const MinuteCount> minutes) {
  const Sums old_end = SumBefore(range.to);
  Sums sums = SumBefore(range.from);
  Blocks blocks;
  for (TimeRange rest : TimeOf(minutes)) {
    while (!rest.empty()) {
      const TimeRange part = rest.Within(Instant(rest.from).RoundedOut(block_length_));
      const std::span<const MinuteCount> counts = MinutesIn(minutes, part);
      blocks.push_back({part, sums, PackMinutes(counts)});
      for (const MinuteCount& count : counts)
        sums = {sums.total + count.total, sums.bad + count.bad, sums.covered + kMinute};
      rest.from = part.to;
    }
  }

  const auto move_on = [&](Sums& later) {
    later = {later.total - old_end.total + sums.total, later.bad - old_end.bad + sums.bad,
             later.covered - old_end.covered + sums.covered};
  };
  const auto next = blocks_.erase(Find(range.from), Find(range.to));
  for (auto block = next; block != blocks_.end(); ++block) move_on(block->before);
  move_on(sum_);
  blocks_.insert(next, std::make_move_iterator(blocks.begin()),
                 std::make_move_iterator(blocks.end()));
}

std::vector<MinuteCount> EventLedger::Differing(std::span<const MinuteCount> offered) const {
  if (offered.empty()) return {};
  std::vector<MinuteCount> differing;
  const auto whole = [](const MinuteCount& count) {
    return std::tuple(count.minute, count.total, count.bad);
  };
  std::ranges::set_difference(offered,
                              Minutes(offered.front().span().Joined(offered.back().span())),
                              std::back_inserter(differing), {}, whole, whole);
  return differing;
}

std::vector<MinuteCount> EventLedger::GainFrom(const EventLedger& other) const {
  if (other.empty()) return {};
  const std::vector<TimeRange> known = Known();
  const std::vector<TimeRange> offered = other.Known();
  const std::vector<TimeRange> repeating = GapEndsThatRepeat(*this, offered, offered.front().from);
  std::vector<TimeRange> taken;
  for (const TimeRange& stretch : offered) {
    for (const TimeRange& usable : Subtract(stretch, repeating)) {
      for (const TimeRange& gap : Subtract(usable, known))
        taken.push_back(usable.Within({gap.from, gap.to + kEndOfGap}));
    }
  }
  std::vector<MinuteCount> gained;
  for (const TimeRange& range : Unite(std::move(taken)))
    std::ranges::copy(other.Minutes(range), std::back_inserter(gained));
  return gained;
}

EventLedger::Blocks::const_iterator EventLedger::Find(WallTime time) const {
  return std::ranges::upper_bound(blocks_, time, {},
                                  [](const Block& block) { return block.range.to; });
}

EventLedger::Sums EventLedger::SumBefore(WallTime time) const {
  const auto block = Find(NextWholeMinute(time));
  if (block == blocks_.end()) return sum_;
  Sums sums = block->before;
  if (time <= block->range.from) return sums;
  const std::vector<MinuteCount> minutes = *UnpackMinutes(block->packed);
  for (const MinuteCount& count : MinutesIn(minutes, {kAllTime.from, time}))
    sums = {sums.total + count.total, sums.bad + count.bad, sums.covered + kMinute};
  return sums;
}

Weights EventLedger::Weigh(TimeRange range) const {
  if (range.empty()) return {};
  const Sums from = SumBefore(range.from);
  const Sums to = SumBefore(range.to);
  const int64_t bad = to.bad - from.bad;
  return {Amount(to.total - from.total - bad), Amount(bad), bad / Amount::kOneEvent};
}

Millis EventLedger::Covered(TimeRange range) const {
  return range.empty() ? Millis(0) : SumBefore(range.to).covered - SumBefore(range.from).covered;
}

WallTime EventLedger::CountedUntil(WallTime now) const {
  if (empty()) return now;
  const WallTime end = blocks_.back().range.to;
  return now >= end && now < end + kUsualLag ? end - Millis(1) : now;
}

Millis EventLedger::Coverable(TimeRange range, Millis /*elapsed*/) const {
  const WallTime last = CountedUntil(range.to - Millis(1));
  return TimeRange{NextWholeMinute(range.from), NextWholeMinute(last + Millis(1))}.length();
}

std::optional<TimeRange> EventLedger::FirstFrom(WallTime time) const {
  const WallTime stamp = NextWholeMinute(time);
  const auto block = Find(stamp);
  if (block == blocks_.end()) return std::nullopt;
  return MinuteAt(std::max(stamp, block->range.from));
}

std::optional<TimeRange> EventLedger::LastBefore(WallTime time) const {
  const WallTime stamp = NextWholeMinute(time) - kMinute;
  const auto block = Find(stamp);
  if (block != blocks_.end() && block->range.from <= stamp) return MinuteAt(stamp);
  if (block == blocks_.begin()) return std::nullopt;
  return MinuteAt(std::prev(block)->range.to - kMinute);
}

std::vector<WallTime> EventLedger::LongGaps(TimeRange range) const {
  std::vector<WallTime> gaps;
  for (auto block = Find(range.from); block != blocks_.end(); ++block) {
    const TimeRange last = MinuteAt(block->range.to - kMinute);
    const WallTime next = block + 1 == blocks_.end() ? kAllTime.to : block[1].range.from;
    if (range.Contains(last.from) && IsLongGap(last, std::min(next, range.to - Millis(1))))
      gaps.push_back(last.to);
  }
  return gaps;
}

std::vector<MinuteCount> EventLedger::Minutes(TimeRange range) const {
  std::vector<MinuteCount> found;
  for (auto block = Find(range.from); block != blocks_.end() && block->range.from < range.to;
       ++block) {
    const std::vector<MinuteCount> minutes = *UnpackMinutes(block->packed);
    std::ranges::copy(MinutesIn(minutes, range), std::back_inserter(found));
  }
  return found;
}

std::vector<TimeRange> EventLedger::Known() const {
  std::vector<TimeRange> ranges;
  std::ranges::transform(blocks_, std::back_inserter(ranges), &Block::range);
  return Unite(std::move(ranges));
}

EventLedger EventLedger::ForManyQuestions() const {
  EventLedger copy;
  copy.block_length_ = 12 * kMinute;
  for (const Block& block : blocks_) copy.Overwrite(*UnpackMinutes(block.packed));
  return copy;
}

}  // namespace sloprobe::slo
