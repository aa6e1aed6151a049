#ifndef SLOPROBE_APP_IMPORT_CSV_H_
#define SLOPROBE_APP_IMPORT_CSV_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "app/import/samples.h"
#include "slo/report/moment.h"

namespace sloprobe::app {

// By the name in the file. The times of each rise.
using SamplesByName = std::map<std::string, std::vector<Sample>>;

// Reads the bytes of a file with the columns time, target, success and optionally
// duration_seconds. Any row that it cannot be sure of is an error that starts "row N: ".
absl::StatusOr<SamplesByName> ReadCsv(std::string bytes, slo::MomentStyle style, WallTime now);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_CSV_H_
