#include "exporter/blackbox/probe_series.h"

#include <cstdint>
#include <initializer_list>
#include <set>
#include <string_view>
#include <variant>

#include "exporter/blackbox/gauge_set.h"
#include "prober/grpc/health.h"

namespace sloprobe::exporter {
namespace {

using prober::Phase;
using prober::ProbeResult;

// A probe that ended before its protocol began has none, which reads as all zeros.
template <typename Details>
const Details& DetailsOf(const ProbeResult& result) {
  static const Details none;
  const Details* details = std::get_if<Details>(&result.details);
  return details != nullptr ? *details : none;
}

// 32-bit FNV-1a.
uint32_t AddressHash(const IpAddress& address) {
  uint32_t hash = 2166136261;
  for (const uint8_t byte : address.bytes()) hash = (hash ^ byte) * 16777619;
  return hash;
}

// The series of one probe. Each prober's own are in the call operator for its kind of module.
class ProbeSeries {
 public:
  explicit ProbeSeries(const ProbeResult& result) : result_(result) {}

  std::string Format(const ProbeRecord& record) {
    gauges_.Add("probe_success", "1 if the probe passed", result_.success());
    gauges_.Add("probe_duration_seconds", "Time that the probe took", ToSeconds(result_.charged()));
    gauges_.Add("probe_timeout_seconds", "Time that the probe was given",
                ToSeconds(record.timeout));
    if (!result_.success()) {
      const std::string reason(result_.misconfigured ? "config" : Name(result_.reason));
      gauges_.Add("probe_failure_info", "Why the probe failed", 1, {{"reason", reason}});
    }
    if (result_.lookup) AddLookup(*result_.lookup);
    std::visit(*this, record.module->probe);
    return gauges_.Format();
  }

  void operator()(std::monostate /*none*/) {}

  void operator()(const config::HttpProbe& module) {
    const auto& http = DetailsOf<prober::HttpDetails>(result_);
    gauges_.Add("probe_http_status_code", "Status of the last response", http.status_code);
    gauges_.Add("probe_http_version", "HTTP version of the last response", http.version);
    gauges_.Add("probe_http_content_length", "Declared length of the body, or -1",
                static_cast<double>(http.content_length));
    gauges_.Add("probe_http_uncompressed_body_length", "Bytes of the body after decoding",
                static_cast<double>(http.uncompressed_body_length));
    gauges_.Add("probe_http_redirects", "Redirects seen", http.redirects);
    gauges_.Add("probe_http_ssl", "1 if the last response came over TLS", http.ssl);
    AddFailedDueToRegex(http.failed_due_to_regex);
    if (module.fail_if_json_matches || module.fail_if_json_not_matches) {
      gauges_.Add("probe_failed_due_to_cel", "1 if a CEL rule failed the probe",
                  http.failed_due_to_cel.value_or(false));
    }
    if (http.last_modified) {
      gauges_.Add("probe_http_last_modified_timestamp_seconds", "The Last-Modified header",
                  ToUnixSeconds(*http.last_modified));
    }

    constexpr std::string_view kPhases = "probe_http_duration_seconds";
    if (result_.lookup || http.redirects > 0) AddPhases(kPhases, {Phase::kResolve});
    if (http.request_built) {
      AddPhases(kPhases, {Phase::kConnect, Phase::kTls, Phase::kProcessing, Phase::kTransfer});
    }

    if (!ShowsTls(http.ssl)) return;
    AddTls();
    AddChainExpiry();
    if (!result_.tls->cipher.empty()) {
      gauges_.Add("probe_tls_cipher_info", "The cipher suite", 1,
                  {{"cipher", result_.tls->cipher}});
    }
  }

  void operator()(const config::TcpProbe& /*module*/) { AddDialogue(); }
  void operator()(const config::UnixProbe& /*module*/) { AddDialogue(); }

  void operator()(const config::DnsProbe& /*module*/) {
    const auto& dns = DetailsOf<prober::DnsDetails>(result_);
    AddPhases("probe_dns_duration_seconds", {Phase::kResolve, Phase::kConnect, Phase::kRequest});
    gauges_.Add("probe_dns_query_succeeded", "1 if the server replied", dns.query_succeeded);
    gauges_.Add("probe_dns_answer_rrs", "Records in the answer section",
                static_cast<double>(dns.answer_rrs));
    gauges_.Add("probe_dns_authority_rrs", "Records in the authority section",
                static_cast<double>(dns.authority_rrs));
    gauges_.Add("probe_dns_additional_rrs", "Records in the additional section",
                static_cast<double>(dns.additional_rrs));
    if (dns.serial) gauges_.Add("probe_dns_serial", "Serial number of the zone", *dns.serial);
  }

  void operator()(const config::IcmpProbe& /*module*/) {
    AddPhases("probe_icmp_duration_seconds", {Phase::kResolve, Phase::kSetup, Phase::kRtt});
    if (const auto& hop_limit = DetailsOf<prober::IcmpDetails>(result_).reply_hop_limit) {
      gauges_.Add("probe_icmp_reply_hop_limit", "TTL or hop limit of the reply", *hop_limit);
    }
  }

  void operator()(const config::GrpcProbe& /*module*/) {
    const auto& grpc = DetailsOf<prober::GrpcDetails>(result_);
    gauges_.Add("probe_grpc_ssl", "1 if the call succeeded over TLS", grpc.ssl);
    gauges_.Add("probe_grpc_status_code", "gRPC status of the call", grpc.status_code);
    if (ShowsTls(grpc.ssl)) AddTls();
    AddPhases("probe_grpc_duration_seconds", {Phase::kResolve});
    if (!grpc.called) return;
    AddPhases("probe_grpc_duration_seconds", {Phase::kCheck});
    for (int status = 0; status < prober::kServingStatusCount; ++status) {
      gauges_.Add("probe_grpc_healthcheck_response", "1 for the status that the service gave",
                  grpc.serving_status == status,
                  {{"serving_status", prober::ServingStatusName(status)}});
    }
  }

  void operator()(const config::WebsocketProbe& /*module*/) {
    const auto& websocket = DetailsOf<prober::WebsocketDetails>(result_);
    if (!websocket.target_parsed) return;
    gauges_.Add("probe_websocket_status_code", "Status of the upgrade", websocket.status_code);
    gauges_.Add("probe_websocket_connection_upgraded", "1 if the upgrade succeeded",
                websocket.upgraded);
    gauges_.Add("probe_websocket_failed_due_to_regex", "1 if a step failed the probe",
                websocket.failed_due_to_regex);
    for (const Phase phase :
         {Phase::kResolve, Phase::kConnect, Phase::kProcessing, Phase::kTransfer}) {
      if (result_.phases[phase]) AddPhases("probe_websocket_duration_seconds", {phase});
    }
  }

  void operator()(const config::JourneyProbe& /*module*/) {
    for (const prober::StepResult& step : DetailsOf<prober::JourneyDetails>(result_).steps) {
      if (!step.outcome) continue;
      gauges_.Add("probe_step_success", "1 if the step passed. Absent if it did not run",
                  step.outcome == prober::Outcome::kSuccess, {{"step", step.name}});
      gauges_.Add("probe_step_duration_seconds", "Time that the step took",
                  ToSeconds(step.duration), {{"step", step.name}});
    }
    if (!result_.tls) return;
    AddTls();
    AddChainExpiry();
  }

 private:
  void AddLookup(const prober::Lookup& lookup) {
    const int protocol = lookup.address && lookup.address->is_v4() ? 4 : 6;
    gauges_.Add("probe_dns_lookup_time_seconds", "Time of the first lookup",
                ToSeconds(lookup.time));
    gauges_.Add("probe_ip_protocol", "4 or 6", lookup.address ? protocol : 0);
    gauges_.Add("probe_ip_addr_hash", "Changes when the address does",
                lookup.address ? AddressHash(*lookup.address) : 0);
  }

  void AddPhases(std::string_view name, std::initializer_list<Phase> phases) {
    for (const Phase phase : phases) {
      gauges_.Add(name, "Time in each phase",
                  ToSeconds(result_.phases[phase].value_or(Duration::zero())),
                  {{"phase", std::string(prober::kPhaseNames[static_cast<size_t>(phase)])}});
    }
  }

  void AddFailedDueToRegex(bool failed) {
    gauges_.Add("probe_failed_due_to_regex", "1 if a pattern failed the probe", failed);
  }

  void AddDialogue() {
    const auto& dialogue = DetailsOf<prober::DialogueDetails>(result_);
    if (!dialogue.connected && !ShowsTls(false)) return;
    if (dialogue.connected) {
      AddFailedDueToRegex(dialogue.failed_due_to_regex);
      gauges_.Add("probe_failed_due_to_bytes", "1 if expect_bytes failed the probe",
                  dialogue.failed_due_to_bytes);
    }
    for (const Labels& labels :
         std::set(dialogue.expect_info.begin(), dialogue.expect_info.end())) {
      gauges_.Add("probe_expect_info", "What a step matched", 1, labels);
    }
    if (!result_.tls) return;
    AddTls();
    AddChainExpiry();
  }

  // A certificate that was refused is shown too: its expiry is what someone will want to know.
  bool ShowsTls(bool used) const {
    const bool refused = !result_.success() && result_.reason == FailureReason::kTls;
    return result_.tls && (used || refused);
  }

  void AddTls() {
    const prober::TlsInfo& tls = *result_.tls;
    gauges_.Add("probe_ssl_earliest_cert_expiry", "Soonest expiry among the peer's certificates",
                ToUnixSeconds(tls.earliest_expiry));
    gauges_.Add("probe_ssl_last_chain_info", "The peer's own certificate", 1,
                {{"fingerprint_sha256", tls.fingerprint_sha256},
                 {"issuer", tls.issuer},
                 {"serialnumber", tls.serial_number},
                 {"subject", tls.subject},
                 {"subjectalternative", tls.dns_names}});
    if (!tls.version.empty()) {
      gauges_.Add("probe_tls_version_info", "The TLS version", 1, {{"version", tls.version}});
    }
  }

  void AddChainExpiry() {
    if (!result_.tls->chain_expiry) return;
    gauges_.Add("probe_ssl_last_chain_expiry_timestamp_seconds", "Expiry of the verified chain",
                ToUnixSeconds(*result_.tls->chain_expiry));
  }

  const ProbeResult& result_;
  GaugeSet gauges_;
};

}  // namespace

bool HasVerdict(const ProbeResult& result) {
  return result.judged() || (result.outcome == prober::Outcome::kUnknown && result.misconfigured);
}

std::string FormatProbeSeries(const ProbeRecord& record) {
  return HasVerdict(record.result) ? ProbeSeries(record.result).Format(record) : "";
}

}  // namespace sloprobe::exporter
