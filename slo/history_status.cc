// A History as scrapes and lists use it: how it stands now.

#include <algorithm>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "slo/attainment.h"
#include "slo/history.h"

namespace sloprobe::slo {

SloStatus History::Read(WallTime now) const {
  std::vector<TimeRange> scratch;
  const std::span<const TimeRange> excluded = ExcludedAt(now, scratch);
  const Glance glance = TakeGlance(excluded, now);
  SloStatus status = {.up = glance.up,
                      .excluded = glance.excluded,
                      .policy = rules_.policy,
                      .cause = glance.up == false || glance.alert() ? glance.cause : "",
                      .down_by_itself = glance.down_by_itself};
  if (rules_.counts_requests()) {
    status.up.reset();
    status.slos = {requests_.Read(TermsOf(Indicator::kRequests, excluded), now)};
    status.reading = reading_;
    return status;
  }
  if (blocking_.blockage) status.blocked = !glance.blocked_by.empty();
  if (rules_.composition) status.composite_interval = rules_.interval;
  for (const auto& [name, state, failed] : members_.members) {
    if (state == MemberState::kUp || state == MemberState::kDown)
      status.members_up.emplace_back(name, state == MemberState::kUp);
  }
  for (const Indicator indicator : kTimedIndicators) {
    if (ObjectiveOf(*rules_.policy, indicator)) {
      status.slos.push_back(series_[indicator].Read(TermsOf(indicator, excluded), now));
      if (idle_) status.slos.back().alert = {};
    }
  }
  return status;
}

Glance History::TakeGlance(WallTime now) const {
  std::vector<TimeRange> scratch;
  return TakeGlance(ExcludedAt(now, scratch), now);
}

Glance History::TakeGlance(std::span<const TimeRange> excluded, WallTime now) const {
  if (rules_.counts_requests()) return GlanceAtRequests(excluded, now);
  const SloSeries& availability = series_[Indicator::kAvailability];
  const Extent& extent = availability.extent();
  const Millis patience = std::max<Millis>(3 * rules_.interval, std::chrono::minutes(1));

  Glance glance = {.excluded = idle_ || !Overlapping(excluded, Instant(now)).empty(),
                   .idle = idle_,
                   .fresh = !extent.empty() && now - extent.last.from <= patience};
  if (!availability.LongGapBefore(now)) glance.up = up_.up;
  if (glance.up == false && up_.latest_outage) glance.down_since = up_.latest_outage->start;
  if (!glance.excluded) {
    glance.failing = glance.fresh && up_.streak > 0 && !up_.streak_good;
    for (const Indicator indicator : kTimedIndicators) {
      if (ObjectiveOf(*rules_.policy, indicator)) {
        glance.alerts[indicator] = series_[indicator].Firing(TermsOf(indicator, excluded), now);
      }
    }
  }
  glance.cause = CauseOf(glance, excluded, now);
  if (blocking_.blockage) GlanceAtParents(excluded, now, glance);
  return glance;
}

std::string_view History::CauseOf(const Glance& glance, std::span<const TimeRange> excluded,
                                  WallTime now) const {
  const std::optional<Severity> alert = glance.alert();
  const bool fails = glance.up == false || glance.failing;
  if (!fails && !alert) return {};
  if (!fails && glance.alerts[Indicator::kAvailability] != alert) {
    // A failed probe is bad for latency too. The shortest window with any bad time decides.
    for (const Millis window : TierWindows(*rules_.policy, alert)) {
      const auto bad = [&](Indicator indicator) {
        return TermsOf(indicator, excluded)
            .Alerting(ledger(indicator))
            .Weigh(Trailing(window, now))
            .bad;
      };
      const Amount failed = bad(Indicator::kAvailability);
      if (bad(Indicator::kLatency) - failed > failed) return kSlowCause;
      if (failed > Amount()) break;
    }
  }
  if (rules_.composition) return Name(FailureReason::kMembers);
  if (last_reason_) return Name(*last_reason_);
  const std::optional<Outage>& outage = up_.latest_outage;
  if (!outage || !outage->reason) return {};
  // Before this process, only an outage's reason was kept. It says nothing of later failures.
  const Weights later = ledger(Indicator::kAvailability).Weigh({outage->range().to, kAllTime.to});
  return later.failures == 0 ? Name(*outage->reason) : std::string_view();
}

double History::BudgetLeft(WallTime now) const {
  std::vector<TimeRange> scratch;
  const std::span<const TimeRange> excluded = ExcludedAt(now, scratch);
  std::optional<Period> period;
  double least = 1;
  for (const Indicator indicator : kIndicators) {
    const std::optional<Objective> objective = ObjectiveOf(*rules_.policy, indicator);
    if (!objective || (indicator != Indicator::kRequests && !ledger(indicator).has_bad())) continue;
    if (!period) period = Period::Of(rules_.policy->window, now);
    const Weights weights = View(indicator, excluded).Weigh(period->so_far);
    const Amount base = verdicts(indicator).BudgetBase(period->whole, weights);
    least = std::min(least, BudgetRemaining(weights.bad, *objective, base));
  }
  return least;
}

}  // namespace sloprobe::slo
