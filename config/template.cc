#include "config/template.h"

#include <cstddef>

#include "base/status.h"
#include "base/url.h"

namespace sloprobe::config {

bool IsVariableName(std::string_view name) { return IsAsciiHostName(name); }

absl::StatusOr<std::vector<TemplatePiece>> ParseTemplate(std::string_view text) {
  std::vector<TemplatePiece> pieces;
  const auto add_literal = [&pieces](std::string_view literal) {
    if (!literal.empty()) pieces.push_back({literal});
  };
  for (size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${")) {
    add_literal(text.substr(0, open));
    if (text.substr(0, open).ends_with('$')) {
      text.remove_prefix(open + 1);
      continue;
    }
    const size_t close = text.find('}', open);
    const std::string_view name = text.substr(open + 2, close - open - 2);
    if (close == std::string_view::npos || !IsVariableName(name)) {
      return Invalid("${{ must begin a variable, such as ${{token}}; write $${{ for a plain ${{");
    }
    pieces.push_back({name, true});
    text.remove_prefix(close + 1);
  }
  add_literal(text);
  return pieces;
}

}  // namespace sloprobe::config
