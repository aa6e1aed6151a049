#include "app/check_result.h"
#include "base/text.h"
#include "exporter/status/json_values.h"
#include "exporter/status/round_json.h"

namespace sloprobe::app {
namespace {

using exporter::Json;
using exporter::TextOrNull;

Json AddressJson(const std::optional<IpAddress>& address) {
  return TextOrNull(address ? address->ToString() : "");
}

Json PhasesJson(const prober::PhaseTimes& times) {
  Json phases = Json::object();
  for (const auto& [name, time] : FinishedPhases(times))
    phases[std::string(name)] = ToSeconds(time);
  return phases;
}

Json HopJson(const prober::HttpHop& hop) {
  return {{"url", hop.url},
          {"address", AddressJson(hop.address)},
          {"status_code", hop.status_code},
          {"phase_seconds", PhasesJson(hop.phases)}};
}

Json CheckedStepJson(const prober::StepResult& step) {
  Json json = exporter::StepJson(step);
  json["hops"] = exporter::ArrayOf(step.hops, HopJson);
  json["captured"] = step.captured;
  return json;
}

Json TlsJson(const prober::TlsInfo& tls) {
  return {{"version", TextOrNull(tls.version)},
          {"cipher", TextOrNull(tls.cipher)},
          {"verified", tls.chain_expiry.has_value()},
          {"subject", tls.subject},
          {"issuer", tls.issuer},
          {"dns_names", tls.dns_names.empty() ? Json::array() : Json(Split(tls.dns_names, ','))},
          {"serial_number", tls.serial_number},
          {"fingerprint_sha256", tls.fingerprint_sha256},
          {"expiry", FormatTime(tls.earliest_expiry)}};
}

std::string_view CheckOutcomeName(const monitor::RoundResult& round) {
  const prober::ProbeResult& probe = round.probe;
  if (round.idle) return "excluded";
  if (!probe.judged()) return "unknown";
  return probe.success() ? "success" : "failure";
}

}  // namespace

std::string FormatCheckJson(const CheckResult& check) {
  const prober::ProbeResult& probe = check.round.probe;
  Json json = {
      {"target", check.name},
      {"url", check.url},
      {"module", check.module},
      {"result", CheckOutcomeName(check.round)},
      {"reason", TextOrNull(probe.outcome == prober::Outcome::kFailure ? Name(probe.reason) : "")},
      {"error", TextOrNull(probe.error)},
      {"duration_seconds", ToSeconds(probe.duration)},
      {"address", AddressJson(probe.lookup ? probe.lookup->address : std::nullopt)},
      {"phase_seconds", PhasesJson(probe.phases)},
      {"tls", probe.tls ? TlsJson(*probe.tls) : Json()},
      {"soonest_certificate_expiry", exporter::TimeOrNull(probe.soonest_cert_expiry)},
      {"own_seconds", ToSeconds(probe.own_time)},
      {"endpoints", exporter::EndpointsJson(check.round.endpoints)},
      {"pods", exporter::PodsJson(check.round.pods)},
      {"leader", exporter::LeaderJson(check.round.leader ? &*check.round.leader : nullptr)},
      {"details", Json::object()},
      {"hops", exporter::ArrayOf(HopsOf(probe), HopJson)},
      {"steps", exporter::ArrayOf(StepsOf(probe), CheckedStepJson)},
      {"log", Json::array()},
  };
  for (const CheckFact& fact : FactsOf(probe)) {
    std::visit([&](const auto& value) { json["details"][fact.name] = value; }, fact.value);
  }
  for (const prober::ProbeLogLine& line : probe.log) {
    json["log"].push_back({{"seconds", ToSeconds(line.since_start)}, {"message", line.message}});
  }
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

}  // namespace sloprobe::app
