#ifndef SLOPROBE_EXPORTER_STATUS_NOTICES_H_
#define SLOPROBE_EXPORTER_STATUS_NOTICES_H_

#include <string>
#include <string_view>
#include <vector>

#include "exporter/self_readings.h"
#include "exporter/status/json_values.h"

namespace sloprobe::exporter {

// Something wrong with sloprobe itself, which bears on what its page shows.
struct Notice {
  std::string kind;
  std::string message;
};

std::vector<Notice> NoticesOf(const SelfReadings& readings);

Json NoticesJson(const std::vector<Notice>& notices);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_NOTICES_H_
