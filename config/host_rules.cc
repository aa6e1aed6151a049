#include "config/host_rules.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "base/text.h"

namespace sloprobe::config {
namespace {

std::string_view WithoutFinalDot(std::string_view name) {
  return name.ends_with('.') ? name.substr(0, name.size() - 1) : name;
}

std::optional<IpAddress> AddressLiteral(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return IpAddress::Parse(WithoutFinalDot(host.substr(0, host.find('%'))));
}

// Whether a resolver might read the host as an address: "2852039166", "0xa9.254.0251.254".
bool EndsInNumber(std::string_view host) {
  host = WithoutFinalDot(host);
  const std::string label = ToLower(host.substr(host.rfind('.') + 1));
  return label.starts_with("0x") || label.find_first_not_of("0123456789") == std::string::npos;
}

bool ListHolds(const HostList& list, std::string_view host, const IpAddress* address) {
  const auto has_name = [&](const std::string& pattern) { return HostMatches(pattern, host); };
  const auto has_address = [&](const IpRange& range) { return range.Contains(*address); };
  return std::ranges::any_of(list.names, has_name) ||
         (address != nullptr && std::ranges::any_of(list.ranges, has_address));
}

}  // namespace

bool HostMatches(std::string_view pattern, std::string_view host) {
  pattern = WithoutFinalDot(pattern);
  host = WithoutFinalDot(host);
  if (!pattern.starts_with("*.")) return EqualsIgnoreCase(pattern, host);
  const std::string_view suffix = pattern.substr(1);
  return host.size() > suffix.size() &&
         EqualsIgnoreCase(host.substr(host.size() - suffix.size()), suffix);
}

HostList CloudMetadataHosts() {
  HostList list = {.names = {"metadata.google.internal", "metadata.goog"}};
  for (const std::string_view address : {
           "169.254.169.254",  // Nearly every cloud.
           "169.254.170.2",    // Amazon ECS.
           "169.254.170.23",   // Amazon EKS Pod Identity.
           "fd00:ec2::23",     // The same.
           "fd00:ec2::254",    // Amazon EC2.
           "fd20:ce::254",     // Google Compute Engine.
           "168.63.129.16",    // Azure.
           "100.100.100.200",  // Alibaba Cloud.
       }) {
    list.ranges.push_back(*IpRange::Parse(address));
  }
  return list;
}

bool HostRules::Permits(std::string_view host, const IpAddress* address) const {
  const std::optional<IpAddress> literal = address == nullptr ? AddressLiteral(host) : std::nullopt;
  if (literal) address = &*literal;
  // The proxy could read it as any address, a denied one included.
  if (address == nullptr && !deny.ranges.empty() && EndsInNumber(host)) return false;
  // A connection to 0.0.0.0 or :: goes to loopback.
  if (address != nullptr && std::ranges::all_of(address->bytes(), std::logical_not())) {
    const IpAddress loopback = *IpAddress::Parse(address->is_v4() ? "127.0.0.1" : "::1");
    if (ListHolds(deny, host, &loopback)) return false;
  }
  return !ListHolds(deny, host, address) && (allow.empty() || ListHolds(allow, host, address));
}

}  // namespace sloprobe::config
