#ifndef SLOPROBE_CONFIG_PROMQL_BUCKET_BOUNDS_H_
#define SLOPROBE_CONFIG_PROMQL_BUCKET_BOUNDS_H_

#include <string>
#include <string_view>

#include "config/promql/parser.h"
#include "config/promql/selector.h"

// The label `le` is text, and clients and servers spell one bound in several ways: 1 or 1.0,
// 1000000 or 1e+06. These turn a test for one spelling into a pattern for them all.

namespace sloprobe::config::promql {

Selector WithAnyBoundSpelling(Selector selector);

// `parsed` is what Parse gave for `query`.
std::string WithAnyBoundSpelling(std::string_view query, const Expression& parsed);

}  // namespace sloprobe::config::promql

#endif  // SLOPROBE_CONFIG_PROMQL_BUCKET_BOUNDS_H_
