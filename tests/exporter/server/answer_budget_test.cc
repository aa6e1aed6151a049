#include "exporter/server/answer_budget.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace sloprobe::exporter {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

// Client n has read nothing for `pauses[n]` milliseconds, and every answer is of one size.
std::optional<std::vector<uint64_t>> DroppedAmong(const std::vector<int>& pauses, size_t mib) {
  const SteadyTime now = SteadyTime() + std::chrono::hours(1);
  std::vector<LargeAnswer> held;
  for (const int pause : pauses) {
    held.push_back({held.size(), mib << 20});
    if (pause > 0) held.back().stalled_since = now - Millis(pause);
  }
  return AnswersToDrop(held, mib << 20, now);
}

TEST(AnswerBudget, DropsNobodyWhileThereIsRoom) {
  EXPECT_THAT(DroppedAmong({9000, 9000, 9000, 9000, 9000, 9000, 9000}, 8), Optional(IsEmpty()));
  EXPECT_THAT(DroppedAmong({9000, 9000, 9000}, 500), Optional(IsEmpty()));
}

TEST(AnswerBudget, DropsThoseThatStoppedReadingFirst) {
  EXPECT_THAT(DroppedAmong({0, 2000, 9000, 1000, 0, 0, 0, 0}, 8), Optional(ElementsAre(2)));
  EXPECT_THAT(DroppedAmong({0, 1000, 9000, 0, 0}, 500), Optional(ElementsAre(2, 1)));
}

TEST(AnswerBudget, NeverDropsAClientThatIsReading) {
  EXPECT_EQ(DroppedAmong({0, 999, 0, 0}, 500), std::nullopt);
  EXPECT_EQ(DroppedAmong({0, 9000, 0, 0, 0}, 500), std::nullopt);
}

}  // namespace
}  // namespace sloprobe::exporter
