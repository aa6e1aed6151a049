#ifndef SLOPROBE_EXPORTER_MAINTENANCE_WINDOW_SCOPE_H_
#define SLOPROBE_EXPORTER_MAINTENANCE_WINDOW_SCOPE_H_

#include <functional>
#include <string>

#include "absl/status/status.h"
#include "config/target.h"
#include "monitor/shard.h"
#include "slo/declared_window.h"
#include "slo/replicas/copies.h"

namespace sloprobe::exporter {

// Where the targets of a new window are looked for.
struct KnownTargets {
  const config::TargetList& configured;  // Of every shard.
  slo::CopySource& histories;
  // Whether some shard has a target of that name, though it may not answer. May be null.
  std::function<bool(const std::string&)> is_tracked_somewhere;
  monitor::Shard reached;  // A window gets to no other.
};

// A misspelt name or label would excuse nothing, and its author would learn that from a page. So it
// is InvalidArgument, or Unavailable if only a missing shard could tell.
absl::Status CheckScope(const slo::DeclaredWindow& window, const KnownTargets& known);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_MAINTENANCE_WINDOW_SCOPE_H_
