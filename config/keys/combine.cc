#include "config/keys/combine.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sloprobe::config {
namespace {

enum class Level { kTop, kModules, kSettings };

constexpr std::array<std::string_view, 6> kJoinedLists = {
    "composites", "maintenance", "request_slos", "slo_files", "target_files", "targets"};

class Combiner {
 public:
  Combiner(yaml::Arena& arena, yaml::Problems& problems) : arena_(arena), problems_(problems) {}

  const yaml::Node* CombineMaps(std::span<const yaml::Node* const> maps, Level level) {
    std::vector<std::vector<yaml::Entry>> groups;
    std::unordered_map<std::string_view, size_t> positions;
    for (const yaml::Node* map : maps) {
      for (const yaml::Entry& entry : map->entries()) {
        if (level == Level::kTop && entry.name().starts_with("x-")) continue;
        const auto [position, is_new] = positions.emplace(entry.name(), groups.size());
        if (is_new) groups.emplace_back();
        groups[position->second].push_back(entry);
      }
    }
    std::vector<yaml::Entry> entries;
    entries.reserve(groups.size());
    for (const auto& group : groups) entries.push_back({group[0].key, CombineKey(group, level)});
    return arena_.Map(maps.empty() ? yaml::Place{"defaults", 0} : maps[0]->place, entries);
  }

 private:
  // `group` has the same key from each file that gives it.
  const yaml::Node* CombineKey(std::span<const yaml::Entry> group, Level level) {
    std::vector<const yaml::Node*> values;
    bool all_maps = true;
    for (const yaml::Entry& entry : group) {
      if (entry.value->is_null() && level != Level::kModules) continue;
      values.push_back(entry.value);
      all_maps = all_maps && entry.value->is_map();
    }
    if (values.size() < 2) return values.empty() ? group[0].value : values[0];

    const std::string_view key = group[0].name();
    const bool top = level == Level::kTop;
    if (top && std::ranges::count(kJoinedLists, key) != 0) return JoinLists(values);
    if (all_maps && level != Level::kModules) {
      return CombineMaps(values, top && key == "modules" ? Level::kModules : Level::kSettings);
    }
    for (const yaml::Entry& repeat : group.subspan(1)) {
      problems_.Error(
          repeat.key->place, key,
          fmt::format("is also defined at {}; remove one", group[0].key->place.ToString()));
    }
    return values[0];
  }

  const yaml::Node* JoinLists(std::span<const yaml::Node* const> lists) {
    std::vector<const yaml::Node*> items;
    for (const yaml::Node* list : lists) {
      // The reader reports a map in place of a list.
      if (list->is_map()) return list;
      if (list->is_scalar()) items.push_back(list);
      items.insert(items.end(), list->items().begin(), list->items().end());
    }
    return arena_.List(lists[0]->place, items);
  }

  yaml::Arena& arena_;
  yaml::Problems& problems_;
};

}  // namespace

const yaml::Node& CombineFiles(std::span<const yaml::Node* const> files, yaml::Arena& arena,
                               yaml::Problems& problems) {
  for (const yaml::Node* file : files) {
    if (!file->is_null() && !file->is_map()) {
      problems.Error(file->place, "", R"(expected keys such as "targets:" or "modules:")");
    }
  }
  return *Combiner(arena, problems).CombineMaps(files, Level::kTop);
}

}  // namespace sloprobe::config
