#ifndef SLOPROBE_CONFIG_CEL_VALUE_H_
#define SLOPROBE_CONFIG_CEL_VALUE_H_

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

#include "config/cel/workspace.h"

namespace sloprobe::config::cel {

struct Value;
struct Entry;

struct Null {};
struct String {
  std::string_view text;  // Valid UTF-8.
};
struct Bytes {
  std::string_view text;
};
struct Type {
  std::string_view name;
};
// In CEL an error is a value, which `&&`, `||`, `all` and `exists` may absorb.
struct Error {
  std::string_view message;
};
struct List {
  std::span<const Value> items() const;

  const Value* first = nullptr;
  size_t size = 0;
};
struct Map {
  std::span<const Entry> entries() const;

  const Entry* first = nullptr;  // Sorted by KeyBefore, with no key twice.
  size_t size = 0;
};

// A view: what it points to belongs to the program or to the evaluation's Workspace.
struct Value
    : std::variant<Null, bool, int64_t, uint64_t, double, String, Bytes, List, Map, Type, Error> {
  using variant::variant;

  // Null if the value has another type.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(this);
  }
};

struct Entry {
  Value key;
  Value value;
};

inline std::span<const Value> List::items() const { return {first, size}; }
inline std::span<const Entry> Map::entries() const { return {first, size}; }

// CEL's name for the type of `value`.
std::string_view TypeName(const Value& value);
// The type that `name` denotes, if any.
std::optional<Type> TypeNamed(std::string_view name);

// An int, uint or double, as the nearest double.
std::optional<double> NumberOf(const Value& value);
// The content of a string or of bytes.
std::optional<std::string_view> TextOf(const Value& value);

// Absent if the two types have no order. Numbers of any two types have one.
std::optional<std::partial_ordering> Compare(const Value& a, const Value& b);
// Values of different types are unequal, unless both are numbers.
bool Equal(Workspace& workspace, const Value& a, const Value& b);

// A whole double as the int or uint that it equals. Any other value is returned as it is.
Value AsInteger(const Value& value);

bool IsKey(const Value& value);
bool KeyBefore(const Entry& a, const Entry& b);
// Null if `map` has no such key.
const Value* Find(Workspace& workspace, const Map& map, const Value& key);

// These copy their argument into `workspace`. For MakeMap it must be in order.
Value MakeList(Workspace& workspace, std::span<const Value> items);
Value MakeMap(Workspace& workspace, std::span<const Entry> entries);
Value MakeError(Workspace& workspace, std::string_view message);

// The error for operands of types that `operation` does not take.
Value Mismatch(Workspace& workspace, std::string_view operation, const Value& a);
Value Mismatch(Workspace& workspace, std::string_view operation, const Value& a, const Value& b);

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_VALUE_H_
