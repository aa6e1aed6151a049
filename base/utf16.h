#ifndef SLOPROBE_BASE_UTF16_H_
#define SLOPROBE_BASE_UTF16_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sloprobe {

// The code point of a surrogate pair. Absent if the two are not one.
std::optional<uint32_t> JoinSurrogates(uint32_t high, uint32_t low);

// `bytes` as UTF-8 without a byte order mark, if such a mark or a zero in their first character
// shows them to be UTF-16. A lone surrogate or half a unit comes out as invalid UTF-8.
std::optional<std::string> DecodeUtf16(std::string_view bytes);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_UTF16_H_
