#ifndef SLOPROBE_SLO_STORE_WRITE_TURNS_H_
#define SLOPROBE_SLO_STORE_WRITE_TURNS_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>

#include "base/time.h"

namespace sloprobe::slo {

// Lets other threads bring the store's next write forward, and wait for it. Safe on any thread.
class WriteTurns {
 public:
  // Whether all that had changed before this call was written within `patience`.
  bool AwaitWrite(Duration patience, const std::stop_token& stop = {});

  // False for a store that is kept in memory only, whose writes save nothing.
  bool reaches_disk() const { return reaches_disk_; }

  // These are for the store's thread.

  // Returns at `deadline`, or sooner if somebody waits for a write.
  void RestUntil(SteadyTime deadline, const std::stop_token& stop);
  void Begin();
  void NoteWritten();
  void NoteMemoryOnly() { reaches_disk_ = false; }

 private:
  std::atomic<bool> reaches_disk_ = true;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool awaited_ = false;
  uint64_t begun_ = 0;
  uint64_t written_ = 0;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_WRITE_TURNS_H_
