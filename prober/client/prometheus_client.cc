#include "prober/client/prometheus_client.h"

#include <chrono>
#include <memory>
#include <thread>
#include <utility>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "prober/client/curl_client.h"

namespace sloprobe::prober {
namespace {

constexpr size_t kLargestAnswer = size_t{128} << 20;
constexpr Duration kLongestQuery = std::chrono::minutes(5);  // Prometheus's own limit is two.

absl::StatusOr<std::string> ReadCredential(const std::string& path) {
  const absl::StatusOr<std::string> content = ReadFile(path, 1 << 20);
  if (!content.ok()) return content.status();
  std::string_view line = *content;
  while (line.ends_with('\n') || line.ends_with('\r')) line.remove_suffix(1);
  if (line.empty() || line.find_first_of("\r\n") != std::string_view::npos) {
    return Invalid("{} must hold one line", path);
  }
  return std::string(line);
}

absl::StatusOr<HttpAnswer> AwaitAnswer(CurlClient& client, const ServerAccess& server,
                                       const std::string& path) {
  const std::unique_ptr<HttpCall> call = client.Get(server, path);
  while (!call->finished) client.Exchange(kLongestQuery);
  if (call->too_large) return absl::ResourceExhaustedError("the answer is too large");
  if (!call->error.empty()) return absl::UnavailableError(call->error);
  return HttpAnswer{call->status, std::move(call->body)};
}

// One busy moment should not undo a long import.
absl::StatusOr<HttpAnswer> AskWhileBusy(CurlClient& client, const ServerAccess& server,
                                        const std::string& path) {
  for (int attempt = 1;; ++attempt) {
    absl::StatusOr<HttpAnswer> answer = AwaitAnswer(client, server, path);
    const int status = answer.ok() ? answer->status : 0;
    if (attempt == 3 || (status != 429 && status != 502 && status != 503)) return answer;
    std::this_thread::sleep_for(std::chrono::seconds(attempt));
  }
}

absl::StatusOr<ServerAccess> PrometheusAccess(const PrometheusSettings& settings) {
  std::string_view base_url = Trim(settings.url.Reveal());
  while (base_url.ends_with('/')) base_url.remove_suffix(1);
  ServerAccess server{.base_url = Secret(std::string(base_url)),
                      .headers = settings.headers,
                      .ca = {.file = settings.ca_file},
                      .accept_compression = true,
                      .timeout = kLongestQuery,
                      .max_unread_bytes = kLargestAnswer};

  const bool basic = !settings.username.empty();
  const std::string& path = basic ? settings.password_file : settings.bearer_token_file;
  if (path.empty()) return server;
  const absl::StatusOr<std::string> secret = ReadCredential(path);
  if (!secret.ok()) return secret.status();
  if (basic) {
    server.basic_auth = {Secret(settings.username), Secret(*secret)};
  } else {
    server.headers.emplace_back("Authorization: Bearer " + *secret);
  }
  return server;
}

}  // namespace

absl::StatusOr<HttpGet> ConnectToPrometheus(const PrometheusSettings& settings) {
  absl::StatusOr<ServerAccess> server = PrometheusAccess(settings);
  if (!server.ok()) return server.status();
  return HttpGet([client = std::make_shared<CurlClient>(), access = *std::move(server)](
                     const std::string& path) { return AskWhileBusy(*client, access, path); });
}

}  // namespace sloprobe::prober
