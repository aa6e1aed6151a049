#include "slo/announcements.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

namespace sloprobe::slo {

bool Announcements::Note(std::optional<WallTime> value, WallTime now) {
  // The store takes no time that is much further off.
  constexpr WallTime kLatest = std::chrono::sys_days(std::chrono::year(10'000) / 1 / 1);
  if (value) value = std::clamp(*value, WallTime(), kLatest);
  if (value == until) return false;
  if (!excused.empty() && until > now) excused.back().to = std::min(excused.back().to, now);
  if (value) excused.push_back({now, *value});
  excused = Unite(std::move(excused));
  until = value;
  return true;
}

bool Announcements::ForgetBefore(WallTime time) {
  return std::erase_if(excused, [time](TimeRange range) { return range.to <= time; }) > 0;
}

void Announcements::Merge(const Announcements& other, const TimeLedger& own,
                          const TimeLedger& added) {
  if (other.excused.empty() || added.empty()) return;
  // Time after the last added verdict is for our own probes to judge.
  std::vector<TimeRange> ours = {{added.LastBefore(kAllTime.to)->to, kAllTime.to}};
  for (const VerdictRun& run : own.Runs()) ours.push_back({run.start, run.end()});
  ours = Unite(std::move(ours));
  for (const TimeRange& range : other.excused) {
    for (const TimeRange& part : Subtract(range, ours)) {
      if (added.Covered(part) > Millis(0)) excused.push_back(part);
    }
  }
  excused = Unite(std::move(excused));
}

}  // namespace sloprobe::slo
