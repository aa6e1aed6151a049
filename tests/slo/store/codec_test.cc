#include <gtest/gtest.h>

#include <string>

#include "slo/store/bytes.h"
#include "slo/store/past_codec.h"
#include "slo/store/rules_codec.h"
#include "tests/slo/simulation.h"

namespace sloprobe::slo {
namespace {

std::string Mangle(std::string bytes, Dice& dice) {
  for (int64_t left = 1 + dice.Below(3); left > 0; --left) {
    const auto place = static_cast<size_t>(dice.Below(static_cast<int64_t>(bytes.size())));
    if (dice.Percent(70)) {
      bytes[place] = static_cast<char>(dice.Below(256));
    } else {
      bytes.insert(place, static_cast<size_t>(dice.Below(9)), '\xff');
    }
  }
  return bytes;
}

TEST(Codec, ASealNoticesAnyChangedByteAndAnotherKey) {
  const std::string sealed = Seal("key", "bytes");
  EXPECT_EQ(Unseal("key", sealed), "bytes");
  EXPECT_EQ(Unseal("kez", sealed), std::nullopt);
  for (size_t i = 0; i < sealed.size(); ++i) {
    std::string changed = sealed;
    changed[i] ^= 1;
    EXPECT_EQ(Unseal("key", changed), std::nullopt);
    EXPECT_EQ(Unseal("key", sealed.substr(0, i)), std::nullopt);
  }
}

// The sanitizers and the library's assertions watch the use of whatever is accepted.
TEST(Codec, MangledBytesAreRefusedOrGiveAHistoryThatWorks) {
  Dice dice(1);
  History original("t");
  original.Configure(RulesOf({.latency = LatencyObjective{1s}}, 10s, {}, {{"a", "b"}}), {});
  SimulatedTarget target = {original};
  for (int i = 0; i < 9; ++i) target.ProbeFor(10s * (1 + dice.Below(9)), i % 2 == 1);
  ByteWriter rules;
  WriteRules(original.rules(), rules);
  const std::string change = EncodeChange(original.past(), {}, PastMark::Of(original.past()));

  int accepted = 0;
  for (int i = 0; i < 2000; ++i) {
    const std::string rules_bytes = i % 2 == 0 ? Mangle(rules.bytes(), dice) : rules.bytes();
    ByteReader in(rules_bytes);
    PolicyPool policies;
    const Rules read = ReadRules(in, policies);
    Past past;
    if (!in.finished() || !ApplyChange(i % 2 == 0 ? change : Mangle(change, dice), past)) continue;
    ++accepted;
    History history("t", read, past);
    history.Record({target.next, 10s, i % 4 < 2});
    const Figures figures = history.Read(target.next).slos[0];
    EXPECT_TRUE(figures.coverage >= 0 && figures.coverage <= 1 && figures.budget_remaining <= 1);
  }
  EXPECT_GT(accepted, 50);
  EXPECT_LT(accepted, 1500);

  for (size_t size = 0; size < change.size(); ++size) {
    Past past;
    EXPECT_FALSE(ApplyChange(change.substr(0, size), past)) << size;
  }
}

}  // namespace
}  // namespace sloprobe::slo
