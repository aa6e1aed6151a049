#include "slo/store/change_codec.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slo/store/duration_codec.h"
#include "slo/store/fields.h"
#include "slo/store/rules_codec.h"
#include "slo/store/run_codec.h"
#include "slo/store/state_codec.h"

namespace sloprobe::slo {
namespace {

// The tags are stored: never change or reuse one.
struct ChangeTag {
  enum : uint32_t {
    kRules = 1,
    kState,
    kVerdicts,
    kOutages,
    kReplacesOutages,
    kDurations,
    kMinutes
  };
};
struct VerdictsTag {
  enum : uint32_t { kIndicator = 1, kRuns, kIdleRuns };
};
struct HeadTag {
  enum : uint32_t { kRules = 1, kState, kExtent };
};
struct ExtentTag {
  enum : uint32_t { kIndicator = 1, kFirst, kLast, kLastLength, kEndsIdle };
};

constexpr int64_t kLargestIndicator = std::numeric_limits<int>::max();

// Idle runs have a field of their own, so a release that does not know them reads unknown time.
// There, a good run is one that was scaled to zero.
std::string EncodeVerdicts(Indicator indicator, std::span<const VerdictRun> runs) {
  FieldWriter out;
  if (indicator != Indicator::kAvailability) {
    out.Number(VerdictsTag::kIndicator, static_cast<uint64_t>(indicator));
  }
  std::vector<VerdictRun> judged;
  std::vector<VerdictRun> idle;
  for (VerdictRun run : runs) {
    if (run.idle) run.good = run.idle == IdleCause::kScaledToZero;
    (run.idle ? idle : judged).push_back(run);
  }
  if (!judged.empty()) out.Bytes(VerdictsTag::kRuns, EncodeRuns(judged));
  if (!idle.empty()) out.Bytes(VerdictsTag::kIdleRuns, EncodeRuns(idle));
  return std::move(out).bytes();
}

// Absent if a stamp of one lies within a run of the other.
std::optional<std::vector<VerdictRun>> WithIdleRuns(std::vector<VerdictRun> judged,
                                                    std::vector<VerdictRun> idle) {
  if (idle.empty()) return judged;
  for (VerdictRun& run : idle) {
    run.idle = std::exchange(run.good, false) ? IdleCause::kScaledToZero : IdleCause::kStarting;
  }
  std::vector<VerdictRun> runs;
  std::ranges::merge(judged, idle, std::back_inserter(runs), {}, &VerdictRun::start,
                     &VerdictRun::start);
  const auto clash = [](const VerdictRun& a, const VerdictRun& b) { return b.start <= a.last(); };
  if (std::ranges::adjacent_find(runs, clash) != runs.end()) return std::nullopt;
  return runs;
}

void ReadVerdicts(FieldReader in, ByTimedIndicator<std::vector<VerdictRun>>& verdicts) {
  size_t indicator = 0;
  std::vector<VerdictRun> judged;
  std::vector<VerdictRun> idle;
  while (in.Next()) {
    if (in.tag() == VerdictsTag::kIndicator) indicator = in.Number(0, kLargestIndicator);
    if (in.tag() != VerdictsTag::kRuns && in.tag() != VerdictsTag::kIdleRuns) continue;
    ByteReader steps(in.Bytes());
    (in.tag() == VerdictsTag::kRuns ? judged : idle) = ReadRuns(steps);
    in.Require(steps.finished());
  }
  auto runs = WithIdleRuns(std::move(judged), std::move(idle));
  in.Require(runs.has_value());
  if (runs && indicator < kTimedIndicators.size()) verdicts.values[indicator] = *std::move(runs);
}

std::vector<MinuteCount> ReadMinutes(FieldReader& in) {
  std::optional<std::vector<MinuteCount>> minutes = UnpackMinutes(in.Bytes());
  in.Require(minutes.has_value());
  return std::move(minutes).value_or(std::vector<MinuteCount>());
}

std::string EncodeExtent(Indicator indicator, const Extent& extent) {
  FieldWriter out;
  out.Number(ExtentTag::kIndicator, static_cast<uint64_t>(indicator));
  out.Time(ExtentTag::kFirst, extent.first);
  out.Time(ExtentTag::kLast, extent.last.from);
  out.Span(ExtentTag::kLastLength, extent.last.length());
  out.Flag(ExtentTag::kEndsIdle, extent.ends_idle);
  return std::move(out).bytes();
}

void ReadExtent(FieldReader in, ByIndicator<Extent>& extents) {
  size_t indicator = 0;
  Extent extent;
  Millis length{};
  while (in.Next()) {
    if (in.tag() == ExtentTag::kIndicator) indicator = in.Number(0, kLargestIndicator);
    if (in.tag() == ExtentTag::kFirst) extent.first = in.Time();
    if (in.tag() == ExtentTag::kLast) extent.last.from = in.Time();
    if (in.tag() == ExtentTag::kLastLength) length = in.Span();
    if (in.tag() == ExtentTag::kEndsIdle) extent.ends_idle = in.Flag();
  }
  extent.last.to = extent.last.from + length;
  if (indicator < kIndicators.size()) extents.values[indicator] = extent;
}

}  // namespace

std::string EncodeChange(const HistoryChange& change) {
  FieldWriter out;
  if (change.rules) out.Bytes(ChangeTag::kRules, EncodeRules(*change.rules));
  if (change.state) out.Bytes(ChangeTag::kState, EncodeState(*change.state));
  for (const Indicator indicator : kTimedIndicators) {
    const std::vector<VerdictRun>& runs = change.verdicts[indicator];
    if (!runs.empty()) out.Bytes(ChangeTag::kVerdicts, EncodeVerdicts(indicator, runs));
  }
  if (!change.minutes.empty()) out.Bytes(ChangeTag::kMinutes, PackMinutes(change.minutes));
  if (!change.outages.empty()) out.Bytes(ChangeTag::kOutages, EncodeOutages(change.outages.all()));
  out.Flag(ChangeTag::kReplacesOutages, change.replaces_outages);
  if (!change.durations.empty()) {
    out.Bytes(ChangeTag::kDurations, EncodeDurations(change.durations.periods()));
  }
  return std::move(out).bytes();
}

std::optional<HistoryChange> DecodeChange(std::string_view bytes) {
  bool sound = true;
  HistoryChange change;
  for (FieldReader in(bytes, sound); in.Next();) {
    switch (in.tag()) {
      case ChangeTag::kRules:
        change.rules = ReadRules(in.Message());
        break;
      case ChangeTag::kState:
        change.state = ReadState(in.Message());
        break;
      case ChangeTag::kVerdicts:
        ReadVerdicts(in.Message(), change.verdicts);
        break;
      case ChangeTag::kMinutes:
        change.minutes = ReadMinutes(in);
        break;
      case ChangeTag::kOutages:
        change.outages = ReadOutages(in.Message());
        break;
      case ChangeTag::kReplacesOutages:
        change.replaces_outages = in.Flag();
        break;
      case ChangeTag::kDurations:
        change.durations = ReadDurations(in.Message());
        break;
      default:
        break;
    }
  }
  if (!sound) return std::nullopt;
  return change;
}

std::string EncodeHead(const HistoryRecord& record) {
  FieldWriter out;
  out.Bytes(HeadTag::kRules, EncodeRules(record.rules));
  out.Bytes(HeadTag::kState, EncodeState(record.state));
  for (const Indicator indicator : kIndicators) {
    const Extent& extent = record.extents[indicator];
    if (!extent.empty()) out.Bytes(HeadTag::kExtent, EncodeExtent(indicator, extent));
  }
  return std::move(out).bytes();
}

bool DecodeHead(std::string_view bytes, HistoryRecord& record) {
  bool sound = true;
  HistoryRecord head;
  for (FieldReader in(bytes, sound); in.Next();) {
    if (in.tag() == HeadTag::kRules) head.rules = ReadRules(in.Message());
    if (in.tag() == HeadTag::kState) head.state = ReadState(in.Message());
    if (in.tag() == HeadTag::kExtent) ReadExtent(in.Message(), head.extents);
  }
  if (sound) record = std::move(head);
  return sound;
}

}  // namespace sloprobe::slo
