#ifndef SLOPROBE_SLO_DERIVED_DERIVED_COPIES_H_
#define SLOPROBE_SLO_DERIVED_DERIVED_COPIES_H_

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "slo/derived/deriver.h"
#include "slo/derived/lineage.h"
#include "slo/derived/parent_past.h"
#include "slo/replicas/copies.h"
#include "slo/replicas/rulebook.h"

namespace sloprobe::slo {

// A source with what no store holds: it has the composites, and its targets know when they were
// blocked. Reports, gates and suggestions read through it, and so need know of neither.
class DerivedCopies final : public CopySource {
 public:
  struct Options {
    Quorum quorum = Quorum::kAny;
    WallTime now;
    // Where members and parents are looked for, if that is further than the source reaches. It is
    // called only if there are any.
    std::function<CopySource&()> wider;
    // Shards that no source stands for. They are missed only if something may be there.
    Absences unread;
  };

  // It borrows the source.
  DerivedCopies(CopySource& source, Rulebook rulebook, Options options)
      : source_(source), rulebook_(std::move(rulebook)), options_(std::move(options)) {}

  // Ask for copies only of names that a catalog has had.
  absl::StatusOr<Catalog> ReadCatalog(std::span<const std::string> names) override;
  absl::StatusOr<std::vector<HistoryCopy>> ReadCopies(
      std::span<const CopyRequest> requests) override;
  size_t batch_size() const override { return source_.batch_size(); }
  Absences absences() const override;

 private:
  // Null if it has no link. The first call reads the catalog of all names.
  absl::StatusOr<const Relative*> FindRelative(const std::string& name);
  DerivationBasis basis() const {
    return {*relatives_, declarations_, options_.quorum, options_.now};
  }
  absl::StatusOr<HistoryCopy> Derive(const CopyRequest& request);
  absl::Status Block(History& history);

  CopySource& source_;
  Rulebook rulebook_;
  const Options options_;
  std::set<std::string> composites_;
  CopySource* relatives_ = nullptr;  // Null until the lineage has been read.
  Lineage lineage_;
  SharedDeclarations declarations_;
  bool misses_unread_ = false;
  std::map<const Relative*, ParentPast> parents_;
  std::map<BlockageKey, Blocking> blockings_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DERIVED_DERIVED_COPIES_H_
