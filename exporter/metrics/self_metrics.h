#ifndef SLOPROBE_EXPORTER_METRICS_SELF_METRICS_H_
#define SLOPROBE_EXPORTER_METRICS_SELF_METRICS_H_

#include <string>

#include "exporter/metrics/census.h"
#include "exporter/self_readings.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// The series about sloprobe itself, in Prometheus's text format.
std::string FormatSelfMetrics(const monitor::Monitor& monitor, const SelfReadings& readings,
                              const Census& census);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_METRICS_SELF_METRICS_H_
