// The queries and files that request SLOs come from.

#include <string>
#include <variant>
#include <vector>

#include "base/status.h"
#include "base/text.h"
#include "config/address.h"
#include "config/load.h"
#include "config/promql/bucket_bounds.h"
#include "config/promql/counter_sum.h"
#include "config/promql/parser.h"
#include "config/promql/result_labels.h"
#include "config/slo_formats/slo_file.h"
#include "config/target_rules.h"
#include "tests/fuzz/subjects.h"

namespace sloprobe::fuzz {
namespace {

namespace promql = config::promql;

void RequireReadsBack(const config::Selector& selector) {
  const std::string text = selector.Text();
  if (text.size() > promql::kLongestQuery) return;
  const absl::StatusOr<promql::Expression> again = promql::Parse(text);
  Require(again.ok() && again->kind == promql::Expression::Kind::kSelector &&
              again->selector == selector,
          "a selector reads back, so no value becomes syntax");
}

void RequireRunnable(const config::RequestSlo& slo) {
  Require(!slo.name.empty() && config::IsPrintable(slo.name), "a name is one line of text");
  const int64_t objective = slo.rules.policy->objective.parts_per_billion;
  Require(objective > 0 && objective < slo::Objective::kWhole, "there is an error budget");
  for (const auto& [name, value] : slo.rules.labels) {
    Labels checked;
    Require(config::SetLabel(checked, name, value).ok(), "a label can be exported");
  }
  if (const auto* estimated = std::get_if<config::EstimatedEvents>(&slo.events)) {
    Require(!estimated->part.empty(), "an estimate has a query");
  } else if (const auto* counted = std::get_if<config::CountedEvents>(&slo.events)) {
    Require(!counted->total.empty() && !counted->bad.empty(), "a count has selectors");
    for (const config::CounterTerm& term : counted->total) RequireReadsBack(term.selector);
    for (const config::CounterTerm& term : counted->bad) RequireReadsBack(term.selector);
  }
}

}  // namespace

void FuzzPromql(std::string_view input) {
  const absl::StatusOr<promql::Expression> query = promql::Parse(input);
  RequireShowable(query.status());
  if (!query.ok()) return;
  for (const promql::Expression* found : promql::SelectorsIn(*query)) {
    RequireReadsBack(found->selector);
  }
  const std::string wider = promql::WithAnyBoundSpelling(input, *query);
  Require(wider.size() > promql::kLongestQuery || promql::Parse(wider).ok(),
          "a query stays PromQL when its bounds are widened");
  promql::ResultLabels(*query);
  promql::AsCounterSum(*query);
  promql::AsCountedEvents(*query, /*ratio_is_good=*/false);
}

void FuzzSloFile(std::string_view input) {
  static const auto kConfig = *config::LoadText("{}");
  config::yaml::Problems problems;
  const config::SloFile file = config::ReadSloFile(std::string(input), "f", *kConfig, problems);
  if (const absl::Status status = problems.status(); !status.ok()) {
    Require(Message(status).starts_with("f:"), "an error has a place");
    RequireShowable(status);
    return;
  }
  for (const std::string& warning : problems.warnings()) {
    Require(config::IsPrintable(warning), "a warning is safe on a terminal");
  }
  for (const config::SloFile::Entry& entry : file.slos) RequireRunnable(*entry.slo);
}

}  // namespace sloprobe::fuzz
