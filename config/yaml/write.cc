#include "config/yaml/write.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/text.h"

namespace sloprobe::config::yaml {
namespace {

bool NeedsNoQuotes(std::string_view text) {
  constexpr std::string_view kHarmless = "_./<>-:=+%@";
  constexpr std::string_view kHarmlessAtStart = kHarmless.substr(0, 4);
  const auto within = [](std::string_view others) {
    return [others](char c) {
      return absl::ascii_isalnum(c) || others.find(c) != std::string_view::npos;
    };
  };
  return !text.empty() && within(kHarmlessAtStart)(text.front()) &&
         std::ranges::all_of(text, within(kHarmless)) && !text.ends_with(':') &&
         !text.starts_with("...") && !EqualsIgnoreCase(text, "null");
}

std::string ScalarText(std::string_view text) {
  if (NeedsNoQuotes(text)) return std::string(text);
  if (FindInvalidUtf8(text) == std::string_view::npos) return Quote(text);
  return "!!binary " + absl::Base64Escape(std::string(text));
}

class Writer {
 public:
  explicit Writer(const Substitute& substitute) : substitute_(substitute) {}

  // Continues the current line, whose later siblings start at `indent`.
  void Append(const Node& node, size_t indent) {
    if (!IsBlock(node)) {
      out_.append(Inline(node)).append("\n");
      return;
    }
    size_t margin = 0;
    for (const Node* item : node.items()) {
      out_.append(std::exchange(margin, indent), ' ').append("- ");
      Append(*item, indent + 2);
    }
    for (const Entry& entry : node.entries()) {
      out_.append(std::exchange(margin, indent), ' ').append(ScalarText(entry.name()));
      out_ += IsBlock(*entry.value) ? ":\n" + std::string(indent + 2, ' ') : ": ";
      path_.push_back(entry.name());
      Append(*entry.value, indent + 2);
      path_.pop_back();
    }
  }

  std::string Take() { return std::move(out_); }

 private:
  static bool IsBlock(const Node& node) { return !node.items().empty() || !node.entries().empty(); }

  std::string Inline(const Node& node) const {
    if (node.is_null()) return "null";
    if (!node.is_scalar()) return node.is_list() ? "[]" : "{}";
    const auto replacement = substitute_ ? substitute_(path_, node.text()) : std::nullopt;
    return ScalarText(replacement ? *replacement : node.text());
  }

  const Substitute& substitute_;
  std::vector<std::string_view> path_;
  std::string out_;
};

}  // namespace

std::string Write(const Node& node, const Substitute& substitute) {
  Writer writer(substitute);
  writer.Append(node, 0);
  return writer.Take();
}

}  // namespace sloprobe::config::yaml
