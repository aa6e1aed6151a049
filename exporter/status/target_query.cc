#include "exporter/status/target_query.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

absl::Status ReadBounded(std::string_view name, std::string_view text, int64_t least, int64_t most,
                         size_t& into) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number || *number < least || *number > most) {
    return Invalid("{} must be a whole number from {} to {}, not {}", name, least, most,
                   Quote(text));
  }
  into = static_cast<size_t>(*number);
  return absl::OkStatus();
}

absl::Status ReadOrder(std::string_view text, TargetOrder& into) {
  constexpr std::array<std::string_view, 3> kNames = {"worst", "urgent",
                                                      "name"};  // By TargetOrder.
  const auto* found = std::ranges::find(kNames, text);
  if (found == kNames.end())
    return Invalid("sort must be worst, urgent or name, not {}", Quote(text));
  into = static_cast<TargetOrder>(found - kNames.begin());
  return absl::OkStatus();
}

absl::Status ReadCursor(std::string_view text, std::optional<Cursor>& into) {
  if (const std::vector<std::string_view> parts = Split(text, '_'); parts.size() >= 3) {
    const std::optional<int64_t> tier = ParseInteger(parts[0]);
    const std::optional<double> within_tier = ParseNumber(parts[1]);
    if (tier && within_tier) {
      into = {{static_cast<int>(*tier), *within_tier},
              std::string(text.substr(parts[0].size() + parts[1].size() + 2))};
      return absl::OkStatus();
    }
  }
  return Invalid("after must be the next of an earlier answer, not {}", Quote(text));
}

absl::Status ReadParameter(std::string_view name, std::string_view value, TargetQuery& query) {
  if (TargetFilter::Takes(name)) return query.filter.Set(name, value);
  if (name == "offset") {
    return ReadBounded(name, value, 0, std::numeric_limits<int32_t>::max(), query.offset);
  }
  if (name == "limit") return ReadBounded(name, value, 1, 1000, query.limit);
  if (name == "days") return ReadBounded(name, value, 0, 92, query.days);
  if (name == "sort") return ReadOrder(value, query.order);
  if (name == "after") return ReadCursor(value, query.after);
  if (name == "name") query.names.emplace(value);
  return absl::OkStatus();
}

}  // namespace

std::string Cursor::ToString() const {
  return fmt::format("{}_{}_{}", rank.tier, rank.within_tier, name);
}

absl::StatusOr<TargetQuery> ParseTargetQuery(const Request& request) {
  absl::Status status =
      request.CheckParameters({"search", "label", "state", "alert", "blocked_by", "name", "sort",
                               "offset", "after", "limit", "days", "scope"});
  TargetQuery query;
  for (const auto& [name, value] : request.query) {
    if (status.ok()) status = AboutField(name, ReadParameter(name, value, query));
  }
  if (!status.ok()) return status;
  return query;
}

}  // namespace sloprobe::exporter
