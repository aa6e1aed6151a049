#include "exporter/fleet/owner_copies.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/run_id.h"
#include "exporter/fleet/member_copies.h"
#include "slo/replicas/wire.h"

namespace sloprobe::exporter {
namespace {

constexpr auto kPatienceForVerdicts = std::chrono::seconds(2);
// A longer range is read from a disk, and gets as long as for a report.
constexpr Millis kLongestBriefRange = std::chrono::hours(2);

}  // namespace

OwnerCopies::OwnerCopies(const slo::SeriesRegistry& registry, monitor::Shard shard,
                         Conversation& conversation)
    : own_(registry, RunId()), shard_(shard), conversation_(conversation) {}

absl::StatusOr<slo::Catalog> OwnerCopies::ReadCatalog(std::span<const std::string> names) {
  absl::StatusOr<slo::Catalog> catalog = own_.ReadCatalog(names);
  if (!catalog.ok()) return catalog;
  std::erase_if(catalog->entries, [&](const auto& entry) { return !shard_.Owns(entry.first); });
  MemberCopies peers(conversation_,
                     [this](const Member& member) { return IsOfAnotherShard(member); });
  slo::Catalog others = peers.ReadCatalog(names).value_or(slo::Catalog());
  for (auto& [name, entry] : others.entries) {
    if (!shard_.Owns(name) && Reaches(name)) catalog->Add(name, std::move(entry));
  }
  if (shard_.count > 1) catalog->DropFormerNames();
  catalog->lacks_targets = conversation_.roll().LacksTargets();
  return catalog;
}

absl::StatusOr<std::vector<slo::HistoryCopy>> OwnerCopies::ReadCopies(
    std::span<const slo::CopyRequest> requests) {
  if (shard_.count == 1) return own_.ReadCopies(requests);
  std::vector<slo::CopyRequest> near;
  std::vector<slo::CopyRequest> far;
  for (const slo::CopyRequest& request : requests)
    (shard_.Owns(request.name) ? near : far).push_back(request);
  absl::StatusOr<std::vector<slo::HistoryCopy>> copies = own_.ReadCopies(near);
  if (!copies.ok() || far.empty()) return copies;

  MemberCopies peers(conversation_,
                     [this](const Member& member) { return IsOfAnotherShard(member); });
  if (far.front().reach.verdicts.length() <= kLongestBriefRange)
    peers.set_patience(kPatienceForVerdicts);
  std::ranges::move(peers.ReadFromOwners(far), std::back_inserter(*copies));
  return copies;
}

size_t OwnerCopies::batch_size() const { return shard_.count == 1 ? 1 : slo::kRemoteBatchSize; }

}  // namespace sloprobe::exporter
