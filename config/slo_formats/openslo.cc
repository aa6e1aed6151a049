#include "config/slo_formats/openslo.h"

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "config/slo_formats/openslo_indicator.h"
#include "config/slo_formats/openslo_window.h"

namespace sloprobe::config::slo_formats {
namespace {

constexpr std::array<std::string_view, 7> kOpenSloKinds = {"SLO",
                                                           "SLI",
                                                           "DataSource",
                                                           "Service",
                                                           "AlertPolicy",
                                                           "AlertCondition",
                                                           "AlertNotificationTarget"};

// Empty, with an error, for a kind that OpenSLO lacks. A slip there must not drop an SLO unseen.
std::string_view OpenSloKindOf(const yaml::Value& object) {
  const std::optional<size_t> kind = object["kind"].OneOf(kOpenSloKinds);
  return kind ? kOpenSloKinds[*kind] : "";
}

OpenSloDefinitions FindDefinitions(std::span<const yaml::Value> objects) {
  OpenSloDefinitions definitions;
  for (const yaml::Value& object : objects) {
    const std::string_view kind = OpenSloKindOf(object);
    if (kind != "SLI" && kind != "DataSource") continue;
    const yaml::Value name = object["metadata"]["name"];
    auto& known = kind == "SLI" ? definitions.indicators : definitions.data_sources;
    if (const auto [first, is_new] = known.emplace(name.Word(), object["spec"]); !is_new) {
      name.Error("{} is also the name of the {} at {}", Quote(name.Word()), kind,
                 first->second.place().ToString());
    }
  }
  return definitions;
}

// A further objective renames none before it. For v1alpha this is the id that Sloth gives.
std::string NameOfObjective(const yaml::Value& object, bool alpha, size_t index) {
  const std::string name = object["metadata"]["name"].RequiredWord("cart-availability");
  if (!alpha) return index == 0 ? name : fmt::format("{}-{}", name, index + 1);
  return fmt::format("{}-{}-{}", object["spec"]["service"].RequiredWord("cart"), name, index);
}

void ReadOpenSlo(const yaml::Value& object, const OpenSloDefinitions& definitions, Import& import) {
  const bool alpha = object["apiVersion"].Word().ends_with("alpha");
  const yaml::Value spec = object["spec"];
  const std::vector<yaml::Value> objectives = spec["objectives"].Items();
  if (objectives.empty()) spec["objectives"].Error("needs at least one objective");
  for (size_t i = 0; i < objectives.size() && !spec.problems().full(); ++i) {
    const yaml::Value& objective = objectives[i];
    Draft draft(NameOfObjective(object, alpha, i), objective, import);
    ReadOpenSloIndicator(spec, objective, definitions, draft);
    yaml::AtMostOne({objective["target"], objective["targetPercent"]});
    if (objective["targetPercent"]) {
      draft.ReadPercentage(objective["targetPercent"]);
    } else {
      draft.ReadShare(objective["target"]);
    }
    if (draft.skipped()) continue;
    ReadOpenSloWindow(spec[alpha ? "timeWindows" : "timeWindow"], draft);
    draft.ReadLabels(object["metadata"]["labels"]);
    draft.NameService(spec["service"]);
    draft.ReadRunbook(object["metadata"]["annotations"]);
    if (objectives.size() > 1 && (objective["indicator"] || objective["indicatorRef"])) {
      spec["objectives"].Warn("each is an SLO of its own; their composite is not computed");
    }
    if (const yaml::Value policies = spec["alertPolicies"]; !policies.Items().empty()) {
      import.WarnOnce(policies, "these are ignored; the alerts are those of defaults.slo.alerts");
    }
    std::move(draft).Finish();
  }
}

}  // namespace

void ReadOpenSloObjects(std::span<const yaml::Value> objects, Import& import) {
  const OpenSloDefinitions definitions = FindDefinitions(objects);
  for (const yaml::Value& object : objects) {
    if (OpenSloKindOf(object) == "SLO") ReadOpenSlo(object, definitions, import);
  }
}

}  // namespace sloprobe::config::slo_formats
