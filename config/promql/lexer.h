#ifndef SLOPROBE_CONFIG_PROMQL_LEXER_H_
#define SLOPROBE_CONFIG_PROMQL_LEXER_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace sloprobe::config::promql {

struct Token {
  // A number may be a duration, and its text is not checked.
  enum class Kind { kName, kNumber, kString, kSign, kEnd };

  Kind kind = Kind::kEnd;
  std::string text;  // A string has lost its quotes and escapes.
  size_t begin = 0;  // Where it is in the query.
  size_t end = 0;
};

// The last token is the end.
absl::StatusOr<std::vector<Token>> Tokenize(std::string_view query);

// An error that shows the part of `query` that starts at `offset`.
absl::Status SyntaxError(std::string_view query, size_t offset, std::string_view message);

}  // namespace sloprobe::config::promql

#endif  // SLOPROBE_CONFIG_PROMQL_LEXER_H_
