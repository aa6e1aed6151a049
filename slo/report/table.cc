#include "slo/report/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace sloprobe::slo {
namespace {

using Cells = std::vector<std::string>;

// In a terminal's columns. fmt knows the wide characters, but tells only by how much it pads.
size_t ColumnsOf(const std::string& text) {
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

// The titles, then the rows, escaped and padded to the width of their columns.
std::vector<Cells> LayOut(const Table& table, std::string (*escape)(std::string_view)) {
  std::vector<Cells> lines(table.rows.size() + 1);
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (std::ranges::all_of(table.rows, [i](const Cells& row) { return row[i].empty(); })) continue;
    Cells cells = {std::string(table.columns[i].title)};
    for (const Cells& row : table.rows) cells.push_back(escape(row[i]));
    size_t width = 3;
    for (const std::string& cell : cells) width = std::max(width, ColumnsOf(cell));
    for (size_t line = 0; line < cells.size(); ++line) {
      lines[line].push_back(table.columns[i].numeric ? fmt::format("{:>{}}", cells[line], width)
                                                     : fmt::format("{:<{}}", cells[line], width));
    }
  }
  return lines;
}

}  // namespace

std::string Printable(std::string_view text) {
  return std::ranges::any_of(text, absl::ascii_iscntrl) ? Quote(text)
                                                        : EscapeC1Controls(ToValidUtf8(text));
}

std::string EscapeMarkdown(std::string_view text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|&~$";
  const std::string line = Printable(text);
  std::string escaped;
  for (size_t i = 0; i < line.size(); ++i) {
    const bool inside_word = line[i] == '_' && i > 0 && absl::ascii_isalnum(line[i - 1]) &&
                             absl::ascii_isalnum(line[i + 1]);
    if (kMarkup.find(line[i]) != std::string_view::npos && !inside_word) escaped += '\\';
    escaped += line[i];
  }
  return escaped;
}

std::string Table::ToText() const {
  std::vector<Cells> lines = LayOut(*this, Printable);
  for (std::string& title : lines.front()) absl::AsciiStrToUpper(&title);
  std::string text;
  for (const Cells& cells : lines) {
    std::string line = fmt::format("{}", fmt::join(cells, "  "));
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + '\n';
  }
  return text;
}

std::string Table::ToMarkdown() const {
  std::vector<Cells> lines = LayOut(*this, EscapeMarkdown);
  Cells rule;
  for (const std::string& title : lines.front()) {
    const bool numeric = std::ranges::find(columns, Trim(title), &Column::title)->numeric;
    rule.push_back(std::string(title.size() - 1, '-') + (numeric ? ':' : '-'));
  }
  lines.insert(lines.begin() + 1, rule);
  std::string text;
  for (const Cells& cells : lines) text += fmt::format("| {} |\n", fmt::join(cells, " | "));
  return text;
}

}  // namespace sloprobe::slo
