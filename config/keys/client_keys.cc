#include "config/keys/client_keys.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/http_text.h"
#include "base/text.h"
#include "config/address.h"

namespace sloprobe::config {
namespace {

InlineOrFile InlineHeaderValue(const yaml::Value& value) {
  CheckOneLine(value);
  return {.value = Secret(std::string(value.Text()))};
}

std::vector<InlineOrFile> ReadHeaderValues(const yaml::Value& header) {
  std::vector<InlineOrFile> values;
  if (!header) return {InlineOrFile()};
  if (!header.is_map()) {
    for (const yaml::Value& item : header.Items()) values.push_back(InlineHeaderValue(item));
    return values;
  }
  yaml::Fields fields(header);
  for (const std::string_view key : {"values", "secrets"}) {
    for (const yaml::Value& item : fields[key].Items()) values.push_back(InlineHeaderValue(item));
  }
  for (const std::string& file : fields["files"].Words()) values.push_back({.file = file});
  return values;
}

Secret ReadUrl(const yaml::Value& value, std::initializer_list<std::string_view> schemes) {
  if (!value.Word().empty()) value.Lenient().Check(CheckUrl(value.Word(), schemes));
  return Secret(std::string(value.Word()));
}

Proxy ReadProxy(yaml::Fields& fields) {
  const yaml::Value no_proxy = fields["no_proxy"];
  const yaml::Value from_environment = fields["proxy_from_environment"];
  const yaml::Value connect_headers = fields["proxy_connect_header"];
  Proxy proxy = {.url = ReadUrl(fields["proxy_url"], {"http", "https", "socks5", "socks5h"}),
                 .no_proxy = std::string(no_proxy.Word()),
                 .from_environment = from_environment.Bool(),
                 .connect_headers = ReadHeaders(connect_headers)};
  if (proxy.from_environment && !proxy.url.empty()) {
    from_environment.Error("cannot be used with proxy_url; remove one");
  }
  if (!proxy.no_proxy.empty() && proxy.url.empty()) no_proxy.Error("needs proxy_url");
  if (!proxy.connect_headers.empty() && proxy.url.empty() && !proxy.from_environment) {
    connect_headers.Error("needs proxy_url or proxy_from_environment");
  }
  return proxy;
}

// The keys NAME, NAME_file and NAME_ref. The last names a secret in a store, which only Prometheus
// itself has: blackbox_exporter loads the key, and then fails each probe.
InlineOrFile ReadSecret(yaml::Fields& fields, const std::array<std::string_view, 3>& keys) {
  const auto& [text, file, reference] = keys;
  yaml::AtMostOne({fields[text], fields[file], fields[reference]});
  if (!fields[reference].Word().empty()) {
    fields[reference].Lenient().Error("needs a secret store, and there is none; use {}", file);
  }
  return ReadInlineOrFile(fields[text], fields[file]);
}

std::optional<BasicAuth> ReadBasicAuth(const yaml::Value& value) {
  if (!value) return std::nullopt;
  yaml::Fields fields(value);
  return BasicAuth{ReadSecret(fields, {"username", "username_file", "username_ref"}),
                   ReadSecret(fields, {"password", "password_file", "password_ref"})};
}

std::optional<Authorization> ReadAuthorization(const yaml::Value& value) {
  if (!value) return std::nullopt;
  yaml::Fields fields(value);
  Authorization authorization;
  if (const yaml::Value type = fields["type"]; !type.Word().empty()) {
    authorization.type = CheckedToken(type, type.Word());
    if (EqualsIgnoreCase(type.Word(), "basic")) type.Error("cannot be Basic; use basic_auth");
  }
  CheckOneLine(fields["credentials"]);
  authorization.credentials =
      ReadSecret(fields, {"credentials", "credentials_file", "credentials_ref"});
  return authorization;
}

// As in blackbox_exporter, any other grant_type means client credentials, and these keys then do
// nothing.
void CheckJwtGrant(yaml::Fields& fields) {
  for (const std::string_view key : {"client_certificate_key_id", "iss", "audience"})
    fields[key].Text();
  fields["claims"].Entries();
  const yaml::Value algorithm = fields["signature_algorithm"];
  const std::initializer_list<yaml::Value> keys = {fields["client_certificate_key"],
                                                   fields["client_certificate_key_file"],
                                                   fields["client_certificate_key_ref"]};
  const yaml::Value grant = fields["grant_type"];
  if (grant.Word() == "urn:ietf:params:oauth:grant-type:jwt-bearer") {
    yaml::AtMostOne(keys);
    if (!algorithm.Word().empty()) algorithm.Choice({"RS256", "RS384", "RS512"}, 0);
    grant.Lenient().Error("the JWT bearer grant is not supported, only client_credentials");
  } else if (!grant.Word().empty() && grant.Word() != "client_credentials") {
    grant.Warn("{} counts as client_credentials", Quote(grant.Word()));
  }
}

std::optional<OAuth2> ReadOAuth2(const yaml::Value& value) {
  if (!value) return std::nullopt;
  yaml::Fields fields(value);
  OAuth2 oauth2 = {
      .client_id = std::string(fields["client_id"].Required("prober").Text()),
      .client_secret =
          ReadSecret(fields, {"client_secret", "client_secret_file", "client_secret_ref"}),
      .scopes = fields["scopes"].Words(),
      .token_url =
          ReadUrl(fields["token_url"].Required("https://id.example.com/token"), {"http", "https"}),
      .proxy = ReadProxy(fields),
      .tls = ReadTlsConfig(fields["tls_config"])};
  for (const yaml::Value& parameter : fields["endpoint_params"].Entries()) {
    oauth2.endpoint_params.emplace_back(parameter.key(), Secret(std::string(parameter.Text())));
  }
  CheckJwtGrant(fields);
  return oauth2;
}

void ReadCredentials(yaml::Fields& fields, HttpClient& client) {
  const yaml::Value token = fields["bearer_token"];
  const yaml::Value token_file = fields["bearer_token_file"];
  yaml::AtMostOne(
      {token, token_file, fields["basic_auth"], fields["authorization"], fields["oauth2"]});
  client.basic_auth = ReadBasicAuth(fields["basic_auth"]);
  client.authorization = ReadAuthorization(fields["authorization"]);
  client.oauth2 = ReadOAuth2(fields["oauth2"]);
  CheckOneLine(token);
  if (const InlineOrFile bearer = ReadInlineOrFile(token, token_file); !bearer.empty()) {
    client.authorization = Authorization{.credentials = bearer};
  }

  const yaml::Value hosts = fields["credential_hosts"];
  for (const yaml::Value& host : hosts.Items()) {
    host.Check(CheckHostPattern(host.Word()));
    client.credential_hosts.emplace_back(host.Word());
  }
  if (hosts && hosts.node()->is_list() && hosts.node()->items().empty()) {
    hosts.Error("is empty, which would allow every host; name one, or remove the key");
  }
}

}  // namespace

InlineOrFile ReadInlineOrFile(const yaml::Value& text, const yaml::Value& file) {
  yaml::AtMostOne({text, file});
  return {Secret(std::string(text.Text())), std::string(file.Word())};
}

TlsVersion ReadTlsVersion(const yaml::Value& value, TlsVersion fallback) {
  return value.Choice({"TLS10", "TLS11", "TLS12", "TLS13"}, fallback);
}

TlsConfig ReadTlsConfig(const yaml::Value& value) {
  yaml::Fields fields(value);
  TlsConfig tls = {.insecure_skip_verify = fields["insecure_skip_verify"].Bool(),
                   .ca = ReadSecret(fields, {"ca", "ca_file", "ca_ref"}),
                   .cert = ReadSecret(fields, {"cert", "cert_file", "cert_ref"}),
                   .key = ReadSecret(fields, {"key", "key_file", "key_ref"}),
                   .server_name = std::string(fields["server_name"].Word())};
  tls.min_version = ReadTlsVersion(fields["min_version"], tls.min_version);
  tls.max_version = ReadTlsVersion(fields["max_version"], tls.max_version);
  if (tls.max_version < tls.min_version) {
    fields["max_version"].Lenient().Error(
        "is below min_version, which is TLS12 unless set; lower that too");
  }
  if ((tls.cert.empty() && !fields["cert_ref"]) != (tls.key.empty() && !fields["key_ref"])) {
    value.Error("a client certificate and its key go together; set both cert_file and key_file");
  }
  if (!IsPrintable(tls.server_name)) fields["server_name"].Lenient().Error("is not a host name");
  return tls;
}

std::string CheckedToken(const yaml::Value& place, std::string_view word) {
  if (!IsHttpToken(word)) {
    place.Lenient().Error("is not one word that HTTP allows; use only letters, digits and {}",
                          kHttpTokenPunctuation);
  }
  return std::string(word);
}

void CheckOneLine(const yaml::Value& value) {
  if (!IsHeaderValue(value.Text())) {
    value.Lenient().Error(
        "a header cannot hold a line break or control character; remove it, or use |-");
  }
}

std::vector<Header> ReadHeaders(const yaml::Value& value) {
  std::vector<Header> headers;
  for (const yaml::Value& header : value.Entries()) {
    const std::string name = CheckedToken(header, header.key());
    for (const InlineOrFile& setting : ReadHeaderValues(header)) headers.push_back({name, setting});
  }
  return headers;
}

HttpClient ReadHttpClient(yaml::Fields& fields) {
  HttpClient client = {.http_headers = ReadHeaders(fields["http_headers"]),
                       .follow_redirects = fields["follow_redirects"].Bool(true),
                       .enable_http2 = fields["enable_http2"].Bool(true),
                       .proxy = ReadProxy(fields),
                       .tls = ReadTlsConfig(fields["tls_config"])};
  ReadCredentials(fields, client);
  return client;
}

}  // namespace sloprobe::config
