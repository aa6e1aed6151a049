#ifndef SLOPROBE_BASE_HTTP_TEXT_H_
#define SLOPROBE_BASE_HTTP_TEXT_H_

#include <string_view>

namespace sloprobe {

// What an HTTP token may hold beside letters and digits.
inline constexpr std::string_view kHttpTokenPunctuation = "!#$%&'*+-.^_`|~";

// Whether `text` can be a header's name or a method.
bool IsHttpToken(std::string_view text);

// Whether `text` can be a header's value: it has no control character but tabs.
bool IsHeaderValue(std::string_view text);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_HTTP_TEXT_H_
