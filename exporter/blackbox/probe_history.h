#ifndef SLOPROBE_EXPORTER_BLACKBOX_PROBE_HISTORY_H_
#define SLOPROBE_EXPORTER_BLACKBOX_PROBE_HISTORY_H_

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "base/guarded.h"
#include "base/time.h"
#include "exporter/blackbox/probe_record.h"

namespace sloprobe::exporter {

// The last `limit` /probe calls, and up to as many older ones that did not succeed. Safe on any
// thread.
class ProbeHistory {
 public:
  using Entry = std::shared_ptr<const ProbeRecord>;

  // Ids count up from the microsecond of `start`, so that a link to a probe of an earlier process
  // finds none of this one's.
  ProbeHistory(size_t limit, WallTime start);

  // Gives the record its id.
  void Add(std::shared_ptr<ProbeRecord> record);
  std::vector<Entry> NewestFirst() const;

 private:
  struct State {
    uint64_t next_id = 0;
    std::deque<Entry> recent;
    std::deque<Entry> older_failures;
  };

  const size_t limit_;
  Guarded<State> state_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_PROBE_HISTORY_H_
