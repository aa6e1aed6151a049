#ifndef SLOPROBE_BASE_FIELD_ERROR_H_
#define SLOPROBE_BASE_FIELD_ERROR_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace sloprobe {

// Notes which flag or parameter an error is about, so that a form can show it beside that field.
absl::Status AboutField(std::string_view field, absl::Status error);

// Empty if none was noted.
std::string FieldOf(const absl::Status& error);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_FIELD_ERROR_H_
