#include "slo/store/past_codec.h"

#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "slo/store/bytes.h"

namespace sloprobe::slo {
namespace {

// Which parts a change has. The ledgers take the bits 1 << Indicator.
constexpr int64_t kStatePart = 4;
constexpr int64_t kOutagesPart = 8;
constexpr int64_t kEveryPart = 15;

// A ledger is a list of steps, each a count times four plus one of these. A 0 ends it.
enum class LedgerStep { kGood, kBad, kSkip, kGrid };

// Keeps the products in Outspends within 128 bits.
constexpr Millis kHeaviestLedger{int64_t{1} << 54};
// Centuries at the shortest interval. It keeps a few bytes from asking for much memory.
constexpr int64_t kLongestRun = int64_t{1} << 36;

void WriteStep(LedgerStep step, int64_t count, ByteWriter& out) {
  out.Number(4 * count + static_cast<int64_t>(step));
}

void WriteRuns(std::span<const ProbeRun> runs, ByteWriter& out) {
  const ProbeRun* previous = nullptr;
  for (const ProbeRun& run : runs) {
    if (previous == nullptr || run.interval != previous->interval ||
        (run.start - previous->end()) % run.interval != Millis(0)) {
      WriteStep(LedgerStep::kGrid, run.interval.count(), out);
      out.Time(run.start);
    } else if (run.start != previous->end()) {
      WriteStep(LedgerStep::kSkip, (run.start - previous->end()) / run.interval, out);
    }
    WriteStep(run.good ? LedgerStep::kGood : LedgerStep::kBad, run.count, out);
    previous = &run;
  }
  out.Number(0);
}

bool ReadRuns(ByteReader& in, Ledger& ledger) {
  ProbeRun run;
  int64_t room = 0;  // The places left on this grid before the farthest time.
  while (const int64_t number = in.Number(0, std::numeric_limits<int64_t>::max())) {
    const auto step = static_cast<LedgerStep>(number % 4);
    run.count = number / 4;
    if (step == LedgerStep::kGrid) {
      run.interval = Millis(run.count);
      run.start = in.Time();
      if (run.count == 0 || run.interval > kLongestStoredSpan ||
          ledger.Weigh(kAllTime).total() > kHeaviestLedger) {
        return false;
      }
      room = (WallTime(Millis(kFarthestStoredTime)) - run.start) / run.interval;
      continue;
    }
    run.good = step == LedgerStep::kGood;
    room -= run.count;
    if (room < 0) return false;
    if (step != LedgerStep::kSkip && (run.count > kLongestRun || !ledger.Append(run))) return false;
    run.start = run.end();
  }
  return true;
}

// An error that repeats that of `previous` is not written again.
void WriteOutage(const Outage& outage, const Outage& previous, ByteWriter& out) {
  out.Time(outage.start);
  out.Number(outage.end ? (*outage.end - outage.start).count() : 0);
  out.Number(outage.reason ? static_cast<uint64_t>(*outage.reason) + 1 : 0);
  const bool repeats = outage.error() == previous.error();
  out.Flag(repeats);
  if (!repeats) out.Text(outage.error());
}

Outage ReadOutage(ByteReader& in, const Outage& previous) {
  Outage outage = {.start = in.Time()};
  if (const int64_t length = in.Number(0, kFarthestStoredTime)) {
    outage.end = outage.start + Millis(length);
  }
  if (const int64_t reason = in.Number(0, kFailureReasonNames.size())) {
    outage.reason = static_cast<FailureReason>(reason - 1);
  }
  outage.error_text = in.Flag() ? previous.error_text : std::make_shared<std::string>(in.Text());
  return outage;
}

void WriteOutages(std::span<const Outage> outages, ByteWriter& out) {
  out.Number(outages.size());
  Outage previous;
  for (const Outage& outage : outages) {
    WriteOutage(outage, previous, out);
    previous = outage;
  }
}

void ReadOutages(ByteReader& in, OutageLog& log) {
  Outage outage;
  for (int64_t left = in.Count(); left > 0 && in.ok(); --left) {
    outage = ReadOutage(in, outage);
    if (in.ok() && !log.Restore(outage)) in.Fail();
  }
}

std::string EncodeState(const Past& past) {
  ByteWriter out;
  out.OptionalTime(past.first_seen);
  out.OptionalTime(past.first_success);
  out.Text(past.former_name);
  out.Time(past.renamed_at);
  for (const Past::Slo& slo : past.slos) {
    for (const AlertState& alert : slo.alerts) {
      out.Flag(alert.firing);
      out.Number(alert.rung);
      out.OptionalTime(alert.cleared);
    }
  }
  const UpState& state = past.outages.state();
  out.Flag(state.up.has_value());
  if (state.up) out.Flag(*state.up);
  out.Number(state.streak);
  if (state.streak > 0) {
    out.Flag(state.streak_good);
    WriteOutage(state.streak_origin, {}, out);
  }
  return out.bytes();
}

void ReadState(ByteReader& in, Past& past) {
  constexpr int64_t kMost = std::numeric_limits<int>::max();
  past.first_seen = in.OptionalTime();
  past.first_success = in.OptionalTime();
  past.former_name = in.Text();
  past.renamed_at = in.Time();
  for (Past::Slo& slo : past.slos) {
    for (AlertState& alert : slo.alerts) {
      alert = {in.Flag(), static_cast<size_t>(in.Number(0, kMost)), in.OptionalTime()};
    }
  }
  UpState state;
  if (in.Flag()) state.up = in.Flag();
  state.streak = in.Number(0, kMost);
  if (state.streak > 0) {
    state.streak_good = in.Flag();
    state.streak_origin = ReadOutage(in, {});
    state.streak_origin.end.reset();
  }
  past.outages.Restore(state);
}

}  // namespace

PastMark PastMark::Of(const Past& past) {
  PastMark mark = {.last_probes = {past.slos[0].ledger.last(), past.slos[1].ledger.last()},
                   .state = EncodeState(past)};
  if (!past.outages.all().empty()) mark.last_outage = past.outages.all().back().range();
  return mark;
}

std::string EncodeChange(const Past& past, const PastMark& then, const PastMark& now) {
  int64_t parts = 0;
  ByteWriter body;
  for (size_t i = 0; i < past.slos.size(); ++i) {
    if (now.last_probes[i] <= then.last_probes[i]) continue;
    parts |= 1 << i;
    const WallTime written = then.last_probes[i].value_or(kAllTime.from);
    WriteRuns(past.slos[i].ledger.Runs({written + Millis(1), kAllTime.to}), body);
  }
  if (now.state != then.state) {
    parts |= kStatePart;
    body.Raw(now.state);
  }
  if (now.last_outage != then.last_outage) {
    parts |= kOutagesPart;
    // The last one that was written may have ended since.
    WriteOutages(past.outages.During({then.last_outage.value_or(kAllTime).from, kAllTime.to}),
                 body);
  }
  if (parts == 0) return {};
  return static_cast<char>(parts) + body.bytes();
}

bool ApplyChange(std::string_view change, Past& past) {
  ByteReader in(change);
  const int64_t parts = in.Number(0, kEveryPart);
  for (size_t i = 0; i < past.slos.size(); ++i) {
    if ((parts & 1 << i) && !ReadRuns(in, past.slos[i].ledger)) return false;
  }
  if (parts & kStatePart) ReadState(in, past);
  if (parts & kOutagesPart) ReadOutages(in, past.outages);
  return in.finished();
}

}  // namespace sloprobe::slo
