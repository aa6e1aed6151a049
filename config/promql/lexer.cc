#include "config/promql/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::config::promql {
namespace {

// The longer ones first.
constexpr std::array<std::string_view, 26> kSigns = {
    "=~", "!~", "!=", "==", "<=", ">=", "</", ">/", "=", "<", ">", "+", "-",
    "*",  "/",  "%",  "^",  "(",  ")",  "{",  "}",  "[", "]", ",", ":", "@"};

class Scanner {
 public:
  explicit Scanner(std::string_view query) : query_(query) {}

  absl::StatusOr<Token> Next() {
    SkipSpace();
    Token token = {.begin = at_};
    const char first = Peek();
    if (at_ == query_.size()) {
      token.kind = Token::Kind::kEnd;
    } else if (first == '"' || first == '\'' || first == '`') {
      absl::StatusOr<std::string> text = ScanString();
      if (!text.ok()) return text.status();
      return Token{Token::Kind::kString, *std::move(text), token.begin, at_};
    } else if (absl::ascii_isdigit(first) || (first == '.' && absl::ascii_isdigit(Peek(1)))) {
      token.kind = Token::Kind::kNumber;
      ScanNumber();
    } else if (InName(first)) {
      token.kind = Token::Kind::kName;
      while (InName(Peek())) ++at_;
    } else {
      token.kind = Token::Kind::kSign;
      if (!ScanSign()) return Unexpected();
    }
    token.end = at_;
    token.text = query_.substr(token.begin, at_ - token.begin);
    return token;
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < query_.size() ? query_[at_ + ahead] : '\0';
  }

  // In a range, a colon comes before the step of a subquery.
  bool InName(char c) const {
    return absl::ascii_isalnum(c) || c == '_' || (c == ':' && !in_range_);
  }

  void SkipSpace() {
    while (absl::ascii_isspace(Peek()) || Peek() == '#') {
      at_ = Peek() == '#' ? std::min(query_.find_first_of("\r\n", at_), query_.size()) : at_ + 1;
    }
  }

  void ScanNumber() {
    const bool hexadecimal = absl::ascii_tolower(Peek(1)) == 'x';
    while (absl::ascii_isalnum(Peek()) || Peek() == '.' || Peek() == '_') {
      const bool exponent = !hexadecimal && absl::ascii_tolower(Peek()) == 'e';
      at_ += exponent && (Peek(1) == '+' || Peek(1) == '-') ? 2 : 1;
    }
  }

  bool ScanSign() {
    const std::string_view rest = query_.substr(at_);
    const auto* sign =
        std::ranges::find_if(kSigns, [rest](std::string_view s) { return rest.starts_with(s); });
    if (sign == kSigns.end() || rest.starts_with("{{")) return false;
    if (*sign == "[" || *sign == "]") in_range_ = *sign == "[";
    at_ += sign->size();
    return true;
  }

  absl::StatusOr<std::string> ScanString() {
    const size_t begin = at_;
    const char quote = query_[at_++];
    const bool raw = quote == '`';
    while (at_ < query_.size() && Peek() != quote && (raw || Peek() != '\n')) {
      at_ += Peek() == '\\' && !raw ? 2 : 1;
    }
    if (Peek() != quote) return SyntaxError(query_, begin, "this quote is never closed");
    const std::string written(query_.substr(begin + 1, at_++ - begin - 1));
    std::string text = written;
    if (!raw && !absl::CUnescape(SplitHexEscapes(written), &text)) {
      return SyntaxError(query_, begin, "an escape is not known; double each backslash");
    }
    if (FindInvalidUtf8(text) != std::string::npos) {
      return SyntaxError(query_, begin, "this text is not UTF-8");
    }
    return text;
  }

  // Go ends \x after two digits, where C reads on. So a third digit is escaped too.
  static std::string SplitHexEscapes(std::string_view text) {
    std::string split;
    for (size_t i = 0; i < text.size();) {
      const bool hex = text.substr(i).starts_with("\\x");
      const size_t length = hex ? 4 : 1 + static_cast<size_t>(text[i] == '\\');
      split += text.substr(i, length);
      for (i += length; hex && i < text.size() && absl::ascii_isxdigit(text[i]); ++i) {
        split += fmt::format("\\x{:02x}", text[i]);
      }
    }
    return split;
  }

  absl::Status Unexpected() const {
    const std::string_view rest = query_.substr(at_);
    std::string_view message = "this character is not PromQL";
    if (rest.starts_with("\u201c") || rest.starts_with("\u2018")) message = "use plain quotes";
    if (rest.starts_with("\u00a0")) message = "replace the no-break space with a plain one";
    if (rest.starts_with('$') || rest.starts_with('{'))
      message = "replace the variable with its value";
    if (rest.starts_with('.')) message = R"(a name with a dot needs quotes, as in {"a.b"})";
    return SyntaxError(query_, at_, message);
  }

  std::string_view query_;
  size_t at_ = 0;
  bool in_range_ = false;
};

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenize(std::string_view query) {
  Scanner scanner(query);
  std::vector<Token> tokens;
  while (tokens.empty() || tokens.back().kind != Token::Kind::kEnd) {
    absl::StatusOr<Token> token = scanner.Next();
    if (!token.ok()) return token.status();
    tokens.push_back(*std::move(token));
  }
  return tokens;
}

absl::Status SyntaxError(std::string_view query, size_t offset, std::string_view message) {
  constexpr size_t kShown = 24;
  if (offset >= query.size()) return Invalid("at the end of the query: {}", message);
  const std::string_view part = query.substr(offset, kShown);
  return Invalid("at {}: {}", Quote(part.substr(0, FindInvalidUtf8(part))), message);
}

}  // namespace sloprobe::config::promql
