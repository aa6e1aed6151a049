#include "config/slo_formats/openslo_window.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/civil_time.h"
#include "base/text.h"
#include "config/keys/policy_keys.h"
#include "slo/time_zone.h"

namespace sloprobe::config::slo_formats {
namespace {

using WindowKind = slo::Window::Kind;

// The units of v1alpha, and at the same index the letter that v1 has for each.
constexpr std::array<std::string_view, 8> kUnitNames = {"Second", "Minute", "Hour",    "Day",
                                                        "Week",   "Month",  "Quarter", "Year"};
constexpr std::string_view kUnitLetters = "smhdwMQY";

std::string ShorthandOf(const yaml::Value& window) {
  if (!window["unit"]) return window["duration"].RequiredWord("4w");
  const int count = window["count"].Required("30").Integer(1, 1'000'000'000, 1);
  return std::to_string(count) + kUnitLetters[window["unit"].OneOf(kUnitNames).value_or(3)];
}

WindowKind CalendarKindOf(std::string_view shorthand) {
  if (shorthand == "1w" || shorthand == "7d") return WindowKind::kWeek;
  if (shorthand == "1M") return WindowKind::kMonth;
  return shorthand == "1Q" || shorthand == "3M" ? WindowKind::kQuarter : WindowKind::kRolling;
}

bool StartsPeriod(std::string_view time, WindowKind kind) {
  absl::CivilSecond start;
  if (!absl::ParseLenientCivilTime(WithTForSpace(time), &start)) return false;
  if (start != absl::CivilDay(start)) return false;
  if (kind == WindowKind::kWeek) return absl::GetWeekday(start) == absl::Weekday::monday;
  return start.day() == 1 && (kind == WindowKind::kMonth || start.month() % 3 == 1);
}

}  // namespace

absl::StatusOr<Millis> ParseOpenSloDuration(std::string_view text) {
  if (ParseInteger(text)) return ParseWindowLength(std::string(text) + "m");
  constexpr std::array<std::pair<char, int64_t>, 3> kDays = {{{'M', 30}, {'Q', 90}, {'Y', 365}}};
  for (const auto& [letter, days] : kDays) {
    if (!text.ends_with(letter)) continue;
    const int64_t count = ParseInteger(text.substr(0, text.size() - 1)).value_or(0);
    if (count < 1 || count > 1000) return Invalid("{} is not a duration, such as 1M", Quote(text));
    return ParseWindowLength(fmt::format("{}d", count * days));
  }
  return ParseWindowLength(text);
}

void ReadOpenSloWindow(const yaml::Value& windows, Draft& draft) {
  const std::vector<yaml::Value> items = windows.Items();
  if (items.empty()) return;
  if (items.size() > 1) windows.Error("takes only one window");
  const yaml::Value& item = items.front();
  const std::string shorthand = ShorthandOf(item);
  const absl::StatusOr<Millis> length = ParseOpenSloDuration(shorthand);
  if (shorthand.empty() || !item.Check(length.status())) return;

  // Sloth's files have neither key, and roll.
  const yaml::Value calendar = item["calendar"];
  const bool rolls = item["isRolling"].Bool(!calendar);
  const WindowKind kind = rolls ? WindowKind::kRolling : CalendarKindOf(shorthand);
  if (kind == WindowKind::kRolling) {
    draft.SetWindow({.length = *length});
    if (rolls) return;
    draft.Warn(item, fmt::format("a calendar window is a week, a month or a quarter, so this one "
                                 "rolls over {}",
                                 FormatDuration(*length)));
    return;
  }
  const auto zone = calendar["timeZone"].Parsed(slo::ParseTimeZone);
  draft.SetWindow({.kind = kind, .zone = zone.value_or(absl::UTCTimeZone())});
  if (const yaml::Value start = calendar["startTime"]; start && !StartsPeriod(start.Word(), kind)) {
    draft.Warn(start, kind == WindowKind::kWeek
                          ? "this is ignored, as a week starts at midnight on Monday"
                          : "this is ignored, as a month or quarter starts with the calendar's");
  }
}

}  // namespace sloprobe::config::slo_formats
