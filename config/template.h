#ifndef SLOPROBE_CONFIG_TEMPLATE_H_
#define SLOPROBE_CONFIG_TEMPLATE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace sloprobe::config {

// Text in which `${NAME}` stands for a journey's variable, and `$${` for a plain `${`.

struct TemplatePiece {
  std::string_view text;  // A variable's name, or else literal text.
  bool is_variable = false;
};

// False for text that stands for itself.
inline bool IsTemplate(std::string_view text) { return text.find("${") != std::string_view::npos; }

bool IsVariableName(std::string_view name);

// The pieces point into `text`, and none is empty. The error quotes nothing, as it may be a secret.
absl::StatusOr<std::vector<TemplatePiece>> ParseTemplate(std::string_view text);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_TEMPLATE_H_
