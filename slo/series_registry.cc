#include "slo/series_registry.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/log.h"
#include "base/status.h"
#include "slo/calendar.h"
#include "slo/maintenance.h"

namespace sloprobe::slo {
namespace {

// More than this are a past that is being filled.
constexpr size_t kMostMinutesInJournal = 120;

// A little more than is needed, so that neither the passing of time nor a small step of the clock
// sends a history back to the disk.
TimeRange WithRoomToSpare(TimeRange needed) {
  return {needed.from - std::chrono::hours(1),
          std::min(needed.to + std::chrono::weeks(1), kAllTime.to)};
}

void LogUnread(const std::string& name, const absl::Status& status) {
  Log(LogLevel::kError, "cannot read a history from the store; that time counts as unknown for now",
      {{"target", name}, {"error", Message(status)}});
}

}  // namespace

SharedHistory SeriesRegistry::Open(const std::string& name, const std::string& renamed_from) {
  SharedHistory history = OpenOne(name);
  if (renamed_from.empty() || renamed_from == name || !Has(renamed_from)) return history;
  const auto shelf = shelf_.Lock();
  if (history->Lock()->state().former_name == renamed_from) return history;
  if (const absl::Status status = Rename(*shelf, renamed_from, name); !status.ok()) {
    Log(LogLevel::kError, "cannot read the store, so renamed_from is ignored for now",
        {{"target", name}, {"error", Message(status)}});
  }
  return history;
}

SharedHistory SeriesRegistry::OpenOne(const std::string& name) {
  if (SharedHistory live_or_new = MakeLive(name, 0, {}, kAllTime)) return live_or_new;
  return OpenOne(*shelf_.Lock(), name);
}

SharedHistory SeriesRegistry::OpenOne(Shelf& shelf, const std::string& name) {
  const Entry entry = Find(name);
  if (entry.live) return entry.live;
  HistoryRecord head;
  if (const absl::Status status = shelf.Read(entry.id, {}, head); !status.ok())
    LogUnread(name, status);
  return MakeLive(name, entry.id, std::move(head), entry.id == 0 ? kAllTime : TimeRange());
}

// Null if it is not live, and its id is not `read_id`.
SharedHistory SeriesRegistry::MakeLive(const std::string& name, HistoryId read_id,
                                       HistoryRecord record, TimeRange held) {
  const auto entries = entries_.Lock();
  Entry& entry = (*entries)[name];
  if (!entry.live && entry.id == read_id) {
    History history(name, std::move(record), held);
    history.SetDeclarations(declarations());
    entry.live = std::make_shared<Guarded<History>>(std::move(history));
  }
  return entry.live;
}

void SeriesRegistry::Configure(const SharedHistory& history, Rules rules, WallTime now) {
  const TimeRange needed = history->Lock()->Needed(rules, now);
  if (!history->Lock()->held().Covers(needed)) Hold(*shelf_.Lock(), history, needed);
  history->Lock()->Configure(std::move(rules), now);
}

void SeriesRegistry::Hold(Shelf& shelf, const SharedHistory& history, TimeRange needed) {
  const std::string name = history->Lock()->name();
  const TimeRange range = WithRoomToSpare(needed).Joined(history->Lock()->unsaved_stamps());
  HistoryRecord record;
  const absl::Status status = shelf.Read(Find(name).id, {.verdicts = range}, record);

  const auto live = history->Lock();
  if (!status.ok() && live->held().empty()) LogUnread(name, status);
  if (status.ok() || absl::IsDataLoss(status)) {
    if (range.Covers(live->unsaved_stamps())) live->Hold(std::move(record), range);
  } else if (live->held().empty()) {
    live->HoldOnlyNewVerdicts();
  }
}

absl::StatusOr<History> SeriesRegistry::Read(const std::string& name, const Reach& reach) const {
  if (const SharedHistory shared = Find(name).live;
      shared && reach.outages.empty() && reach.durations.empty()) {
    if (const auto live = shared->Lock(); live->held().Covers(reach.verdicts)) return *live;
  }
  return ReadFrom(*shelf_.Lock(), name, reach);
}

absl::StatusOr<History> SeriesRegistry::ReadFrom(Shelf& shelf, const std::string& name,
                                                 const Reach& reach) const {
  const Entry entry = Find(name);
  HistoryRecord record;
  if (absl::Status status = shelf.Read(entry.id, reach, record); !status.ok()) return status;
  Blocking blocking;
  if (entry.live) {
    const auto live = entry.live->Lock();
    record.Apply(live->PeekChange(), reach.verdicts);
    record.rules = live->rules();
    blocking = live->blocking();
  }
  History history(name, std::move(record), reach.verdicts);
  history.SetBlocking(std::move(blocking));
  history.SetDeclarations(declarations());
  return history;
}

absl::Status SeriesRegistry::Edit(const std::string& name,
                                  const std::function<void(History&)>& edit) {
  const auto shelf = shelf_.Lock();
  ShelveLive(*shelf, Find(name).live);
  absl::StatusOr<History> whole = ReadFrom(*shelf, name, kWholePast);
  if (!whole.ok()) return whole.status();
  edit(*whole);
  if (!whole->has_change()) return absl::OkStatus();
  Put(*shelf, name, whole->TakeChange(), Shelf::Route::kPages);
  Reload(*shelf, name);
  return absl::OkStatus();
}

absl::StatusOr<bool> SeriesRegistry::FillWithCopy(const std::string& name, const History& copy) {
  const auto shelf = shelf_.Lock();
  // Held throughout, so that a producer who comes just now shares it.
  const SharedHistory shared = OpenOne(*shelf, name);
  for (;;) {
    ShelveLive(*shelf, shared);
    absl::StatusOr<History> whole = ReadFrom(*shelf, name, kWholePast);
    if (!whole.ok()) return whole.status();
    whole->FillWithCopy(copy);
    if (!whole->has_new_past()) return false;

    const TimeRange held = shared->Lock()->held();
    const TimeRange newest = whole->extent().last;
    const TimeRange needed = WithRoomToSpare(NeededFor(whole->rules(), newest, newest.from));
    const TimeRange kept = held.empty() ? held : needed;
    HistoryRecord record = whole->Excerpt({.verdicts = kept});
    {
      const auto live = shared->Lock();
      // A probe that ended meanwhile would be missing from the new state.
      if (live->has_change()) continue;
      live->Follow({.rules = record.rules, .state = record.state}, true);
      live->Hold(std::move(record), kept);
    }
    Put(*shelf, name, whole->TakeChange(), Shelf::Route::kPages);
    return true;
  }
}

absl::Status SeriesRegistry::Rename(Shelf& shelf, const std::string& former,
                                    const std::string& heir) {
  ShelveLive(shelf, Find(former).live);
  ShelveLive(shelf, Find(heir).live);
  // An heir without a past takes the other's id, and with it all the pages, unread.
  const bool merges = !Find(heir).live->Lock()->empty();
  const Reach reach = merges ? kWholePast : Reach();
  const absl::StatusOr<History> source = ReadFrom(shelf, former, reach);
  if (!source.ok() || source->empty()) return source.status();
  absl::StatusOr<History> result = ReadFrom(shelf, heir, reach);
  if (!result.ok()) return result.status();
  result->TakeOverFrom(*source);
  {
    const auto entries = entries_.Lock();
    Entry& left = (*entries)[former];
    if (!merges) std::swap(left.id, (*entries)[heir].id);
    shelf.Drop(std::exchange(left.id, 0));
    if (left.live) (*left.live->Lock() = History(former)).SetDeclarations(declarations());
    if (!left.live) entries->erase(former);
  }
  Put(shelf, heir, result->TakeChange(), Shelf::Route::kPages);
  Reload(shelf, heir);
  return absl::OkStatus();
}

void SeriesRegistry::Reload(Shelf& shelf, const std::string& name) {
  const Entry entry = Find(name);
  if (!entry.live) return;
  HistoryRecord head;
  if (const absl::Status status = shelf.Read(entry.id, {}, head); !status.ok()) {
    LogUnread(name, status);
    return;
  }
  // One that is not configured yet loads its window when it is.
  const Rules rules = entry.live->Lock()->rules();
  const TimeRange newest = head.extents[MainIndicator(*rules.policy)].last;
  const bool in_use = !entry.live->Lock()->held().empty() && rules.configured();
  entry.live->Lock()->Follow(std::move(head), in_use);
  if (in_use) Hold(shelf, entry.live, NeededFor(rules, newest, newest.from));
}

void SeriesRegistry::ShelveLive(Shelf& shelf, const SharedHistory& live) {
  if (!live) return;
  std::string name;
  HistoryChange change;
  {
    const auto history = live->Lock();
    if (!history->has_change()) return;
    name = history->name();
    change = history->TakeChange();
  }
  Put(shelf, name, change,
      change.minutes.size() > kMostMinutesInJournal ? Shelf::Route::kPages
                                                    : Shelf::Route::kJournal);
}

void SeriesRegistry::Put(Shelf& shelf, const std::string& name, const HistoryChange& change,
                         Shelf::Route route) {
  HistoryId id = 0;
  {
    const auto entries = entries_.Lock();
    Entry& entry = (*entries)[name];
    // New rules go to the head at once, where the next start looks for the longest window.
    if (entry.id == 0 || change.rules) route = Shelf::Route::kPages;
    if (entry.id == 0) entry.id = shelf.NewId();
    if (change.rules) entry.window = NominalLength(change.rules->policy->window);
    id = entry.id;
  }
  shelf.Put(id, change, route);
}

SeriesRegistry::Entry SeriesRegistry::Find(std::string_view name) const {
  const auto entries = entries_.Lock();
  const auto found = entries->find(name);
  return found == entries->end() ? Entry() : found->second;
}

std::vector<std::string> SeriesRegistry::Names(std::string_view prefix) const {
  const auto entries = entries_.Lock();
  std::vector<std::string> names;
  for (auto entry = entries->lower_bound(prefix);
       entry != entries->end() && entry->first.starts_with(prefix); ++entry) {
    names.push_back(entry->first);
  }
  return names;
}

void SeriesRegistry::Declare(std::span<const SharedWindow> windows) {
  {
    const auto declared = declared_.Lock();
    SharedDeclarations merged = declared->windows->With(windows, declared->horizon);
    if (merged->digest() == declared->windows->digest()) return;
    declared->windows = std::move(merged);
  }
  for (const SharedHistory& shared : Live()) {
    const auto live = shared->Lock();
    live->SetDeclarations(declarations());
  }
}

std::vector<MaintenanceWindow> SeriesRegistry::NoteMaintenance(
    std::vector<MaintenanceWindow> windows, WallTime now) {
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

}  // namespace sloprobe::slo
