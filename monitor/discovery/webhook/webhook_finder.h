#ifndef SLOPROBE_MONITOR_DISCOVERY_WEBHOOK_WEBHOOK_FINDER_H_
#define SLOPROBE_MONITOR_DISCOVERY_WEBHOOK_WEBHOOK_FINDER_H_

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "monitor/discovery/finder.h"
#include "monitor/discovery/webhook/webhook_user.h"

namespace sloprobe::monitor {

// Makes one target of each Service that the API server calls, however many objects name it. Its
// keys are those of the Services, and its annotations those of all the objects.
class WebhookFinder final : public Finder {
 public:
  WebhookFinder();

  std::string_view kind() const override { return "Webhook"; }
  std::vector<ObjectKey> Keys() const override;
  std::string NameOf(const ObjectKey& key) const override;
  std::optional<Choice> Choose(const ObjectKey& key, const Selection& selection) const override;
  absl::StatusOr<Offer> OfferOf(const ObjectKey& key, const config::Annotations& annotations,
                                const Selection& selection) const override;

  std::deque<Table<WebhookUser>>& tables() { return tables_; }

 private:
  // A table's position, and the name of an object in it.
  using UserKey = std::pair<size_t, std::string>;

  struct ChosenUser {
    std::shared_ptr<const WebhookUser> user;
    Choice choice;
  };

  void Reindex(const UserKey& key, const WebhookUser* before, const WebhookUser* after);
  std::vector<ChosenUser> ChosenUsersOf(const ObjectKey& service, const Selection& selection) const;

  std::deque<Table<WebhookUser>> tables_;  // In the order of kWebhookResources.
  std::map<ObjectKey, std::set<UserKey>> users_by_service_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WEBHOOK_WEBHOOK_FINDER_H_
