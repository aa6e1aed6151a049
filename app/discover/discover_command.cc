#include "app/discover/discover_command.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "app/discover/findings.h"
#include "app/load_config.h"
#include "app/output.h"
#include "app/run_rounds.h"
#include "app/survey.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::app {
namespace {

absl::StatusOr<std::vector<std::string>> NamespacesOf(const DiscoverFlags& flags) {
  std::vector<std::string> namespaces;
  for (const std::string& value : flags.namespaces) {
    for (const std::string_view part : Split(value, ',')) {
      if (!config::IsDnsLabel(namespaces.emplace_back(Trim(part)))) {
        return Invalid("--namespace: {} is not a namespace; use lower-case letters, digits and -",
                       Quote(part));
      }
    }
  }
  return namespaces;
}

}  // namespace

int RunDiscover(const Flags& flags) {
  const absl::StatusOr<std::shared_ptr<const config::Config>> loaded = LoadConfig(flags);
  if (!loaded.ok()) return Fail(loaded.status(), kExitMisuse);
  const absl::StatusOr<std::vector<std::string>> namespaces = NamespacesOf(flags.discover);
  if (!namespaces.ok()) return Fail(namespaces.status(), kExitMisuse);
  const auto config = std::make_shared<config::Config>(**loaded);
  config->targets.clear();
  config->kubernetes = SettingsToFindAll(**loaded, *namespaces);

  const absl::StatusOr<std::unique_ptr<Survey>> survey = Survey::Take(config, flags);
  if (!survey.ok()) return Fail(survey.status());
  Findings findings = {.found = (*survey)->Found(), .inside_cluster = InsideCluster()};
  const std::vector<std::string> problems = (*survey)->Problems();
  for (const std::string& problem : problems) Warn(problem);
  if (!problems.empty() && findings.found.empty()) {
    const bool too_wide =
        namespaces->empty() && problems.front().find("HTTP 403") != std::string::npos;
    return Fail(Invalid("the Kubernetes API gave nothing to list{}",
                        too_wide ? "; with rights in some namespaces only, give --namespace" : ""));
  }

  auto rounds = RunRounds(*config, findings.found.targets, (*survey)->view());
  if (!rounds.ok()) return Fail(rounds.status());
  findings.rounds = *std::move(rounds);
  return Print(flags.discover.format == "yaml" ? FormatFindingsYaml(findings, *config)
                                               : FormatFindingsTable(findings));
}

}  // namespace sloprobe::app
