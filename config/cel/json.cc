#include "config/cel/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::config::cel {
namespace {

absl::Status NotJson(size_t byte) { return Invalid("the body is not JSON: see byte {}", byte); }

// Receives nlohmann's SAX events, so that no tree but ours is built.
class ValueBuilder {
 public:
  explicit ValueBuilder(Workspace& workspace) : workspace_(workspace) {}

  absl::StatusOr<Value> Result() const {
    if (!status_.ok()) return status_;
    return pending_.front();
  }

  bool null() { return Add(Null{}); }
  bool boolean(bool value) { return Add(value); }
  bool number_integer(int64_t value) { return Add(static_cast<double>(value)); }
  bool number_unsigned(uint64_t value) { return Add(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return Add(value); }
  bool string(const std::string& text) { return Add(String{workspace_.KeepText(text)}); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool key(const std::string& text) {
    pending_.emplace_back(String{workspace_.KeepText(text)});
    return true;
  }
  bool start_array(size_t /*size*/) { return Open(); }
  bool start_object(size_t /*size*/) { return Open(); }
  bool end_array() { return Close(MakeList(workspace_, Members())); }
  bool end_object() {
    const std::span<const Value> members = Members();
    keys_.clear();
    for (size_t i = 0; i < members.size(); i += 2) keys_.emplace_back(*TextOf(members[i]), i);
    std::ranges::sort(keys_);
    entries_.clear();
    for (const auto& [key, position] : keys_) {
      if (!entries_.empty() && TextOf(entries_.back().key) == key) entries_.pop_back();
      entries_.push_back({members[position], members[position + 1]});
    }
    return Close(MakeMap(workspace_, entries_));
  }
  bool parse_error(size_t byte, const std::string& /*token*/, const std::exception& /*error*/) {
    return Stop(NotJson(byte));
  }

 private:
  bool Stop(absl::Status status) {
    status_ = std::move(status);
    return false;
  }

  bool Add(const Value& value) {
    pending_.push_back(value);
    return ++values_ <= kMaxJsonValues ||
           Stop(Invalid("the body has more than {} JSON values", kMaxJsonValues));
  }

  bool Open() {
    starts_.push_back(pending_.size());
    return starts_.size() <= kMaxJsonDepth ||
           Stop(Invalid("the body nests more than {} deep", kMaxJsonDepth));
  }

  std::span<const Value> Members() const { return std::span(pending_).subspan(starts_.back()); }

  bool Close(const Value& container) {
    pending_.resize(starts_.back());
    starts_.pop_back();
    return Add(container);
  }

  Workspace& workspace_;
  std::vector<Value> pending_;  // The keys and values of every open container.
  std::vector<size_t> starts_;  // Where each begins in `pending_`.
  // Only for end_object, and kept to allocate once.
  std::vector<std::pair<std::string_view, size_t>> keys_;
  std::vector<Entry> entries_;
  size_t values_ = 0;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Value> ParseJson(Workspace& workspace, std::string_view text) {
  if (text.size() > kMaxJsonBytes) {
    return Invalid("the body is over {} MiB, too large for a JSON check", kMaxJsonBytes >> 20);
  }
  // nlohmann would take a NUL for the end of the document.
  if (const size_t nul = text.find('\0'); nul != std::string_view::npos) return NotJson(nul + 1);
  std::string mended;
  if (FindInvalidUtf8(text) != std::string_view::npos) {
    mended = ToValidUtf8(text);
    text = mended;
  }
  ValueBuilder builder(workspace);
  nlohmann::json::sax_parse(text, &builder);
  return builder.Result();
}

}  // namespace sloprobe::config::cel
