#ifndef SLOPROBE_CONFIG_CEL_LEXER_H_
#define SLOPROBE_CONFIG_CEL_LEXER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace sloprobe::config::cel {

struct Token {
  enum class Kind { kEnd, kSymbol, kName, kQuotedName, kInt, kUint, kDouble, kString, kBytes };

  Kind kind = Kind::kEnd;
  std::string text;  // Without quotes, escapes or the `u` of a uint.
  size_t offset = 0;
};

// The last token is kEnd. `in` is a symbol; the sign of a number is a token of its own.
absl::StatusOr<std::vector<Token>> Tokenize(std::string_view source);

// An InvalidArgument status that gives the line and column of `offset`.
absl::Status ErrorAt(std::string_view source, size_t offset, std::string_view problem);

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_LEXER_H_
