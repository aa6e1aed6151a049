#ifndef SLOPROBE_MONITOR_DISCOVERY_API_JSON_VIEW_H_
#define SLOPROBE_MONITOR_DISCOVERY_API_JSON_VIEW_H_

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/labels.h"
#include "base/time.h"

namespace sloprobe::monitor {

// A part of what the Kubernetes API sent. A field that is absent or of the wrong type reads as
// empty, so a reader needs no checks. It borrows the document.
class JsonView {
 public:
  // One that is absent.
  JsonView();
  explicit JsonView(const nlohmann::json& value) : value_(&value) {}

  // False if it is absent or null.
  explicit operator bool() const;
  JsonView operator[](const char* key) const;

  std::string Text() const;
  // For a field that may be either, as a port may.
  std::string TextOrNumber() const;
  int Count(int fallback = 0) const;
  uint16_t Port(uint16_t fallback = 0) const;
  bool Flag(bool fallback = false) const;
  std::optional<WallTime> Time() const;

  std::vector<JsonView> Items() const;
  std::vector<std::string> Texts() const;
  Labels TextMap() const;
  // Changes whenever anything in it does.
  size_t Hash() const;

 private:
  const nlohmann::json* value_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_API_JSON_VIEW_H_
