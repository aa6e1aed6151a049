#ifndef SLOPROBE_BASE_IP_ADDRESS_H_
#define SLOPROBE_BASE_IP_ADDRESS_H_

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sloprobe {

// An IPv4 or IPv6 address. An IPv4-mapped IPv6 address is the IPv4 address that it maps.
class IpAddress {
 public:
  // Accepts only the standard forms: "192.0.2.1" and "2001:db8::1", without brackets.
  static std::optional<IpAddress> Parse(std::string_view text);
  // From 4 or 16 bytes in network order.
  static IpAddress FromBytes(std::span<const uint8_t> bytes);

  bool is_v4() const { return size_ == 4; }
  std::span<const uint8_t> bytes() const { return {bytes_.data(), size_}; }
  std::string ToString() const;
  // "192.0.2.1:80" or "[2001:db8::1]:80".
  std::string WithPort(uint16_t port) const;

  auto operator<=>(const IpAddress&) const = default;

 private:
  uint8_t size_ = 4;
  std::array<uint8_t, 16> bytes_{};
};

// A CIDR block.
struct IpRange {
  // Accepts "10.0.0.0/8", or one address.
  static std::optional<IpRange> Parse(std::string_view text);

  bool Contains(const IpAddress& address) const;
  bool operator==(const IpRange&) const = default;

  IpAddress base;
  int prefix_bits = 0;
};

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_IP_ADDRESS_H_
