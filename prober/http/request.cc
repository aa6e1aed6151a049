#include "prober/http/request.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/status.h"
#include "base/text.h"
#include "base/version.h"
#include "config/host_rules.h"

namespace sloprobe::prober::http {
namespace {

bool IsOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](auto other) { return EqualsIgnoreCase(name, other); });
}

Field* FindField(std::vector<Field>& fields, std::string_view name) {
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return EqualsIgnoreCase(field.name, name); });
  return found == fields.end() ? nullptr : &*found;
}

void AddUnlessSet(std::vector<Field>& fields, std::string_view name, std::string value) {
  if (FindField(fields, name) == nullptr) fields.push_back({std::string(name), std::move(value)});
}

// `confidential` headers stay within the origin, whatever their names.
absl::Status AddHeaders(const std::vector<config::Header>& headers, bool confidential,
                        FileCache& files, Plan& plan) {
  for (const config::Header& header : headers) {
    absl::StatusOr<std::string> value = files.ReadTrimmed(header.value);
    if (!value.ok()) return value.status();
    if (EqualsIgnoreCase(header.name, "Host")) {
      plan.host = *std::move(value);
    } else if (!IsOneOf(header.name, {"Content-Length", "Transfer-Encoding", "Trailer"})) {
      plan.fields.push_back({header.name, *std::move(value),
                             confidential || IsOneOf(header.name, {"Authorization", "Cookie"})});
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadAuthorization(const config::HttpClient& client, FileCache& files) {
  if (client.authorization) {
    const absl::StatusOr<std::string> secret = files.ReadTrimmed(client.authorization->credentials);
    if (!secret.ok()) return secret.status();
    return fmt::format("{} {}", client.authorization->type, *secret);
  }
  if (!client.basic_auth) return std::string();
  const absl::StatusOr<std::string> user = files.ReadTrimmed(client.basic_auth->username);
  if (!user.ok()) return user.status();
  const absl::StatusOr<std::string> password = files.ReadTrimmed(client.basic_auth->password);
  if (!password.ok()) return password.status();
  return BasicAuthorization(*user, *password);
}

bool OnTargetHost(const Plan& plan, const Url& url) {
  return EqualsIgnoreCase(url.host, plan.target.host);
}

// The usual move from http to https stays within the origin. The way back does not.
bool WithinOrigin(const Plan& plan, const Url& url) {
  const Url& target = plan.target;
  const bool upgrade = !target.secure() && target.port() == 80 && url.secure() && url.port() == 443;
  return (upgrade || (url.scheme == target.scheme && url.port() == target.port())) &&
         (OnTargetHost(plan, url) || EqualsIgnoreCase(url.host, HostOfAuthority(plan.host)));
}

// The caller's `hostname` must be listed too: it chooses who is behind a shared address.
bool ListedForCredentials(const config::HttpProbe& module, const Plan& plan, const Url& url) {
  return MayGetCredentials(module, url.host) &&
         (!plan.host_from_caller || MayGetCredentials(module, SiteOf(plan, url)));
}

std::vector<Field> ConfiguredFields(const config::HttpProbe& module, const Plan& plan,
                                    const Url& url) {
  const bool listed = ListedForCredentials(module, plan, url);
  const bool within = WithinOrigin(plan, url);
  std::vector<Field> fields;
  fields.reserve(plan.fields.size() + 2);
  for (const Field& field : plan.fields) {
    // Any other header may be an API key.
    const bool harmless = IsOneOf(
        field.name, {"User-Agent", "Accept", "Accept-Encoding", "Accept-Language", "Content-Type"});
    if (harmless || (listed && (within || !field.stays_in_origin))) fields.push_back(field);
  }
  return fields;
}

void AddAuthorization(const config::HttpProbe& module, const Plan& plan, const Url& url,
                      std::vector<Field>& fields) {
  const auto& in_url =
      url.credentials || !WithinOrigin(plan, url) ? url.credentials : plan.target.credentials;
  if (in_url) {
    AddUnlessSet(fields, "Authorization",
                 BasicAuthorization(in_url->user.Reveal(), in_url->password.Reveal()));
  }
  if (plan.authorization.empty() || !CarriesCredentials(module, plan, url)) return;
  AddUnlessSet(fields, "Authorization", plan.authorization);
  if (module.client.oauth2) FindField(fields, "Authorization")->value = plan.authorization;
}

void AddReferer(const Plan& plan, const Visit& visit, std::vector<Field>& fields) {
  if (!visit.referer || (visit.referer->secure() && !visit.url.secure())) return;
  std::string referer = visit.referer->ToString();
  // A query may hold a token.
  if (!WithinOrigin(plan, visit.url)) referer.resize(std::min(referer.find('?'), referer.size()));
  AddUnlessSet(fields, "Referer", std::move(referer));
}

void AddCookies(std::string_view cookies, std::vector<Field>& fields) {
  if (cookies.empty()) return;
  if (Field* configured = FindField(fields, "Cookie")) {
    configured->value.append("; ").append(cookies);
  } else {
    fields.push_back({"Cookie", std::string(cookies)});
  }
}

void AddBody(const config::HttpProbe& module, const Plan& plan, Request& request) {
  const std::string& body = plan.body_file ? *plan.body_file : module.body.value.Reveal();
  if (request.method == "HEAD") return;
  if (body.empty() || !ListedForCredentials(module, plan, request.url)) {
    if (IsOneOf(request.method, {"POST", "PUT", "PATCH"})) request.body = "";
    return;
  }
  request.body = body;
  // As blackbox_exporter does, wherever HTTP/1.1 is certain.
  request.chunked =
      plan.body_file && (!request.url.secure() || request.version == HttpVersion::kHttp1);
}

HttpVersion VersionOf(const config::HttpProbe& module) {
  if (module.enable_http3) return HttpVersion::kHttp3Only;
  return module.client.enable_http2 ? HttpVersion::kHttp2IfOffered : HttpVersion::kHttp1;
}

}  // namespace

absl::StatusOr<Url> ParseTargetUrl(const config::HttpProbe& module, std::string_view target) {
  const bool has_scheme = EqualsIgnoreCase(target.substr(0, 7), "http://") ||
                          EqualsIgnoreCase(target.substr(0, 8), "https://");
  absl::StatusOr<Url> url =
      has_scheme ? Url::Parse(target) : Url::Parse(fmt::format("http://{}", target));
  if (!url.ok()) return Invalid("the target is not a URL: {}", Message(url.status()));
  if (module.enable_http3) url->scheme = "https";
  return url;
}

bool IsAuthority(std::string_view hostname) {
  return hostname.find_first_of("/?#@%") == std::string_view::npos &&
         Url::Parse(fmt::format("http://{}", hostname)).ok();
}

absl::StatusOr<Plan> MakePlan(const config::HttpProbe& module, Url target,
                              std::string_view hostname, FileCache& files) {
  Plan plan{.target = std::move(target)};
  absl::Status added = AddHeaders(module.headers, /*confidential=*/false, files, plan);
  if (added.ok())
    added = AddHeaders(module.client.http_headers, /*confidential=*/true, files, plan);
  if (!added.ok()) return added;
  if (!hostname.empty() && hostname != plan.host) {
    plan.host = hostname;
    plan.host_from_caller = true;
  }

  absl::StatusOr<std::string> authorization = ReadAuthorization(module.client, files);
  if (!authorization.ok()) return authorization.status();
  plan.authorization = *std::move(authorization);

  if (!module.body.file.empty()) {
    absl::StatusOr<FileCache::Content> body = files.Read(module.body.file);
    if (!body.ok()) return body.status();
    plan.body_file = *std::move(body);
  }
  return plan;
}

bool MayGetCredentials(const config::HttpProbe& module, std::string_view host) {
  const std::vector<std::string>& patterns = module.client.credential_hosts;
  return patterns.empty() || std::ranges::any_of(patterns, [host](const std::string& pattern) {
           return config::HostMatches(pattern, host);
         });
}

bool CarriesCredentials(const config::HttpProbe& module, const Plan& plan, const Url& url) {
  return WithinOrigin(plan, url) && ListedForCredentials(module, plan, url);
}

std::string_view SiteOf(const Plan& plan, const Url& url) {
  return !plan.host.empty() && OnTargetHost(plan, url) ? HostOfAuthority(plan.host) : url.host;
}

Request BuildRequest(const config::HttpProbe& module, const Plan& plan, const Visit& visit,
                     std::string_view cookies) {
  const bool at_home = OnTargetHost(plan, visit.url);
  const std::string& server_name = module.client.tls.server_name;
  Request request{
      .url = visit.url,
      .method = visit.as_get && module.method != "HEAD" ? "GET" : module.method,
      .host = at_home && !plan.host.empty() ? plan.host : visit.url.Authority(),
      .fields = ConfiguredFields(module, plan, visit.url),
      .version = VersionOf(module),
  };
  if (visit.url.secure()) {
    request.tls_name = at_home && !server_name.empty() ? server_name : SiteOf(plan, visit.url);
  }
  AddAuthorization(module, plan, visit.url, request.fields);
  AddReferer(plan, visit, request.fields);
  AddCookies(cookies, request.fields);
  if (!visit.as_get) AddBody(module, plan, request);
  return request;
}

std::string BasicAuthorization(std::string_view user, std::string_view password) {
  return "Basic " + absl::Base64Escape(fmt::format("{}:{}", user, password));
}

const std::string& UserAgent() {
  // Firewalls and log filters know probes by blackbox_exporter's name, so it comes first.
  static const auto* const kAgent =
      new std::string(fmt::format("Blackbox-Exporter/0.28.0 sloprobe/{}", Version()));
  return *kAgent;
}

}  // namespace sloprobe::prober::http
