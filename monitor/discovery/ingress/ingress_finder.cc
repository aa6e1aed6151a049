#include "monitor/discovery/ingress/ingress_finder.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>

namespace sloprobe::monitor {
namespace {

constexpr Resource kIngresses = {"/apis/networking.k8s.io/v1", "ingresses", "Ingress"};

// The empty name stands for an entry that lists no hosts, and so serves them all.
std::set<std::string> TlsHosts(JsonView spec) {
  std::set<std::string> hosts;
  for (const JsonView entry : spec["tls"].Items()) {
    const std::vector<std::string> listed = entry["hosts"].Texts();
    hosts.insert(listed.begin(), listed.end());
    if (listed.empty()) hosts.emplace();
  }
  return hosts;
}

// A wildcard in a certificate covers one label.
bool HasTls(const std::set<std::string>& tls_hosts, const std::string& host) {
  const std::string wildcard = "*" + host.substr(std::min(host.find('.'), host.size()));
  return tls_hosts.contains("") || tls_hosts.contains(host) || tls_hosts.contains(wildcard);
}

std::optional<Ingress> ReadIngress(JsonView object, const Ingress* /*before*/) {
  Ingress ingress = {.metadata = Metadata::Read(object["metadata"])};
  // cert-manager makes one of these for a minute or so, to prove a name.
  if (ingress.metadata.labels.contains("acme.cert-manager.io/http01-solver")) return std::nullopt;
  const std::set<std::string> tls_hosts = TlsHosts(object["spec"]);
  for (const JsonView rule : object["spec"]["rules"].Items()) {
    Route route = {.host = rule["host"].Text()};
    route.tls = HasTls(tls_hosts, route.host);
    const std::vector<JsonView> paths = rule["http"]["paths"].Items();
    if (paths.empty()) ingress.routes.push_back(route);
    for (const JsonView path : paths) {
      route.path = path["path"].Text();
      ingress.routes.push_back(route);
    }
  }
  return ingress;
}

}  // namespace

IngressFinder::IngressFinder()
    : TableFinder(config::ObjectKind::kIngress, kIngresses, ReadIngress) {}

absl::StatusOr<Offer> IngressFinder::OfferOf(const ObjectKey& key,
                                             const config::Annotations& annotations,
                                             const Selection& selection) const {
  return OfferRoutes(*this, key, table().Find(key)->routes, annotations, selection.config());
}

}  // namespace sloprobe::monitor
