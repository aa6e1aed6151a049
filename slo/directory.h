#ifndef SLOPROBE_SLO_DIRECTORY_H_
#define SLOPROBE_SLO_DIRECTORY_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/guarded.h"
#include "base/labels.h"
#include "slo/history.h"

namespace sloprobe::slo {

using SharedHistory = std::shared_ptr<Guarded<History>>;

// What people are told of the thing whose SLOs go by one name. It holds no secret.
struct Listing {
  static constexpr std::string_view kCompositeSource = "composite";
  static constexpr std::string_view kRequestsSource = "prometheus";

  bool operator==(const Listing&) const = default;

  bool is_composite() const { return source == kCompositeSource; }
  bool counts_requests() const { return source == kRequestsSource; }

  std::string name;
  Labels labels;
  std::string source;
  std::string url;  // Each of these three may be empty.
  std::string module;
  std::string runbook;
  bool in_metrics = true;  // False if its series reach Prometheus another way.
  bool has_parents = false;
};

struct ListedHistory {
  std::shared_ptr<const Listing> listing;
  SharedHistory history;
};

// The histories that are being produced now. Metrics, pages, the API and reports show what is
// listed here, so a new kind of producer needs only to list its own. Safe on any thread.
class Directory {
 public:
  using Snapshot = std::shared_ptr<const std::vector<ListedHistory>>;

  // Replaces any listing of that name.
  void List(const ListedHistory& listed);
  void Unlist(const std::string& name);
  // These two leave the name alone if another history has it. The first says whether it is listed.
  bool ListUnlessTaken(const ListedHistory& listed);
  void UnlistOwn(const ListedHistory& listed);

  // Sorted by name. Readers share one until the next change.
  Snapshot All() const;
  std::optional<ListedHistory> Find(std::string_view name) const;

 private:
  struct State {
    std::map<std::string, ListedHistory, std::less<>> entries;
    Snapshot all;  // Null after a change.
  };

  mutable Guarded<State> state_;
};

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_DIRECTORY_H_
