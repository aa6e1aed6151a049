#ifndef SLOPROBE_BASE_UTF8_H_
#define SLOPROBE_BASE_UTF8_H_

#include <cstdint>
#include <string>

namespace sloprobe {

// A surrogate comes out as invalid UTF-8.
inline void AppendCodePoint(uint32_t code, std::string& text) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>(0xFF80 >> trailing | code >> 6 * trailing);
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_UTF8_H_
