#include "slo/outage_log.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

namespace sloprobe::slo {

void TakeCause(std::span<const Outage> sources, Outage& outage) {
  for (const Outage& source : sources) {
    if (outage.reason) return;
    if (source.range().Within(outage.range()).empty()) continue;
    outage.reason = source.reason;
    outage.error_text = source.error_text;
  }
}

void OutageLog::Add(Outage outage) {
  if (outages_.empty() || outages_.back().end <= outage.start) {
    outages_.push_back(std::move(outage));
    return;
  }
  const auto first = std::ranges::upper_bound(outages_, outage.start, {}, &Outage::end);
  const auto after = std::ranges::lower_bound(outages_, *outage.end, {}, &Outage::start);
  if (first < after) {
    const Outage latest = std::prev(after)->end > outage.end ? *std::prev(after) : outage;
    if (first->start < outage.start) outage = *first;
    outage.end = latest.end;
    outage.end_seen = latest.end_seen;
  }
  outages_.insert(outages_.erase(first, after), std::move(outage));
}

void OutageLog::Add(std::span<const Outage> outages) {
  for (const Outage& outage : outages) Add(outage);
}

std::span<const Outage> OutageLog::During(TimeRange range) const {
  if (range.empty()) return {};
  return {std::ranges::upper_bound(outages_, range.from, {}, &Outage::end),
          std::ranges::lower_bound(outages_, range.to, {}, &Outage::start)};
}

}  // namespace sloprobe::slo
