#ifndef SLOPROBE_CONFIG_CEL_EXPRESSION_H_
#define SLOPROBE_CONFIG_CEL_EXPRESSION_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "config/cel/functions.h"
#include "config/cel/value.h"
#include "config/cel/workspace.h"
#include "config/pattern.h"

namespace sloprobe::config::cel {

// A node of the syntax tree. It goes through Parse, then Bind, then Evaluate any number of times.
struct Expression {
  enum class Kind {
    kConstant,  // `constant`
    kString,    // `text`
    kBytes,     // `text`
    kList,      // The operands are its items.
    kMap,       // The operands are keys and values in turn.
    kSelect,    // operands[0].text
    kAnd,
    kOr,
    kConditional,
    // Only before Bind.
    kName,         // `text`
    kCall,         // text(operands...), or an operator
    kMethod,       // operands[0].text(operands...)
    kUnsupported,  // `text` names the feature.
    // Only after Bind.
    kVariable,  // `slot`: 0 is `body`, and each enclosing macro adds one.
    kFunction,  // `function`
    kMatches,   // `pattern`, for one that is a literal
    kHas,       // has(operands[0].text)
    // The macros. operands[0] is the range, and the variable is no longer an operand.
    kAll,
    kExists,
    kExistsOne,
    kFilter,
    kTransform,  // `map`: an optional filter, then the transform
  };

  Kind kind = Kind::kConstant;
  size_t offset = 0;  // In the source.
  std::string text;
  std::vector<Expression> operands;
  int height = 1;
  Value constant;
  size_t slot = 0;
  const Function* function = nullptr;
  std::optional<Pattern> pattern;
};

// Checks only the syntax. The tree is low enough to walk by recursion.
absl::StatusOr<Expression> Parse(std::string_view source);

// Resolves names, functions and macros in place. Fails as Program::Compile does.
absl::Status Bind(std::string_view source, Expression& expression);

// The result means nothing if `workspace` ends up exhausted.
Value Evaluate(Workspace& workspace, const Expression& expression, const Value& body);

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_EXPRESSION_H_
