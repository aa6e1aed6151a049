#include "prober/http/cookies.h"

#include <libpsl.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/http_text.h"
#include "base/ip_address.h"
#include "base/text.h"
#include "prober/http/date.h"
#include "prober/net/host_names.h"

namespace sloprobe::prober::http {
namespace {

constexpr size_t kMaxCookies = 100;
constexpr size_t kMaxCookieBytes = 8 << 10;

struct CookieAttributes {
  std::string domain;
  std::string_view path;
  bool secure = false;
  std::optional<int64_t> max_age;
  std::optional<WallTime> expires;
};

std::pair<std::string_view, std::string_view> NameAndValue(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {Trim(text), ""};
  return {Trim(text.substr(0, equals)), Trim(text.substr(equals + 1))};
}

CookieAttributes ParseAttributes(std::string_view text) {
  CookieAttributes attributes;
  for (const std::string_view part : Split(text, ';')) {
    const auto [written_name, value] = NameAndValue(part);
    const std::string name = ToLower(written_name);
    if (name == "domain") attributes.domain = ToLower(value.substr(value.starts_with('.') ? 1 : 0));
    if (name == "path") attributes.path = value;
    if (name == "secure") attributes.secure = true;
    if (name == "max-age") attributes.max_age = ParseInteger(value);
    if (name == "expires") attributes.expires = ParseHttpDate(value);
  }
  return attributes;
}

std::string_view PathOf(const Url& url) {
  return std::string_view(url.path_and_query).substr(0, url.path_and_query.find('?'));
}

std::string_view DefaultPath(const Url& url) {
  const std::string_view path = PathOf(url);
  return path.substr(0, std::max<size_t>(path.rfind('/'), 1));
}

bool PathMatches(std::string_view path, std::string_view cookie_path) {
  return path.starts_with(cookie_path) &&
         (path.size() == cookie_path.size() || cookie_path.ends_with('/') ||
          path[cookie_path.size()] == '/');
}

bool IsUnder(std::string_view host, std::string_view domain) {
  return host.size() > domain.size() && host.ends_with(domain) &&
         host[host.size() - domain.size() - 1] == '.' && !IpAddress::Parse(host);
}

}  // namespace

void CookieJar::Store(std::string_view site, const Url& url, std::string_view set_cookie,
                      WallTime now) {
  const std::string_view pair = set_cookie.substr(0, set_cookie.find(';'));
  const auto [name, value] = NameAndValue(pair);
  if (pair.find('=') == std::string_view::npos || set_cookie.size() > kMaxCookieBytes ||
      !IsHttpToken(name) || !IsHeaderValue(value)) {
    return;
  }
  const CookieAttributes attributes = ParseAttributes(set_cookie.substr(pair.size()));
  Cookie cookie{
      .name = std::string(name),
      .value = std::string(value),
      .domain = CanonicalName(site),
      .path = std::string(attributes.path.starts_with('/') ? attributes.path : DefaultPath(url)),
      .secure = attributes.secure,
  };
  if (!attributes.domain.empty()) {
    cookie.host_only = psl_is_public_suffix(psl_builtin(), attributes.domain.c_str());
    const bool widens = attributes.domain != cookie.domain;
    if (widens && (cookie.host_only || !IsUnder(cookie.domain, attributes.domain))) return;
    cookie.domain = attributes.domain;
  }

  std::erase_if(cookies_, [&](const Cookie& old) {
    return old.name == cookie.name && old.domain == cookie.domain && old.path == cookie.path;
  });
  const bool expired = attributes.max_age ? *attributes.max_age <= 0
                                          : attributes.expires && *attributes.expires <= now;
  if (expired || cookies_.size() >= kMaxCookies) return;
  const auto place = std::ranges::find_if(
      cookies_, [&](const Cookie& other) { return other.path.size() < cookie.path.size(); });
  cookies_.insert(place, std::move(cookie));
}

std::string CookieJar::HeaderFor(std::string_view site, const Url& url) const {
  std::string header;
  if (cookies_.empty()) return header;
  const std::string host = CanonicalName(site);
  for (const Cookie& cookie : cookies_) {
    if ((host == cookie.domain || (!cookie.host_only && IsUnder(host, cookie.domain))) &&
        PathMatches(PathOf(url), cookie.path) && (url.secure() || !cookie.secure)) {
      header.append(header.empty() ? "" : "; ")
          .append(cookie.name)
          .append("=")
          .append(cookie.value);
    }
  }
  return header;
}

}  // namespace sloprobe::prober::http
