#include "slo/maintenance.h"

#include <algorithm>
#include <chrono>
#include <utility>
#include <variant>

#include "slo/calendar.h"

namespace sloprobe::slo {
namespace {

bool Names(const MaintenanceWindow& window, std::string_view target) {
  return window.targets.empty() ||
         std::ranges::find(window.targets, target) != window.targets.end();
}

WallTime MomentOnDay(absl::CivilDay day, Millis time_of_day, absl::TimeZone zone) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time_of_day);
  const absl::Time time = zone.At(absl::CivilSecond(day) + seconds.count()).pre;
  return FromAbsl(time) + (time_of_day - seconds);
}

std::vector<TimeRange> WeeklyOccurrences(const WeeklyRecurrence& weekly, TimeRange span) {
  span = span.Within({weekly.since, weekly.until.value_or(kAllTime.to)});
  if (span.empty()) return {};
  std::vector<TimeRange> ranges;
  // A day's margin at each end allows for changes of the clocks.
  const absl::CivilDay last = LocalDay(span.to, weekly.zone) + 1;
  for (auto day = LocalDay(span.from - weekly.length, weekly.zone) - 1; day <= last; ++day) {
    if (std::ranges::count(weekly.weekdays, absl::GetWeekday(day)) == 0) continue;
    const WallTime start = MomentOnDay(day, weekly.at, weekly.zone);
    const TimeRange range = span.Within({start, start + weekly.length});
    if (!range.empty()) ranges.push_back(range);
  }
  return ranges;
}

// Whether `windows` excuse all of `times` for every target that has `labels` and is called
// `target`, or has any name if that is empty.
bool Excuse(std::span<const MaintenanceWindow> windows, std::span<const TimeRange> times,
            std::string_view target, const Labels& labels) {
  std::vector<TimeRange> excused;
  for (const MaintenanceWindow& window : windows) {
    if (!AppliesTo(window, target, labels)) continue;
    const std::vector<TimeRange> ranges =
        Occurrences(window, {times.front().from, times.back().to});
    excused.insert(excused.end(), ranges.begin(), ranges.end());
  }
  excused = Unite(std::move(excused));
  return std::ranges::all_of(times,
                             [&](TimeRange time) { return Subtract(time, excused).empty(); });
}

}  // namespace

bool AppliesTo(const MaintenanceWindow& window, std::string_view target, const Labels& labels) {
  return Names(window, target) && std::ranges::includes(labels, window.labels);
}

std::vector<TimeRange> Occurrences(const MaintenanceWindow& window, TimeRange span) {
  if (const auto* weekly = std::get_if<WeeklyRecurrence>(&window.when)) {
    return WeeklyOccurrences(*weekly, span);
  }
  const TimeRange range = std::get<TimeRange>(window.when).Within(span);
  if (range.empty()) return {};
  return {range};
}

std::vector<MaintenanceWindow> Withdrawn(std::span<const MaintenanceWindow> before,
                                         std::span<const MaintenanceWindow> after, TimeRange past) {
  std::vector<MaintenanceWindow> withdrawn;
  for (const MaintenanceWindow& window : before) {
    if (std::ranges::find(after, window) != after.end()) continue;
    const std::vector<TimeRange> times = Occurrences(window, past);
    if (times.empty()) continue;
    const auto excused = [&](std::string_view target) {
      return Excuse(after, times, target, window.labels);
    };
    if (window.targets.empty() ? !excused("") : !std::ranges::all_of(window.targets, excused)) {
      withdrawn.push_back(window);
    }
  }
  return withdrawn;
}

}  // namespace sloprobe::slo
