#include "exporter/blackbox/probe_history.h"

#include <chrono>
#include <utility>

namespace sloprobe::exporter {

ProbeHistory::ProbeHistory(size_t limit, WallTime start) : limit_(limit) {
  state_.Lock()->next_id = std::chrono::microseconds(start.time_since_epoch()).count();
}

void ProbeHistory::Add(std::shared_ptr<ProbeRecord> record) {
  const auto state = state_.Lock();
  record->id = state->next_id++;
  state->recent.push_back(std::move(record));
  if (state->recent.size() <= limit_) return;
  if (!state->recent.front()->result.success()) {
    state->older_failures.push_back(std::move(state->recent.front()));
  }
  state->recent.pop_front();
  if (state->older_failures.size() > limit_) state->older_failures.pop_front();
}

std::vector<ProbeHistory::Entry> ProbeHistory::NewestFirst() const {
  const auto state = state_.Lock();
  std::vector<Entry> entries(state->recent.rbegin(), state->recent.rend());
  entries.insert(entries.end(), state->older_failures.rbegin(), state->older_failures.rend());
  return entries;
}

}  // namespace sloprobe::exporter
