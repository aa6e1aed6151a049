#include "config/host_rules.h"

#include <gtest/gtest.h>

#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

bool PermitsAt(const HostRules& rules, std::string_view host, std::string_view address) {
  const IpAddress parsed = IpAddress::Parse(address).value();
  return rules.Permits(host, &parsed);
}

TEST(HostRules, APatternMatchesWholeLabels) {
  EXPECT_TRUE(HostMatches("*.svc", "A.b.SVC."));
  EXPECT_TRUE(HostMatches("a.test.", "A.test"));
  EXPECT_FALSE(HostMatches("*.svc", "svc"));
  EXPECT_FALSE(HostMatches("*.svc", "asvc"));
  EXPECT_FALSE(HostMatches("a.test", "b.a.test"));
}

TEST(HostRules, DeniesOnlyMetadataByDefault) {
  const HostRules rules;
  for (const char* address : {"169.254.169.254", "::ffff:169.254.169.254", "fd00:ec2::254"}) {
    EXPECT_FALSE(PermitsAt(rules, "a.test", address)) << address;
  }
  EXPECT_TRUE(PermitsAt(rules, "a.test", "127.0.0.1"));
  EXPECT_TRUE(PermitsAt(rules, "a.test", "169.254.20.10"));
}

TEST(HostRules, JudgesTheNameWhenAProxyResolvesIt) {
  const HostRules rules;
  for (const char* host : {"Metadata.Google.Internal.", "169.254.169.254", "[fd00:ec2::254]",
                           "2852039166", "0xa9fea9fe", "169.254.43518"}) {
    EXPECT_FALSE(rules.Permits(host, nullptr)) << host;
  }
  EXPECT_TRUE(rules.Permits("a.test", nullptr));
  EXPECT_TRUE(rules.Permits("10.0.0.1", nullptr));
}

TEST(HostRules, DenyingLoopbackDeniesTheAddressesThatLeadThere) {
  const HostRules rules = *Loaded("on_demand: {deny: [127.0.0.0/8, '::1']}")->on_demand.rules;
  for (const char* address : {"0.0.0.0", "::ffff:0.0.0.0", "::"}) {
    EXPECT_FALSE(PermitsAt(rules, "a.test", address)) << address;
    EXPECT_TRUE(PermitsAt(HostRules(), "a.test", address)) << address;
  }
}

TEST(HostRules, DenyWinsOverAllow) {
  const HostRules rules =
      *Loaded("on_demand: {allow: [10.0.0.0/8, '*.svc'], deny: [10.9.0.0/16, vault.svc]}")
           ->on_demand.rules;
  EXPECT_TRUE(PermitsAt(rules, "a.test", "10.1.1.1"));
  EXPECT_TRUE(PermitsAt(rules, "a.svc", "192.0.2.1"));
  EXPECT_FALSE(PermitsAt(rules, "a.test", "192.0.2.1"));
  EXPECT_FALSE(PermitsAt(rules, "a.svc", "10.9.0.1"));
  EXPECT_FALSE(PermitsAt(rules, "vault.svc", "10.1.1.1"));
  EXPECT_FALSE(rules.Permits("a.test", nullptr));
}

}  // namespace
}  // namespace sloprobe::config
