#ifndef SLOPROBE_PROBER_HTTP_REQUEST_H_
#define SLOPROBE_PROBER_HTTP_REQUEST_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/url.h"
#include "config/module.h"
#include "prober/net/file_cache.h"
#include "prober/net/transfer_request.h"

namespace sloprobe::prober::http {

struct Field {
  std::string name;
  std::string value;
  bool stays_in_origin = false;
};

// What a probe has to send, with its files read. Each hop's request is made from it.
struct Plan {
  Url target;
  std::string host;  // The Host header, if the module or the caller sets one.
  bool host_from_caller = false;
  std::vector<Field> fields;
  std::string authorization;  // From basic_auth, authorization or oauth2.
  FileCache::Content body_file;
};

// Where a probe has got to.
struct Visit {
  Url url;
  bool as_get = false;  // A redirect has dropped the method and the body.
  std::optional<Url> referer;
};

// One request, whole.
struct Request {
  Url url;
  std::string method;
  std::string host;
  std::string tls_name;
  std::vector<Field> fields;
  std::optional<std::string_view> body;  // Points into the module or the plan.
  bool chunked = false;
  HttpVersion version = HttpVersion::kHttp2IfOffered;
};

// A target with no scheme is http. The error never quotes `target`.
absl::StatusOr<Url> ParseTargetUrl(const config::HttpProbe& module, std::string_view target);

// Whether `hostname` can be a Host header: a name or an address, and perhaps a port.
bool IsAuthority(std::string_view hostname);

// Fails if a file cannot be read. It leaves the OAuth2 token to the caller.
absl::StatusOr<Plan> MakePlan(const config::HttpProbe& module, Url target,
                              std::string_view hostname, FileCache& files);

// Whether the module's `credential_hosts` has `host`, or is not set.
bool MayGetCredentials(const config::HttpProbe& module, std::string_view host);

// Whether the module's credentials go with the request for `url`.
bool CarriesCredentials(const config::HttpProbe& module, const Plan& plan, const Url& url);

// The host to which the cookies of `url` belong: the one that its Host header names.
std::string_view SiteOf(const Plan& plan, const Url& url);

// `cookies` is the value of a Cookie header, or empty.
Request BuildRequest(const config::HttpProbe& module, const Plan& plan, const Visit& visit,
                     std::string_view cookies);

std::string BasicAuthorization(std::string_view user, std::string_view password);

// The default User-Agent.
const std::string& UserAgent();

}  // namespace sloprobe::prober::http

#endif  // SLOPROBE_PROBER_HTTP_REQUEST_H_
