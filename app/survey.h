#ifndef SLOPROBE_APP_SURVEY_H_
#define SLOPROBE_APP_SURVEY_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "app/flags.h"
#include "base/guarded.h"
#include "base/log.h"
#include "monitor/discovery/discovery.h"

namespace sloprobe::app {

// One look at a Kubernetes cluster, for a command. It goes on following the cluster while it lives,
// so that the renewals of Leases are seen.
class Survey {
 public:
  // Returns once every kind that `config`, which has `kubernetes`, asks for has been listed or has
  // failed to be. An error means that there are no credentials.
  static absl::StatusOr<std::unique_ptr<Survey>> Take(std::shared_ptr<const config::Config> config,
                                                      const Flags& flags);

  // The offers of all the objects together, each part sorted by name.
  monitor::Offer Found() const;
  // What could not be listed, with each cause once.
  std::vector<std::string> Problems() const;
  std::shared_ptr<const monitor::ClusterView> view() const { return discovery_.view(); }

 private:
  explicit Survey(const Flags& flags);

  std::string server_;
  bool kube_system_is_extra_ = false;  // Nobody asked for it, so it may well be forbidden.
  ScopedLogging logging_;
  Guarded<monitor::Offers> offers_;
  monitor::Discovery discovery_;
};

// The settings that find all there is to track in these namespaces, or in all if there are none. A
// Service says nothing of how to probe it, so it must ask.
config::KubernetesSettings SettingsToFindAll(const config::Config& config,
                                             std::vector<std::string> namespaces);

// Whether this process runs in a pod, and so should be able to reach others.
bool InsideCluster();

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_SURVEY_H_
