#ifndef SLOPROBE_EXPORTER_SERVER_WORKER_H_
#define SLOPROBE_EXPORTER_SERVER_WORKER_H_

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "base/time.h"

namespace sloprobe::exporter {

// A thread that runs tasks in turn. It starts with the first task. Safe on any thread.
class Worker {
 public:
  explicit Worker(const char* name) : name_(name) {}
  // Drops the waiting tasks, and waits for the running one.
  ~Worker();

  void Post(std::function<void()> task);
  // The tasks that wait or run.
  size_t backlog() const;

  // For a task to call: does nothing for `span`, or until the worker stops.
  void Rest(Duration span);

  // Drops the waiting tasks and all later ones. False if one still runs at `deadline`.
  bool Stop(SteadyTime deadline);

 private:
  void Run();

  const char* const name_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool running_ = false;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_WORKER_H_
