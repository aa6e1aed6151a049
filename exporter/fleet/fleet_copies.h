#ifndef SLOPROBE_EXPORTER_FLEET_FLEET_COPIES_H_
#define SLOPROBE_EXPORTER_FLEET_FLEET_COPIES_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "exporter/fleet/conversation.h"
#include "exporter/fleet/fleet.h"
#include "exporter/fleet/member_copies.h"
#include "monitor/monitor.h"
#include "slo/replicas/copies.h"
#include "slo/series_registry.h"

namespace sloprobe::exporter {

// What the routes that read histories work on. All must outlive the server.
struct HistoryParts {
  const slo::SeriesRegistry& registry;
  const monitor::Monitor& monitor;
  Fleet& fleet;
};

// All the histories of a fleet, with the maintenance that this process knows.
class FleetCopies final : public slo::CopySource {
 public:
  // It borrows the conversation.
  FleetCopies(const HistoryParts& parts, Conversation& conversation)
      : parts_(parts),
        roll_(conversation.roll()),
        members_(conversation, [](const Member&) { return true; }) {}

  absl::StatusOr<slo::Catalog> ReadCatalog(std::span<const std::string> names) override;
  absl::StatusOr<std::vector<slo::HistoryCopy>> ReadCopies(
      std::span<const slo::CopyRequest> requests) override {
    return members_.ReadCopies(requests);
  }
  size_t batch_size() const override { return members_.batch_size(); }
  slo::Absences absences() const override { return members_.absences(); }
  bool Reaches(std::string_view name) const override { return roll_.Reaches(name); }

 private:
  HistoryParts parts_;
  const Roll& roll_;
  MemberCopies members_;
};

// Adds `catalog` and `copies`: under /api/v1/peer/ of this process, and under /api/v1/fleet/ of
// all.
void AddCopyRoutes(Router& router, const HistoryParts& parts);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_FLEET_FLEET_COPIES_H_
