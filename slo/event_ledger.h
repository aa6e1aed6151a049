#ifndef SLOPROBE_SLO_EVENT_LEDGER_H_
#define SLOPROBE_SLO_EVENT_LEDGER_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "slo/ledger.h"
#include "slo/minute_count.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// The ledger that counts events. Its verdicts are whole minutes, each with its good and bad events;
// a minute with none is known all the same.
//
// Consecutive minutes are packed into blocks that carry running sums, so a question about any range
// takes two binary searches and unpacks at most two blocks.
class EventLedger final : public Ledger {
 public:
  // A minute is counted a little after it ends. For this long, the next is awaited and not missed.
  static constexpr Millis kUsualLag = std::chrono::minutes(3);

  // Each takes the place of any count for its own minute.
  void Overwrite(std::span<const MinuteCount> minutes);

  // Forgets the minutes stamped before `time`.
  void Prune(WallTime time);

  // Those of `offered` that are not here as they are.
  std::vector<MinuteCount> Differing(std::span<const MinuteCount> offered) const;
  // Those of `other` that fill a gap here, and the one that ends each such gap: the events of a gap
  // in scraping are in that minute, and would otherwise count twice.
  std::vector<MinuteCount> GainFrom(const EventLedger& other) const;

  Weights Weigh(TimeRange range) const override;
  Millis Covered(TimeRange range) const override;
  Amount BudgetBase(Millis /*span*/, const Weights& weights) const override {
    return weights.total();
  }
  WallTime CountedUntil(WallTime now) const override;
  Millis Coverable(TimeRange range, Millis elapsed) const override;
  std::optional<TimeRange> FirstFrom(WallTime time) const override;
  std::optional<TimeRange> LastBefore(WallTime time) const override;
  std::vector<WallTime> LongGaps(TimeRange range) const override;

  // Those that are stamped in `range`.
  std::vector<MinuteCount> Minutes(TimeRange range = kAllTime) const;
  // All the time that is known, as Unite gives it.
  std::vector<TimeRange> Known() const;

  // The same minutes in smaller blocks: several times the memory, and as much quicker to ask.
  EventLedger ForManyQuestions() const;

  bool empty() const { return blocks_.empty(); }

 private:
  struct Sums {
    int64_t total = 0;
    int64_t bad = 0;
    Millis covered{};
  };

  // No block reaches across a multiple of `block_length_`.
  struct Block {
    TimeRange range;
    Sums before;  // A running one, over the earlier blocks.
    std::string packed;
  };
  using Blocks = std::vector<Block>;

  // The first block that ends after `time`.
  Blocks::const_iterator Find(WallTime time) const;
  // Of the minutes stamped before `time`.
  Sums SumBefore(WallTime time) const;
  // Puts `minutes` in place of all that `range` has. No block may reach across its ends.
  void Replace(TimeRange range, std::span<const MinuteCount> minutes);

  Millis block_length_ = std::chrono::hours(4);
  Blocks blocks_;
  Sums sum_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_EVENT_LEDGER_H_
