#ifndef SLOPROBE_APP_IMPORT_SAMPLES_H_
#define SLOPROBE_APP_IMPORT_SAMPLES_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "slo/history.h"

namespace sloprobe::app {

// A row of a file, or a sample of Prometheus.
struct Sample {
  WallTime time;
  bool success = false;
  std::optional<Duration> duration;
};

// Weighs each sample by the median gap between them, and snaps those that jitter to that grid. A
// longer gap stays unknown; a shorter one cuts the sample before it, so no time counts twice.
// The times of `samples` must rise. Fewer than two have no gap, and give nothing.
std::vector<slo::PastProbe> LayOnGrid(std::span<const Sample> samples);

// Why the median gap would misweigh `probes`, which LayOnGrid gave, if they plainly have a second,
// slower rhythm. Holes and missing rows are not one.
std::optional<std::string> SecondRhythm(std::span<const slo::PastProbe> probes);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_SAMPLES_H_
