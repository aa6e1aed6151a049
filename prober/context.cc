#include "prober/context.h"

#include <algorithm>
#include <cerrno>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::prober {
namespace {

// A peer chooses how much there is to tell, and results are kept.
constexpr size_t kMaxMessageBytes = 1024;
constexpr size_t kMaxLogLines = 500;

// Messages quote peers, and end up in logs and on terminals.
std::string OneLine(std::string_view message) {
  std::string line = ToValidUtf8(message.substr(0, kMaxMessageBytes));
  std::ranges::replace_if(
      line, [](char c) { return static_cast<uint8_t>(c) < ' ' || c == 127; }, ' ');
  return line;
}

}  // namespace

ProbeContext::ProbeContext(Network& network, ProbeRequest request, std::function<void()> on_end)
    : network_(network),
      request_(std::move(request)),
      on_end_(std::move(on_end)),
      started_(std::chrono::steady_clock::now()) {}

void ProbeContext::Resolve(std::string_view host, config::AddressChoice choice,
                           std::function<void(const IpAddress&)> then) {
  if (!request_.pinned) {
    ResolveNext(host, choice, std::move(then));
    return;
  }
  const IpAddress& address = request_.pinned->address;
  RecordLookup(Duration::zero(), address);
  if (CheckPermitted(host, &address)) then(address);
}

void ProbeContext::ResolveNext(std::string_view host, config::AddressChoice choice,
                               std::function<void(const IpAddress&)> then) {
  LookUp(host, choice, /*recorded=*/true,
         [this, choice, then = std::move(then)](const std::string& name, const Resolution& found) {
           const IpAddress& address = found.Pick(choice);
           if (CheckPermitted(name, &address)) then(address);
         });
}

void ProbeContext::ResolveHelper(std::string_view host,
                                 std::function<void(const IpAddress&)> then) {
  static constexpr config::AddressChoice kChoice{.prefer_ip6 = false};
  LookUp(host, kChoice, /*recorded=*/false,
         [then = std::move(then)](const std::string& /*name*/, const Resolution& found) {
           then(found.Pick(kChoice));
         });
}

void ProbeContext::ResolveAll(std::string_view host, config::AddressChoice choice,
                              std::function<void(std::vector<IpAddress>)> then) {
  LookUp(host, choice, /*recorded=*/true,
         [this, then = std::move(then)](const std::string& /*name*/, const Resolution& found) {
           then(found.addresses);
           Succeed();
         });
}

void ProbeContext::LookUp(std::string_view host, config::AddressChoice choice, bool recorded,
                          OnResolved then) {
  if (ended_) return;
  lookup_ = {std::string(host), std::chrono::steady_clock::now(), recorded, choice,
             std::move(then)};
  std::shared_ptr<Resolver::Search> search = network_.resolver.Resolve(
      host, choice, [this](const Resolution& found) { FinishLookup(found); });
  // If it has finished, `then` may have begun the next one.
  if (search) search_ = std::move(search);
}

void ProbeContext::FinishLookup(const Resolution& found) {
  if (ended_) return;
  const LookupInFlight lookup = *std::exchange(lookup_, std::nullopt);
  std::optional<IpAddress> address;
  if (!found.fault) address = found.Pick(lookup.choice);
  if (lookup.recorded) RecordLookup(std::chrono::steady_clock::now() - lookup.started, address);
  if (found.fault) {
    Fail(*found.fault);
    return;
  }
  if (request_.detailed) Log("resolved {} to {}", lookup.host, address->ToString());
  lookup.then(lookup.host, found);
}

void ProbeContext::RecordLookup(Duration time, std::optional<IpAddress> address) {
  if (!result_.lookup) result_.lookup = {time, address};
  if (address) result_.phases.Add(Phase::kResolve, time);
}

bool ProbeContext::CheckPermitted(std::string_view host, const IpAddress* address) {
  if (!request_.rules || request_.rules->Permits(host, address)) return true;
  const std::string number = address != nullptr ? address->ToString() : std::string(host);
  End(Outcome::kDenied,
      fmt::format("on_demand's allow and deny rules forbid {}",
                  number == host ? number : fmt::format("{} at {}", host, number)));
  return false;
}

std::shared_ptr<TlsSession> ProbeContext::NewTlsSession(const config::TlsConfig& config,
                                                        std::string_view host) {
  return NewTlsSessionNamed(config, config.server_name.empty() ? host : config.server_name);
}

std::shared_ptr<TlsSession> ProbeContext::NewTlsSessionNamed(const config::TlsConfig& config,
                                                             std::string_view name) {
  absl::StatusOr<std::shared_ptr<TlsSession>> session =
      TlsSession::Create(network_.certificates, config, std::string(name), request_.detailed);
  if (session.ok()) return *std::move(session);
  Unusable(session.status());
  return nullptr;
}

void ProbeContext::RecordTls(const TlsSession& session) {
  result_.tls = session.info();
  if (!result_.tls) return;
  result_.soonest_cert_expiry =
      std::min(result_.soonest_cert_expiry.value_or(WallTime::max()), result_.tls->earliest_expiry);
}

std::optional<std::string> ProbeContext::Read(const config::Material& material) {
  absl::StatusOr<std::string> text = network_.files.ReadTrimmed(material);
  if (text.ok()) return *std::move(text);
  Unusable(text.status());
  return std::nullopt;
}

void ProbeContext::Succeed() { End(Outcome::kSuccess, ""); }

void ProbeContext::Fail(FailureReason reason, std::string_view message) {
  if (!ended_) result_.reason = reason;
  End(Outcome::kFailure, message);
}

void ProbeContext::Unknown(std::string_view message) { End(Outcome::kUnknown, message); }

void ProbeContext::Fail(const Fault& fault) {
  const bool to_ipv6 =
      result_.lookup && result_.lookup->address && !result_.lookup->address->is_v4();
  if (to_ipv6 && (fault.error_number == EADDRNOTAVAIL || fault.error_number == EAFNOSUPPORT)) {
    Misconfigured(fault.message +
                  "; this machine seems to lack IPv6, so set preferred_ip_protocol: ip4");
  } else if (fault.reason) {
    Fail(*fault.reason, fault.message);
  } else {
    Unknown(fault.message);
  }
}

void ProbeContext::Misconfigured(std::string_view message) {
  if (!ended_) result_.misconfigured = true;
  Unknown(message);
}

void ProbeContext::Unusable(const absl::Status& status) {
  if (absl::IsResourceExhausted(status)) {
    Unknown(Message(status));
  } else {
    Misconfigured(Message(status));
  }
}

void ProbeContext::Refuse(std::string_view message) { End(Outcome::kOverloaded, message); }

void ProbeContext::TimeOut(std::string_view activity) {
  const std::string timeout = FormatDuration(std::chrono::round<Millis>(request_.timeout));
  if (!lookup_) {
    Fail(FailureReason::kTimeout, fmt::format("timed out after {} while {}", timeout, activity));
    return;
  }
  if (lookup_->recorded) {
    RecordLookup(std::chrono::steady_clock::now() - lookup_->started, std::nullopt);
  }
  Fail(FailureReason::kDns,
       fmt::format("timed out after {} while resolving {}", timeout, lookup_->host));
}

void ProbeContext::Discredit(std::string_view message) {
  result_.outcome = Outcome::kUnknown;
  result_.error = message;
  if (request_.detailed) AddLog(LogLevel::kError, message);
}

void ProbeContext::End(Outcome outcome, std::string_view message) {
  if (std::exchange(ended_, true)) return;
  result_.outcome = outcome;
  result_.duration = std::chrono::steady_clock::now() - started_;
  if (outcome != Outcome::kSuccess) {
    result_.error = OneLine(message);
    if (request_.detailed) AddLog(LogLevel::kError, message);
  }
  on_end_();
}

void ProbeContext::AddLog(LogLevel level, std::string_view message) {
  if (result_.log.size() >= kMaxLogLines && level != LogLevel::kError) return;
  result_.log.push_back({std::chrono::steady_clock::now() - started_, level, OneLine(message)});
}

}  // namespace sloprobe::prober
