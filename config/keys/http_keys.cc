#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "config/keys/client_keys.h"
#include "config/keys/probe_keys.h"

namespace sloprobe::config {
namespace {

constexpr std::array<std::string_view, 9> kStandardMethods = {
    "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "CONNECT"};
constexpr std::array<std::string_view, 4> kHttpVersions = {"HTTP/1.0", "HTTP/1.1", "HTTP/2.0",
                                                           "HTTP/3.0"};
constexpr std::array<std::string_view, 4> kCompressions = {"gzip", "br", "deflate", "identity"};

// The word as `known` spells it; empty if it is not there.
std::string_view Respell(std::string_view word, std::span<const std::string_view> known) {
  const auto found = std::ranges::find_if(
      known, [word](std::string_view candidate) { return EqualsIgnoreCase(candidate, word); });
  return found == known.end() ? "" : *found;
}

std::string ReadMethod(const yaml::Value& value) {
  if (value.Word().empty()) return "GET";
  const std::string_view standard = Respell(value.Word(), kStandardMethods);
  return CheckedToken(value, standard.empty() ? value.Word() : standard);
}

// blackbox_exporter loads a file with an unknown word here, so it is no error.
std::string ReadLenientWord(const yaml::Value& value, std::span<const std::string_view> known) {
  const std::string_view spelled = Respell(value.Word(), known);
  if (!spelled.empty() || value.Word().empty()) return std::string(spelled);
  value.Warn("{} fits no response; {}", Quote(value.Word()), yaml::Suggest(value.Word(), known));
  return std::string(value.Word());
}

// Every unit is a power of 1024.
absl::StatusOr<int64_t> ParseSizeLimit(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("-0123456789."), text.size());
  const std::optional<double> number = ParseNumber(text.substr(0, digits));
  const std::string unit = ToLower(Trim(text.substr(digits)));
  const size_t prefix = unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  const int power = prefix == std::string::npos ? 0 : static_cast<int>(prefix) + 1;
  const std::string_view suffix = std::string_view(unit).substr(power == 0 ? 0 : 1);
  const bool known_unit = suffix.empty() || suffix == "b" || (power > 0 && suffix == "ib");
  if (!number || !known_unit) {
    return Invalid("{} is not a size, such as 512KB or 1MiB", Quote(text));
  }
  return static_cast<int64_t>(std::clamp(std::ceil(std::ldexp(*number, 10 * power)), 0.0, 0x1p62));
}

bool AcceptsEncoding(std::string_view accepted, std::string_view compression) {
  bool by_wildcard = false;
  for (const std::string_view item : Split(accepted, ',')) {
    const std::string_view name = Trim(item.substr(0, item.find(';')));
    const size_t equals = item.find('=');
    const bool wanted =
        equals == std::string_view::npos || ParseNumber(Trim(item.substr(equals + 1))) != 0.0;
    if (EqualsIgnoreCase(name, compression)) return wanted;
    if (name == "*") by_wildcard = wanted;
  }
  return by_wildcard || Trim(accepted).empty();
}

void ReadRequest(yaml::Fields& fields, HttpProbe& probe) {
  probe.method = ReadMethod(fields["method"]);
  probe.headers = ReadHeaders(fields["headers"]);
  probe.body = ReadInlineOrFile(fields["body"], fields["body_file"]);
  probe.skip_resolve_phase_with_proxy = fields["skip_resolve_phase_with_proxy"].Bool();
  if (const yaml::Value deprecated = fields["no_follow_redirects"]) {
    deprecated.Warn("is deprecated; use follow_redirects");
    probe.client.follow_redirects = !deprecated.Bool();
  }
}

void ReadDecoding(yaml::Fields& fields, HttpProbe& probe) {
  probe.compression = ReadLenientWord(fields["compression"], kCompressions);
  for (const Header& header : probe.headers) {
    if (!probe.compression.empty() && EqualsIgnoreCase(header.name, "Accept-Encoding") &&
        !AcceptsEncoding(header.value.value.Reveal(), probe.compression)) {
      fields["compression"].Error("the Accept-Encoding header excludes {}; add it there",
                                  Quote(probe.compression));
    }
  }
  probe.body_size_limit = fields["body_size_limit"].Parsed(ParseSizeLimit);
  probe.truncate_body = fields["truncate_body"].Bool();
  if (probe.truncate_body && probe.body_size_limit == 0) {
    fields["truncate_body"].Error("needs a body_size_limit above 0, such as 64KB");
  }
}

void ReadVersions(yaml::Fields& fields, HttpProbe& probe) {
  probe.enable_http3 = fields["enable_http3"].Bool();
  if (probe.enable_http3 && probe.client.enable_http2) {
    fields["enable_http3"].Error("cannot be used with HTTP/2; set enable_http2: false");
  }
  for (const yaml::Value& item : fields["valid_http_versions"].Items()) {
    const std::string& version =
        probe.valid_http_versions.emplace_back(ReadLenientWord(item, kHttpVersions));
    if (version == "HTTP/3.0" && !probe.enable_http3) {
      item.Error("HTTP/3.0 needs enable_http3: true");
    } else if ((version == "HTTP/1.1" || version == "HTTP/2.0") && probe.enable_http3) {
      item.Error("{} cannot be used with enable_http3; list only HTTP/3.0", version);
    }
  }
}

std::vector<HeaderRule> ReadHeaderRules(const yaml::Value& value) {
  std::vector<HeaderRule> rules;
  for (const yaml::Value& item : value.Items()) {
    yaml::Fields fields(item);
    const std::string header = fields["header"].RequiredWord("Content-Type");
    const std::optional<Pattern> pattern = ReadPattern(fields["regexp"].Required("'.*'"));
    const bool allow_missing = fields["allow_missing"].Bool();
    if (pattern) rules.push_back({header, *pattern, allow_missing});
  }
  return rules;
}

void ReadChecks(yaml::Fields& fields, HttpProbe& probe, std::string& unsupported) {
  for (const yaml::Value& code : fields["valid_status_codes"].Lenient().Items()) {
    probe.valid_status_codes.push_back(code.Integer(100, 999, 200));
  }
  probe.fail_if_ssl = fields["fail_if_ssl"].Bool();
  probe.fail_if_not_ssl = fields["fail_if_not_ssl"].Bool();
  probe.fail_if_header_matches = ReadHeaderRules(fields["fail_if_header_matches"]);
  probe.fail_if_header_not_matches = ReadHeaderRules(fields["fail_if_header_not_matches"]);
  probe.fail_if_body_matches = ReadPatterns(fields["fail_if_body_matches_regexp"]);
  probe.fail_if_body_not_matches = ReadPatterns(fields["fail_if_body_not_matches_regexp"]);
  probe.fail_if_json_matches = ReadCel(fields["fail_if_body_json_matches_cel"], unsupported);
  probe.fail_if_json_not_matches =
      ReadCel(fields["fail_if_body_json_not_matches_cel"], unsupported);
}

}  // namespace

std::shared_ptr<const cel::Program> ReadCel(const yaml::Value& value, std::string& unsupported) {
  if (!value) return nullptr;
  auto program = cel::Program::Compile(value.Text());
  if (absl::IsUnimplemented(program.status())) {
    unsupported = fmt::format("{}: {}", value.key(), Message(program.status()));
  } else {
    value.Check(program.status());
  }
  return std::move(program).value_or(nullptr);
}

HttpProbe ReadHttpProbe(const yaml::Value& block, bool http3_available, std::string& unsupported) {
  yaml::Fields fields(block);
  HttpProbe probe;
  ReadChecks(fields, probe, unsupported);
  probe.address = ReadAddressChoice(fields);
  probe.client = ReadHttpClient(fields);
  ReadRequest(fields, probe);
  ReadDecoding(fields, probe);
  ReadVersions(fields, probe);
  if (probe.enable_http3 && !http3_available) {
    unsupported = "enable_http3: this libcurl has no HTTP/3";
  }
  return probe;
}

}  // namespace sloprobe::config
