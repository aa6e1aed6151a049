#ifndef SLOPROBE_EXPORTER_FLEET_MEMBER_COPIES_H_
#define SLOPROBE_EXPORTER_FLEET_MEMBER_COPIES_H_

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/fleet/conversation.h"
#include "monitor/shard.h"
#include "slo/replicas/copies.h"
#include "slo/replicas/wire.h"

namespace sloprobe::exporter {

// The histories that the members of a conversation hold. One that fails is dropped, and is among
// the absences from then on.
class MemberCopies final : public slo::CopySource {
 public:
  using Choice = std::function<bool(const Member&)>;

  // It borrows the conversation, and asks only the members that `asks` chooses.
  MemberCopies(Conversation& conversation, Choice asks)
      : conversation_(conversation), asks_(std::move(asks)) {}

  // Neither catalog carries maintenance windows.
  absl::StatusOr<slo::Catalog> ReadCatalog(std::span<const std::string> names) override;
  slo::Catalog ReadCatalogOf(const monitor::Shard& shard);

  absl::StatusOr<std::vector<slo::HistoryCopy>> ReadCopies(
      std::span<const slo::CopyRequest> requests) override;
  // Asks each member only for the names that its shard owns.
  std::vector<slo::HistoryCopy> ReadFromOwners(std::span<const slo::CopyRequest> requests);
  void set_patience(Duration patience) { patience_ = patience; }
  size_t batch_size() const override { return slo::kRemoteBatchSize; }
  slo::Absences absences() const override { return conversation_.roll().absences(); }

 private:
  slo::CopyAnswer Ask(std::string_view route, const Fields& query,
                      const std::vector<std::string>& bodies);
  slo::CopyAnswer Ask(const std::vector<PeerQuestion>& questions);

  Conversation& conversation_;
  Choice asks_;
  Duration patience_ = std::chrono::seconds(10);
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_MEMBER_COPIES_H_
