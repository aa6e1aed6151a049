#ifndef SLOPROBE_APP_CAPACITY_H_
#define SLOPROBE_APP_CAPACITY_H_

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "app/flags.h"

namespace sloprobe::app {

// What the system lets this process use.
struct Allowance {
  size_t descriptors = 0;
  size_t cores = 1;
  std::optional<double> cpu_quota;  // In cores.
};

// Raises the descriptor limit to its hard cap first.
Allowance ClaimAllowance();

// Reads cgroup's "QUOTA PERIOD". Absent for "max" or -1, which mean no limit.
std::optional<double> ParseCpuQuota(std::string_view text);

// How an allowance is shared out, so that no kind of work can take the descriptors of another.
struct Capacity {
  size_t probe_threads = 1;
  std::array<size_t, 3> max_in_flight{};  // By Lane.
  size_t web_connections = 0;
  size_t health_connections = 0;
};

Capacity PlanCapacity(const Allowance& allowance, const ProbeFlags& flags);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CAPACITY_H_
