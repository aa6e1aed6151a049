#include "monitor/discovery/route_targets.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/status.h"
#include "base/url.h"
#include "config/address.h"

namespace sloprobe::monitor {
namespace {

// Empty if a request can be made for it.
std::string WhySkipped(const Route& route) {
  if (route.host.empty()) return "it names no host";
  if (!IsAsciiHostName(route.host)) return "its host is a wildcard";
  if (!route.why_unprobeable.empty()) return route.why_unprobeable;
  const bool is_pattern = route.path.find_first_of("*+()[]{}^$|?#\\") != std::string::npos;
  if (is_pattern || !route.path.starts_with('/')) {
    return kPathIsPattern;
  }
  return "";
}

// By the end of their targets' names. Of several with one name, the best for a probe stands.
std::map<std::string, Route> RoutesByName(const std::vector<Route>& routes,
                                          const std::string& annotated_path) {
  const auto merit = [](const Route& route) {
    return std::pair(WhySkipped(route).empty(), route.tls);
  };
  std::map<std::string, Route> named;
  for (Route route : routes) {
    if (!annotated_path.empty()) route.why_unprobeable.clear();
    if (!annotated_path.empty() || route.path.empty()) route.path = "/";
    std::string name = route.host.empty() ? "*" : route.host;
    name +=
        annotated_path.empty() ? route.path : annotated_path.substr(0, annotated_path.find('?'));
    const auto [known, is_new] = named.try_emplace(std::move(name), route);
    if (!is_new && merit(route) > merit(known->second)) known->second = std::move(route);
  }
  return named;
}

}  // namespace

absl::StatusOr<Offer> OfferRoutes(const Finder& finder, const ObjectKey& key,
                                  const std::vector<Route>& routes,
                                  const config::Annotations& annotations,
                                  const config::Config& config) {
  absl::Status names = config::CheckAnnotationNames(annotations, {"path", "scheme", "module"});
  if (!names.ok()) return names;
  const auto module = config::ListedModule(config, config::AnnotationValue(annotations, "module"));
  if (!module.ok()) return module.status();
  const absl::StatusOr<std::optional<bool>> tls = AnnotatedTls(annotations);
  if (!tls.ok()) return tls.status();
  const absl::StatusOr<std::string> path = AnnotatedPath(annotations);
  if (!path.ok()) return path.status();

  Offer offer;
  if (routes.empty()) offer.skipped.push_back({finder.NameOf(key), "it names no host"});
  for (const auto& [suffix, route] : RoutesByName(routes, *path)) {
    const std::string name = finder.NameOf(key) + "/" + suffix;
    const bool secure = tls->value_or(route.tls);
    const bool own_port =
        route.port != 0 && secure == route.tls && route.port != (secure ? 443 : 80);
    const std::string url =
        UrlFor(**module, {route.host, own_port ? std::to_string(route.port) : "", secure,
                          path->empty() ? route.path : *path});
    std::string why = WhySkipped(route);
    if (why.empty()) why = Message(config::CheckTargetAddress(url, **module));
    if (!why.empty()) {
      offer.skipped.push_back({name, std::move(why)});
      continue;
    }
    absl::StatusOr<config::Target> target = config::MakeDiscoveredTarget(
        config,
        {.ns = key.ns,
         .name = name,
         .url = url,
         .module = *module,
         .labels = {{"target_namespace", key.ns}, {"target_" + ToLower(finder.kind()), key.name}},
         .cluster = {.tenant_chose_host = true}},
        annotations);
    if (!target.ok()) return target.status();
    offer.targets.push_back(std::make_shared<const config::Target>(*std::move(target)));
  }
  return offer;
}

}  // namespace sloprobe::monitor
