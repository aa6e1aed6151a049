#include "monitor/discovery/api/json_view.h"

#include <limits>
#include <nlohmann/json.hpp>

namespace sloprobe::monitor {

JsonView::JsonView() {
  static const nlohmann::json kNull;
  value_ = &kNull;
}

JsonView::operator bool() const { return !value_->is_null() && !value_->is_discarded(); }

JsonView JsonView::operator[](const char* key) const {
  const auto found = value_->find(key);
  return found == value_->end() ? JsonView() : JsonView(*found);
}

std::string JsonView::Text() const { return value_->is_string() ? value_->get<std::string>() : ""; }

std::string JsonView::TextOrNumber() const { return value_->is_number() ? value_->dump() : Text(); }

int JsonView::Count(int fallback) const {
  const auto* number = value_->get_ptr<const nlohmann::json::number_unsigned_t*>();
  return number && *number <= std::numeric_limits<int>::max() ? static_cast<int>(*number)
                                                              : fallback;
}

uint16_t JsonView::Port(uint16_t fallback) const {
  const int number = Count();
  return number > 0 && number <= std::numeric_limits<uint16_t>::max() ? number : fallback;
}

bool JsonView::Flag(bool fallback) const {
  return value_->is_boolean() ? value_->get<bool>() : fallback;
}

std::optional<WallTime> JsonView::Time() const {
  if (!value_->is_string()) return std::nullopt;
  const absl::StatusOr<WallTime> time = ParseTime(Text());
  return time.ok() ? std::optional(*time) : std::nullopt;
}

std::vector<JsonView> JsonView::Items() const {
  std::vector<JsonView> items;
  if (!value_->is_array()) return items;
  items.reserve(value_->size());
  for (const nlohmann::json& item : *value_) items.emplace_back(item);
  return items;
}

std::vector<std::string> JsonView::Texts() const {
  std::vector<std::string> texts;
  for (const JsonView item : Items()) texts.push_back(item.Text());
  return texts;
}

Labels JsonView::TextMap() const {
  Labels map;
  if (const auto* members = value_->get_ptr<const nlohmann::json::object_t*>()) {
    for (const auto& [name, value] : *members) map.emplace(name, JsonView(value).Text());
  }
  return map;
}

size_t JsonView::Hash() const { return std::hash<nlohmann::json>()(*value_); }

}  // namespace sloprobe::monitor
