#include "monitor/discovery/request_annotations.h"

#include <algorithm>

#include "base/status.h"
#include "base/text.h"
#include "config/target_rules.h"

namespace sloprobe::monitor {

absl::StatusOr<std::optional<bool>> AnnotatedTls(const config::Annotations& annotations) {
  const std::string scheme = ToLower(config::AnnotationValue(annotations, "scheme"));
  if (scheme.empty()) return std::optional<bool>();
  if (scheme == "http" || scheme == "https") return std::optional(scheme == "https");
  return Invalid("sloprobe.io/scheme: {} is neither http nor https", Quote(scheme));
}

absl::StatusOr<std::string> AnnotatedPath(const config::Annotations& annotations) {
  std::string path = config::AnnotationValue(annotations, "path");
  const bool plain = std::ranges::all_of(
      path, [](char c) { return c > ' ' && c <= '~' && c != '\\' && c != '#'; });
  if (path.empty() || (path.front() == '/' && plain)) return path;
  return Invalid(
      "sloprobe.io/path: {} must start with / and be percent-encoded, as /healthz?full=1 is",
      Quote(path));
}

std::string UrlFor(const config::Module& module, const Address& address) {
  const auto& [host, port, tls, path] = address;
  const std::string_view prober = config::ProberName(module);
  if (prober == "icmp") return host;
  if (prober != "http" && prober != "websocket") {
    const std::string_view usual_port = tls ? "443" : "80";
    return fmt::format("{}:{}", host, port.empty() ? usual_port : port);
  }
  return fmt::format("{}{}://{}{}{}{}", prober == "http" ? "http" : "ws", tls ? "s" : "", host,
                     port.empty() ? "" : ":", port, path.empty() ? "/" : path);
}

}  // namespace sloprobe::monitor
