// A History as an SLO on requests uses it.

#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "slo/history.h"

namespace sloprobe::slo {

void History::CountRequests(std::span<const MinuteCount> minutes, WallTime live_since,
                            WallTime now) {
  if (!cache_span_.Contains(now)) RefreshExcluded(now);
  const AlertStates before = requests_.alerts();
  const TimeRange newest = requests_.extent().last;
  requests_.Count(MinutesIn(minutes, held_), TermsOf(Indicator::kRequests, cached_excluded_),
                  live_since);
  unsaved_.state |= requests_.alerts() != before;
  if (requests_.extent().last != newest)
    unsaved_.state |= std::exchange(presence_.gone_since, std::nullopt).has_value();
}

Transitions History::JudgeRequests() {
  const WallTime newest = requests_.extent().last.from;
  if (!requests_.extent().empty() && !cache_span_.Contains(newest)) RefreshExcluded(newest);
  const AlertStates before = requests_.alerts();
  Transitions transitions;
  requests_.Judge(TermsOf(Indicator::kRequests, cached_excluded_), transitions.alerts);
  unsaved_.state |= requests_.alerts() != before;
  return transitions;
}

void History::NoteCountedAs(uint32_t digest) {
  unsaved_.state |= std::exchange(counted_as_, digest) != digest;
}

// Some requests always fail, so it is never down: it is up for as long as it is being counted.
Glance History::GlanceAtRequests(std::span<const TimeRange> excluded, WallTime now) const {
  const Extent& counted = requests_.extent();
  Glance glance = {.excluded = !Overlapping(excluded, Instant(now)).empty(),
                   .fresh = !counted.empty() && now < counted.last.to + EventLedger::kUsualLag &&
                            !(reading_ && reading_->problem)};
  if (glance.fresh) glance.up = true;
  if (glance.excluded) return glance;
  glance.alerts[Indicator::kRequests] =
      requests_.Firing(TermsOf(Indicator::kRequests, excluded), now);
  if (glance.alert()) glance.cause = Name(Indicator::kRequests);
  return glance;
}

}  // namespace sloprobe::slo
