#ifndef SLOPROBE_PROBER_DNS_MESSAGE_H_
#define SLOPROBE_PROBER_DNS_MESSAGE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "config/module.h"

namespace sloprobe::prober {

// The module's question in wire format, without EDNS. Fails if `query_name` is no domain name.
absl::StatusOr<std::string> EncodeDnsQuery(const config::DnsProbe& module, uint16_t id);

struct DnsReply {
  // Fails unless `wire` is a well-formed response.
  static absl::StatusOr<DnsReply> Parse(std::string_view wire);

  int rcode = 0;
  bool truncated = false;
  // Each record as a line of a zone file: "example.com.\t300\tIN\tA\t192.0.2.1".
  std::vector<std::string> answer;
  std::vector<std::string> authority;
  std::vector<std::string> additional;
  std::optional<uint32_t> serial;  // Of the last SOA in the answer.
};

// Such as "NXDOMAIN".
std::string RcodeName(int rcode);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_DNS_MESSAGE_H_
