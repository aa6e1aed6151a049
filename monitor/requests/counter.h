#ifndef SLOPROBE_MONITOR_REQUESTS_COUNTER_H_
#define SLOPROBE_MONITOR_REQUESTS_COUNTER_H_

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/labels.h"
#include "prober/client/prometheus_answer.h"
#include "slo/time_range.h"

namespace sloprobe::monitor {

// The arithmetic that makes events of the raw samples of counters. It asks nothing of anybody.

// Prometheus takes a series for gone after so long without a sample.
inline constexpr Millis kStaleAfter = std::chrono::minutes(5);

struct Counter {
  Labels labels;                                  // As IdentityOf gives them.
  std::vector<prober::TimeSeries::Point> points;  // In order, finite, and not empty.
  WallTime first_seen;                            // By any replica.
  // What it stood at before its first point. Without that, the point is only a baseline.
  std::optional<double> before;
};

// What a series is known by: its labels without those of a replica, and with one spelling of a
// bucket's bound, since Prometheus 3 stores as "1.0" what version 2 kept as "1".
Labels IdentityOf(Labels labels, std::span<const std::string> replica_labels);

// One counter for each series, however many replicas of Prometheus have it. Their samples are never
// interleaved, since a slightly older reading would pass for a reset: the first replica by its
// labels counts, and the others stand in where it has been silent for a minute.
std::vector<Counter> JoinReplicas(std::vector<prober::TimeSeries> series,
                                  std::span<const std::string> replica_labels);

// What the series `up` and `process_start_time_seconds` tell of when counters were born.
class ScrapeLog {
 public:
  explicit ScrapeLog(std::vector<prober::TimeSeries> series);

  // Whether its target was scraped just before without it, or its process had just started.
  bool BeganAtZero(const Counter& counter) const;

  // For a series that is back at `time`: when its process started, if that process has been scraped
  // without it. A start alone proves no reset, since an exporter may show another's counters.
  std::optional<WallTime> RestartBefore(const Labels& series, WallTime time) const;

 private:
  using Target = std::pair<std::string, std::string>;  // Job and instance.

  using Log = std::map<Target, std::vector<prober::TimeSeries>>;

  // The points of those series in `log` that are of the target which gave `series` at `time`.
  static std::vector<std::span<const prober::TimeSeries::Point>> OfTarget(const Log& log,
                                                                          const Labels& series,
                                                                          WallTime time);
  bool WasScraped(const Labels& series, WallTime since, WallTime time) const;
  std::optional<WallTime> StartOfProcess(const Labels& series, WallTime time) const;

  Log scrapes_;
  Log starts_;
};

// Events by the minute, over a range of whole minutes. A sample tells of the time up to it, so one
// that is stamped exactly at the end of a minute belongs to that minute.
class MinuteSums {
 public:
  explicit MinuteSums(slo::TimeRange range);

  // Adds the rises of `counter`, times `sign`, and gives their sum. A fall is a reset.
  double AddRises(const Counter& counter, double sign);
  void Add(WallTime sampled, double events);

  // The minutes in which it was sampled, or not for long enough to be stale, become known.
  void NoteKnown(const Counter& counter);
  void NoteKnown(WallTime sampled);

  size_t size() const { return events_.size(); }
  double events(size_t minute) const { return events_[minute]; }
  bool known(size_t minute) const { return known_[minute]; }

 private:
  // Absent outside the range.
  std::optional<size_t> MinuteOf(WallTime sampled) const;

  slo::TimeRange range_;
  std::vector<double> events_;
  std::vector<bool> known_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_COUNTER_H_
