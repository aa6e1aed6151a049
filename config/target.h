#ifndef SLOPROBE_CONFIG_TARGET_H_
#define SLOPROBE_CONFIG_TARGET_H_

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/labels.h"
#include "base/secret.h"
#include "base/time.h"
#include "config/cluster_terms.h"
#include "config/module.h"
#include "slo/policy.h"
#include "slo/rules.h"

namespace sloprobe::config {

// Whether to probe the name as a client would, or each address behind it, and how many must pass.
// Unstated, it is kService, except where only pods can be probed: then it is kAny.
enum class EndpointRule { kService, kAny, kMajority, kAll, kUnstated };

// Where a target came from; the `source` label.
enum class TargetSource { kConfig, kFlag, kFile, kKubernetes, kAdopted };

inline constexpr std::array<std::string_view, 5> kTargetSourceNames = {"config", "flag", "file",
                                                                       "kubernetes", "adopted"};

constexpr std::string_view Name(TargetSource source) {
  return kTargetSourceNames[static_cast<size_t>(source)];
}

// Something to probe on a schedule, with every default applied.
struct Target {
  const ClusterTerms& cluster() const {
    static const ClusterTerms kNone;
    return cluster_terms ? *cluster_terms : kNone;
  }

  // Without maintenance.
  slo::Rules rules() const {
    return {.policy = policy, .interval = interval, .labels = labels, .dependency = dependency};
  }

  std::string name;
  Secret url;            // As written. Show it only through RedactUrl.
  std::string hostname;  // The `hostname` parameter of an adopted target.
  TargetSource source = TargetSource::kConfig;
  std::shared_ptr<const Module> module;  // With the target's own overrides.
  Millis interval = std::chrono::seconds(10);
  Duration timeout = std::chrono::seconds(5);  // Never above the interval.
  EndpointRule endpoints = EndpointRule::kUnstated;
  Labels labels;
  std::string runbook;  // Empty, or an http or https URL.
  std::string renamed_from;
  std::shared_ptr<const slo::Policy> policy;  // Shared between targets that have the same one.
  std::shared_ptr<const ClusterTerms> cluster_terms;  // Null if it has none. Read it by cluster().
  std::shared_ptr<const slo::Dependency> dependency;  // Likewise null.
};

using TargetList = std::vector<std::shared_ptr<const Target>>;

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_TARGET_H_
