#include "monitor/discovery/publisher.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/log.h"
#include "base/status.h"

namespace sloprobe::monitor {
namespace {

constexpr size_t kMostTargetsOfAnObject = 1000;
constexpr size_t kMostAnnotationsToSift = 32;

absl::StatusOr<Offer> CheckedOffer(const Finder& finder, const ObjectKey& key,
                                   const config::Annotations& annotations,
                                   const Selection& selection) {
  absl::StatusOr<Offer> offer = finder.OfferOf(key, annotations, selection);
  if (!offer.ok() || offer->targets.empty()) return offer;
  if (offer->targets.size() > kMostTargetsOfAnObject) {
    return Invalid("it has {} targets, and the limit for one object is {}", offer->targets.size(),
                   kMostTargetsOfAnObject);
  }
  const std::optional<ObjectKey>& lease = offer->targets.front()->cluster().lease;
  if (lease && selection.leases().empty()) {
    return Invalid(
        "sloprobe.io/lease: Leases are not watched; add workload to kubernetes.kinds or "
        "kubernetes.auto");
  }
  if (lease && !Covers(selection.leases(), lease->ns)) {
    return Invalid(
        "sloprobe.io/lease: Leases are not watched in {}; add it to kubernetes.namespaces",
        lease->ns);
  }
  return offer;
}

// Those that give an offer together. One may need another, as `path` needs `port`, so each has a
// second chance.
config::Annotations SoundAnnotations(const Finder& finder, const ObjectKey& key,
                                     const config::Annotations& all, const Selection& selection) {
  config::Annotations sound;
  if (all.size() > kMostAnnotationsToSift) return sound;
  for (int chance = 0; chance < 2; ++chance) {
    for (const auto& annotation : all) {
      if (sound.insert(annotation).second && !CheckedOffer(finder, key, sound, selection).ok()) {
        sound.erase(annotation.first);
      }
    }
  }
  return sound;
}

void LogNews(std::string_view kind, const Offer& before, const Offer& after) {
  for (const Mistake& mistake : after.mistakes) {
    if (!mistake.kept || std::ranges::count(before.mistakes, mistake) > 0) continue;
    Log(LogLevel::kWarn, fmt::format("{} has a mistake, and keeps its last good settings", kind),
        {{"target", mistake.name}, {"error", mistake.why}});
  }
  for (const SkippedTarget& skipped : after.skipped) {
    if (std::ranges::count(before.skipped, skipped) > 0) continue;
    Log(LogLevel::kWarn, fmt::format("{} is skipped", kind),
        {{"target", skipped.name}, {"error", skipped.why}});
  }
}

}  // namespace

void Publisher::Collect(const Finder& finder, const ObjectKey& key, const Selection& selection,
                        Offers& offers) {
  const Origin origin = {config::TargetSource::kKubernetes, std::string(finder.kind()), key.ns,
                         key.name};
  std::optional<Choice> choice = finder.Choose(key, selection);
  if (!choice) {
    if (published_.erase(origin) > 0) offers[origin] = {};
    return;
  }

  Published& last = published_[origin];
  absl::StatusOr<Offer> offer = CheckedOffer(finder, key, choice->annotations, selection);
  if (offer.ok()) {
    last.good_annotations = std::move(choice->annotations);
  } else if (absl::IsUnavailable(offer.status())) {
    offer = last.offer;
  } else {
    if (choice->automatic && !last.good_annotations) {
      last.good_annotations = SoundAnnotations(finder, key, choice->annotations, selection);
    }
    offer = OfferDespiteMistake(finder, key, selection, last, offer.status());
  }
  LogNews(origin.kind, last.offer, *offer);
  last.offer = *offer;
  offers[origin] = *std::move(offer);
}

void Publisher::ForgetTargets() {
  for (auto& [origin, last] : published_) last.offer.targets.clear();
}

// The last good annotations go over the object as it is now. If it is the object that has gone
// wrong, its targets stay as they were.
Offer Publisher::OfferDespiteMistake(const Finder& finder, const ObjectKey& key,
                                     const Selection& selection, const Published& last,
                                     const absl::Status& mistake) {
  Offer offer = {.targets = last.offer.targets};
  if (last.good_annotations) {
    offer = CheckedOffer(finder, key, *last.good_annotations, selection).value_or(offer);
  }
  const std::string name = finder.NameOf(key);
  const std::string why(Message(mistake));
  if (offer.targets.empty()) offer.skipped = {{name, why}};
  offer.mistakes.push_back({name, why, !offer.targets.empty()});
  return offer;
}

}  // namespace sloprobe::monitor
