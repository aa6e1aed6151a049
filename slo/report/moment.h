#ifndef SLOPROBE_SLO_REPORT_MOMENT_H_
#define SLOPROBE_SLO_REPORT_MOMENT_H_

#include <cstddef>
#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/time.h"

namespace sloprobe::slo {

enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

struct MomentStyle {
  std::optional<absl::TimeZone> zone;  // Of times that name none. If absent they are refused.
  DateOrder order = DateOrder::kUnknown;
  bool whole_days = false;  // Whether a bare date stands for the start of its day.
};

// Reads times as programs, people and spreadsheets write them: RFC 3339, Unix seconds,
// "2026-11-03 22:00", "3.11.2026 22:00:00", "11/23/2026 10:00 PM". It never guesses: a text with
// two readings is an error that says how to choose. Quickest on many texts of one form.
class MomentReader {
 public:
  explicit MomentReader(MomentStyle style) : style_(style) {}

  absl::StatusOr<WallTime> Read(std::string_view text);

 private:
  MomentStyle style_;
  size_t last_layout_ = 0;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_MOMENT_H_
