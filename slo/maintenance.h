#ifndef SLOPROBE_SLO_MAINTENANCE_H_
#define SLOPROBE_SLO_MAINTENANCE_H_

#include <span>
#include <string_view>
#include <vector>

#include "base/labels.h"
#include "slo/maintenance_window.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

bool AppliesTo(const MaintenanceWindow& window, std::string_view target, const Labels& labels);

// The times of `window`, in order and cut to `span`. Takes time in proportion to the days of
// `span`. A local time that the clocks skip is read as if they had not changed yet, one that they
// repeat is the first of the two, and the length is elapsed time.
std::vector<TimeRange> Occurrences(const MaintenanceWindow& window, TimeRange span);

// Those of `before` that excused some time in `past` which `after` no longer excuses for the same
// targets. A window that was only reworded, widened or given an end that is yet to come is not one.
std::vector<MaintenanceWindow> Withdrawn(std::span<const MaintenanceWindow> before,
                                         std::span<const MaintenanceWindow> after, TimeRange past);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_MAINTENANCE_H_
