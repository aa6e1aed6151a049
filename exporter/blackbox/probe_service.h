#ifndef SLOPROBE_EXPORTER_BLACKBOX_PROBE_SERVICE_H_
#define SLOPROBE_EXPORTER_BLACKBOX_PROBE_SERVICE_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/clock.h"
#include "base/log.h"
#include "exporter/blackbox/probe_history.h"
#include "exporter/server/router.h"
#include "monitor/monitor.h"

namespace sloprobe::exporter {

// Answers /probe. A probe thread only probes; the server's I/O thread does all the rest. The
// arguments must outlive the server.
class ProbeService {
 public:
  struct Options {
    double timeout_offset = 0.5;  // In seconds.
    size_t history_limit = 100;
    LogLevel log_level = LogLevel::kInfo;
  };

  ProbeService(monitor::Monitor& monitor, std::vector<monitor::ProbeThread> threads,
               const Clock& clock, const Options& options);

  // A DeferredHandler.
  Cancel Start(const Request& request, Finish finish);

  // These are safe on any thread.
  const ProbeHistory& history() const { return history_; }
  uint64_t unknown_modules() const { return unknown_modules_; }
  // By prober::Outcome.
  std::array<uint64_t, 5> requests() const;

 private:
  struct Running;

  Response Conclude(const Running& running);
  void Adopt(const monitor::Adoption& adoption, ProbeRecord& record, std::string& metrics);

  monitor::Monitor& monitor_;
  const std::vector<monitor::ProbeThread> threads_;
  const Clock& clock_;
  const Options options_;
  size_t next_thread_ = 0;
  ProbeHistory history_;
  std::atomic<uint64_t> unknown_modules_ = 0;
  std::array<std::atomic<uint64_t>, 5> requests_{};
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_PROBE_SERVICE_H_
