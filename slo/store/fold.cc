#include "slo/store/fold.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "slo/store/tables.h"

namespace sloprobe::slo {
namespace {

bool HasVerdictsBefore(const HistoryRecord& record, WallTime time) {
  return std::ranges::any_of(record.extents.values, [&](const Extent& extent) {
    return !extent.empty() && extent.first < time;
  });
}

// What pruning has to read.
absl::StatusOr<Reach> ReachOfPruning(HistoryRows& rows, const HistoryRecord& head,
                                     const Horizons& horizons) {
  Reach reach;
  if (HasVerdictsBefore(head, horizons.verdicts)) {
    reach.verdicts = reach.outages = {kAllTime.from, horizons.verdicts};
  }
  const absl::StatusOr<std::optional<WallTime>> oldest = rows.OldestHour();
  if (!oldest.ok()) return oldest.status();
  if (*oldest) reach.durations = {**oldest, kHourlyDurationPages.PageOf(horizons.hours).from};
  return reach;
}

absl::Status PruneBefore(WallTime time, HistoryRows& rows, HistoryRecord& record) {
  for (TimeLedger& ledger : record.ledgers.values) ledger.Prune(time);
  record.events.Prune(time);
  for (const Indicator indicator : kIndicators) {
    Extent& extent = record.extents[indicator];
    if (extent.last.from < time) extent = {};
    if (extent.empty() || extent.first >= time) continue;
    const absl::StatusOr<std::optional<WallTime>> stored = rows.FirstStamp(indicator, time);
    if (!stored.ok()) return stored.status();
    extent.first = std::min(stored->value_or(extent.last.from),
                            record.ledger(indicator).FirstFrom(time).value_or(extent.last).from);
  }
  OutageLog kept;
  kept.Add(record.outages.During({time - Millis(1), kAllTime.to}));
  record.outages = std::move(kept);
  record.state.up.ForgetBefore(time);
  record.state.announcements.ForgetBefore(time);
  return absl::OkStatus();
}

}  // namespace

void ThinDurations(DurationLog& durations, const Horizons& horizons) {
  durations.CoarsenBefore(horizons.hours);
  durations.Prune(horizons.durations);
}

absl::StatusOr<FoldOutcome> FoldIn(Database& database, const Fold& fold, BatchNumber batch,
                                   const Horizons& horizons, bool prunes) {
  HistoryRows rows(database, fold.id);
  StoredRecord stored;
  HistoryRecord& record = stored.record;
  if (absl::Status status = rows.ReadHead(stored); !status.ok()) return status;
  const std::optional<std::vector<HistoryChange>> changes = fold.changes.Decode(stored.batch);
  if (!changes) return database.Damage("a change in the journal is malformed");

  absl::StatusOr<Reach> reach = prunes ? ReachOfPruning(rows, record, horizons) : Reach();
  if (!reach.ok()) return reach.status();
  const bool prunes_verdicts = !reach->verdicts.empty();
  if (changes->empty() && !prunes_verdicts && reach->durations.empty()) {
    return FoldOutcome{.left_empty = record.empty()};
  }
  // The two ends of a history lie far apart, so the changes are folded first, by themselves.
  if (!changes->empty() && (prunes_verdicts || !reach->durations.empty())) {
    const absl::StatusOr<FoldOutcome> first = FoldIn(database, fold, batch, horizons, false);
    return first.ok() ? FoldIn(database, fold, batch, horizons, true) : first;
  }
  for (const HistoryChange& change : *changes) *reach = reach->Joined(change.reach());
  reach->verdicts = kVerdictPages.WholePages(reach->verdicts);

  absl::Status status = rows.ReadPast(*reach, record);
  for (const HistoryChange& change : *changes) record.Apply(change);
  if (status.ok() && prunes_verdicts) status = PruneBefore(horizons.verdicts, rows, record);
  ThinDurations(record.durations, horizons);
  stored.batch = batch;
  if (status.ok()) status = rows.Write(fold.name, stored);
  if (!status.ok()) return status;
  return FoldOutcome{rows.bytes_written(), record.empty()};
}

}  // namespace sloprobe::slo
