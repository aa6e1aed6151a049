#include "app/check_command.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "app/check_composite.h"
#include "app/check_requests.h"
#include "app/check_result.h"
#include "app/check_route.h"
#include "app/check_target.h"
#include "app/load_config.h"
#include "app/output.h"
#include "app/remote_server.h"
#include "app/run_rounds.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/status.h"
#include "config/request_rules.h"
#include "config/slo_files.h"
#include "monitor/rounds/fold.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

bool TerminalTakesColour() {
  return isatty(STDOUT_FILENO) == 1 && EnvironmentVariable("NO_COLOR").empty() &&
         EnvironmentVariable("TERM") != "dumb";
}

int CheckComposite(const std::shared_ptr<const config::Config>& config, const Flags& flags) {
  if (!flags.check.module.empty())
    return Fail(Invalid("--module: a composite is not probed; check one of its members"),
                kExitMisuse);
  const absl::StatusOr<CompositeCheck> check = CompositeCheck::Probe(config, flags);
  if (!check.ok()) return Fail(check.status());
  return std::max(check->exit_code(),
                  Print(flags.check.format == "json" ? check->Json() : check->Text()));
}

// Absent unless the target is a request SLO.
std::optional<int> CheckRequests(const std::shared_ptr<const config::Config>& config,
                                 const Flags& flags) {
  if (std::ranges::count(config->targets, flags.check.target, &config::Target::name) > 0)
    return std::nullopt;
  config::SloFiles files(config);
  for (const std::string& error : files.Refresh().errors) Warn(error);
  const auto slo = config::FindRequestSlo(files.slos(), flags.check.target);
  if (!slo) return std::nullopt;
  if (!flags.check.module.empty())
    return Fail(Invalid("--module: a request SLO is not probed"), kExitMisuse);
  const RequestCheck check =
      RequestCheck::Run(*config->prometheus, *slo, flags.check.target, SystemClock().Now());
  return std::max(check.exit_code(),
                  Print(flags.check.format == "json" ? check.Json() : check.Text()));
}

int AskForCheck(const Flags& flags) {
  const exporter::Json body = {{"target", flags.check.target},
                               {"module", flags.check.module},
                               {"format", flags.check.format},
                               {"colour", TerminalTakesColour()}};
  const absl::StatusOr<exporter::Json> answer =
      AskServerForJson(flags.server, {std::string(kCheckPath), "POST", exporter::Serialise(body)},
                       2 * kLongestRemoteCheck, "output");
  if (!answer.ok()) return Fail(answer.status(), ExitCodeOfRefusal(answer.status()));
  if (flags.check.format != "json" && answer->contains("host"))
    PrintToStderr(fmt::format("Probed from {}.\n", slo::Printable(answer->value("host", ""))));
  return std::max(answer->value("exit_code", kExitFailure), Print(answer->value("output", "")));
}

}  // namespace

int RunCheck(const Flags& flags) {
  if (!flags.server.urls.empty()) return AskForCheck(flags);
  const absl::StatusOr<std::shared_ptr<const config::Config>> config = LoadConfig(flags);
  if (!config.ok()) return Fail(config.status(), kExitMisuse);
  if ((*config)->composites.contains(flags.check.target)) return CheckComposite(*config, flags);
  if (const std::optional<int> exit_code = CheckRequests(*config, flags)) return *exit_code;
  const absl::StatusOr<TargetToCheck> found = FindTargetToCheck(*config, flags);
  if (!found.ok()) {
    return Fail(found.status(), absl::IsUnavailable(found.status()) ? kExitFailure : kExitMisuse);
  }
  const auto& [target, survey, warnings] = *found;
  for (const std::string& warning : warnings) Warn(warning);
  auto rounds = RunRounds(**config, {target}, survey ? survey->view() : nullptr);
  if (!rounds.ok()) return Fail(rounds.status());

  const CheckResult check = CheckResult::Of(*target, std::move(rounds->front()));
  const int printed =
      Print(flags.check.format == "json" ? FormatCheckJson(check)
                                         : FormatCheckText(check, TerminalTakesColour()));
  const prober::ProbeResult& probe = check.round.probe;
  if (survey && !InsideCluster() && !check.round.endpoints.empty() &&
      monitor::NeverConnected(probe)) {
    Warn("this is not a pod, so the pods may only be out of reach");
  }
  return std::max(check.exit_code(), printed);
}

}  // namespace sloprobe::app
