#ifndef SLOPROBE_EXPORTER_SERVER_ANSWER_BUDGET_H_
#define SLOPROBE_EXPORTER_SERVER_ANSWER_BUDGET_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"

namespace sloprobe::exporter {

inline constexpr size_t kLargeAnswerBytes = 256 << 10;

// An answer that stays in memory until its client has read it.
struct LargeAnswer {
  uint64_t client = 0;
  size_t bytes = 0;
  std::optional<SteadyTime> stalled_since;
};

// The clients to hang up on so that one more answer fits: as few as possible, of those that have
// stopped reading. Absent if that would not make the room.
std::optional<std::vector<uint64_t>> AnswersToDrop(std::vector<LargeAnswer> held, size_t new_bytes,
                                                   SteadyTime now);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_ANSWER_BUDGET_H_
