#include "base/ip_address.h"

#include <gtest/gtest.h>

namespace sloprobe {
namespace {

bool InRange(std::string_view range, std::string_view address) {
  return IpRange::Parse(range).value().Contains(IpAddress::Parse(address).value());
}

TEST(IpAddress, AMappedAddressIsTheOneThatItMaps) {
  EXPECT_EQ(IpAddress::Parse("::ffff:192.0.2.1"), IpAddress::Parse("192.0.2.1"));
  EXPECT_TRUE(InRange("192.0.2.0/24", "::ffff:c000:201"));
  EXPECT_TRUE(InRange("::ffff:192.0.2.0/120", "192.0.2.9"));
}

TEST(IpAddress, PutsBracketsAroundIpv6BeforeAPort) {
  EXPECT_EQ(IpAddress::Parse("2001:DB8:0::1")->WithPort(80), "[2001:db8::1]:80");
  EXPECT_EQ(IpAddress::Parse("192.0.2.1")->WithPort(80), "192.0.2.1:80");
}

TEST(IpRange, EndsExactlyAtItsPrefix) {
  EXPECT_TRUE(InRange("172.16.0.0/12", "172.31.255.255"));
  EXPECT_FALSE(InRange("172.16.0.0/12", "172.32.0.0"));
  EXPECT_TRUE(InRange("0.0.0.0/0", "192.0.2.1"));
  EXPECT_FALSE(InRange("0.0.0.0/0", "::1"));
  EXPECT_FALSE(InRange("::1", "::2"));
  for (const char* text : {"10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "10/8", "host"}) {
    EXPECT_FALSE(IpRange::Parse(text)) << text;
  }
}

}  // namespace
}  // namespace sloprobe
