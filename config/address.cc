#include "config/address.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "absl/strings/ascii.h"
#include "base/ip_address.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"

namespace sloprobe::config {
namespace {

constexpr size_t kLongestUrl = 8192;
constexpr size_t kLongestHost = 254;

struct AddressForm {
  enum class Port { kOptional, kRequired, kNone };

  std::initializer_list<std::string_view> schemes;  // "" allows none. Errors advise the first.
  Port port = Port::kOptional;
  bool is_url = false;  // Whether credentials and a path are allowed.
  bool bare_ip6 = false;
};

bool IsBareIp6(std::string_view host) {
  return host.find(':') != std::string_view::npos &&
         IpAddress::Parse(host.substr(0, host.find('%'))).has_value();
}

// The parser of URLs lets these pass. It would decode a "%", and take a final colon for no port.
bool IsDoubtfulName(std::string_view name) {
  return name.size() > kLongestHost || name.starts_with('.') ||
         name.find("..") != std::string_view::npos ||
         name.find_first_of("%:") != std::string_view::npos;
}

// Each of these returns what is wrong, or nothing.
std::string_view HostFault(std::string_view host) {
  if (host.empty()) return "has no host";
  // An international name loads even if it has no xn-- form. Its probes say so, and it may be only
  // a link or a pattern.
  std::string url = fmt::format("http://{}", host);
  std::ranges::replace_if(url, std::not_fn(absl::ascii_isascii), 'x');
  const bool parses = Url::Parse(url).ok();
  if (!host.starts_with('[')) {
    return parses && !IsDoubtfulName(host) ? "" : "has a malformed host name";
  }
  if (parses && host.ends_with(']')) return "";
  return host.find('%') == std::string_view::npos ? "has a malformed IPv6 address"
                                                  : "has an IPv6 zone, which is not supported";
}

std::string_view PortFault(std::optional<std::string_view> port, AddressForm::Port rule) {
  if (!port) return rule == AddressForm::Port::kRequired ? "needs a port, such as db.svc:5432" : "";
  if (rule == AddressForm::Port::kNone) return "must not have a port";
  return ParsePortNumber(*port) ? "" : "needs a port from 1 to 65535 after the colon";
}

std::string_view AuthorityFault(std::string_view authority, const AddressForm& form) {
  if (IsBareIp6(authority)) {
    return form.bare_ip6 ? HostFault(fmt::format("[{}]", authority))
                         : "needs brackets around the IPv6 address, such as [::1]:80";
  }
  const auto [host, port] = SplitAuthority(authority);
  if (const std::string_view fault = HostFault(host); !fault.empty()) return fault;
  // The other probers look a name up as it is written.
  if (!form.is_url && !std::ranges::all_of(host, absl::ascii_isascii)) {
    return "needs its host name in ASCII, such as xn--bcher-kva.example";
  }
  return PortFault(port, form.port);
}

// A space in the path of a whole URL is escaped. Any other may lie between two targets.
bool HasDoubtfulSpace(std::string_view url, const AddressForm& form) {
  const size_t space = url.find(' ');
  if (space == std::string_view::npos) return false;
  const AddressParts before = SplitAddress(url.substr(0, space));
  return !form.is_url || before.scheme.empty() || before.rest.find('/') == std::string_view::npos ||
         url.find("://", space) != std::string_view::npos;
}

bool IsOnlyAuthority(const AddressParts& parts) {
  return parts.credentials.empty() &&
         (parts.rest.empty() || (parts.rest == "/" && !parts.scheme.empty()));
}

std::string AddressFault(std::string_view url, const AddressForm& form) {
  if (!IsPrintable(url)) return "holds a control character or is not UTF-8";
  if (HasDoubtfulSpace(url, form)) return "holds a space; write it as %20";
  const AddressParts parts = SplitAddress(url);
  if (std::ranges::count(form.schemes, parts.scheme) == 0) {
    if (form.schemes.begin()->empty()) return "must not have a scheme";
    std::vector<std::string_view> advised(form.schemes);
    std::erase(advised, "");
    return fmt::format("must start with {}://", fmt::join(advised, ":// or "));
  }
  if (!form.is_url && !IsOnlyAuthority(parts)) return "must be only a host and port";
  return std::string(AuthorityFault(parts.authority, form));
}

absl::Status CheckForm(std::string_view url, const AddressForm& form) {
  if (url.size() > kLongestUrl) return Invalid("is longer than {} bytes", kLongestUrl);
  const std::string fault = AddressFault(url, form);
  return fault.empty() ? absl::OkStatus() : Invalid("{} {}", Quote(RedactUrl(url)), fault);
}

absl::Status CheckAddressFor(std::string_view url, const HttpProbe& /*probe*/) {
  return CheckForm(url, {.schemes = {"http", "https", ""}, .is_url = true});
}

absl::Status CheckAddressFor(std::string_view url, const JourneyProbe& /*probe*/) {
  return CheckAddressFor(url, HttpProbe());
}

absl::Status CheckAddressFor(std::string_view url, const TcpProbe& probe) {
  if (SchemeOf(url) == "tls" && !probe.dialogue.tls) return Invalid("tls:// needs tls: true");
  return CheckForm(url, {.schemes = {"tcp", "tls", ""}, .port = AddressForm::Port::kRequired});
}

absl::Status CheckAddressFor(std::string_view url, const UnixProbe& /*probe*/) {
  if (IsPrintable(url) && SchemeOf(url).empty()) return absl::OkStatus();
  return Invalid("{} is not the path of a socket", Quote(RedactUrl(url)));
}

absl::Status CheckAddressFor(std::string_view url, const DnsProbe& /*probe*/) {
  return CheckForm(url, {.schemes = {""}, .bare_ip6 = true});
}

absl::Status CheckAddressFor(std::string_view url, const IcmpProbe& /*probe*/) {
  return CheckForm(url,
                   {.schemes = {"icmp", ""}, .port = AddressForm::Port::kNone, .bare_ip6 = true});
}

absl::Status CheckAddressFor(std::string_view url, const GrpcProbe& probe) {
  if (SchemeOf(url) == "grpcs" && !probe.tls) return Invalid("grpcs:// needs tls: true");
  return CheckForm(url, {.schemes = {"grpc", "grpcs", "http", "https", ""}});
}

absl::Status CheckAddressFor(std::string_view url, const WebsocketProbe& /*probe*/) {
  return CheckUrl(url, {"ws", "wss"});
}

absl::Status CheckAddressFor(std::string_view /*url*/, std::monostate /*probe*/) {
  return Invalid("there is no prober");
}

}  // namespace

bool IsPrintable(std::string_view text) {
  return std::ranges::none_of(text, absl::ascii_iscntrl) &&
         FindInvalidUtf8(text) == std::string_view::npos;
}

absl::Status CheckUrl(std::string_view url, std::initializer_list<std::string_view> schemes) {
  return CheckForm(url, {.schemes = schemes, .is_url = true});
}

absl::Status CheckTargetAddress(std::string_view url, const Module& module) {
  const absl::Status status =
      std::visit([url](const auto& probe) { return CheckAddressFor(url, probe); }, module.probe);
  return status.ok() ? status : Invalid("{} (for module {})", Message(status), Quote(module.name));
}

absl::Status CheckAuthority(std::string_view authority) {
  return CheckForm(authority, {.schemes = {""}, .bare_ip6 = true});
}

absl::Status CheckHostPattern(std::string_view pattern) {
  const std::string_view name = pattern.substr(pattern.starts_with("*.") ? 2 : 0);
  const bool only_host = SplitAddress(name).authority == name && !name.starts_with('[');
  if ((only_host && HostFault(name).empty()) || IsBareIp6(pattern)) return absl::OkStatus();
  return Invalid("{} is not a host; write api.example.com or *.example.com, with no scheme or port",
                 Quote(RedactUrl(pattern)));
}

}  // namespace sloprobe::config
