#ifndef SLOPROBE_CONFIG_KEYS_TARGET_READER_H_
#define SLOPROBE_CONFIG_KEYS_TARGET_READER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "config/keys/module_catalog.h"
#include "config/keys/relation_keys.h"
#include "config/target_rules.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {

// Reads `defaults` and then the targets of one load. Like targets share their module and policy.
class TargetReader {
 public:
  // `objective` is the flag's, and may be absent. The catalog must outlive the reader.
  TargetReader(const yaml::Value& defaults, const yaml::Value& objective, ModuleCatalog& catalog);

  // `value` is a URL or a map.
  void Add(const yaml::Value& value, TargetSource source);
  // Makes the checks that concern several targets, and hands them over.
  TargetList Finish();

  std::shared_ptr<const TargetDefaults> defaults() const { return defaults_; }
  // The keys of the targets so far that need Kubernetes.
  const std::vector<yaml::Value>& cluster_keys() const { return cluster_keys_; }
  const LinkPlaces::ByName& dependency_keys() const { return dependency_keys_; }

 private:
  struct LikeTargets {
    yaml::Value first;
    std::string_view name;
    size_t count = 0;
  };

  void ReadShared(yaml::Fields& fields, TargetPlan& plan);
  std::shared_ptr<const slo::Policy> Intern(const slo::Policy& policy);
  std::vector<yaml::Value> DefaultBlocksFor(std::string_view prober) const;
  std::shared_ptr<const Module> ChooseModule(const yaml::Value& url, yaml::Fields& fields);
  std::optional<Target> FinishUrl(const yaml::Value& url, yaml::Fields& fields, TargetPlan plan);
  static std::optional<Target> FinishWorkload(yaml::Fields& fields, TargetPlan plan);
  void Keep(const yaml::Value& place, Target target);

  ModuleCatalog& catalog_;
  std::shared_ptr<TargetDefaults> defaults_ = std::make_shared<TargetDefaults>();
  std::vector<yaml::Value> default_blocks_;
  std::unordered_multimap<uint64_t, std::shared_ptr<const slo::Policy>> policies_;
  TargetList targets_;
  std::unordered_map<std::string_view, yaml::Place> places_;  // By name.
  std::vector<yaml::Value> renames_;
  std::vector<yaml::Value> cluster_keys_;
  LinkPlaces::ByName dependency_keys_;
  std::map<std::pair<const slo::Policy*, Millis>, LikeTargets> like_targets_;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_TARGET_READER_H_
