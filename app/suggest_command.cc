#include "app/suggest_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "app/history_access.h"
#include "app/output.h"
#include "app/remote_server.h"
#include "base/clock.h"
#include "base/field_error.h"
#include "base/log.h"
#include "base/status.h"
#include "base/text.h"
#include "exporter/status/json_values.h"
#include "slo/figure_text.h"
#include "slo/replicas/merge.h"
#include "slo/report/span.h"
#include "slo/report/suggestion.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

using exporter::Json;

// With its whole past, as a report would judge it.
absl::StatusOr<slo::History> ReadWholeHistory(Histories& histories, const std::string& name,
                                              WallTime now) {
  const auto subjects = slo::ChooseSubjects(histories.copies, histories.rulebook,
                                            {slo::SpanChoice(*slo::ParseSpan({}, now)), {name}});
  if (!subjects.ok()) return subjects.status();
  if (subjects->chosen.front().name != name) {
    return AboutField("target", Invalid("{} is split by labels; name one of its SLOs, such as {}",
                                        Quote(name), Quote(subjects->chosen.front().name)));
  }
  const slo::CopyRequest request = {
      name, {.verdicts = slo::kAllTime, .durations = slo::kAllTime}, /*keeps_hours=*/true};
  absl::StatusOr<std::vector<slo::HistoryCopy>> copies = histories.copies.ReadCopies({&request, 1});
  if (!copies.ok()) return copies.status();
  slo::History history = slo::MergeCopies(request, slo::SortCopies(*std::move(copies))[name],
                                          subjects->chosen.front().rules, slo::Quorum::kAny)
                             .history;
  history.SetDeclarations(subjects->declarations);
  return history;
}

std::string SuggestionText(const slo::History& history, const slo::Suggestion& suggestion) {
  const auto day = [](WallTime time) {
    return FormatTime(time).substr(0, sizeof "2026-11-03" - 1);
  };
  std::string text = fmt::format(
      "{} has {} of verdicts, from {} to {}.\n\n", slo::Printable(history.name()),
      slo::FormatRoughly(suggestion.covered), day(suggestion.range.from), day(suggestion.range.to));
  slo::Table table = {{{"Objective", true}, {"Months met", true}, {"Pages", true}, {"Note"}}};
  for (const slo::ObjectiveTrial& trial : suggestion.trials) {
    std::vector<std::string_view> notes;
    if (trial.objective == history.rules().policy->objective) notes.emplace_back("present");
    if (suggestion.policy && trial.objective == suggestion.policy->objective)
      notes.emplace_back("suggested");
    if (!trial.held) notes.emplace_back("missed");
    table.rows.push_back(
        {slo::FormatObjective(trial.objective),
         trial.months > 0 ? fmt::format("{} of {}", trial.months_met, trial.months) : "",
         std::to_string(trial.pages), fmt::to_string(fmt::join(notes, ", "))});
  }
  text += table.ToText() + '\n';
  if (const std::optional<slo::Percentiles>& latency = suggestion.latency) {
    text += fmt::format("Latency of successful probes: p50 {}, p95 {}, p99 {}.\n",
                        slo::FormatLatency(latency->p50), slo::FormatLatency(latency->p95),
                        slo::FormatLatency(latency->p99));
  }
  for (const std::string& note : suggestion.notes) text += fmt::format("Note: {}\n", note);
  if (!suggestion.policy) return text;
  return text + "\nThe strictest objective that held, to paste into the target:\n\n" +
         slo::SloBlock(*suggestion.policy);
}

Json SuggestedJson(const slo::Policy& policy) {
  const std::optional<slo::LatencyObjective>& latency = policy.latency;
  return {{"objective", policy.objective.ratio()},
          {"latency_threshold_seconds", latency ? Json(ToSeconds(latency->threshold)) : Json()},
          {"latency_objective", latency ? Json(latency->objective.ratio()) : Json()}};
}

std::string SuggestionJson(const slo::History& history, const slo::Suggestion& suggestion,
                           const slo::Absences& absences) {
  const auto trial_json = [&](const slo::ObjectiveTrial& trial) -> Json {
    return {{"objective", trial.objective.ratio()},
            {"months_met", trial.months_met},
            {"months", trial.months},
            {"pages", trial.pages},
            {"held", trial.held}};
  };
  const std::optional<slo::Policy>& policy = suggestion.policy;
  return exporter::Serialise({{"target", history.name()},
                              {"from", FormatTime(suggestion.range.from)},
                              {"to", FormatTime(suggestion.range.to)},
                              {"covered_seconds", ToSeconds(suggestion.covered)},
                              {"months", suggestion.months},
                              {"objectives", exporter::ArrayOf(suggestion.trials, trial_json)},
                              {"latency_seconds", exporter::PercentilesJson(suggestion.latency)},
                              {"suggested", policy ? SuggestedJson(*policy) : Json()},
                              {"yaml", policy ? Json(slo::SloBlock(*policy)) : Json()},
                              {"notes", suggestion.notes},
                              {"missing", absences.missing}});
}

}  // namespace

int RunSuggest(const Flags& flags) {
  const ScopedLogging logging(flags.log.level, flags.log.format);
  const std::string& name = flags.selection.names.front();
  const WallTime now = SystemClock().Now();
  absl::StatusOr<slo::History> history;
  slo::Absences absences;
  const absl::Status status = ReadHistories(flags, [&](Histories& histories) {
    history = ReadWholeHistory(histories, name, now);
    absences = histories.copies.absences();
    histories.WarnOfLostMaintenance({WallTime(), now});
    return history.status();
  });
  if (!status.ok()) return Fail(status, FieldOf(status).empty() ? kExitFailure : kExitMisuse);
  WarnOfAbsences(absences);
  if (history->verdicts(MainIndicator(*history->rules().policy))
          .Weigh({slo::kAllTime.from, now})
          .empty()) {
    return Fail(absl::NotFoundError(fmt::format("{} has no history yet", Quote(name))));
  }
  const slo::Suggestion suggestion = slo::Suggest(*history, now);
  const int printed =
      Print(flags.suggest.format == "json" ? SuggestionJson(*history, suggestion, absences)
                                           : SuggestionText(*history, suggestion));
  return absences.complete ? printed : kExitFailure;
}

}  // namespace sloprobe::app
