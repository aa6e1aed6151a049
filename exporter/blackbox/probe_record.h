#ifndef SLOPROBE_EXPORTER_BLACKBOX_PROBE_RECORD_H_
#define SLOPROBE_EXPORTER_BLACKBOX_PROBE_RECORD_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/log.h"
#include "base/secret.h"
#include "base/time.h"
#include "config/module.h"
#include "prober/result.h"

namespace sloprobe::exporter {

// One /probe call. It stays as it is until someone asks to read it.
struct ProbeRecord {
  uint64_t id = 0;
  WallTime started;
  Secret target;
  std::shared_ptr<const config::Module> module;
  Duration timeout{};
  prober::ProbeResult result;
  std::string not_adopted;  // Why the target cannot be scheduled, if that was asked.
};

// The answer to `debug=true`: the probe's log, `metrics` and the module. It holds no secret.
std::string FormatDebugText(const ProbeRecord& record, std::string_view metrics);

// Writes to the process's log the lines of the probe that are at `least` or above. A failure is a
// warning, a fault of sloprobe's own is an error, and the rest is for debugging.
void LogProbe(const ProbeRecord& record, LogLevel least);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_PROBE_RECORD_H_
