#include "prober/context.h"

#include <algorithm>
#include <cerrno>

#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "prober/http/step_exchange.h"

namespace sloprobe::prober {
namespace {

// A peer chooses how much there is to tell, and results are kept.
constexpr size_t kMaxMessageBytes = 1024;
constexpr size_t kMaxLogLines = 500;
// RE2 usually takes a step for each byte, and at worst one for each byte and instruction.
constexpr size_t kMostStepsOnLoop = 2'000'000;

// A fiftieth of the shortest time that decides a verdict.
Duration PrecisionFor(const ProbeRequest& request) {
  const Duration shortest =
      std::min(request.timeout, request.latency_threshold.value_or(Duration::max()));
  return std::clamp<Duration>(shortest / 50, Attention::kPunctual, Millis(50));
}

// Descriptors are opened in many places, and by libraries that pass on only the system's words.
bool TellsOfNoDescriptor(std::string_view message) {
  return message.find(ErrnoText(EMFILE)) != std::string_view::npos;
}

bool MayTryOtherFamily(std::string_view host, const Resolution& found,
                       config::AddressChoice choice) {
  return choice.fallback && found.addresses.front().is_v4() != choice.prefer_ip6 &&
         !IpAddress::Parse(host);
}

// Messages quote peers, and end up in logs and on terminals.
std::string OneLine(std::string_view message) {
  std::string line = ToValidUtf8(message.substr(0, kMaxMessageBytes));
  std::ranges::replace_if(
      line, [](char c) { return static_cast<uint8_t>(c) < ' ' || c == 127; }, ' ');
  return EscapeC1Controls(line);
}

}  // namespace

ProbeContext::ProbeContext(Network& network, ProbeRequest request, std::function<void()> on_end)
    : network_(network),
      request_(std::move(request)),
      on_end_(std::move(on_end)),
      started_(std::chrono::steady_clock::now()),
      stopwatch_(network.loop.attention(), SystemClock(), PrecisionFor(request_)) {}

void ProbeContext::Resolve(std::string_view host, config::AddressChoice choice,
                           std::function<void(const IpAddress&)> then) {
  if (!request_.pinned) {
    LookUp(host, choice, /*recorded=*/true,
           [this, then = std::move(then)](const std::string& name, const Resolution&,
                                          const IpAddress& address) {
             if (CheckPermitted(name, &address)) then(address);
           });
    return;
  }
  const IpAddress& address = request_.pinned->address;
  RecordLookup(Duration::zero(), address);
  if (CheckPermitted(host, &address)) then(address);
}

void ProbeContext::ResolveNext(std::string_view host, config::AddressChoice choice,
                               std::function<void(Whereabouts)> then) {
  LookUp(host, choice, /*recorded=*/true,
         [choice, then = std::move(then)](const std::string& name, const Resolution& found,
                                          const IpAddress&) {
           then({name, found.addresses, MayTryOtherFamily(name, found, choice), /*guarded=*/true});
         });
}

void ProbeContext::ResolveHelper(std::string_view host, config::AddressChoice choice,
                                 std::function<void(Whereabouts)> then) {
  LookUp(host, {choice.prefer_ip6, /*fallback=*/true}, /*recorded=*/false,
         [choice, then = std::move(then)](const std::string& name, const Resolution& found,
                                          const IpAddress&) {
           then({name, found.addresses, MayTryOtherFamily(name, found, choice)});
         });
}

std::shared_ptr<Resolver::Search> ProbeContext::TryResolving(std::string_view host,
                                                             config::AddressChoice choice,
                                                             std::function<void(Resolution)> done) {
  const SteadyTime deadline = started_ + request_.timeout + stopwatch_.lost();
  return network_.resolver.Resolve(host, choice, stopwatch_, deadline, std::move(done));
}

void ProbeContext::ResolveAll(std::string_view host, config::AddressChoice choice,
                              std::function<void(std::vector<IpAddress>)> then) {
  LookUp(host, choice, /*recorded=*/true,
         [this, then = std::move(then)](const std::string&, const Resolution& found,
                                        const IpAddress&) {
           then(found.addresses);
           Succeed();
         });
}

void ProbeContext::LookUp(std::string_view host, config::AddressChoice choice, bool recorded,
                          OnResolved then) {
  if (ended_) return;
  lookup_ = {std::string(host), std::chrono::steady_clock::now(), recorded, choice,
             std::move(then)};
  std::shared_ptr<Resolver::Search> search =
      TryResolving(host, choice, [this](const Resolution& found) { FinishLookup(found); });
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
  lookup.then(lookup.host, found, *address);
}

void ProbeContext::RecordLookup(Duration time, std::optional<IpAddress> address) {
  if (!result_.lookup) result_.lookup = {time, address};
  if (address) result_.phases.Add(Phase::kResolve, time);
}

bool ProbeContext::Permits(std::string_view host, const IpAddress* address) const {
  return !request_.rules || request_.rules->Permits(host, address);
}

bool ProbeContext::CheckPermitted(std::string_view host, const IpAddress* address) {
  if (Permits(host, address)) return true;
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
  if (!session.ok()) {
    Unusable(session.status());
    return nullptr;
  }
  if (!offers_dhe_) (*session)->OfferNoDhe();
  return sessions_.emplace_back(*std::move(session));
}

bool ProbeContext::ReopenWithoutDhe() {
  if (result_.outcome != Outcome::kFailure || !offers_dhe_ ||
      std::ranges::none_of(sessions_, &TlsSession::refused_dhe)) {
    return false;
  }
  offers_dhe_ = ended_ = false;
  result_ = {.log = std::move(result_.log)};
  Log("starting again without DHE, since the server's parameters for it are unsafe");
  return true;
}

void ProbeContext::Compute(Cost cost, std::function<void()> work, std::function<void()> then) {
  const bool costly_patterns = cost.pattern_steps > kMostStepsOnLoop;
  if (!costly_patterns && !cost.runs_cel) {
    work();
    then();
    return;
  }
  stopwatch_.Pause();
  SideThreads& threads = costly_patterns ? network_.pattern_threads : network_.cel_threads;
  // A target whose rules take longer than its interval must not gather threads.
  const void* rules = request_.module.get();
  if (request_.step) rules = &request_.step->definition();
  const std::string key = fmt::format("{} {} {}", rules, request_.target.Reveal(),
                                      request_.pinned ? request_.pinned->ToString() : "");
  computation_ = threads.Run(
      key, [module = request_.module, work = std::move(work)] { work(); },
      [this, then = std::move(then)] {
        stopwatch_.Resume();
        const Stopwatch::Turn turn(stopwatch_, Stopwatch::Turn::Follows::kOurOwnWork);
        then();
      });
}

void ProbeContext::RecordTls(const TlsSession& session) {
  result_.tls = session.info();
  if (!result_.tls) return;
  result_.soonest_cert_expiry =
      std::min(result_.soonest_cert_expiry.value_or(WallTime::max()), result_.tls->earliest_expiry);
}

std::optional<std::string> ProbeContext::Read(const config::InlineOrFile& setting) {
  absl::StatusOr<std::string> text = network_.files.ReadTrimmed(setting);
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

void ProbeContext::Refuse(std::string_view message) {
  result_.shortage = Shortage::kDescriptors;
  End(Outcome::kOverloaded, message);
}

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
  result_.shortage = Shortage::kCpu;
  if (!ended_) {
    Unknown(message);
    return;
  }
  result_.outcome = Outcome::kUnknown;
  result_.error = message;
  if (request_.detailed) AddLog(LogLevel::kError, message);
}

void ProbeContext::End(Outcome outcome, std::string_view message) {
  if (std::exchange(ended_, true)) return;
  result_.outcome = outcome;
  result_.duration = stopwatch_.elapsed();
  if (const Duration doubtful = stopwatch_.doubtful(); doubtful > Attention::kPunctual) {
    result_.own_time = std::min(doubtful, result_.duration - Duration(1));
  }
  if (outcome == Outcome::kUnknown && TellsOfNoDescriptor(message)) {
    result_.shortage = Shortage::kDescriptors;
  }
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
