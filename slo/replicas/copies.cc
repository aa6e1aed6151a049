#include "slo/replicas/copies.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status.h"
#include "slo/store/rules_codec.h"

namespace sloprobe::slo {
namespace {

// The lower, the more its word counts. Those that are tracked take turns at being the newest.
auto PrecedenceOf(bool tracked, const Extent& extent) {
  return std::pair(!tracked, tracked ? Millis(0) : -extent.last.from.time_since_epoch());
}

// Between equals the stricter objective counts, and then the bytes, which need only be steady.
bool HasBetterRules(const CatalogEntry& a, const CatalogEntry& b) {
  const auto rank = [](const CatalogEntry& entry) {
    return std::tuple(!entry.rules.configured(), PrecedenceOf(entry.tracked, entry.extent),
                      -entry.rules.policy->objective.parts_per_billion, EncodeRules(entry.rules));
  };
  return rank(a) < rank(b);
}

}  // namespace

void Absences::Add(const Absences& other) {
  missing.insert(other.missing.begin(), other.missing.end());
  complete &= other.complete;
}

absl::Status Absences::Excusing(const absl::Status& mistake) const {
  if (complete || mistake.ok()) return mistake;
  return absl::UnavailableError(fmt::format("{} cannot be reached, and among the rest {}",
                                            fmt::join(missing, ", "), Message(mistake)));
}

CatalogEntry CatalogEntry::Of(const History& history, bool tracked) {
  StoredState state = history.state();
  return {tracked,          history.extent(),
          history.rules(),  std::move(state.former_name),
          state.renamed_at, state.presence.gone_since.has_value()};
}

void Catalog::Add(const std::string& name, CatalogEntry entry) {
  const auto [place, is_new] = entries.try_emplace(name, entry);
  if (is_new) return;
  CatalogEntry& known = place->second;
  if (HasBetterRules(entry, known)) known.rules = std::move(entry.rules);
  known.tracked |= entry.tracked;
  known.removed &= entry.removed;
  known.extent.Include(entry.extent);
  if (std::tie(entry.renamed_at, entry.former_name) >
      std::tie(known.renamed_at, known.former_name)) {
    known.former_name = std::move(entry.former_name);
    known.renamed_at = entry.renamed_at;
  }
}

void Catalog::Add(Catalog other) {
  for (auto& [name, entry] : other.entries) Add(name, std::move(entry));
  for (MaintenanceWindow& window : other.configured) {
    if (std::ranges::count(configured, window) == 0) configured.push_back(std::move(window));
  }
  if (declarations->digest() != other.declarations->digest()) {
    declarations = declarations->Beside(*other.declarations);
  }
  lacks_targets |= other.lacks_targets;
}

std::vector<std::string> Catalog::ValuesOf(const std::string& request_slo) const {
  std::vector<std::string> values;
  const std::string prefix = request_slo + '/';
  WallTime newest = kAllTime.from;
  for (auto entry = entries.lower_bound(prefix);
       entry != entries.end() && entry->first.starts_with(prefix); ++entry) {
    if (entry->second.rules.request_slo != request_slo) continue;
    values.push_back(entry->first);
    newest = std::max(newest, entry->second.extent.last.to);
  }
  // It has been counted since under its own name, so it is split no more.
  const auto whole = entries.find(request_slo);
  if (whole != entries.end() && !whole->second.extent.empty() &&
      whole->second.extent.last.to >= newest)
    return {};
  return values;
}

void Catalog::DropFormerNames() {
  std::vector<std::string> dropped;
  for (const auto& [name, heir] : entries) {
    const auto former = entries.find(heir.former_name);
    if (former == entries.end() || former->second.tracked) continue;
    // The old name is probed a little longer while a rename rolls out. After that it is in use
    // again.
    if (!IsLongGap(Instant(heir.renamed_at), former->second.extent.last.from)) {
      dropped.push_back(former->first);
    }
  }
  for (const std::string& name : dropped) entries.erase(name);
}

absl::StatusOr<Catalog> RegistryCopies::ReadCatalog(std::span<const std::string> names) {
  Catalog catalog = {.declarations = registry_.declarations()};
  std::vector<std::string> all(names.begin(), names.end());
  for (const std::string& name : names) {
    for (std::string& longer : registry_.Names(name + '/')) {
      const absl::StatusOr<History> head = registry_.Read(longer, {});
      if (head.ok() && head->rules().request_slo == name) all.push_back(std::move(longer));
    }
  }
  if (names.empty()) {
    all = registry_.Names();
    const Directory::Snapshot listed = registry_.directory().All();
    for (const ListedHistory& each : *listed) {
      if (each.listing->is_composite()) all.push_back(each.listing->name);
    }
  }
  for (const std::string& name : all) {
    if (const std::optional<ListedHistory> listed = registry_.directory().Find(name)) {
      catalog.Add(name, CatalogEntry::Of(*listed->history->Lock(), true));
    } else if (registry_.Has(name)) {
      const absl::StatusOr<History> head = registry_.Read(name, {});
      if (!head.ok()) return head.status();
      catalog.Add(name, CatalogEntry::Of(*head, false));
    }
  }
  return catalog;
}

absl::StatusOr<std::vector<HistoryCopy>> RegistryCopies::ReadCopies(
    std::span<const CopyRequest> requests) {
  std::vector<HistoryCopy> copies;
  for (const CopyRequest& request : requests) {
    if (!registry_.Has(request.name)) continue;
    absl::StatusOr<History> history = registry_.Read(request.name, request.reach);
    if (!history.ok()) return history.status();
    copies.push_back(
        {origin_, registry_.directory().Find(request.name).has_value(), *std::move(history)});
  }
  return copies;
}

absl::StatusOr<Catalog> JoinedCopies::ReadCatalog(std::span<const std::string> names) {
  Catalog joined;
  for (const auto& source : sources_) {
    absl::StatusOr<Catalog> catalog = source->ReadCatalog(names);
    if (!catalog.ok()) return catalog;
    joined.Add(*std::move(catalog));
  }
  if (sources_.size() > 1) joined.DropFormerNames();
  return joined;
}

absl::StatusOr<std::vector<HistoryCopy>> JoinedCopies::ReadCopies(
    std::span<const CopyRequest> requests) {
  std::vector<HistoryCopy> joined;
  for (const auto& source : sources_) {
    absl::StatusOr<std::vector<HistoryCopy>> copies = source->ReadCopies(requests);
    if (!copies.ok()) return copies;
    std::ranges::move(*copies, std::back_inserter(joined));
  }
  return joined;
}

size_t JoinedCopies::batch_size() const {
  size_t largest = 1;
  for (const auto& source : sources_) largest = std::max(largest, source->batch_size());
  return largest;
}

Absences JoinedCopies::absences() const {
  Absences joined;
  for (const auto& source : sources_) joined.Add(source->absences());
  return joined;
}

CopiesByName SortCopies(std::vector<HistoryCopy> copies) {
  CopiesByName by_name;
  for (HistoryCopy& copy : copies) {
    std::vector<HistoryCopy>& known = by_name[copy.history.name()];
    if (std::ranges::count(known, copy.origin, &HistoryCopy::origin) == 0) {
      known.push_back(std::move(copy));
    }
  }
  for (auto& [name, known] : by_name) {
    std::ranges::sort(known, {}, [](const HistoryCopy& copy) {
      const Extent& extent = copy.history.extent();
      return std::pair(PrecedenceOf(copy.tracked, extent), std::string_view(copy.origin));
    });
  }
  return by_name;
}

}  // namespace sloprobe::slo
