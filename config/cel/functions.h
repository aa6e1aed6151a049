#ifndef SLOPROBE_CONFIG_CEL_FUNCTIONS_H_
#define SLOPROBE_CONFIG_CEL_FUNCTIONS_H_

#include <cstddef>
#include <string_view>

#include "config/cel/value.h"
#include "config/cel/workspace.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace sloprobe::config::cel {

// An operator or a standard function. No operand is an Error, and a receiver is the first operand.
struct Function {
  enum class Style { kGlobal, kMethod, kEither };

  std::string_view name;
  // One of these two is set.
  Value (*unary)(Workspace&, const Value&) = nullptr;
  Value (*binary)(Workspace&, const Value&, const Value&) = nullptr;
  Style style = Style::kGlobal;
};

// Null if there is none.
const Function* FindFunction(std::string_view name, size_t operands, bool method);

// `text.matches(pattern)`.
Value Search(Workspace& workspace, const Value& text, const re2::RE2& pattern);

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_FUNCTIONS_H_
