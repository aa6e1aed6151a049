#include "config/pattern.h"

#include <re2/re2.h>

#include <utility>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::config {

Pattern::Pattern(std::shared_ptr<const re2::RE2> compiled) : compiled_(std::move(compiled)) {}

absl::StatusOr<Pattern> Pattern::Compile(std::string_view expression) {
  auto compiled = std::make_shared<const RE2>(re2::StringPiece(expression), RE2::Quiet);
  if (!compiled->ok()) {
    return Invalid("{} is not a regular expression: {}", Quote(expression), compiled->error());
  }
  return Pattern(std::move(compiled));
}

bool Pattern::FoundIn(std::string_view text) const { return RE2::PartialMatch(text, *compiled_); }

const std::string& Pattern::expression() const { return compiled_->pattern(); }

}  // namespace sloprobe::config
