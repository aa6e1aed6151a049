#include "slo/replicas/backfill.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "slo/gap_ends.h"
#include "slo/replicas/merge.h"

namespace sloprobe::slo {
namespace {

struct Want {
  std::string heir;
  History own;
  WallTime before;  // Later stamps are not wanted.
  CopyRequest request;
  TimeRange gained;  // Stamps.
};

// From the first moment of `offered` that has no verdict of our own to the last.
TimeRange OpenWithin(TimeRange offered, const History& own) {
  const std::vector<TimeRange> copied = own.state().copied;
  std::vector<TimeRange> first_hand = own.events().Known();
  for (const VerdictRun& run : own.ledger(Indicator::kAvailability).Runs())
    std::ranges::copy(Subtract({run.start, run.end()}, copied), std::back_inserter(first_hand));
  const std::vector<TimeRange> open = Subtract(offered, Unite(std::move(first_hand)));
  if (open.empty()) return {};
  // The end of a gap in requests goes with it.
  return {open.front().from, open.back().to + (own.events().empty() ? Millis(0) : kEndOfGap)};
}

// One for each want, in order.
absl::StatusOr<std::vector<History>> ReadMerged(CopySource& source,
                                                const std::vector<Want>& wants) {
  std::vector<CopyRequest> requests;
  requests.reserve(wants.size());
  for (const Want& want : wants) requests.push_back(want.request);
  absl::StatusOr<std::vector<HistoryCopy>> read = source.ReadCopies(requests);
  if (!read.ok()) return read.status();
  CopiesByName by_name = SortCopies(*std::move(read));
  std::vector<History> merged;
  for (const CopyRequest& request : requests) {
    const std::vector<HistoryCopy>& copies = by_name[request.name];
    const Rules rules = copies.empty() ? Rules() : copies.front().history.rules();
    merged.push_back(MergeCopies(request, copies, rules, Quorum::kAny).history);
  }
  return merged;
}

// Mostly the others lack the same time, so a first look is at the verdicts alone. Durations go by
// the hour or day, and need the verdicts of all of it.
absl::Status NarrowToWhatIsGained(CopySource& source, std::vector<Want>& wants) {
  const absl::StatusOr<std::vector<History>> offers = ReadMerged(source, wants);
  if (!offers.ok()) return offers.status();
  auto offer = offers->begin();
  for (Want& want : wants) {
    want.gained = want.own.GainFrom(*offer++);
    const TimeRange days = want.gained.RoundedOut(DurationLog::kDay);
    const TimeRange verdicts = days.Within({days.from, want.before});
    want.request.reach = {verdicts, days, days};
  }
  std::erase_if(wants, [](const Want& want) { return want.gained.empty(); });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<BackfillGain> Backfill(SeriesRegistry& registry, CopySource& source,
                                      std::span<const Inheritance> inheritances,
                                      WallTime probing_since, WallTime now) {
  std::vector<Want> wants;
  for (const auto& [name, heir, offered] : inheritances) {
    absl::StatusOr<History> own = registry.Read(heir, {.verdicts = kAllTime});
    if (!own.ok()) return own.status();
    const bool probed = registry.directory().Find(heir).has_value();
    const WallTime before =
        probed ? std::max(probing_since, now - own->rules().interval) : kAllTime.to;
    const TimeRange open = OpenWithin(offered.Within({offered.from, before}), *own);
    if (open.empty()) continue;
    wants.push_back({heir,
                     *std::move(own),
                     before,
                     {.name = name, .reach = {.verdicts = open}, .keeps_hours = true}});
  }
  if (absl::Status narrowed = NarrowToWhatIsGained(source, wants); !narrowed.ok()) return narrowed;
  const absl::StatusOr<std::vector<History>> offers = ReadMerged(source, wants);
  if (!offers.ok()) return offers.status();

  BackfillGain gain;
  for (size_t i = 0; i < wants.size(); ++i) {
    const absl::StatusOr<bool> filled = registry.FillWithCopy(wants[i].heir, (*offers)[i]);
    if (!filled.ok()) return filled.status();
    if (*filled) gain = {gain.histories + 1, std::min(gain.oldest, wants[i].gained.from)};
  }
  return gain;
}

}  // namespace sloprobe::slo
