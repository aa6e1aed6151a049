#include "slo/store/rebuild.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "base/log.h"
#include "base/text.h"
#include "slo/store/change_codec.h"
#include "slo/store/tables.h"

namespace sloprobe::slo {
namespace {

constexpr auto kProgressPeriod = std::chrono::seconds(5);

size_t DigestOf(const HistoryRecord& record) {
  return std::hash<std::string>()(EncodeHead(record) + EncodeChange(record.Past()));
}

}  // namespace

Rebuild::Rebuild(Guarded<Shelf>& shelf, const Batch& batch, const Clock& clock, Options options)
    : shelf_(shelf),
      batch_(batch),
      clock_(clock),
      options_(std::move(options)),
      logged_(clock.Steady()) {}

absl::Status Rebuild::CopyTo(Database& draft) {
  for (const Fold& fold : batch_.folds) {
    StoredRecord stored;
    HistoryRecord& record = stored.record;
    absl::Status status = shelf_.Lock()->ReadFolded(fold.id, kWholePast, stored);
    if (!status.ok() && !absl::IsDataLoss(status)) return status;
    if (const auto changes = fold.changes.Decode(stored.batch)) {
      for (const HistoryChange& change : *changes) record.Apply(change);
    }
    record.MeasureExtents();
    ThinDurations(record.durations, options_.horizons);
    for (const Extent& extent : record.extents.values) {
      if (!extent.empty()) newest_ = std::max(newest_, std::optional(extent.last.from));
    }
    digests_.push_back(DigestOf(record));

    stored.batch = batch_.number;
    status = HistoryRows(draft, fold.id).Write(fold.name, stored);
    if (status.ok()) status = NoteProgress("copying", digests_.size());
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status Rebuild::Verify(HistorySource& copy) {
  for (size_t index = 0; index < batch_.folds.size(); ++index) {
    const Fold& fold = batch_.folds[index];
    StoredRecord stored;
    absl::Status status = copy.Read(fold.id, kWholePast, stored);
    if (absl::IsDataLoss(status) || (status.ok() && DigestOf(stored.record) != digests_[index])) {
      return absl::UnavailableError(
          fmt::format("the history of {} did not read back as it was written", Quote(fold.name)));
    }
    if (status.ok()) status = NoteProgress("verifying", index + 1);
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status Rebuild::NoteProgress(std::string_view step, size_t done) {
  if (options_.cancelled && options_.cancelled()) return absl::CancelledError("asked to stop");
  if (options_.log_as.empty()) return absl::OkStatus();
  if (const SteadyTime now = clock_.Steady(); now - logged_ >= kProgressPeriod) {
    logged_ = now;
    Log(LogLevel::kInfo, options_.log_as,
        {{"step", step}, {"done", done}, {"of", batch_.folds.size()}});
  }
  return absl::OkStatus();
}

}  // namespace sloprobe::slo
