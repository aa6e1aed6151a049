#ifndef SLOPROBE_MONITOR_REQUESTS_READ_PLAN_H_
#define SLOPROBE_MONITOR_REQUESTS_READ_PLAN_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "base/time.h"
#include "slo/minute_count.h"
#include "slo/time_range.h"

namespace sloprobe::monitor {

// Whether a read failed by what it asked, so that asking again soon would not help.
bool WillLast(const absl::Status& failure);

struct PlannedRead {
  slo::TimeRange range;  // Of whole minutes.
  bool is_past = false;
};

// Which minutes of one SLO to ask Prometheus for, and when. It has no clock.
//
// A live read comes once a minute and repeats the minutes before, so that late samples correct
// them. In between, reads of the past take what the window lacks, newest first. They grow and
// shrink to keep their answers small, and what Prometheus lacks too is asked for ever less often.
class ReadPlan {
 public:
  // `offset` is how long after the end of a minute it is read. `known` is as Unite gives it.
  ReadPlan(Millis offset, Millis longest_read, std::vector<slo::TimeRange> known);

  // How far back from now the past is wanted.
  void SetWindow(Millis window) { window_ = window; }

  WallTime LiveDue(WallTime now) const;
  bool IsOverdue(WallTime now) const { return read_until_ && now > live_due_ + 2 * slo::kMinute; }
  PlannedRead Live(WallTime now) const;
  // Absent if nothing is due.
  std::optional<PlannedRead> Past(WallTime now) const;

  // Which minutes of an answer to keep. What is known of the past stays, since Prometheus may have
  // dropped some of it by now.
  std::vector<slo::TimeRange> Wanted(const PlannedRead& read,
                                     std::span<const slo::TimeRange> known) const;

  // `known` is the time that it gave counts for.
  void NoteAnswer(const PlannedRead& read, std::span<const slo::TimeRange> known, size_t samples,
                  WallTime now);
  // False if a smaller read follows at once, so that there is nothing to tell yet.
  bool NoteFailure(const PlannedRead& read, const absl::Status& status, WallTime now);

  // The share of the last `length` that is known or has been asked for.
  double Filled(Millis length) const;

 private:
  // A gap that has been asked for.
  struct Pause {
    slo::TimeRange range;
    WallTime until;
  };

  slo::TimeRange Behind(Millis length) const;
  std::vector<slo::TimeRange> LongestOverdue(WallTime now) const;
  // It has been asked for, and what is still unknown of it must wait its turn.
  void NoteAsked(slo::TimeRange range, WallTime now);
  bool NoteLiveFailure(const PlannedRead& read, const absl::Status& status, WallTime now);
  WallTime NextMinuteDue(WallTime now) const;
  void ReopenLastMinutes(WallTime read_from);

  Millis offset_;
  Millis window_{};
  std::vector<slo::TimeRange> known_;
  std::vector<slo::TimeRange> asked_;  // With what is known. Both are as Unite gives them.
  std::vector<Pause> pauses_;

  WallTime live_due_ = slo::kAllTime.from;
  std::optional<WallTime> read_until_;  // The end of the last live read that was answered.
  Millis live_length_;
  int live_answers_ = 0;  // In a row, as are the failures.
  int live_failures_ = 0;
  size_t live_samples_ = 0;

  const Millis longest_read_;
  Millis past_length_;
  Millis past_ceiling_;
  WallTime past_due_ = slo::kAllTime.from;
  WallTime past_read_at_ = slo::kAllTime.from;
  int past_failures_ = 0;
  int given_up_in_a_row_ = 0;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_READ_PLAN_H_
