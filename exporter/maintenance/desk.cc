#include "exporter/maintenance/desk.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/maintenance/window_request.h"

namespace sloprobe::exporter {
namespace {

// Every process holds them all, and they pass between peers as one.
constexpr size_t kMostWindows = 20'000;
constexpr size_t kMostWindowBytes = size_t{8} << 20;

std::string_view WindowStateName(const slo::DeclaredWindow& window, WallTime now) {
  if (window.cancelled) return "cancelled";
  // The clock of the process that ended it may be ahead of ours.
  if (window.ended || window.planned.to <= now) return "ended";
  return now < window.planned.from ? "scheduled" : "active";
}

Json WindowJson(const slo::DeclaredWindow& window, WallTime now) {
  return {{"id", window.id},
          {"reason", window.reason},
          {"targets", window.targets},
          {"labels", window.labels},
          {"from", FormatTime(window.planned.from)},
          {"to", FormatTime(window.range().to)},
          {"planned_to", FormatTime(window.planned.to)},
          {"state", WindowStateName(window, now)},
          {"created_at", FormatTime(window.created.time)},
          {"created_by", window.created.by},
          {"ended_at", window.ended ? Json(FormatTime(window.ended->time)) : Json()},
          {"ended_by", window.ended ? Json(window.ended->by) : Json()}};
}

Json WindowListJson(const slo::Declarations& declarations, WallTime now) {
  std::vector<slo::SharedWindow> windows = declarations.All();
  std::ranges::sort(windows, {}, [](const slo::SharedWindow& window) {
    return std::tie(window->planned.from, window->id);
  });
  return {{"now", FormatTime(now)},
          {"windows", ArrayOf(windows, [now](const slo::SharedWindow& window) {
             return WindowJson(*window, now);
           })}};
}

absl::Status CheckRoom(const slo::Declarations& declarations) {
  if (declarations.size() < kMostWindows && declarations.bytes() < kMostWindowBytes)
    return absl::OkStatus();
  return Invalid(
      "there is room for {} windows or {} MiB of them, and that is used; they are dropped as they "
      "pass --storage.retention",
      kMostWindows, kMostWindowBytes >> 20);
}

absl::StatusOr<DeskAnswer> Keep(slo::DeclaredWindow window, bool is_new,
                                slo::SeriesRegistry& registry, WallTime now) {
  const auto shared = std::make_shared<const slo::DeclaredWindow>(std::move(window));
  registry.Declare({&shared, 1});
  const slo::SharedWindow kept = registry.declarations()->Find(shared->id);
  if (!kept)
    return AboutField("to", Invalid("to: the window is older than all the history that is kept"));
  return DeskAnswer{WindowJson(*kept, now), is_new};
}

absl::StatusOr<DeskAnswer> PutWindow(const std::string& id, const Request& request,
                                     slo::SeriesRegistry& registry, const KnownTargets& known,
                                     WallTime now) {
  if (absl::Status status = CheckWindowId(id); !status.ok()) return status;
  const absl::StatusOr<WindowRequest> asked = WindowRequest::Parse(request.body);
  if (!asked.ok()) return asked.status();
  if (const slo::SharedWindow existing = registry.declarations()->Find(id)) {
    if (asked->Repeats(*existing)) return DeskAnswer{WindowJson(*existing, now)};
    return AboutField(
        "id", absl::AlreadyExistsError(fmt::format("the window {} has other terms, and those never "
                                                   "change; end or cancel it, and declare another",
                                                   id)));
  }
  absl::StatusOr<slo::DeclaredWindow> window = asked->ToWindow(id, request.sender, now);
  absl::Status status = window.status();
  if (status.ok()) status = CheckRoom(*registry.declarations());
  if (status.ok()) status = CheckScope(*window, known);
  if (!status.ok()) return status;
  return Keep(*std::move(window), true, registry, now);
}

absl::StatusOr<DeskAnswer> EndWindow(slo::DeclaredWindow window, const Request& request,
                                     slo::SeriesRegistry& registry, WallTime now) {
  bool cancels = false;
  absl::Status status =
      ReadSwitch("cancel", request.Parameter("cancel").value_or("false"), cancels);
  if (!status.ok()) return status;
  const absl::StatusOr<std::string> by =
      Signatory(Trim(request.Parameter("author").value_or("")), request.sender);
  if (!by.ok()) return by.status();
  // Merging keeps an earlier end, so a repeat changes nothing.
  if (cancels || now < window.planned.to) {
    window.ended = {now, *by};
    window.cancelled = cancels;
  }
  return Keep(std::move(window), false, registry, now);
}

}  // namespace

absl::StatusOr<DeskAnswer> AnswerAtDesk(const Request& request, slo::SeriesRegistry& registry,
                                        const KnownTargets& known, WallTime now) {
  const bool ends = request.method == "DELETE";
  absl::Status status = ends ? request.CheckParameters({"cancel", "author", "scope"})
                             : request.CheckParameters({"scope"});
  if (!status.ok()) return status;
  const std::string id =
      request.path.substr(std::min(kMaintenancePath.size() + 1, request.path.size()));
  if (request.method == "PUT") return PutWindow(id, request, registry, known, now);
  if (id.empty() && !ends) return DeskAnswer{WindowListJson(*registry.declarations(), now)};

  const slo::SharedWindow window = registry.declarations()->Find(id);
  if (!window)
    return AboutField("id", absl::NotFoundError(fmt::format("no window has the ID {}", Quote(id))));
  if (ends) return EndWindow(*window, request, registry, now);
  return DeskAnswer{WindowJson(*window, now)};
}

}  // namespace sloprobe::exporter
