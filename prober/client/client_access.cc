#include "prober/client/client_access.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "base/text.h"
#include "config/host_rules.h"
#include "prober/net/file_cache.h"
#include "prober/net/header_lines.h"

namespace sloprobe::prober {
namespace {

// Reads settings from their files, and keeps the first error.
class SettingReader {
 public:
  std::string Read(const config::InlineOrFile& setting) {
    absl::StatusOr<std::string> text = files_.ReadText(setting);
    status_.Update(text.status());
    return std::move(text).value_or("");
  }

  std::vector<Secret> Lines(const std::vector<config::Header>& headers) {
    HeaderLines lines;
    for (const config::Header& header : headers) {
      if (lines.Add(header.name, Read(header.value))) continue;
      status_.Update(Invalid("the value for the header {} is not one line of text", header.name));
    }
    return {lines.lines().begin(), lines.lines().end()};
  }

  const absl::Status& status() const { return status_; }

 private:
  FileCache files_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<ServerAccess> AccessFor(const config::HttpClient& client, std::string_view host) {
  SettingReader settings;
  const config::TlsConfig& tls = client.tls;
  ServerAccess server = {.no_proxy = client.proxy.no_proxy,
                         .proxy_headers = settings.Lines(client.proxy.connect_headers),
                         .ca = tls.ca,
                         .client_cert = settings.Read(tls.cert),
                         .client_key = Secret(settings.Read(tls.key)),
                         .tls_server_name = tls.server_name,
                         .insecure_skip_verify = tls.insecure_skip_verify,
                         .tls_versions = std::pair(tls.min_version, tls.max_version),
                         .http1_only = !client.enable_http2,
                         .accept_compression = true};
  if (!client.proxy.from_environment) server.proxy_url = client.proxy.url;

  std::vector<config::Header> headers = client.http_headers;
  const bool trusted =
      client.credential_hosts.empty() ||
      std::ranges::any_of(client.credential_hosts, [&](const std::string& pattern) {
        return config::HostMatches(pattern, host);
      });
  if (const auto& basic = client.basic_auth; basic && trusted) {
    server.basic_auth = {Secret(settings.Read(basic->username)),
                         Secret(settings.Read(basic->password))};
  }
  if (const auto& token = client.authorization; token && trusted) {
    headers.push_back(
        {"Authorization", {Secret(token->type + " " + settings.Read(token->credentials))}});
  }
  server.headers = settings.Lines(headers);
  if (!settings.status().ok()) return settings.status();
  return server;
}

}  // namespace sloprobe::prober
