#ifndef SLOPROBE_SLO_HISTORY_H_
#define SLOPROBE_SLO_HISTORY_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure_reason.h"
#include "base/time.h"
#include "slo/alert_replay.h"
#include "slo/blockage.h"
#include "slo/declarations.h"
#include "slo/figures.h"
#include "slo/glance.h"
#include "slo/idle_cause.h"
#include "slo/member_log.h"
#include "slo/presence.h"
#include "slo/record.h"
#include "slo/request_series.h"
#include "slo/rules.h"
#include "slo/series.h"
#include "slo/tally.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// A producer's word on one span of time, such as a probe. Unknown time is simply not recorded.
struct Observation {
  // Whether it is good for a latency SLO. Absent if sloprobe's own time would decide that.
  std::optional<bool> InTime(Duration threshold) const;

  WallTime time;  // Its place on the grid.
  Millis interval{};
  bool success = false;
  std::optional<Duration> latency;  // Without one it says nothing of latency.
  FailureReason reason = FailureReason::kProtocol;
  std::string_view error;
  Duration own_time{};  // The part of `latency` that may have been sloprobe's.
};

// A probe that something else made. Without a latency it says nothing of latency.
struct PastProbe {
  WallTime time;
  Millis interval{};
  bool success = false;
  std::optional<Duration> latency;
};

// What one observation changed.
struct Transitions {
  std::optional<bool> up;
  std::vector<AlertChange> alerts;
};

// The SLOs of one name at one moment.
struct SloStatus {
  std::optional<bool> up;
  bool excluded = false;
  std::vector<Figures> slos;  // Those that the policy has, availability first.
  std::shared_ptr<const Policy> policy;
  std::string_view cause;       // As in a Glance, but only while it is down or has an alert.
  std::optional<bool> blocked;  // Only if it has parents.
  std::optional<bool> down_by_itself;
  // These two are only for a composite. The members are those that are up or down.
  std::optional<Millis> composite_interval;
  std::vector<std::pair<std::string, bool>> members_up;
  std::shared_ptr<const RequestReading> reading;  // Only for an SLO on requests.
};

// One time at which a maintenance window or an announcement applied, or the subject was idle.
struct AppliedMaintenance {
  bool operator==(const AppliedMaintenance&) const = default;

  std::string reason;
  TimeRange range;
  SharedWindow declared;  // Null unless it was declared by API or command.
};

// The bad time that a target had while one parent blocked it.
struct ParentCost {
  std::string name;
  Millis cost{};
};

// What must be held for the figures and alerts at `now`, given the span of the newest verdict.
TimeRange NeededFor(const Rules& rules, TimeRange newest, WallTime now);

// The SLO series that go by one name, with what they share: rules, maintenance, the up state,
// outages and durations. It does not know what produces its observations.
//
// The whole past is in the store, and a History is a view of the part in held(). A live one holds
// its SLO window, one that was read for a report holds the report's span, and one that is being
// imported into holds everything. Whatever is done to it piles up as a change, which the store
// takes. It is a plain value: copy it to work on it at length.
class History {
 public:
  // `record` has every verdict that is stamped in `held`.
  explicit History(std::string name, HistoryRecord record = {}, TimeRange held = kAllTime);

  // Call before Record and Read, and again whenever the rules change.
  void Configure(Rules rules, WallTime now);
  // Has a copy judged by other rules. That is no change for the store.
  void JudgeBy(Rules rules);
  // The declared maintenance of all targets, which is stored apart from any history.
  void SetDeclarations(SharedDeclarations declarations);

  // No time counts twice: after the clock stepped back, an observation whose time has a verdict
  // already moves only the up state. So does one outside held().
  Transitions Record(const Observation& observation);
  // The subject was not meant to run in [time, time + interval). That is a verdict of its own,
  // which counts as excluded. Until the next Record no alert shows, and the up state is unknown.
  void RecordIdle(WallTime time, Millis interval, IdleCause cause);
  // It is no longer known to be idle. Record says so too.
  void LeaveIdle();
  // Until when the subject says that it is in maintenance, if it does. Call after each Configure.
  void AnnounceMaintenance(std::optional<WallTime> until, WallTime now);
  // Keeps a word that the producer wants back after a restart.
  void RememberLease(std::string lease);

  // The subject has been removed. Its next verdict says that it is back.
  void NoteRemoval();

  // These are for names that rest on others; history_relations.cc has them.

  // Gives what the verdicts that were waiting for the parents did to the alerts.
  Transitions SetBlocking(Blocking blocking);
  // Of the bad time in `range` outside maintenance, excused or not: that which was blocked, and
  // that which each parent blocked.
  Millis BlockedTime(Indicator indicator, TimeRange range) const;
  std::vector<ParentCost> ParentCosts(Indicator indicator, TimeRange range) const;
  // Those that blocked some of its bad time.
  std::vector<ParentCost> ParentsBehind(TimeRange outage) const;
  std::vector<MemberCost> MemberCosts(TimeRange range) const;
  void ExtendMembers(MemberLog later) { members_.Extend(std::move(later)); }
  // For a past that was derived and not recorded: has the alerts be what it would have left them.
  void ReplayAlertsUntil(WallTime now);
  // Becomes `derived`, whose verdicts end where its own do, and keeps its totals.
  void Rederive(History derived);

  // These are for an SLO on requests; history_requests.cc has them.

  // As those of RequestSeries. Minutes outside held() are passed over.
  void CountRequests(std::span<const MinuteCount> minutes, WallTime live_since, WallTime now);
  Transitions JudgeRequests();
  void NoteCountedAs(uint32_t digest);
  void NoteReading(std::shared_ptr<const RequestReading> reading) { reading_ = std::move(reading); }

  // These tell how it stands at `now`; history_status.cc has them.

  SloStatus Read(WallTime now) const;
  Glance TakeGlance(WallTime now) const;
  // The least that any of its SLOs has.
  double BudgetLeft(WallTime now) const;

  // These apply the present rules to a range of what was read.

  // `excluded` is what Excluded() gave. The view borrows it, and this history.
  LedgerView View(Indicator indicator, std::span<const TimeRange> excluded) const;
  Tally Count(Indicator indicator, TimeRange range) const;
  // Absent if more must be held to tell.
  std::optional<std::vector<AlertSpan>> Alerts(Indicator indicator, TimeRange range,
                                               WallTime now) const;
  // By start, and cut to `range`. Idle time is among them, as far as it is held.
  std::vector<AppliedMaintenance> Maintenance(TimeRange range) const;
  // Maintenance and startup grace, united and cut to `range`. Idle time needs no cutting out.
  std::vector<TimeRange> Excluded(TimeRange range) const;
  // The same where one SLO has verdicts, which bounds the work however long the range is.
  std::vector<TimeRange> Excluded(Indicator indicator, TimeRange range) const {
    return Excluded(range.Within(extent(indicator).range()));
  }
  // In order, and not cut to `range`.
  std::vector<Outage> Outages(TimeRange range, WallTime now) const;
  std::optional<Outage> LatestOutage(WallTime now) const;
  std::optional<Percentiles> Latency(TimeRange range) const;
  // held(), and on each side as far as the store has nothing more.
  TimeRange Known(Indicator indicator) const;

  // These need the whole past of both sides; history_merge.cc has them. They fill unknown time
  // only, find the outages anew if they filled any, and give the weight that availability gained.

  // `probes` are in order and judged by the present policy. They were made under `source_name`,
  // if that is given.
  Weights Fill(std::span<const PastProbe> probes, const std::string& source_name = "");
  // If this one was never configured, it takes the rules of `other` too.
  Weights Fill(const History& other);
  // The same for a peer's history, whose time is then noted as copied. Time that was copied before
  // turns bad where `other` has it so, or the result would depend on which replica answered first.
  Weights FillWithCopy(const History& other);
  // The stamps of the verdicts that FillWithCopy would add or change.
  TimeRange GainFrom(const History& other) const;
  // Goes on from where `former` ended. If this one is empty, it takes only the state, and the
  // caller must hand the stored past over.
  void TakeOverFrom(const History& former);

  // These are for the store; history_storage.cc has them.

  bool has_change() const { return unsaved_.rules || unsaved_.state || has_new_past(); }
  bool has_new_past() const { return !unsaved_.durations.empty() || !unsaved_stamps().empty(); }
  // As much of what it holds as `reach` asks for.
  HistoryRecord Excerpt(const Reach& reach) const;
  HistoryChange PeekChange() const;
  HistoryChange TakeChange();
  TimeRange Needed(const Rules& rules, WallTime now) const;
  // Holds the verdicts of `stored`, which are all those in `range`. Unsaved ones must lie in it.
  void Hold(HistoryRecord stored, TimeRange range);
  // For when the past cannot be read.
  void HoldOnlyNewVerdicts();
  // Takes the state of a history that has changed on the shelf. Call Hold next; until then it holds
  // nothing, unless it keeps recording.
  void Follow(HistoryRecord head, bool keeps_recording);
  void MarkAllUnsaved();
  // Leaves earlier verdicts to the store, but for those that it lacks.
  void ForgetBefore(WallTime time);
  // The store has dropped all that was over by `time`.
  void Expire(WallTime time);
  TimeRange unsaved_stamps() const;

  const std::string& name() const { return name_; }
  // The last that it was given, also by an earlier process, though then without maintenance.
  const Rules& rules() const { return rules_; }
  StoredState state() const;
  TimeRange held() const { return held_; }
  // Where the verdicts lie of one SLO, or of the main one.
  const Extent& extent(Indicator indicator) const;
  const Extent& extent() const { return extent(MainIndicator(*rules_.policy)); }
  const Ledger& verdicts(Indicator indicator) const;
  const EventLedger& events() const { return requests_.ledger(); }
  // Only for one that weighs time.
  const TimeLedger& ledger(Indicator indicator) const { return series_[indicator].ledger(); }
  // Whether it has no verdict, held or not.
  bool empty() const;
  const std::string& lease() const { return lease_; }
  // The end of the newest idle span that was recorded.
  std::optional<WallTime> idle_until() const;
  // The stamp of the newest verdict, unless that is an idle one.
  std::optional<WallTime> last_judged() const;
  bool has_passed() const { return first_success_.has_value(); }
  const UpState& up_state() const { return up_; }
  const Presence& presence() const { return presence_; }
  const Blocking& blocking() const { return blocking_; }
  const MemberLog& members() const { return members_; }
  bool has_open_outage() const { return up_.has_open_outage(); }

 private:
  // What has happened since the last TakeChange, beside what each series notes.
  struct Unsaved {
    bool rules = false;
    bool state = false;
    bool replaces_outages = false;
    OutageLog outages;
    DurationLog durations;
  };

  void SetState(StoredState state);
  void RefreshExcluded(WallTime now);
  // What is excluded as far back as the figures at `now` look. It may be kept in `scratch`.
  std::span<const TimeRange> ExcludedAt(WallTime now, std::vector<TimeRange>& scratch) const;
  Glance TakeGlance(std::span<const TimeRange> excluded, WallTime now) const;
  std::string_view CauseOf(const Glance& glance, std::span<const TimeRange> excluded,
                           WallTime now) const;
  // For an SLO that the policy lacks, the objective is that of availability.
  SloTerms TermsOf(Indicator indicator, std::span<const TimeRange> excluded) const;
  void AwaitParents();
  Glance GlanceAtRequests(std::span<const TimeRange> excluded, WallTime now) const;
  void FillRequests(const History& other);
  void GlanceAtParents(std::span<const TimeRange> excluded, WallTime now, Glance& glance) const;
  // What no alert goes by at `now`, for the sake of the parents.
  std::vector<TimeRange> BlockedOrUndecided(WallTime now) const;
  void NameFailedMembers(Outage& outage) const;
  void NoteFirsts(const Observation& observation);
  std::optional<bool> MoveUpState(const VerdictRun& verdict, const Observation& observation);
  bool Judge(Indicator indicator, const VerdictRun& verdict, Transitions& transitions);
  std::vector<AppliedMaintenance> PlannedMaintenance(TimeRange range) const;
  void AddDeclaredMaintenance(TimeRange range, std::vector<AppliedMaintenance>& applied) const;
  // Another name that maintenance may know it by, and until when. It may be empty.
  std::pair<std::string_view, WallTime> OtherName() const;
  OutageLog EndedOutages() const;
  DurationLog AllDurations() const;
  std::vector<VerdictRun> FillVerdicts(const History& other);
  void FillDurations(const DurationLog& offered, const DurationLog& of_added);
  void FillIdleAndLease(const History& other, bool takes_newest);
  void FindOutagesAnew(const History& other);
  void InheritFormerName(const History& other);

  std::string name_;
  Rules rules_;
  ByTimedIndicator<SloSeries> series_;
  RequestSeries requests_;
  uint32_t counted_as_ = 0;
  UpState up_;
  std::optional<WallTime> first_seen_;
  std::optional<WallTime> first_success_;
  std::string former_name_;
  WallTime renamed_at_;
  bool idle_ = false;
  std::optional<WallTime> idle_until_;
  Announcements announcements_;
  std::string lease_;
  std::vector<TimeRange> copied_;
  Presence presence_;

  TimeRange held_;
  // As they were read. A live history reads none.
  OutageLog outages_;
  DurationLog durations_;
  Unsaved unsaved_;

  // These are of this process alone.
  SharedDeclarations declarations_;  // May be null.
  Blocking blocking_;
  MemberLog members_;
  std::shared_ptr<const RequestReading> reading_;  // May be null.
  std::optional<WallTime> last_observed_;
  std::optional<FailureReason> last_reason_;
  // Excluded(), good for any moment in `cache_span_`, since time zones are slow to consult.
  std::vector<TimeRange> cached_excluded_;
  TimeRange cache_span_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_HISTORY_H_
