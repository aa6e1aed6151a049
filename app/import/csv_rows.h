#ifndef SLOPROBE_APP_IMPORT_CSV_ROWS_H_
#define SLOPROBE_APP_IMPORT_CSV_ROWS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace sloprobe::app {

// UTF-8 with no byte order mark, from what spreadsheets save: UTF-8, UTF-16 or Windows-1252.
absl::StatusOr<std::string> DecodeCsv(std::string bytes);

// Splits text into rows of cells by RFC 4180, with any line ending. It borrows the text.
class CsvRows {
 public:
  CsvRows(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  // False at the end. A quote that is never closed is an error.
  absl::StatusOr<bool> Next();

  // Of the row that Next read. Cells are trimmed, and rows count from 1, as in a spreadsheet.
  const std::vector<std::string>& cells() const { return cells_; }
  size_t number() const { return number_; }

 private:
  bool ReadQuoted(std::string& cell);

  std::string_view rest_;
  char delimiter_;
  std::vector<std::string> cells_;
  size_t number_ = 0;
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_CSV_ROWS_H_
