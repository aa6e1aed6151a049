#include "config/promql/counter_sum.h"

#include <chrono>
#include <utility>

#include "config/promql/bucket_bounds.h"

namespace sloprobe::config::promql {
namespace {

// Each term is a query of its own, every minute.
constexpr size_t kMostTerms = 16;

// Whether `query` is `left SIGN right`, with no modifier but `on` or `ignoring`.
bool IsOperation(const Expression& query, std::string_view sign) {
  return query.Is(Expression::Kind::kOperator, sign) && query.operands.size() == 2 &&
         !query.modified;
}

// The value of `vector(1)`, or of `0 * anything`.
std::optional<double> ConstantOf(const Expression& query) {
  const std::vector<Expression>& operands = query.operands;
  if (query.Is(Expression::Kind::kCall, "vector") && operands.size() == 1 &&
      operands[0].kind == Expression::Kind::kNumber) {
    return operands[0].number;
  }
  if (IsOperation(query, "*") && (operands[0].IsNumber(0) || operands[1].IsNumber(0))) return 0;
  return std::nullopt;
}

// `query` without `> 0` and the like, and without `or vector(N)` where N is 0 or `also_idle`.
const Expression& Unguarded(const Expression& query, double also_idle) {
  const std::vector<Expression>& operands = query.operands;
  bool guard = false;
  if (IsOperation(query, ">") || IsOperation(query, ">=") || IsOperation(query, "!=") ||
      (query.Is(Expression::Kind::kCall, "clamp_min") && operands.size() == 2)) {
    guard = operands[1].IsNumber(0);
  } else if (IsOperation(query, "or")) {
    const std::optional<double> constant = ConstantOf(operands[1]);
    guard = constant == 0 || constant == also_idle;
  }
  return guard ? Unguarded(operands[0], also_idle) : query;
}

std::optional<CounterSum> AsRate(const Expression& call) {
  if (call.operands.size() != 1) return std::nullopt;
  const Expression& counter = call.operands[0];
  if (counter.kind != Expression::Kind::kSelector || !counter.range || counter.modified) {
    return std::nullopt;
  }
  CounterSum sum = {{{WithAnyBoundSpelling(counter.selector)}}, std::chrono::seconds(1)};
  if (call.name == "increase") sum.per = *counter.range;
  if (call.name != "increase" && call.name != "rate" && call.name != "irate") return std::nullopt;
  return sum;
}

}  // namespace

std::optional<CounterSum> AsCounterSum(const Expression& query) {
  const Expression& bare = Unguarded(query, 0);
  if (bare.kind == Expression::Kind::kCall) return AsRate(bare);
  if (bare.Is(Expression::Kind::kAggregation, "sum") && bare.operands.size() == 1) {
    return AsCounterSum(bare.operands[0]);
  }
  if (!IsOperation(bare, "+") && !IsOperation(bare, "-")) return std::nullopt;
  std::optional<CounterSum> sum = AsCounterSum(bare.operands[0]);
  const std::optional<CounterSum> right = AsCounterSum(bare.operands[1]);
  if (!sum || !right || sum->per != right->per) return std::nullopt;
  if (bare.name == "-") {
    sum->terms = Difference(std::move(sum->terms), right->terms);
  } else {
    sum->terms.insert(sum->terms.end(), right->terms.begin(), right->terms.end());
  }
  if (sum->terms.size() > kMostTerms) return std::nullopt;
  return sum;
}

std::optional<CountedEvents> AsCountedEvents(const Expression& part, const Expression& total,
                                             bool part_is_good) {
  const std::optional<CounterSum> some = AsCounterSum(part);
  // A divisor may also end in `or vector(1)`.
  const std::optional<CounterSum> all = AsCounterSum(Unguarded(total, 1));
  if (!some || !all || some->per != all->per) return std::nullopt;
  return CountedEvents{all->terms,
                       part_is_good ? Difference(all->terms, some->terms) : some->terms};
}

std::optional<CountedEvents> AsCountedEvents(const Expression& ratio, bool ratio_is_good) {
  const Expression& bare = Unguarded(ratio, ratio_is_good ? 1 : 0);
  if (IsOperation(bare, "-") && bare.operands[0].IsNumber(1)) {
    return AsCountedEvents(bare.operands[1], !ratio_is_good);
  }
  if (!IsOperation(bare, "/")) return std::nullopt;
  return AsCountedEvents(bare.operands[0], bare.operands[1], ratio_is_good);
}

std::vector<CounterTerm> Difference(std::vector<CounterTerm> terms,
                                    const std::vector<CounterTerm>& others) {
  terms.reserve(terms.size() + others.size());
  for (const CounterTerm& other : others) terms.push_back({other.selector, !other.subtracted});
  return terms;
}

}  // namespace sloprobe::config::promql
