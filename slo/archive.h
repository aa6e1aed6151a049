#ifndef SLOPROBE_SLO_ARCHIVE_H_
#define SLOPROBE_SLO_ARCHIVE_H_

#include <memory>
#include <string>
#include <vector>

#include "base/guarded.h"
#include "slo/history.h"

namespace sloprobe::slo {

using SharedHistory = std::shared_ptr<Guarded<History>>;

// The history of every target, tracked now or not. Safe on any thread.
class Archive {
 public:
  // The history called `name`, made if it is new. If `renamed_from` has one, it moves to `name`.
  SharedHistory Open(const std::string& name, const std::string& renamed_from = "");

  // Sorted by name.
  std::vector<SharedHistory> All() const;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_ARCHIVE_H_
