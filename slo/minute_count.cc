#include "slo/minute_count.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/store/bytes.h"

namespace sloprobe::slo {
namespace {

// A stretch of consecutive minutes is its start, its length and a unit that divides every count.
// Then comes, for each minute, twice the step of its total, plus one if a bad count follows.
void WriteStretch(std::span<const MinuteCount> minutes, ByteWriter& out) {
  int64_t unit = 0;
  for (const MinuteCount& count : minutes) unit = std::gcd(unit, std::gcd(count.total, count.bad));
  unit = std::max<int64_t>(unit, 1);
  out.Time(minutes.front().minute);
  out.Number(minutes.size());
  out.Number(unit);
  int64_t previous = 0;
  for (const MinuteCount& count : minutes) {
    const int64_t total = count.total / unit;
    out.Signed(2 * (total - std::exchange(previous, total)) + (count.bad != 0 ? 1 : 0));
    if (count.bad != 0) out.Signed(count.bad / unit);
  }
}

void ReadStretch(ByteReader& in, std::vector<MinuteCount>& minutes) {
  WallTime minute = in.Time();
  int64_t left = in.Count();
  const int64_t unit = in.Number(1, MinuteCount::kLargest);
  const int64_t largest = MinuteCount::kLargest / unit;
  const bool in_order = minutes.empty() || minutes.back().minute < minute;
  if (!in_order || minute.time_since_epoch() % kMinute != Millis(0)) in.Fail();
  if (minutes.empty()) minutes.reserve(left);
  for (int64_t total = 0; left > 0 && in.ok(); --left, minute += kMinute) {
    const int64_t step = in.Signed(4 * largest + 1);
    total += step >> 1;
    if (std::abs(total) > largest) in.Fail();
    minutes.push_back({minute, total * unit, step % 2 != 0 ? in.Signed(largest) * unit : 0});
  }
}

}  // namespace

std::span<const MinuteCount> MinutesIn(std::span<const MinuteCount> minutes, TimeRange range) {
  const auto first = std::ranges::lower_bound(minutes, range.from, {}, &MinuteCount::minute);
  return {first,
          std::ranges::lower_bound(first, minutes.end(), range.to, {}, &MinuteCount::minute)};
}

std::vector<TimeRange> TimeOf(std::span<const MinuteCount> minutes) {
  std::vector<TimeRange> time;
  for (const MinuteCount& count : minutes) {
    if (time.empty() || time.back().to != count.minute) time.push_back(count.span());
    time.back().to = count.span().to;
  }
  return time;
}

std::string PackMinutes(std::span<const MinuteCount> minutes) {
  ByteWriter out;
  for (const TimeRange& stretch : TimeOf(minutes)) WriteStretch(MinutesIn(minutes, stretch), out);
  return out.bytes();
}

std::optional<std::vector<MinuteCount>> UnpackMinutes(std::string_view bytes) {
  std::vector<MinuteCount> minutes;
  ByteReader in(bytes);
  while (in.ok() && !in.exhausted()) ReadStretch(in, minutes);
  if (!in.ok()) return std::nullopt;
  return minutes;
}

}  // namespace sloprobe::slo
