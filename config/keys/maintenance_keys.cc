#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/text.h"
#include "config/keys/policy_keys.h"
#include "config/keys/target_keys.h"
#include "config/target_rules.h"
#include "slo/time_zone.h"

namespace sloprobe::config {
namespace {

// Twice over, in the order of absl::Weekday.
constexpr std::array<std::string_view, 14> kWeekdayNames = {
    "mon",    "tue",     "wed",       "thu",      "fri",    "sat",      "sun",
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

// A time with its own zone, a bare date, or, when the window names a zone, a local time.
std::optional<WallTime> ReadMoment(const yaml::Value& value, std::optional<absl::TimeZone> zone) {
  std::string text = WithTForSpace(value.Word());
  for (const char* format : {"%E4Y-%m-%d", "%E4Y-%m-%dT%H:%M", "%E4Y-%m-%dT%H:%M:%S"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, zone.value_or(absl::UTCTimeZone()), &time, nullptr)) {
      text = absl::FormatTime(time, absl::UTCTimeZone());
      break;
    }
    if (!zone) break;
  }
  if (const absl::StatusOr<WallTime> moment = ParseTime(text); moment.ok()) return *moment;
  if (value) {
    value.Error(
        "{} is not a time; write it with a zone, such as 2026-11-03T22:00:00Z, or as a date, such "
        "as 2026-11-03",
        Quote(value.Word()));
  }
  return std::nullopt;
}

absl::StatusOr<Millis> ParseTimeOfDay(std::string_view text) {
  const std::vector<std::string_view> parts = Split(text, ':');
  const auto part = [&parts](size_t i) {
    return i < parts.size() ? ParseInteger(parts[i]).value_or(-1) : 0;
  };
  if (parts.size() < 2 || parts.size() > 3 || std::min({part(0), part(1), part(2)}) < 0 ||
      part(0) > 23 || part(1) > 59 || part(2) > 59) {
    return Invalid("{} is not a time of day from 00:00 to 23:59", Quote(text));
  }
  return Millis(std::chrono::seconds(part(0) * 3600 + part(1) * 60 + part(2)));
}

slo::TimeRange ReadOneOff(yaml::Fields& fields, std::optional<absl::TimeZone> zone) {
  const auto from = ReadMoment(fields["from"].Required("2026-11-03T22:00:00Z"), zone);
  const auto to = ReadMoment(fields["to"].Required("2026-11-04T01:00:00Z"), zone);
  if (!from || !to) return {};
  if (*to <= *from) fields["to"].Error("must be after from; a bare date is the start of that day");
  return {*from, *to};
}

slo::WeeklyRecurrence ReadWeekly(yaml::Fields& fields, std::optional<absl::TimeZone> zone) {
  slo::WeeklyRecurrence weekly = {.zone = zone.value_or(absl::UTCTimeZone())};
  const yaml::Value weekdays = fields["weekdays"].Required("[sun]");
  for (const yaml::Value& day : weekdays.Items()) {
    weekly.weekdays.push_back(static_cast<absl::Weekday>(day.OneOf(kWeekdayNames).value_or(0) % 7));
  }
  if (weekdays && weekly.weekdays.empty()) weekdays.Error("needs a day, such as [sun]");
  weekly.at = fields["at"].Required("\"02:00\"").Parsed(ParseTimeOfDay).value_or(Millis());
  weekly.length = std::chrono::ceil<Millis>(
      fields["for"].Required("1h").Parsed(ParsePositiveDuration).value_or(Duration()));
  if (weekly.length > std::chrono::weeks(1)) fields["for"].Error("must be at most 7d");

  if (!fields["since"]) {
    fields["since"].Error("is required, such as 2026-11-01, or every past week would be excused");
  }
  weekly.since = ReadMoment(fields["since"], zone).value_or(WallTime());
  weekly.until = ReadMoment(fields["until"], zone);
  if (weekly.until && *weekly.until <= weekly.since) fields["until"].Error("must be after since");
  return weekly;
}

void ReadScope(yaml::Fields& fields, slo::MaintenanceWindow& window) {
  window.targets = fields["targets"].Words();
  window.labels = ReadLabelsToMatch(fields["labels"]);
  for (const yaml::Value& scope : {fields["targets"], fields["labels"]}) {
    const yaml::Node* node = scope.node();
    if (node != nullptr && !node->is_scalar() && node->items().empty() && node->entries().empty()) {
      scope.Error("is empty; remove the key if the window is meant for every target");
    }
  }
}

}  // namespace

slo::MaintenanceWindow ReadMaintenanceWindow(const yaml::Value& value) {
  yaml::Fields fields(value);
  slo::MaintenanceWindow window = {.reason = ToValidUtf8(fields["reason"].Word())};
  ReadScope(fields, window);
  const std::optional<absl::TimeZone> zone = fields["timezone"].Parsed(slo::ParseTimeZone);

  const std::array<yaml::Value, 2> one_off = {fields["from"], fields["to"]};
  const std::array<yaml::Value, 5> weekly = {fields["weekdays"], fields["at"], fields["for"],
                                             fields["since"], fields["until"]};
  const auto present = [](const yaml::Value& key) { return static_cast<bool>(key); };
  const auto* weekly_key = std::ranges::find_if(weekly, present);
  if (weekly_key == weekly.end()) {
    window.when = ReadOneOff(fields, zone);
  } else if (std::ranges::any_of(one_off, present)) {
    weekly_key->Error("belongs to a weekly window, which has no from or to; use one kind");
  } else {
    window.when = ReadWeekly(fields, zone);
  }
  return window;
}

}  // namespace sloprobe::config
