#include "app/check_command.h"

#include <unistd.h>

#include <memory>
#include <utility>

#include "app/check_result.h"
#include "app/check_target.h"
#include "app/load_config.h"
#include "app/output.h"
#include "app/run_rounds.h"
#include "base/clock.h"
#include "base/environment.h"
#include "monitor/rounds/fold.h"

namespace sloprobe::app {
namespace {

bool TerminalTakesColour() {
  return isatty(STDOUT_FILENO) == 1 && EnvironmentVariable("NO_COLOR").empty() &&
         EnvironmentVariable("TERM") != "dumb";
}

}  // namespace

int RunCheck(const Flags& flags) {
  const absl::StatusOr<std::shared_ptr<const config::Config>> config = LoadConfig(flags);
  if (!config.ok()) return Fail(config.status(), kExitMisuse);
  const absl::StatusOr<TargetToCheck> found = FindTargetToCheck(*config, flags);
  if (!found.ok()) {
    return Fail(found.status(), absl::IsUnavailable(found.status()) ? kExitFailure : kExitMisuse);
  }
  const auto& [target, survey, warnings] = *found;
  for (const std::string& warning : warnings) Warn(warning);
  auto rounds = RunRounds(**config, {target}, survey ? survey->view() : nullptr);
  if (!rounds.ok()) return Fail(rounds.status());

  const CheckResult check{
      .name = target->name,
      .url = RedactUrl(target->url.Reveal()),
      .module = target->module->name,
      .round = std::move(rounds->front()),
      .time = SystemClock().Now(),
  };
  const int printed =
      Print(flags.check.format == "json" ? FormatCheckJson(check)
                                         : FormatCheckText(check, TerminalTakesColour()));
  const prober::ProbeResult& probe = check.round.probe;
  if (survey && !InsideCluster() && !check.round.endpoints.empty() &&
      monitor::NeverConnected(probe)) {
    Warn("this is not a pod, so the pods may only be out of reach");
  }
  if (probe.misconfigured) return kExitMisuse;
  return probe.success() || check.round.idle ? printed : kExitFailure;
}

}  // namespace sloprobe::app
