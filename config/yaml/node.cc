#include "config/yaml/node.h"

#include <fmt/format.h>

#include <memory>
#include <unordered_map>
#include <vector>

namespace sloprobe::config::yaml {

std::string Place::ToString() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

std::string_view Entry::name() const { return key->text(); }

template <typename T>
std::span<const T> Arena::Copy(std::span<const T> values) {
  if (values.empty()) return {};
  T* copy = std::pmr::polymorphic_allocator<T>(&memory_).allocate(values.size());
  std::uninitialized_copy(values.begin(), values.end(), copy);
  return {copy, values.size()};
}

const Node* Arena::Keep(const Node& node) { return Copy(std::span(&node, 1)).data(); }

const char* Arena::FileName(const std::string& name) {
  return Copy(std::span(name.c_str(), name.size() + 1)).data();
}

const Node* Arena::Null(Place place) { return Keep({place, {}}); }

const Node* Arena::Scalar(Place place, std::string_view text) {
  const std::span<const char> copy = Copy<char>(text);
  return Keep({place, copy.empty() ? "" : std::string_view(copy.data(), copy.size())});
}

const Node* Arena::List(Place place, Node::List items) { return Keep({place, Copy(items)}); }

const Node* Arena::MapOfOne(std::string_view key, const Node& value) {
  const Entry entry = {Scalar(value.place, key), &value};
  return Map(value.place, {&entry, 1});
}

const Node* Arena::Map(Place place, Node::Map entries) { return Keep({place, Copy(entries)}); }

const Node* Arena::Overlay(const Node& base, const Node& over) {
  if (!base.is_map() || !over.is_map()) return &over;
  std::vector<Entry> entries;
  std::unordered_map<std::string_view, size_t> positions;
  for (const Node* layer : {&base, &over}) {
    for (const Entry& entry : layer->entries()) {
      const auto [position, is_new] = positions.emplace(entry.name(), entries.size());
      if (is_new) {
        entries.push_back(entry);
      } else {
        Entry& covered = entries[position->second];
        covered = {entry.key, Overlay(*covered.value, *entry.value)};
      }
    }
  }
  return Map(over.place, entries);
}

}  // namespace sloprobe::config::yaml
