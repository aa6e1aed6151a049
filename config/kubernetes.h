#ifndef SLOPROBE_CONFIG_KUBERNETES_H_
#define SLOPROBE_CONFIG_KUBERNETES_H_

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sloprobe::config {

// What discovery can make targets of.
enum class ObjectKind { kService, kWorkload, kIngress, kHttpRoute, kProbe, kWebhook };

inline constexpr std::array<std::string_view, 6> kObjectKindNames = {
    "service", "workload", "ingress", "httproute", "probe", "webhook"};

constexpr std::string_view Name(ObjectKind kind) {
  return kObjectKindNames[static_cast<size_t>(kind)];
}

// Objects to track though they have no annotation.
struct AutoRule {
  bool operator==(const AutoRule&) const = default;

  ObjectKind kind = ObjectKind::kWorkload;
  std::vector<std::string> namespaces;  // Empty: those of the settings.
  std::string selector;
};

// The `kubernetes` key.
struct KubernetesSettings {
  bool operator==(const KubernetesSettings&) const = default;
  bool finds_targets() const { return discover || !auto_rules.empty(); }

  bool discover = false;                // Whether an annotation can ask for a target.
  std::vector<std::string> namespaces;  // Empty: all.
  std::string selector;                 // On annotated objects.
  std::vector<std::string> modules = {"http_2xx"};
  std::vector<ObjectKind> kinds = {ObjectKind::kService};  // Those that can ask.
  std::vector<AutoRule> auto_rules;
  // No key: a command that looks at a few namespaces sets it, since their Leases may be there.
  bool kube_system_leases = false;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KUBERNETES_H_
