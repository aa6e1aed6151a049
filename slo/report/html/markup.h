#ifndef SLOPROBE_SLO_REPORT_HTML_MARKUP_H_
#define SLOPROBE_SLO_REPORT_HTML_MARKUP_H_

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/text.h"

namespace sloprobe::slo {

// Finished HTML or SVG. A plain string can get into one only by being escaped.
class Html {
 public:
  Html() = default;

  // `markup` is a literal. Each {} takes another Html as it is, a number, or else text.
  template <typename... Parts>
  static Html Of(const char* markup, const Parts&... parts) {
    return Html(fmt::format(fmt::runtime(markup), Safe(parts)...));
  }
  static Html Text(std::string_view text) { return Of("{}", text); }

  Html& operator+=(const Html& more) {
    text_ += more.text_;
    return *this;
  }
  const std::string& str() const { return text_; }

 private:
  explicit Html(std::string text) : text_(std::move(text)) {}

  template <typename Part>
  static auto Safe(const Part& part) {
    if constexpr (std::is_same_v<Part, Html>) {
      return std::string_view(part.text_);
    } else if constexpr (std::is_arithmetic_v<Part>) {
      return part;
    } else {
      return EscapeHtml(part);
    }
  }

  std::string text_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_HTML_MARKUP_H_
