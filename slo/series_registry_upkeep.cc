// The registry as the store uses it.

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "slo/series_registry.h"

namespace sloprobe::slo {
namespace {

// Cutting a ledger costs a little, so it is done in steps of an hour.
constexpr Millis kMostSurplus = std::chrono::hours(2);
constexpr Millis kSurplusLeft = std::chrono::hours(1);

}  // namespace

bool SeriesRegistry::Restore(Inventory& inventory) {
  const auto shelf = shelf_.Lock();
  if (!shelf->Restore(inventory)) return false;
  for (const auto& [name, id, window] : inventory.names) {
    {
      const auto entries = entries_.Lock();
      Entry& entry = (*entries)[name];
      entry.id = id;
      entry.window = window;
    }
    Reload(*shelf, name);
  }
  if (const auto noted = maintenance_.Lock(); noted->empty()) *noted = inventory.maintenance;
  Declare(inventory.declarations->All());
  shard_count_ = std::max<size_t>(shard_count_, inventory.shard_count);
  return true;
}

Batch SeriesRegistry::Collect(const std::function<bool(HistoryId)>& wanted) {
  const auto shelf = shelf_.Lock();
  for (const SharedHistory& live : Live()) ShelveLive(*shelf, live);
  std::vector<Fold> folds;
  {
    const auto entries = entries_.Lock();
    for (const auto& [name, entry] : *entries) {
      const bool required = shelf->needs_fold(entry.id);
      if (entry.id == 0 || (!required && !wanted(entry.id))) continue;
      folds.push_back({entry.id, name, shelf->backlog().Of(entry.id), required});
    }
  }
  // In the order of the keys, which fills the disk's pages best.
  std::ranges::sort(folds, {}, &Fold::id);
  Batch batch = shelf->CloseBatch();
  batch.folds = std::move(folds);
  return batch;
}

size_t SeriesRegistry::Refit(WallTime now) {
  size_t let_go = 0;
  {
    const auto entries = entries_.Lock();
    for (auto& [name, entry] : *entries) {
      // Under this lock nobody else can come to hold it.
      if (entry.live.use_count() != 1 || entry.live->Lock()->has_change()) continue;
      entry.live.reset();
      ++let_go;
    }
    std::erase_if(*entries,
                  [](const auto& entry) { return !entry.second.live && entry.second.id == 0; });
  }
  for (const SharedHistory& shared : Live()) {
    TimeRange needed;
    {
      const auto live = shared->Lock();
      if (!live->rules().configured() || live->held().empty()) continue;
      needed = live->Needed(live->rules(), now);
      if (live->held().from < needed.from - kMostSurplus) {
        live->ForgetBefore(needed.from - kSurplusLeft);
      }
      if (live->held().Covers(needed)) continue;
    }
    Hold(*shelf_.Lock(), shared, needed);
  }
  return let_go;
}

void SeriesRegistry::ResaveLive() {
  for (const SharedHistory& live : Live()) live->Lock()->MarkAllUnsaved();
}

void SeriesRegistry::Expire(WallTime time) {
  for (const SharedHistory& live : Live()) live->Lock()->Expire(time);
  declared_.Lock()->horizon = time;
  Declare({});
}

void SeriesRegistry::DropIfUnused(const std::string& name, HistoryId id) {
  const auto shelf = shelf_.Lock();
  const auto entries = entries_.Lock();
  const auto found = entries->find(name);
  if (found == entries->end() || found->second.id != id || found->second.live ||
      !shelf->backlog().Of(id).empty()) {
    return;
  }
  entries->erase(found);
  shelf->Drop(id);
}

std::vector<HistoryId> SeriesRegistry::Ids() const {
  const auto entries = entries_.Lock();
  std::vector<HistoryId> ids;
  for (const auto& [name, entry] : *entries) {
    if (entry.id != 0) ids.push_back(entry.id);
  }
  return ids;
}

Millis SeriesRegistry::LongestWindow() const {
  Millis longest{};
  {
    const auto entries = entries_.Lock();
    for (const auto& [name, entry] : *entries) longest = std::max(longest, entry.window);
  }
  // A composite is only listed, and needs the past of its members for all of its window.
  std::vector<SharedHistory> histories = Live();
  const Directory::Snapshot listed = directory_.All();
  for (const ListedHistory& each : *listed) {
    if (each.listing->is_composite()) histories.push_back(each.history);
  }
  for (const SharedHistory& live : histories) {
    longest = std::max(longest, NominalLength(live->Lock()->rules().policy->window));
  }
  return longest;
}

std::vector<SharedHistory> SeriesRegistry::Live() const {
  const auto entries = entries_.Lock();
  std::vector<SharedHistory> live;
  for (const auto& [name, entry] : *entries) {
    if (entry.live) live.push_back(entry.live);
  }
  return live;
}

}  // namespace sloprobe::slo
