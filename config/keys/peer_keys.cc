#include "config/keys/peer_keys.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/ip_address.h"
#include "base/secret.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "config/keys/client_keys.h"

namespace sloprobe::config {
namespace {

absl::StatusOr<PeerSettings::Name> ParsePeerName(std::string_view text) {
  if (!SchemeOf(text).empty()) return Invalid("takes NAME:PORT; give the scheme under `scheme`");
  const auto [written_host, written_port] = SplitAuthority(text);
  PeerSettings::Name name = {ToLower(HostOfAuthority(written_host))};
  const std::optional<uint16_t> port = written_port ? ParsePortNumber(*written_port) : name.port;
  if (!port || (!IsAsciiHostName(name.host) && !IpAddress::Parse(name.host))) {
    return Invalid("{} is not a name with a port, such as sloprobe-pods.monitoring.svc:9115",
                   Quote(RedactUrl(text)));
  }
  name.port = *port;
  return name;
}

}  // namespace

std::optional<PeerSettings> ReadPeers(const yaml::Value& value) {
  if (!value) return std::nullopt;
  yaml::Fields fields(value);
  PeerSettings peers = {.client = ReadHttpClient(fields)};
  const yaml::Value addresses = fields["addresses"].Required("[sloprobe-pods.monitoring.svc:9115]");
  const std::vector<yaml::Value> items = addresses.Items();
  if (addresses && items.empty()) addresses.Error("is empty; name the peers, or remove `peers`");
  for (const yaml::Value& item : items) {
    if (auto name = item.Parsed(ParsePeerName)) peers.names.push_back(*std::move(name));
  }
  if (fields["scheme"].Choice({"http", "https"}, 0) == 1) {
    peers.scheme = "https";
  } else if (fields["tls_config"]) {
    fields["tls_config"].Error("has no use without `scheme: https`");
  }
  if (peers.client.oauth2)
    fields["oauth2"].Error("is not what sloprobe's server asks for; use basic_auth");
  return peers;
}

}  // namespace sloprobe::config
