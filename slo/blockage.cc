#include "slo/blockage.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace sloprobe::slo {

std::shared_ptr<const Blockage> Blockage::Of(std::vector<Cause> causes, bool excuses) {
  std::vector<TimeRange> ranges;
  for (const Cause& cause : causes) std::ranges::copy(cause.ranges, std::back_inserter(ranges));
  return std::make_shared<const Blockage>(
      Blockage{std::move(causes), Unite(std::move(ranges)), excuses});
}

std::vector<std::string> Blockage::ParentsBlockingAt(WallTime time) const {
  std::vector<std::string> parents;
  for (const Cause& cause : causes) {
    if (!Overlapping(cause.ranges, Instant(time)).empty()) parents.push_back(cause.parent);
  }
  return parents;
}

}  // namespace sloprobe::slo
