#ifndef SLOPROBE_CONFIG_CEL_JSON_H_
#define SLOPROBE_CONFIG_CEL_JSON_H_

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "config/cel/value.h"
#include "config/cel/workspace.h"

namespace sloprobe::config::cel {

inline constexpr size_t kMaxJsonBytes = 4 << 20;
inline constexpr size_t kMaxJsonValues = 250'000;
inline constexpr size_t kMaxJsonDepth = 200;

// Reads a JSON document into `workspace`. As in blackbox_exporter every number is a double, the
// last of two equal keys wins, and invalid UTF-8 becomes U+FFFD. The error quotes none of `text`.
absl::StatusOr<Value> ParseJson(Workspace& workspace, std::string_view text);

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_JSON_H_
