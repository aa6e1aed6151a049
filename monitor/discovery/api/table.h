#ifndef SLOPROBE_MONITOR_DISCOVERY_API_TABLE_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_TABLE_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/guarded.h"
#include "config/cluster_terms.h"
#include "monitor/discovery/api/json_view.h"
#include "monitor/discovery/api/resource.h"

namespace sloprobe::monitor {

using config::ObjectKey;

// How far a table can be trusted for one namespace.
enum class Knowledge { kUnwatched, kUnlisted, kStale, kCurrent };

// What the API last told of one resource, as a ResourceWatch sees it. One thread writes, and any
// may read.
class ObjectTable {
 public:
  explicit ObjectTable(const Resource& resource) : resource_(resource) {}
  virtual ~ObjectTable() = default;

  virtual void Put(const ObjectKey& key, JsonView object) = 0;
  virtual void Erase(const ObjectKey& key) = 0;
  virtual std::vector<ObjectKey> Keys() const = 0;

  // Forgets what lies outside `watched`, and nothing else.
  void SetScope(const Namespaces& watched);
  // Ends a listing of `ns`, whose objects have been Put: erases those that it did not have.
  void CompleteList(const std::string& ns, const std::set<ObjectKey>& listed);
  // Whether the watch of `ns` is failing.
  void SetStale(const std::string& ns, bool stale);
  // Has `callback` run when a namespace has been listed for the first time.
  void WhenFirstListed(std::function<void()> callback) { first_listed_ = std::move(callback); }

  Knowledge KnowledgeOf(const std::string& ns) const;
  const Resource& resource() const { return resource_; }

 private:
  struct Scope {
    Namespaces watched;
    Namespaces listed;
    Namespaces stale;
  };

  const Resource resource_;
  Guarded<Scope> scope_;
  std::function<void()> first_listed_;
};

// Keeps each object as the few fields that sloprobe uses.
template <typename Object>
class Table final : public ObjectTable {
 public:
  using Pointer = std::shared_ptr<const Object>;

  struct Rules {
    // `before` is null for a new object. Gives nothing for one that is of no use.
    std::function<std::optional<Object>(JsonView object, const Object* before)> read;
    // The name by which Group finds it, if that is not empty. May be null.
    std::string Object::* group = nullptr;
    // Either object may be null. It runs with no lock held. May be null.
    std::function<void(const ObjectKey&, const Object* before, const Object* after)> changed;
  };

  Table(const Resource& resource, Rules rules) : ObjectTable(resource), rules_(std::move(rules)) {}

  void Put(const ObjectKey& key, JsonView object) override {
    const Pointer before = Find(key);
    std::optional<Object> read = rules_.read(object, before.get());
    Replace(key, before, read ? std::make_shared<const Object>(*std::move(read)) : nullptr);
  }

  void Erase(const ObjectKey& key) override { Replace(key, Find(key), nullptr); }

  std::vector<ObjectKey> Keys() const override {
    const auto contents = contents_.Lock();
    std::vector<ObjectKey> keys;
    keys.reserve(contents->objects.size());
    for (const auto& [key, object] : contents->objects) keys.push_back(key);
    return keys;
  }

  // Null if there is none.
  Pointer Find(const ObjectKey& key) const {
    const auto contents = contents_.Lock();
    const auto found = contents->objects.find(key);
    return found == contents->objects.end() ? nullptr : found->second;
  }

  // The objects of one namespace and group, in the order of their names.
  std::vector<Pointer> Group(const ObjectKey& group) const {
    std::vector<Pointer> members;
    const auto contents = contents_.Lock();
    if (const auto found = contents->groups.find(group); found != contents->groups.end()) {
      members.reserve(found->second.size());
      for (const auto& [name, object] : found->second) members.push_back(object);
    }
    return members;
  }

 private:
  struct Contents {
    std::map<ObjectKey, Pointer> objects;
    std::map<ObjectKey, std::map<std::string, Pointer>> groups;
  };

  std::optional<ObjectKey> GroupOf(const ObjectKey& key, const Pointer& object) const {
    if (!object || !rules_.group || ((*object).*rules_.group).empty()) return std::nullopt;
    return ObjectKey{key.ns, (*object).*rules_.group};
  }

  void Replace(const ObjectKey& key, const Pointer& before, const Pointer& after) {
    if (!before && !after) return;
    {
      const auto contents = contents_.Lock();
      if (const std::optional<ObjectKey> group = GroupOf(key, before)) {
        const auto members = contents->groups.find(*group);
        members->second.erase(key.name);
        if (members->second.empty()) contents->groups.erase(members);
      }
      if (const auto group = GroupOf(key, after)) contents->groups[*group][key.name] = after;
      if (after) contents->objects[key] = after;
      if (!after) contents->objects.erase(key);
    }
    if (rules_.changed) rules_.changed(key, before.get(), after.get());
  }

  const Rules rules_;
  Guarded<Contents> contents_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_TABLE_H_
