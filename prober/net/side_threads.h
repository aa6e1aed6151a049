#ifndef SLOPROBE_PROBER_NET_SIDE_THREADS_H_
#define SLOPROBE_PROBER_NET_SIDE_THREADS_H_

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "base/loop.h"
#include "prober/prober.h"

namespace sloprobe::prober {

// Runs, away from a loop, work that may take long or never end. Jobs with one key run in turn, so a
// key that is stuck holds one thread and delays no other. A thread ends soon after its work,
// and nothing ever waits for one. For the loop's thread.
class SideThreads {
 public:
  SideThreads(Loop& loop, size_t most_threads);
  SideThreads(const SideThreads&) = delete;
  SideThreads& operator=(const SideThreads&) = delete;
  ~SideThreads();

  // `work` must own all that it touches, since it may outlive its caller. `then` follows it on the
  // loop. Destroying the result cancels `then`, and `work` too if that has not begun.
  [[nodiscard]] std::unique_ptr<Pending> Run(const std::string& key, std::function<void()> work,
                                             std::function<void()> then);

 private:
  class Queue;

  std::shared_ptr<Queue> queue_;  // The threads share it.
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_SIDE_THREADS_H_
