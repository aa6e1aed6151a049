#include "monitor/requests/counter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/label_filter.h"
#include "base/text.h"
#include "slo/minute_count.h"

namespace sloprobe::monitor {
namespace {

using SamplePoint = prober::TimeSeries::Point;

// The samples of one scrape may be stamped this far apart.
constexpr Millis kWithinOneScrape{250};

// Those in `range`.
std::span<const SamplePoint> PointsIn(std::span<const SamplePoint> points, slo::TimeRange range) {
  const auto first = std::ranges::lower_bound(points, range.from, {}, &SamplePoint::time);
  return {first, std::ranges::lower_bound(first, points.end(), range.to, {}, &SamplePoint::time)};
}

void StandIn(std::vector<SamplePoint> replica, Counter& counter) {
  counter.first_seen = std::min(counter.first_seen, replica.front().time);
  std::erase_if(replica, [&](const SamplePoint& point) {
    return !PointsIn(counter.points, {point.time - slo::kMinute, point.time + slo::kMinute})
                .empty();
  });
  counter.points.insert(counter.points.end(), replica.begin(), replica.end());
  std::ranges::sort(counter.points, {}, &SamplePoint::time);
}

std::pair<std::string, std::string> ScrapeTargetOf(const Labels& labels) {
  return {std::string(ValueOf(labels, "job")), std::string(ValueOf(labels, "instance"))};
}

}  // namespace

Labels IdentityOf(Labels labels, std::span<const std::string> replica_labels) {
  for (const std::string& name : replica_labels) labels.erase(name);
  if (const std::optional<double> bound = ParseNumber(ValueOf(labels, "le")))
    labels["le"] = fmt::format("{}", *bound);
  return labels;
}

std::vector<Counter> JoinReplicas(std::vector<prober::TimeSeries> series,
                                  std::span<const std::string> replica_labels) {
  std::ranges::sort(series, {}, &prober::TimeSeries::labels);
  std::vector<Counter> counters;
  std::map<Labels, size_t> places;
  for (auto& [labels, points] : series) {
    // VictoriaMetrics gives out the marker of a series' end, which Prometheus keeps to itself.
    std::erase_if(points, [](const SamplePoint& point) { return !std::isfinite(point.value); });
    if (points.empty()) continue;
    labels = IdentityOf(std::move(labels), replica_labels);
    if (const auto [place, is_new] = places.try_emplace(labels, counters.size()); is_new) {
      const WallTime first = points.front().time;
      counters.push_back({std::move(labels), std::move(points), first});
    } else {
      StandIn(std::move(points), counters[place->second]);
    }
  }
  return counters;
}

ScrapeLog::ScrapeLog(std::vector<prober::TimeSeries> series) {
  for (prober::TimeSeries& each : series) {
    auto& log = ValueOf(each.labels, "__name__") == "up" ? scrapes_ : starts_;
    log[ScrapeTargetOf(each.labels)].push_back(std::move(each));
  }
}

// Only a series that was there at that time is of its target: another pod may have had the address
// before, or the same one other labels.
std::vector<std::span<const SamplePoint>> ScrapeLog::OfTarget(const Log& log, const Labels& series,
                                                              WallTime time) {
  const auto found = log.find(ScrapeTargetOf(series));
  if (found == log.end()) return {};
  std::vector<std::span<const SamplePoint>> all;
  std::vector<std::span<const SamplePoint>> present;
  for (const prober::TimeSeries& each : found->second) {
    all.emplace_back(each.points);
    if (!PointsIn(each.points, {time - kWithinOneScrape, time + kWithinOneScrape}).empty())
      present.emplace_back(each.points);
  }
  return present.empty() ? all : present;
}

bool ScrapeLog::WasScraped(const Labels& series, WallTime since, WallTime time) const {
  const slo::TimeRange before = {std::max(since, time - kStaleAfter), time - kWithinOneScrape};
  return std::ranges::any_of(
      OfTarget(scrapes_, series, time), [&](std::span<const SamplePoint> up) {
        return std::ranges::count(PointsIn(up, before), 1, &SamplePoint::value) > 0;
      });
}

std::optional<WallTime> ScrapeLog::StartOfProcess(const Labels& series, WallTime time) const {
  for (const std::span<const SamplePoint> starts : OfTarget(starts_, series, time)) {
    const std::span<const SamplePoint> since =
        PointsIn(starts, {time - kWithinOneScrape, time + slo::kMinute});
    if (since.empty() || !std::isfinite(since.front().value)) continue;
    return WallTime(
        Millis(std::llround(1000 * std::clamp(since.front().value, 0.0, ToUnixSeconds(time)))));
  }
  return std::nullopt;
}

bool ScrapeLog::BeganAtZero(const Counter& counter) const {
  const WallTime born = counter.first_seen;
  return WasScraped(counter.labels, slo::kAllTime.from, born) ||
         StartOfProcess(counter.labels, born) >= born - kStaleAfter;
}

std::optional<WallTime> ScrapeLog::RestartBefore(const Labels& series, WallTime time) const {
  const std::optional<WallTime> start = StartOfProcess(series, time);
  return start && WasScraped(series, *start, time) ? start : std::nullopt;
}

MinuteSums::MinuteSums(slo::TimeRange range)
    : range_(range), events_(range.length() / slo::kMinute), known_(events_.size()) {}

double MinuteSums::AddRises(const Counter& counter, double sign) {
  double sum = 0;
  std::optional<double> previous = counter.before;
  for (const auto& [time, value] : counter.points) {
    if (previous && MinuteOf(time)) {
      const double rise = value < *previous ? std::max(value, 0.0) : value - *previous;
      Add(time, sign * rise);
      sum += rise;
    }
    previous = value;
  }
  return sum;
}

void MinuteSums::Add(WallTime sampled, double events) {
  if (const std::optional<size_t> minute = MinuteOf(sampled)) events_[*minute] += events;
}

void MinuteSums::NoteKnown(const Counter& counter) {
  WallTime previous = counter.points.front().time;
  for (const SamplePoint& point : counter.points) {
    NoteKnown(point.time);
    if (point.time - previous > kStaleAfter) previous = point.time;
    for (; previous < point.time; previous += slo::kMinute) NoteKnown(previous);
    previous = point.time;
  }
}

void MinuteSums::NoteKnown(WallTime sampled) {
  if (const std::optional<size_t> minute = MinuteOf(sampled)) known_[*minute] = true;
}

std::optional<size_t> MinuteSums::MinuteOf(WallTime sampled) const {
  if (sampled <= range_.from || sampled > range_.to) return std::nullopt;
  return (sampled - Millis(1) - range_.from) / slo::kMinute;
}

}  // namespace sloprobe::monitor
