#include "slo/store/tables.h"

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text.h"
#include "slo/store/bytes.h"
#include "slo/store/change_codec.h"

namespace sloprobe::slo {
namespace {

using PageChanges = std::map<WallTime, HistoryChange>;

PageChanges VerdictPagesOf(const HistoryRecord& record) {
  PageChanges pages;
  for (const Indicator indicator : kIndicators) {
    const Ledger& ledger = record.ledger(indicator);
    for (auto next = ledger.FirstFrom(kAllTime.from); next;) {
      const TimeRange page = kVerdictPages.PageOf(next->from);
      if (indicator == Indicator::kRequests) {
        pages[page.from].minutes = record.events.Minutes(page);
      } else {
        pages[page.from].verdicts[indicator] = record.ledgers[indicator].Runs(page);
      }
      next = ledger.FirstFrom(page.to);
    }
  }
  return pages;
}

PageChanges OutagePagesOf(const HistoryRecord& record) {
  PageChanges pages;
  for (const Outage& outage : record.outages.all()) {
    pages[kOutagePages.PageOf(*outage.end - Millis(1)).from].outages.Add(outage);
  }
  return pages;
}

PageChanges DurationPagesOf(const HistoryRecord& record, const PageTable& table, Millis length) {
  PageChanges pages;
  for (const DurationLog::Period& period : record.durations.periods()) {
    if (period.range.length() != length) continue;
    pages[table.PageOf(period.range.from).from].durations.Add(period);
  }
  return pages;
}

class TableSource final : public HistorySource {
 public:
  explicit TableSource(SharedDatabase database) : database_(std::move(database)) {}

  absl::Status Read(HistoryId id, const Reach& reach, StoredRecord& stored) override {
    const auto database = database_->Lock();
    // Unlike BEGIN, this also works inside a transaction.
    absl::Status status = database->Execute("SAVEPOINT reading", {});
    if (!status.ok()) return status;
    HistoryRows rows(*database, id);
    status = rows.ReadHead(stored);
    if (status.ok() || absl::IsDataLoss(status)) {
      const absl::Status past = rows.ReadPast(reach, stored.record);
      if (!past.ok()) status = past;
    }
    database->Execute("RELEASE reading", {}).IgnoreError();
    return status;
  }

 private:
  const SharedDatabase database_;
};

}  // namespace

absl::Status CreateTables(Database& database) {
  std::string sql = fmt::format(
      "PRAGMA auto_vacuum = FULL; PRAGMA application_id = {}; PRAGMA user_version = {};"
      "CREATE TABLE heads (id INTEGER PRIMARY KEY, name TEXT NOT NULL, batch INTEGER NOT NULL,"
      " data BLOB NOT NULL);"
      "CREATE TABLE journal (batch INTEGER PRIMARY KEY, data BLOB NOT NULL);"
      "CREATE TABLE settings (name TEXT PRIMARY KEY, data BLOB NOT NULL) WITHOUT ROWID;",
      kStoreApplicationId, kStoreVersion);
  for (const PageTable* table : kPageTables) sql += table->Definition();
  return database.Script(sql);
}

std::string HeadSealKey(HistoryId id, BatchNumber batch, std::string_view name) {
  return fmt::format("{} {} {}", id, batch, name);
}

std::string JournalSealKey(BatchNumber batch) { return HeadSealKey(0, batch, ""); }

absl::Status WriteJournal(Database& database, BatchNumber batch, std::string_view bytes) {
  return database.Execute("REPLACE INTO journal VALUES (?, ?)",
                          {batch, Seal(JournalSealKey(batch), std::string(bytes))});
}

absl::Status WriteSetting(Database& database, std::string_view name, std::string_view bytes) {
  return database.Execute("REPLACE INTO settings VALUES (CAST(? AS TEXT), ?)",
                          {name, Seal(name, std::string(bytes))});
}

absl::Status DeleteHistory(Database& database, HistoryId id) {
  absl::Status status = database.Execute("DELETE FROM heads WHERE id = ?", {id});
  for (const PageTable* table : kPageTables) {
    if (status.ok()) status = table->DeleteAllOf(database, id);
  }
  return status;
}

absl::Status HistoryRows::ReadHead(StoredRecord& stored) {
  absl::Status damage;
  absl::Status status = database_.Execute(
      "SELECT name, batch, data FROM heads WHERE id = ?", {id_}, [&](const Database::Row& row) {
        const auto bytes = Unseal(HeadSealKey(id_, row.Integer(1), row.Bytes(0)), row.Bytes(2));
        if (bytes && DecodeHead(*bytes, stored.record)) {
          stored.batch = row.Integer(1);
        } else {
          damage =
              database_.Damage(fmt::format("the history of {} is unreadable", Quote(row.Bytes(0))));
        }
      });
  status.Update(damage);
  return status;
}

absl::Status HistoryRows::ReadPast(const Reach& reach, HistoryRecord& record) {
  // An outage that is under way at the end of the range is on the next page that there is.
  const TimeRange outages =
      reach.outages.empty() ? TimeRange() : TimeRange{reach.outages.from, kAllTime.to};
  const std::array ranges = {reach.verdicts, outages, reach.durations, reach.durations};
  const TimeRange likely = record.extents[MainIndicator(*record.rules.policy)].range();
  absl::Status damage;
  for (size_t index = 0; index < kPageTables.size(); ++index) {
    const PageTable* table = kPageTables[index];
    const auto use = [&](WallTime page, std::string_view bytes) {
      read_[index].emplace(page, bytes);
      const std::optional<HistoryChange> change = DecodeChange(bytes);
      if (change) record.Apply(*change, reach.verdicts);
      if (!change) damage.Update(database_.Damage("a page is malformed"));
      return table != &kOutagePages || page < reach.outages.to;
    };
    const absl::Status status = table->Visit(database_, id_, ranges[index], use, likely);
    if (!status.ok() && !absl::IsDataLoss(status)) return status;
    damage.Update(status);
  }
  return damage;
}

absl::Status HistoryRows::Write(std::string_view name, const StoredRecord& stored) {
  const HistoryRecord& record = stored.record;
  const std::array<PageChanges, kPageTables.size()> changes = {
      VerdictPagesOf(record), OutagePagesOf(record),
      DurationPagesOf(record, kDailyDurationPages, DurationLog::kDay),
      DurationPagesOf(record, kHourlyDurationPages, DurationLog::kHour)};
  absl::Status status = database_.Execute(
      "REPLACE INTO heads VALUES (?, CAST(? AS TEXT), ?, ?)",
      {id_, name, stored.batch, Seal(HeadSealKey(id_, stored.batch, name), EncodeHead(record))});
  for (size_t index = 0; index < kPageTables.size() && status.ok(); ++index) {
    PageTable::Pages pages;
    for (const auto& [page, change] : changes[index]) pages.emplace(page, EncodeChange(change));
    status = kPageTables[index]->Update(database_, id_, read_[index], pages, written_);
  }
  return status;
}

absl::StatusOr<std::optional<WallTime>> HistoryRows::FirstStamp(Indicator indicator,
                                                                WallTime time) {
  HistoryRecord found;
  const TimeRange later = {time, kAllTime.to};
  absl::Status status =
      kVerdictPages.Visit(database_, id_, later, [&](WallTime /*page*/, std::string_view bytes) {
        found.Apply(DecodeChange(bytes).value_or(HistoryChange()), later);
        return !found.ledger(indicator).FirstFrom(time);
      });
  if (!status.ok()) return status;
  const std::optional<TimeRange> first = found.ledger(indicator).FirstFrom(time);
  return first ? std::optional(first->from) : std::nullopt;
}

absl::StatusOr<std::optional<WallTime>> HistoryRows::OldestHour() {
  std::optional<WallTime> oldest;
  absl::Status status = kHourlyDurationPages.Visit(database_, id_, kAllTime,
                                                   [&](WallTime page, std::string_view /*bytes*/) {
                                                     oldest = page;
                                                     return false;
                                                   });
  if (!status.ok()) return status;
  return oldest;
}

std::unique_ptr<HistorySource> ReadTablesOf(SharedDatabase database) {
  return std::make_unique<TableSource>(std::move(database));
}

}  // namespace sloprobe::slo
