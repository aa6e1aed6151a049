#include "exporter/status/own_answers.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "base/text.h"
#include "exporter/status/badge.h"
#include "exporter/status/detail_json.h"

namespace sloprobe::exporter {

StatusSources OwnAnswers::sources() const {
  return {registry, [this](std::string_view name) { return monitor.Find(name); }, monitor.Skipped(),
          monitor.Mistakes()};
}

absl::StatusOr<Json> OwnAnswers::List(const TargetQuery& query) const {
  const StatusSources from = sources();
  const WallTime now = clock.Now();
  const TargetPage page = SelectTargets(*registry.directory().All(), query, now);
  absl::StatusOr<Json> rows = RowsJson(from, page.targets, query.days, now);
  if (!rows.ok()) return rows;
  Json json = ListHeadJson(page, from.skipped, from.mistakes);
  json["limit"] = query.limit;
  json["next"] = page.next ? Json(page.next->ToString()) : Json();
  json["targets"] = *std::move(rows);
  return json;
}

absl::StatusOr<Json> OwnAnswers::Detail(std::string_view name) const {
  const StatusSources from = sources();
  const std::optional<slo::ListedHistory> listed = registry.directory().Find(name);
  if (!listed) return NotTracked(name);
  return DetailJson(from, *listed, clock.Now());
}

absl::StatusOr<std::string> OwnAnswers::Badge(std::string_view name, std::string_view show) const {
  const std::optional<slo::ListedHistory> listed = registry.directory().Find(name);
  if (!listed) return NotTracked(name);
  return DrawBadge(*listed->history->Lock(), show, clock.Now());
}

absl::Status NotTracked(std::string_view name) {
  return AboutField(
      "name", absl::NotFoundError(fmt::format("no target named {} is tracked here", Quote(name))));
}

}  // namespace sloprobe::exporter
