#include "exporter/maintenance/window_scope.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "base/nearest.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

absl::Status CheckNamedTargets(const slo::DeclaredWindow& window, const KnownTargets& known) {
  std::map<std::string, Labels> labels_by_name;
  for (const auto& target : known.configured) {
    if (std::ranges::binary_search(window.targets, target->name))
      labels_by_name[target->name] = target->labels;
  }
  if (labels_by_name.size() < window.targets.size()) {
    const absl::StatusOr<slo::Catalog> catalog = known.histories.ReadCatalog(window.targets);
    if (!catalog.ok()) return catalog.status();
    for (const auto& [name, entry] : catalog->entries) {
      labels_by_name.try_emplace(name, entry.rules.labels);
      if (entry.rules.counts_requests())
        labels_by_name.try_emplace(entry.rules.request_slo, entry.rules.labels);
    }
  }
  for (const std::string& name : window.targets) {
    const auto found = labels_by_name.find(name);
    if (found != labels_by_name.end()) {
      if (std::ranges::includes(found->second, window.labels)) continue;
      return AboutField(
          "labels", Invalid("{} lacks those labels, and a target must match both", Quote(name)));
    }
    if (known.is_tracked_somewhere && known.is_tracked_somewhere(name)) continue;
    std::vector<std::string_view> names;
    for (const auto& target : known.configured) names.push_back(target->name);
    return AboutField("targets", Invalid("no target is called {}{}", Quote(RedactUrl(name)),
                                         DidYouMean(name, names)));
  }
  return absl::OkStatus();
}

absl::Status CheckWithinReach(const std::vector<std::string>& names, const monitor::Shard& shard) {
  for (const std::string& name : names) {
    if (shard.Owns(name)) continue;
    return AboutField(
        "targets",
        Invalid("{} belongs to shard {}, and without `peers` a window stays on shard {}",
                Quote(RedactUrl(name)), monitor::ShardOf(name, shard.count), shard.index));
  }
  return absl::OkStatus();
}

absl::Status CheckLabelsMatchSome(const Labels& wanted, const KnownTargets& known) {
  const auto matches = [&](const Labels& labels) { return std::ranges::includes(labels, wanted); };
  if (std::ranges::any_of(known.configured, matches, &config::Target::labels))
    return absl::OkStatus();
  const absl::StatusOr<slo::Catalog> catalog = known.histories.ReadCatalog({});
  if (!catalog.ok()) return catalog.status();
  for (const auto& [name, entry] : catalog->entries) {
    if (matches(entry.rules.labels)) return absl::OkStatus();
  }
  return AboutField("labels",
                    known.histories.absences().Excusing(Invalid("no target has those labels")));
}

}  // namespace

absl::Status CheckScope(const slo::DeclaredWindow& window, const KnownTargets& known) {
  if (window.targets.empty()) return CheckLabelsMatchSome(window.labels, known);
  const absl::Status named = CheckNamedTargets(window, known);
  return named.ok() ? CheckWithinReach(window.targets, known.reached) : named;
}

}  // namespace sloprobe::exporter
