#ifndef SLOPROBE_CONFIG_PROMQL_RESULT_LABELS_H_
#define SLOPROBE_CONFIG_PROMQL_RESULT_LABELS_H_

#include <optional>
#include <string>
#include <vector>

#include "config/promql/parser.h"

namespace sloprobe::config::promql {

// The labels that tell the series of the result apart, in the query's order. Nothing if the query
// does not say, as when it has no aggregation or uses `without`.
std::optional<std::vector<std::string>> ResultLabels(const Expression& query);

}  // namespace sloprobe::config::promql

#endif  // SLOPROBE_CONFIG_PROMQL_RESULT_LABELS_H_
