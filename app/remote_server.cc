#include "app/remote_server.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "app/output.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/api_response.h"
#include "exporter/fleet/conversation.h"
#include "exporter/server/request_parser.h"
#include "prober/client/client_access.h"

namespace sloprobe::app {
namespace {

constexpr auto kPatienceForCopies = std::chrono::seconds(60);
constexpr size_t kLargestServerAnswer = size_t{1} << 30;

config::HttpClient ClientOf(const ServerFlags& flags) {
  config::HttpClient client = {.proxy = {.from_environment = true},
                               .tls = {.ca = {.file = flags.ca_file},
                                       .cert = {.file = flags.cert_file},
                                       .key = {.file = flags.key_file},
                                       .server_name = flags.tls_name}};
  if (!flags.username.empty())
    client.basic_auth = {{Secret(flags.username)}, {.file = flags.password_file}};
  if (!flags.bearer_token_file.empty())
    client.authorization = {.credentials = {.file = flags.bearer_token_file}};
  return client;
}

std::string WhyNoAnswer(const exporter::Response& response) {
  if (response.status == 401)
    return "the user or password is missing or wrong; see --server.username and "
           "--server.password-file";
  if (response.status == 404)
    return "it has no such route: the URL lacks its route prefix, or it is an older sloprobe or "
           "none";
  if (const auto location = exporter::FindHeader(response.headers, "Location")) {
    return fmt::format("it redirects to {}", Quote(RedactUrl(*location)));
  }
  return fmt::format("status {}: {}", response.status, Quote(Trim(response.body).substr(0, 200)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<RemoteServer>> RemoteServer::Open(std::string_view url,
                                                                 const ServerFlags& flags) {
  url = Trim(url);
  while (url.ends_with('/')) url.remove_suffix(1);
  absl::StatusOr<prober::ServerAccess> access = prober::AccessFor(ClientOf(flags), "");
  if (!access.ok()) return Invalid("{}", Message(access.status()));
  auto server = std::make_unique<RemoteServer>();
  server->name_ = RedactUrl(url);
  server->access_ = *std::move(access);
  server->access_.base_url = Secret(std::string(url));
  server->access_.reuses_connections = true;
  server->access_.max_unread_bytes = kLargestServerAnswer;
  return server;
}

absl::StatusOr<exporter::Response> RemoteServer::Ask(const prober::HttpQuestion& question,
                                                     Duration patience) {
  access_.timeout = patience;
  const std::unique_ptr<prober::HttpCall> call = client_.Start(access_, question);
  while (!call->finished) client_.Exchange(patience);
  absl::StatusOr<exporter::Response> response = exporter::ResponseOf(*call);
  if (response.ok() && response->status / 100 == 2) return response;
  if (auto refusal = response.ok() ? exporter::ApiErrorIn(*response) : std::nullopt)
    return *refusal;
  return absl::UnavailableError(fmt::format(
      "{}: {}{}", name_, response.ok() ? WhyNoAnswer(*response) : Message(response.status()),
      call->unverified ? "; see --server.ca-file and --server.tls-name" : ""));
}

absl::StatusOr<exporter::Response> AskServer(const ServerFlags& flags,
                                             const prober::HttpQuestion& question,
                                             Duration patience) {
  const absl::StatusOr<std::unique_ptr<RemoteServer>> server =
      RemoteServer::Open(flags.urls.front(), flags);
  if (!server.ok()) return server.status();
  return (*server)->Ask(question, patience);
}

absl::StatusOr<exporter::Json> AskServerForJson(const ServerFlags& flags,
                                                const prober::HttpQuestion& question,
                                                Duration patience, const char* expected) {
  const absl::StatusOr<exporter::Response> response = AskServer(flags, question, patience);
  if (!response.ok()) return response.status();
  exporter::Json json = exporter::Json::parse(response->body, nullptr, /*allow_exceptions=*/false);
  if (!json.contains(expected)) return NotASloprobe(flags.urls.front());
  WarnOfAbsences(exporter::AbsencesIn(*response));
  return json;
}

absl::Status NotASloprobe(std::string_view url) {
  return absl::UnavailableError(fmt::format("{}: its answer is not a sloprobe's", RedactUrl(url)));
}

absl::StatusOr<slo::CopyAnswer> ServerCopies::Ask(const std::string& path,
                                                  const std::vector<std::string>& bodies) {
  slo::CopyAnswer joined;
  for (const std::string& body : bodies) {
    if (absences_.missing.contains(server_->name())) break;
    const absl::StatusOr<exporter::Response> response =
        server_->Ask({path, body.empty() ? "GET" : "POST", body, "application/octet-stream"},
                     kPatienceForCopies);
    if (auto answer = response.ok() ? slo::DecodeAnswer(response->body) : std::nullopt) {
      joined.Add(*std::move(answer));
      continue;
    }
    const std::string why(
        Message(response.ok() ? NotASloprobe(server_->name()) : response.status()));
    absences_.Add({{server_->name()}, false});
    if (!one_of_several_) return absl::UnavailableError(why);
    Warn(why);
  }
  // Regions use the same addresses and shards.
  for (const std::string& missing : joined.absences.missing) {
    absences_.Add({{one_of_several_ ? fmt::format("{} of {}", missing, server_->name()) : missing},
                   joined.absences.complete});
  }
  return joined;
}

absl::StatusOr<slo::Catalog> ServerCopies::ReadCatalog(std::span<const std::string> names) {
  absl::StatusOr<slo::CopyAnswer> answer =
      Ask("/api/v1/fleet/catalog", slo::EncodeNames(names, exporter::kMaxRequestBodyBytes));
  if (!answer.ok()) return answer.status();
  return std::move(answer->catalog);
}

absl::StatusOr<std::vector<slo::HistoryCopy>> ServerCopies::ReadCopies(
    std::span<const slo::CopyRequest> requests) {
  absl::StatusOr<slo::CopyAnswer> answer =
      Ask("/api/v1/fleet/copies", slo::EncodeRequests(requests, exporter::kMaxRequestBodyBytes));
  if (!answer.ok()) return answer.status();
  return std::move(answer->copies);
}

void WarnOfAbsences(const slo::Absences& absences) {
  if (absences.missing.empty()) return;
  Warn(fmt::format("no answer from {}{}", fmt::join(absences.missing, ", "),
                   absences.complete ? "; every shard has a process that answers" : ""));
}

}  // namespace sloprobe::app
