#ifndef SLOPROBE_MONITOR_DISCOVERY_PROBE_PROBE_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_PROBE_PROBE_FINDER_H_

#include <string>
#include <vector>

#include "monitor/discovery/finder.h"

namespace sloprobe::monitor {

// A `Probe` of the Prometheus Operator. Its texts are as written, and may be empty.
struct OperatorProbe {
  bool operator==(const OperatorProbe&) const = default;

  Metadata metadata;
  std::vector<std::string> targets;
  Labels labels;
  std::string module;
  std::string interval;
  std::string timeout;
  std::string hostname;  // These two are parameters of /probe.
  std::string objective;
};

// Makes a target of each static target of a Probe.
class ProbeFinder final : public TableFinder<OperatorProbe> {
 public:
  ProbeFinder();

  absl::StatusOr<Offer> OfferOf(const ObjectKey& key, const config::Annotations& annotations,
                                const Selection& selection) const override;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_PROBE_PROBE_FINDER_H_
