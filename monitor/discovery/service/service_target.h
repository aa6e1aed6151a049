#ifndef SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_TARGET_H_
#define SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_TARGET_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "config/annotations.h"
#include "monitor/discovery/service/objects.h"

namespace sloprobe::monitor {

// The target that a Service would be with these annotations. `config.kubernetes` must be set. The
// error says what to mend.
absl::StatusOr<config::Target> ServiceTarget(const config::Config& config,
                                             const config::ObjectKey& key, const Service& service,
                                             const config::Annotations& annotations);

// Whether sloprobe.io/port is a name that only the Service's pods could know.
bool NamesContainerPort(const Service& service, const config::Annotations& annotations);

// The error for such a port that cannot be found. `more` ends it.
absl::Status UnknownPort(const Service& service, std::string_view port, std::string_view more = "");

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_SERVICE_SERVICE_TARGET_H_
