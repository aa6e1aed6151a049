#ifndef SLOPROBE_MONITOR_DISCOVERY_ANNOTATIONS_H_
#define SLOPROBE_MONITOR_DISCOVERY_ANNOTATIONS_H_

#include <string>

#include "absl/status/statusor.h"
#include "config/config.h"
#include "monitor/discovery/objects.h"

namespace sloprobe::monitor {

// Whether the Service asks to be probed, or tries to.
bool AsksForProbe(const Service& service);

// "NAMESPACE/SERVICE".
std::string TargetName(const ObjectKey& key);

// The target that a Service's annotations describe. Whatever they say, its host is that Service and
// its module is one that `config.kubernetes`, which must be set, lists. The error says what to
// mend.
absl::StatusOr<config::Target> AnnotatedTarget(const config::Config& config, const ObjectKey& key,
                                               const Service& service);

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_ANNOTATIONS_H_
