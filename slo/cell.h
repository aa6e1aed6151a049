#ifndef SLOPROBE_SLO_CELL_H_
#define SLOPROBE_SLO_CELL_H_

#include <algorithm>
#include <bit>
#include <cstdint>

namespace sloprobe::slo {

enum class Verdict : uint32_t { kUnknown, kGood, kBad, kScaledToZero, kStarting, kMembersExcluded };

// The verdicts of consecutive places on a grid, in four bytes: either many that are the same, or a
// few that are spelled out at two bits each. Idle ones need three, so they are never spelled out.
class Cell {
 public:
  static constexpr int64_t kMostSame = (1 << 25) - 1;
  static constexpr int64_t kMostSpelled = 14;

  // Takes as many as fit of `count` more places, and says how many. It refuses only once it holds
  // kMostSpelled or more, or where idle time begins or ends.
  int64_t Add(Verdict verdict, int64_t count) {
    const int64_t held = size();
    if (held == 0 || (!spelled() && verdict == At(0))) {
      count = std::min(count, kMostSame - held);
      bits_ = kSameTag << kTagShift | static_cast<uint32_t>(held + count) << 3 |
              static_cast<uint32_t>(verdict);
      return count;
    }
    if (held >= kMostSpelled || IsIdle(verdict) || idle()) return 0;
    count = std::min(count, kMostSpelled - held);
    const uint32_t before = spelled() ? bits_ & Places(held) : Repeat(At(0), held);
    bits_ = static_cast<uint32_t>(held + count) << kTagShift | Repeat(verdict, count) << 2 * held |
            before;
    return count;
  }

  int64_t size() const { return spelled() ? bits_ >> kTagShift : bits_ >> 3 & kMostSame; }
  bool idle() const { return !spelled() && IsIdle(At(0)); }

  Verdict At(int64_t place) const {
    return static_cast<Verdict>(spelled() ? bits_ >> 2 * place & 3 : bits_ & 7);
  }

  // How many places from `place` on share its verdict without a break.
  int64_t StretchAt(int64_t place) const {
    if (!spelled()) return size() - place;
    const uint32_t differing = bits_ >> 2 * place ^ Repeat(At(place), kMostSpelled);
    return std::min<int64_t>(std::countr_zero(differing) / 2, size() - place);
  }

  // How many places in [from, to) have `verdict`, which is good or bad.
  int64_t Count(Verdict verdict, int64_t from, int64_t to) const {
    if (!spelled()) return At(0) == verdict ? to - from : 0;
    return std::popcount(bits_ & Repeat(verdict, to) & ~Places(from));
  }

 private:
  // The top four bits are the number of places spelled out below them, or else kSameTag, and then
  // the rest are a count and a verdict.
  static constexpr int kTagShift = 28;
  static constexpr uint32_t kSameTag = 15;

  static bool IsIdle(Verdict verdict) { return verdict > Verdict::kBad; }
  static uint32_t Places(int64_t count) { return (uint32_t{1} << 2 * count) - 1; }
  static uint32_t Repeat(Verdict verdict, int64_t count) {
    return 0x5555'5555 * static_cast<uint32_t>(verdict) & Places(count);
  }

  bool spelled() const { return bits_ >> kTagShift != kSameTag; }

  uint32_t bits_ = 0;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_CELL_H_
