#include "slo/directory.h"

#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace sloprobe::slo {

void Directory::List(const ListedHistory& listed) {
  const auto state = state_.Lock();
  state->entries.insert_or_assign(listed.listing->name, listed);
  state->all.reset();
}

void Directory::Unlist(const std::string& name) {
  const auto state = state_.Lock();
  if (state->entries.erase(name) > 0) state->all.reset();
}

bool Directory::ListUnlessTaken(const ListedHistory& listed) {
  const auto state = state_.Lock();
  ListedHistory& entry = state->entries.try_emplace(listed.listing->name, listed).first->second;
  if (entry.history != listed.history) return false;
  entry = listed;
  state->all.reset();
  return true;
}

void Directory::UnlistOwn(const ListedHistory& listed) {
  const auto state = state_.Lock();
  const auto found = state->entries.find(listed.listing->name);
  if (found == state->entries.end() || found->second.history != listed.history) return;
  state->entries.erase(found);
  state->all.reset();
}

Directory::Snapshot Directory::All() const {
  const auto state = state_.Lock();
  if (state->all) return state->all;
  std::vector<ListedHistory> all;
  all.reserve(state->entries.size());
  for (const auto& [name, listed] : state->entries) all.push_back(listed);
  state->all = std::make_shared<const std::vector<ListedHistory>>(std::move(all));
  return state->all;
}

std::optional<ListedHistory> Directory::Find(std::string_view name) const {
  const auto state = state_.Lock();
  const auto found = state->entries.find(name);
  if (found == state->entries.end()) return std::nullopt;
  return found->second;
}

}  // namespace sloprobe::slo
