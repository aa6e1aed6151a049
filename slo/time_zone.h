#ifndef SLOPROBE_SLO_TIME_ZONE_H_
#define SLOPROBE_SLO_TIME_ZONE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace sloprobe::slo {

// By its IANA name, such as "Europe/Berlin". Never a path, nor the machine's own zone.
absl::StatusOr<absl::TimeZone> ParseTimeZone(std::string_view name);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_TIME_ZONE_H_
