#ifndef SLOPROBE_MONITOR_REQUESTS_REQUEST_MONITOR_H_
#define SLOPROBE_MONITOR_REQUESTS_REQUEST_MONITOR_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/guarded.h"
#include "config/config.h"
#include "monitor/requests/prometheus_health.h"
#include "monitor/requests/request_tracker.h"
#include "prober/client/prometheus_session.h"

namespace sloprobe::monitor {

// Keeps this process's SLOs on requests up to date. It has a few threads of its own, once there is
// such an SLO, so that a slow Prometheus holds up no probe and one slow query few others. Live
// reads come first; the past is read by one thread at a time, for at most half of the time.
//
// Safe on any thread.
class RequestMonitor {
 public:
  // The registry and the clock must outlive it.
  RequestMonitor(slo::SeriesRegistry& registry, const Clock& clock, Shard shard)
      : registry_(registry), clock_(clock), shard_(shard) {}

  // Call once the monitor has the targets of `config`. `slos` has those of the SLO files too.
  void Configure(std::shared_ptr<const config::Config> config, config::RequestSloList slos);

  // Abandons the reads under way. Call it on the thread that made this.
  void Stop();

  // Those of every shard.
  config::RequestSloList slos() const { return slos_.Copy(); }
  PrometheusHealth health() const { return health_.Copy(); }

 private:
  struct Entry {
    std::shared_ptr<RequestTracker> tracker;
    bool is_being_read = false;
  };
  struct Job {
    std::shared_ptr<RequestTracker> tracker;
    std::shared_ptr<const config::RequestSlo> slo;
    uint32_t digest = 0;
    PlannedRead read;
  };

  void Work(const std::stop_token& stop);
  // These two need the mutex.
  std::optional<Job> TakeJob();
  void Finish(const Job& job, const absl::StatusOr<RequestCounts>& counts,
              std::optional<Duration> busy_for, Duration took);

  slo::SeriesRegistry& registry_;
  const Clock& clock_;
  const Shard shard_;
  Guarded<config::RequestSloList> slos_;
  Guarded<PrometheusHealth> health_;

  std::mutex mutex_;  // For all that follows. It is never held during a query.
  std::condition_variable_any changed_;
  std::shared_ptr<const config::Config> config_;
  std::map<std::string, Entry> entries_;
  SteadyTime busy_until_;
  SteadyTime past_rests_until_;
  bool stopped_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_REQUESTS_REQUEST_MONITOR_H_
