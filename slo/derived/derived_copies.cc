#include "slo/derived/derived_copies.h"

#include <algorithm>

namespace sloprobe::slo {

absl::StatusOr<Catalog> DerivedCopies::ReadCatalog(std::span<const std::string> names) {
  absl::StatusOr<Catalog> catalog = source_.ReadCatalog(names);
  if (!catalog.ok()) return catalog;
  for (const auto& [name, rules] : rulebook_.composites) {
    const bool asked = names.empty()
                           ? rulebook_.targets.contains(name) || catalog->entries.contains(name)
                           : std::ranges::count(names, name) > 0;
    if (asked) catalog->entries[name].rules = rules;
  }
  for (auto& [name, entry] : catalog->entries) {
    if (!entry.rules.composition) continue;
    const absl::StatusOr<const Relative*> composite = FindRelative(name);
    if (!composite.ok()) return composite.status();
    // A reload has taken it away meanwhile.
    if (*composite == nullptr || !(*composite)->is_composite()) continue;
    composites_.insert(name);
    entry.rules = (*composite)->rules;
    const TimeRange extent = (*composite)->extent;
    if (!extent.empty())
      entry.extent = {extent.from, {extent.to - entry.rules.interval, extent.to}};
  }
  return catalog;
}

absl::StatusOr<std::vector<HistoryCopy>> DerivedCopies::ReadCopies(
    std::span<const CopyRequest> requests) {
  std::vector<CopyRequest> stored;
  for (const CopyRequest& request : requests) {
    if (!composites_.contains(request.name)) stored.push_back(request);
  }
  absl::StatusOr<std::vector<HistoryCopy>> copies = std::vector<HistoryCopy>();
  if (!stored.empty()) copies = source_.ReadCopies(stored);
  if (!copies.ok()) return copies;
  for (HistoryCopy& copy : *copies) {
    if (!rulebook_.For(copy.history.name(), copy.history.rules()).dependency) continue;
    if (absl::Status blocked = Block(copy.history); !blocked.ok()) return blocked;
  }
  for (const CopyRequest& request : requests) {
    if (!composites_.contains(request.name)) continue;
    absl::StatusOr<HistoryCopy> derived = Derive(request);
    if (!derived.ok()) return derived.status();
    copies->push_back(*std::move(derived));
  }
  return copies;
}

Absences DerivedCopies::absences() const {
  Absences absences = source_.absences();
  if (relatives_ != nullptr) absences.Add(relatives_->absences());
  if (misses_unread_) absences.Add(options_.unread);
  return absences;
}

absl::StatusOr<const Relative*> DerivedCopies::FindRelative(const std::string& name) {
  if (relatives_ == nullptr) {
    CopySource& relatives = options_.wider ? options_.wider() : source_;
    const absl::StatusOr<Catalog> catalog = relatives.ReadCatalog({});
    if (!catalog.ok()) return catalog.status();
    rulebook_.AddMaintenanceOf(*catalog);
    declarations_ = catalog->declarations;
    lineage_ = Lineage(Lineage::RelativesIn(*catalog, rulebook_, options_.now),
                       relatives.absences().complete && options_.unread.complete);
    relatives_ = &relatives;
  }
  return lineage_.Find(name);
}

absl::StatusOr<HistoryCopy> DerivedCopies::Derive(const CopyRequest& request) {
  const Relative* const composite = lineage_.Find(request.name);
  Deriver deriver(basis(), request.reach.verdicts);
  if (absl::Status read = deriver.Read({&composite, 1}); !read.ok()) return read;
  History history = HistoryOf(*composite, deriver.ComposeRange(*composite), request.reach.verdicts);
  history.SetDeclarations(declarations_);
  if (absl::Status blocked = Block(history); !blocked.ok()) return blocked;
  history.ReplayAlertsUntil(options_.now);
  return HistoryCopy{"derived", true, std::move(history)};
}

absl::Status DerivedCopies::Block(History& history) {
  const absl::StatusOr<const Relative*> found = FindRelative(history.name());
  if (!found.ok() || *found == nullptr) return found.status();
  const Relative& child = **found;
  if (!options_.unread.complete) {
    misses_unread_ |= std::ranges::any_of(AllUnder(child), [&](const Relative* relative) {
      return relative->may_have_more_members || (relative != &child && relative->extent.empty());
    });
  }

  std::vector<const ParentPast*> pasts;
  for (const Relative* parent : child.parents) {
    const auto [past, is_new] = parents_.try_emplace(parent, *parent);
    pasts.push_back(&past->second);
    if (!is_new) continue;
    Deriver deriver(basis(), kAllTime);
    if (absl::Status read = deriver.Read({&parent, 1}); !read.ok()) return read;
    past->second.Update(deriver.TrackOf(*parent), kAllTime.from, options_.now);
  }
  Blocking& blocking = blockings_[BlockageKeyOf(child)];
  if (!blocking.blockage && !pasts.empty())
    blocking = {BlockageOf(child, pasts), DecidedUntil(pasts)};
  history.SetBlocking(blocking);
  return absl::OkStatus();
}

}  // namespace sloprobe::slo
