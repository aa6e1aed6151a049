#include "slo/archive.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "slo/calendar.h"
#include "slo/maintenance.h"

namespace sloprobe::slo {

SharedHistory Archive::Open(const std::string& name, const std::string& renamed_from) {
  SharedHistory history;
  {
    const auto histories = histories_.Lock();
    SharedHistory& entry = (*histories)[name];
    if (!entry) entry = std::make_shared<Guarded<History>>(History(name));
    history = entry;
  }
  if (renamed_from.empty() || renamed_from == name) return history;
  const SharedHistory former = Find(renamed_from);
  if (!former || history->Lock()->past().former_name == renamed_from) return history;

  // Nothing else locks two histories at once, so this also rules out a deadlock.
  const auto renaming = HoldRenames();
  const auto heir = history->Lock();
  const auto source = former->Lock();
  if (!source->empty()) heir->Succeed(*source);
  return history;
}

SharedHistory Archive::Find(std::string_view name) const {
  const auto histories = histories_.Lock();
  const auto found = histories->find(name);
  return found == histories->end() ? nullptr : found->second;
}

std::vector<SharedHistory> Archive::All() const {
  const auto histories = histories_.Lock();
  std::vector<SharedHistory> all;
  all.reserve(histories->size());
  for (const auto& [name, history] : *histories) all.push_back(history);
  return all;
}

void Archive::Add(History history) {
  SharedHistory existing;
  {
    const auto histories = histories_.Lock();
    SharedHistory& entry = (*histories)[history.name()];
    if (!entry) {
      entry = std::make_shared<Guarded<History>>(std::move(history));
      return;
    }
    existing = entry;
  }
  existing->Lock()->Fill(history);
}

bool Archive::Prune(WallTime now, Millis retention) {
  for (const SharedHistory& history : All()) {
    retention = std::max(retention, NominalLength(history->Lock()->rules().policy->window));
  }
  bool pruned = false;
  for (const SharedHistory& history : All()) pruned |= history->Lock()->Prune(now, retention);
  const size_t dropped = std::erase_if(*histories_.Lock(), [](const auto& entry) {
    return entry.second.use_count() == 1 && entry.second->Lock()->empty();
  });
  return pruned || dropped > 0;
}

std::vector<MaintenanceWindow> Archive::NoteMaintenance(std::vector<MaintenanceWindow> windows,
                                                        WallTime now) {
  const auto noted = maintenance_.Lock();
  const TimeRange past = {WallTime(), now};
  std::vector<MaintenanceWindow> withdrawn = Withdrawn(*noted, windows, past);
  for (const MaintenanceWindow& window : withdrawn) {
    Log(LogLevel::kWarn,
        "a maintenance window that had begun is gone from the configuration, so its time counts "
        "again; to end a window and keep its past, leave it in and set its `to` or `until`",
        {{"reason", window.reason}, {"began", FormatTime(Occurrences(window, past).front().from)}});
  }
  *noted = std::move(windows);
  return withdrawn;
}

void Archive::RestoreMaintenance(std::vector<MaintenanceWindow> windows) {
  const auto noted = maintenance_.Lock();
  if (noted->empty()) *noted = std::move(windows);
}

}  // namespace sloprobe::slo
