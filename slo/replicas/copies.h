#ifndef SLOPROBE_SLO_REPLICAS_COPIES_H_
#define SLOPROBE_SLO_REPLICAS_COPIES_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "slo/declarations.h"
#include "slo/history.h"
#include "slo/maintenance_window.h"
#include "slo/record.h"
#include "slo/series_registry.h"

namespace sloprobe::slo {

// Several stores can each hold a copy of one name's history: replicas, regions, and a shard that
// the name has left. A reader first takes their catalog, and then asks for the parts that it needs.

// What could not be asked.
struct Absences {
  void Add(const Absences& other);
  // While a shard is missing, what looks like a mistake may only be out of reach: Unavailable.
  absl::Status Excusing(const absl::Status& mistake) const;

  std::set<std::string> missing;  // Peers, shards and servers.
  bool complete = true;           // Whether only replicas are among them.
};

struct CatalogEntry {
  static CatalogEntry Of(const History& history, bool tracked);
  bool tracked = false;  // Whether a running server probes it.
  Extent extent;         // Of its main SLO.
  Rules rules;
  std::string former_name;
  WallTime renamed_at;
  bool removed = false;  // By the word of every store.
};

// Which histories there are, and the maintenance that bears on them. Adding is independent of
// order, but for the rules of an untracked name whose newest copy was only imported.
struct Catalog {
  void Add(const std::string& name, CatalogEntry entry);
  void Add(Catalog other);
  // Drops each name whose history has gone on under a new name in another store.
  void DropFormerNames();

  // The names of the SLOs that one on requests is split into, if it is.
  std::vector<std::string> ValuesOf(const std::string& request_slo) const;

  std::map<std::string, CatalogEntry, std::less<>> entries;
  std::vector<MaintenanceWindow> configured;  // Those of running servers.
  SharedDeclarations declarations = Declarations::None();
  bool lacks_targets = false;  // Whether a server may be tracking fewer than it should.
};

struct CopyRequest {
  std::string name;
  Reach reach;
  // Without it, durations may come by the day where that changes no percentile.
  bool keeps_hours = false;
};

struct HistoryCopy {
  std::string origin;  // Names its store, so that one which is reached twice counts once.
  bool tracked = false;
  History history;
};

// One store, or something that speaks for several.
class CopySource {
 public:
  virtual ~CopySource() = default;

  // With no names, of all. The name of a request SLO brings those that it is split into.
  virtual absl::StatusOr<Catalog> ReadCatalog(std::span<const std::string> names) = 0;
  // In no order. A store that lacks a name gives nothing for it.
  virtual absl::StatusOr<std::vector<HistoryCopy>> ReadCopies(
      std::span<const CopyRequest> requests) = 0;

  // How many requests are best made at once.
  virtual size_t batch_size() const { return 1; }
  // Of all that has been read so far.
  virtual Absences absences() const { return {}; }
  // Whether the store that would have `name` has answered.
  virtual bool Reaches(std::string_view /*name*/) const { return absences().complete; }
};

// The histories of one registry, which it borrows.
class RegistryCopies final : public CopySource {
 public:
  RegistryCopies(const SeriesRegistry& registry, std::string origin)
      : registry_(registry), origin_(std::move(origin)) {}

  absl::StatusOr<Catalog> ReadCatalog(std::span<const std::string> names) override;
  absl::StatusOr<std::vector<HistoryCopy>> ReadCopies(
      std::span<const CopyRequest> requests) override;

 private:
  const SeriesRegistry& registry_;
  std::string origin_;
};

// Several sources as one.
class JoinedCopies final : public CopySource {
 public:
  void Add(std::unique_ptr<CopySource> source) { sources_.push_back(std::move(source)); }

  absl::StatusOr<Catalog> ReadCatalog(std::span<const std::string> names) override;
  absl::StatusOr<std::vector<HistoryCopy>> ReadCopies(
      std::span<const CopyRequest> requests) override;
  size_t batch_size() const override;
  Absences absences() const override;

 private:
  std::vector<std::unique_ptr<CopySource>> sources_;
};

using CopiesByName = std::map<std::string, std::vector<HistoryCopy>, std::less<>>;

// Each name has one copy for each origin: first those that are tracked, else the newest.
CopiesByName SortCopies(std::vector<HistoryCopy> copies);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_COPIES_H_
