#include "slo/alert_replay.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "slo/alert.h"

namespace sloprobe::slo {
namespace {

// Replays one severity.
class AlertReplay {
 public:
  AlertReplay(const AlertRule& rule, const LedgerView& verdicts, const ReplayScope& scope)
      : rule_(rule),
        verdicts_(verdicts),
        scope_(scope),
        end_(std::min(scope.now + Millis(1), scope.known.to)) {}

  // When it fired. The last time may be endless.
  std::optional<std::vector<TimeRange>> FiringTimes() {
    const std::optional<WallTime> start = FindCalm();
    if (!start) return std::nullopt;
    WallTime from = *start;
    for (const WallTime gap : verdicts_.ledger().LongGaps({from, end_})) {
      Play({from, gap});
      Enter(state_.AfterGap(gap), gap);
      from = gap;
    }
    Play({from, end_});
    if (state_.firing && end_ <= scope_.now) return std::nullopt;
    return std::move(times_);
  }

  const AlertState& state() const { return state_; }

 private:
  // The first verdict in `range` that changes `state`. It leaps over time in which the rule says
  // that none can, twice as far after each success.
  std::optional<TimeRange> NextChange(const AlertState& state, TimeRange range) const {
    for (const TimeRange& counted : Subtract(range, verdicts_.excluded())) {
      Millis leap = std::min(counted.length(), rule_.longest_window() / 64 + Millis(1));
      for (WallTime time = counted.from; time < counted.to;) {
        if (!rule_.MayChange(state, counted.Within({time, time + leap}))) {
          time += leap;
          leap *= 2;
          continue;
        }
        const std::optional<TimeRange> verdict = verdicts_.ledger().FirstFrom(time);
        if (!verdict || verdict->from >= counted.to) break;
        time = verdict->from;
        if (leap > 2 * verdict->length()) {
          leap /= 2;
        } else if (rule_.MayChange(state, Instant(time))) {
          return verdict;
        } else {
          time = verdict->to;
        }
      }
    }
    return std::nullopt;
  }

  // A moment before the range from which the earlier state makes no difference: the alert is clear
  // then, whatever it was, and cannot fire again until that clearing is forgotten.
  std::optional<WallTime> FindCalm() const {
    for (WallTime before = std::min(scope_.range.from, end_);;) {
      const std::optional<TimeRange> verdict = verdicts_.ledger().LastBefore(before);
      if (!verdict && scope_.known.from == kAllTime.from) return kAllTime.from;
      if (!verdict || verdict->from - rule_.longest_window() < scope_.known.from) {
        return std::nullopt;
      }
      before = verdict->from - rule_.longest_window() / 16;
      if (!EndsClear(*verdict)) continue;

      const TimeRange after = {verdict->to, verdict->to + rule_.memory() + Millis(1)};
      if (after.to > end_ && end_ <= scope_.now) continue;
      const std::optional<TimeRange> firing = NextChange({}, after.Within({after.from, end_}));
      if (!firing) return verdict->to;
      before = std::min(before, firing->from - rule_.memory());
    }
  }

  bool EndsClear(TimeRange verdict) const {
    const std::optional<TimeRange> next = verdicts_.ledger().FirstFrom(verdict.to);
    if (IsLongGap(verdict, std::min(next ? next->from : end_, end_ - Millis(1)))) return true;
    return !verdicts_.Excludes(verdict.from) && rule_.ClearsAnyState(verdict.from);
  }

  // `range` has no long gap in it. An alert that begins after the scope is not wanted.
  void Play(TimeRange range) {
    for (;;) {
      const WallTime to = state_.firing ? range.to : std::min(range.to, scope_.range.to);
      const std::optional<TimeRange> verdict = NextChange(state_, {range.from, to});
      if (!verdict) return;
      Enter(rule_.Step(state_, verdict->from), verdict->from);
      range.from = verdict->to;
    }
  }

  void Enter(const AlertState& next, WallTime time) {
    if (next.firing && !state_.firing) times_.push_back({time, kAllTime.to});
    if (!next.firing && state_.firing) times_.back().to = time;
    state_ = next;
  }

  const AlertRule& rule_;
  const LedgerView& verdicts_;
  const ReplayScope& scope_;
  const WallTime end_;  // Of the stamps that are replayed.
  AlertState state_;
  std::vector<TimeRange> times_;
};

// What a replay passes over. The rule does without the idle ranges: they weigh nothing, and there
// can be very many.
struct ReplayCuts {
  ReplayCuts(const LedgerView& verdicts, const ReplayScope& scope)
      : silent(Unite(verdicts.excluded(), scope.idle)),
        unweighed(Unite(verdicts.excluded(), scope.blocked)),
        unjudged(Unite(silent, scope.blocked)) {}

  std::vector<TimeRange> silent;
  std::vector<TimeRange> unweighed;
  std::vector<TimeRange> unjudged;
};

}  // namespace

std::optional<std::vector<AlertSpan>> ReplayAlerts(const Policy& policy, Objective objective,
                                                   const LedgerView& verdicts,
                                                   const ReplayScope& scope) {
  const ReplayCuts cuts(verdicts, scope);
  const LedgerView weighed(verdicts.ledger(), cuts.unweighed);
  const LedgerView judged(verdicts.ledger(), cuts.unjudged);
  std::vector<AlertSpan> spans;
  // Tickets look furthest back, so they are the first to find that too little is known.
  for (const Severity severity : {Severity::kTicket, Severity::kPage}) {
    const AlertRule rule(policy, objective, severity, weighed);
    if (rule.longest_window() == Millis(0)) continue;
    const auto times = AlertReplay(rule, judged, scope).FiringTimes();
    if (!times) return std::nullopt;
    for (const TimeRange& firing : *times) {
      for (const TimeRange& shown : Subtract(firing, cuts.silent)) {
        if (shown.Within(scope.range).empty()) continue;
        spans.push_back({severity, shown.from});
        if (shown.to < kAllTime.to) spans.back().end = shown.to;
      }
    }
  }
  std::ranges::sort(spans, {},
                    [](const AlertSpan& span) { return std::pair(span.start, span.severity); });
  return spans;
}

AlertStates ReplayAlertStates(const Policy& policy, Objective objective, const LedgerView& verdicts,
                              const ReplayScope& scope) {
  const ReplayCuts cuts(verdicts, scope);
  const LedgerView weighed(verdicts.ledger(), cuts.unweighed);
  const LedgerView judged(verdicts.ledger(), cuts.unjudged);
  AlertStates states;
  for (const Severity severity : kSeverities) {
    const AlertRule rule(policy, objective, severity, weighed);
    if (rule.longest_window() == Millis(0)) continue;
    AlertReplay replay(rule, judged, scope);
    if (replay.FiringTimes()) states[static_cast<size_t>(severity)] = replay.state();
  }
  return states;
}

}  // namespace sloprobe::slo
