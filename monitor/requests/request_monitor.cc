#include "monitor/requests/request_monitor.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/status.h"

namespace sloprobe::monitor {
namespace {

constexpr size_t kReadingThreads = 4;
constexpr Millis kLongestReadersPause = std::chrono::seconds(1);
constexpr Duration kShortestBusyPause = std::chrono::seconds(1);
constexpr Duration kLongestBusyPause = std::chrono::minutes(5);
constexpr Duration kLongestRestFromPast = std::chrono::seconds(10);

}  // namespace

void RequestMonitor::Configure(std::shared_ptr<const config::Config> config,
                               config::RequestSloList slos) {
  const auto maintenance =
      std::make_shared<const std::vector<slo::MaintenanceWindow>>(config->maintenance);
  const std::scoped_lock lock(mutex_);
  config_ = std::move(config);
  std::map<std::string, Entry> kept;
  for (const auto& slo : slos) {
    // Any shard may own a value.
    if (slo->by.empty() ? !shard_.Owns(slo->name) : shard_.retiring()) continue;
    auto known = entries_.extract(slo->name);
    kept[slo->name] =
        known ? known.mapped() : Entry{std::make_shared<RequestTracker>(registry_, shard_)};
  }
  // First, since one that has gone may have had a name that a new one takes.
  for (const auto& [name, entry] : std::exchange(entries_, std::move(kept)))
    entry.tracker->Remove();
  for (const auto& slo : slos) {
    if (const auto entry = entries_.find(slo->name); entry != entries_.end())
      entry->second.tracker->Configure(slo, config_->prometheus->replica_labels, maintenance,
                                       clock_.Now());
  }
  *slos_.Lock() = std::move(slos);
  if (entries_.empty()) health_.Lock()->outage.clear();
  while (!stopped_ && threads_.size() < std::min(kReadingThreads, entries_.size()))
    threads_.emplace_back([this](const std::stop_token& stop) { Work(stop); });
  changed_.notify_all();
}

void RequestMonitor::Stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  std::vector<std::jthread> threads = std::move(threads_);
  lock.unlock();
  for (std::jthread& thread : threads) thread.request_stop();
}

void RequestMonitor::Work(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "requests");
  prober::PrometheusSession session;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::optional<Job> job = TakeJob();
    const std::shared_ptr<const config::Config> config = config_;
    if (!job) {
      const Duration rest = past_rests_until_ - clock_.Steady();
      const Duration pause = rest > Duration(0) ? std::min<Duration>(rest, kLongestReadersPause)
                                                : kLongestReadersPause;
      changed_.wait_for(lock, stop, pause, [&] { return config_ != config; });
      continue;
    }
    lock.unlock();
    const auto ask = [&](const prober::PrometheusQuery& query) {
      auto answer = session.Ask(*config->prometheus, query, stop);
      const auto health = health_.Lock();
      ++(answer.ok() ? health->answered : health->failed);
      return answer;
    };
    const SteadyTime began = clock_.Steady();
    const absl::StatusOr<RequestCounts> counts = CountRequests(
        ask, *job->slo, config->prometheus->replica_labels, job->read.range, clock_.Now());
    const Duration took = clock_.Steady() - began;
    lock.lock();
    if (!stop.stop_requested()) Finish(*job, counts, session.busy_for(), took);
  }
}

std::optional<RequestMonitor::Job> RequestMonitor::TakeJob() {
  const WallTime now = clock_.Now();
  for (const auto& [name, entry] : entries_) {
    if (entry.tracker->plan().IsOverdue(now)) entry.tracker->NoteOverdue(now);
  }
  if (clock_.Steady() < busy_until_) return std::nullopt;
  Entry* chosen = nullptr;
  std::optional<PlannedRead> read;
  WallTime due = now + Millis(1);
  for (auto& [name, entry] : entries_) {
    const ReadPlan& plan = entry.tracker->plan();
    if (entry.is_being_read || plan.LiveDue(now) >= due) continue;
    std::tie(chosen, read, due) = std::tuple(&entry, plan.Live(now), plan.LiveDue(now));
  }
  if (chosen == nullptr && clock_.Steady() >= past_rests_until_) {
    // The newest first, so that every SLO has its alerts before any has its whole window.
    for (auto& [name, entry] : entries_) {
      const auto past = entry.is_being_read ? std::nullopt : entry.tracker->plan().Past(now);
      if (past && (!read || past->range.to > read->range.to))
        std::tie(chosen, read) = std::tuple(&entry, past);
    }
  }
  if (chosen == nullptr) return std::nullopt;
  chosen->is_being_read = true;
  if (read->is_past) past_rests_until_ = SteadyTime::max();
  return Job{chosen->tracker, chosen->tracker->slo(), chosen->tracker->digest(), *read};
}

void RequestMonitor::Finish(const Job& job, const absl::StatusOr<RequestCounts>& counts,
                            std::optional<Duration> busy_for, Duration took) {
  const SteadyTime now = clock_.Steady();
  if (job.read.is_past) past_rests_until_ = now + std::min(took, kLongestRestFromPast);
  if (busy_for)
    busy_until_ =
        std::max(busy_until_, now + std::clamp(*busy_for, kShortestBusyPause, kLongestBusyPause));
  const auto entry = entries_.find(job.slo->name);
  if (entry == entries_.end() || entry->second.tracker != job.tracker) return;
  entry->second.is_being_read = false;
  job.tracker->Take(job.read, job.digest, counts, clock_.Now());
  if (job.read.is_past) return;
  health_.Lock()->outage = counts.ok() || WillLast(counts.status()) ? "" : Message(counts.status());
}

}  // namespace sloprobe::monitor
