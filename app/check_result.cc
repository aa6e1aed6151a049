#include "app/check_result.h"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "app/output.h"
#include "base/clock.h"
#include "base/secret.h"
#include "prober/grpc/health.h"

namespace sloprobe::app {
namespace {

using CheckFacts = std::vector<CheckFact>;

CheckFacts FactsOfDetails(std::monostate /*none*/) { return {}; }

CheckFacts FactsOfDetails(const prober::HttpDetails& http) {
  if (http.status_code == 0) return {{"redirects", int64_t{http.redirects}}};
  CheckFacts facts = {{"status_code", int64_t{http.status_code}},
                      {"version", fmt::format("HTTP/{:.1f}", http.version)},
                      {"redirects", int64_t{http.redirects}},
                      {"body_bytes", http.uncompressed_body_length}};
  if (http.fell_back_from_http2) facts.push_back({"retried_after_malformed_http2", true});
  return facts;
}

CheckFacts FactsOfDetails(const prober::DialogueDetails& dialogue) {
  CheckFacts facts = {{"connected", dialogue.connected}};
  for (const Labels& labels : dialogue.expect_info) {
    for (const auto& [name, value] : labels) facts.push_back({"label_" + name, value});
  }
  return facts;
}

CheckFacts FactsOfDetails(const prober::DnsDetails& dns) {
  if (!dns.query_succeeded) return {};
  CheckFacts facts = {{"answer_records", static_cast<int64_t>(dns.answer_rrs)},
                      {"authority_records", static_cast<int64_t>(dns.authority_rrs)},
                      {"additional_records", static_cast<int64_t>(dns.additional_rrs)}};
  if (dns.serial) facts.push_back({"serial", int64_t{*dns.serial}});
  return facts;
}

CheckFacts FactsOfDetails(const prober::IcmpDetails& icmp) {
  if (!icmp.reply_hop_limit) return {};
  return {{"reply_hop_limit", int64_t{*icmp.reply_hop_limit}}};
}

CheckFacts FactsOfDetails(const prober::GrpcDetails& grpc) {
  if (!grpc.called) return {};
  CheckFacts facts = {{"status_code", int64_t{grpc.status_code}}};
  if (grpc.serving_status)
    facts.push_back({"serving", *grpc.serving_status == prober::kGrpcServing});
  return facts;
}

CheckFacts FactsOfDetails(const prober::WebsocketDetails& websocket) {
  if (websocket.status_code == 0) return {};
  return {{"status_code", int64_t{websocket.status_code}}, {"upgraded", websocket.upgraded}};
}

CheckFacts FactsOfDetails(const prober::JourneyDetails& /*journey*/) { return {}; }

}  // namespace

CheckResult CheckResult::Of(const config::Target& target, monitor::RoundResult round) {
  return {target.name, RedactUrl(target.url.Reveal()), target.module->name, std::move(round),
          SystemClock().Now()};
}

int CheckResult::exit_code() const {
  if (round.probe.misconfigured) return kExitMisuse;
  return round.probe.success() || round.idle ? 0 : kExitFailure;
}

std::vector<CheckFact> FactsOf(const prober::ProbeResult& probe) {
  return std::visit([](const auto& details) { return FactsOfDetails(details); }, probe.details);
}

std::span<const prober::HttpHop> HopsOf(const prober::ProbeResult& probe) {
  const auto* http = std::get_if<prober::HttpDetails>(&probe.details);
  if (http == nullptr) return {};
  return http->hops;
}

std::span<const prober::StepResult> StepsOf(const prober::ProbeResult& probe) {
  const auto* journey = std::get_if<prober::JourneyDetails>(&probe.details);
  if (journey == nullptr) return {};
  return journey->steps;
}

std::vector<std::pair<std::string_view, Duration>> FinishedPhases(const prober::PhaseTimes& times) {
  std::vector<std::pair<std::string_view, Duration>> phases;
  for (size_t index = 0; index < prober::kPhaseNames.size(); ++index) {
    if (const std::optional<Duration> time = times[static_cast<prober::Phase>(index)]) {
      phases.emplace_back(prober::kPhaseNames[index], *time);
    }
  }
  return phases;
}

std::string DescribeLeader(const monitor::Leadership& leader) {
  switch (leader.state) {
    case monitor::Leadership::State::kLeading:
      return "led by " + leader.pod;
    case monitor::Leadership::State::kLost:
      return "no leader";
    case monitor::Leadership::State::kAwaited:
      return "no renewal seen yet";
    case monitor::Leadership::State::kUnknown:
      break;
  }
  return "the API does not tell";
}

}  // namespace sloprobe::app
