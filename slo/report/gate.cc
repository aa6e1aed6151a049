#include "slo/report/gate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/batches.h"
#include "base/status.h"
#include "slo/attainment.h"
#include "slo/figure_text.h"
#include "slo/replicas/merge.h"

namespace sloprobe::slo {
namespace {

// So that a figure which is exactly at its limit passes, however it was rounded.
constexpr double kRounding = 1e-9;

// A server says which targets it probes. Of a store, only the configuration and the clock can tell.
std::set<std::string> TargetsInUse(const Catalog& catalog, const Rulebook& rulebook, WallTime now) {
  const bool from_server =
      std::ranges::any_of(catalog.entries, [](const auto& entry) { return entry.second.tracked; });
  std::set<std::string> names;
  for (const auto& [name, rules] : rulebook.targets) names.insert(name);
  for (const auto& [name, entry] : catalog.entries) {
    const bool recent = !entry.extent.empty() && !IsLongGap(entry.extent.last, now);
    if (from_server ? entry.tracked : recent && !entry.removed) names.insert(name);
  }
  return names;
}

void JudgePresent(const std::vector<HistoryCopy>& copies, WallTime now, GatedTarget& target) {
  const bool any_tracked = std::ranges::any_of(copies, &HistoryCopy::tracked);
  std::optional<WallTime> down_since;
  std::set<std::string> blocked_by;
  std::set<Indicator> paging;
  bool known = false;
  for (const HistoryCopy& copy : copies) {
    const Glance glance = copy.history.TakeGlance(now);
    // One that a shard has left behind tells of the moment when the target moved, which counts only
    // while the new owner may not have caught up.
    const bool left_behind = any_tracked && !copy.tracked;
    if (left_behind && !glance.fresh) continue;
    known |= !left_behind && glance.fresh && (glance.up || glance.idle);
    if (glance.up == false) down_since = Earlier(down_since, glance.down_since);
    blocked_by.insert(glance.blocked_by.begin(), glance.blocked_by.end());
    for (const Indicator indicator : kIndicators) {
      if (glance.alerts[indicator] == Severity::kPage) paging.insert(indicator);
    }
  }
  if (down_since) {
    target.Note(GateResult::kStop, fmt::format("is down since {}{}{}", FormatTime(*down_since),
                                               blocked_by.empty() ? "" : ", blocked by ",
                                               fmt::join(blocked_by, " and ")));
  }
  for (const Indicator indicator : paging) {
    target.Note(GateResult::kStop, fmt::format("is paging for {}", Name(indicator)));
  }
  if (!known && !down_since) target.Note(GateResult::kCannotTell, "has no recent verdict");
}

void JudgeWindow(const History& history, const GateRequest& request, GatedTarget& target) {
  const Policy& policy = *history.rules().policy;
  const Period period = Period::Of(policy.window, request.now);
  const std::vector<TimeRange> excluded = history.Excluded(period.so_far);
  for (const Indicator indicator : kIndicators) {
    const std::optional<Objective> objective = ObjectiveOf(policy, indicator);
    if (!objective) continue;
    const Attainment slo = Attain(history.View(indicator, excluded), *objective, period);
    target.budget_remaining = std::min(target.budget_remaining.value_or(1), slo.budget_remaining);
    target.coverage = std::min(target.coverage.value_or(1), slo.coverage);
    if (slo.budget_remaining < request.min_budget - kRounding) {
      target.Note(GateResult::kStop, fmt::format("has {} of its {} budget left, under {:g}%",
                                                 FormatBudgetLeft(slo.budget_remaining),
                                                 Name(indicator), 100 * request.min_budget));
    }
    if (slo.coverage < request.min_coverage - kRounding) {
      target.Note(GateResult::kCannotTell,
                  fmt::format("has {} verdicts for {} of its window, under {:g}%", Name(indicator),
                              FormatCoverage(slo.coverage), 100 * request.min_coverage));
    }
  }
}

class Gatekeeper {
 public:
  Gatekeeper(CopySource& source, Rulebook rulebook, const GateRequest& request, GateReport& report)
      : source_(source), rulebook_(std::move(rulebook)), request_(request), report_(report) {}

  absl::Status Run() {
    const bool by_label = !request_.labels.terms().empty();
    absl::StatusOr<Catalog> catalog =
        source_.ReadCatalog(by_label ? std::span<const std::string>() : request_.names);
    if (!catalog.ok()) return catalog.status();
    catalog_ = *std::move(catalog);
    rulebook_.AddMaintenanceOf(catalog_);

    const std::vector<CopyRequest> wanted = ChooseTargets(by_label);
    for (const std::span<const CopyRequest> batch : InBatches(wanted, source_.batch_size())) {
      absl::StatusOr<std::vector<HistoryCopy>> read = source_.ReadCopies(batch);
      if (!read.ok()) return read.status();
      CopiesByName copies = SortCopies(*std::move(read));
      for (const CopyRequest& asked : batch) Judge(asked, std::move(copies[asked.name]));
    }
    return absl::OkStatus();
  }

 private:
  Rules RulesOf(const std::string& name) {
    return rulebook_.For(name, catalog_.entries[name].rules);
  }

  // A value whose series have ended, while others go on, says nothing of a release. One that merely
  // cannot be read does.
  std::vector<std::string> ValuesInUse(const std::string& request_slo) {
    std::vector<std::string> values = catalog_.ValuesOf(request_slo);
    const auto has_ended = [&](const std::string& name) {
      const CatalogEntry& entry = catalog_.entries[name];
      return entry.removed && entry.extent.last.to + EventLedger::kUsualLag <= request_.now;
    };
    if (!std::ranges::all_of(values, has_ended)) std::erase_if(values, has_ended);
    // A server lists the bare name while it has no value by the present queries.
    const auto bare = catalog_.entries.find(request_slo);
    if (!values.empty() && bare != catalog_.entries.end() && bare->second.tracked)
      values.push_back(request_slo);
    return values;
  }

  // A request SLO has the same values here as when it is named.
  std::set<std::string> TargetsWithLabels() {
    std::set<std::string> names;
    std::set<std::string> request_slos;
    for (const std::string& name : TargetsInUse(catalog_, rulebook_, request_.now)) {
      const std::string request_slo = RulesOf(name).request_slo;
      if (request_slo.empty() || request_slo == name) names.insert(name);
      if (!request_slo.empty()) request_slos.insert(request_slo);
    }
    for (const std::string& request_slo : request_slos) {
      const std::vector<std::string> values = ValuesInUse(request_slo);
      if (!values.empty()) names.erase(request_slo);
      names.insert(values.begin(), values.end());
    }
    std::erase_if(names, [&](const std::string& name) {
      return !request_.labels.Matches(RulesOf(name).labels);
    });
    return names;
  }

  std::vector<CopyRequest> ChooseTargets(bool by_label) {
    std::set<std::string> chosen;
    if (by_label) chosen = TargetsWithLabels();
    if (by_label && chosen.empty())
      report_.Note(GateResult::kCannotTell, "no target has those labels");
    if (by_label && catalog_.lacks_targets) {
      report_.Note(GateResult::kCannotTell,
                   "Kubernetes may have more targets with those labels, but has not been read");
    }
    for (const std::string& name : std::set(request_.names.begin(), request_.names.end())) {
      if (const std::vector<std::string> values = ValuesInUse(name); !values.empty()) {
        chosen.insert(values.begin(), values.end());
      } else if (catalog_.entries.contains(name) || rulebook_.targets.contains(name)) {
        chosen.insert(name);
      } else {
        report_.targets.push_back(
            {{GateResult::kCannotTell,
              {source_.absences().complete ? "was not found among the targets"
                                           : "may be on a shard that does not answer"}},
             name});
      }
    }
    std::vector<CopyRequest> wanted;
    wanted.reserve(chosen.size());
    for (const std::string& name : chosen) {
      wanted.push_back({name, {.verdicts = NeededFor(RulesOf(name), {}, request_.now)}});
    }
    return wanted;
  }

  void Judge(const CopyRequest& asked, std::vector<HistoryCopy> copies) {
    const Rules rules = RulesOf(asked.name);
    for (HistoryCopy& copy : copies) {
      copy.history.JudgeBy(rules);
      copy.history.SetDeclarations(catalog_.declarations);
    }
    GatedTarget& target = report_.targets.emplace_back(GatedTarget{.name = asked.name});
    JudgePresent(copies, request_.now, target);
    History merged = MergeCopies(asked, std::move(copies), rules, Quorum::kAny).history;
    merged.SetDeclarations(catalog_.declarations);
    JudgeWindow(merged, request_, target);
  }

  CopySource& source_;
  Rulebook rulebook_;
  const GateRequest& request_;
  GateReport& report_;
  Catalog catalog_;
};

}  // namespace

void GateFinding::Note(GateResult found, std::string reason) {
  result = std::max(result, found);
  reasons.push_back(std::move(reason));
}

GateReport JudgeGate(CopySource& source, Rulebook rulebook, const GateRequest& request) {
  GateReport report;
  const absl::Status status = Gatekeeper(source, std::move(rulebook), request, report).Run();
  if (!status.ok()) report.Note(GateResult::kCannotTell, std::string(Message(status)));
  report.absences = source.absences();
  if (status.ok() && !report.absences.complete) {
    report.Note(GateResult::kCannotTell,
                fmt::format("{} cannot be reached", fmt::join(report.absences.missing, ", ")));
  }
  std::ranges::sort(report.targets, {}, &GatedTarget::name);
  for (const GatedTarget& target : report.targets)
    report.result = std::max(report.result, target.result);
  return report;
}

}  // namespace sloprobe::slo
