#ifndef SLOPROBE_BASE_SECRET_H_
#define SLOPROBE_BASE_SECRET_H_

#include <string>
#include <string_view>
#include <utility>

namespace sloprobe {

inline constexpr std::string_view kMaskedSecret = "<secret>";

// Text that must reach the target and nothing else. It cannot be formatted or logged by accident.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string value) : value_(std::move(value)) {}

  const std::string& Reveal() const { return value_; }
  bool empty() const { return value_.empty(); }
  bool operator==(const Secret&) const = default;

 private:
  std::string value_;
};

// A URL or bare target as it may be shown: less its credentials, query values and fragment.
// "https://ann:pw@host/a?key=1&b=2" becomes "https://host/a?key=&b=".
std::string RedactUrl(std::string_view url);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_SECRET_H_
