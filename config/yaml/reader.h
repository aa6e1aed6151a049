#ifndef SLOPROBE_CONFIG_YAML_READER_H_
#define SLOPROBE_CONFIG_YAML_READER_H_

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/time.h"
#include "config/yaml/node.h"
#include "config/yaml/problems.h"

// Strict reading of a parsed file. A mistake is reported and reading goes on with a default, so
// that one pass finds every error:
//
//   Arena arena;
//   Problems problems;
//   {
//     Fields top(Value(Parse(text, path, arena, problems), problems));
//     settings.verbose = top["verbose"].Bool();
//     for (const Value& user : top["users"].Entries()) Add(user.key(), user.Text());
//   }  // Reports the keys that nobody asked for.
//   if (!problems.status().ok()) return problems.status();

namespace sloprobe::config::yaml {

// A node and the key that led to it. It may be absent; null counts as absent too. It and the
// views that it gives are valid while the Arena and the Problems live.
class Value {
 public:
  Value(const Node& root, Problems& problems) : Value(&root, "", root.place, problems) {}

  explicit operator bool() const { return node_ != nullptr && !node_->is_null(); }
  // Whether the key is there, even with a null value.
  bool written() const { return node_ != nullptr; }
  bool is_map() const { return node_ != nullptr && node_->is_map(); }
  const Node* node() const { return node_; }
  std::string_view key() const { return key_; }
  Place place() const { return place_; }
  Problems& problems() const { return *problems_; }

  template <typename... Args>
  void Error(fmt::format_string<Args...> format, Args&&... args) const {
    Report(fmt::format(format, std::forward<Args>(args)...));
  }
  template <typename... Args>
  void Warn(fmt::format_string<Args...> format, Args&&... args) const {
    problems_->Warn(place_, key_, fmt::format(format, std::forward<Args>(args)...));
  }
  // The same value, whose errors are only flaws (see Problems), as are those of its items. A value
  // of the wrong shape is an error still.
  Value Lenient() const;
  // Reports the status unless it is OK, and returns whether it is.
  bool Check(const absl::Status& status) const;
  // Reports a value that is absent or empty, showing `example` as one that would do.
  const Value& Required(std::string_view example) const;
  // Word(), after reporting likewise if that is empty.
  std::string RequiredWord(std::string_view example) const;

  // Exactly as written. Empty if absent.
  std::string_view Text() const;
  // Less the spaces around it.
  std::string_view Word() const;
  bool Bool(bool fallback = false) const;
  // Always decimal.
  int Integer(int least, int most, int fallback) const;
  std::optional<Duration> Span() const;

  // Gives Word() to `parse`, which returns a StatusOr. Nothing if absent or refused.
  template <typename Parser>
  auto Parsed(Parser parse) const {
    using Result = std::optional<typename decltype(parse(Word()))::value_type>;
    if (!IsScalar()) return Result();
    auto parsed = parse(Word());
    return Check(parsed.status()) ? Result(*std::move(parsed)) : Result();
  }

  // The position in `words` of the one that the value is, in either case.
  std::optional<size_t> OneOf(std::span<const std::string_view> words) const;
  // For an enum whose values count up from 0 in the order of `words`.
  template <typename Enum>
  Enum Choice(std::initializer_list<std::string_view> words, Enum fallback) const {
    const std::optional<size_t> position = OneOf(words);
    return position ? static_cast<Enum>(*position) : fallback;
  }

  // The items of a list. A lone scalar is a list of one.
  std::vector<Value> Items() const;
  std::vector<std::string> Words() const;
  // The values of a map whose keys are the user's to choose.
  std::vector<Value> Entries() const;
  // One key of a map in another program's format, whose other keys are not ours to judge. `key`
  // must outlive the result.
  Value operator[](std::string_view key) const;

 private:
  friend class Fields;

  Value(const Node* node, std::string_view key, Place place, Problems& problems)
      : node_(node), key_(key), place_(place), problems_(&problems) {}

  void Report(std::string message) const;
  Value Strict() const;
  // These report a value that is present and of another kind.
  bool IsScalar() const;
  Node::Map AsMap() const;
  Value Child(const Entry& entry) const;

  const Node* node_;
  std::string_view key_;
  Place place_;
  Problems* problems_;
  bool lenient_ = false;
};

// A map with fixed keys. When destroyed, it reports each key that was never asked for.
class Fields {
 public:
  explicit Fields(const Value& map);
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;
  ~Fields();

  // `key` must outlive this object and the result.
  Value operator[](std::string_view key);
  // The same for a key that is read only to be refused, and so is never suggested.
  Value Unlisted(std::string_view key);

 private:
  Value map_;
  Node::Map entries_;
  std::vector<std::string_view> asked_;
  std::vector<std::string_view> unlisted_;
};

// Reports each of `values` that is present after the first such.
void AtMostOne(std::initializer_list<Value> values);

}  // namespace sloprobe::config::yaml

#endif  // SLOPROBE_CONFIG_YAML_READER_H_
