#include "app/import/csv_rows.h"

#include <iconv.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/text.h"
#include "base/utf16.h"

namespace sloprobe::app {
namespace {

absl::Status NotText() { return Invalid("it is not text; save it as CSV in UTF-8"); }

absl::StatusOr<std::string> DecodeWindows1252(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "WINDOWS-1252");
  if (reinterpret_cast<intptr_t>(converter) == -1) return Invalid("save it as UTF-8");
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return NotText();
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

absl::StatusOr<std::string> DecodeCsv(std::string bytes) {
  constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
  if (std::optional<std::string> text = DecodeUtf16(bytes)) {
    if (FindInvalidUtf8(*text) != std::string_view::npos) return NotText();
    return *std::move(text);
  }
  if (bytes.starts_with("PK\x03\x04")) return Invalid("it is a workbook or a zip; save it as CSV");
  if (bytes.starts_with("\x1F\x8B")) {
    return Invalid("it is compressed; pipe it from zcat to --csv -");
  }
  if (bytes.starts_with(kUtf8Mark)) bytes.erase(0, kUtf8Mark.size());
  if (FindInvalidUtf8(bytes) == std::string_view::npos) return bytes;
  return DecodeWindows1252(std::move(bytes));
}

absl::StatusOr<bool> CsvRows::Next() {
  if (rest_.empty()) return false;
  ++number_;
  cells_.clear();
  const auto ends_cell = [this](char c) { return c == delimiter_ || c == '\n' || c == '\r'; };
  for (;;) {
    std::string cell;
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (rest_.starts_with('"') && !ReadQuoted(cell)) return Invalid("a quote is never closed");
    const size_t length = std::ranges::find_if(rest_, ends_cell) - rest_.begin();
    cell += rest_.substr(0, length);
    cells_.emplace_back(Trim(cell));
    rest_.remove_prefix(length);
    const bool last = !rest_.starts_with(delimiter_);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
    if (last) return true;
  }
}

bool CsvRows::ReadQuoted(std::string& cell) {
  for (;;) {
    const size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) return false;
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (!rest_.starts_with('"')) return true;
    cell += '"';
  }
}

}  // namespace sloprobe::app
