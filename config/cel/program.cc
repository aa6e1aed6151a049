#include "config/cel/program.h"

#include <cmath>
#include <utility>

#include "base/status.h"
#include "config/cel/expression.h"
#include "config/cel/json.h"

namespace sloprobe::config::cel {
namespace {

absl::StatusOr<Value> EvaluateOnJson(Workspace& workspace, const Expression& root,
                                     std::string_view json_body) {
  const absl::StatusOr<Value> body = ParseJson(workspace, json_body);
  if (!body.ok()) return body.status();
  const Value result = Evaluate(workspace, root, *body);
  if (workspace.exhausted()) {
    return absl::ResourceExhaustedError(
        fmt::format("the expression needs more than {} steps or {} MiB on this body",
                    Workspace::kMaxSteps, Workspace::kMaxBytes >> 20));
  }
  if (const auto* error = result.As<Error>()) return Invalid("{}", error->message);
  return result;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Program>> Program::Compile(std::string_view source) {
  constexpr size_t kMaxSourceBytes = 100'000;
  if (source.size() > kMaxSourceBytes) {
    return Invalid("the expression is longer than {} bytes", kMaxSourceBytes);
  }
  absl::StatusOr<Expression> root = Parse(source);
  if (!root.ok()) return root.status();
  if (absl::Status status = Bind(source, *root); !status.ok()) return status;
  auto program = std::make_shared<Program>();
  program->root_ = std::make_shared<const Expression>(*std::move(root));
  return program;
}

absl::StatusOr<bool> Program::Evaluate(std::string_view json_body) const {
  Workspace workspace;
  const absl::StatusOr<Value> result = EvaluateOnJson(workspace, *root_, json_body);
  if (!result.ok()) return result.status();
  if (const auto* verdict = result->As<bool>()) return *verdict;
  return Invalid("the expression gives {}, not bool", TypeName(*result));
}

absl::StatusOr<std::string> Program::EvaluateToText(std::string_view json_body) const {
  Workspace workspace;
  const absl::StatusOr<Value> result = EvaluateOnJson(workspace, *root_, json_body);
  if (!result.ok()) return result.status();
  if (result->As<Null>() != nullptr) return std::string();
  if (const std::optional<std::string_view> text = TextOf(*result)) return std::string(*text);
  if (const auto* flag = result->As<bool>()) return fmt::to_string(*flag);
  if (const auto* number = result->As<int64_t>()) return fmt::to_string(*number);
  if (const auto* number = result->As<uint64_t>()) return fmt::to_string(*number);
  if (const auto* number = result->As<double>()) {
    if (std::abs(*number) < 0x1p53) return fmt::to_string(*number);
    return Invalid("the number has more digits than CEL keeps; use regexp");
  }
  return Invalid("the expression gives {}, not a string, a number or a bool", TypeName(*result));
}

bool Program::IsPath() const {
  using Kind = Expression::Kind;
  for (const Expression* node = root_.get(); node->kind != Kind::kVariable;
       node = &node->operands.front()) {
    const bool is_index =
        node->kind == Kind::kFunction && node->text == "[]" &&
        (node->operands[1].kind == Kind::kConstant || node->operands[1].kind == Kind::kString);
    if (!is_index && node->kind != Kind::kSelect) return false;
  }
  return true;
}

}  // namespace sloprobe::config::cel
