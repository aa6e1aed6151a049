#ifndef SLOPROBE_EXPORTER_BLACKBOX_PROBE_SERIES_H_
#define SLOPROBE_EXPORTER_BLACKBOX_PROBE_SERIES_H_

#include <string>

#include "exporter/blackbox/probe_record.h"

namespace sloprobe::exporter {

// Whether the result says something of the target, so that probe_success can stand for it. A module
// that cannot work counts, as in blackbox_exporter: nothing else would tell its owner.
bool HasVerdict(const prober::ProbeResult& result);

// blackbox_exporter's probe_* series in Prometheus's text format, sorted by name. Empty without a
// verdict.
std::string FormatProbeSeries(const ProbeRecord& record);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_PROBE_SERIES_H_
