#ifndef SLOPROBE_EXPORTER_STATUS_BADGE_H_
#define SLOPROBE_EXPORTER_STATUS_BADGE_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "slo/history.h"

namespace sloprobe::exporter {

// An SVG image that holds no text of the user's. `show` is "availability", "latency", "budget" or
// "state"; anything else, or a latency SLO that the target lacks, is InvalidArgument.
absl::StatusOr<std::string> DrawBadge(const slo::History& history, std::string_view show,
                                      WallTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_BADGE_H_
