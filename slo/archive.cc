#include "slo/archive.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "slo/calendar.h"
#include "slo/maintenance.h"

namespace sloprobe::slo {

SharedHistory Archive::Histories::Find(std::string_view name) {
  if (const auto found = unpacked.find(name); found != unpacked.end()) return found->second;
  const auto found = packed.find(name);
  if (found == packed.end()) return nullptr;
  SharedHistory history = Insert(found->second.Unpack(found->first));
  packed.erase(found);
  return history;
}

SharedHistory Archive::Histories::Insert(History history) {
  SharedHistory& entry = unpacked[history.name()];
  return entry = std::make_shared<Guarded<History>>(std::move(history));
}

SharedHistory Archive::Open(const std::string& name, const std::string& renamed_from) {
  SharedHistory history;
  {
    const auto histories = histories_.Lock();
    history = histories->Find(name);
    if (!history) history = histories->Insert(History(name));
  }
  if (renamed_from.empty() || renamed_from == name ||
      history->Lock()->past().former_name == renamed_from) {
    return history;
  }
  const SharedHistory former = Find(renamed_from);
  if (!former) return history;

  // Nothing else locks two histories at once, so this also rules out a deadlock.
  const auto renaming = HoldRenames();
  const auto heir = history->Lock();
  const auto source = former->Lock();
  if (!source->empty()) heir->Succeed(*source);
  return history;
}

SharedHistory Archive::Find(std::string_view name) { return histories_.Lock()->Find(name); }

std::vector<std::string> Archive::Names() const {
  std::vector<std::string> names;
  {
    const auto histories = histories_.Lock();
    names.reserve(histories->unpacked.size() + histories->packed.size());
    for (const auto& [name, history] : histories->unpacked) names.push_back(name);
    for (const auto& [name, history] : histories->packed) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Archive::PackedNames() const {
  std::vector<std::string> names;
  const auto histories = histories_.Lock();
  names.reserve(histories->packed.size());
  for (const auto& [name, packed] : histories->packed) names.push_back(name);
  return names;
}

bool Archive::Has(std::string_view name) const {
  const auto histories = histories_.Lock();
  return histories->unpacked.contains(name) || histories->packed.contains(name);
}

std::optional<History> Archive::Copy(std::string_view name) const {
  SharedHistory unpacked;
  std::optional<PackedHistory> packed;
  {
    const auto histories = histories_.Lock();
    if (const auto found = histories->unpacked.find(name); found != histories->unpacked.end()) {
      unpacked = found->second;
    } else if (const auto other = histories->packed.find(name); other != histories->packed.end()) {
      packed = other->second;
    }
  }
  if (unpacked) return unpacked->Copy();
  if (packed) return packed->Unpack(std::string(name));
  return std::nullopt;
}

std::vector<SharedHistory> Archive::Unpacked() const {
  const auto histories = histories_.Lock();
  std::vector<SharedHistory> all;
  all.reserve(histories->unpacked.size());
  for (const auto& [name, history] : histories->unpacked) all.push_back(history);
  return all;
}

std::vector<SharedHistory> Archive::Idle() const {
  const auto histories = histories_.Lock();
  std::vector<SharedHistory> idle;
  for (const auto& [name, history] : histories->unpacked) {
    if (history.use_count() == 1) idle.push_back(history);
  }
  return idle;
}

bool Archive::Pack(const SharedHistory& history, uint64_t revision) {
  const History copy = history->Copy();
  if (copy.revision() != revision) return false;
  std::optional<PackedHistory> packed = PackedHistory::Of(copy);
  if (!packed) return false;

  const auto histories = histories_.Lock();
  // The map and the caller hold it, and under this lock nobody else can come to.
  if (history.use_count() != 2 || history->Lock()->revision() != revision) return false;
  histories->packed.emplace(copy.name(), *std::move(packed));
  histories->unpacked.erase(copy.name());
  return true;
}

void Archive::Add(History history) {
  SharedHistory existing;
  {
    const auto histories = histories_.Lock();
    existing = histories->Find(history.name());
    if (!existing) {
      histories->Insert(std::move(history));
      return;
    }
  }
  existing->Lock()->Fill(history);
}

bool Archive::AddPacked(const std::string& name, const PackedHistory& history) {
  const auto histories = histories_.Lock();
  return !histories->unpacked.contains(name) && histories->packed.emplace(name, history).second;
}

bool Archive::Prune(WallTime now, Millis retention) {
  const auto keep_window = [&](const History& history) {
    retention = std::max(retention, NominalLength(history.rules().policy->window));
  };
  const std::vector<std::string> packed = PackedNames();
  for (const std::string& name : packed) keep_window(*Copy(name));
  for (const SharedHistory& history : Unpacked()) keep_window(*history->Lock());

  // Only the packed ones that will change are unpacked.
  for (const std::string& name : packed) {
    if (History trial = *Copy(name); trial.empty() || trial.Prune(now, retention)) Find(name);
  }
  bool pruned = false;
  for (const SharedHistory& history : Unpacked()) pruned |= history->Lock()->Prune(now, retention);
  const size_t dropped = std::erase_if(histories_.Lock()->unpacked, [](const auto& entry) {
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
