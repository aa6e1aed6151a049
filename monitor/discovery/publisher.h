#ifndef SLOPROBE_MONITOR_DISCOVERY_PUBLISHER_H_
#define SLOPROBE_MONITOR_DISCOVERY_PUBLISHER_H_

#include <map>
#include <optional>

#include "monitor/discovery/finder.h"

namespace sloprobe::monitor {

// Makes the offers of objects that have changed. It remembers what each last offered, so that a
// mistake in an object ends no SLO and is logged once.
class Publisher {
 public:
  // Adds the object's offer to `offers`, unless there is nothing to offer or withdraw.
  void Collect(const Finder& finder, const ObjectKey& key, const Selection& selection,
               Offers& offers);
  // No target may outlive its configuration, which may since have withdrawn its module.
  void ForgetTargets();

 private:
  struct Published {
    std::optional<config::Annotations> good_annotations;
    Offer offer;
  };

  static Offer OfferDespiteMistake(const Finder& finder, const ObjectKey& key,
                                   const Selection& selection, const Published& last,
                                   const absl::Status& mistake);

  std::map<Origin, Published> published_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_PUBLISHER_H_
