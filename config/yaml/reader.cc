#include "config/yaml/reader.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace sloprobe::config::yaml {
namespace {

std::string_view KindName(const Node& node) {
  if (node.is_scalar()) return "a single value";
  return node.is_list() ? "a list" : "a map";
}

void ReportUnknownKey(const Entry& entry, std::span<const std::string_view> known,
                      Problems& problems) {
  const std::string_view key = entry.name();
  const bool bare = entry.value->is_null();
  // In {password:x} the value is part of the key, and must not reach the log.
  if (const size_t end = key.find_first_of(":= "); bare && end != std::string_view::npos) {
    problems.Error(entry.key->place, key.substr(0, end), "needs a colon and a space after it");
    return;
  }
  const std::string hint =
      bare && ParseNumber(key)
          ? "inside { } a comma separates keys, so write a number with a point, as in 99.9"
          : Suggest(key, known);
  problems.Error(entry.key->place, key, "unknown key; " + hint);
}

}  // namespace

void Value::Report(std::string message) const {
  if (lenient_) {
    problems_->NoteFlaw({place_, std::string(key_), std::move(message)});
  } else {
    problems_->Error(place_, key_, message);
  }
}

Value Value::Lenient() const {
  Value copy = *this;
  copy.lenient_ = true;
  return copy;
}

Value Value::Strict() const { return {node_, key_, place_, *problems_}; }

bool Value::Check(const absl::Status& status) const {
  if (!status.ok()) Error("{}", Message(status));
  return status.ok();
}

const Value& Value::Required(std::string_view example) const {
  if (!*this || (node_->is_scalar() && node_->text().empty())) {
    Error("is required, such as {}: {}", key_, example);
  }
  return *this;
}

std::string Value::RequiredWord(std::string_view example) const {
  const std::string_view word = Word();
  if (word.empty() && (!*this || node_->is_scalar())) {
    Error("is required, such as {}: {}", key_, example);
  }
  return std::string(word);
}

bool Value::IsScalar() const {
  if (!*this) return false;
  if (!node_->is_scalar()) {
    Strict().Error("expected a single value, not {}; if it is meant as text, put it in quotes",
                   KindName(*node_));
  }
  return node_->is_scalar();
}

Node::Map Value::AsMap() const {
  if (!*this) return {};
  if (!node_->is_map())
    Strict().Error("expected lines of \"key: value\", not {}", KindName(*node_));
  return node_->entries();
}

Value Value::Child(const Entry& entry) const {
  return {entry.value, entry.name(), entry.key->place, *problems_};
}

std::string_view Value::Text() const { return IsScalar() ? node_->text() : ""; }

std::string_view Value::Word() const { return Trim(Text()); }

bool Value::Bool(bool fallback) const {
  static constexpr std::array<std::string_view, 8> kTrueThenFalse = {"true",  "yes", "on",  "y",
                                                                     "false", "no",  "off", "n"};
  if (!IsScalar()) return fallback;
  const auto* found = std::ranges::find(kTrueThenFalse, ToLower(Word()));
  if (found != kTrueThenFalse.end()) return found - kTrueThenFalse.begin() < 4;
  Error("{} is not true or false", Quote(Word()));
  return fallback;
}

int Value::Integer(int least, int most, int fallback) const {
  if (!IsScalar()) return fallback;
  const std::optional<double> number = ParseNumber(Word());
  if (number && *number >= least && *number <= most && *number == static_cast<int>(*number)) {
    return static_cast<int>(*number);
  }
  (number ? *this : Strict())
      .Error("{} is not a whole number from {} to {}", Quote(Word()), least, most);
  return fallback;
}

std::optional<Duration> Value::Span() const { return Parsed(ParseDuration); }

std::optional<size_t> Value::OneOf(std::span<const std::string_view> words) const {
  if (!IsScalar()) return std::nullopt;
  for (size_t i = 0; i < words.size(); ++i) {
    if (EqualsIgnoreCase(words[i], Word())) return i;
  }
  Error("{} is not known; {}", Quote(Word()), Suggest(Word(), words));
  return std::nullopt;
}

std::vector<Value> Value::Items() const {
  if (!*this) return {};
  if (node_->is_scalar()) return {*this};
  if (node_->is_map()) Strict().Error("expected a list, not a map; start each item with \"- \"");
  std::vector<Value> items;
  items.reserve(node_->items().size());
  for (const Node* node : node_->items()) {
    const Value item(node, key_, node->place, *problems_);
    if (item) {
      items.push_back(lenient_ ? item.Lenient() : item);
    } else {
      item.Lenient().Error(
          "has an empty item; remove it, or put null in quotes if it is meant as text");
    }
  }
  return items;
}

std::vector<std::string> Value::Words() const {
  std::vector<std::string> words;
  for (const Value& item : Items()) words.emplace_back(item.Word());
  return words;
}

std::vector<Value> Value::Entries() const {
  std::vector<Value> values;
  for (const Entry& entry : AsMap()) values.push_back(Child(entry));
  return values;
}

Value Value::operator[](std::string_view key) const {
  const Node::Map entries = AsMap();
  const auto found = std::ranges::find(entries, key, &Entry::name);
  return found != entries.end() ? Child(*found) : Value(nullptr, key, place_, *problems_);
}

Fields::Fields(const Value& map) : map_(map), entries_(map.AsMap()) {}

Fields::~Fields() {
  for (const Entry& entry : entries_) {
    if (map_.problems().full()) return;
    if (std::ranges::count(asked_, entry.name()) != 0) continue;
    std::vector<std::string_view> listed = asked_;
    for (const std::string_view key : unlisted_) std::erase(listed, key);
    ReportUnknownKey(entry, listed, map_.problems());
  }
}

Value Fields::operator[](std::string_view key) {
  if (!entries_.empty() && std::ranges::count(asked_, key) == 0) asked_.push_back(key);
  return entries_.empty() ? Value(nullptr, key, map_.place(), map_.problems()) : map_[key];
}

Value Fields::Unlisted(std::string_view key) {
  unlisted_.push_back(key);
  return (*this)[key];
}

void AtMostOne(std::initializer_list<Value> values) {
  const Value* first = nullptr;
  for (const Value& value : values) {
    if (!value || (value.node()->is_scalar() && value.Text().empty())) continue;
    if (first == nullptr) {
      first = &value;
    } else {
      value.Error("cannot be used with {} ({}); remove one", first->key(),
                  first->place().ToString());
    }
  }
}

}  // namespace sloprobe::config::yaml
