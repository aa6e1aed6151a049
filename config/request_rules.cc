#include "config/request_rules.h"

#include <memory>
#include <span>
#include <string>
#include <variant>

#include "config/target_rules.h"

namespace sloprobe::config {
namespace {

slo::Counting CountingOf(const RequestSlo& slo) {
  const auto* estimated = std::get_if<EstimatedEvents>(&slo.events);
  if (estimated == nullptr) return slo::Counting::kExact;
  return estimated->total.empty() ? slo::Counting::kRatio : slo::Counting::kEstimated;
}

std::string SumText(std::span<const CounterTerm> terms, bool negated = false) {
  std::string text;
  for (const auto& [selector, subtracted] : terms) {
    const bool minus = subtracted != negated;
    if (minus || !text.empty()) text += minus ? " - " : " + ";
    text += selector.Text();
  }
  return text;
}

}  // namespace

slo::Rules RulesOf(const RequestSlo& slo, const Labels& by) {
  const auto policy = std::make_shared<slo::Policy>(*slo.rules.policy);
  policy->counting = CountingOf(slo);

  slo::Rules rules = {.policy = policy,
                      .interval = slo::kMinute,
                      .labels = slo.rules.labels,
                      .request_slo = slo.name};
  for (const auto& [name, value] : by) {
    // A label that cannot be one of ours still shows in the name.
    if (name != "request_slo" && !rules.labels.contains(name))
      SetLabel(rules.labels, name, value).IgnoreError();
  }
  return rules;
}

std::shared_ptr<const RequestSlo> FindRequestSlo(const RequestSloList& slos,
                                                 std::string_view name) {
  const auto found = std::ranges::find_if(slos, [&](const auto& slo) {
    return slo->name == name || (!slo->by.empty() && name.starts_with(slo->name + '/'));
  });
  return found == slos.end() ? nullptr : *found;
}

slo::RequestReading Describe(const RequestSlo& slo) {
  slo::RequestReading what = {.request_slo = slo.name};
  if (const auto* estimated = std::get_if<EstimatedEvents>(&slo.events)) {
    what.total = estimated->total;
    (estimated->part_is_good ? what.good : what.bad) = estimated->part;
    return what;
  }
  const auto& [total, bad] = std::get<CountedEvents>(slo.events);
  what.total = SumText(total);
  if (bad.size() > total.size() && std::equal(total.begin(), total.end(), bad.begin())) {
    what.good = SumText(std::span(bad).subspan(total.size()), /*negated=*/true);
  } else {
    what.bad = SumText(bad);
  }
  return what;
}

}  // namespace sloprobe::config
