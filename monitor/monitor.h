#ifndef SLOPROBE_MONITOR_MONITOR_H_
#define SLOPROBE_MONITOR_MONITOR_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "config/config.h"
#include "monitor/pod_directory.h"
#include "monitor/tracked_target.h"

namespace sloprobe::monitor {

// Something that asked to be probed and is not.
struct SkippedTarget {
  bool operator==(const SkippedTarget&) const = default;

  std::string name;
  std::string why;
};

using TrackedTargets = std::vector<std::shared_ptr<const TrackedTarget>>;

// Decides which targets this process tracks, and keeps them on schedule. Safe on any thread.
class Monitor {
 public:
  // The configuration in force.
  std::shared_ptr<const config::Config> config() const;

  // Replaces all the targets of one source. Those that stay keep their grid and counters.
  void SetTargets(config::TargetSource source, config::TargetList targets,
                  std::vector<SkippedTarget> skipped = {});

  // May be null.
  void SetPodDirectory(std::shared_ptr<const PodDirectory> pods);

  // Sorted by name. Adopted targets are among them.
  TrackedTargets Targets() const;
  // Null if it is not tracked.
  std::shared_ptr<const TrackedTarget> Find(std::string_view name) const;
  std::vector<SkippedTarget> Skipped() const;

  // What a /probe request asks to have tracked.
  struct Adoption {
    std::string target;
    std::string module;
    std::string hostname;
    std::string objective;  // Empty: the default.
  };

  // Tracks the target, or notes that it is still wanted, which is cheap. Gives null when it is not
  // tracked here: past the cap, or another shard's. InvalidArgument is the caller's mistake.
  absl::StatusOr<std::shared_ptr<const TrackedTarget>> Adopt(const Adoption& adoption);
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_MONITOR_H_
