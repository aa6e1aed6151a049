#include "config/pattern.h"

#include <re2/re2.h>

#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "config/re2_text.h"

namespace sloprobe::config {

Pattern::Pattern(std::shared_ptr<const re2::RE2> compiled) : compiled_(std::move(compiled)) {}

absl::StatusOr<Pattern> Pattern::Compile(std::string_view expression) {
  auto compiled = std::make_shared<const RE2>(ForRe2(expression), RE2::Quiet);
  if (compiled->error_code() == RE2::ErrorPatternTooLarge) {
    return absl::UnimplementedError(Quote(expression) + " is too large for RE2");
  }
  if (!compiled->ok()) {
    return Invalid("{} is not a regular expression: {}", Quote(expression), compiled->error());
  }
  return Pattern(std::move(compiled));
}

bool Pattern::FoundIn(std::string_view text) const {
  if (RE2::PartialMatch(ForRe2(text), *compiled_)) return true;
  // To RE2 not even "." matches a byte that is invalid UTF-8. To Go it is U+FFFD.
  return FindInvalidUtf8(text) != std::string_view::npos &&
         RE2::PartialMatch(ToValidUtf8(text), *compiled_);
}

size_t Pattern::size() const { return compiled_->ProgramSize(); }

size_t TotalSize(std::span<const Pattern> patterns) {
  size_t total = 0;
  for (const Pattern& pattern : patterns) total += pattern.size();
  return total;
}

const std::string& Pattern::expression() const { return shown_ ? *shown_ : compiled_->pattern(); }

Pattern Pattern::ShownAs(std::string text) const {
  Pattern copy = *this;
  copy.shown_ = std::make_shared<const std::string>(std::move(text));
  return copy;
}

}  // namespace sloprobe::config
