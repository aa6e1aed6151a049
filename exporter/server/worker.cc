#include "exporter/server/worker.h"

#include <pthread.h>

#include <utility>

namespace sloprobe::exporter {

Worker::~Worker() {
  Stop(SteadyTime());
  if (thread_.joinable()) thread_.join();
}

void Worker::Post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (stopped_) return;
  tasks_.push_back(std::move(task));
  if (!thread_.joinable()) thread_ = std::thread(&Worker::Run, this);
  changed_.notify_all();
}

size_t Worker::backlog() const {
  const std::scoped_lock lock(mutex_);
  return tasks_.size() + (running_ ? 1 : 0);
}

void Worker::Rest(Duration span) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, span, [this] { return stopped_; });
}

bool Worker::Stop(SteadyTime deadline) {
  std::deque<std::function<void()>> dropped;
  std::unique_lock lock(mutex_);
  stopped_ = true;
  dropped.swap(tasks_);
  changed_.notify_all();
  return changed_.wait_until(lock, deadline, [this] { return !running_; });
}

void Worker::Run() {
  pthread_setname_np(pthread_self(), name_);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopped_ || !tasks_.empty(); });
    if (stopped_) return;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    running_ = true;
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    running_ = false;
    changed_.notify_all();
  }
}

}  // namespace sloprobe::exporter
