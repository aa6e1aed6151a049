#ifndef SLOPROBE_CONFIG_YAML_NODE_H_
#define SLOPROBE_CONFIG_YAML_NODE_H_

#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace sloprobe::config::yaml {

struct Place {
  // "file:line".
  std::string ToString() const;

  const char* file = "";
  int line = 0;  // From 1; 0 for a flag or a whole file.
};

struct Node;

struct Entry {
  std::string_view name() const;

  const Node* key;  // A scalar.
  const Node* value;
};

// A null, a scalar, a list or a map, with aliases and merges resolved. An Arena owns it.
struct Node {
  using List = std::span<const Node* const>;
  using Map = std::span<const Entry>;

  bool is_null() const { return std::holds_alternative<std::monostate>(content); }
  bool is_scalar() const { return std::holds_alternative<std::string_view>(content); }
  bool is_list() const { return std::holds_alternative<List>(content); }
  bool is_map() const { return std::holds_alternative<Map>(content); }

  // Each is empty for a node of another kind.
  std::string_view text() const { return is_scalar() ? std::get<std::string_view>(content) : ""; }
  List items() const { return is_list() ? std::get<List>(content) : List(); }
  Map entries() const { return is_map() ? std::get<Map>(content) : Map(); }

  Place place;
  std::variant<std::monostate, std::string_view, List, Map> content;
};

// Makes nodes, copying what it is given, and frees them all at once. Use it on one thread.
class Arena {
 public:
  const char* FileName(const std::string& name);
  const Node* Null(Place place);
  const Node* Scalar(Place place, std::string_view text);
  const Node* List(Place place, Node::List items);
  const Node* MapOfOne(std::string_view key, const Node& value);
  const Node* Map(Place place, Node::Map entries);

  // `over` laid on `base`: maps merge key by key, and anything else replaces what it covers.
  const Node* Overlay(const Node& base, const Node& over);

 private:
  template <typename T>
  std::span<const T> Copy(std::span<const T> values);
  const Node* Keep(const Node& node);

  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace sloprobe::config::yaml

#endif  // SLOPROBE_CONFIG_YAML_NODE_H_
