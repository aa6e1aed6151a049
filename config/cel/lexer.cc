#include "config/cel/lexer.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"
#include "base/utf8.h"

namespace sloprobe::config::cel {
namespace {

bool IsNameCharacter(unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  absl::StatusOr<Token> Next() {
    SkipSpaceAndComments();
    start_ = at_;
    if (at_ == source_.size()) return Make(Token::Kind::kEnd, "");
    if (absl::ascii_isdigit(Peek()) || (Peek() == '.' && absl::ascii_isdigit(Peek(1)))) {
      return Number();
    }
    if (Take("`")) return QuotedName();
    const bool bytes = Take("b") || Take("B");
    const bool raw = Take("r") || Take("R");
    if (IsQuote(Peek())) return Text(bytes, raw);
    at_ = start_;
    if (!IsNameCharacter(Peek())) return Symbol();
    TakeWhile(IsNameCharacter);
    return Make(Taken() == "in" ? Token::Kind::kSymbol : Token::Kind::kName, Taken());
  }

 private:
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  std::string_view Taken() const { return source_.substr(start_, at_ - start_); }
  Token Make(Token::Kind kind, std::string_view text) const {
    return {kind, std::string(text), start_};
  }

  bool Take(std::string_view text) {
    if (!source_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  void TakeWhile(bool (*wanted)(unsigned char)) {
    while (at_ < source_.size() && wanted(Peek())) ++at_;
  }

  void SkipSpaceAndComments() {
    for (TakeWhile(absl::ascii_isspace); Take("//"); TakeWhile(absl::ascii_isspace)) {
      TakeWhile([](unsigned char c) { return c != '\n'; });
    }
  }

  absl::StatusOr<Token> Symbol() {
    for (const std::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
      if (Take(pair)) return Make(Token::Kind::kSymbol, pair);
    }
    if (std::string_view("()[]{}.,:?+-*/%!<>").find(Peek()) == std::string_view::npos) {
      return ErrorAt(source_, at_,
                     Peek() == '=' ? "unexpected `=`; compare with `==`" : "unexpected character");
    }
    ++at_;
    return Make(Token::Kind::kSymbol, Taken());
  }

  Token Number() {
    if (Peek(1) == 'x' && absl::ascii_isxdigit(Peek(2)) && Take("0x")) {
      TakeWhile(absl::ascii_isxdigit);
    } else {
      TakeWhile(absl::ascii_isdigit);
      const size_t whole_end = at_;
      if (absl::ascii_isdigit(Peek(1)) && Take(".")) TakeWhile(absl::ascii_isdigit);
      const size_t sign = Peek(1) == '+' || Peek(1) == '-' ? 1 : 0;
      if (absl::ascii_tolower(Peek()) == 'e' && absl::ascii_isdigit(Peek(1 + sign))) {
        at_ += 1 + sign;
        TakeWhile(absl::ascii_isdigit);
      }
      if (at_ > whole_end) return Make(Token::Kind::kDouble, Taken());
    }
    const std::string_view digits = Taken();
    return Make(Take("u") || Take("U") ? Token::Kind::kUint : Token::Kind::kInt, digits);
  }

  absl::StatusOr<Token> QuotedName() {
    TakeWhile([](unsigned char c) {
      return IsNameCharacter(c) || c == '.' || c == '-' || c == '/' || c == ' ';
    });
    const std::string_view name = Taken().substr(1);
    if (name.empty() || !Take("`")) return ErrorAt(source_, start_, "malformed quoted field name");
    return Make(Token::Kind::kQuotedName, name);
  }

  absl::StatusOr<Token> Text(bool bytes, bool raw) {
    const bool multiline = Peek(1) == Peek() && Peek(2) == Peek();
    const std::string_view quote = source_.substr(at_, multiline ? 3 : 1);
    at_ += quote.size();
    std::string text;
    while (!Take(quote)) {
      const size_t here = at_;
      if (at_ == source_.size() || (!multiline && (Peek() == '\n' || Peek() == '\r'))) {
        return ErrorAt(source_, start_, "the string is not closed");
      }
      if (Take("\r\n") || Take("\r")) {
        text += '\n';
      } else if (raw || !Take("\\")) {
        text += source_[at_++];
      } else if (!Escape(bytes, text)) {
        return ErrorAt(source_, here, "invalid escape; a raw string, r'...', has no escapes");
      }
    }
    return Make(bytes ? Token::Kind::kBytes : Token::Kind::kString, text);
  }

  // Appends what the text after a backslash stands for.
  bool Escape(bool bytes, std::string& text) {
    constexpr std::string_view kLetters = "abfnrtv\\?\"'`";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\?\"'`";
    if (const size_t index = kLetters.find(Peek()); index != std::string_view::npos) {
      text += kMeanings[index];
      ++at_;
      return true;
    }
    std::optional<uint32_t> code;
    if (Take("x") || Take("X")) {
      code = Digits(2, 16);
    } else if (!bytes && Take("u")) {
      code = Digits(4, 16);
    } else if (!bytes && Take("U")) {
      code = Digits(8, 16);
    } else if (Peek() <= '3') {
      code = Digits(3, 8);
    }
    if (!code || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff)) return false;
    if (bytes) {
      text += static_cast<char>(*code);
    } else {
      AppendCodePoint(*code, text);
    }
    return true;
  }

  std::optional<uint32_t> Digits(size_t count, int base) {
    const std::string_view digits = source_.substr(at_, count);
    uint32_t value = 0;
    const auto parsed = std::from_chars(digits.begin(), digits.end(), value, base);
    if (digits.size() != count || parsed.ptr != digits.end()) return std::nullopt;
    at_ += count;
    return value;
  }

  std::string_view source_;
  size_t start_ = 0;  // Of the token being read.
  size_t at_ = 0;
};

}  // namespace

absl::StatusOr<std::vector<Token>> Tokenize(std::string_view source) {
  if (const size_t bad = FindInvalidUtf8(source); bad != std::string_view::npos) {
    return ErrorAt(source, bad, "invalid UTF-8");
  }
  Lexer lexer(source);
  std::vector<Token> tokens;
  while (tokens.empty() || tokens.back().kind != Token::Kind::kEnd) {
    absl::StatusOr<Token> token = lexer.Next();
    if (!token.ok()) return token.status();
    tokens.push_back(*std::move(token));
  }
  return tokens;
}

absl::Status ErrorAt(std::string_view source, size_t offset, std::string_view problem) {
  const std::vector<std::string_view> lines = Split(source.substr(0, offset), '\n');
  const auto column =
      1 + std::ranges::count_if(lines.back(), [](char c) { return (c & 0xc0) != 0x80; });
  if (lines.size() == 1) return Invalid("column {} of the expression: {}", column, problem);
  return Invalid("line {}, column {} of the expression: {}", lines.size(), column, problem);
}

}  // namespace sloprobe::config::cel
