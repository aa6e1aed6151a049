#include "monitor/requests/counter_queries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/label_filter.h"
#include "base/status.h"
#include "base/text.h"
#include "slo/minute_count.h"

namespace sloprobe::monitor {
namespace {

// A counter that comes back within this goes on from where it was.
constexpr Millis kLongestAbsence = std::chrono::days(1);
// With more targets than this, naming them saves Prometheus little.
constexpr size_t kMostTargetsNamed = 100;
// Tells the answers of several selectors apart.
constexpr std::string_view kSelectorLabel = "sloprobe_selector";

// The counters that have no sample before the range, by their selector.
using Newcomers = std::map<size_t, std::vector<Counter*>>;

// Versions differ on whether a range holds its start, so this asks for a little more.
prober::PrometheusQuery RawSamples(const config::Selector& selector, slo::TimeRange range) {
  return {fmt::format("{}[{}s]", selector.Text(), range.length().count() / 1000 + 1), range.to};
}

config::Selector NarrowedTo(std::span<Counter* const> counters, config::Selector selector) {
  for (const char* label : {"job", "instance"}) {
    std::set<std::string> values;
    for (const Counter* counter : counters)
      values.insert(RE2::QuoteMeta(std::string(ValueOf(counter->labels, label))));
    if (values.size() > kMostTargetsNamed) continue;
    selector.matchers.push_back(
        {label, config::LabelMatcher::Test::kMatches, fmt::to_string(fmt::join(values, "|"))});
  }
  return selector;
}

absl::Status FindEarlierValues(const prober::AskPrometheus& ask,
                               std::span<const config::Selector> selectors,
                               std::span<const std::string> replica_labels, WallTime before,
                               const Newcomers& newcomers) {
  std::vector<std::string> parts;
  std::map<Labels, Counter*> wanted;
  for (const auto& [index, counters] : newcomers) {
    parts.push_back(fmt::format(R"(label_replace(last_over_time({}[{}s]), "{}", "{}", "", ""))",
                                NarrowedTo(counters, selectors[index]).Text(),
                                kLongestAbsence.count() / 1000, kSelectorLabel, index));
    for (Counter* counter : counters) {
      Labels labels = counter->labels;
      labels[std::string(kSelectorLabel)] = std::to_string(index);
      wanted[std::move(labels)] = counter;
    }
  }
  auto answer = ask({fmt::to_string(fmt::join(parts, " or ")), before});
  if (!answer.ok()) return answer.status();
  for (auto& [labels, points] : *answer) {
    const auto found = wanted.find(IdentityOf(std::move(labels), replica_labels));
    if (found == wanted.end() || points.empty() || !std::isfinite(points.back().value)) continue;
    // Of several replicas, the one that saw most saw it last.
    found->second->before = std::max(found->second->before, std::optional(points.back().value));
  }
  return absl::OkStatus();
}

absl::Status FindBirths(const prober::AskPrometheus& ask, const Newcomers& newcomers,
                        WallTime now) {
  std::vector<Counter*> unexplained;
  slo::TimeRange births;
  for (const auto& [index, counters] : newcomers) {
    for (Counter* counter : counters) {
      if (counter->before) continue;
      unexplained.push_back(counter);
      births = births.Joined(slo::Instant(counter->first_seen));
    }
  }
  if (unexplained.empty()) return absl::OkStatus();
  const config::Selector scrapes = {.matchers = {{"__name__", config::LabelMatcher::Test::kMatches,
                                                  "up|process_start_time_seconds"}}};
  auto answer =
      ask(RawSamples(NarrowedTo(unexplained, scrapes),
                     {births.from - kStaleAfter, std::min(births.to + slo::kMinute, now)}));
  if (!answer.ok()) return answer.status();
  const ScrapeLog log(*std::move(answer));
  for (Counter* counter : unexplained) {
    if (log.BeganAtZero(*counter)) counter->before = 0;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::vector<Counter>>> FetchCounters(
    const prober::AskPrometheus& ask, std::span<const config::Selector> selectors,
    std::span<const std::string> replica_labels, slo::TimeRange range, WallTime now) {
  // What lies around the range tells whether its edges are stale, and which replica counts there.
  const slo::TimeRange sampled = {range.from - kStaleAfter, std::min(range.to + kStaleAfter, now)};
  std::vector<std::vector<Counter>> counters(selectors.size());
  Newcomers newcomers;
  for (size_t index = 0; index < selectors.size(); ++index) {
    auto answer = ask(RawSamples(selectors[index], sampled));
    if (!answer.ok()) return answer.status();
    if (answer->size() > kMostSeries) {
      return absl::ResourceExhaustedError(fmt::format("{} matches {} series, and the limit is {}",
                                                      selectors[index].Text(), answer->size(),
                                                      kMostSeries));
    }
    counters[index] = JoinReplicas(*std::move(answer), replica_labels);
    for (Counter& counter : counters[index]) {
      const WallTime first = counter.points.front().time;
      if (first > range.from && first <= range.to) newcomers[index].push_back(&counter);
    }
  }
  if (newcomers.empty()) return counters;
  absl::Status status = FindEarlierValues(ask, selectors, replica_labels, sampled.from, newcomers);
  if (status.ok()) status = FindBirths(ask, newcomers, now);
  if (!status.ok()) return status;
  return counters;
}

}  // namespace sloprobe::monitor
