#include "prober/journey/itinerary.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <variant>

#include "base/text.h"
#include "config/host_rules.h"
#include "config/template.h"
#include "prober/http/request.h"

namespace sloprobe::prober::journey {
namespace {

bool SameServer(const Url& a, const Url& b) {
  return EqualsIgnoreCase(a.host, b.host) && a.scheme == b.scheme && a.port() == b.port();
}

// Whether the step's URL begins with a value that a server gave.
bool FollowsCapturedLink(const config::JourneyStep& step, const Variables& variables) {
  const std::vector<config::TemplatePiece> pieces = *config::ParseTemplate(step.url.Reveal());
  return !pieces.empty() && pieces.front().is_variable &&
         variables.find(pieces.front().text)->second.source.has_value();
}

}  // namespace

Itinerary::Itinerary(const ProbeRequest& request, Url base)
    : request_(request), named_({std::move(base)}) {
  for (const config::JourneyStep& step :
       std::get<config::JourneyProbe>(request.module->probe).steps) {
    const std::string_view url = step.url.Reveal();
    if (!url.starts_with("//") && SchemeOf(url).empty()) continue;
    absl::StatusOr<Url> named = named_.front().Follow(url.substr(0, url.find("${")));
    if (named.ok()) named_.push_back(*std::move(named));
  }
}

bool Itinerary::NamesHost(std::string_view host) const {
  return std::ranges::any_of(named_,
                             [host](const Url& url) { return EqualsIgnoreCase(url.host, host); });
}

// The usual move from http to https stays with the server.
bool Itinerary::NamesServer(const Url& url) const {
  return std::ranges::any_of(named_, [&url](const Url& named) {
    return SameServer(named, url) ||
           (EqualsIgnoreCase(named.host, url.host) && named.port() == 80 && url.scheme == "https" &&
            url.port() == 443);
  });
}

absl::StatusOr<ProbeRequest> Itinerary::RequestFor(const config::JourneyStep& step,
                                                   const Variables& variables) const {
  const Url& base = named_.front();
  const auto& http = std::get<config::HttpProbe>(step.module->probe);
  absl::StatusOr<Url> url = FillUrl(step, base, variables);
  if (!url.ok()) return url.status();
  if (!NamesServer(*url)) {
    // A link that the configuration gave is no fault of the target's.
    return absl::Status(
        FollowsCapturedLink(step, variables) ? absl::StatusCode::kInvalidArgument
                                             : absl::StatusCode::kFailedPrecondition,
        fmt::format("{} leads to a host or port that no step names", RedactUrl(step.url.Reveal())));
  }
  const bool at_home = EqualsIgnoreCase(url->host, base.host);
  // Headers and bodies obey `credential_hosts` by themselves, but a URL cannot be left out.
  if (config::IsTemplate(step.url.Reveal())) {
    // The caller's `hostname` chooses who is behind a shared address.
    const bool renamed = at_home && !request_.hostname.empty();
    const std::string_view site = renamed ? HostOfAuthority(request_.hostname) : url->host;
    for (const std::string_view host : {std::string_view(url->host), site}) {
      if (http::MayGetCredentials(http, host)) continue;
      return absl::PermissionDeniedError(
          fmt::format("its url has a variable, and credential_hosts lacks {}", host));
    }
  }
  absl::StatusOr<std::shared_ptr<const config::Module>> module = ModuleFor(step, variables);
  if (!module.ok()) return module.status();

  ProbeRequest request = request_;
  request.module = *std::move(module);
  if (!at_home) {
    request.hostname.clear();
    request.pinned.reset();
  }
  if (request.pinned && url->port() != base.port()) request.pinned->port = url->port();
  if (!url->credentials && SameServer(*url, base)) url->credentials = base.credentials;
  if (http.enable_http3) url->scheme = "https";
  request.step = std::make_shared<http::StepExchange>(
      std::shared_ptr<const config::JourneyStep>(request_.module, &step), *std::move(url),
      cookies_);
  return request;
}

absl::StatusOr<std::shared_ptr<const config::Module>> Itinerary::ModuleFor(
    const config::JourneyStep& step, const Variables& variables) const {
  if (!step.module_has_templates) return step.module;
  absl::StatusOr<config::HttpProbe> probe =
      FillHttp(std::get<config::HttpProbe>(step.module->probe), variables);
  if (!probe.ok()) return probe.status();
  // So a redirect takes no header or body with a value to another host.
  if (std::vector<std::string>& hosts = probe->client.credential_hosts; hosts.empty()) {
    for (const Url& url : named_) hosts.push_back(url.host);
    if (!request_.hostname.empty()) hosts.emplace_back(HostOfAuthority(request_.hostname));
  }
  return std::make_shared<const config::Module>(
      config::Module{.probe = *std::move(probe), .files = step.module->files});
}

void Itinerary::Conceal(const http::StepExchange& exchange, ProbeResult& result) const {
  result.log.clear();
  if (auto* details = std::get_if<HttpDetails>(&result.details)) {
    for (HttpHop& hop : details->hops) {
      const AddressParts parts = SplitAddress(hop.url);
      hop.url = fmt::format(
          "{}://{}/...", parts.scheme,
          NamesHost(HostOfAuthority(parts.authority)) ? parts.authority : "<another host>");
    }
    const std::string& written = exchange.definition().url.Reveal();
    if (!details->hops.empty()) {
      details->hops.front().url =
          RedactUrl(config::IsTemplate(written) ? written : exchange.url().ToString());
    }
  }
  if (result.success()) return;
  const bool failed = result.outcome == Outcome::kFailure;
  if (failed && result.reason == FailureReason::kRedirect &&
      result.error.find("://") != std::string::npos) {
    result.error = "the redirect leads neither to http nor to https";
  }
  const std::string& host = exchange.last_visited().host;
  const bool names_no_host =
      failed &&
      (result.reason == FailureReason::kStatus || result.reason == FailureReason::kHeader ||
       result.reason == FailureReason::kBody || result.reason == FailureReason::kRedirect);
  if (!host.empty() && !NamesHost(host) && !names_no_host) {
    result.error =
        fmt::format("a redirect led to a host that no step names, which {}",
                    result.outcome == Outcome::kDenied ? "on_demand's allow and deny rules forbid"
                                                       : "could not be asked");
  }
}

}  // namespace sloprobe::prober::journey
