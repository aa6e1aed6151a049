#include "monitor/discovery/api/table.h"

namespace sloprobe::monitor {
namespace {

Namespaces Overlap(const Namespaces& a, const Namespaces& b) {
  Namespaces both;
  for (const std::string& ns : a) {
    if (Covers(b, ns)) both.insert(ns);
  }
  for (const std::string& ns : b) {
    if (Covers(a, ns)) both.insert(ns);
  }
  return both;
}

}  // namespace

void ObjectTable::SetScope(const Namespaces& watched) {
  {
    const auto scope = scope_.Lock();
    scope->watched = watched;
    scope->listed = Overlap(scope->listed, watched);
    std::erase_if(scope->stale, [&](const std::string& ns) { return !watched.contains(ns); });
  }
  for (const ObjectKey& key : Keys()) {
    if (!Covers(watched, key.ns)) Erase(key);
  }
}

void ObjectTable::CompleteList(const std::string& ns, const std::set<ObjectKey>& listed) {
  for (const ObjectKey& key : Keys()) {
    if ((ns.empty() || key.ns == ns) && !listed.contains(key)) Erase(key);
  }
  SetStale(ns, false);
  const bool is_first = scope_.Lock()->listed.insert(ns).second;
  if (is_first && first_listed_) first_listed_();
}

void ObjectTable::SetStale(const std::string& ns, bool stale) {
  const auto scope = scope_.Lock();
  if (stale) scope->stale.insert(ns);
  if (!stale) scope->stale.erase(ns);
}

Knowledge ObjectTable::KnowledgeOf(const std::string& ns) const {
  const auto scope = scope_.Lock();
  if (!Covers(scope->watched, ns)) return Knowledge::kUnwatched;
  if (!Covers(scope->listed, ns)) return Knowledge::kUnlisted;
  return Covers(scope->stale, ns) ? Knowledge::kStale : Knowledge::kCurrent;
}

}  // namespace sloprobe::monitor
