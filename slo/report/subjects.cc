#include "slo/report/subjects.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>

#include "base/field_error.h"
#include "base/nearest.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::slo {
namespace {

std::vector<std::string> SortedOnce(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

template <typename Names>
std::string Suggestion(std::string_view typed, const Names& known) {
  return DidYouMean(typed, std::vector<std::string_view>(known.begin(), known.end()));
}

absl::StatusOr<std::vector<std::string>> NamesAskedFor(const SeriesRegistry& registry,
                                                       const Rulebook& rulebook,
                                                       const std::vector<std::string>& only) {
  std::vector<std::string> names = registry.Names();
  for (const auto& [name, rules] : rulebook.targets) names.push_back(name);
  names = SortedOnce(std::move(names));
  for (const std::string& name : only) {
    if (std::ranges::binary_search(names, name)) continue;
    return AboutField("target", absl::NotFoundError(fmt::format("no target is called {}{}",
                                                                Quote(RedactUrl(name)),
                                                                Suggestion(name, names))));
  }
  return only.empty() ? names : SortedOnce(only);
}

absl::StatusOr<Rules> RulesFor(const std::string& name, const SeriesRegistry& registry,
                               const Rulebook& rulebook) {
  if (const auto own = rulebook.targets.find(name); own != rulebook.targets.end())
    return own->second;
  const absl::StatusOr<History> head = registry.Read(name, {});
  if (!head.ok()) return head.status();
  return rulebook.For(*head);
}

using LabelsInUse = std::map<std::string, std::set<std::string>>;  // The values of each.

absl::Status CheckLabelExists(const std::string& label, const std::string& value,
                              const LabelsInUse& in_use) {
  const auto values = in_use.find(label);
  if (values == in_use.end()) {
    std::vector<std::string_view> names;
    for (const auto& [name, others] : in_use) names.push_back(name);
    return Invalid("no target has the label {}{}", Quote(label), DidYouMean(label, names));
  }
  if (value.empty() || values->second.contains(value)) return absl::OkStatus();
  return Invalid("no target's {} is {}{}", label, Quote(value), Suggestion(value, values->second));
}

// A misspelt label would give an empty report, or one section, that looks like an answer.
absl::Status CheckLabelsExist(const ReportRequest& request, const LabelsInUse& in_use) {
  absl::Status status;
  for (const auto& [name, value] : request.labels.terms()) {
    if (!value.empty()) status.Update(AboutField("label", CheckLabelExists(name, value, in_use)));
  }
  if (!request.group_by.empty())
    status.Update(AboutField("group_by", CheckLabelExists(request.group_by, "", in_use)));
  return status;
}

}  // namespace

Rules Rulebook::For(const History& history) const {
  if (const auto own = targets.find(history.name()); own != targets.end()) return own->second;
  if (!history.rules().configured()) return defaults;
  Rules rules = history.rules();
  rules.maintenance = defaults.maintenance;
  if (objective) {
    Policy policy = *rules.policy;
    policy.objective = *objective;
    rules.policy = std::make_shared<const Policy>(std::move(policy));
  }
  return rules;
}

absl::StatusOr<std::vector<ReportSubject>> ChooseSubjects(const SeriesRegistry& registry,
                                                          const Rulebook& rulebook,
                                                          const ReportRequest& request) {
  const auto names = NamesAskedFor(registry, rulebook, request.targets);
  if (!names.ok()) return names.status();
  std::vector<ReportSubject> subjects;
  LabelsInUse labels_in_use;
  for (const std::string& name : *names) {
    absl::StatusOr<Rules> rules = RulesFor(name, registry, rulebook);
    if (!rules.ok()) return rules.status();
    for (const auto& [label, value] : rules->labels) labels_in_use[label].insert(value);
    if (!request.labels.Matches(rules->labels)) continue;
    if (request.shortlist && !request.shortlist->names.contains(name)) continue;
    const absl::StatusOr<Span> span = request.span.For(rules->policy->window);
    if (!span.ok()) return span.status();
    subjects.push_back({name, *std::move(rules), *span,
                        !request.targets.empty() || rulebook.targets.contains(name)});
  }
  if (request.targets.empty()) {
    if (absl::Status known = CheckLabelsExist(request, labels_in_use); !known.ok()) return known;
  }
  return subjects;
}

}  // namespace sloprobe::slo
