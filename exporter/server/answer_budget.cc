#include "exporter/server/answer_budget.h"

#include <algorithm>
#include <chrono>

namespace sloprobe::exporter {
namespace {

constexpr size_t kMaxAnswerBytes = 64 << 20;
// However large the fleet, a pair of Prometheus servers and two people get their answers.
constexpr size_t kAnswersOfAnySize = 4;
// A client that is still reading pauses for less.
constexpr auto kStoppedReading = std::chrono::seconds(1);

}  // namespace

std::optional<std::vector<uint64_t>> AnswersToDrop(std::vector<LargeAnswer> held, size_t new_bytes,
                                                   SteadyTime now) {
  const auto last_read = [now](const LargeAnswer& each) {
    return each.stalled_since.value_or(now);
  };
  std::ranges::sort(held, {}, last_read);
  size_t total = new_bytes;
  for (const LargeAnswer& answer : held) total += answer.bytes;

  std::vector<uint64_t> dropped;
  for (const LargeAnswer& answer : held) {
    if (total <= kMaxAnswerBytes || held.size() - dropped.size() < kAnswersOfAnySize) break;
    if (now - last_read(answer) < kStoppedReading) return std::nullopt;
    dropped.push_back(answer.client);
    total -= answer.bytes;
  }
  return dropped;
}

}  // namespace sloprobe::exporter
