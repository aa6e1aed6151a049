#include "exporter/status/target_page.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <tuple>

namespace sloprobe::exporter {
namespace {

enum class Urgency { kDown, kPage, kUnknown, kTicket, kNone };

// What a search names exactly comes before every tier.
constexpr int kNamedTier = -1;
// Blocked targets come after the outages that are their cause.
constexpr double kLastInTier = 2;

struct RankedTarget {
  auto operator<=>(const RankedTarget&) const = default;

  Rank rank;
  size_t index = 0;  // In the order of names.
};

// Most of a pass over all targets is waiting for memory, so it asks for each a few turns early.
constexpr size_t kPrefetchDistance = 8;

template <typename Object>
void Prefetch(const Object& object) {
  constexpr size_t kCacheLine = 64;
  const std::span bytes = std::as_bytes(std::span(&object, 1));
  for (size_t offset = 0; offset < bytes.size(); offset += kCacheLine)
    __builtin_prefetch(&bytes[offset]);
}

Urgency UrgencyOf(const slo::Glance& glance, TargetOrder order) {
  const TargetState state = StateOf(glance);
  if (state == TargetState::kDown) return Urgency::kDown;
  if (glance.alert() == slo::Severity::kPage) return Urgency::kPage;
  if (state == TargetState::kUnknown || (glance.failing && order == TargetOrder::kUrgent)) {
    return Urgency::kUnknown;
  }
  return glance.alert() ? Urgency::kTicket : Urgency::kNone;
}

// The budgets of targets in trouble change with every probe, so kUrgent does not go by them.
Rank RankOf(const slo::History& history, const slo::Glance& glance, TargetOrder order,
            WallTime now) {
  if (order == TargetOrder::kName) return {};
  const Urgency urgency = UrgencyOf(glance, order);
  const int tier = static_cast<int>(urgency);
  if (glance.down_for_parent()) return {tier, kLastInTier};
  if (order == TargetOrder::kWorst) return {tier, history.BudgetLeft(now)};
  if (urgency == Urgency::kDown) return {tier, -ToUnixSeconds(glance.down_since)};
  return {tier, urgency == Urgency::kNone ? std::floor(100 * history.BudgetLeft(now)) : 0};
}

}  // namespace

void TargetCounts::Add(const slo::Glance& glance) {
  const TargetState state = StateOf(glance);
  ++states[static_cast<size_t>(state)];
  if (const std::optional<slo::Severity> alert = glance.alert()) {
    ++alerts[static_cast<size_t>(*alert)];
    if (alert == slo::Severity::kPage && state != TargetState::kDown) ++paging_not_down;
  }
  if (glance.failing) ++failing;
  if (!glance.down_for_parent()) return;
  ++blocked;
  for (const std::string& parent : glance.blocked_by) ++blocked_by[parent];
}

TargetPage SelectTargets(const std::vector<slo::ListedHistory>& targets, const TargetQuery& query,
                         WallTime now) {
  TargetPage page = {.tracked = targets.size()};
  std::vector<RankedTarget> ranked;
  ranked.reserve(targets.size());
  for (size_t index = 0; index < targets.size(); ++index) {
    if (const size_t later = index + kPrefetchDistance; later < targets.size()) {
      Prefetch(*targets[later].listing);
      Prefetch(*targets[later].history);
    }
    const slo::Listing& listing = *targets[index].listing;
    if (!query.filter.Matches(listing)) continue;
    if (!query.names.empty() && !query.names.contains(listing.name)) continue;
    const bool named = query.order != TargetOrder::kName && query.filter.Names(listing.name);
    const auto history = targets[index].history->Lock();
    const slo::Glance glance = history->TakeGlance(now);
    page.counts.Add(glance);
    if (!query.filter.Matches(glance)) continue;
    ranked.push_back(
        {named ? Rank{kNamedTier} : RankOf(*history, glance, query.order, now), index});
  }

  const auto name_of = [&](const RankedTarget& target) -> const std::string& {
    return targets[target.index].listing->name;
  };
  page.total = ranked.size();
  page.offset = query.offset;
  if (const std::optional<Cursor>& after = query.after) {
    page.offset = std::ranges::count_if(ranked, [&](const RankedTarget& target) {
      return std::tie(target.rank, name_of(target)) <= std::tie(after->rank, after->name);
    });
  }
  const auto first =
      std::ranges::next(ranked.begin(), static_cast<ptrdiff_t>(page.offset), ranked.end());
  const auto end = std::ranges::next(first, static_cast<ptrdiff_t>(query.limit), ranked.end());
  if (first != ranked.begin()) std::ranges::nth_element(ranked, first);
  std::partial_sort(first, end, ranked.end());
  for (auto target = first; target != end; ++target) {
    page.targets.push_back(targets[target->index]);
    page.ranks.push_back(target->rank);
  }
  if (end != ranked.end()) page.next = {end[-1].rank, name_of(end[-1])};
  return page;
}

}  // namespace sloprobe::exporter
