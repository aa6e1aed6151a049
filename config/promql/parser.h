#ifndef SLOPROBE_CONFIG_PROMQL_PARSER_H_
#define SLOPROBE_CONFIG_PROMQL_PARSER_H_

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/time.h"
#include "config/promql/selector.h"

// The syntax of PromQL, as Prometheus 2 and 3 have it. Functions and their types are left to the
// server, which may know more of them than Prometheus does.

namespace sloprobe::config::promql {

inline constexpr size_t kLongestQuery = 16 << 10;
inline constexpr int kDeepestQuery = 64;

// A query or a part of one. Parentheses leave no trace.
struct Expression {
  enum class Kind { kNumber, kString, kSelector, kSubquery, kCall, kAggregation, kOperator };
  // What `labels` are: those after `by` or `on`, or those after `without` or `ignoring`.
  enum class Grouping { kNone, kOnly, kAllBut };

  bool Is(Kind of_kind, std::string_view called) const { return kind == of_kind && name == called; }
  bool IsNumber(double value) const { return kind == Kind::kNumber && number == value; }

  Kind kind = Kind::kNumber;
  std::string name;  // Of a function, an aggregation or an operator. A minus may have one operand.
  std::vector<Expression> operands;
  double number = 0;
  Selector selector;
  size_t begin = 0;  // Where the selector is in the query, without its range.
  size_t end = 0;
  std::optional<Duration> range;  // Zero if it is given as a calculation.
  Grouping grouping = Grouping::kNone;
  std::vector<std::string> labels;
  bool modified = false;      // By offset, @, bool, group_left or the like.
  bool groups_right = false;  // So the result has the labels of the right operand.
  int depth = 1;
};

absl::StatusOr<Expression> Parse(std::string_view query);

// In the order of the query.
std::vector<const Expression*> SelectorsIn(const Expression& expression);

// `query` with the text that `rewrite` gives for each selector. `parsed` is what Parse gave for it.
std::string ReplaceSelectors(std::string_view query, const Expression& parsed,
                             const std::function<std::string(const Selector&)>& rewrite);

}  // namespace sloprobe::config::promql

#endif  // SLOPROBE_CONFIG_PROMQL_PARSER_H_
