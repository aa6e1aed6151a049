#include "monitor/requests/request_counts.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "monitor/requests/counter_queries.h"
#include "monitor/requests/estimated_counts.h"
#include "monitor/requests/sums_by_value.h"

namespace sloprobe::monitor {
namespace {

std::vector<config::Selector> SelectorsOf(const config::CountedEvents& events) {
  std::vector<config::Selector> selectors;
  for (const auto* terms : {&events.total, &events.bad}) {
    for (const config::CounterTerm& term : *terms) {
      if (std::ranges::count(selectors, term.selector) == 0) selectors.push_back(term.selector);
    }
  }
  return selectors;
}

// Good events may have no series because there were none. But a bucket is always there beside its
// count, so if the two are chosen alike its bound is mistyped, and every request would seem slow.
bool IsBucketOfTotal(const config::CounterTerm& term, const config::CountedEvents& events) {
  std::vector<config::LabelMatcher> others = term.selector.matchers;
  if (!term.subtracted ||
      std::erase_if(others, [](const auto& each) { return each.name == "le"; }) == 0)
    return false;
  return std::ranges::all_of(others, [&](const config::LabelMatcher& matcher) {
    return std::ranges::count(events.total.front().selector.matchers, matcher) > 0;
  });
}

// With no values yet.
RequestCounts MatchesOf(std::span<const config::Selector> selectors,
                        std::span<const std::vector<Counter>> counters, slo::TimeRange range) {
  RequestCounts counts;
  MinuteSums scratch(range);
  for (size_t index = 0; index < selectors.size(); ++index) {
    RequestCounts::Match match = {selectors[index].Text()};
    size_t samples = 0;
    for (const Counter& counter : counters[index]) {
      match.series.emplace_back(counter.labels, scratch.AddRises(counter, 1));
      samples += counter.points.size();
    }
    counts.matches.push_back(std::move(match));
    counts.samples = std::max(counts.samples, samples);
  }
  return counts;
}

void AddTerm(const config::CounterTerm& term, std::span<const Counter> counters,
             MinuteSums ValueSums::* side, bool makes_known, SumsByValue& by_value) {
  for (const Counter& counter : counters) {
    ValueSums* const sums = by_value.For(counter.labels);
    if (sums == nullptr) return;
    (sums->*side).AddRises(counter, term.subtracted ? -1 : 1);
    if (!makes_known) continue;
    (sums->*side).NoteKnown(counter);
    sums->has_total |= side == &ValueSums::total;
  }
}

absl::StatusOr<RequestCounts> CountExactly(const prober::AskPrometheus& ask,
                                           const config::RequestSlo& slo,
                                           std::span<const std::string> replica_labels,
                                           slo::TimeRange range, WallTime now) {
  const auto& events = std::get<config::CountedEvents>(slo.events);
  const std::vector<config::Selector> selectors = SelectorsOf(events);
  const auto fetched = FetchCounters(ask, selectors, replica_labels, range, now);
  if (!fetched.ok()) return fetched.status();
  const auto counters_of = [&](const config::Selector& selector) -> const std::vector<Counter>& {
    return (*fetched)[std::ranges::find(selectors, selector) - selectors.begin()];
  };

  RequestCounts counts = MatchesOf(selectors, *fetched, range);
  const auto bucket = std::ranges::find_if(
      events.bad, [&](const auto& term) { return IsBucketOfTotal(term, events); });
  const bool needs_bucket = bucket != events.bad.end();
  counts.lacking = selectors.front().Text();
  if (needs_bucket && !counters_of(selectors.front()).empty() &&
      counters_of(bucket->selector).empty()) {
    counts.lacking = bucket->selector.Text();
    return counts;
  }

  SumsByValue by_value(slo, range);
  for (const config::CounterTerm& term : events.total)
    AddTerm(term, counters_of(term.selector), &ValueSums::total, !term.subtracted, by_value);
  for (const config::CounterTerm& term : events.bad)
    AddTerm(term, counters_of(term.selector), &ValueSums::part, needs_bucket && &term == &*bucket,
            by_value);
  absl::Status status = by_value.Finish(
      [&](const ValueSums& sums, size_t minute) -> std::optional<std::pair<double, double>> {
        if (!sums.total.known(minute) || (needs_bucket && !sums.part.known(minute)))
          return std::nullopt;
        return std::pair(sums.total.events(minute), sums.part.events(minute));
      },
      counts);
  if (!status.ok()) return status;
  return counts;
}

}  // namespace

absl::StatusOr<RequestCounts> CountRequests(const prober::AskPrometheus& ask,
                                            const config::RequestSlo& slo,
                                            std::span<const std::string> replica_labels,
                                            slo::TimeRange range, WallTime now) {
  if (std::holds_alternative<config::CountedEvents>(slo.events))
    return CountExactly(ask, slo, replica_labels, range, now);
  return EstimateRequests(ask, slo, replica_labels, range);
}

}  // namespace sloprobe::monitor
