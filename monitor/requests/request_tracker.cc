#include "monitor/requests/request_tracker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/label_filter.h"
#include "base/log.h"
#include "base/status.h"
#include "config/request_rules.h"
#include "monitor/transition_log.h"
#include "slo/calendar.h"
#include "slo/gap_ends.h"

namespace sloprobe::monitor {
namespace {

// A scrape at the very end of a minute takes a moment to be stored.
constexpr Millis kEarliestRead = std::chrono::seconds(5);
constexpr uint64_t kReadsSpreadOverMillis = 15'000;
constexpr Millis kLongestWaitForPast = std::chrono::minutes(15);

slo::ReadProblem ProblemOf(const absl::Status& status) {
  using enum slo::ReadProblem::Reason;
  slo::ReadProblem problem = {kUnavailable, std::string(Message(status))};
  if (absl::IsDataLoss(status)) problem.reason = kPartial;
  if (absl::IsInvalidArgument(status)) problem.reason = kRefused;
  if (absl::IsResourceExhausted(status)) problem.reason = kLimit;
  return problem;
}

uint32_t DigestOfQueries(const config::RequestSlo& slo, std::span<const std::string> replica_labels,
                         const Shard& shard) {
  const slo::RequestReading what = config::Describe(slo);
  std::string text = fmt::format("{}\n{}\n{}\n{}\n{}", what.total, what.bad, what.good,
                                 fmt::join(slo.by, ","), fmt::join(replica_labels, ","));
  // With other shards it gets other values, of which it has read nothing.
  if (!slo.by.empty()) text += fmt::format("\n{}", shard.count);
  return static_cast<uint32_t>(StableHash(text)) | 1;
}

// Marks a stored value that the queries `digest` did not give. No digest is even.
uint32_t PassedOverBy(uint32_t digest) { return digest - 1; }

}  // namespace

void RequestTracker::Configure(std::shared_ptr<const config::RequestSlo> slo,
                               std::span<const std::string> replica_labels, Maintenance maintenance,
                               WallTime now) {
  slo_ = std::move(slo);
  if (!running_since_) running_since_ = now;
  maintenance_ = std::move(maintenance);
  const Millis window = NominalLength(slo_->rules.policy->window);
  if (const uint32_t digest = DigestOfQueries(*slo_, replica_labels, shard_);
      std::exchange(digest_, digest) != digest) {
    if (!slo_->by.empty() || !tracked_.contains(slo_->name)) Remove();
    Resume(now);
  }
  for (const auto& [name, tracked] : std::map(tracked_)) Track(name, tracked.by, now);
  plan_->SetWindow(std::max(window, now - WindowAt(slo_->rules.policy->window, now).from));
  Publish(now);
}

// Tracks what the store has by the present queries, and gives the time that need not be read again.
std::vector<slo::TimeRange> RequestTracker::TrackStored(WallTime now) {
  std::vector<std::string> names = {slo_->name};
  if (!slo_->by.empty()) names = registry_.Names(slo_->name + '/');
  std::vector<slo::TimeRange> known;
  bool others_have_run = false;
  for (const std::string& name : names) {
    const absl::StatusOr<slo::History> head = registry_.Read(name, {});
    if (!head.ok() || head->rules().request_slo != slo_->name) continue;
    Labels by;
    for (const std::string& label : slo_->by) by[label] = ValueOf(head->rules().labels, label);
    const uint32_t counted_as = head->state().counted_as;
    if (counted_as != digest_) {
      others_have_run |= shard_.Owns(name) && counted_as != PassedOverBy(digest_);
    } else if (const Tracked* tracked = Track(name, by, now)) {
      known = Unite(known, tracked->listed.history->Lock()->events().Known());
    }
  }
  if (!others_have_run) return known;
  // The values that those queries left alone cannot vouch for the rest.
  for (const auto& [name, tracked] : tracked_) tracked.listed.history->Lock()->NoteCountedAs(0);
  return {};
}

void RequestTracker::Resume(WallTime now) {
  std::vector<slo::TimeRange> known = TrackStored(now);
  DropStaleValues(now);
  // With no value yet, it is listed under its own name, so that it can be seen why.
  if (tracked_.empty() || slo_->by.empty()) Track(slo_->name, {}, now);

  // How much work an estimate is does not show in the size of its answer.
  const bool is_exact = std::holds_alternative<config::CountedEvents>(slo_->events);
  plan_.emplace(kEarliestRead + Millis(StableHash(slo_->name) % kReadsSpreadOverMillis),
                std::chrono::hours(is_exact ? 24 : 6), std::move(known));
  problem_.reset();
  is_filled_ = false;
  absent_.clear();
}

bool RequestTracker::IsTaken(const std::string& name) const {
  const std::optional<slo::ListedHistory> listed = registry_.directory().Find(name);
  return listed && !listed->listing->counts_requests();
}

RequestTracker::Tracked* RequestTracker::Track(const std::string& name, const Labels& by,
                                               WallTime now) {
  if (!shard_.Owns(name)) return nullptr;
  if (IsTaken(name)) {
    if (!std::exchange(warned_of_taken_name_, true))
      Log(LogLevel::kWarn, "a target has the name of a request SLO, which is left out",
          {{"target", name}});
    tracked_.erase(name);
    return nullptr;
  }
  slo::Rules rules = config::RulesOf(*slo_, by);
  rules.maintenance = maintenance_;
  Tracked& tracked = tracked_[name] = {by,
                                       {std::make_shared<const slo::Listing>(slo::Listing{
                                            .name = name,
                                            .labels = rules.labels,
                                            .source = std::string(slo::Listing::kRequestsSource),
                                            .runbook = slo_->runbook}),
                                        registry_.Open(name)}};
  registry_.Configure(tracked.listed.history, std::move(rules), now);
  {
    const auto history = tracked.listed.history->Lock();
    // While it is being counted anew, it is by neither the old queries nor the new.
    const bool is_ours = history->extent().empty() || history->state().counted_as == digest_;
    history->NoteCountedAs(is_ours ? digest_ : 0);
    history->NoteReading(std::make_shared<const slo::RequestReading>(config::Describe(*slo_)));
  }
  registry_.directory().List(tracked.listed);
  return &tracked;
}

void RequestTracker::Untrack(const std::string& name) {
  if (tracked_.contains(name) && !IsTaken(name)) registry_.directory().Unlist(name);
  tracked_.erase(name);
}

void RequestTracker::Remove() {
  while (!tracked_.empty()) Untrack(std::string(tracked_.begin()->first));
}

void RequestTracker::NoteOverdue(WallTime now) {
  if (problem_) return;
  NoteProblem({{slo::ReadProblem::Reason::kUnavailable,
                "Prometheus is too slow or too busy to be asked in time"}});
  Publish(now);
}

void RequestTracker::Take(const PlannedRead& read, uint32_t digest,
                          const absl::StatusOr<RequestCounts>& counts, WallTime now) {
  if (digest != digest_) return;
  if (counts.ok()) {
    Record(read, *counts, now);
  } else if (!plan_->NoteFailure(read, counts.status(), now)) {
    return;
  } else if (read.is_past) {
    Log(LogLevel::kWarn, "a part of the past cannot be read, and is unknown for now",
        {{"target", slo_->name},
         {"until", FormatTime(read.range.to)},
         {"error", Message(counts.status())}});
  } else {
    NoteProblem(ProblemOf(counts.status()));
  }
  Publish(now);
}

void RequestTracker::Record(const PlannedRead& read, const RequestCounts& counts, WallTime now) {
  std::erase_if(tracked_, [&](const auto& entry) { return IsTaken(entry.first); });
  if (!slo_->by.empty() && !counts.values.empty()) Untrack(slo_->name);
  std::vector<slo::TimeRange> known;
  for (const auto& [name, value] : counts.values) known = Unite(known, TimeOf(value.minutes));
  const std::vector<slo::TimeRange> wanted = plan_->Wanted(read, known);
  for (const auto& [name, value] : counts.values) {
    const auto found = tracked_.find(name);
    // Values that are long gone must not crowd out the present ones.
    if (found == tracked_.end() && read.is_past && tracked_.size() >= slo_->max_values) continue;
    const Tracked* tracked =
        found != tracked_.end() ? &found->second : Track(name, value.labels, now);
    if (tracked == nullptr) continue;
    const auto history = tracked->listed.history->Lock();
    // We may have time that Prometheus lacks, from a peer or from before its retention.
    const std::vector<slo::TimeRange> doubtful =
        GapEndsThatRepeat(history->events(), TimeOf(value.minutes), read.range.from);
    for (const slo::TimeRange& range : wanted) {
      for (const slo::TimeRange& part : Subtract(range, doubtful))
        history->CountRequests(MinutesIn(value.minutes, part), *running_since_, now);
    }
  }
  plan_->NoteAnswer(read, known, counts.samples, now);
  if (!slo_->by.empty() && !known.empty()) NoteEndedValues(known.back().to);
  if (read.is_past) return;
  DropStaleValues(now);
  if (!slo_->by.empty() && !counts.values.empty()) NoteAbsentValues(counts);
  if (tracked_.empty() && counts.values.empty()) Track(slo_->name, {}, now);
  const slo::ReadProblem lack = {slo::ReadProblem::Reason::kNoSeries,
                                 counts.lacking + " matches no series"};
  NoteProblem(counts.values.empty() ? std::optional(lack) : std::nullopt);
}

// Only an answer can tell a value whose series have ended from one that cannot be read.
void RequestTracker::NoteEndedValues(WallTime answered_until) {
  answered_until_ = std::max(answered_until_, answered_until);
  for (const auto& [name, tracked] : tracked_) {
    const auto history = tracked.listed.history->Lock();
    if (history->extent().last.to + slo::kEndOfGap <= answered_until_) history->NoteRemoval();
  }
}

// The store also has values of other shards, of other queries and of long ago.
void RequestTracker::NoteAbsentValues(const RequestCounts& newest) {
  for (const std::string& name : registry_.Names(slo_->name + '/')) {
    if (tracked_.contains(name) || newest.values.contains(name)) {
      absent_.erase(name);
    } else if (absent_.insert(name).second) {
      NoteAbsence(name);
    }
  }
}

void RequestTracker::NoteAbsence(const std::string& name) {
  const absl::StatusOr<slo::History> head = registry_.Read(name, {});
  if (!head.ok() || head->rules().request_slo != slo_->name) return;
  const uint32_t counted_as = head->state().counted_as;
  const bool is_passed_over =
      is_filled_ && counted_as != digest_ && counted_as != PassedOverBy(digest_);
  if (head->presence().gone_since && !is_passed_over) return;
  const slo::SharedHistory stored = registry_.Open(name);
  const auto history = stored->Lock();
  history->NoteRemoval();
  if (is_passed_over) history->NoteCountedAs(PassedOverBy(digest_));
}

// Those with nothing left in their window go, and past the limit those that are silent longest.
void RequestTracker::DropStaleValues(WallTime now) {
  if (slo_->by.empty()) return;
  std::vector<std::pair<WallTime, std::string>> by_age;
  for (const auto& [name, tracked] : tracked_) {
    const slo::Extent extent = tracked.listed.history->Lock()->extent();
    by_age.emplace_back(extent.empty() ? now : extent.last.to, name);
  }
  std::ranges::sort(by_age);
  const WallTime horizon = now - NominalLength(slo_->rules.policy->window);
  for (const auto& [last, name] : by_age) {
    if (last < horizon || tracked_.size() > slo_->max_values) Untrack(name);
  }
}

void RequestTracker::NoteProblem(std::optional<slo::ReadProblem> problem) {
  if (problem && (!problem_ || problem_->reason != problem->reason)) {
    Log(LogLevel::kWarn, "requests cannot be counted, and are unknown for now",
        {{"target", slo_->name}, {"reason", Name(problem->reason)}, {"error", problem->error}});
  }
  if (!problem && problem_)
    Log(LogLevel::kInfo, "requests are counted again", {{"target", slo_->name}});
  problem_ = std::move(problem);
}

// With only the newest hours read, a long alert window would take them for all of it. But a past
// that is slow to come must not keep a page back for ever.
bool RequestTracker::MayJudge(WallTime now) {
  const std::vector<Millis> windows = TierWindows(*slo_->rules.policy);
  const double filled = plan_->Filled(windows.empty() ? slo::kMinute : windows.back());
  if (filled == 0 || filled == 1) {
    alerts_wait_since_.reset();
    return filled == 1;
  }
  alerts_wait_since_ = slo::Earlier(alerts_wait_since_, now);
  return now >= *alerts_wait_since_ + kLongestWaitForPast;
}

void RequestTracker::Publish(WallTime now) {
  const slo::Policy& policy = *slo_->rules.policy;
  auto reading = std::make_shared<slo::RequestReading>(config::Describe(*slo_));
  reading->filled = plan_->Filled(NominalLength(policy.window));
  reading->problem = problem_;
  const bool has_filled = !std::exchange(is_filled_, reading->filled == 1) && is_filled_;
  if (has_filled) {
    Log(LogLevel::kInfo, "the window has been read from Prometheus", {{"target", slo_->name}});
    for (const std::string& name : absent_) {
      if (!tracked_.contains(name)) NoteAbsence(name);
    }
  }
  const bool can_judge = MayJudge(now);
  for (const auto& [name, tracked] : tracked_) {
    slo::Transitions transitions;
    {
      const auto history = tracked.listed.history->Lock();
      history->NoteReading(reading);
      if (is_filled_) history->NoteCountedAs(digest_);
      if (can_judge) transitions = history->JudgeRequests();
      // Its alerts ended with its counts.
      if (IsLongGap(history->extent().last, now)) continue;
    }
    LogTransitions(name, transitions, "", "");
  }
}

}  // namespace sloprobe::monitor
