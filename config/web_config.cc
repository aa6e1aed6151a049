#include "config/web_config.h"

#include <array>
#include <filesystem>

#include "config/keys/client_keys.h"
#include "config/pattern.h"
#include "config/yaml/parse.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {
namespace {

// `name` and `file_name` are the keys of its two forms.
InlineOrFile ReadWebPem(yaml::Fields& fields, std::string_view name, std::string_view file_name,
                        const std::filesystem::path& folder) {
  const yaml::Value value = fields[name];
  const std::string_view file = fields[file_name].Word();
  if (file.empty()) return {.value = Secret(std::string(value.Text()))};
  return {.file = folder / file};
}

WebTls::ClientAuth ReadWebClientAuth(const yaml::Value& value) {
  if (value.Word().empty()) return WebTls::ClientAuth::kNone;
  if (value.Word() == "RequireClientCert") return WebTls::ClientAuth::kRequireAny;  // An old name.
  return value.Choice({"NoClientCert", "RequestClientCert", "RequireAnyClientCert",
                       "VerifyClientCertIfGiven", "RequireAndVerifyClientCert"},
                      WebTls::ClientAuth::kNone);
}

void ReadWebTlsAlgorithms(yaml::Fields& fields, WebTls& tls) {
  constexpr std::array<std::string_view, 4> kGoCurves = {"CurveP256", "CurveP384", "CurveP521",
                                                         "X25519"};
  constexpr std::array<std::string_view, 4> kCurves = {"P-256", "P-384", "P-521", "X25519"};

  tls.min_version = ReadTlsVersion(fields["min_version"], tls.min_version);
  const yaml::Value max_version = fields["max_version"];
  tls.max_version = ReadTlsVersion(max_version, tls.max_version);
  if (tls.max_version < tls.min_version) max_version.Error("is below min_version");
  tls.cipher_suites = fields["cipher_suites"].Words();
  tls.prefer_server_cipher_suites = fields["prefer_server_cipher_suites"].Bool(true);
  for (const yaml::Value& curve : fields["curve_preferences"].Items()) {
    if (const auto index = curve.OneOf(kGoCurves)) tls.curves.emplace_back(kCurves[*index]);
  }
}

std::optional<WebTls> ReadWebTls(const yaml::Value& block, const std::filesystem::path& folder) {
  yaml::Fields fields(block);
  WebTls tls = {.cert = ReadWebPem(fields, "cert", "cert_file", folder),
                .key = ReadWebPem(fields, "key", "key_file", folder),
                .client_auth = ReadWebClientAuth(fields["client_auth_type"]),
                .client_ca = ReadWebPem(fields, "client_ca", "client_ca_file", folder),
                .client_allowed_sans = fields["client_allowed_sans"].Words()};
  ReadWebTlsAlgorithms(fields, tls);

  const bool asks_clients = tls.client_auth != WebTls::ClientAuth::kNone;
  const bool judges_clients = !tls.client_ca.empty() || !tls.client_allowed_sans.empty();
  if (tls.cert.empty() && tls.key.empty() && !asks_clients && !judges_clients) return std::nullopt;
  if (tls.cert.empty()) block.Error("needs cert or cert_file");
  if (tls.key.empty()) block.Error("needs key or key_file");
  if (judges_clients && !asks_clients) {
    block.Error("would check no client: add client_auth_type: RequireAndVerifyClientCert");
  } else if (!tls.client_allowed_sans.empty() && !tls.requires_client_certificate()) {
    block.Error("client_allowed_sans needs client_auth_type: RequireAndVerifyClientCert");
  }
  return tls;
}

void ReadWebHttp(const yaml::Value& block, WebConfig& config) {
  constexpr std::array<std::string_view, 5> kHeaders = {
      "Content-Security-Policy", "Strict-Transport-Security", "X-Content-Type-Options",
      "X-Frame-Options", "X-XSS-Protection"};
  constexpr std::array<std::string_view, 1> kContentTypeOptions = {"nosniff"};
  constexpr std::array<std::string_view, 2> kFrameOptions = {"deny", "sameorigin"};

  yaml::Fields fields(block);
  fields["http2"].Bool();  // Clients fall back to HTTP/1.1 whatever it says.
  yaml::Fields headers(fields["headers"]);
  for (const std::string_view name : kHeaders) {
    const yaml::Value value = headers[name];
    if (!value) continue;
    if (name == "X-Content-Type-Options") value.OneOf(kContentTypeOptions);
    if (name == "X-Frame-Options") value.OneOf(kFrameOptions);
    config.headers.emplace_back(name, value.Word());
  }
}

void ReadWebUsers(const yaml::Value& block, WebConfig& config) {
  static const auto bcrypt_hash =
      Pattern::Compile(R"(^\$2[aby]\$(0[4-9]|[12][0-9]|3[01])\$[./A-Za-z0-9]{53}$)");
  for (const yaml::Value& user : block.Entries()) {
    if (!bcrypt_hash->FoundIn(user.Word())) {
      user.Error("is not a bcrypt hash; make one with: htpasswd -nBC 10 \"\"");
    }
    if (user.key().find(':') != std::string_view::npos) user.Error("a name cannot hold a colon");
    config.users.emplace(user.key(), Secret(std::string(user.Word())));
  }
}

std::optional<WebRateLimit> ReadWebRateLimit(const yaml::Value& block) {
  yaml::Fields fields(block);
  const WebRateLimit limit = {.interval = fields["interval"].Span().value_or(Duration::zero()),
                              .burst = fields["burst"].Integer(0, 1'000'000'000, 0)};
  if (limit.interval <= Duration::zero()) return std::nullopt;
  if (limit.burst == 0) block.Error("would refuse every request: set burst to 1 or more");
  return limit;
}

}  // namespace

absl::StatusOr<WebConfig> ParseWebConfig(std::string_view text, const std::string& path) {
  yaml::Arena arena;
  yaml::Problems problems;
  WebConfig config;
  {
    yaml::Fields top(yaml::Value(yaml::Parse(std::string(text), path, arena, problems), problems));
    config.tls = ReadWebTls(top["tls_server_config"], std::filesystem::path(path).parent_path());
    ReadWebHttp(top["http_server_config"], config);
    ReadWebUsers(top["basic_auth_users"], config);
    config.rate_limit = ReadWebRateLimit(top["rate_limit"]);
  }
  if (!problems.status().ok()) return problems.status();
  return config;
}

}  // namespace sloprobe::config
