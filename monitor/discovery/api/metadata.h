#ifndef SLOPROBE_MONITOR_DISCOVERY_API_METADATA_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_METADATA_H_

#include "config/annotations.h"
#include "monitor/discovery/api/json_view.h"

namespace sloprobe::monitor {

// What decides whether an object is tracked, and how.
struct Metadata {
  // From an object's `metadata`.
  static Metadata Read(JsonView metadata);
  bool operator==(const Metadata&) const = default;

  Labels labels;
  config::Annotations annotations;
  bool prometheus_opt_in = false;  // It has prometheus.io/probe: "true".
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_METADATA_H_
