#include "slo/replicas/merge.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "slo/duration_merge.h"
#include "slo/up_state.h"

namespace sloprobe::slo {
namespace {

using Records = std::span<const HistoryRecord>;

// The state of the first, with the beginnings and the announcements of all.
StoredState MergeStates(Records records) {
  StoredState merged = records.front().state;
  std::vector<TimeRange>& excused = merged.announcements.excused;
  for (const HistoryRecord& record : records.subspan(1)) {
    const StoredState& state = record.state;
    merged.first_seen = Earlier(merged.first_seen, state.first_seen);
    merged.first_success = Earlier(merged.first_success, state.first_success);
    std::ranges::copy(state.announcements.excused, std::back_inserter(excused));
    merged.presence.AddAbsences(state.presence.away);
    if (!state.former_name.empty() && state.renamed_at >= merged.renamed_at) {
      merged.former_name = state.former_name;
      merged.renamed_at = state.renamed_at;
    }
  }
  excused = Unite(std::move(excused));
  merged.copied.clear();
  return merged;
}

void GiveCause(Records records, Outage& outage) {
  for (const HistoryRecord& record : records) TakeCause(record.outages, record.state.up, outage);
}

void FindOutages(Records records, HistoryRecord& merged) {
  RecountedOutages found =
      RecountOutages(merged.ledgers[Indicator::kAvailability], *merged.rules.policy);
  for (Outage outage : found.ended.all()) {
    GiveCause(records, outage);
    merged.outages.Add(std::move(outage));
  }
  if (found.state.latest_outage) GiveCause(records, *found.state.latest_outage);
  merged.state.up = std::move(found.state);
}

// Replicas count the same events, but their Prometheus servers may part the minutes a little
// differently. So the fullest copy counts, and the others only fill its gaps.
void MergeEvents(Records records, HistoryRecord& merged) {
  std::vector<const EventLedger*> ledgers;
  for (const HistoryRecord& record : records) {
    ledgers.push_back(&record.events);
    merged.extents[Indicator::kRequests].Include(record.extents[Indicator::kRequests]);
  }
  std::ranges::sort(ledgers, std::greater(), [](const EventLedger* ledger) {
    const Weights weights = ledger->Weigh(kAllTime);
    return std::tuple(ledger->Covered(kAllTime), weights.bad, weights.good);
  });
  for (const EventLedger* ledger : ledgers)
    merged.events.Overwrite(merged.events.GainFrom(*ledger));
}

// Each probe counts once: what a store has copied only stands in for what is missing.
DurationLog PoolDurations(Records records, const TimeLedger& availability) {
  DurationLog pooled;
  for (const HistoryRecord& record : records) {
    for (const DurationLog::Period& period : record.durations.periods()) {
      if (Overlapping(record.state.copied, period.range).empty()) pooled.Add(period);
    }
  }
  for (const HistoryRecord& record : records) {
    if (record.state.copied.empty()) continue;
    pooled.Add(MissingDurations(pooled, record.durations, availability).periods());
  }
  return pooled;
}

}  // namespace

MergedHistory MergeCopies(const CopyRequest& request, std::vector<HistoryCopy> copies, Rules rules,
                          Quorum quorum) {
  if (copies.size() < 2) {
    History only = copies.empty() ? History(request.name) : std::move(copies.front().history);
    only.JudgeBy(std::move(rules));
    return {std::move(only)};
  }
  std::vector<HistoryRecord> records;
  records.reserve(copies.size());
  for (const HistoryCopy& copy : copies) records.push_back(ExcerptFor(request, copy.history));

  HistoryRecord merged = {.rules = std::move(rules), .state = MergeStates(records)};
  ByIndicator<std::vector<TimeRange>> disputed;
  for (const Indicator indicator : kTimedIndicators) {
    std::vector<Ballot> ballots;
    for (const HistoryRecord& record : records) {
      ballots.push_back({record.ledgers[indicator].Runs(), record.state.copied});
      merged.extents[indicator].Include(record.extents[indicator]);
    }
    VoteResult result = Vote(ballots, quorum);
    merged.ledgers[indicator] = std::move(result.ledger);
    disputed[indicator] = std::move(result.disputed);
  }
  MergeEvents(records, merged);
  FindOutages(records, merged);
  merged.durations = PoolDurations(records, merged.ledgers[Indicator::kAvailability]);
  History history(request.name, std::move(merged), request.reach.verdicts);
  history.SetBlocking(copies.front().history.blocking());
  return {std::move(history), std::move(disputed)};
}

HistoryRecord ExcerptFor(const CopyRequest& request, const History& history) {
  HistoryRecord record = history.Excerpt(request.reach);
  if (!request.keeps_hours) record.durations.CoarsenWithin(request.reach.durations);
  return record;
}

}  // namespace sloprobe::slo
