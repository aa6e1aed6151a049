#include "prober/journey/variables.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/strings/str_replace.h"
#include "base/http_text.h"
#include "base/status.h"
#include "base/text.h"
#include "config/template.h"

namespace sloprobe::prober::journey {
namespace {

// Takes the text so far and a value, and gives what to append. Absent if nothing would be safe.
using Escape = std::optional<std::string> (*)(std::string_view before, const std::string& value);

struct Place {
  std::string_view name;  // With what it cannot take, for an error.
  Escape escape;
};

std::optional<std::string> AsItIs(std::string_view /*before*/, const std::string& value) {
  return value;
}

std::optional<std::string> ForForm(std::string_view /*before*/, const std::string& value) {
  return PercentEncode(value);
}

// Servers take "." and ".." for folders, even when escaped.
std::optional<std::string> ForUrl(std::string_view before, const std::string& value) {
  const bool in_path = before.find('?') == std::string_view::npos;
  if (in_path && (value == "." || value == "..")) return std::nullopt;
  return PercentEncode(value);
}

bool EndsInsideJsonString(std::string_view text) {
  bool inside = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      inside = !inside;
    }
  }
  return inside;
}

// Outside quotes it is one JSON value: a number or a boolean if it reads as one, else a string.
std::optional<std::string> ForJson(std::string_view before, const std::string& value) {
  static const RE2 kBare(R"(true|false|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)");
  const std::string quoted = Quote(value);
  if (EndsInsideJsonString(before)) return quoted.substr(1, quoted.size() - 2);
  return RE2::FullMatch(value, kBare) ? value : quoted;
}

std::optional<std::string> ForXml(std::string_view /*before*/, const std::string& value) {
  return EscapeHtml(value);
}

// A quote in the name of a field or a file is written as browsers write it.
std::optional<std::string> ForMultipart(std::string_view before, const std::string& value) {
  constexpr std::string_view kDisposition = "Content-Disposition:";
  if (value.find_first_of("\r\n") != std::string::npos) return std::nullopt;
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  if (!EqualsIgnoreCase(line.substr(0, kDisposition.size()), kDisposition)) return value;
  return absl::StrReplaceAll(value, {{"\"", "%22"}, {"\\", "%5C"}});
}

// The first colon of basic_auth begins the password.
std::optional<std::string> ForUserName(std::string_view /*before*/, const std::string& value) {
  if (value.find(':') != std::string::npos) return std::nullopt;
  return value;
}

std::optional<std::string> ForHeader(std::string_view /*before*/, const std::string& value) {
  if (!IsHeaderValue(value)) return std::nullopt;
  return value;
}

std::optional<std::string> ForCookie(std::string_view before, const std::string& value) {
  if (value.find(';') != std::string::npos) return std::nullopt;
  return ForHeader(before, value);
}

std::optional<std::string> ForPattern(std::string_view /*before*/, const std::string& value) {
  return "(?:" + RE2::QuoteMeta(value) + ")";
}

constexpr Place kInHeader = {"a header, as it has a line break or a control character", ForHeader};

Place PlaceOfBody(const config::HttpProbe& probe) {
  std::string type;
  for (const auto* headers : {&probe.client.http_headers, &probe.headers}) {
    for (const config::Header& header : *headers) {
      if (EqualsIgnoreCase(header.name, "Content-Type"))
        type = ToLower(header.value.value.Reveal());
    }
  }
  const std::string_view kind = Trim(Split(type, ';').front());
  if (kind.ends_with("json")) return {"JSON", ForJson};
  if (kind.ends_with("xml")) return {"XML", ForXml};
  if (kind.starts_with("multipart/"))
    return {"a multipart body, as it has a line break", ForMultipart};
  if (kind == "application/x-www-form-urlencoded") return {"a form", ForForm};
  return {"the body", AsItIs};
}

absl::Status Unfit(std::string_view name, const Variable& variable, std::string_view place) {
  const std::string why = fmt::format("the value of {} cannot stand in {}", name, place);
  return variable.source ? absl::InvalidArgumentError(why) : absl::FailedPreconditionError(why);
}

// Fills templates, and keeps the first error.
class Filler {
 public:
  explicit Filler(const Variables& variables) : variables_(variables) {}

  std::string Fill(std::span<const config::TemplatePiece> pieces, Place place,
                   std::string text = "") {
    for (const auto& [word, is_variable] : pieces) {
      if (!is_variable) {
        text += word;
        continue;
      }
      const Variable& variable = variables_.find(word)->second;
      const std::optional<std::string> escaped = place.escape(text, variable.value.Reveal());
      if (!escaped) status_.Update(Unfit(word, variable, place.name));
      text += escaped.value_or("");
    }
    return text;
  }

  void Fill(config::InlineOrFile& setting, Place place) {
    const std::string& text = setting.value.Reveal();
    if (config::IsTemplate(text)) setting.value = Secret(Fill(*config::ParseTemplate(text), place));
  }

  void Fill(config::Pattern& pattern) {
    const std::string written = pattern.expression();
    if (!config::IsTemplate(written)) return;
    const auto filled =
        config::Pattern::Compile(Fill(*config::ParseTemplate(written), {"a pattern", ForPattern}));
    if (filled.ok()) {
      pattern = filled->ShownAs(written);
    } else {
      status_.Update(
          Invalid("{} is no regular expression once its variables are in it", Quote(written)));
    }
  }

  const absl::Status& status() const { return status_; }

 private:
  const Variables& variables_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Url> FillUrl(const config::JourneyStep& step, const Url& base,
                            const Variables& variables) {
  const std::vector<config::TemplatePiece> all = *config::ParseTemplate(step.url.Reveal());
  std::span<const config::TemplatePiece> pieces = all;
  const Variable* link = nullptr;
  if (!pieces.empty() && pieces.front().is_variable) {
    link = &variables.find(pieces.front().text)->second;
    pieces = pieces.subspan(1);
    if (!pieces.empty() && !pieces.front().text.starts_with('&') &&
        link->value.Reveal().find_first_of("?#") != std::string::npos) {
      return Unfit(all.front().text, *link, "front of the rest of the URL, as it has a query");
    }
  }
  Filler filler(variables);
  const std::string text = filler.Fill(pieces, {"a URL's path, as it is . or ..", ForUrl},
                                       link != nullptr ? link->value.Reveal() : "");
  if (!filler.status().ok()) return filler.status();
  absl::StatusOr<Url> url = (link != nullptr && link->source ? *link->source : base).Follow(text);
  if (!url.ok() && link != nullptr) return Unfit(all.front().text, *link, "the place of a URL");
  if (!url.ok())
    return absl::FailedPreconditionError(
        fmt::format("its url is no URL: {}", Message(url.status())));
  return url;
}

absl::StatusOr<config::HttpProbe> FillHttp(config::HttpProbe probe, const Variables& variables) {
  Filler filler(variables);
  config::HttpClient& client = probe.client;
  for (auto* headers : {&probe.headers, &client.http_headers}) {
    for (config::Header& header : *headers) {
      filler.Fill(header.value,
                  EqualsIgnoreCase(header.name, "Cookie")
                      ? Place{"a cookie, as it has a ; or a control character", ForCookie}
                      : kInHeader);
    }
  }
  // After the headers, as Content-Type may have a variable too.
  filler.Fill(probe.body, PlaceOfBody(probe));
  if (client.authorization) filler.Fill(client.authorization->credentials, kInHeader);
  if (client.basic_auth) {
    filler.Fill(client.basic_auth->username, {"a user name, as it has a :", ForUserName});
    filler.Fill(client.basic_auth->password, {"a password", AsItIs});
  }
  for (auto* patterns : {&probe.fail_if_body_matches, &probe.fail_if_body_not_matches}) {
    for (config::Pattern& pattern : *patterns) filler.Fill(pattern);
  }
  for (auto* rules : {&probe.fail_if_header_matches, &probe.fail_if_header_not_matches}) {
    for (config::HeaderRule& rule : *rules) filler.Fill(rule.pattern);
  }
  if (!filler.status().ok()) return filler.status();
  return probe;
}

}  // namespace sloprobe::prober::journey
