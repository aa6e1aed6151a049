#include "monitor/discovery/service/service_name.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "prober/net/host_names.h"
#include "prober/net/resolv_conf.h"

namespace sloprobe::monitor {
namespace {

bool RemoveSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

}  // namespace

std::string ClusterDomain(std::string_view resolv_conf) {
  constexpr std::string_view kServices = "svc.";
  for (const std::string& domain : prober::ParseResolvConf(resolv_conf, {}).domains) {
    const std::string suffix = prober::CanonicalName(domain);
    if (suffix.starts_with(kServices)) return suffix.substr(kServices.size());
  }
  return ClusterNames().domain;
}

std::optional<ServiceName> ParseServiceName(std::string_view host, const ClusterNames& names) {
  if (IpAddress::Parse(host)) return std::nullopt;
  const std::string lower = ToLower(host);
  std::string_view name = lower;
  // A final dot turns the search list off, so only the full name can follow.
  const bool absolute = RemoveSuffix(name, ".");
  const bool full = RemoveSuffix(name, ".svc." + names.domain);
  if (absolute && !full) return std::nullopt;
  const bool certain = full || (std::ranges::count(name, '.') == 2 && RemoveSuffix(name, ".svc"));

  const std::vector<std::string_view> labels = Split(name, '.');
  if (labels.size() == 2) {
    return ServiceName{{std::string(labels[1]), std::string(labels[0])}, certain};
  }
  if (labels.size() == 1 && !certain && name != "localhost") {
    return ServiceName{{names.home_namespace, std::string(name)}, false};
  }
  return std::nullopt;
}

}  // namespace sloprobe::monitor
