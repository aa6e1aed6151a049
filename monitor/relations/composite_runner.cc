#include "monitor/relations/composite_runner.h"

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "monitor/relations/polling.h"
#include "monitor/transition_log.h"

namespace sloprobe::monitor {
namespace {

// The page shows up to so many days, whatever the window.
constexpr Millis kShownPast = std::chrono::days(93);
// Deriving pasts gives way this often, so that new verdicts do not wait for it.
constexpr auto kLongestTurn = std::chrono::milliseconds(200);

bool HaveSameVerdicts(const slo::Rules& before, const slo::Rules& after) {
  return before.composition && *before.composition == *after.composition &&
         before.interval == after.interval;
}

slo::Listing CompositeListing(const std::string& name, const config::Composite& composite) {
  return {.name = name,
          .labels = composite.rules.labels,
          .source = std::string(slo::Listing::kCompositeSource),
          .runbook = composite.runbook,
          .has_parents = composite.rules.dependency != nullptr};
}

}  // namespace

void CompositeRunner::Configure(const config::Config& config, const slo::Lineage& lineage,
                                WallTime now) {
  std::erase_if(running_, [&](const auto& entry) {
    const bool is_gone = !config.composites.contains(entry.first);
    if (is_gone) directory_.UnlistOwn(entry.second.listed);
    return is_gone;
  });
  for (const auto& [name, definition] : config.composites) {
    if (!shard_.Owns(name)) continue;
    Running& composite = running_[name];
    composite.relative = lineage.Find(name);
    const slo::Rules& rules = composite.relative->rules;
    composite.stale |=
        std::exchange(composite.digest, composite.relative->digest) != composite.relative->digest;
    slo::ListedHistory& listed = composite.listed;
    if (!listed.history)
      listed.history = std::make_shared<Guarded<slo::History>>(slo::History(name));
    {
      const auto history = listed.history->Lock();
      composite.redefined |= !HaveSameVerdicts(history->rules(), rules);
      history->Configure(rules, now);
    }
    if (slo::Listing listing = CompositeListing(name, definition);
        !listed.listing || *listed.listing != listing) {
      listed.listing = std::make_shared<const slo::Listing>(std::move(listing));
      composite.is_listed = false;
    }
  }
}

void CompositeRunner::Invalidate(const slo::SharedDeclarations& declarations) {
  for (auto& [name, composite] : running_) {
    composite.stale = true;
    composite.listed.history->Lock()->SetDeclarations(declarations);
  }
}

WallTime CompositeRunner::Advance(const slo::DerivationBasis& basis) {
  const SteadyTime turn_ends = clock_.Steady() + kLongestTurn;
  WallTime due = slo::kAllTime.to;
  std::vector<Running*> extended;
  for (auto& [name, composite] : running_) {
    // The clock has stepped back.
    if (composite.next > basis.now + 2 * composite.relative->rules.interval) {
      composite.next.reset();
      composite.redefined = true;
      composite.due = basis.now;
    }
    if (NeedsDeriving(composite, basis)) {
      const SteadyTime began = clock_.Steady();
      if (began < turn_ends) {
        const Duration pause = Rederive(composite, basis) ? Millis(0) : kPauseAfterReadError;
        composite.rests_until =
            began + std::max(pause, kUpkeepTakesOneIn * (clock_.Steady() - began));
      } else {
        due = kAtOnce;
      }
    }
    if (!composite.redefined && composite.due <= basis.now) extended.push_back(&composite);
  }
  if (!extended.empty()) Extend(extended, basis);

  for (auto& [name, composite] : running_) {
    if (composite.redefined) continue;
    if (!composite.is_listed) composite.is_listed = directory_.ListUnlessTaken(composite.listed);
    due = std::min(due, composite.due);
  }
  return due;
}

std::vector<slo::ListedHistory> CompositeRunner::All() const {
  std::vector<slo::ListedHistory> all;
  all.reserve(running_.size());
  for (const auto& [name, composite] : running_) all.push_back(composite.listed);
  return all;
}

// While a shard is out of reach, the past that it has is better than one with holes.
bool CompositeRunner::NeedsDeriving(const Running& composite,
                                    const slo::DerivationBasis& basis) const {
  if (composite.redefined) return true;
  return composite.stale && composite.rests_until <= clock_.Steady() &&
         IsWithinReach(*composite.relative, basis.source);
}

// It stops where the old history did, so that each new verdict is still counted and logged once.
bool CompositeRunner::Rederive(Running& composite, const slo::DerivationBasis& basis) {
  const slo::Relative& relative = *composite.relative;
  const WallTime from =
      std::min(slo::NeededFor(relative.rules, {}, basis.now).from, basis.now - kShownPast);
  slo::Deriver deriver(basis, {from, composite.next.value_or(slo::kAllTime.to)});
  if (!ReadOrLog(deriver, {&composite.relative, 1})) {
    composite.next = composite.next.value_or(basis.now);
    composite.stale = true;
    composite.redefined = false;
    return false;
  }
  slo::Composed composed = deriver.ComposeRange(relative);
  // A new member may be behind the stamps already counted. `next` never goes back for it: those
  // stamps are derived again, and not counted again, once it has caught up.
  composite.stale = composed.out_of_reach || composed.next < composite.next;
  if (composite.stale && !composite.redefined) return true;
  composite.redefined = false;
  composite.next = composite.due = std::max(composed.next, composite.next.value_or(composed.next));

  slo::History derived = HistoryOf(relative, std::move(composed), {from, slo::kAllTime.to});
  derived.SetDeclarations(basis.declarations);
  derived.SetBlocking(composite.listed.history->Lock()->blocking());
  derived.ReplayAlertsUntil(basis.now);
  composite.listed.history->Lock()->Rederive(std::move(derived));
  return true;
}

void CompositeRunner::Extend(const std::vector<Running*>& composites,
                             const slo::DerivationBasis& basis) {
  std::vector<const slo::Relative*> relatives;
  std::ranges::transform(composites, std::back_inserter(relatives), &Running::relative);
  const WallTime from = *std::ranges::min(composites, {}, &Running::next)->next;
  slo::Deriver deriver(basis, {from, slo::kAllTime.to});
  const bool read = ReadOrLog(deriver, relatives);
  for (Running* composite : composites) {
    if (!read) {
      composite->due = basis.now + kPauseAfterReadError;
      continue;
    }
    slo::Composed composed = deriver.ComposeFrom(*composite->relative, *composite->next);
    if (composed.next > *composite->next) Record(*composite, std::move(composed));
    composite->due = LookAgainAt(*composite->next, composite->relative->rules.interval, basis.now);
  }
}

void CompositeRunner::Record(Running& composite, slo::Composed composed) {
  composite.next = composed.next;
  composite.stale |= composed.out_of_reach;
  const std::string failed = slo::FailedMembersText(composed.members.FailedIn(slo::kAllTime));
  std::vector<slo::Transitions> changes;
  {
    const auto history = composite.listed.history->Lock();
    history->ExtendMembers(std::move(composed.members));
    for (const slo::VerdictRun& run : composed.runs) {
      for (WallTime stamp = run.start; stamp < run.end(); stamp += run.interval) {
        if (run.idle) {
          history->RecordIdle(stamp, run.interval, *run.idle);
        } else {
          changes.push_back(history->Record({.time = stamp,
                                             .interval = run.interval,
                                             .success = run.good,
                                             .reason = FailureReason::kMembers}));
        }
      }
    }
    if (composed.runs.empty() || composed.runs.back().end() < composed.next) history->LeaveIdle();
  }
  for (const slo::Transitions& change : changes)
    LogTransitions(composite.relative->name, change, Name(FailureReason::kMembers), failed);
}

}  // namespace sloprobe::monitor
