#ifndef SLOPROBE_SLO_STORE_BYTES_H_
#define SLOPROBE_SLO_STORE_BYTES_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

// The numbers of the run encoding and of format 1, and the checksum of every row.
namespace sloprobe::slo {

// What a stored value may hold. Arithmetic on anything within these cannot overflow.
inline constexpr int64_t kFarthestStoredTime = int64_t{1} << 48;
inline constexpr Millis kLongestStoredSpan = std::chrono::years(200);

class ByteWriter {
 public:
  void Number(uint64_t value);
  void Signed(int64_t value) { Number(value < 0 ? -2 * value - 1 : 2 * value); }
  void Time(WallTime time) { Signed(time.time_since_epoch().count()); }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// Reads what a ByteWriter wrote, or anything else: it trusts nothing. After a read that fails or is
// out of bounds, each read gives the least value allowed, so a caller need check only at the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  int64_t Number(int64_t least, int64_t most);
  bool Flag() { return Number(0, 1) == 1; }
  // The length of a list whose items take a byte or more.
  int64_t Count() { return Number(0, static_cast<int64_t>(rest_.size())); }
  int64_t Signed(int64_t farthest);
  Millis Span(Millis least = Millis(0));
  WallTime Time() { return WallTime(Millis(Signed(kFarthestStoredTime))); }
  std::optional<WallTime> OptionalTime();
  // Points into the bytes.
  std::string_view Text();

  void Fail();
  bool ok() const { return ok_; }
  bool exhausted() const { return rest_.empty(); }
  bool finished() const { return ok() && exhausted(); }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

// Adds a checksum of `key` and `bytes`, since SQLite does not notice damage inside a value.
std::string Seal(std::string_view key, std::string bytes);
// The bytes that were sealed with `key`, unless they have changed.
std::optional<std::string_view> Unseal(std::string_view key, std::string_view sealed);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_BYTES_H_
