#ifndef SLOPROBE_MONITOR_DISCOVERY_API_RESOURCE_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_RESOURCE_H_

#include <set>
#include <string>
#include <string_view>

namespace sloprobe::monitor {

// Names of namespaces, among which the empty one stands for all.
using Namespaces = std::set<std::string>;

inline bool Covers(const Namespaces& namespaces, const std::string& ns) {
  return namespaces.contains("") || namespaces.contains(ns);
}

// With no namespace beside the one that stands for all.
inline Namespaces Union(Namespaces a, const Namespaces& b) {
  a.insert(b.begin(), b.end());
  return a.contains("") ? Namespaces{""} : a;
}

// One type of Kubernetes object, and how to list it.
struct Resource {
  // Ends ready for a query parameter. The empty `ns` is all namespaces.
  std::string CollectionPath(const std::string& ns) const;

  std::string_view api;  // Such as "/apis/apps/v1".
  std::string_view plural;
  std::string_view kind;
  std::string_view filter;  // A query parameter that leaves out what is of no use.
  bool namespaced = true;
  bool is_custom = false;  // The cluster may lack it, or get it later.
  int page_size = 250;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_RESOURCE_H_
