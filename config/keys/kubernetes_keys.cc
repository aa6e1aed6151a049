#include "config/keys/kubernetes_keys.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.h"
#include "config/keys/module_catalog.h"
#include "config/label_selector.h"

namespace sloprobe::config {
namespace {

std::vector<std::string> ReadNamespaces(const yaml::Value& value) {
  std::vector<std::string> namespaces;
  for (const yaml::Value& item : value.Items()) {
    const std::string_view name = item.Word();
    if (!IsDnsLabel(name)) {
      item.Error("{} is not a namespace; use lower-case letters, digits and -", Quote(name));
    }
    if (std::ranges::count(namespaces, name) == 0) namespaces.emplace_back(name);
  }
  return namespaces;
}

std::string ReadSelector(const yaml::Value& value) {
  value.Parsed(LabelSelector::Parse);
  return std::string(value.Word());
}

ObjectKind ReadObjectKind(const yaml::Value& value) {
  return static_cast<ObjectKind>(value.OneOf(kObjectKindNames).value_or(0));
}

AutoRule ReadAutoRule(const yaml::Value& value) {
  if (!value.is_map()) {
    value.Error("expected a rule, such as {{kind: workload, namespaces: [kube-system]}}");
    return {};
  }
  yaml::Fields fields(value);
  return {ReadObjectKind(fields["kind"].Required("workload")), ReadNamespaces(fields["namespaces"]),
          ReadSelector(fields["selector"])};
}

}  // namespace

std::optional<KubernetesSettings> ReadKubernetes(const yaml::Value& value,
                                                 const ModuleMap& modules) {
  if (!value) return std::nullopt;
  yaml::Fields fields(value);
  KubernetesSettings settings = {.discover = fields["discover"].Bool(),
                                 .namespaces = ReadNamespaces(fields["namespaces"]),
                                 .selector = ReadSelector(fields["selector"])};
  if (fields["modules"]) settings.modules = ReadModuleNames(fields["modules"], modules);
  if (const yaml::Value kinds = fields["kinds"]) {
    settings.kinds.clear();
    for (const yaml::Value& kind : kinds.Items()) settings.kinds.push_back(ReadObjectKind(kind));
    if (!settings.discover) kinds.Warn("has no effect without discover: true");
  }
  for (const yaml::Value& rule : fields["auto"].Items()) {
    settings.auto_rules.push_back(ReadAutoRule(rule));
  }
  return settings;
}

}  // namespace sloprobe::config
