#include "config/cel/program.h"

#include <utility>

#include "base/status.h"
#include "config/cel/expression.h"
#include "config/cel/json.h"

namespace sloprobe::config::cel {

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
  const absl::StatusOr<Value> body = ParseJson(workspace, json_body);
  if (!body.ok()) return body.status();
  const Value result = cel::Evaluate(workspace, *root_, *body);
  if (workspace.exhausted()) {
    return absl::ResourceExhaustedError(
        fmt::format("the expression needs more than {} steps or {} MiB on this body",
                    Workspace::kMaxSteps, Workspace::kMaxBytes >> 20));
  }
  if (const auto* error = result.As<Error>()) return Invalid("{}", error->message);
  if (const auto* verdict = result.As<bool>()) return *verdict;
  return Invalid("the expression gives {}, not bool", TypeName(result));
}

}  // namespace sloprobe::config::cel
