#include "monitor/discovery/lease/lease.h"

#include <algorithm>

namespace sloprobe::monitor {
namespace {

constexpr Duration kSlackOverDuration = std::chrono::seconds(5);
constexpr size_t kLongestHostName = 63;

// controller-runtime writes "POD_UUID", and cert-manager "POD-external-cert-manager-controller".
std::string PodOfHolder(std::string_view holder) {
  return std::string(holder.substr(0, std::min(holder.find('_'), holder.find("-external-cert-"))));
}

// For a Lease that has just been renewed, which shows how far off its holder's clock is.
std::optional<WallTime> SinceByOurClock(JsonView spec, WallTime now) {
  const std::optional<WallTime> acquired = spec["acquireTime"].Time();
  const std::optional<WallTime> renewed = spec["renewTime"].Time();
  if (!acquired || !renewed) return std::nullopt;
  const Millis offset = now - *renewed;
  return std::min(now,
                  std::chrono::abs(offset) < kSlackOverDuration ? *acquired : *acquired + offset);
}

}  // namespace

Lease Lease::Read(JsonView object, const Lease* before, const Clock& clock) {
  const JsonView spec = object["spec"];
  const Duration duration = std::chrono::seconds(spec["leaseDurationSeconds"].Count());
  Lease read = {.name = object["metadata"]["name"].Text(),
                .holder = spec["holderIdentity"].Text(),
                .renew_time = spec["renewTime"].Text(),
                .patience = std::max(duration + kSlackOverDuration, kLeastLeasePatience),
                .heard = clock.Steady()};
  read.pod = PodOfHolder(read.holder);
  if (before == nullptr) {
    if (const auto acquired = spec["acquireTime"].Time())
      read.since = std::min(*acquired, clock.Now());
    return read;
  }

  // Giving it up shortens its duration, but followers look no more often for that.
  if (read.holder.empty()) read.patience = before->patience;
  const bool new_holder = read.holder != before->holder;
  read.since = new_holder ? clock.Now() : before->since;
  const bool renewed =
      !read.holder.empty() && (new_holder || read.renew_time != before->renew_time);
  const bool handed_over = new_holder && read.heard - before->heard < before->patience;
  read.renewal_seen = renewed || (before->renewal_seen && !new_holder);
  if (renewed && !new_holder && !before->renewal_seen)
    read.since = SinceByOurClock(spec, clock.Now());
  if (!renewed && !handed_over) read.heard = before->heard;
  return read;
}

std::string HostNameOfPod(std::string_view pod) {
  pod = pod.substr(0, kLongestHostName);
  return std::string(pod.substr(0, pod.find_last_not_of("-.") + 1));
}

}  // namespace sloprobe::monitor
