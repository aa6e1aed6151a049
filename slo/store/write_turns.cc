#include "slo/store/write_turns.h"

#include <cstdint>
#include <mutex>
#include <stop_token>

namespace sloprobe::slo {

bool WriteTurns::AwaitWrite(Duration patience, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  // A write that is under way may have missed the change.
  const uint64_t wanted = begun_ + 1;
  awaited_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, stop, patience, [&] { return written_ >= wanted; });
}

void WriteTurns::RestUntil(SteadyTime deadline, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, stop, deadline, [this] { return awaited_; });
}

void WriteTurns::Begin() {
  const std::scoped_lock lock(mutex_);
  awaited_ = false;
  ++begun_;
}

void WriteTurns::NoteWritten() {
  const std::scoped_lock lock(mutex_);
  written_ = begun_;
  changed_.notify_all();
}

}  // namespace sloprobe::slo
