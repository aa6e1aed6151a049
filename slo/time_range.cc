#include "slo/time_range.h"

namespace sloprobe::slo {

TimeRange TimeRange::RoundedOut(Millis step) const {
  if (empty()) return {};
  const auto round_down = [step](WallTime time) {
    return time - (time.time_since_epoch() % step + step) % step;
  };
  return {round_down(from), round_down(to - Millis(1)) + step};
}

std::vector<TimeRange> Unite(std::vector<TimeRange> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &TimeRange::from))
    std::ranges::sort(ranges, {}, &TimeRange::from);
  std::vector<TimeRange> united;
  for (const TimeRange& range : ranges) {
    if (range.empty()) continue;
    if (united.empty() || united.back().to < range.from) {
      united.push_back(range);
    } else {
      united.back().to = std::max(united.back().to, range.to);
    }
  }
  return united;
}

std::vector<TimeRange> Unite(std::span<const TimeRange> a, std::span<const TimeRange> b) {
  std::vector<TimeRange> both(a.begin(), a.end());
  both.insert(both.end(), b.begin(), b.end());
  return Unite(std::move(both));
}

std::span<const TimeRange> Overlapping(std::span<const TimeRange> united, TimeRange range) {
  if (range.empty() || united.empty()) return {};
  return {std::ranges::upper_bound(united, range.from, {}, &TimeRange::to),
          std::ranges::lower_bound(united, range.to, {}, &TimeRange::from)};
}

std::vector<TimeRange> Subtract(TimeRange range, std::span<const TimeRange> united) {
  std::vector<TimeRange> left;
  SplitBy(united, range, [&](TimeRange part, bool is_inside) {
    if (!is_inside) left.push_back(part);
  });
  return left;
}

}  // namespace sloprobe::slo
