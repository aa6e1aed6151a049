#include "app/capacity.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "base/file.h"
#include "base/text.h"

namespace sloprobe::app {
namespace {

// With no quota, the cores of a large node are not ours to fill.
constexpr size_t kThreadsWithoutQuota = 4;
// For the store, listeners, files being read and the Kubernetes API.
constexpr size_t kReservedDescriptors = 48;
constexpr size_t kDescriptorsPerThread = 8;
constexpr size_t kHealthConnections = 16;
// Beyond this, memory is a nearer limit than descriptors.
constexpr size_t kMostSharedDescriptors = 120'000;

std::optional<double> ReadCpuQuota() {
  if (const auto v2 = ReadFile("/sys/fs/cgroup/cpu.max"); v2.ok()) return ParseCpuQuota(*v2);
  const auto quota = ReadFile("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  const auto period = ReadFile("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  if (!quota.ok() || !period.ok()) return std::nullopt;
  return ParseCpuQuota(std::string(Trim(*quota)) + " " + *period);
}

}  // namespace

Allowance ClaimAllowance() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlimit raised{limit.rlim_max, limit.rlim_max};
  if (setrlimit(RLIMIT_NOFILE, &raised) == 0) limit = raised;

  cpu_set_t cores;
  const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  return {limit.rlim_cur, known ? static_cast<size_t>(CPU_COUNT(&cores)) : 1, ReadCpuQuota()};
}

std::optional<double> ParseCpuQuota(std::string_view text) {
  const std::vector<std::string_view> words = Split(Trim(text), ' ');
  const double quota = ParseNumber(words.front()).value_or(0);
  const double period = ParseNumber(words.back()).value_or(0);
  if (words.size() != 2 || quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

Capacity PlanCapacity(const Allowance& allowance, const ProbeFlags& flags) {
  const size_t wanted = allowance.cpu_quota ? static_cast<size_t>(std::ceil(*allowance.cpu_quota))
                                            : kThreadsWithoutQuota;
  const size_t threads = flags.threads > 0 ? flags.threads : std::min(wanted, allowance.cores);

  const size_t reserved =
      kReservedDescriptors + kHealthConnections + kDescriptorsPerThread * threads;
  const size_t shared =
      std::clamp(allowance.descriptors, reserved + 12, kMostSharedDescriptors) - reserved;
  // A call to /probe needs two descriptors: its caller's connection and its own.
  Capacity capacity{
      threads, {shared / 4, shared / 4, shared / 5}, shared * 3 / 10, kHealthConnections};
  if (flags.max_in_flight > 0) {
    capacity.max_in_flight.fill(flags.max_in_flight);
    capacity.web_connections =
        std::max(capacity.web_connections, capacity.max_in_flight[0] * 3 / 2);
  }
  return capacity;
}

}  // namespace sloprobe::app
