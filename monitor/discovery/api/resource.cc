#include "monitor/discovery/api/resource.h"

#include <fmt/format.h>

#include "base/text.h"

namespace sloprobe::monitor {

std::string Resource::CollectionPath(const std::string& ns) const {
  return fmt::format("{}{}/{}?{}{}", api, ns.empty() ? "" : "/namespaces/" + PercentEncode(ns),
                     plural, filter, filter.empty() ? "" : "&");
}

}  // namespace sloprobe::monitor
