#ifndef SLOPROBE_MONITOR_DISCOVERY_SELECTION_H_
#define SLOPROBE_MONITOR_DISCOVERY_SELECTION_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/config.h"
#include "config/label_selector.h"
#include "monitor/discovery/api/metadata.h"
#include "monitor/discovery/api/resource.h"

namespace sloprobe::monitor {

// Why an object is tracked, and with which settings.
struct Choice {
  config::Annotations annotations;
  bool automatic = false;  // It would be tracked with no annotation too.
};

// What one configuration wants of a cluster: where to look, and which objects to track.
class Selection {
 public:
  explicit Selection(std::shared_ptr<const config::Config> config);

  // Absent if the object is not to be tracked. One with a misspelt annotation is chosen, so that
  // the mistake is reported.
  std::optional<Choice> Choose(config::ObjectKind kind, const std::string& ns,
                               const Metadata& metadata) const;

  // Those of `kubernetes.namespaces`. Empty without `kubernetes`.
  const Namespaces& usual() const { return usual_; }
  // Where objects of this kind can become targets.
  Namespaces ScopeOf(config::ObjectKind kind) const;
  // These add what configured targets need.
  const Namespaces& workloads() const { return workloads_; }
  const Namespaces& leases() const { return leases_; }

  const config::Config& config() const { return *config_; }

 private:
  struct Rule {
    config::ObjectKind kind;
    Namespaces namespaces;
    config::LabelSelector selector;
    bool automatic;
  };

  std::shared_ptr<const config::Config> config_;
  std::vector<Rule> rules_;  // The automatic ones first.
  Namespaces usual_;
  Namespaces workloads_;
  Namespaces leases_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_SELECTION_H_
