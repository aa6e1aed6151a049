#include "exporter/server/route_prefix.h"

#include <fmt/format.h>

#include <utility>

#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"

namespace sloprobe::exporter {
namespace {

std::string_view PathOfExternalUrl(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  const AddressParts parts = SplitAddress(url);
  return parts.scheme.empty() ? url : parts.rest;
}

Response RedirectResponse(int status, std::string location) {
  return {.status = status, .headers = {{"Location", std::move(location)}}};
}

}  // namespace

absl::StatusOr<RoutePrefix> RoutePrefix::Make(std::string_view external_url,
                                              std::string_view route_prefix) {
  const auto is_quote = [](char c) { return c == '"' || c == '\''; };
  if (!external_url.empty() && (is_quote(external_url.front()) || is_quote(external_url.back()))) {
    return Invalid("--web.external-url {} must not begin or end with a quote",
                   Quote(RedactUrl(external_url)));
  }
  const std::string_view path =
      route_prefix.empty() ? PathOfExternalUrl(external_url) : route_prefix;

  RoutePrefix made;
  made.prefix_ = PercentDecode(AsPathPrefix(path));
  const bool url_has_path = PathOfExternalUrl(external_url).size() > 1;
  made.home_ = url_has_path ? std::string(external_url.substr(0, external_url.find_first_of("?#")))
                            : made.prefix_ + "/";
  return made;
}

std::optional<Response> RoutePrefix::Enter(Request& request) const {
  if (prefix_.empty() || request.path.starts_with(kPeerFolder)) return std::nullopt;
  if (request.path == "/") return RedirectResponse(302, home_ + QueryText(request.query));
  // Pages link relatively, which works only from below the prefix.
  if (request.path == prefix_)
    return RedirectResponse(301, prefix_ + "/" + QueryText(request.query));
  if (!request.path.starts_with(prefix_) || request.path[prefix_.size()] != '/') {
    return ErrorResponse(404, "404 page not found");
  }
  request.path.erase(0, prefix_.size());
  return std::nullopt;
}

}  // namespace sloprobe::exporter
