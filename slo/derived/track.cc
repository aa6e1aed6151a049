#include "slo/derived/track.h"

#include <algorithm>
#include <utility>

namespace sloprobe::slo {
namespace {

// SplitBy for the verdicts of a run, which go by their stamps.
template <typename Take>
void SplitRunBy(std::span<const TimeRange> united, const VerdictRun& run, Take take) {
  SplitBy(united, {run.start, run.end()}, [&](TimeRange stamps, bool inside) {
    if (const VerdictRun part = run.Within(stamps); part.count > 0) take(part, inside);
  });
}

std::vector<TimeRange> TimeGone(const History& history, TimeRange extent, bool in_use) {
  std::vector<TimeRange> gone = history.presence().away;
  gone.push_back({kAllTime.from, extent.from});
  if (!in_use || history.presence().gone_since) gone.push_back({extent.to, kAllTime.to});
  return Unite(std::move(gone));
}

class TrackBuilder {
 public:
  TrackBuilder(const History& history, TimeRange range, TimeRange extent, bool in_use)
      : history_(history),
        excluded_(history.Excluded(range.Within({extent.from, range.to}))),
        gone_(TimeGone(history, extent, in_use)) {
    const auto& blockage = history.blocking().blockage;
    if (blockage && blockage->excuses) excused_ = blockage->ranges;
  }

  void Reserve(size_t stretches) { track_.stretches.reserve(stretches); }

  void AddGap(TimeRange gap) {
    if (gap.empty()) return;
    SplitBy(gone_, gap, [&](TimeRange part, bool is_gone) {
      if (is_gone) {
        Add(part, MemberState::kGone);
        return;
      }
      for (const TimeRange& cut : Overlapping(excluded_, part))
        Add(cut.Within(part), MemberState::kExcluded);
    });
  }

  void AddRun(const VerdictRun& run) {
    SplitRunBy(excluded_, run, [&](const VerdictRun& part, bool is_excluded) {
      const TimeRange span = {part.start, part.end()};
      if (is_excluded || run.idle) {
        Add(span, MemberState::kExcluded);
        if (!run.good && !run.idle) KeepWhatHasPaged(part);
      } else if (run.good) {
        Add(span, MemberState::kUp);
      } else {
        AddFailures(part);
      }
    });
  }

  Track Finish() && {
    track_.bad = Unite(std::move(track_.bad));
    return std::move(track_);
  }

 private:
  void Add(TimeRange range, MemberState state) { track_.stretches.push_back({range, state}); }

  void AddFailures(const VerdictRun& run) {
    track_.bad.push_back({run.start, run.end()});
    SplitRunBy(excused_, run, [&](const VerdictRun& part, bool is_excused) {
      Add({part.start, part.end()}, is_excused ? MemberState::kExcluded : MemberState::kDown);
    });
  }

  // Calling an outage maintenance afterwards must not turn it into a page for each child.
  void KeepWhatHasPaged(const VerdictRun& failures) {
    for (const auto& [reason, range, declared] :
         history_.Maintenance({failures.start, failures.end()})) {
      if (!declared) continue;
      const VerdictRun earlier =
          failures.Within(range.Within({range.from, declared->created.time}));
      if (earlier.count > 0) track_.bad.push_back({earlier.start, earlier.end()});
    }
  }

  const History& history_;
  const std::vector<TimeRange> excluded_;
  const std::vector<TimeRange> gone_;
  std::span<const TimeRange> excused_;
  Track track_;
};

}  // namespace

Track Track::Of(const History& history, TimeRange range, TimeRange extent, bool in_use) {
  if (extent.empty()) return {{{range, MemberState::kGone}}};
  TrackBuilder builder(history, range, extent, in_use);
  WallTime done = range.from;
  const std::vector<VerdictRun> runs = history.ledger(Indicator::kAvailability).Runs(range);
  builder.Reserve(runs.size() + 2);
  for (const VerdictRun& run : runs) {
    builder.AddGap({done, run.start});
    builder.AddRun(run);
    done = run.end();
  }
  builder.AddGap({done, range.to});
  Track track = std::move(builder).Finish();
  track.extent = extent;
  return track;
}

std::vector<TimeRange> BlockedBy(std::vector<TimeRange> bad, Millis interval, Millis afterglow) {
  for (TimeRange& range : bad) range = {range.from - interval, range.to + interval + afterglow};
  return Unite(std::move(bad));
}

}  // namespace sloprobe::slo
