// A History that rests on others: as a dependent on its parents, or as a composite on its members.

#include <utility>

#include "slo/history.h"
#include "slo/idle_spans.h"

namespace sloprobe::slo {

// Until it is told otherwise, any failure may be a parent's.
void History::AwaitParents() {
  blocking_ = {};
  if (!rules_.dependency) return;
  std::vector<Blockage::Cause> causes;
  causes.reserve(rules_.dependency->parents.size());
  for (const std::string& parent : rules_.dependency->parents) causes.push_back({parent});
  blocking_ = {Blockage::Of(std::move(causes), rules_.dependency->excuse), kAllTime.from};
}

Transitions History::SetBlocking(Blocking blocking) {
  blocking_ = std::move(blocking);
  Transitions transitions;
  for (const Indicator indicator : kTimedIndicators) {
    if (!ObjectiveOf(*rules_.policy, indicator) || !series_[indicator].awaits_parents()) continue;
    const WallTime newest = series_[indicator].extent().last.from;
    if (!cache_span_.Contains(newest)) RefreshExcluded(newest);
    series_[indicator].CatchUp(TermsOf(indicator, cached_excluded_), transitions.alerts);
  }
  unsaved_.state |= !transitions.alerts.empty();
  return transitions;
}

void History::GlanceAtParents(std::span<const TimeRange> excluded, WallTime now,
                              Glance& glance) const {
  glance.blocked_by = blocking_.blockage->ParentsBlockingAt(now);
  if (glance.up != false) return;
  const LedgerView own =
      TermsOf(Indicator::kAvailability, excluded).Alerting(ledger(Indicator::kAvailability));
  glance.down_by_itself = own.Weigh({glance.down_since, blocking_.DecidedAt(now)}).failures >=
                          rules_.policy->failure_threshold;
}

std::vector<TimeRange> History::BlockedOrUndecided(WallTime now) const {
  if (!blocking_.blockage) return {};
  const TimeRange undecided = {blocking_.DecidedAt(now), kAllTime.to};
  return Unite(blocking_.blockage->ranges, {&undecided, 1});
}

Millis History::BlockedTime(Indicator indicator, TimeRange range) const {
  if (!blocking_.blockage) return {};
  const std::vector<TimeRange> excluded = Excluded(indicator, range);
  return View(indicator, excluded).WeighWithin(blocking_.blockage->ranges, range).bad.time();
}

std::vector<ParentCost> History::ParentCosts(Indicator indicator, TimeRange range) const {
  if (!blocking_.blockage) return {};
  const std::vector<TimeRange> excluded = Excluded(indicator, range);
  std::vector<ParentCost> costs;
  costs.reserve(blocking_.blockage->causes.size());
  for (const auto& [parent, ranges] : blocking_.blockage->causes) {
    costs.push_back({parent, View(indicator, excluded).WeighWithin(ranges, range).bad.time()});
  }
  return costs;
}

std::vector<ParentCost> History::ParentsBehind(TimeRange outage) const {
  std::vector<ParentCost> costs = ParentCosts(Indicator::kAvailability, outage);
  std::erase_if(costs, [](const ParentCost& parent) { return parent.cost == Millis(0); });
  return costs;
}

std::vector<MemberCost> History::MemberCosts(TimeRange range) const {
  if (members_.members.empty()) return {};
  const std::vector<TimeRange> excluded = Excluded(Indicator::kAvailability, range);
  // A stamp in the range weighs its whole interval, for the member as for the composite.
  const TimeRange stamps = {NextStamp(range.from, rules_.interval),
                            NextStamp(range.to, rules_.interval)};
  return members_.Costs(View(Indicator::kAvailability, excluded), stamps);
}

void History::NameFailedMembers(Outage& outage) const {
  if (!rules_.composition) return;
  outage.reason = FailureReason::kMembers;
  outage.error_text =
      std::make_shared<const std::string>(FailedMembersText(members_.FailedIn(outage.range())));
}

void History::ReplayAlertsUntil(WallTime now) {
  SloSeries& availability = series_[Indicator::kAvailability];
  if (!availability.ledger().has_bad()) return;
  const TimeLedger verdicts = availability.ledger().ForManyQuestions();
  const std::vector<TimeRange> excluded = Excluded(Indicator::kAvailability, held_);
  availability.SetAlerts(ReplayAlertStates(
      *rules_.policy, rules_.policy->objective, LedgerView(verdicts, excluded),
      {Instant(now), now, kAllTime, TimeLeftIdle(verdicts), BlockedOrUndecided(now)}));
}

void History::Rederive(History derived) {
  derived.series_[Indicator::kAvailability].KeepTotalsOf(series_[Indicator::kAvailability]);
  *this = std::move(derived);
}

}  // namespace sloprobe::slo
