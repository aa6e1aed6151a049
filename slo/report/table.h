#ifndef SLOPROBE_SLO_REPORT_TABLE_H_
#define SLOPROBE_SLO_REPORT_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

namespace sloprobe::slo {

// Each gives one line that stays text: in a terminal, and in Markdown.
std::string Printable(std::string_view text);
std::string EscapeMarkdown(std::string_view text);

// Rows of text for people. A cell may hold anything: it stays text, on one line.
struct Table {
  struct Column {
    std::string_view title;
    bool numeric = false;  // Aligned to the right.
  };

  // Both leave out a column whose cells are all empty.
  std::string ToText() const;
  std::string ToMarkdown() const;

  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_TABLE_H_
