#ifndef SLOPROBE_CONFIG_ANNOTATIONS_H_
#define SLOPROBE_CONFIG_ANNOTATIONS_H_

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/config.h"

// The annotations that every kind of Kubernetes object can have. They are the keys of a target
// under other names, and the configuration's own readers read them.

namespace sloprobe::config {

inline constexpr std::string_view kAnnotationPrefix = "sloprobe.io/";

// Names without kAnnotationPrefix, and values without the spaces around them.
using Annotations = Labels;

// Empty if it is absent.
std::string AnnotationValue(const Annotations& annotations, std::string_view name);

// Fails unless each is common to all kinds or among `own`. The error suggests another.
absl::Status CheckAnnotationNames(const Annotations& annotations,
                                  std::initializer_list<std::string_view> own);

// The module called `asked`, which `kubernetes.modules` must list. Unasked, it is that of
// `defaults` if that is listed, and else the first that is. It has nothing from `defaults`, which
// may hold credentials that are not for whoever writes the object.
absl::StatusOr<std::shared_ptr<const Module>> ListedModule(const Config& config,
                                                           std::string_view asked);

// What an object itself says about one of its targets.
struct DiscoveredTarget {
  std::string ns;
  std::string name;
  std::string url;
  std::string hostname;
  std::shared_ptr<const Module> module;
  std::optional<Duration> timeout;
  Labels labels;  // No annotation may set one of these.
  ClusterTerms cluster;
};

// Lays the object, and then its annotations, over `defaults`. The error names the annotation.
absl::StatusOr<Target> MakeDiscoveredTarget(const Config& config, DiscoveredTarget found,
                                            const Annotations& annotations);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_ANNOTATIONS_H_
