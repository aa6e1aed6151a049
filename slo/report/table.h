#ifndef SLOPROBE_SLO_REPORT_TABLE_H_
#define SLOPROBE_SLO_REPORT_TABLE_H_

#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace sloprobe::slo {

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

// The two largest units, rounded down: "29d23h", "43m12s", "250ms", "0".
std::string FormatRoughly(Millis time);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_TABLE_H_
