#ifndef SLOPROBE_BASE_TEXT_H_
#define SLOPROBE_BASE_TEXT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sloprobe {

// Removes ASCII white space and no-break spaces from both ends.
std::string_view Trim(std::string_view text);

// Case functions know only ASCII.
std::string ToLower(std::string_view text);
bool EqualsIgnoreCase(std::string_view a, std::string_view b);

// Keeps empty pieces. The views point into `text`.
std::vector<std::string_view> Split(std::string_view text, char separator);
// The pieces between runs of ASCII white space. The views point into `text`.
std::vector<std::string_view> Words(std::string_view text);

// Decimal, and the whole of `text`.
std::optional<int64_t> ParseInteger(std::string_view text);
// Finite, and the whole of `text`.
std::optional<double> ParseNumber(std::string_view text);

// The offset of the first byte that is not valid UTF-8, or npos.
size_t FindInvalidUtf8(std::string_view text);
// Replaces each invalid byte with U+FFFD.
std::string ToValidUtf8(std::string_view text);

// Writes each of U+0080 to U+009F, which terminals obey, as \u0080 and so on. JSON stays JSON.
std::string EscapeC1Controls(std::string_view text);

// A JSON string literal. It is one line of valid UTF-8 with no control character, so it also
// suits logs, terminals and error messages.
std::string Quote(std::string_view text);

// Valid UTF-8 that stays text in an element or a quoted attribute, of HTML or SVG.
std::string EscapeHtml(std::string_view text);

// Decodes %XX, and leaves a malformed escape as it is.
std::string PercentDecode(std::string_view text);
// Escapes all but letters, digits and "-._~".
std::string PercentEncode(std::string_view text);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_TEXT_H_
