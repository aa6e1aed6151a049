#include "slo/store/state_codec.h"

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "slo/store/bytes.h"

namespace sloprobe::slo {
namespace {

// The tags are stored: never change or reuse one.
struct OutageTag {
  enum : uint32_t { kStart = 1, kLength, kEndUnseen, kReason, kError };
};
struct AlertTag {
  enum : uint32_t { kIndicator = 1, kSeverity, kFiring, kRung, kCleared };
};
struct RangeTag {
  enum : uint32_t { kFrom = 1, kTo };
};
struct StateTag {
  enum : uint32_t {
    kFirstSeen = 1,
    kFirstSuccess,
    kFormerName,
    kRenamedAt,
    kAlert,
    kUp,
    kStreak,
    kStreakGood,
    kStreakOrigin,
    kLatestOutage,
    kIdle,
    kIdleUntil,
    kAnnouncedUntil,
    kAnnounced,
    kLease,
    kCopied,
    kGoneSince,
    kAway,
    kCountedAs,
  };
};
constexpr uint32_t kOutageInList = 1;
constexpr int64_t kLargestCount = std::numeric_limits<int>::max();

// Its start counts from that of `previous`, whose error it has unless it gives one.
std::string EncodeOutage(const Outage& outage, const Outage& previous = {}) {
  FieldWriter out;
  out.Signed(OutageTag::kStart, (outage.start - previous.start).count());
  if (outage.end) out.Span(OutageTag::kLength, *outage.end - outage.start);
  out.Flag(OutageTag::kEndUnseen, outage.end && !outage.end_seen);
  if (outage.reason) out.Number(OutageTag::kReason, static_cast<uint64_t>(*outage.reason));
  if (outage.error() != previous.error()) out.Bytes(OutageTag::kError, outage.error());
  return std::move(out).bytes();
}

Outage ReadOutage(FieldReader in, const Outage& previous = {}) {
  Outage outage = {.start = previous.start, .error_text = previous.error_text};
  Millis length{};
  bool unseen = false;
  while (in.Next()) {
    if (in.tag() == OutageTag::kStart) {
      outage.start = previous.start + Millis(in.Signed(2 * kFarthestStoredTime));
    }
    if (in.tag() == OutageTag::kLength) length = Millis(in.Number(1, 2 * kFarthestStoredTime));
    if (in.tag() == OutageTag::kEndUnseen) unseen = in.Flag();
    if (in.tag() == OutageTag::kError)
      outage.error_text = std::make_shared<std::string>(in.Bytes());
    if (in.tag() != OutageTag::kReason) continue;
    // A reason that a later release added is unknown here.
    if (const int64_t reason = in.Number(0, kLargestCount);
        reason < std::ssize(kFailureReasonNames)) {
      outage.reason = static_cast<FailureReason>(reason);
    }
  }
  in.Require(std::chrono::abs(outage.start.time_since_epoch()).count() <= kFarthestStoredTime);
  if (length > Millis(0)) outage.end = outage.start + length;
  outage.end_seen = outage.end && !unseen;
  return outage;
}

std::string EncodeAlert(Indicator indicator, Severity severity, const AlertState& alert) {
  FieldWriter out;
  out.Number(AlertTag::kIndicator, static_cast<uint64_t>(indicator));
  out.Number(AlertTag::kSeverity, static_cast<uint64_t>(severity));
  out.Flag(AlertTag::kFiring, alert.firing);
  out.Number(AlertTag::kRung, alert.rung);
  out.Time(AlertTag::kCleared, alert.cleared);
  return std::move(out).bytes();
}

void ReadAlert(FieldReader in, ByIndicator<AlertStates>& alerts) {
  size_t indicator = 0;
  size_t severity = 0;
  AlertState alert;
  while (in.Next()) {
    if (in.tag() == AlertTag::kIndicator) indicator = in.Number(0, kLargestCount);
    if (in.tag() == AlertTag::kSeverity) severity = in.Number(0, 1);
    if (in.tag() == AlertTag::kFiring) alert.firing = in.Flag();
    if (in.tag() == AlertTag::kRung) alert.rung = in.Number(0, kLargestCount);
    if (in.tag() == AlertTag::kCleared) alert.cleared = in.Time();
  }
  if (indicator < kIndicators.size()) alerts.values[indicator][severity] = alert;
}

std::string EncodeRange(TimeRange range) {
  FieldWriter out;
  out.Time(RangeTag::kFrom, range.from);
  out.Time(RangeTag::kTo, range.to);
  return std::move(out).bytes();
}

void ReadUnitedRange(FieldReader in, std::vector<TimeRange>& united) {
  TimeRange range;
  while (in.Next()) {
    if (in.tag() == RangeTag::kFrom) range.from = in.Time();
    if (in.tag() == RangeTag::kTo) range.to = in.Time();
  }
  in.Require(!range.empty() && (united.empty() || united.back().to < range.from));
  united.push_back(range);
}

}  // namespace

std::string EncodeState(const StoredState& state) {
  FieldWriter out;
  out.Time(StateTag::kFirstSeen, state.first_seen);
  out.Time(StateTag::kFirstSuccess, state.first_success);
  if (!state.former_name.empty()) {
    out.Bytes(StateTag::kFormerName, state.former_name);
    out.Time(StateTag::kRenamedAt, state.renamed_at);
  }
  for (const Indicator indicator : kIndicators) {
    for (const Severity severity : kSeverities) {
      const AlertState& alert = state.alerts[indicator][static_cast<size_t>(severity)];
      if (alert != AlertState())
        out.Bytes(StateTag::kAlert, EncodeAlert(indicator, severity, alert));
    }
  }
  const UpState& up = state.up;
  if (up.up) out.Number(StateTag::kUp, *up.up ? 1 : 0);
  if (up.streak > 0) {
    out.Number(StateTag::kStreak, up.streak);
    out.Flag(StateTag::kStreakGood, up.streak_good);
    out.Bytes(StateTag::kStreakOrigin, EncodeOutage(up.streak_origin));
  }
  if (up.latest_outage) out.Bytes(StateTag::kLatestOutage, EncodeOutage(*up.latest_outage));
  out.Flag(StateTag::kIdle, state.idle);
  out.Time(StateTag::kIdleUntil, state.idle_until);
  out.Time(StateTag::kAnnouncedUntil, state.announcements.until);
  for (const TimeRange& range : state.announcements.excused) {
    out.Bytes(StateTag::kAnnounced, EncodeRange(range));
  }
  if (!state.lease.empty()) out.Bytes(StateTag::kLease, state.lease);
  for (const TimeRange& range : state.copied) out.Bytes(StateTag::kCopied, EncodeRange(range));
  out.Time(StateTag::kGoneSince, state.presence.gone_since);
  for (const TimeRange& range : state.presence.away) out.Bytes(StateTag::kAway, EncodeRange(range));
  if (state.counted_as != 0) out.Number(StateTag::kCountedAs, state.counted_as);
  return std::move(out).bytes();
}

StoredState ReadState(FieldReader in) {
  StoredState state;
  UpState& up = state.up;
  while (in.Next()) {
    switch (in.tag()) {
      case StateTag::kFirstSeen:
        state.first_seen = in.Time();
        break;
      case StateTag::kFirstSuccess:
        state.first_success = in.Time();
        break;
      case StateTag::kFormerName:
        state.former_name = in.Bytes();
        break;
      case StateTag::kRenamedAt:
        state.renamed_at = in.Time();
        break;
      case StateTag::kAlert:
        ReadAlert(in.Message(), state.alerts);
        break;
      case StateTag::kUp:
        up.up = in.Flag();
        break;
      case StateTag::kStreak:
        up.streak = in.Number(0, kLargestCount);
        break;
      case StateTag::kStreakGood:
        up.streak_good = in.Flag();
        break;
      case StateTag::kStreakOrigin:
        up.streak_origin = ReadOutage(in.Message());
        break;
      case StateTag::kLatestOutage:
        up.latest_outage = ReadOutage(in.Message());
        break;
      case StateTag::kIdle:
        state.idle = in.Flag();
        break;
      case StateTag::kIdleUntil:
        state.idle_until = in.Time();
        break;
      case StateTag::kAnnouncedUntil:
        state.announcements.until = in.Time();
        break;
      case StateTag::kAnnounced:
        ReadUnitedRange(in.Message(), state.announcements.excused);
        break;
      case StateTag::kLease:
        state.lease = in.Bytes();
        break;
      case StateTag::kCopied:
        ReadUnitedRange(in.Message(), state.copied);
        break;
      case StateTag::kGoneSince:
        state.presence.gone_since = in.Time();
        break;
      case StateTag::kCountedAs:
        state.counted_as = static_cast<uint32_t>(in.Number(0, UINT32_MAX));
        break;
      case StateTag::kAway:
        ReadUnitedRange(in.Message(), state.presence.away);
        break;
      default:
        break;
    }
  }
  in.Require(!up.streak_origin.end);
  return state;
}

std::string EncodeOutages(std::span<const Outage> ended) {
  FieldWriter out;
  Outage previous;
  for (const Outage& outage : ended) {
    out.Bytes(kOutageInList, EncodeOutage(outage, previous));
    previous = outage;
  }
  return std::move(out).bytes();
}

OutageLog ReadOutages(FieldReader in) {
  OutageLog log;
  Outage outage;
  while (in.Next()) {
    if (in.tag() != kOutageInList) continue;
    outage = ReadOutage(in.Message(), outage);
    const bool follows = outage.end && (log.empty() || log.all().back().end <= outage.start);
    in.Require(follows);
    if (follows) log.Add(outage);
  }
  return log;
}

}  // namespace sloprobe::slo
