#include "exporter/fleet/fleet.h"

#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/environment.h"
#include "base/log.h"
#include "base/run_id.h"
#include "base/status.h"
#include "base/version.h"
#include "exporter/api_response.h"
#include "exporter/server/route_prefix.h"
#include "prober/client/client_access.h"
#include "slo/store/declaration_codec.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kRollCallPeriod = std::chrono::seconds(2);
constexpr auto kRollCallPatience = std::chrono::seconds(2);
constexpr Millis kPatienceWithTheFailing{250};
constexpr auto kFetchPatience = std::chrono::seconds(5);
constexpr size_t kLargestPeerAnswer = size_t{256} << 20;

}  // namespace

Fleet::Fleet(slo::SeriesRegistry& registry, monitor::Shard shard, const Clock& clock,
             std::function<SelfReadings()> read_self)
    : registry_(registry), shard_(shard), started_(clock.Now()), read_self_(std::move(read_self)) {}

void Fleet::AddPeerRoute(Router& router, std::string_view route, Pace pace,
                         const Handler& handler) {
  for (Router* each : {&router, &own_routes_})
    each->Add(fmt::format("{}{}", kPeerFolder, route), pace, handler);
}

void Fleet::AddRoutes(Router& router) {
  AddPeerRoute(router, "member", Pace::kRollCall,
               [this](const Request&) { return JsonResponse(Self().ToJson()); });
  AddPeerRoute(router, "names", Pace::kRollCall,
               [this](const Request&) { return JsonResponse(OwnNames()->hashes()); });
  // An alert only starts a roll call, so that no route lets one process write to another.
  AddPeerRoute(router, "alert", Pace::kInstant, [this](const Request&) {
    Wake();
    return Response();
  });
  AddPeerRoute(router, "maintenance", Pace::kRollCall, [this](const Request&) {
    return BytesResponse(slo::EncodeDeclarations(registry_.declarations()->All()));
  });
}

void Fleet::Configure(const std::optional<config::PeerSettings>& settings) {
  std::shared_ptr<Peers> peers;
  if (settings) {
    peers = std::make_shared<Peers>(Peers{*settings});
    for (const config::PeerSettings::Name& name : settings->names) {
      peers->books.push_back(std::make_shared<AddressBook>(name.host));
    }
  }
  state_.Lock()->peers = std::move(peers);
  Wake();
}

void Fleet::Start() {
  thread_ = std::jthread([this] { KeepInTouch(); });
}

Member Fleet::Self() {
  const std::shared_ptr<const TrackedNames> names = OwnNames();
  const SelfReadings readings = read_self_();
  return {.run = RunId(),
          .host = HostName(),
          .version = std::string(Version()),
          .started = started_,
          .shard = shard_,
          .targets = names->hashes().size(),
          .lacks_targets = readings.discovery && !readings.discovery->knows_all_targets(),
          .has_disk = registry_.write_turns().reaches_disk(),
          .names_digest = names->digest(),
          .maintenance_digest = registry_.declarations()->digest(),
          .handover = handover(),
          .removable = shard_.retiring() && readiness().ok(),
          .notices = NoticesOf(readings)};
}

std::shared_ptr<const TrackedNames> Fleet::OwnNames() {
  const slo::Directory::Snapshot listed = registry_.directory().All();
  if (const auto state = state_.Lock(); state->hashed.lock() == listed) return state->own_names;
  auto names = std::make_shared<const TrackedNames>(TrackedNames::Of(*listed));
  const auto state = state_.Lock();
  state->hashed = listed;
  state->own_names = names;
  return names;
}

std::unique_ptr<Conversation> Fleet::CallRoll() {
  auto conversation = std::make_unique<Conversation>(own_routes_, stop_.get_token());
  CallRoll(*conversation, true);
  return conversation;
}

std::vector<PeerQuestion> Fleet::RollCallQuestions(const Peers& peers, bool hurried,
                                                   Roll& roll) const {
  std::vector<PeerQuestion> questions;
  for (const auto& book : peers.books) book->Refresh();
  for (size_t i = 0; i < peers.books.size(); ++i) {
    const auto& [host, port] = peers.settings.names[i];
    const absl::StatusOr<std::vector<IpAddress>> addresses = peers.books[i]->Addresses();
    absl::StatusOr<prober::ServerAccess> access = prober::AccessFor(peers.settings.client, host);
    if (!addresses.ok() || !access.ok()) {
      roll.NoteFailure(fmt::format("{}:{}", host, port),
                       Message(access.ok() ? addresses.status() : access.status()));
      continue;
    }
    if (access->tls_server_name.empty() && !IpAddress::Parse(host)) access->tls_server_name = host;
    access->reuses_connections = true;
    access->max_unread_bytes = kLargestPeerAnswer;
    const auto state = state_.Lock();
    for (const IpAddress& ip : *addresses) {
      const std::string address = ip.WithPort(port);
      if (state->own_addresses.contains(address)) continue;
      const bool failing = state->last_roll.failures().contains(address);
      access->base_url = Secret(fmt::format("{}://{}", peers.settings.scheme, address));

      questions.push_back(
          {std::make_shared<const Member>(Member{.address = address, .access = *access}),
           "member"});
      if (hurried && failing) questions.back().patience = kPatienceWithTheFailing;
    }
  }
  return questions;
}

void Fleet::CallRoll(Conversation& conversation, bool hurried) {
  Roll& roll = conversation.roll();
  roll = {};
  roll.Add(Self());
  const std::shared_ptr<const Peers> peers = state_.Lock()->peers;
  if (!peers) return;
  conversation.Ask(RollCallQuestions(*peers, hurried, roll), kRollCallPatience,
                   [&](const SharedMember& called, const Response& answer) {
                     Member member = Member::FromJson(Json::parse(answer.body));
                     member.address = called->address;
                     member.access = called->access;

                     if (member.run == RunId()) state_.Lock()->own_addresses.insert(member.address);
                     roll.Add(std::move(member));
                     return true;
                   });
  MergeMaintenance(conversation);
  FetchNames(conversation);
}

// Two sets can stay apart for good, as with different retentions, so one is fetched again only
// when either has changed.
void Fleet::MergeMaintenance(Conversation& conversation) {
  std::set<uint64_t> fetched;
  for (const SharedMember& member : std::vector(conversation.roll().members())) {
    const uint64_t digest = member->maintenance_digest;
    const uint64_t own = registry_.declarations()->digest();
    if (member->is_self() || fetched.contains(digest) || digest == own ||
        state_.Lock()->merged_maintenance[member->run] == std::pair(digest, own)) {
      continue;
    }
    conversation.Ask({{member, "maintenance"}}, kRollCallPatience,
                     [&](const SharedMember&, const Response& answer) {
                       bool sound = true;
                       const std::vector<slo::SharedWindow> windows =
                           slo::ReadDeclarations({answer.body, sound});
                       if (!sound) return false;
                       registry_.Declare(windows);
                       fetched.insert(digest);
                       const uint64_t merged = registry_.declarations()->digest();
                       state_.Lock()->merged_maintenance[member->run] = {digest, merged};
                       return true;
                     });
  }
}

void Fleet::FetchNames(Conversation& conversation) {
  const std::shared_ptr<const TrackedNames> own = OwnNames();
  std::vector<PeerQuestion> questions;
  for (const SharedMember& member : conversation.roll().members()) {
    if (member->is_self() || !member->shard.Overlaps(shard_)) continue;
    const auto state = state_.Lock();
    std::shared_ptr<const TrackedNames>& known = state->peer_names[member->run];
    if (member->names_digest == own->digest()) known = own;
    if (!known || known->digest() != member->names_digest) questions.push_back({member, "names"});
  }
  conversation.Ask(questions, kFetchPatience,
                   [this](const SharedMember& member, const Response& answer) {
                     auto names = std::make_shared<const TrackedNames>(
                         Json::parse(answer.body).get<std::vector<uint64_t>>());
                     state_.Lock()->peer_names[member->run] = std::move(names);
                     return true;
                   });
}

std::shared_ptr<const TrackedNames> Fleet::NamesOf(const std::string& run) const {
  const auto state = state_.Lock();
  const auto found = state->peer_names.find(run);
  return found == state->peer_names.end() ? nullptr : found->second;
}

void Fleet::Alert(Conversation& conversation) {
  std::vector<PeerQuestion> questions;
  for (const SharedMember& member : conversation.roll().members()) {
    if (!member->is_self()) questions.push_back({member, "alert"});
  }
  conversation.Ask(questions, kRollCallPatience,
                   [](const SharedMember&, const Response&) { return true; });
}

std::optional<FleetReadings> Fleet::readings() const {
  const auto state = state_.Lock();
  if (!state->peers) return std::nullopt;
  const Roll& roll = state->last_roll;
  FleetReadings readings = {
      .answering = static_cast<size_t>(std::ranges::count(roll.members(), false, &Member::is_self)),
      .missing = roll.failures().size(),
      .complete = roll.absences().complete,
      .handover_pending = state->handover.pending,
      .handover_taken = state->handover.taken};
  if (shard_.retiring()) readings.removable = state->removable;
  return readings;
}

absl::Status Fleet::readiness() const {
  if (!shard_.retiring() || state_.Lock()->removable) return absl::OkStatus();
  return absl::UnavailableError(
      fmt::format("Retiring: every shard must run with --shard.count={} and save this one's "
                  "history; see /api/v1/fleet",
                  shard_.count));
}

void Fleet::NoteRoll(const Roll& roll) {
  const auto state = state_.Lock();
  for (const auto& [address, why] : roll.failures()) {
    if (state->last_roll.failures().contains(address)) continue;
    Log(LogLevel::kWarn, "a peer does not answer", {{"peer", address}, {"error", why}});
  }
  for (const SharedMember& member : roll.members()) {
    if (member->is_self()) {
      if (!shard_.retiring() || state->removable || !roll.HasTakenOverFrom(*member)) continue;
      state->removable = true;
      Log(LogLevel::kInfo, "every shard has taken this one's history, so it may be removed");
    } else if (std::ranges::count(state->last_roll.members(), member->run, &Member::run) == 0) {
      Log(LogLevel::kInfo, "a peer answers",
          {{"peer", member->address}, {"shard", member->shard.index}});
    }
  }
  const auto is_gone = [&](const auto& entry) {
    return std::ranges::count(roll.members(), entry.first, &Member::run) == 0;
  };
  std::erase_if(state->peer_names, is_gone);
  std::erase_if(state->merged_maintenance, is_gone);
  state->last_roll = roll;
}

void Fleet::KeepInTouch() {
  pthread_setname_np(pthread_self(), "peers");
  const std::stop_token stop = stop_.get_token();
  Conversation conversation(own_routes_, stop);  // One for all, to keep its connections.
  while (!stop.stop_requested()) {
    const SteadyTime next = std::chrono::steady_clock::now() + kRollCallPeriod;
    conversation.roll() = {};
    if (has_peers()) CallRoll(conversation, false);
    if (!stop.stop_requested()) NoteRoll(conversation.roll());
    std::unique_lock lock(mutex_);
    woken_.wait_until(lock, stop, next, [this] { return std::exchange(wanted_now_, false); });
  }
}

void Fleet::Wake() {
  const std::scoped_lock lock(mutex_);
  wanted_now_ = true;
  woken_.notify_all();
}

}  // namespace sloprobe::exporter
