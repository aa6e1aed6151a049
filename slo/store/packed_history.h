#ifndef SLOPROBE_SLO_STORE_PACKED_HISTORY_H_
#define SLOPROBE_SLO_STORE_PACKED_HISTORY_H_

#include <optional>
#include <string>
#include <utility>

#include "slo/history.h"

namespace sloprobe::slo {

// A History at rest, in the store's encoding, which takes a fraction of the memory. Like the store,
// it keeps neither the name nor the maintenance.
class PackedHistory {
 public:
  // Absent if the history holds a value that the encoding would not give back.
  static std::optional<PackedHistory> Of(const History& history);

  History Unpack(std::string name) const;

 private:
  explicit PackedHistory(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_PACKED_HISTORY_H_
