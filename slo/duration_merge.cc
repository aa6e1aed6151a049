#include "slo/duration_merge.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

namespace sloprobe::slo {
namespace {

// What is left of `offered` without `weight` times `own`, thinned evenly to `most` durations.
DurationHistogram Excess(const DurationHistogram& offered, const DurationHistogram& own,
                         double weight, double most) {
  std::vector<double> left;
  left.reserve(offered.counts.size());
  int bucket = offered.first_bucket;
  for (const uint32_t count : offered.counts) {
    left.push_back(std::max(count - weight * own.CountIn(bucket++), 0.0));
  }
  const double total = std::accumulate(left.begin(), left.end(), 0.0);
  const double share = total > most ? most / total : 1;
  DurationHistogram excess;
  bucket = offered.first_bucket;
  double owed = 0.5;  // Carried from bucket to bucket, so that small counts do not all vanish.
  for (const double count : left) {
    owed += count * share;
    excess.Add(bucket++, static_cast<uint32_t>(owed));
    owed -= std::floor(owed);
  }
  return excess;
}

int64_t CountGood(const TimeLedger& verdicts, TimeRange range) {
  int64_t count = 0;
  for (const VerdictRun& run : verdicts.Runs(range)) count += run.good ? run.count : 0;
  return count;
}

}  // namespace

DurationLog DurationsOfAdded(const DurationLog& own, const DurationLog& offered,
                             const TimeLedger& offered_verdicts, const TimeLedger& added) {
  const TimeLedger quick_added = added.ForManyQuestions();
  const TimeLedger quick_offered = offered_verdicts.ForManyQuestions();
  DurationLog taken;
  for (const auto& [range, histogram] : offered.periods()) {
    const auto new_verdicts = static_cast<double>(CountGood(quick_added, range));
    if (new_verdicts == 0) continue;
    const auto all = static_cast<double>(histogram.Total());
    const double wanted = all * new_verdicts / static_cast<double>(CountGood(quick_offered, range));
    // The others are of time that both have, and are taken to be like ours.
    const DurationHistogram ours = own.Around(range).histogram;
    const double weight = (all - wanted) / std::max(static_cast<double>(ours.Total()), 1.0);
    taken.Add({range, Excess(histogram, ours, weight, wanted)});
  }
  return taken;
}

DurationLog MissingDurations(const DurationLog& own, const DurationLog& offered,
                             const TimeLedger& verdicts) {
  // Hours are compared by the day wherever either side has a day.
  DurationLog alike;
  for (const auto& [range, histogram] : offered.periods()) {
    alike.Add({own.Around(range).range.Joined(offered.Around(range).range), histogram});
  }
  const TimeLedger quick_verdicts = verdicts.ForManyQuestions();
  DurationLog taken;
  for (const auto& [range, histogram] : alike.periods()) {
    const DurationHistogram ours = own.Around(range).histogram;
    const int64_t missing = CountGood(quick_verdicts, range) - ours.Total();
    if (missing > 0) taken.Add({range, Excess(histogram, ours, 1, static_cast<double>(missing))});
  }
  return taken;
}

}  // namespace sloprobe::slo
