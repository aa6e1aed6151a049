#ifndef SLOPROBE_PROBER_ICMP_ECHO_H_
#define SLOPROBE_PROBER_ICMP_ECHO_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sloprobe::prober {

// One ICMP or ICMPv6 echo request.
class Echo {
 public:
  // `token` becomes the identifier and the sequence number. A `payload_size` of zero leaves the
  // payload its own length.
  Echo(bool ip4, uint32_t token, size_t payload_size);

  const std::string& request() const { return request_; }

  // `packet` is as a socket gives it. A raw IPv4 socket leaves the IP header on, and an
  // unprivileged one has replaced the identifier and matched the reply to it.
  bool IsAnsweredBy(std::string_view packet, bool raw_socket) const;

 private:
  bool ip4_;
  std::string request_;
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_ICMP_ECHO_H_
