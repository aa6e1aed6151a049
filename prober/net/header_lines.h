#ifndef SLOPROBE_PROBER_NET_HEADER_LINES_H_
#define SLOPROBE_PROBER_NET_HEADER_LINES_H_

#include <string>
#include <string_view>
#include <vector>

namespace sloprobe::prober {

// The header lines of a request.
class HeaderLines {
 public:
  // Adds nothing and returns false if the name or the value could end the line.
  [[nodiscard]] bool Add(std::string_view name, std::string_view value);
  // As libcurl takes them: "Name: value", or "Name;" for an empty value.
  const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::vector<std::string> lines_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_HEADER_LINES_H_
