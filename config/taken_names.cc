#include "config/taken_names.h"

#include <string_view>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::config {

TakenNames::TakenNames(const Config& config) {
  for (const auto& target : config.targets) {
    holders_[target->name] = {"a target"};
    if (!target->renamed_from.empty()) holders_[target->renamed_from] = {"a renamed target"};
  }
  for (const auto& [name, composite] : config.composites) holders_[name] = {"a composite"};
  for (const auto& slo : config.request_slos) {
    holders_[slo->name] = {"an SLO in request_slos", !slo->by.empty()};
  }
}

absl::Status TakenNames::Take(const RequestSlo& slo, const std::string& place) {
  const std::string_view name = slo.name;
  if (const auto same = holders_.find(name); same != holders_.end()) {
    return Invalid("{} is also the name of {}", Quote(name), same->second.description);
  }
  for (size_t slash = name.find('/'); slash != std::string_view::npos;
       slash = name.find('/', slash + 1)) {
    const auto above = holders_.find(name.substr(0, slash));
    if (above != holders_.end() && above->second.has_values) {
      return Invalid("{} could also be a value of {}, {}", Quote(name), Quote(above->first),
                     above->second.description);
    }
  }
  const std::string prefix = slo.name + "/";
  if (const auto below = holders_.lower_bound(prefix);
      !slo.by.empty() && below != holders_.end() && below->first.starts_with(prefix)) {
    return Invalid("a value of {} could be named {}, as {} is", Quote(name), Quote(below->first),
                   below->second.description);
  }
  holders_[slo.name] = {"the request SLO at " + place, !slo.by.empty()};
  return absl::OkStatus();
}

}  // namespace sloprobe::config
