#include "app/maintenance_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "app/configured_targets.h"
#include "app/history_access.h"
#include "app/output.h"
#include "app/remote_server.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/log.h"
#include "base/run_id.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/maintenance/desk.h"
#include "exporter/maintenance/window_request.h"
#include "slo/report/table.h"
#include "slo/store/folder.h"
#include "slo/store/offline.h"

namespace sloprobe::app {
namespace {

using exporter::Json;

constexpr auto kPatienceForMaintenance = std::chrono::seconds(60);

bool StartsNow(const Flags& flags) {
  return flags.span.from.empty() || EqualsIgnoreCase(Trim(flags.span.from), "now");
}

absl::StatusOr<WallTime> ParseStart(std::string_view text, WallTime now) {
  if (const absl::StatusOr<Duration> ago = ParseDuration(text); ago.ok())
    return now - std::chrono::floor<Millis>(*ago);
  absl::StatusOr<WallTime> time = ParseTime(Trim(text));
  if (!time.ok()) return Invalid("--from: {}", Message(time.status()));
  return time;
}

absl::StatusOr<std::string> BodyToAdd(const Flags& flags, WallTime now) {
  const MaintenanceFlags& maintenance = flags.maintenance;
  const absl::StatusOr<LabelFilter> labels = LabelsAskedFor(flags);
  if (!labels.ok()) return labels.status();
  Json body = {{"reason", maintenance.reason},
               {"targets", flags.selection.names},
               flags.span.to.empty() ? Json{"for", maintenance.length} : Json{"to", flags.span.to},
               {"author", maintenance.author}};
  for (const auto& [name, value] : labels->terms()) {
    if (body["labels"].contains(name))
      return Invalid("--label: a target has one {}; declare a window for each value", Quote(name));
    body["labels"][name] = value;
  }
  if (!StartsNow(flags)) {
    const absl::StatusOr<WallTime> from = ParseStart(flags.span.from, now);
    if (!from.ok()) return from.status();
    body["from"] = FormatTime(*from);
  }
  return exporter::Serialise(body);
}

absl::StatusOr<exporter::Request> MaintenanceRequestOf(const Flags& flags, WallTime now) {
  const MaintenanceFlags& maintenance = flags.maintenance;
  exporter::Request request = {.method = "GET", .path = std::string(exporter::kMaintenancePath)};
  if (maintenance.action == "list") return request;
  const std::string id = maintenance.id.empty() ? RunId() : maintenance.id;
  if (absl::Status status = exporter::CheckWindowId(id); !status.ok()) return status;
  request.path += "/" + id;
  if (maintenance.action != "add") {
    request.method = "DELETE";
    request.query = {{"cancel", maintenance.action == "cancel" ? "true" : "false"},
                     {"author", maintenance.author}};
    return request;
  }
  absl::StatusOr<std::string> body = BodyToAdd(flags, now);
  if (!body.ok()) return body.status();
  request.method = "PUT";
  request.body = *std::move(body);
  return request;
}

int AskStore(const Flags& flags, exporter::Request request, WallTime now, Json& answer) {
  const absl::StatusOr<ConfiguredTargets> configured = LoadConfiguredTargets(flags);
  if (!configured.ok()) return Fail(configured.status());
  // A forgotten --server must not look like success.
  if (!slo::IdentityOf(slo::DatabasePath(flags.storage.path))) {
    return Fail(
        Invalid("there is no store in {}; give --server, or --storage.path", flags.storage.path));
  }
  request.sender = fmt::format("user {} of {}", getuid(), HostName());
  absl::Status refusal;
  const auto open = request.method == "GET" ? slo::ViewStore : slo::EditStore;
  const absl::Status status = open(flags.storage.path, [&](slo::SeriesRegistry& registry) {
    slo::RegistryCopies histories(registry, "");
    const auto done =
        exporter::AnswerAtDesk(request, registry, {configured->targets, histories}, now);
    if (done.ok()) answer = done->json;
    return refusal = done.status();
  });
  if (!refusal.ok()) return Fail(refusal, ExitCodeOfRefusal(refusal));
  if (absl::IsFailedPrecondition(status))
    return Fail(Invalid("{}\nTo ask a running server, give --server.", Message(status)));
  return status.ok() ? 0 : Fail(status);
}

std::string ScopeText(const Json& window) {
  std::vector<std::string> terms = window.at("targets");
  for (const auto& [name, value] : window.at("labels").items())
    terms.push_back(name + "=" + value.get<std::string>());
  return fmt::to_string(fmt::join(terms, " "));
}

std::string WindowTable(const Json& windows) {
  if (windows.empty()) return "No window has been declared.\n";
  slo::Table table = {{{"ID"},
                       {"State"},
                       {"From"},
                       {"To"},
                       {"Targets"},
                       {"Reason"},
                       {"Declared by"},
                       {"Ended by"}}};
  for (const Json& window : windows) {
    // A window that was cut to nothing shows its planned end.
    const Json& to = window.at(window.at("to") == window.at("from") ? "planned_to" : "to");
    const Json& ended_by = window.at("ended_by");
    table.rows.push_back({window.at("id"), window.at("state"), window.at("from"), to,
                          ScopeText(window), window.at("reason"), window.at("created_by"),
                          ended_by.is_null() ? "" : ended_by.get<std::string>()});
  }
  return table.ToText();
}

int PrintMaintenance(const Flags& all_flags, const Json& answer) {
  const MaintenanceFlags& flags = all_flags.maintenance;
  if (!answer.value("saved", true))
    Warn("the server's store is not being written, so a restart may lose this");
  if (flags.action == "list")
    return Print(flags.format == "json" ? exporter::Serialise(answer)
                                        : WindowTable(answer.at("windows")));
  const std::string id = answer.at("id");
  if (flags.action != "add")
    return Print(fmt::format("{} is {}.\n", id, answer.at("state").get<std::string>()));
  // A pipeline that reuses an ID would otherwise deploy with no cover.
  if (!answer.at("ended_at").is_null() || (StartsNow(all_flags) && answer.at("state") == "ended"))
    return Fail(Invalid("{} is over, and stays so; use another ID", id), kExitMisuse);
  // "--from 20m" means 20 minutes ago, and is easily read as "in 20 minutes".
  if (ParseDuration(all_flags.span.from).ok()) {
    Warn(fmt::format("{} excuses the time from {} to {}", id, answer.at("from").get<std::string>(),
                     answer.at("to").get<std::string>()));
  }
  return Print(id + '\n');
}

}  // namespace

int RunMaintenance(const Flags& flags) {
  const ScopedLogging logging(flags.log.level, flags.log.format);
  const WallTime now = SystemClock().Now();
  const absl::StatusOr<exporter::Request> request = MaintenanceRequestOf(flags, now);
  if (!request.ok()) return Fail(request.status(), kExitMisuse);
  if (flags.server.urls.empty()) {
    Json answer;
    const int exit_code = AskStore(flags, *request, now, answer);
    return exit_code != 0 ? exit_code : PrintMaintenance(flags, answer);
  }
  const absl::StatusOr<Json> answer = AskServerForJson(
      flags.server,
      {request->path + exporter::QueryText(request->query), request->method, request->body},
      kPatienceForMaintenance, request->method == "GET" ? "windows" : "planned_to");
  if (!answer.ok()) return Fail(answer.status(), ExitCodeOfRefusal(answer.status()));
  return PrintMaintenance(flags, *answer);
}

}  // namespace sloprobe::app
