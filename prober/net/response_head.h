#ifndef SLOPROBE_PROBER_NET_RESPONSE_HEAD_H_
#define SLOPROBE_PROBER_NET_RESPONSE_HEAD_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sloprobe::prober {

// The status line and header fields of a response. Trailers join them when they arrive.
class ResponseHead {
 public:
  // Takes one line, with or without its line end. A status line starts afresh.
  void AddLine(std::string_view line);

  int status() const { return status_; }
  // 1, 1.1, 2 or 3.
  double version() const { return version_; }
  // Names ignore case. The views last until the next AddLine.
  std::vector<std::string_view> Values(std::string_view name) const;
  std::optional<std::string_view> First(std::string_view name) const;

 private:
  int status_ = 0;
  double version_ = 0;
  std::string fields_;  // Each is "name:value\n".
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_RESPONSE_HEAD_H_
