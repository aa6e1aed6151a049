#include "exporter/server/router.h"

#include <utility>

namespace sloprobe::exporter {

void Router::Add(std::string path, Pace pace, Handler handler) {
  routes_[std::move(path)] = {.pace = pace, .handler = std::move(handler)};
}

void Router::AddDeferred(std::string path, DeferredHandler handler) {
  routes_[std::move(path)] = {.deferred = std::move(handler)};
}

const Route* Router::Find(std::string_view path) const {
  if (const auto exact = routes_.find(path); exact != routes_.end()) return &exact->second;
  const Route* best = nullptr;
  size_t best_length = 0;
  for (const auto& [pattern, route] : routes_) {
    if (!pattern.ends_with('*') || pattern.size() <= best_length) continue;
    if (!path.starts_with(std::string_view(pattern).substr(0, pattern.size() - 1))) continue;
    best = &route;
    best_length = pattern.size();
  }
  return best;
}

}  // namespace sloprobe::exporter
