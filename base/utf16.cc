#include "base/utf16.h"

#include "base/utf8.h"

namespace sloprobe {

std::optional<uint32_t> JoinSurrogates(uint32_t high, uint32_t low) {
  if (high >> 10 != 0x36 || low >> 10 != 0x37) return std::nullopt;
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}

std::optional<std::string> DecodeUtf16(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  const bool big_endian = bytes.starts_with("\xFE\xFF") || bytes[0] == '\0';
  if (!big_endian && !bytes.starts_with("\xFF\xFE") && bytes[1] != '\0') return std::nullopt;

  const auto unit_at = [&](size_t i) -> uint32_t {
    if (i + 1 >= bytes.size()) return 0xD800;
    return static_cast<uint8_t>(bytes[big_endian ? i : i + 1]) << 8 |
           static_cast<uint8_t>(bytes[big_endian ? i + 1 : i]);
  };
  std::string text;
  for (size_t i = unit_at(0) == 0xFEFF ? 2 : 0; i < bytes.size(); i += 2) {
    const std::optional<uint32_t> joined = JoinSurrogates(unit_at(i), unit_at(i + 2));
    AppendCodePoint(joined.value_or(unit_at(i)), text);
    if (joined) i += 2;
  }
  return text;
}

}  // namespace sloprobe
