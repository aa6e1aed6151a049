#include "slo/report/html/phrases.h"

#include <fmt/format.h>

#include <algorithm>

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

std::string_view WhyNoResult(std::span<const SloReport> slos) {
  const bool excluded = std::ranges::any_of(
      slos, [](const SloReport& slo) { return slo.tally.excluded > Millis(0); });
  const bool quiet = std::ranges::any_of(slos, [](const SloReport& slo) {
    return slo.counting != Counting::kTime && slo.coverage > 0;
  });
  if (excluded) return "All of the time that was checked is excluded.";
  return quiet ? "There were no requests in this time." : "Nothing was checked in this time.";
}

std::string SpanText(const Span& span) {
  if (!span.window) return SpanName(span);
  return (span.window->kind == Window::Kind::kRolling ? "last " : "this ") + SpanName(span);
}

}  // namespace sloprobe::slo
