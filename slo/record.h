#ifndef SLOPROBE_SLO_RECORD_H_
#define SLOPROBE_SLO_RECORD_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "slo/alert.h"
#include "slo/announcements.h"
#include "slo/duration_log.h"
#include "slo/event_ledger.h"
#include "slo/outage_log.h"
#include "slo/presence.h"
#include "slo/rules.h"
#include "slo/time_ledger.h"
#include "slo/up_state.h"

namespace sloprobe::slo {

// A history as plain data, which is how it passes between memory and the store. A record is the
// history's small present state and some part of its past. A change is what has to be applied to a
// record to bring it up to date.

// What must outlast the process and has no place in time. It is always stored whole.
struct StoredState {
  ByIndicator<AlertStates> alerts;
  UpState up;
  std::optional<WallTime> first_seen;
  std::optional<WallTime> first_success;
  // The name whose history it took over, and when that history ended.
  std::string former_name;
  WallTime renamed_at;
  bool idle = false;  // Whether the producer's last word was that.
  // While the newest verdict is idle this lags behind it, so that the state need not be written.
  std::optional<WallTime> idle_until;
  Announcements announcements;
  std::string lease;
  // Time whose verdicts were taken from peers, as Unite gives it. They are no second witness.
  std::vector<TimeRange> copied;
  Presence presence;
  // Stands for the queries by which all of its minutes were counted, as far as they could be anew.
  uint32_t counted_as = 0;
};

// Where the verdicts of one SLO lie, whether or not they have been read.
struct Extent {
  bool operator==(const Extent&) const = default;
  bool empty() const { return last.empty(); }
  TimeRange range() const { return {first, last.to}; }
  void Include(std::span<const VerdictRun> runs);
  void Include(std::span<const MinuteCount> minutes);
  void Include(const Extent& other);

  WallTime first;  // The oldest stamp.
  TimeRange last;  // The span of the newest verdict.
  bool ends_idle = false;
};

// Which part of the past to read. An empty range asks for none.
struct Reach {
  Reach Joined(const Reach& other) const {
    return {verdicts.Joined(other.verdicts), outages.Joined(other.outages),
            durations.Joined(other.durations)};
  }

  TimeRange verdicts;
  TimeRange outages;
  TimeRange durations;
};

inline constexpr Reach kWholePast = {kAllTime, kAllTime, kAllTime};

struct HistoryChange {
  // What must have been read for the change to be applied and written back.
  Reach reach() const;

  std::optional<Rules> rules;
  std::optional<StoredState> state;
  ByTimedIndicator<std::vector<VerdictRun>> verdicts;  // As for TimeLedger::Overwrite.
  OutageLog outages;                                   // Ended ones, to be added,
  bool replaces_outages = false;                       // or to be the only ones.
  DurationLog durations;                               // To be added.
  std::vector<MinuteCount> minutes;                    // As for EventLedger::Overwrite.
};

struct HistoryRecord {
  // Takes only those verdicts that are stamped in `range`.
  void Apply(const HistoryChange& change, TimeRange range = kAllTime);
  // For a record that holds the whole past.
  void MeasureExtents();

  // The change that gives an empty record the same past.
  HistoryChange Past() const;

  const Ledger& ledger(Indicator indicator) const;
  // Whether the history has no verdict at any time.
  bool empty() const;

  Rules rules;
  StoredState state;
  ByIndicator<Extent> extents;
  // These hold at least what was asked for.
  ByTimedIndicator<TimeLedger> ledgers;
  EventLedger events;
  OutageLog outages;
  DurationLog durations;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_RECORD_H_
