#include "base/secret.h"

#include <algorithm>

#include "base/text.h"

namespace sloprobe {
namespace {

// Where the credentials of `rest` (a URL less its scheme) end, after the "@"; 0 without any.
size_t CredentialsLength(std::string_view rest) {
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?#"));
  if (const size_t at = authority.rfind('@'); at != std::string_view::npos) return at + 1;
  // In "ann:p/w@host" the password has an unescaped slash. No parser accepts that, but the error
  // message must not show it.
  const size_t colon = authority.rfind(':');
  const bool bad_port = colon != std::string_view::npos && !authority.ends_with(']') &&
                        !ParseInteger(authority.substr(colon + 1));
  const size_t at = rest.rfind('@');
  return bad_port && at != std::string_view::npos ? at + 1 : 0;
}

}  // namespace

std::string RedactUrl(std::string_view url) {
  const size_t separator = url.find("://");
  const bool has_scheme = separator < url.find_first_of("/?#@");
  std::string shown(url.substr(0, has_scheme ? separator + 3 : 0));
  url.remove_prefix(shown.size());
  url.remove_prefix(CredentialsLength(url));
  url = url.substr(0, url.find('#'));

  const size_t query = std::min(url.find('?'), url.size());
  shown += url.substr(0, query);
  if (query == url.size()) return shown;
  char joint = '?';
  for (const std::string_view parameter : Split(url.substr(query + 1), '&')) {
    const size_t equals = parameter.find('=');
    shown += std::exchange(joint, '&');
    shown += equals == std::string_view::npos ? parameter : parameter.substr(0, equals + 1);
  }
  return shown;
}

}  // namespace sloprobe
