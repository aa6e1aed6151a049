#ifndef SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_WINDOW_H_
#define SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_WINDOW_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "config/slo_formats/draft.h"
#include "config/yaml/reader.h"

namespace sloprobe::config::slo_formats {

// Such as 5m, 4w or 1Q. A month is 30 days, and a bare number is minutes.
absl::StatusOr<Millis> ParseOpenSloDuration(std::string_view text);

// `timeWindow` of v1, or `timeWindows` of v1alpha. With none, the window stays as it is.
void ReadOpenSloWindow(const yaml::Value& windows, Draft& draft);

}  // namespace sloprobe::config::slo_formats

#endif  // SLOPROBE_CONFIG_SLO_FORMATS_OPENSLO_WINDOW_H_
