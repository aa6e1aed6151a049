#ifndef SLOPROBE_EXPORTER_METRICS_PROCESS_USAGE_H_
#define SLOPROBE_EXPORTER_METRICS_PROCESS_USAGE_H_

#include <optional>

namespace sloprobe::exporter {

// What the usual process_* series report.
struct ProcessUsage {
  double cpu_seconds = 0;
  double resident_bytes = 0;
  double virtual_bytes = 0;
  double start_time_seconds = 0;
  double open_descriptors = 0;
  double max_descriptors = 0;
};

// From /proc. Absent if that cannot be read, as when no descriptor is left.
std::optional<ProcessUsage> ReadProcessUsage();

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_PROCESS_USAGE_H_
