#include "slo/report/html/phrases.h"

#include <fmt/format.h>

#include "absl/strings/ascii.h"
#include "slo/figure_text.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string LengthText(Millis length) {
  std::string text;
  for (const char c : FormatRoughly(length)) {
    if (absl::ascii_isdigit(c) && !text.empty() && absl::ascii_isalpha(text.back())) text += ' ';
    text += c;
  }
  return text == "0" ? "0s" : text;
}

std::string SpanText(const Span& span) {
  if (!span.window) return SpanName(span);
  return (span.window->kind == Window::Kind::kRolling ? "last " : "this ") + SpanName(span);
}

}  // namespace sloprobe::slo
