#include "prober/net/header_lines.h"

#include <fmt/format.h>

#include "base/http_text.h"
#include "base/text.h"

namespace sloprobe::prober {

bool HeaderLines::Add(std::string_view name, std::string_view value) {
  value = Trim(value);
  if (!IsHttpToken(name) || !IsHeaderValue(value)) return false;
  constexpr size_t kUsualLines = 4;
  lines_.reserve(kUsualLines);
  lines_.push_back(value.empty() ? fmt::format("{};", name) : fmt::format("{}: {}", name, value));
  return true;
}

}  // namespace sloprobe::prober
