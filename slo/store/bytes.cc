#include "slo/store/bytes.h"

#include <zlib.h>

#include <algorithm>

namespace sloprobe::slo {
namespace {

constexpr size_t kChecksumBytes = 4;

std::string Checksum(std::string_view key, std::string_view bytes) {
  uLong crc = 0;
  for (const std::string_view part : {key, bytes}) {
    if (!part.empty()) crc = crc32_z(crc, reinterpret_cast<const Bytef*>(part.data()), part.size());
  }
  std::string checksum;
  for (size_t i = 0; i < kChecksumBytes; ++i) checksum += static_cast<char>(crc >> 8 * i);
  return checksum;
}

}  // namespace

void ByteWriter::Number(uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
}

int64_t ByteReader::Number(int64_t least, int64_t most) {
  int64_t value = 0;
  for (int shift = 0; shift < 63 && !rest_.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    value |= int64_t{byte & 0x7f} << shift;
    if (byte >= 0x80) continue;
    if (value >= least && value <= most) return value;
    break;
  }
  Fail();
  return least;
}

Millis ByteReader::Span(Millis least) {
  return Millis(Number(least.count(), kLongestStoredSpan.count()));
}

int64_t ByteReader::Signed(int64_t farthest) {
  const int64_t folded = Number(0, 2 * farthest);
  return folded % 2 == 0 ? folded / 2 : -folded / 2 - 1;
}

std::optional<WallTime> ByteReader::OptionalTime() {
  if (!Flag()) return std::nullopt;
  return Time();
}

std::string_view ByteReader::Text() {
  const auto size = static_cast<size_t>(Count());
  if (size > rest_.size()) Fail();
  const std::string_view text = rest_.substr(0, size);
  rest_.remove_prefix(text.size());
  return text;
}

void ByteReader::Fail() {
  ok_ = false;
  rest_ = {};
}

std::string Seal(std::string_view key, std::string bytes) {
  bytes += Checksum(key, bytes);
  return bytes;
}

std::optional<std::string_view> Unseal(std::string_view key, std::string_view sealed) {
  const std::string_view bytes =
      sealed.substr(0, sealed.size() - std::min(sealed.size(), kChecksumBytes));
  if (sealed.substr(bytes.size()) != Checksum(key, bytes)) return std::nullopt;
  return bytes;
}

}  // namespace sloprobe::slo
