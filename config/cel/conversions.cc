#include "config/cel/conversions.h"

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "base/text.h"

namespace sloprobe::config::cel {
namespace {

constexpr Error kOutOfRange{"the number is out of range"};

template <typename Number>
Value FromText(std::string_view text) {
  if (std::is_signed_v<Number> && text.starts_with('+') && !text.starts_with("+-")) {
    text.remove_prefix(1);
  }
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc::result_out_of_range) return kOutOfRange;
  if (error != std::errc() || end != text.end()) return Error{"the string is not such a number"};
  return number;
}

template <typename To, typename From>
Value Narrow(From number) {
  if (!std::in_range<To>(number)) return kOutOfRange;
  return static_cast<To>(number);
}

// As cel-go writes it: the fewest digits, with an exponent below 1e-4 and from 1e6.
std::string DoubleText(double number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "+Inf" : "-Inf";
  const bool plain = number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < 1e6);
  std::array<char, 32> text{};
  const auto written =
      std::to_chars(text.begin(), text.end(), number,
                    plain ? std::chars_format::fixed : std::chars_format::scientific);
  return {text.begin(), written.ptr};
}

}  // namespace

Value ToBool(Workspace& workspace, const Value& value) {
  if (value.As<bool>()) return value;
  const auto* string = value.As<String>();
  if (!string) return Mismatch(workspace, "bool", value);
  for (const std::string_view word : {"1", "t", "T", "true", "TRUE", "True"}) {
    if (string->text == word) return true;
  }
  for (const std::string_view word : {"0", "f", "F", "false", "FALSE", "False"}) {
    if (string->text == word) return false;
  }
  return Error{"the string is not a bool"};
}

Value ToInt(Workspace& workspace, const Value& value) {
  if (value.As<int64_t>()) return value;
  if (const auto* number = value.As<uint64_t>()) return Narrow<int64_t>(*number);
  if (const auto* number = value.As<double>()) {
    return std::abs(*number) < 0x1p63 ? Value(static_cast<int64_t>(*number)) : kOutOfRange;
  }
  if (const auto* string = value.As<String>()) return FromText<int64_t>(string->text);
  return Mismatch(workspace, "int", value);
}

Value ToUint(Workspace& workspace, const Value& value) {
  if (value.As<uint64_t>()) return value;
  if (const auto* number = value.As<int64_t>()) return Narrow<uint64_t>(*number);
  if (const auto* number = value.As<double>()) {
    return *number >= 0 && *number < 0x1p64 ? Value(static_cast<uint64_t>(*number)) : kOutOfRange;
  }
  if (const auto* string = value.As<String>()) return FromText<uint64_t>(string->text);
  return Mismatch(workspace, "uint", value);
}

Value ToDouble(Workspace& workspace, const Value& value) {
  if (const std::optional<double> number = NumberOf(value)) return *number;
  if (const auto* string = value.As<String>()) return FromText<double>(string->text);
  return Mismatch(workspace, "double", value);
}

Value ToString(Workspace& workspace, const Value& value) {
  const auto keep = [&](const std::string& text) { return String{workspace.KeepText(text)}; };
  if (value.As<String>()) return value;
  if (const auto* flag = value.As<bool>()) return String{*flag ? "true" : "false"};
  if (const auto* number = value.As<int64_t>()) return keep(std::to_string(*number));
  if (const auto* number = value.As<uint64_t>()) return keep(std::to_string(*number));
  if (const auto* number = value.As<double>()) return keep(DoubleText(*number));
  const auto* bytes = value.As<Bytes>();
  if (!bytes) return Mismatch(workspace, "string", value);
  if (FindInvalidUtf8(bytes->text) != std::string_view::npos) return Error{"invalid UTF-8"};
  return String{bytes->text};
}

Value ToBytes(Workspace& workspace, const Value& value) {
  if (const auto text = TextOf(value)) return Bytes{*text};
  return Mismatch(workspace, "bytes", value);
}

}  // namespace sloprobe::config::cel
