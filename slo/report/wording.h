#ifndef SLOPROBE_SLO_REPORT_WORDING_H_
#define SLOPROBE_SLO_REPORT_WORDING_H_

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/report/report.h"

namespace sloprobe::slo {

// What the formats for people say alike.

inline constexpr size_t kMostListedForOneSlo = 10;

std::string LocalTime(WallTime time, absl::TimeZone zone, const char* format);
// "2026-11-03 22:00".
std::string LocalMinute(WallTime time, absl::TimeZone zone);
// To the second, in the zone of `slo`. It names that zone unless the whole report has it.
std::string MomentIn(const Report& report, const SloReport& slo, WallTime time);

// The month that was asked for, if the span is one.
std::optional<absl::CivilMonth> MonthOf(const Span& span);
// "30d", "month (UTC)", "November 2026 (Europe/Berlin)", or from and to with their zone.
std::string SpanName(const Span& span);
// For a report whose zones differ: "November 2026, in each SLO's own zone".
std::string SpanInOwnZones(const Report& report);
// What a reader must know of a period that has not ended. Empty if it has.
std::string PartialNote(const Report& report);

// Each is empty unless something could not be asked, or the stores disagree.
std::string MissingNote(const Absences& absences);
std::string DisputeNote(const Report& report);
// "by ann on 2026-11-03 21:55:00". Empty for a window that was not declared.
std::string DeclaredText(const Report& report, const SloReport& slo, const SharedWindow& declared);
// "2 missed, 1 met".
std::string ResultsText(const Results& results);
// "met", "MISSED" or "no data".
std::string ResultWord(std::optional<bool> met);
// "team: shop", or "No team".
std::string SectionTitle(const Report& report, const SloReport& member);
// Empty unless its coverage is thin, or it is estimated.
std::string CoverageNote(const SloReport& slo);
Millis BudgetOf(const SloReport& slo);
// Time or requests, by what the SLO weighs. "-" where only ratios are known.
std::string AmountText(Amount amount, const SloReport& slo);
std::string BudgetText(const SloReport& slo);
double ShareOfBudget(double seconds, const SloReport& slo);
// The members that spent most, in that order. One that never failed is left out.
std::span<const MemberCost> ListedMembers(const SloReport& slo);

// "blocked by dns for 4m". Empty for none.
std::string BlockedByText(std::span<const ParentCost> parents);
size_t CountAlerts(const SloReport& slo, Severity severity);

// One time of maintenance, for all the targets that had it.
struct SharedMaintenance {
  std::string reason;
  TimeRange range;
  std::vector<const SloReport*> slos;  // By target.
  SharedWindow declared;
};

// By start.
std::vector<SharedMaintenance> MaintenanceOf(const Report& report);
// "checkout and 2 more".
std::string TargetsText(std::string_view first, size_t count);

// The items that `rank` puts highest, in their own order.
template <typename Item, typename Rank>
std::vector<const Item*> Foremost(const std::vector<Item>& items, Rank rank) {
  std::vector<const Item*> chosen;
  chosen.reserve(items.size());
  for (const Item& item : items) chosen.push_back(&item);
  std::ranges::sort(chosen, std::greater(),
                    [&](const Item* item) { return std::pair(std::invoke(rank, item), item); });
  chosen.resize(std::min(chosen.size(), kMostListedForOneSlo));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_WORDING_H_
