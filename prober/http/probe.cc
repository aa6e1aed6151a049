#include "prober/http/probe.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "base/clock.h"
#include "base/status.h"
#include "base/text.h"
#include "prober/http/body.h"
#include "prober/http/cookies.h"
#include "prober/http/date.h"
#include "prober/http/fetch.h"
#include "prober/http/judge.h"
#include "prober/http/oauth2.h"
#include "prober/http/optional_lookup.h"
#include "prober/http/proxy.h"
#include "prober/http/redirect.h"
#include "prober/http/request.h"
#include "prober/http/step_exchange.h"

namespace sloprobe::prober {
namespace http {
namespace {

// -1 if the response does not say.
int64_t DeclaredLength(const ResponseHead& head, bool answers_head) {
  return !answers_head && head.forbids_body() ? 0 : head.content_length().value_or(-1);
}

class HttpProber final : public Probe, public Transfer::Listener {
 public:
  HttpProber(ProbeContext& context, const config::HttpProbe& module)
      : context_(context),
        module_(module),
        step_(context.request().step),
        details_(context.result().details.emplace<HttpDetails>()),
        fetcher_(context, module.client.tls, module.client.proxy, *this) {
    if (module.fail_if_json_matches || module.fail_if_json_not_matches) {
      details_.failed_due_to_cel = false;
    }
  }

  void Start() override {
    const ProbeRequest& request = context_.request();
    absl::StatusOr<Url> url =
        step_ ? step_->url() : ParseTargetUrl(module_, request.target.Reveal());
    if (!url.ok()) {
      context_.Fail(FailureReason::kProtocol, Message(url.status()));
    } else if (!request.hostname.empty() && !IsAuthority(request.hostname)) {
      context_.Fail(FailureReason::kProtocol, "the hostname parameter is not a host's name");
    } else {
      visit_.url = *std::move(url);
      Locate();
    }
  }

  std::string OnDeadline() override {
    if (tokens_ && tokens_->waiting()) return "getting an OAuth2 token";
    const Transfer* transfer = fetcher_.transfer();
    if (transfer == nullptr) return "connecting";
    RecordTransfer(*transfer);
    if (body_) {
      details_.uncompressed_body_length = body_->length();
      // A head that has failed already says more than the body's being slow.
      if (head_finding_.fault) Conclude(head_finding_);
      if (!head_finding_.fault) MarkRule(JudgeUnreadBody(module_, {}).rule);
    }
    return std::string(transfer->Activity());
  }

 private:
  // Finds the route to the URL that is being visited.
  void Locate() {
    const Url& url = visit_.url;
    if (step_) step_->NoteVisit(url);
    if (context_.request().detailed) details_.hops.push_back({.url = RedactUrl(url.ToString())});
    context_.result().tls.reset();
    hop_started_ = std::chrono::steady_clock::now();

    const bool at_home = !plan_ || EqualsIgnoreCase(url.host, plan_->target.host);
    if (at_home && home_address_) {
      Prepare({.address = home_address_});
    } else if (ProxyResolves(at_home)) {
      Prepare({});
    } else if (at_home) {
      context_.Resolve(url.host, module_.address, [this](const IpAddress& address) {
        home_address_ = address;
        Prepare({.address = address});
      });
    } else if (GoesThroughProxy(std::nullopt)) {
      LocateBehindProxy();
    } else {
      context_.ResolveNext(url.host, module_.address,
                           [this](Whereabouts where) { Prepare({.any_of = std::move(where)}); });
    }
  }

  bool GoesThroughProxy(const std::optional<IpAddress>& address) const {
    return ChooseProxy(module_.client.proxy, visit_.url, address)
        .value_or(std::nullopt)
        .has_value();
  }

  bool ProxyResolves(bool at_home) const {
    return module_.skip_resolve_phase_with_proxy && !(at_home && context_.request().pinned) &&
           GoesThroughProxy(std::nullopt);
  }

  // The proxy resolves a redirect's host, which may be unknown here. If it is known, the host rules
  // and `no_proxy` apply to its address too.
  void LocateBehindProxy() {
    const config::Proxy& proxy = module_.client.proxy;
    if (!context_.request().rules && !proxy.from_environment && proxy.no_proxy.empty()) {
      Prepare({});
      return;
    }
    lookup_ = std::make_unique<OptionalLookup>(
        context_, visit_.url.host, module_.address.prefer_ip6,
        [this](const std::vector<IpAddress>& known) { RouteBehindProxy(known); });
  }

  // Unless the rules permit whatever the proxy might pick, it is given an address that they do.
  void RouteBehindProxy(const std::vector<IpAddress>& known) {
    const std::string& host = visit_.url.host;
    const auto permitted = [&](const IpAddress& address) {
      return context_.Permits(host, &address);
    };
    const auto first = std::ranges::find_if(known, permitted);
    const auto denied = std::ranges::find_if_not(known, permitted);
    if (known.empty()) {
      Prepare({});
      return;
    }
    const bool direct = first != known.end() && !GoesThroughProxy(*first);
    // A proxy resolves a plain request's host for itself, whatever address it is given.
    const bool takes_an_address = first != known.end() && (direct || visit_.url.secure());
    if (denied != known.end() && !takes_an_address) {
      context_.CheckPermitted(host, &*denied);
      return;
    }
    const bool name_will_do = !direct && denied == known.end() && context_.Permits(host, nullptr);
    Prepare({.address = name_will_do ? std::nullopt : std::optional(*first)});
  }

  // Reads the module's files, once, and gets a token when one is first needed.
  void Prepare(Route route) {
    if ((route.address || route.any_of) && !details_.hops.empty()) {
      details_.hops.back().address = route.address;
      details_.hops.back().phases.Add(Phase::kResolve,
                                      std::chrono::steady_clock::now() - hop_started_);
    }
    if (!plan_) {
      absl::StatusOr<Plan> plan =
          MakePlan(module_, visit_.url, context_.request().hostname, context_.network().files);
      if (!plan.ok()) {
        context_.Unusable(plan.status());
        return;
      }
      plan_ = *std::move(plan);
      details_.request_built = true;
    }
    if (!module_.client.oauth2 || tokens_ || !CarriesCredentials(module_, *plan_, visit_.url)) {
      Send(std::move(route));
      return;
    }
    tokens_ = std::make_unique<TokenSource>(context_, *module_.client.oauth2);
    tokens_->Get([this, route](const Secret& authorization) {
      plan_->authorization = authorization.Reveal();
      Send(route);
    });
  }

  void Send(Route route) {
    const Url& url = visit_.url;
    absl::StatusOr<std::optional<Url>> proxy =
        ChooseProxy(module_.client.proxy, url, route.address);
    if (!proxy.ok()) {
      context_.Unusable(proxy.status());
      return;
    }
    route.pinned = context_.request().pinned && EqualsIgnoreCase(url.host, plan_->target.host);
    route.port =
        route.pinned && url.port() == plan_->target.port() ? context_.PortOr(0) : url.port();
    route.proxy = *std::move(proxy);
    Request request =
        BuildRequest(module_, *plan_, visit_, cookies().HeaderFor(SiteOf(*plan_, url), url));
    if (!ProxyMayReach(request, route)) return;
    if (!details_.hops.empty()) context_.Log("{} {}", request.method, details_.hops.back().url);
    fetcher_.Fetch(std::move(request), std::move(route));
  }

  bool ProxyMayReach(const Request& request, const Route& route) {
    const std::optional<std::string> name = NameGivenToProxy(request, route);
    if (!name || (route.address && EqualsIgnoreCase(*name, request.url.host))) return true;
    const std::optional<IpAddress> literal = IpAddress::Parse(*name);
    return context_.CheckPermitted(*name, literal ? &*literal : nullptr);
  }

  bool OnHead(const ResponseHead& head) override {
    context_.Log("received status {} over HTTP/{}", head.status(), head.version());
    if (!details_.hops.empty()) details_.hops.back().status_code = head.status();
    if (tokens_ && head.status() == 401) tokens_->Forget();
    redirection_ = FollowOrStop(module_, visit_, head, details_.redirects);
    if (redirection_.counted) ++details_.redirects;
    const bool is_final = !redirection_.next && !redirection_.fault;
    if (step_) step_->NoteHead(head);
    if (step_ || !is_final) {
      for (const std::string_view cookie : head.Values("Set-Cookie")) {
        cookies().Store(SiteOf(*plan_, visit_.url), visit_.url, cookie, SystemClock().Now());
      }
    }
    return is_final && TakeFinalHead(head);
  }

  CookieJar& cookies() { return step_ ? step_->cookies() : own_cookies_; }

  // Returns whether to read the body.
  bool TakeFinalHead(const ResponseHead& head) {
    const bool answers_head = module_.method == "HEAD";
    details_.status_code = head.status();
    details_.version = head.version();
    details_.ssl = visit_.url.secure();
    if (context_.request().detailed) {
      details_.content_length = DeclaredLength(head, answers_head);
      details_.last_modified = ParseHttpDate(head.First("Last-Modified").value_or(""));
    }
    head_finding_ = JudgeHead(module_, head);
    if (details_.redirects > kMaxRedirects && head_finding_.fault &&
        head_finding_.fault->reason == FailureReason::kStatus) {
      head_finding_.fault = {FailureReason::kRedirect,
                             fmt::format("stopped after {} redirects", kMaxRedirects)};
    }
    const bool hold =
        !head_finding_.fault && (HasBodyRules(module_) || (step_ && step_->needs_body()));
    const bool read = !answers_head && !head.forbids_body() && (hold || !redirection_.counted);
    body_ = std::make_shared<BodyReader>(module_, /*decode=*/read, hold);
    return read;
  }

  bool OnBody(std::string_view chunk) override { return body_->Add(chunk); }

  void OnEnd(std::optional<Fault> fault) override {
    if (const Transfer* transfer = fetcher_.transfer()) RecordTransfer(*transfer);
    if (body_) {
      const Duration time = std::chrono::steady_clock::now() - *fetcher_.transfer()->first_byte();
      context_.result().phases.Add(Phase::kTransfer, time);
      if (!details_.hops.empty()) details_.hops.back().phases.Add(Phase::kTransfer, time);
    }
    fetcher_.Clear();
    if (body_) {
      body_->Finish(std::move(fault));
      details_.uncompressed_body_length = body_->length();
      Judge();
    } else if (fault || redirection_.fault) {
      context_.Fail(fault ? *fault : *redirection_.fault);
    } else {
      visit_ = *std::exchange(redirection_.next, std::nullopt);
      // A step's path may hold a value, which is not for another server.
      if (step_ && visit_.referer->Authority() != visit_.url.Authority()) {
        visit_.referer->path_and_query = "/";
      }
      context_.result().phases.Add(Phase::kResolve, Duration::zero());
      Locate();
    }
  }

  void Judge() {
    if (head_finding_.fault) {
      Conclude(head_finding_);
    } else if (body_->undecodable()) {
      Conclude({body_->fault()});
    } else if (body_->fault()) {
      Conclude(JudgeUnreadBody(module_, *body_->fault()));
    } else {
      JudgeWholeBody();
    }
  }

  void JudgeWholeBody() {
    const auto finding = std::make_shared<Finding>();
    const size_t bytes = body_->text().size();
    ProbeContext::Cost cost = step_ ? step_->CostOfCaptures(bytes) : ProbeContext::Cost();
    cost.pattern_steps += StepsToMatchBody(module_, bytes);
    cost.runs_cel |= module_.fail_if_json_matches || module_.fail_if_json_not_matches;
    context_.Compute(
        cost,
        [finding, &module = module_, body = body_, step = step_] {
          *finding = JudgeBody(module, body->text());
          if (step && !finding->fault) finding->fault = step->TakeCaptures(body->text());
        },
        [this, finding] {
          Conclude(finding->fault ? *finding
                                  : JudgeConnection(module_, details_.version, details_.ssl));
        });
  }

  void Conclude(const Finding& finding) {
    MarkRule(finding.rule);
    if (finding.fault) {
      context_.Fail(*finding.fault);
    } else {
      context_.Succeed();
    }
  }

  void MarkRule(Finding::Rule rule) {
    if (rule == Finding::Rule::kRegex) details_.failed_due_to_regex = true;
    if (rule == Finding::Rule::kCel) details_.failed_due_to_cel = true;
  }

  void RecordTransfer(const Transfer& transfer) {
    details_.fell_back_from_http2 = fetcher_.fell_back();
    if (fetcher_.answering_address() && !details_.hops.empty()) {
      details_.hops.back().address = fetcher_.answering_address();
    }
    if (transfer.tls() != nullptr) context_.RecordTls(*transfer.tls());
    const PhaseTimes times = transfer.phases();
    // blackbox_exporter counts a connection only once it is usable.
    const bool usable = transfer.tls() == nullptr || times[Phase::kTls];
    for (const Phase phase : {Phase::kConnect, Phase::kTls, Phase::kProcessing}) {
      if (!times[phase]) continue;
      if (usable) context_.result().phases.Add(phase, *times[phase]);
      if (!details_.hops.empty()) details_.hops.back().phases.Add(phase, *times[phase]);
    }
  }

  ProbeContext& context_;
  const config::HttpProbe& module_;
  const std::shared_ptr<StepExchange> step_;  // Null unless it is a journey's.
  HttpDetails& details_;  // Its `hops` stay empty unless the request is detailed.
  std::optional<Plan> plan_;
  std::optional<IpAddress> home_address_;  // Of the target's own host.
  std::unique_ptr<TokenSource> tokens_;
  std::unique_ptr<OptionalLookup> lookup_;
  CookieJar own_cookies_;

  Visit visit_;
  SteadyTime hop_started_;
  Redirection redirection_;
  Finding head_finding_;              // On the final response's head.
  std::shared_ptr<BodyReader> body_;  // Set once that has arrived. Its judging may outlive this.
  Fetcher fetcher_;
};

}  // namespace
}  // namespace http

std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::HttpProbe& module) {
  return std::make_unique<http::HttpProber>(context, module);
}

absl::StatusOr<HostPort> ParseTarget(const config::HttpProbe& module, std::string_view target) {
  const absl::StatusOr<Url> url = http::ParseTargetUrl(module, target);
  if (!url.ok()) return url.status();
  return HostPort{url->host, url->port()};
}

}  // namespace sloprobe::prober
