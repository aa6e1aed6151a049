#include "monitor/discovery/webhook/webhook_user.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "prober/net/certificate_facts.h"
#include "prober/net/certificates.h"

namespace sloprobe::monitor {
namespace {

constexpr uint16_t kUsualWebhookPort = 443;

// Each has a `service` or a `url`, and a `caBundle`.
std::vector<JsonView> ClientConfigsOf(JsonView object) {
  std::vector<JsonView> configs;
  for (const JsonView webhook : object["webhooks"].Items())
    configs.push_back(webhook["clientConfig"]);
  const JsonView spec = object["spec"];
  if (spec["service"]) configs.push_back(spec);
  if (spec["conversion"]["strategy"].Text() == "Webhook") {
    configs.push_back(spec["conversion"]["webhook"]["clientConfig"]);
  }
  return configs;
}

std::optional<WallTime> LatestExpiry(std::string_view bundle) {
  std::optional<WallTime> latest;
  for (const auto& certificate : prober::ReadPemCertificates(bundle)) {
    latest = std::max(latest, std::optional(prober::ValidityOf(certificate.get()).second));
  }
  return latest;
}

config::Handshake ReadHandshake(JsonView client) {
  config::Handshake handshake = {.port = client["service"]["port"].Port(kUsualWebhookPort),
                                 .verifies = !client["insecureSkipTLSVerify"].Flag()};
  const std::string encoded = client["caBundle"].Text();
  if (handshake.verifies && !absl::Base64Unescape(encoded, &handshake.ca_bundle)) {
    handshake.ca_bundle = encoded;
  }
  return handshake;
}

}  // namespace

std::optional<WebhookUser> WebhookUser::Read(const Resource& resource, JsonView object) {
  const std::string name = object["metadata"]["name"].Text();
  std::vector<Call> calls;
  for (const JsonView client : ClientConfigsOf(object)) {
    Call call = {{client["service"]["namespace"].Text(), client["service"]["name"].Text()},
                 ReadHandshake(client)};
    if (!config::IsDnsLabel(call.service.ns) || !config::IsDnsLabel(call.service.name)) {
      call.service = {"", name};
    }
    if (std::ranges::count(calls, call) == 0) calls.push_back(std::move(call));
  }
  if (calls.empty()) return std::nullopt;
  for (Call& call : calls) {
    call.handshake.required_by = fmt::format("{} {}", resource.kind, name);
    call.handshake.bundle_expiry = LatestExpiry(call.handshake.ca_bundle);
  }
  return WebhookUser{Metadata::Read(object["metadata"]), std::move(calls)};
}

}  // namespace sloprobe::monitor
