#ifndef SLOPROBE_SLO_DURATION_LOG_H_
#define SLOPROBE_SLO_DURATION_LOG_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "slo/ledger.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// How many durations fell in each bucket. Each bucket is a tenth wider than the one before, so its
// middle is within 4.8% of anything in it.
struct DurationHistogram {
  // Bucket 0 is under a microsecond, and the last reaches past three days.
  static constexpr int kBuckets = 280;
  static int BucketOf(Duration duration);
  static Duration MiddleOf(int bucket);

  bool operator==(const DurationHistogram&) const = default;
  void Add(int bucket, uint32_t count);
  void Add(const DurationHistogram& other);
  int64_t Total() const;
  uint32_t CountIn(int bucket) const;

  int first_bucket = 0;
  std::vector<uint32_t> counts;  // From `first_bucket` on.
};

struct Percentiles {
  Duration p50{};
  Duration p95{};
  Duration p99{};
};

// The latency history of one name: how long its successful probes took, as a histogram for each
// hour or, further back, each day in UTC. It is for people to read; no SLO is computed from it.
class DurationLog {
 public:
  static constexpr Millis kHour = std::chrono::hours(1);
  static constexpr Millis kDay = std::chrono::days(1);
  static constexpr Millis kHoursKeptFor = std::chrono::days(62);

  struct Period {
    bool operator==(const Period&) const = default;

    TimeRange range;  // An hour or a day.
    DurationHistogram histogram;
  };

  void Add(WallTime time, Duration duration);
  void Add(const Period& period);
  void Add(std::span<const Period> periods);
  // Joins the hours of each day that is over by `time`.
  void CoarsenBefore(WallTime time) { CoarsenWithin({kAllTime.from, time}); }
  // The same for each day that lies wholly in `range`, whose percentiles stay as they are.
  void CoarsenWithin(TimeRange range);
  // Forgets the periods that are over by `time`.
  void Prune(WallTime time);

  // The sum of the periods that share time with `range`, which is an hour or a day.
  Period Around(TimeRange range) const;
  // A period that lies only partly in `range` counts by the share of its good verdicts that do.
  // Absent without durations.
  std::optional<Percentiles> PercentilesIn(TimeRange range, const Ledger& availability) const;

  // By start, and an hour before the day that starts with it.
  std::span<const Period> periods() const { return periods_; }
  bool empty() const { return periods_.empty(); }

 private:
  DurationHistogram& HistogramOf(TimeRange range);

  std::vector<Period> periods_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DURATION_LOG_H_
