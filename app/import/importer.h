#ifndef SLOPROBE_APP_IMPORT_IMPORTER_H_
#define SLOPROBE_APP_IMPORT_IMPORTER_H_

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "app/configured_targets.h"
#include "app/import/names.h"
#include "slo/series_registry.h"

namespace sloprobe::app {

// Puts what a source offers into a registry, and keeps the account that the user is shown.
class Importer {
 public:
  // It borrows both. If no target is configured, every name is kept.
  Importer(const ConfiguredTargets& configured, slo::SeriesRegistry& registry, bool keep_unmatched,
           WallTime now);

  // The names to import. The rest go into the account.
  std::vector<NameMatch> Match(const std::vector<std::string>& sources);

  // Fills the target's unknown time from each series in turn.
  void Fill(const NameMatch& match, std::span<const std::vector<slo::PastProbe>> series,
            std::string note = "");

  // Fills from every history of another store, whose names are sloprobe's own and all kept.
  void Merge(const slo::SeriesRegistry& other);

  // The first failure to read either store. After one, nothing may be written.
  const absl::Status& status() const { return status_; }
  // Whether any probe found its target, new to it or not.
  bool matched_any() const { return !imported_.empty() || of_other_shards_ > 0; }
  // A line for each name, then the totals.
  std::string Account(bool dry_run, Millis retention) const;

 private:
  struct Imported {
    NameMatch match;
    int64_t probes = 0;
    slo::TimeRange range;
    slo::Weights gained;
    std::string note;
    bool changed = false;  // Also if only latency was added.
    Millis disputed{};
  };

  // Has `fill` work on the history that `imported` is for, and notes whether that changed it.
  void Edit(Imported& imported, const std::function<void(slo::History&)>& fill);

  const ConfiguredTargets& configured_;
  slo::SeriesRegistry& registry_;
  bool keep_unmatched_;
  WallTime now_;
  std::vector<Imported> imported_;
  std::vector<NameMatch> refused_;
  size_t of_other_shards_ = 0;
  absl::Status status_;
};

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_IMPORT_IMPORTER_H_
