#include "prober/tcp/captures.h"

#include <re2/re2.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace sloprobe::prober {

std::optional<Captures> Captures::Find(const config::Pattern& pattern, std::string_view text) {
  // Far cheaper than finding groups, and most lines of a long reply do not match.
  if (!pattern.FoundIn(text)) return std::nullopt;
  const RE2& compiled = pattern.compiled();
  std::vector<re2::StringPiece> groups(1 + compiled.NumberOfCapturingGroups());
  compiled.Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                 static_cast<int>(groups.size()));
  Captures captures(pattern);
  for (const re2::StringPiece& group : groups) {
    captures.groups_.emplace_back(group.data(), group.size());
  }
  return captures;
}

std::string Captures::Expand(std::string_view format) const {
  std::string text;
  for (size_t dollar = 0; (dollar = format.find('$')) != std::string_view::npos;) {
    text += format.substr(0, dollar);
    format.remove_prefix(dollar + 1);
    const bool braced = format.starts_with('{');
    const std::string_view rest = format.substr(braced ? 1 : 0);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, [](unsigned char c) {
                                  return absl::ascii_isalnum(c) || c == '_';
                                }));
    if (name.empty() || (braced && !rest.substr(name.size()).starts_with('}'))) {
      text += '$';
      if (format.starts_with('$')) format.remove_prefix(1);
    } else {
      text += Group(name);
      format.remove_prefix(name.size() + (braced ? 2 : 0));
    }
  }
  return text.append(format);
}

std::string_view Captures::Group(std::string_view name) const {
  const std::optional<int64_t> number = ParseInteger(name);
  if (number && (name == "0" || !name.starts_with('0'))) {
    return *number < std::ssize(groups_) ? groups_[*number] : "";
  }
  const auto& named = pattern_->compiled().NamedCapturingGroups();
  const auto found = named.find(std::string(name));
  return found == named.end() ? "" : groups_[found->second];
}

}  // namespace sloprobe::prober
