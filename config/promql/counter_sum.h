#ifndef SLOPROBE_CONFIG_PROMQL_COUNTER_SUM_H_
#define SLOPROBE_CONFIG_PROMQL_COUNTER_SUM_H_

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "config/promql/parser.h"
#include "config/request_slo.h"

// Recognises the queries that only add up counters, and so can be counted exactly.

namespace sloprobe::config::promql {

struct CounterSum {
  std::vector<CounterTerm> terms;
  Duration
      per{};  // The query gives events in this much time: a second, or the range of increase().
};

// Nothing unless `query` adds and subtracts rates or increases of counters. It may have guards
// against an empty result or a zero.
std::optional<CounterSum> AsCounterSum(const Expression& query);

// Nothing unless `part` and `total` are such sums, in one unit.
std::optional<CountedEvents> AsCountedEvents(const Expression& part, const Expression& total,
                                             bool part_is_good);
// Nothing unless `ratio` is one such sum over another, or 1 less that.
std::optional<CountedEvents> AsCountedEvents(const Expression& ratio, bool ratio_is_good);

// `terms` less `others`.
std::vector<CounterTerm> Difference(std::vector<CounterTerm> terms,
                                    const std::vector<CounterTerm>& others);

}  // namespace sloprobe::config::promql

#endif  // SLOPROBE_CONFIG_PROMQL_COUNTER_SUM_H_
