#ifndef SLOPROBE_MONITOR_DISCOVERY_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_FINDER_H_

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/text.h"
#include "monitor/discovery/api/table.h"
#include "monitor/discovery/selection.h"
#include "monitor/offer.h"

namespace sloprobe::monitor {

// One kind of discovery: it knows some objects, notes which have changed, and can say what targets
// each would be. Use it on the thread that writes its tables.
class Finder {
 public:
  virtual ~Finder() = default;

  // As Kubernetes spells it, such as "Deployment".
  virtual std::string_view kind() const = 0;
  virtual std::vector<ObjectKey> Keys() const = 0;
  // The name of the object's target, or what the names of its targets start with.
  virtual std::string NameOf(const ObjectKey& key) const {
    return key.ns + "/" + ToLower(kind()) + "/" + key.name;
  }
  // Absent if the object is gone, or is not to be tracked.
  virtual std::optional<Choice> Choose(const ObjectKey& key, const Selection& selection) const = 0;
  // For a chosen object, as if it had these annotations. An error is a mistake for somebody to
  // mend, but for Unavailable, which means that the API has yet to tell of another object.
  virtual absl::StatusOr<Offer> OfferOf(const ObjectKey& key,
                                        const config::Annotations& annotations,
                                        const Selection& selection) const = 0;

  bool has_changes() const { return !changes_.empty(); }
  std::set<ObjectKey> TakeChanges() { return std::exchange(changes_, {}); }
  void NoteChange(const ObjectKey& key) { changes_.insert(key); }
  void NoteAllChanged() {
    for (const ObjectKey& key : Keys()) NoteChange(key);
  }

 private:
  std::set<ObjectKey> changes_;
};

// A finder of the objects of one resource. Each has `metadata`, and compares equal to another that
// would give the same targets.
template <typename Object>
class TableFinder : public Finder {
 public:
  using Reader = decltype(Table<Object>::Rules::read);

  TableFinder(config::ObjectKind chosen_as, const Resource& resource, Reader read)
      : chosen_as_(chosen_as),
        table_(resource,
               {.read = std::move(read),
                .changed = [this](const ObjectKey& key, const Object* before, const Object* after) {
                  if (!before || !after || *before != *after) NoteChange(key);
                }}) {}

  std::string_view kind() const override { return table_.resource().kind; }
  std::vector<ObjectKey> Keys() const override { return table_.Keys(); }
  std::optional<Choice> Choose(const ObjectKey& key, const Selection& selection) const override {
    const auto object = table_.Find(key);
    return object ? selection.Choose(chosen_as_, key.ns, object->metadata) : std::nullopt;
  }

  Table<Object>& table() { return table_; }
  const Table<Object>& table() const { return table_; }

 private:
  const config::ObjectKind chosen_as_;
  Table<Object> table_;
};

// The offer of one target, or its error.
inline absl::StatusOr<Offer> OfferOfOne(absl::StatusOr<config::Target> target) {
  if (!target.ok()) return target.status();
  return Offer{.targets = {std::make_shared<const config::Target>(*std::move(target))}};
}

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_FINDER_H_
