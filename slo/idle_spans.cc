#include "slo/idle_spans.h"

#include <optional>
#include <utility>
#include <vector>

namespace sloprobe::slo {

std::vector<IdleSpan> IdleSpans(const TimeLedger& ledger, TimeRange range) {
  // The verdict before the range may reach into it.
  const TimeRange stamps = {ledger.LastBefore(range.from).value_or(range).from, range.to};
  if (ledger.Weigh(stamps).idle == Amount()) return {};
  std::vector<IdleSpan> spans;
  VerdictRun previous;
  for (const VerdictRun& run : ledger.Runs(stamps)) {
    const VerdictRun before = std::exchange(previous, run);
    if (!run.idle) continue;
    if (before.idle == run.idle && !IsLongGap({before.last(), before.end()}, run.start)) {
      spans.back().range.to = run.end();
    } else {
      spans.push_back({*run.idle, {run.start, run.end()}});
    }
  }
  for (IdleSpan& span : spans) span.range = span.range.Within(range);
  std::erase_if(spans, [](const IdleSpan& span) { return span.range.empty(); });
  return spans;
}

std::vector<TimeRange> TimeLeftIdle(const TimeLedger& ledger) {
  std::vector<TimeRange> ranges;
  for (const IdleSpan& span : IdleSpans(ledger, kAllTime)) {
    const std::optional<TimeRange> next = ledger.FirstFrom(span.range.to);
    ranges.push_back({span.range.from, next ? next->from : kAllTime.to});
  }
  return Unite(std::move(ranges));
}

}  // namespace sloprobe::slo
