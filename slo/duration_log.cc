#include "slo/duration_log.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

namespace sloprobe::slo {
namespace {

constexpr double kBucketGrowth = 1.1;
constexpr std::chrono::duration<double, std::nano> kSmallestDuration = std::chrono::microseconds(1);

std::pair<WallTime, WallTime> OrderOf(const DurationLog::Period& period) {
  return {period.range.from, period.range.to};
}

double ShareWithin(TimeRange period, TimeRange range, const Ledger& availability) {
  if (range.Covers(period)) return 1;
  const int64_t part = availability.Weigh(period.Within(range)).good.count();
  if (part == 0) return 0;
  return static_cast<double>(part) / static_cast<double>(availability.Weigh(period).good.count());
}

}  // namespace

int DurationHistogram::BucketOf(Duration duration) {
  if (duration < kSmallestDuration) return 0;
  const double steps = std::log(duration / kSmallestDuration) / std::log(kBucketGrowth);
  return std::min(1 + static_cast<int>(steps), kBuckets - 1);
}

// The harmonic mean of its bounds, which is equally far from both in proportion.
Duration DurationHistogram::MiddleOf(int bucket) {
  if (bucket == 0) return {};
  const double factor = 2 * std::pow(kBucketGrowth, bucket) / (1 + kBucketGrowth);
  return std::chrono::round<Duration>(kSmallestDuration * factor);
}

void DurationHistogram::Add(int bucket, uint32_t count) {
  if (count == 0) return;
  if (counts.empty()) first_bucket = bucket;
  if (bucket < first_bucket) counts.insert(counts.begin(), first_bucket - bucket, 0);
  first_bucket = std::min(first_bucket, bucket);
  const auto index = static_cast<size_t>(bucket - first_bucket);
  if (index >= counts.size()) counts.resize(index + 1);
  counts[index] += count;
}

void DurationHistogram::Add(const DurationHistogram& other) {
  if (counts.empty()) {
    *this = other;
    return;
  }
  int bucket = other.first_bucket;
  for (const uint32_t count : other.counts) Add(bucket++, count);
}

int64_t DurationHistogram::Total() const {
  return std::accumulate(counts.begin(), counts.end(), int64_t{0});
}

uint32_t DurationHistogram::CountIn(int bucket) const {
  const int index = bucket - first_bucket;
  return index >= 0 && index < std::ssize(counts) ? counts[index] : 0;
}

void DurationLog::Add(WallTime time, Duration duration) {
  HistogramOf(Instant(time).RoundedOut(kHour)).Add(DurationHistogram::BucketOf(duration), 1);
}

void DurationLog::Add(const Period& period) {
  if (!period.histogram.counts.empty()) HistogramOf(period.range).Add(period.histogram);
}

void DurationLog::Add(std::span<const Period> periods) {
  for (const Period& period : periods) Add(period);
}

DurationHistogram& DurationLog::HistogramOf(TimeRange range) {
  auto place = std::ranges::lower_bound(periods_, std::pair(range.from, range.to), {}, OrderOf);
  if (place == periods_.end() || place->range != range) place = periods_.insert(place, {range});
  return place->histogram;
}

void DurationLog::CoarsenWithin(TimeRange range) {
  for (Period& period : std::exchange(periods_, {})) {
    const TimeRange day = period.range.RoundedOut(kDay);
    if (range.Covers(day)) period.range = day;
    Add(period);
  }
}

void DurationLog::Prune(WallTime time) {
  std::erase_if(periods_, [time](const Period& period) { return period.range.to <= time; });
}

DurationLog::Period DurationLog::Around(TimeRange range) const {
  Period sum = {range};
  const WallTime midnight = range.RoundedOut(kDay).from;
  auto period = std::ranges::lower_bound(periods_, std::pair(midnight, midnight), {}, OrderOf);
  for (; period != periods_.end() && period->range.from < range.to; ++period) {
    if (period->range.to <= range.from) continue;
    sum.range = sum.range.Joined(period->range);
    sum.histogram.Add(period->histogram);
  }
  return sum;
}

std::optional<Percentiles> DurationLog::PercentilesIn(TimeRange range,
                                                      const Ledger& availability) const {
  std::array<double, DurationHistogram::kBuckets> up_to{};
  for (const auto& [period, histogram] : periods_) {
    const double share = ShareWithin(period, range, availability);
    size_t bucket = histogram.first_bucket;
    for (const uint32_t count : histogram.counts) up_to[bucket++] += share * count;
  }
  std::partial_sum(up_to.begin(), up_to.end(), up_to.begin());
  if (up_to.back() == 0) return std::nullopt;
  const auto at = [&](double percent) {
    const auto* bucket = std::ranges::lower_bound(up_to, up_to.back() * percent / 100);
    return DurationHistogram::MiddleOf(static_cast<int>(bucket - up_to.begin()));
  };
  return Percentiles{at(50), at(95), at(99)};
}

}  // namespace sloprobe::slo
