#ifndef SLOPROBE_EXPORTER_STATUS_CONDITION_H_
#define SLOPROBE_EXPORTER_STATUS_CONDITION_H_

#include <array>
#include <cstddef>
#include <string_view>

#include "slo/glance.h"

namespace sloprobe::exporter {

enum class TargetState { kDown, kUnknown, kExcluded, kUp };

inline constexpr std::array<std::string_view, 4> kTargetStateNames = {"down", "unknown", "excluded",
                                                                      "up"};

constexpr std::string_view Name(TargetState state) {
  return kTargetStateNames[static_cast<size_t>(state)];
}

// As the status page, its API and the badges show it. A target that was up is unknown once its last
// verdict is old. One that was down stays down until a long gap.
TargetState StateOf(const slo::Glance& glance);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_STATUS_CONDITION_H_
