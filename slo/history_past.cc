// A History as reports, imports, renames and retention use it.

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "slo/history.h"
#include "slo/maintenance.h"

namespace sloprobe::slo {
namespace {

std::optional<WallTime> Earlier(std::optional<WallTime> a, std::optional<WallTime> b) {
  return a && (!b || *a < *b) ? a : b;
}

// The part of `range` in which `ledger` has probes.
TimeRange Probed(const Ledger& ledger, TimeRange range) {
  if (ledger.empty()) return {};
  return range.Within({*ledger.first(), *ledger.last() + Millis(1)});
}

// Keeps the old name that the probes of `other` were made under, since maintenance may list it.
void InheritFormerName(Past& past, const std::string& name, const History& other) {
  const bool is_former = other.name() != name;
  const std::string& former_name = is_former ? other.name() : other.past().former_name;
  const WallTime renamed_at =
      is_former ? other.ledger(Indicator::kAvailability).last().value_or(WallTime()) + Millis(1)
                : other.past().renamed_at;
  if (past.former_name == former_name) {
    past.renamed_at = std::max(past.renamed_at, renamed_at);
  } else if (is_former || past.former_name.empty()) {
    past.former_name = former_name;
    past.renamed_at = renamed_at;
  }
}

}  // namespace

Tally History::Count(Indicator indicator, TimeRange range) const {
  const std::vector<TimeRange> excluded = Excluded(Probed(ledger(indicator), range));
  return LedgerView(ledger(indicator), excluded).Count(range);
}

std::vector<AlertSpan> History::Alerts(Indicator indicator, TimeRange range) const {
  const std::optional<Objective> objective = ObjectiveOf(*rules_.policy, indicator);
  const Ledger& probes = ledger(indicator);
  if (!objective || probes.empty()) return {};
  // What held at the last probe lasts: later windows must not cut an alert into endless pieces.
  std::vector<TimeRange> excluded = Excluded(Probed(probes, {kAllTime.from, range.to}));
  if (!excluded.empty() && excluded.back().Contains(*probes.last())) {
    excluded.back().to = kAllTime.to;
  }
  return ReplayAlerts(*rules_.policy, *objective, LedgerView(probes, excluded), range);
}

std::vector<AppliedMaintenance> History::Maintenance(TimeRange range) const {
  if (!rules_.maintenance) return {};
  std::vector<AppliedMaintenance> applied;
  for (const MaintenanceWindow& window : *rules_.maintenance) {
    TimeRange span = range;
    if (!AppliesTo(window, name_, rules_.labels)) {
      if (past_.former_name.empty() || !AppliesTo(window, past_.former_name, rules_.labels)) {
        continue;
      }
      span.to = std::min(span.to, past_.renamed_at);
    }
    for (const TimeRange& time : Occurrences(window, span)) {
      applied.push_back({window.reason, time});
    }
  }
  std::ranges::sort(applied, {}, [](const AppliedMaintenance& entry) {
    return std::tie(entry.range.from, entry.reason);
  });
  return applied;
}

std::vector<TimeRange> History::Excluded(TimeRange range) const {
  std::vector<TimeRange> ranges;
  for (const AppliedMaintenance& applied : Maintenance(range)) ranges.push_back(applied.range);
  if (past_.first_seen) {
    // Every probe before the first success failed, so startup grace is a range like any other.
    const WallTime end = *past_.first_seen + rules_.policy->startup_grace;
    ranges.push_back(range.Within({*past_.first_seen, *Earlier(end, past_.first_success)}));
  }
  return Unite(std::move(ranges));
}

Weights History::Fill(std::span<const PastProbe> probes) {
  const std::optional<LatencyObjective>& latency = rules_.policy->latency;
  History source(name_);
  Ledger& successes = source.slo(Indicator::kAvailability).ledger;
  Ledger& fast = source.slo(Indicator::kLatency).ledger;
  for (const PastProbe& probe : probes) {
    if (!successes.Append({probe.time, probe.interval, 1, probe.success})) continue;
    if (probe.success && !source.past_.first_success) source.past_.first_success = probe.time;
    if (latency && probe.latency) {
      const bool good = probe.success && *probe.latency <= latency->threshold;
      fast.Append({probe.time, probe.interval, 1, good});
    }
  }
  return Fill(source);
}

Weights History::Fill(const History& other) {
  std::array<Weights, 2> gained;
  for (const Indicator indicator : kIndicators) {
    Past::Slo& own = slo(indicator);
    const Past::Slo& offered = other.slo(indicator);
    const std::optional<WallTime> last = own.ledger.last();
    gained[static_cast<size_t>(indicator)] = own.ledger.Fill(offered.ledger.Runs());
    // The state of the alerts goes with the newest probes.
    if (own.ledger.last() != last && other.past_.first_seen) own.alerts = offered.alerts;
  }
  if (gained == std::array<Weights, 2>()) return {};

  if (rules_.interval == Millis(0) && other.rules_.interval != Millis(0)) rules_ = other.rules_;
  past_.first_seen = Earlier(past_.first_seen, other.past_.first_seen);
  past_.first_success = Earlier(past_.first_success, other.past_.first_success);
  InheritFormerName(past_, name_, other);
  past_.outages.Recount(ledger(Indicator::kAvailability), *rules_.policy, other.past_.outages);
  Rewritten();
  return gained[static_cast<size_t>(Indicator::kAvailability)];
}

void History::Succeed(History& former) {
  const WallTime end = former.ledger(Indicator::kAvailability).last().value_or(WallTime());
  if (empty()) {
    past_ = std::move(former.past_);
    if (rules_.interval == Millis(0)) rules_ = former.rules_;
  } else {
    Fill(former);
  }
  past_.former_name = former.name_;
  past_.renamed_at = end + Millis(1);
  former.past_ = {};
  Rewritten();
  former.Rewritten();
}

bool History::Prune(WallTime now, Millis retention) {
  const WallTime cutoff = std::min(now - retention, Horizon(now).from);
  const auto older = [&](const Past::Slo& slo) {
    return !slo.ledger.empty() && *slo.ledger.first() < cutoff;
  };
  if (std::ranges::none_of(past_.slos, older)) return false;
  for (Past::Slo& slo : past_.slos) slo.ledger.Prune(cutoff);
  past_.outages.Prune(cutoff);
  ++revision_;
  return true;
}

}  // namespace sloprobe::slo
