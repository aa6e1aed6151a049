#include "app/import/samples.h"

#include <algorithm>
#include <chrono>

namespace sloprobe::app {
namespace {

// The lower median, so that of two gaps the longer is the unknown time.
Millis UsualGap(std::span<const Sample> samples) {
  std::vector<Millis> gaps;
  gaps.reserve(samples.size());
  for (size_t i = 1; i < samples.size(); ++i) gaps.push_back(samples[i].time - samples[i - 1].time);
  const auto median = gaps.begin() + static_cast<ptrdiff_t>((gaps.size() - 1) / 2);
  std::ranges::nth_element(gaps, median);
  // Jitter leaves a median such as 59.998 s, whose grid would drift away from the samples.
  const Millis whole = std::chrono::round<std::chrono::seconds>(*median);
  return std::chrono::abs(whole - *median) * 100 <= *median ? whole : *median;
}

// Where a sample at `time` stands on the grid that passes through `last`.
WallTime Snap(WallTime time, WallTime last, Millis interval) {
  const int64_t steps = (time - last + interval / 2) / interval;
  const WallTime place = last + steps * interval;
  // After a gap the prober may have restarted on another grid.
  const Millis tolerance = steps == 1 ? interval / 2 : interval / 10;
  return steps > 0 && std::chrono::abs(time - place) < tolerance ? place : time;
}

}  // namespace

std::vector<slo::PastProbe> LayOnGrid(std::span<const Sample> samples) {
  if (samples.size() < 2) return {};
  const Millis interval = UsualGap(samples);
  const bool timed = std::ranges::any_of(samples, [](const Sample& s) { return !!s.duration; });
  std::vector<slo::PastProbe> probes;
  probes.reserve(samples.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    slo::PastProbe probe = {sample.time, interval, sample.success, sample.duration};
    // A failure is bad for latency however long it took, and sources often leave that empty.
    if (timed && !sample.success && !sample.duration) probe.latency = Duration::zero();
    if (i > 0) {
      slo::PastProbe& last = probes.back();
      const WallTime snapped = Snap(sample.time, last.time, interval);
      if (i + 1 == samples.size() || snapped < samples[i + 1].time) probe.time = snapped;
      last.interval = std::min(interval, probe.time - last.time);
    }
    probes.push_back(probe);
  }
  return probes;
}

}  // namespace sloprobe::app
