#ifndef SLOPROBE_EXPORTER_MAINTENANCE_WINDOW_REQUEST_H_
#define SLOPROBE_EXPORTER_MAINTENANCE_WINDOW_REQUEST_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/labels.h"
#include "base/time.h"
#include "slo/declared_window.h"

namespace sloprobe::exporter {

// The body of PUT /api/v1/maintenance/ID.
struct WindowRequest {
  // Every error is InvalidArgument, about the field at fault.
  static absl::StatusOr<WindowRequest> Parse(std::string_view json);

  // The window that it declares, if its times are within the limits.
  absl::StatusOr<slo::DeclaredWindow> ToWindow(std::string id, const std::string& sender,
                                               WallTime now) const;
  // Whether `window` is what it would have declared at the time.
  bool Repeats(const slo::DeclaredWindow& window) const;

  std::string reason;
  std::vector<std::string> targets;  // Sorted.
  Labels labels;
  std::optional<WallTime> from;
  std::optional<WallTime> to;  // Exactly one of these two is set.
  std::optional<Millis> length;
  std::string author;
};

absl::Status CheckWindowId(std::string_view id);

// Who to put on record: the sender, behind the author if it has named one.
absl::StatusOr<std::string> Signatory(std::string_view author, const std::string& sender);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_MAINTENANCE_WINDOW_REQUEST_H_
