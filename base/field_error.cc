#include "base/field_error.h"

#include "absl/strings/cord.h"

namespace sloprobe {
namespace {

constexpr const char* kFieldPayload = "sloprobe/field";

}  // namespace

absl::Status AboutField(std::string_view field, absl::Status error) {
  error.SetPayload(kFieldPayload, absl::Cord(absl::string_view(field.data(), field.size())));
  return error;
}

std::string FieldOf(const absl::Status& error) {
  return std::string(error.GetPayload(kFieldPayload).value_or(absl::Cord()));
}

}  // namespace sloprobe
