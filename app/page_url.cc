#include "app/page_url.h"

#include <fmt/format.h>

#include "base/url.h"

namespace sloprobe::app {
namespace {

// Empty, or such as "/blackbox".
std::string NormalPath(std::string_view path) {
  return AsPathPrefix(path.substr(0, path.find_first_of("?#")));
}

}  // namespace

std::string PageUrl(const WebFlags& web, std::string_view host, std::string_view listening,
                    bool tls) {
  const AddressParts external = SplitAddress(web.external_url);
  const std::string prefix = NormalPath(web.route_prefix.value_or(""));
  if (!external.scheme.empty()) {
    const std::string path = NormalPath(external.rest);
    return fmt::format("{}://{}{}/", external.scheme, external.authority,
                       path.empty() ? prefix : path);
  }
  // A server that listens on one address cannot be reached at another.
  const auto [address, port] = SplitAuthority(listening);
  const bool everywhere = address.empty() || address == "0.0.0.0" || address == "[::]";
  return fmt::format("{}://{}:{}{}/", tls ? "https" : "http", everywhere ? host : address,
                     port.value_or(""), web.route_prefix ? prefix : NormalPath(web.external_url));
}

}  // namespace sloprobe::app
