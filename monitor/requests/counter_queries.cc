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
// In one read. Any more series that are back after a restart just rise from their last values.
constexpr size_t kMostReturnsAsked = 10;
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

// A point that may be the first of a process, though it does not fall.
struct Doubt {
  Counter* counter = nullptr;
  WallTime time;
  std::optional<WallTime> previous;  // Absent if no earlier point was read.
};

// Those that follow missing scrapes, by the counter's own rhythm.
void AddDoubts(Counter& counter, slo::TimeRange range, std::vector<Doubt>& doubts) {
  const std::vector<prober::TimeSeries::Point>& points = counter.points;
  const auto is_counted = [&](WallTime time) { return time > range.from && time <= range.to; };
  if (is_counted(points.front().time) && counter.before != 0 &&
      counter.before <= points.front().value)
    doubts.push_back({&counter, points.front().time});
  Millis rhythm = points.size() > 2 ? kStaleAfter : Millis(0);
  for (size_t i = 1; i < points.size(); ++i)
    rhythm = std::min(rhythm, points[i].time - points[i - 1].time);
  for (size_t i = 1; i < points.size(); ++i) {
    const auto& [before, value] = points[i - 1];
    if (is_counted(points[i].time) && value > 0 && value <= points[i].value &&
        2 * (points[i].time - before) > 3 * rhythm)
      doubts.push_back({&counter, points[i].time, before});
  }
}

absl::StatusOr<ScrapeLog> ReadScrapes(const prober::AskPrometheus& ask,
                                      std::span<const Doubt> doubts, WallTime now) {
  std::vector<Counter*> counters;
  counters.reserve(doubts.size());
  slo::TimeRange times;
  for (const Doubt& doubt : doubts) {
    counters.push_back(doubt.counter);
    times = times.Joined(slo::Instant(doubt.time));
  }
  const config::Selector scrapes = {.matchers = {{"__name__", config::LabelMatcher::Test::kMatches,
                                                  "up|process_start_time_seconds"}}};
  auto answer = ask(RawSamples(NarrowedTo(counters, scrapes),
                               {times.from - kStaleAfter, std::min(times.to + slo::kMinute, now)}));
  if (!answer.ok()) return answer.status();
  return ScrapeLog(*std::move(answer));
}

absl::StatusOr<bool> WasSampledIn(const prober::AskPrometheus& ask, const Counter& counter,
                                  slo::TimeRange range) {
  config::Selector selector;
  for (const auto& [name, value] : counter.labels) {
    // Ours may not be the spelling that is stored.
    if (name != "le") selector.matchers.push_back({.name = name, .value = value});
  }
  const auto answer = ask({fmt::format("count_over_time({}[{}ms])", selector.Text(),
                                       std::max(range.length(), Millis(1)).count()),
                           range.to});
  if (!answer.ok()) return answer.status();
  return !answer->empty();
}

// Gives a counter a zero to rise from wherever it began anew.
absl::Status SettleDoubts(const prober::AskPrometheus& ask, std::span<const Doubt> doubts,
                          WallTime sampled_from, WallTime now) {
  if (doubts.empty()) return absl::OkStatus();
  const absl::StatusOr<ScrapeLog> log = ReadScrapes(ask, doubts, now);
  if (!log.ok()) return log.status();
  size_t asked = 0;
  for (const auto& [counter, time, previous] : doubts) {
    if (!previous && !counter->before) {
      if (log->BeganAtZero(*counter)) counter->before = 0;
      continue;
    }
    const std::optional<WallTime> start = log->RestartBefore(counter->labels, time);
    if (!start || start <= previous.value_or(sampled_from - kLongestAbsence)) continue;
    if (!previous && *start < sampled_from) {
      // Its earlier value came without a time, and may be of this very process.
      if (++asked > kMostReturnsAsked) continue;
      const absl::StatusOr<bool> was_sampled = WasSampledIn(ask, *counter, {*start, sampled_from});
      if (!was_sampled.ok()) return was_sampled.status();
      if (*was_sampled) continue;
    }
    const auto place =
        std::ranges::lower_bound(counter->points, time, {}, &prober::TimeSeries::Point::time);
    counter->points.insert(place, {time, 0});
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
  absl::Status status;
  if (!newcomers.empty())
    status = FindEarlierValues(ask, selectors, replica_labels, sampled.from, newcomers);
  std::vector<Doubt> doubts;
  for (std::vector<Counter>& of_selector : counters) {
    for (Counter& counter : of_selector) AddDoubts(counter, range, doubts);
  }
  if (status.ok()) status = SettleDoubts(ask, doubts, sampled.from, now);
  if (!status.ok()) return status;
  return counters;
}

}  // namespace sloprobe::monitor
