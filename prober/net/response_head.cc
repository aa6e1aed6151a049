#include "prober/net/response_head.h"

#include "base/text.h"

namespace sloprobe::prober {

void ResponseHead::AddLine(std::string_view line) {
  if (line.starts_with("HTTP/")) {
    const size_t space = line.find(' ');
    version_ = ParseNumber(line.substr(5, space - 5)).value_or(0);
    status_ = static_cast<int>(ParseInteger(Trim(line.substr(space + 1)).substr(0, 3)).value_or(0));
    fields_.clear();
    return;
  }
  const bool continues = line.starts_with(' ') || line.starts_with('\t');
  line = Trim(line);
  if (line.empty()) return;
  if (continues && !fields_.empty()) fields_.back() = ' ';
  fields_.append(line).push_back('\n');
}

std::vector<std::string_view> ResponseHead::Values(std::string_view name) const {
  std::vector<std::string_view> values;
  for (std::string_view rest = fields_; !rest.empty();) {
    const std::string_view field = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(field.size() + 1);
    if (field.size() > name.size() && field[name.size()] == ':' &&
        EqualsIgnoreCase(field.substr(0, name.size()), name)) {
      values.push_back(Trim(field.substr(name.size() + 1)));
    }
  }
  return values;
}

std::optional<std::string_view> ResponseHead::First(std::string_view name) const {
  const std::vector<std::string_view> values = Values(name);
  if (values.empty()) return std::nullopt;
  return values.front();
}

}  // namespace sloprobe::prober
