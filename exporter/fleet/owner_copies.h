#ifndef SLOPROBE_EXPORTER_FLEET_OWNER_COPIES_H_
#define SLOPROBE_EXPORTER_FLEET_OWNER_COPIES_H_

#include <span>
#include <string>
#include <vector>

#include "exporter/fleet/conversation.h"
#include "monitor/shard.h"
#include "slo/replicas/copies.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// Each history as the shard that owns it has it now: this process's own from memory, and the rest
// from the peers of that shard. It is for live figures, so it waits only briefly.
class OwnerCopies final : public slo::CopySource {
 public:
  // It borrows the registry and the conversation.
  OwnerCopies(const slo::SeriesRegistry& registry, monitor::Shard shard,
              Conversation& conversation);

  absl::StatusOr<slo::Catalog> ReadCatalog(std::span<const std::string> names) override;
  absl::StatusOr<std::vector<slo::HistoryCopy>> ReadCopies(
      std::span<const slo::CopyRequest> requests) override;
  size_t batch_size() const override;
  slo::Absences absences() const override { return conversation_.roll().absences(); }
  bool Reaches(std::string_view name) const override {
    return shard_.Owns(name) || conversation_.roll().Reaches(name);
  }

  // Whether `member` may have names that this process has not.
  bool IsOfAnotherShard(const Member& member) const {
    return !member.is_self() && member.shard != shard_ && !member.shard.retiring() &&
           shard_.count > 1;
  }

 private:
  slo::RegistryCopies own_;
  const monitor::Shard shard_;
  Conversation& conversation_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_OWNER_COPIES_H_
