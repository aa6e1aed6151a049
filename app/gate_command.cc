#include "app/gate_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "app/history_access.h"
#include "app/output.h"
#include "app/remote_server.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/status.h"
#include "exporter/status/json_values.h"
#include "slo/figure_text.h"
#include "slo/report/gate.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

struct GateEnding {
  std::string_view name;
  std::string_view words;
  int exit_code = 0;
};

GateEnding EndingOf(slo::GateResult result) {
  constexpr std::array<GateEnding, 3> kEndings = {{{"go", "Go ahead", 0},
                                                   {"cannot_tell", "Cannot tell", kExitCannotTell},
                                                   {"stop", "Stop", kExitFailure}}};
  return kEndings.at(static_cast<size_t>(result));
}

std::string GateText(const slo::GateReport& report) {
  std::string text;
  for (const slo::GatedTarget& target : report.targets) {
    const std::string name = slo::Printable(target.name);
    for (const std::string& reason : target.reasons) text += fmt::format("{} {}.\n", name, reason);
    if (!target.reasons.empty()) continue;
    text += fmt::format("{} is fine, with {} of its budget left and {} coverage.\n", name,
                        slo::FormatBudgetLeft(*target.budget_remaining),
                        slo::FormatCoverage(*target.coverage));
  }
  const std::string reasons = slo::Printable(fmt::to_string(fmt::join(report.reasons, "; ")));
  const bool doubts_are_why = !reasons.empty() && report.result == slo::GateResult::kCannotTell;
  if (!reasons.empty() && !doubts_are_why) text += fmt::format("Also: {}.\n", reasons);
  return text + fmt::format("{}{}.\n", EndingOf(report.result).words,
                            doubts_are_why ? ": " + reasons : "");
}

std::string GateJson(const slo::GateReport& report) {
  const auto target_json = [](const slo::GatedTarget& target) -> exporter::Json {
    return {{"name", target.name},
            {"result", EndingOf(target.result).name},
            {"reasons", target.reasons},
            {"budget_remaining", exporter::OrNull(target.budget_remaining)},
            {"coverage", exporter::OrNull(target.coverage)}};
  };
  return exporter::Serialise({{"result", EndingOf(report.result).name},
                              {"reasons", report.reasons},
                              {"targets", exporter::ArrayOf(report.targets, target_json)},
                              {"missing", report.absences.missing}});
}

}  // namespace

int RunGate(const Flags& flags) {
  const ScopedLogging logging(flags.log.level, flags.log.format);
  const absl::StatusOr<LabelFilter> labels = LabelsAskedFor(flags);
  if (!labels.ok()) return Fail(labels.status(), kExitMisuse);
  const slo::GateRequest request = {flags.selection.names, *labels, flags.gate.min_budget,
                                    flags.gate.min_coverage, SystemClock().Now()};

  slo::GateReport report;
  const absl::Status status = ReadHistories(flags, [&](Histories& histories) {
    report = slo::JudgeGate(histories.copies, histories.rulebook, request);
    histories.WarnOfLostMaintenance({WallTime(), request.now});
    return absl::OkStatus();
  });
  if (absl::IsInvalidArgument(status)) return Fail(status, kExitMisuse);
  if (!status.ok()) report.Note(slo::GateResult::kCannotTell, std::string(Message(status)));
  if (report.absences.complete) WarnOfAbsences(report.absences);
  Print(flags.gate.format == "json" ? GateJson(report) : GateText(report));
  return EndingOf(report.result).exit_code;
}

}  // namespace sloprobe::app
