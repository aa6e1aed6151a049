#include "monitor/discovery/httproute/httproute_finder.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "base/status.h"
#include "config/host_rules.h"

namespace sloprobe::monitor {
namespace {

constexpr std::string_view kGatewayApi = "/apis/gateway.networking.k8s.io/v1";
constexpr Resource kHttpRoutes = {
    .api = kGatewayApi, .plural = "httproutes", .kind = "HTTPRoute", .is_custom = true};
constexpr Resource kGateways = {
    .api = kGatewayApi, .plural = "gateways", .kind = "Gateway", .is_custom = true};

Gateway ReadGateway(JsonView object, const Gateway* /*before*/) {
  Gateway gateway;
  for (const JsonView listener : object["spec"]["listeners"].Items()) {
    const std::string protocol = listener["protocol"].Text();
    if (protocol != "HTTP" && protocol != "HTTPS") continue;
    gateway.listeners.push_back({listener["name"].Text(), listener["hostname"].Text(),
                                 listener["port"].Port(), protocol == "HTTPS"});
  }
  return gateway;
}

Route ReadMatch(JsonView match) {
  Route route = {.path = match["path"]["value"].Text()};
  const std::string method = match["method"].Text();
  if (match["path"]["type"].Text() == "RegularExpression") {
    route.why_unprobeable = kPathIsPattern;
  } else if (!match["headers"].Items().empty() || !match["queryParams"].Items().empty() ||
             (!method.empty() && method != "GET")) {
    route.why_unprobeable = "it matches only some headers, parameters or methods";
  }
  return route;
}

HttpRoute ReadHttpRoute(JsonView object, const HttpRoute* /*before*/) {
  const JsonView spec = object["spec"];
  HttpRoute route = {.metadata = Metadata::Read(object["metadata"]),
                     .hostnames = spec["hostnames"].Texts()};
  for (const JsonView parent : spec["parentRefs"].Items()) {
    if (parent["kind"] && parent["kind"].Text() != "Gateway") continue;
    const JsonView ns = parent["namespace"] ? parent["namespace"] : object["metadata"]["namespace"];
    route.parents.push_back(
        {{ns.Text(), parent["name"].Text()}, parent["sectionName"].Text(), parent["port"].Port()});
  }
  // With no rule or no match, it takes every path.
  if (spec["rules"].Items().empty()) route.matches.emplace_back();
  for (const JsonView rule : spec["rules"].Items()) {
    if (rule["matches"].Items().empty()) route.matches.emplace_back();
    for (const JsonView match : rule["matches"].Items()) route.matches.push_back(ReadMatch(match));
  }
  return route;
}

// The hosts that both the route and the listener take, each as the narrower of the two names it.
std::vector<std::string> SharedHosts(const HttpRoute& route, const std::string& listener) {
  if (route.hostnames.empty()) return {listener};
  std::vector<std::string> hosts;
  for (const std::string& host : route.hostnames) {
    if (listener.empty() || config::HostMatches(listener, host)) {
      hosts.push_back(host);
    } else if (config::HostMatches(host, listener)) {
      hosts.push_back(listener);
    }
  }
  return hosts;
}

}  // namespace

HttpRouteFinder::HttpRouteFinder()
    : TableFinder(config::ObjectKind::kHttpRoute, kHttpRoutes, ReadHttpRoute),
      gateways_(kGateways, {.read = ReadGateway,
                            .changed = [this](const ObjectKey& key, auto* before, auto* after) {
                              // A first list is followed by one pass over all the routes.
                              if (gateways_.KnowledgeOf(key.ns) == Knowledge::kUnlisted) return;
                              if (!before || !after || *before != *after) NoteRoutesOf(key);
                            }}) {
  gateways_.WhenFirstListed([this] { NoteAllChanged(); });
}

void HttpRouteFinder::NoteRoutesOf(const ObjectKey& gateway) {
  for (const ObjectKey& key : Keys()) {
    const auto route = table().Find(key);
    if (std::ranges::count(route->parents, gateway, &HttpRoute::Parent::gateway) > 0)
      NoteChange(key);
  }
}

absl::StatusOr<Offer> HttpRouteFinder::OfferOf(const ObjectKey& key,
                                               const config::Annotations& annotations,
                                               const Selection& selection) const {
  const auto route = table().Find(key);
  if (route->parents.empty()) return Offer{.skipped = {{NameOf(key), "it names no Gateway"}}};
  const absl::StatusOr<std::vector<Gateway::Listener>> listeners = ListenersOf(*route);
  if (!listeners.ok()) return listeners.status();

  std::map<std::string, const Gateway::Listener*> best;
  for (const Gateway::Listener& listener : *listeners) {
    for (const std::string& host : SharedHosts(*route, listener.hostname)) {
      const Gateway::Listener*& chosen = best[host];
      if (chosen == nullptr || (listener.tls && !chosen->tls)) chosen = &listener;
    }
  }
  if (best.empty()) return Invalid("no listener of its Gateway takes any of its hostnames");
  std::vector<Route> routes;
  for (const auto& [host, listener] : best) {
    for (const Route& match : route->matches) {
      routes.push_back({host, listener->port, listener->tls, match.path, match.why_unprobeable});
    }
  }
  return OfferRoutes(*this, key, routes, annotations, selection.config());
}

absl::StatusOr<std::vector<Gateway::Listener>> HttpRouteFinder::ListenersOf(
    const HttpRoute& route) const {
  std::vector<Gateway::Listener> listeners;
  absl::Status why_none;
  for (const HttpRoute::Parent& parent : route.parents) {
    const std::string name = Quote(parent.gateway.ToString());
    const Knowledge knowledge = gateways_.KnowledgeOf(parent.gateway.ns);
    if (knowledge == Knowledge::kUnlisted) return absl::UnavailableError("");
    const auto gateway = gateways_.Find(parent.gateway);
    if (knowledge == Knowledge::kUnwatched) {
      why_none = Invalid("its Gateway {} is outside kubernetes.namespaces", name);
    } else if (!gateway) {
      why_none = Invalid("its Gateway {} does not exist", name);
    } else {
      why_none = Invalid("its Gateway {} has no HTTP or HTTPS listener for it", name);
      std::ranges::copy_if(gateway->listeners, std::back_inserter(listeners), [&](const auto& one) {
        return (parent.listener.empty() || parent.listener == one.name) &&
               (parent.port == 0 || parent.port == one.port);
      });
    }
  }
  if (listeners.empty()) return why_none;
  return listeners;
}

}  // namespace sloprobe::monitor
