#include "monitor/requests/request_counts.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/label_filter.h"
#include "base/status.h"
#include "base/text.h"
#include "monitor/requests/counter_queries.h"

namespace sloprobe::monitor {
namespace {

constexpr size_t kLongestValue = 300;
// What a minute weighs where only its ratio is known.
constexpr double kEventsForRatio = 1000;

// NaN does not.
bool FitsInLedger(double amount) { return std::abs(amount) <= slo::MinuteCount::kLargest; }

// The sums of one value of `by`.
struct ValueSums {
  explicit ValueSums(slo::TimeRange range) : total(range), part(range) {}

  MinuteSums total;
  MinuteSums part;
  bool has_total = false;
};

class SumsByValue {
 public:
  SumsByValue(const config::RequestSlo& slo, slo::TimeRange range) : slo_(slo), range_(range) {}

  // Null past the limit, which then fails the whole.
  ValueSums* For(const Labels& series) {
    Labels labels;
    for (const std::string& name : slo_.by) labels[name] = ValueOf(series, name);
    if (sums_.size() >= slo_.max_values && !sums_.contains(labels)) {
      status_ = absl::ResourceExhaustedError(
          fmt::format("by {} gives more than {} values; narrow the selectors, or raise max_values",
                      fmt::join(slo_.by, ", "), slo_.max_values));
      return nullptr;
    }
    return &sums_.try_emplace(std::move(labels), range_).first->second;
  }

  // `count` gives the total and the bad events of a minute, if it is known.
  template <typename Count>
  absl::Status Finish(const Count& count, RequestCounts& counts) const {
    if (!status_.ok()) return status_;
    for (const auto& [labels, sums] : sums_) {
      const auto unset =
          std::ranges::find_if(labels, [](const auto& label) { return label.second.empty(); });
      if (!sums.has_total && unset != labels.end() &&
          std::ranges::any_of(sums_, [](const auto& other) { return other.second.has_total; }))
        return Invalid(
            "some series of good or bad events lack the label {}, which those of all events have, "
            "so `by` cannot place them",
            unset->first);
      if (!sums.has_total) continue;
      const std::string name = NameFor(labels);
      if (name.size() > slo_.name.size() + kLongestValue)
        return absl::ResourceExhaustedError(
            fmt::format("a value of by is over {} bytes long", kLongestValue));
      RequestCounts::Value& value = counts.values[name] = {labels};
      for (size_t minute = 0; minute < sums.total.size(); ++minute) {
        const std::optional<std::pair<double, double>> events = count(sums, minute);
        if (!events) continue;
        const double total = events->first * slo::Amount::kOneEvent;
        const double bad = events->second * slo::Amount::kOneEvent;
        if (!FitsInLedger(total) || !FitsInLedger(bad))
          return absl::ResourceExhaustedError("a minute has more than a hundred billion events");
        value.minutes.push_back({range_.from + static_cast<int64_t>(minute) * slo::kMinute,
                                 std::llround(total), std::llround(bad)});
      }
    }
    return absl::OkStatus();
  }

 private:
  // Only the last value keeps its slashes, so that no two lists of values give one name.
  std::string NameFor(const Labels& labels) const {
    std::string name = slo_.name;
    for (const std::string& label : slo_.by) {
      std::string value = labels.at(label);
      if (&label != &slo_.by.back())
        value = absl::StrReplaceAll(value, {{"%", "%25"}, {"/", "%2F"}});
      name += '/' + (value.empty() ? "(none)" : value);
    }
    return name;
  }

  const config::RequestSlo& slo_;
  const slo::TimeRange range_;
  std::map<Labels, ValueSums> sums_;
  absl::Status status_;
};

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

// For a ratio, `total` counts the series that have a number, so that they can be averaged.
absl::Status AddEstimates(const prober::AskPrometheus& ask, const std::string& query,
                          MinuteSums ValueSums::* side, bool is_ratio,
                          std::span<const std::string> replica_labels, slo::TimeRange range,
                          SumsByValue& by_value, RequestCounts& counts) {
  auto answer = ask({query, range.to, range.from + slo::kMinute, slo::kMinute});
  if (!answer.ok()) return answer.status();
  if (answer->size() > kMostSeries)
    return absl::ResourceExhaustedError(
        fmt::format("a query gives {} series, and the limit is {}", answer->size(), kMostSeries));
  // No traffic makes a ratio NaN, and that minute is known.
  for (const auto& [labels, points] : *answer) {
    ValueSums* const sums = by_value.For(labels);
    if (sums == nullptr) break;
    sums->has_total |= is_ratio || side == &ValueSums::total;
    for (const auto& point : points) (sums->*side).NoteKnown(point.time);
    counts.samples += points.size();
  }
  RequestCounts::Match& match = counts.matches.emplace_back(RequestCounts::Match{query});
  for (const Counter& series : JoinReplicas(*std::move(answer), replica_labels)) {
    ValueSums* const sums = by_value.For(series.labels);
    if (sums == nullptr) break;
    double sum = 0;
    for (const auto& [time, value] : series.points) {
      const double amount =
          is_ratio ? std::clamp(value, 0.0, 1.0) : std::max(value, 0.0) * ToSeconds(slo::kMinute);
      (sums->*side).Add(time, amount);
      if (is_ratio) sums->total.Add(time, 1);
      sum += amount;
    }
    match.series.emplace_back(series.labels,
                              is_ratio ? sum / static_cast<double>(series.points.size()) : sum);
  }
  return absl::OkStatus();
}

absl::StatusOr<RequestCounts> Estimate(const prober::AskPrometheus& ask,
                                       const config::RequestSlo& slo,
                                       std::span<const std::string> replica_labels,
                                       slo::TimeRange range) {
  const auto& events = std::get<config::EstimatedEvents>(slo.events);
  const bool is_ratio = events.total.empty();
  RequestCounts counts = {.lacking = is_ratio ? events.part : events.total};
  SumsByValue by_value(slo, range);
  absl::Status status;
  if (!is_ratio)
    status = AddEstimates(ask, events.total, &ValueSums::total, false, replica_labels, range,
                          by_value, counts);
  if (status.ok())
    status = AddEstimates(ask, events.part, &ValueSums::part, is_ratio, replica_labels, range,
                          by_value, counts);
  const auto count = [&](const ValueSums& sums,
                         size_t minute) -> std::optional<std::pair<double, double>> {
    const bool needs_part = is_ratio || events.part_is_good;
    if ((!is_ratio && !sums.total.known(minute)) || (needs_part && !sums.part.known(minute)))
      return std::nullopt;
    const double scale =
        is_ratio && sums.total.events(minute) > 0 ? kEventsForRatio / sums.total.events(minute) : 1;
    const double total = scale * sums.total.events(minute);
    const double part = scale * sums.part.events(minute);
    return std::pair(total, events.part_is_good ? total - part : part);
  };
  if (status.ok()) status = by_value.Finish(count, counts);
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
  return Estimate(ask, slo, replica_labels, range);
}

}  // namespace sloprobe::monitor
