#include "app/check_composite.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "app/output.h"
#include "app/run_rounds.h"
#include "app/survey.h"
#include "config/rulebook.h"
#include "config/target_files.h"
#include "exporter/status/json_values.h"
#include "slo/derived/compose.h"
#include "slo/derived/lineage.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

using slo::MemberState;
using MemberResults = std::map<std::string, CompositeCheck::Member, std::less<>>;

CompositeCheck::Member MemberAfter(const std::string& name, const monitor::RoundResult& round) {
  MemberState state = round.probe.success() ? MemberState::kUp : MemberState::kDown;
  if (!round.probe.judged()) state = MemberState::kUnknown;
  return {name, round.idle ? MemberState::kExcluded : state, round.probe.error};
}

// Adds each composite to `results`, which has the targets.
const CompositeCheck::Member& Vote(const slo::Relative& relative, MemberResults& results) {
  if (const auto known = results.find(relative.name); known != results.end()) return known->second;
  if (!relative.is_composite())
    return results[relative.name] = {relative.name, MemberState::kUnknown,
                                     "no target has this name"};
  slo::MemberVotes votes{};
  std::vector<std::string> failed;
  for (const slo::Relative* member : relative.members) {
    const MemberState state = Vote(*member, results).state;
    ++votes[static_cast<size_t>(state)];
    if (state == MemberState::kDown) failed.push_back(member->name);
  }
  return results[relative.name] = {relative.name, Decide(relative, votes),
                                   slo::FailedMembersText(failed)};
}

// In the words that `check` has for a target.
std::string_view CompositeOutcome(MemberState state) {
  if (state == MemberState::kUp) return "success";
  return state == MemberState::kDown ? "failure" : Name(state);
}

}  // namespace

absl::StatusOr<CompositeCheck> CompositeCheck::Probe(
    const std::shared_ptr<const config::Config>& config, const Flags& flags) {
  config::TargetFiles files(config);
  files.Refresh();
  config::TargetList targets = config->targets;
  std::ranges::copy(files.targets(), std::back_inserter(targets));
  std::unique_ptr<Survey> survey;
  if (config->kubernetes) {
    auto taken = Survey::Take(config, flags);
    if (!taken.ok()) return taken.status();
    survey = *std::move(taken);
    for (const std::string& problem : survey->Problems()) Warn(problem);
    std::ranges::copy(survey->Found().targets, std::back_inserter(targets));
  }

  slo::Rulebook rulebook = config::MakeRulebook(*config, targets);
  // One probe says nothing of blocked time.
  for (auto* kind : {&rulebook.targets, &rulebook.composites}) {
    for (auto& [name, rules] : *kind) rules.dependency.reset();
  }
  const slo::Lineage lineage(slo::Lineage::RelativesIn({}, rulebook, {}), true);
  const slo::Relative& composite = *lineage.Find(flags.check.target);
  std::set<std::string_view> wanted;
  for (const slo::Relative* relative : slo::AllUnder(composite)) {
    if (!relative->is_composite()) wanted.insert(relative->name);
  }
  std::erase_if(targets, [&](const auto& target) { return wanted.erase(target->name) == 0; });
  const auto rounds = RunRounds(*config, targets, survey ? survey->view() : nullptr);
  if (!rounds.ok()) return rounds.status();

  MemberResults results;
  for (size_t i = 0; i < targets.size(); ++i)
    results[targets[i]->name] = MemberAfter(targets[i]->name, (*rounds)[i]);
  CompositeCheck check = {composite.name, *composite.rules.composition,
                          Vote(composite, results).state};
  for (const slo::Relative* member : composite.members)
    check.members.push_back(results[member->name]);
  return check;
}

CompositeCheck CompositeCheck::Of(const slo::History& live) {
  CompositeCheck check = {live.name(), *live.rules().composition};
  slo::MemberVotes votes{};
  for (const auto& [name, state, failed] : live.members().members) {
    ++votes[static_cast<size_t>(state)];
    if (state != MemberState::kGone) check.members.push_back({name, state});
  }
  check.result = slo::Decide({.rules = live.rules()}, votes);
  return check;
}

int CompositeCheck::exit_code() const {
  return result == MemberState::kUp || result == MemberState::kExcluded ? 0 : kExitFailure;
}

std::string CompositeCheck::Text() const {
  constexpr std::array<std::string_view, 4> kVerdicts = {"OK", "FAILED", "UNKNOWN",
                                                         "IDLE"};          // By MemberState.
  constexpr std::array<std::string_view, 2> kQuantities = {"all", "any"};  // By Rule.
  const auto rule = static_cast<size_t>(composition.rule);
  const auto excluded = std::ranges::count(members, MemberState::kExcluded, &Member::state);
  std::string text = fmt::format(
      "{}  {}\n{} of {} up{}; it needs {}\n\n", kVerdicts.at(static_cast<size_t>(result)),
      slo::Printable(name), std::ranges::count(members, MemberState::kUp, &Member::state),
      std::ssize(members) - excluded,
      excluded > 0 ? fmt::format(", and {} excluded", excluded) : "",
      rule < kQuantities.size() ? std::string(kQuantities.at(rule))
                                : fmt::format("at least {}", composition.at_least));
  for (const Member& member : members) {
    text += fmt::format("  {:<9} {}{}\n", Name(member.state), slo::Printable(member.name),
                        member.error.empty() ? "" : "  " + slo::Printable(member.error));
  }
  return text;
}

std::string CompositeCheck::Json() const {
  const auto member_json = [](const Member& member) -> exporter::Json {
    return {{"name", member.name},
            {"state", Name(member.state)},
            {"error", exporter::TextOrNull(member.error)}};
  };
  return exporter::Serialise(
      {{"target", name},
       {"result", CompositeOutcome(result)},
       {"reason",
        exporter::TextOrNull(result == MemberState::kDown ? Name(FailureReason::kMembers) : "")},
       {"rule", Name(composition.rule)},
       {"at_least", composition.rule == slo::Composition::Rule::kAtLeast
                        ? exporter::Json(composition.at_least)
                        : exporter::Json()},
       {"members", exporter::ArrayOf(members, member_json)}});
}

}  // namespace sloprobe::app
