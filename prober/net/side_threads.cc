#include "prober/net/side_threads.h"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <unordered_map>
#include <utility>

namespace sloprobe::prober {
namespace {

// Starting a thread costs more than most jobs do, so one waits this long for another job.
constexpr auto kLongestIdle = std::chrono::milliseconds(100);

struct SideJobOwner final : Pending {
  std::shared_ptr<std::function<void()>> work;
  std::shared_ptr<std::function<void()>> then;
};

}  // namespace

class SideThreads::Queue : public std::enable_shared_from_this<Queue> {
 public:
  struct Job {
    std::weak_ptr<std::function<void()>> work;
    std::weak_ptr<std::function<void()>> then;  // Locked only on the loop.
  };

  Queue(Loop& loop, size_t most_threads) : loop_(&loop), spare_threads_(most_threads) {}

  void ForgetLoop() {
    const std::scoped_lock lock(mutex_);
    loop_ = nullptr;
    changed_.notify_all();
  }

  void Add(const std::string& key, Job job) {
    {
      const std::scoped_lock lock(mutex_);
      const auto [entry, is_new] = jobs_.try_emplace(key);
      std::deque<Job>& jobs = entry->second;
      while (!jobs.empty() && jobs.front().work.expired()) jobs.pop_front();
      jobs.push_back(std::move(job));
      if (is_new) keys_in_line_.push_back(key);
      if (keys_in_line_.size() > idle_threads_ && spare_threads_ > 0 && StartThread()) {
        --spare_threads_;
        ++idle_threads_;
      }
    }
    changed_.notify_one();
  }

 private:
  // If the system has no thread to give, the jobs wait for the next attempt.
  bool StartThread() {
    try {
      std::thread([self = shared_from_this()] { self->Serve(); }).detach();
      return true;
    } catch (const std::system_error&) {
      return false;
    }
  }

  void Serve() {
    pthread_setname_np(pthread_self(), "probe-side");
    std::unique_lock lock(mutex_);
    const auto has_news = [this] { return !keys_in_line_.empty() || loop_ == nullptr; };
    while (changed_.wait_for(lock, kLongestIdle, has_news) && loop_ != nullptr) ServeOne(lock);
    --idle_threads_;
    ++spare_threads_;
  }

  void ServeOne(std::unique_lock<std::mutex>& lock) {
    std::string key = std::move(keys_in_line_.front());
    keys_in_line_.pop_front();
    const Job job = std::move(jobs_[key].front());
    jobs_[key].pop_front();
    --idle_threads_;

    lock.unlock();
    if (const auto work = job.work.lock()) (*work)();
    lock.lock();

    ++idle_threads_;
    if (jobs_[key].empty()) {
      jobs_.erase(key);
    } else {
      keys_in_line_.push_back(std::move(key));
    }
    if (loop_ != nullptr) {
      loop_->Post([weak = job.then] {
        if (const auto then = weak.lock()) (*then)();
      });
    }
  }

  std::mutex mutex_;  // Guards all that follows.
  std::condition_variable changed_;
  Loop* loop_;
  size_t spare_threads_;     // That may yet be started.
  size_t idle_threads_ = 0;  // That are started, and have no job.
  // Each of these keys is either in line or being served.
  std::unordered_map<std::string, std::deque<Job>> jobs_;
  std::deque<std::string> keys_in_line_;
};

SideThreads::SideThreads(Loop& loop, size_t most_threads)
    : queue_(std::make_shared<Queue>(loop, most_threads)) {}

SideThreads::~SideThreads() { queue_->ForgetLoop(); }

std::unique_ptr<Pending> SideThreads::Run(const std::string& key, std::function<void()> work,
                                          std::function<void()> then) {
  auto owner = std::make_unique<SideJobOwner>();
  owner->work = std::make_shared<std::function<void()>>(std::move(work));
  owner->then = std::make_shared<std::function<void()>>(std::move(then));
  queue_->Add(key, {owner->work, owner->then});
  return owner;
}

}  // namespace sloprobe::prober
