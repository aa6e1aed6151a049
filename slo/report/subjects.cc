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
std::string SpellingHint(std::string_view typed, const Names& known) {
  return DidYouMean(typed, std::vector<std::string_view>(known.begin(), known.end()));
}

std::vector<std::string> NamesIn(const Catalog& catalog, const Rulebook& rulebook) {
  std::vector<std::string> names;
  names.reserve(catalog.entries.size() + rulebook.targets.size());
  for (const auto& [name, entry] : catalog.entries) names.push_back(name);
  for (const auto& [name, rules] : rulebook.targets) names.push_back(name);
  return SortedOnce(std::move(names));
}

absl::Status NoSuchTarget(const std::string& name, CopySource& source, const Rulebook& rulebook) {
  const std::vector<std::string> known =
      NamesIn(source.ReadCatalog({}).value_or(Catalog()), rulebook);
  return AboutField(
      "target", absl::NotFoundError(fmt::format("no target is called {}{}", Quote(RedactUrl(name)),
                                                SpellingHint(name, known))));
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
  return Invalid("no target's {} is {}{}", label, Quote(value),
                 SpellingHint(value, values->second));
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

absl::StatusOr<ReportSubjects> ChooseSubjects(CopySource& source, Rulebook rulebook,
                                              const ReportRequest& request) {
  const std::vector<std::string> named = SortedOnce(request.targets);
  absl::StatusOr<Catalog> catalog = source.ReadCatalog(named);
  if (!catalog.ok()) return catalog.status();
  rulebook.AddMaintenanceOf(*catalog);
  std::vector<std::string> wanted;
  for (const std::string& name : named) {
    const std::vector<std::string> values = catalog->ValuesOf(name);
    wanted.insert(wanted.end(), values.begin(), values.end());
    if (!values.empty()) continue;
    wanted.push_back(name);
    if (catalog->entries.contains(name) || rulebook.targets.contains(name)) continue;
    return source.absences().Excusing(NoSuchTarget(name, source, rulebook));
  }

  ReportSubjects subjects = {.declarations = catalog->declarations};
  LabelsInUse labels_in_use;
  for (const std::string& name : named.empty() ? NamesIn(*catalog, rulebook) : SortedOnce(wanted)) {
    const CatalogEntry& entry = catalog->entries[name];
    Rules rules = rulebook.For(name, entry.rules);
    for (const auto& [label, value] : rules.labels) labels_in_use[label].insert(value);
    if (!request.labels.Matches(rules.labels)) continue;
    if (request.shortlist && !request.shortlist->names.contains(name)) continue;
    const absl::StatusOr<Span> span = request.span.For(rules.policy->window);
    if (!span.ok()) return span.status();
    subjects.chosen.push_back({name, std::move(rules), *span,
                               !named.empty() || entry.tracked || rulebook.targets.contains(name)});
  }
  const absl::Status known =
      named.empty() ? CheckLabelsExist(request, labels_in_use) : absl::OkStatus();
  if (!known.ok()) return source.absences().Excusing(known);
  return subjects;
}

}  // namespace sloprobe::slo
