#include "base/clock.h"

namespace sloprobe {
namespace {

class RealClock final : public Clock {
 public:
  WallTime Now() const override {
    return std::chrono::floor<Millis>(std::chrono::system_clock::now());
  }
  SteadyTime Steady() const override { return std::chrono::steady_clock::now(); }
};

}  // namespace

const Clock& SystemClock() {
  static const RealClock kClock;
  return kClock;
}

}  // namespace sloprobe
