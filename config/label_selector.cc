#include "config/label_selector.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::config {
namespace {

// Splits at the commas that stand outside parentheses.
std::vector<std::string_view> SplitRequirements(std::string_view text) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  bool in_set = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == ')') in_set = text[i] == '(';
    if (text[i] != ',' || in_set) continue;
    pieces.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

}  // namespace

absl::StatusOr<LabelSelector> LabelSelector::Parse(std::string_view text) {
  LabelSelector selector;
  if (Trim(text).empty()) return selector;
  for (const std::string_view piece : SplitRequirements(text)) {
    absl::StatusOr<Requirement> requirement = ParseRequirement(Trim(piece));
    if (!requirement.ok()) return requirement.status();
    selector.requirements_.push_back(std::move(*requirement));
  }
  return selector;
}

absl::StatusOr<LabelSelector::Requirement> LabelSelector::ParseRequirement(std::string_view text) {
  static const RE2 kPresence(R"((!?)\s*([\w./-]+))");
  static const RE2 kEquality(R"(([\w./-]+)\s*(!=|==?)\s*([\w.-]*))");
  static const RE2 kMembership(
      R"(([\w./-]+)\s+(in|notin)\s*\((\s*[\w.-]*\s*(?:,\s*[\w.-]*\s*)*)\))");

  const std::string whole(text);
  std::string key;
  std::string operation;
  std::string values;
  if (RE2::FullMatch(whole, kPresence, &operation, &key)) {
    return Requirement{.key = key, .negated = operation == "!"};
  }
  if (!RE2::FullMatch(whole, kEquality, &key, &operation, &values) &&
      !RE2::FullMatch(whole, kMembership, &key, &operation, &values)) {
    return Invalid(
        "{} is not a label requirement; write it as a=b, a!=b, a, !a, a in (b,c) or "
        "a notin (b,c)",
        Quote(text));
  }
  Requirement requirement{.key = key, .negated = operation == "!=" || operation == "notin"};
  for (const std::string_view value : Split(values, ',')) {
    requirement.values.emplace_back(Trim(value));
  }
  return requirement;
}

bool LabelSelector::Matches(const Labels& labels) const {
  return std::ranges::all_of(requirements_, [&](const Requirement& requirement) {
    const auto label = labels.find(requirement.key);
    const bool holds =
        label != labels.end() &&
        (requirement.values.empty() || std::ranges::count(requirement.values, label->second) > 0);
    return holds != requirement.negated;
  });
}

}  // namespace sloprobe::config
