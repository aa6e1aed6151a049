#include "monitor/discovery/webhook/webhook_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace sloprobe::monitor {
namespace {

// Each round adds a handshake's own trust to it.
const std::shared_ptr<const config::Module>& WebhookModule() {
  static const auto kModule = std::make_shared<const config::Module>(config::Module{
      .name = "webhook",
      .probe = config::TcpProbe{.address = {.prefer_ip6 = false}, .dialogue = {.tls = true}}});
  return kModule;
}

bool ConnectAlike(const config::Handshake& a, const config::Handshake& b) {
  return std::tie(a.port, a.verifies, a.ca_bundle) == std::tie(b.port, b.verifies, b.ca_bundle);
}

}  // namespace

WebhookFinder::WebhookFinder() {
  for (const Resource& resource : kWebhookResources) {
    tables_.emplace_back(
        resource, Table<WebhookUser>::Rules{
                      .read = [&resource](JsonView object,
                                          auto*) { return WebhookUser::Read(resource, object); },
                      .changed = [this, table = tables_.size()](
                                     const ObjectKey& key, auto* before,
                                     auto* after) { Reindex({table, key.name}, before, after); }});
  }
}

void WebhookFinder::Reindex(const UserKey& key, const WebhookUser* before,
                            const WebhookUser* after) {
  if (before && after && *before == *after) return;
  for (const WebhookUser* user : {before, after}) {
    if (user == nullptr) continue;
    for (const WebhookUser::Call& call : user->calls) {
      std::set<UserKey>& users = users_by_service_[call.service];
      if (user == before) users.erase(key);
      if (user == after) users.insert(key);
      if (users.empty()) users_by_service_.erase(call.service);
      NoteChange(call.service);
    }
  }
}

std::vector<ObjectKey> WebhookFinder::Keys() const {
  std::vector<ObjectKey> keys;
  keys.reserve(users_by_service_.size());
  for (const auto& [service, users] : users_by_service_) keys.push_back(service);
  return keys;
}

std::string WebhookFinder::NameOf(const ObjectKey& key) const {
  return "webhook/" + (key.ns.empty() ? key.name : key.ToString());
}

std::vector<WebhookFinder::ChosenUser> WebhookFinder::ChosenUsersOf(
    const ObjectKey& service, const Selection& selection) const {
  std::vector<ChosenUser> chosen;
  const auto users = users_by_service_.find(service);
  if (users == users_by_service_.end()) return chosen;
  for (const auto& [table, name] : users->second) {
    auto user = tables_[table].Find({"", name});
    if (auto choice = selection.Choose(config::ObjectKind::kWebhook, service.ns, user->metadata)) {
      chosen.push_back({std::move(user), *std::move(choice)});
    }
  }
  return chosen;
}

std::optional<Choice> WebhookFinder::Choose(const ObjectKey& key,
                                            const Selection& selection) const {
  std::optional<Choice> merged;
  for (auto& [user, choice] : ChosenUsersOf(key, selection)) {
    if (!merged) merged.emplace();
    merged->annotations.merge(choice.annotations);
    merged->automatic |= choice.automatic;
  }
  return merged;
}

absl::StatusOr<Offer> WebhookFinder::OfferOf(const ObjectKey& key,
                                             const config::Annotations& annotations,
                                             const Selection& selection) const {
  if (key.ns.empty()) {
    return Offer{
        .skipped = {{NameOf(key), "it calls a URL, not a Service; list that under `targets`"}}};
  }
  if (absl::Status names = config::CheckAnnotationNames(annotations, {}); !names.ok()) return names;

  std::vector<config::Handshake> handshakes;
  for (const auto& [user, choice] : ChosenUsersOf(key, selection)) {
    for (const WebhookUser::Call& call : user->calls) {
      const auto alike = [&](const auto& known) { return ConnectAlike(known, call.handshake); };
      if (call.service == key && std::ranges::none_of(handshakes, alike)) {
        handshakes.push_back(call.handshake);
      }
    }
  }
  std::string url = fmt::format("tls://{}.{}.svc:{}", key.name, key.ns, handshakes.front().port);
  return OfferOfOne(config::MakeDiscoveredTarget(
      selection.config(),
      {.ns = key.ns,
       .name = NameOf(key),
       .url = std::move(url),
       .module = WebhookModule(),
       .labels = {{"target_namespace", key.ns}, {"target_service", key.name}},
       .cluster = {.handshakes = std::move(handshakes)}},
      annotations));
}

}  // namespace sloprobe::monitor
