#include "prober/icmp/echo.h"

#include <algorithm>

namespace sloprobe::prober {
namespace {

// The header is the type, the code, then two bytes each of checksum, identifier and sequence.
constexpr size_t kChecksumOffset = 2;
constexpr size_t kIdentifierOffset = 4;
constexpr size_t kSequenceOffset = 6;
constexpr size_t kEchoHeaderSize = 8;

constexpr char kEchoRequest4 = 8;
constexpr char kEchoReply4 = 0;
constexpr char kEchoRequest6 = static_cast<char>(128);
constexpr char kEchoReply6 = static_cast<char>(129);

// Firewalls that let blackbox_exporter through may look for it.
constexpr std::string_view kEchoPayload = "Prometheus Blackbox Exporter";

// RFC 1071.
uint16_t InternetChecksum(std::string_view bytes) {
  uint64_t sum = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    sum += static_cast<uint8_t>(bytes[i]) << (i % 2 == 0 ? 8 : 0);
  }
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  return static_cast<uint16_t>(~sum);
}

}  // namespace

Echo::Echo(bool ip4, uint32_t token, size_t payload_size) : ip4_(ip4) {
  request_ = {ip4 ? kEchoRequest4 : kEchoRequest6, 0, 0, 0};
  for (const int shift : {24, 16, 8, 0}) request_ += static_cast<char>(token >> shift);
  request_ += kEchoPayload;
  if (payload_size > 0) request_.resize(kEchoHeaderSize + payload_size);
  if (!ip4) return;  // The kernel sums ICMPv6, which covers the addresses too.
  const uint16_t checksum = InternetChecksum(request_);
  request_[kChecksumOffset] = static_cast<char>(checksum >> 8);
  request_[kChecksumOffset + 1] = static_cast<char>(checksum);
}

bool Echo::IsAnsweredBy(std::string_view packet, bool raw_socket) const {
  if (raw_socket && ip4_ && !packet.empty()) {
    packet.remove_prefix(std::min(packet.size(), size_t{4} * (packet[0] & 0x0f)));
  }
  if (packet.size() != request_.size()) return false;
  if (packet[0] != (ip4_ ? kEchoReply4 : kEchoReply6) || packet[1] != 0) return false;
  const size_t echoed = raw_socket ? kIdentifierOffset : kSequenceOffset;
  return request_.ends_with(packet.substr(echoed));
}

}  // namespace sloprobe::prober
