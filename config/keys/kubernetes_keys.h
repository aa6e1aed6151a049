#ifndef SLOPROBE_CONFIG_KEYS_KUBERNETES_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_KUBERNETES_KEYS_H_

#include <optional>

#include "config/config.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {

// Absent if `value` is.
std::optional<KubernetesSettings> ReadKubernetes(const yaml::Value& value,
                                                 const ModuleMap& modules);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_KUBERNETES_KEYS_H_
