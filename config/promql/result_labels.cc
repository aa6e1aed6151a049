#include "config/promql/result_labels.h"

#include <algorithm>

namespace sloprobe::config::promql {
namespace {

using LabelNames = std::vector<std::string>;

bool IsScalar(const Expression& query) {
  using enum Expression::Kind;
  return query.kind == kNumber || query.kind == kString || query.Is(kCall, "scalar") ||
         query.Is(kCall, "time") ||
         (query.kind == kOperator && std::ranges::all_of(query.operands, IsScalar));
}

// What the `by`, `without`, `on` or `ignoring` of `query` leaves of `names`.
std::optional<LabelNames> AfterGrouping(const Expression& query, std::optional<LabelNames> names) {
  const bool only = query.grouping == Expression::Grouping::kOnly;
  if (!only && !names) return std::nullopt;
  LabelNames kept;
  for (const std::string& name : only ? query.labels : *names) {
    const bool stays = only ? !names || std::ranges::count(*names, name) != 0
                            : std::ranges::count(query.labels, name) == 0;
    if (stays && std::ranges::count(kept, name) == 0) kept.push_back(name);
  }
  return kept;
}

std::optional<LabelNames> LabelsOfFirstVector(const Expression& query) {
  const auto vector = std::ranges::find_if_not(query.operands, IsScalar);
  return vector == query.operands.end() ? LabelNames() : ResultLabels(*vector);
}

}  // namespace

std::optional<LabelNames> ResultLabels(const Expression& query) {
  using enum Expression::Kind;
  if (query.kind == kSelector) return std::nullopt;
  if (IsScalar(query)) return LabelNames();
  std::optional<LabelNames> names = LabelsOfFirstVector(query);
  if (query.kind == kAggregation) {
    const bool picks_series =
        query.name == "topk" || query.name == "bottomk" || query.name.starts_with("limit");
    if (picks_series) return names;
    return query.grouping == Expression::Grouping::kNone ? LabelNames()
                                                         : AfterGrouping(query, names);
  }
  if (query.kind == kCall) {
    if (query.name.starts_with("label_")) return std::nullopt;
    if (names && query.name.starts_with("histogram_")) {
      std::erase(*names, "le");
      std::erase(*names, "vmrange");  // The bounds of VictoriaMetrics's buckets.
    }
    return names;
  }
  if (query.groups_right) return ResultLabels(query.operands[1]);
  const bool keeps_left =
      query.name == "or" || query.name == "and" || query.name == "unless" || query.modified;
  return keeps_left ? names : AfterGrouping(query, names);
}

}  // namespace sloprobe::config::promql
