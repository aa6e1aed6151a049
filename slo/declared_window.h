#ifndef SLOPROBE_SLO_DECLARED_WINDOW_H_
#define SLOPROBE_SLO_DECLARED_WINDOW_H_

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/labels.h"
#include "base/time.h"
#include "slo/time_range.h"

namespace sloprobe::slo {

// Who did something, and when.
struct Signature {
  auto operator<=>(const Signature&) const = default;

  WallTime time;
  std::string by;
};

// A maintenance window that was declared by API or command. Its terms never change: it can only be
// ended, or cancelled. It applies to the targets that match both `targets` and `labels`.
struct DeclaredWindow {
  bool operator==(const DeclaredWindow&) const = default;

  // The time that it excludes, which may be none.
  TimeRange range() const {
    if (!ended) return planned;
    return {planned.from,
            cancelled ? planned.from : std::clamp(ended->time, planned.from, planned.to)};
  }

  std::string id;
  std::string reason;
  std::vector<std::string> targets;  // Sorted.
  Labels labels;
  TimeRange planned;
  Signature created;
  std::optional<Signature> ended;
  bool cancelled = false;  // Only with `ended`.
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DECLARED_WINDOW_H_
