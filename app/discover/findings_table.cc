#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "app/check_result.h"
#include "app/discover/findings.h"
#include "base/url.h"
#include "monitor/rounds/fold.h"
#include "slo/report/table.h"

namespace sloprobe::app {
namespace {

bool SomePodAnswered(const Findings& findings) {
  return std::ranges::any_of(findings.rounds, [](const monitor::RoundResult& round) {
    return std::ranges::any_of(round.endpoints, &monitor::EndpointStatus::up);
  });
}

// Whether the failure may say more about where we are than about the target.
bool MayBeOutOfReach(const config::Target& target, const monitor::RoundResult& round,
                     bool some_pod_answered) {
  const prober::ProbeResult& probe = round.probe;
  if (probe.outcome != prober::Outcome::kFailure) return false;
  const std::string host =
      std::string(HostOfAuthority(SplitAddress(target.url.Reveal()).authority));
  const bool is_internal =
      !round.endpoints.empty() || (host + ".").find(".svc.") != std::string::npos;
  const bool refused =
      probe.reason == FailureReason::kConnect && probe.error.find("refused") != std::string::npos;
  if (!is_internal || (some_pod_answered && refused)) {
    return false;
  }
  if (probe.reason != FailureReason::kNoEndpoints) {
    return probe.reason == FailureReason::kDns || monitor::NeverConnected(probe);
  }
  // Too few pods passed, though Kubernetes has enough that are ready.
  const auto ready = std::ranges::count_if(round.endpoints, &monitor::EndpointStatus::ready);
  return round.pods && ready >= round.pods->needed && !some_pod_answered;
}

struct Answer {
  std::string now;
  std::string detail;
};

Answer AnswerOf(const monitor::RoundResult& round, bool out_of_reach) {
  const prober::ProbeResult& probe = round.probe;
  if (round.idle) return {"idle", probe.error};
  if (out_of_reach && round.leader && round.leader->state == monitor::Leadership::State::kLost) {
    return {"down", "no_leader: nobody renews its Lease"};
  }
  if (out_of_reach) {
    const auto ready = std::ranges::count_if(round.endpoints, &monitor::EndpointStatus::ready);
    const auto all = round.pods ? round.pods->wanted : std::ssize(round.endpoints);
    return {"out of reach", all == 0 ? "" : fmt::format("{} of {} pods are ready", ready, all)};
  }
  if (!probe.judged()) return {"unknown", probe.error};
  if (!probe.success()) return {"down", fmt::format("{}: {}", Name(probe.reason), probe.error)};
  std::string detail = fmt::format("{:.1f} ms", ToSeconds(probe.duration) * 1000);
  if (const auto& pods = round.pods) {
    detail = fmt::format("{} of {} pods, {}", pods->passing, pods->wanted, detail);
  }
  return {"up", detail};
}

std::string NextSteps(const Findings& findings, bool some_out_of_reach) {
  std::set<std::string> namespaces;
  for (const auto& target : findings.found.targets) {
    if (target->cluster().workload || !target->cluster().handshakes.empty()) {
      namespaces.insert(target->labels.at("target_namespace"));
    }
  }
  std::string text = "\n";
  if (some_out_of_reach) {
    text +=
        "Pods are out of reach from here, outside the cluster. That says nothing of their "
        "health.\n";
  }
  if (!namespaces.empty()) {
    text += fmt::format(
        "To track these workloads and webhooks, give the chart --set 'auto.namespaces={{{}}}'.\n",
        fmt::join(namespaces, ","));
  }
  return text + "For targets to paste into a configuration, add --format yaml.\n";
}

}  // namespace

std::string FormatFindingsTable(const Findings& findings) {
  if (findings.found.empty())
    return "Nothing here can be tracked. Check the namespace and the context.\n";
  slo::Table table = {.columns = {{"TARGET"}, {"NOW"}, {"LEASE"}, {"DETAIL"}}};
  const bool some_pod_answered = SomePodAnswered(findings);
  bool some_out_of_reach = false;
  for (size_t i = 0; i < findings.rounds.size(); ++i) {
    const config::Target& target = *findings.found.targets[i];
    const monitor::RoundResult& round = findings.rounds[i];
    const bool out_of_reach =
        !findings.inside_cluster && MayBeOutOfReach(target, round, some_pod_answered);
    some_out_of_reach |= out_of_reach;
    const auto [now, detail] = AnswerOf(round, out_of_reach);
    const auto& leader = round.leader;
    table.rows.push_back(
        {target.name, now,
         leader ? fmt::format("{} ({})", leader->lease.ToString(), DescribeLeader(*leader)) : "-",
         detail});
  }
  for (const auto& [name, why] : findings.found.skipped)
    table.rows.push_back({name, "skipped", "-", why});

  std::string text = table.ToText();
  for (const auto& [name, why, kept] : findings.found.mistakes) {
    if (kept) text += fmt::format("\nAn annotation of {} is left out: {}\n", name, why);
  }
  return text + NextSteps(findings, some_out_of_reach);
}

}  // namespace sloprobe::app
