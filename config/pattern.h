#ifndef SLOPROBE_CONFIG_PATTERN_H_
#define SLOPROBE_CONFIG_PATTERN_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace sloprobe::config {

// A compiled, unanchored RE2 expression. Cheap to copy and safe on any thread.
class Pattern {
 public:
  // Unimplemented if it is valid and too large.
  static absl::StatusOr<Pattern> Compile(std::string_view expression);

  bool FoundIn(std::string_view text) const;
  // The most steps that matching takes for each byte of a text.
  size_t size() const;
  // As messages give it.
  const std::string& expression() const;
  // The same pattern, for one that holds a secret. Messages give `text` in its place.
  Pattern ShownAs(std::string text) const;
  const re2::RE2& compiled() const { return *compiled_; }

 private:
  explicit Pattern(std::shared_ptr<const re2::RE2> compiled);

  std::shared_ptr<const re2::RE2> compiled_;
  std::shared_ptr<const std::string> shown_;  // May be null.
};

size_t TotalSize(std::span<const Pattern> patterns);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_PATTERN_H_
