#ifndef SLOPROBE_MONITOR_ADOPTIONS_H_
#define SLOPROBE_MONITOR_ADOPTIONS_H_

#include <compare>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "config/config.h"

namespace sloprobe::monitor {

// What a /probe request asks to have tracked.
struct Adoption {
  auto operator<=>(const Adoption&) const = default;

  std::string target;
  std::string module;
  std::string hostname;
  std::string objective;  // Empty: the default.
};

// The target that `adoption` stands for under this configuration.
absl::StatusOr<std::shared_ptr<const config::Target>> MakeAdoptedTarget(
    const config::Config& config, const Adoption& adoption);

// The adopted targets, and when each was last asked for. Not thread-safe.
class Adoptions {
 public:
  static constexpr Duration kLifetime = std::chrono::hours(1);
  // URLs that differ only in a password or a query value have one name. While one is in use the
  // other is refused, or each would report the other's figures.
  static constexpr Duration kNameHeldFor = std::chrono::minutes(10);

  // If exactly this was adopted, notes that it is still wanted and gives its name.
  const std::string* Renew(const Adoption& adoption, SteadyTime now);

  // Adds it, or replaces the adoption of the same name. The error says why it is refused.
  absl::Status Add(const Adoption& adoption, std::shared_ptr<const config::Target> target,
                   size_t limit, SteadyTime now);

  // Returns whether any was dropped.
  bool DropIdle(SteadyTime now);
  // Applies a new configuration, and drops those that it would not adopt.
  void Remake(const config::Config& config);

  config::TargetList targets() const;

 private:
  struct Entry {
    std::shared_ptr<const config::Target> target;
    SteadyTime last_asked;
  };
  using Entries = std::map<Adoption, Entry>;

  Entries::iterator Drop(Entries::iterator entry);

  Entries entries_;
  std::map<std::string, Entries::iterator> by_name_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_ADOPTIONS_H_
