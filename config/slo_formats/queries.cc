#include "config/slo_formats/queries.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "config/promql/bucket_bounds.h"
#include "config/promql/counter_sum.h"
#include "config/promql/result_labels.h"

namespace sloprobe::config::slo_formats {
namespace {

// The result of each grows with the length of its range.
constexpr std::array<std::string_view, 6> kAccumulators = {
    "changes", "count_over_time", "delta", "increase", "resets", "sum_over_time"};

// The time in which `query` counts its events, unless it gives a rate or does not say.
std::optional<double> SecondsCounted(const promql::Expression& query) {
  using enum promql::Expression::Kind;
  const std::vector<promql::Expression>& operands = query.operands;
  if (query.kind == kCall && std::ranges::count(kAccumulators, query.name) != 0 &&
      operands.size() == 1 && operands[0].range > Duration()) {
    return ToSeconds(operands[0].range.value_or(Duration()));
  }
  if (query.Is(kOperator, "/")) {
    const std::optional<double> seconds = SecondsCounted(operands[0]);
    const bool cancels = seconds && (operands[1].IsNumber(*seconds) || SecondsCounted(operands[1]));
    return cancels ? std::nullopt : seconds;
  }
  for (const promql::Expression& operand : operands) {
    if (const std::optional<double> seconds = SecondsCounted(operand)) return seconds;
  }
  return std::nullopt;
}

}  // namespace

std::string WithWindow(std::string_view written, Duration window) {
  static const RE2 kVariable(R"(\{\{-?\s*\.window\s*-?\}\})");
  std::string text(written);
  RE2::GlobalReplace(&text, kVariable, FormatDuration(window));
  return text;
}

absl::StatusOr<Query> Query::Parse(std::string_view written, Duration window) {
  const std::string filled = WithWindow(Trim(written), window);
  absl::StatusOr<promql::Expression> parsed = promql::Parse(filled);
  if (!parsed.ok() && filled.find("{{") != std::string::npos) {
    return Invalid("{}; the only template that is filled in is {{{{.window}}}}",
                   Message(parsed.status()));
  }
  if (!parsed.ok()) return parsed.status();
  std::string text = promql::WithAnyBoundSpelling(filled, *parsed);
  if (text != filled) parsed = promql::Parse(text);
  if (!parsed.ok()) return parsed.status();
  return Query{std::move(text), *std::move(parsed)};
}

absl::StatusOr<Query> Query::OfRates(Duration window) const {
  const auto rate = [window](const Selector& counter) {
    return fmt::format("rate({}[{}])", counter.Text(), FormatDuration(window));
  };
  return Parse(promql::ReplaceSelectors(text, parsed, rate), window);
}

std::string Query::Enclosed() const {
  // A comment runs to the end of its line.
  return fmt::format("({}{})", text, text.find('#') == std::string::npos ? "" : "\n");
}

Measure MeasureEvents(const Query& part, const Query& total, bool part_is_good) {
  if (auto counted = promql::AsCountedEvents(part.parsed, total.parsed, part_is_good)) {
    return {*std::move(counted), SharedLabels(part, total)};
  }
  // Both are scaled alike, so that their ratio is the file's.
  const std::optional<double> seconds = SecondsCounted(total.parsed);
  const auto per_second = [&seconds](const Query& query) {
    return seconds ? fmt::format("{} / {}", query.Enclosed(), *seconds) : query.text;
  };
  return {EstimatedEvents{per_second(total), per_second(part), part_is_good},
          SharedLabels(part, total)};
}

Measure MeasureRatio(const Query& ratio, bool ratio_is_good) {
  Measure measure = {EstimatedEvents{"", ratio.text, ratio_is_good}, SharedLabels(ratio, ratio)};
  if (auto counted = promql::AsCountedEvents(ratio.parsed, ratio_is_good)) {
    measure.events = *std::move(counted);
  }
  return measure;
}

std::vector<std::string> SharedLabels(const Query& part, const Query& total) {
  const auto some = promql::ResultLabels(part.parsed);
  std::optional<std::vector<std::string>> all = promql::ResultLabels(total.parsed);
  if (!all) return some.value_or(std::vector<std::string>());
  if (some) std::erase_if(*all, [&](auto& name) { return std::ranges::count(*some, name) == 0; });
  return *std::move(all);
}

std::string SumBy(const std::vector<std::string>& by, std::string_view query) {
  if (by.empty()) return fmt::format("sum({})", query);
  std::vector<std::string> names(by.size());
  std::ranges::transform(by, names.begin(), LabelNameText);
  return fmt::format("sum by ({}) ({})", fmt::join(names, ", "), query);
}

}  // namespace sloprobe::config::slo_formats
