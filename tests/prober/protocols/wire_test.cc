#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "prober/dns/judge.h"
#include "prober/dns/message.h"
#include "prober/grpc/health.h"
#include "prober/icmp/echo.h"

namespace sloprobe::prober {
namespace {

using std::string_literals::operator""s;
using ::testing::ElementsAre;

std::string DnsHeader(std::string_view flags, char answers) {
  return "\x12\x34" + std::string(flags) + "\0\1\0"s + answers + "\0\0\0\0\1a\4test\0\0\1\0\1"s;
}

// A record for the question's name, with a TTL of 60.
std::string DnsRecord(char type, const std::string& data) {
  return "\xc0\x0c\0"s + type + "\0\1\0\0\0\x3c\0"s + static_cast<char>(data.size()) + data;
}

TEST(DnsMessageTest, EncodesTheQuestion) {
  config::DnsProbe module{.query_name = "a.test", .query_type = 1};
  EXPECT_EQ(*EncodeDnsQuery(module, 0x1234), DnsHeader("\1\0"s, 0));
  module.recursion_desired = false;
  module.query_name = "a.test.";
  EXPECT_EQ(*EncodeDnsQuery(module, 0x1234), DnsHeader("\0\0"s, 0));
  module.query_name = "a..test";
  EXPECT_FALSE(EncodeDnsQuery(module, 0).ok());
}

TEST(DnsMessageTest, WritesRecordsAsZoneFileLines) {
  const absl::StatusOr<DnsReply> reply = DnsReply::Parse(
      DnsHeader("\x82\x03", 4) + DnsRecord(1, "\xc0\0\2\1"s) + DnsRecord(16, "\3x\"y\1z") +
      DnsRecord(44, "\1\1\xab\xcd") + DnsRecord(6, "\0\0\0\0\1\1"s + std::string(16, '\0')));
  ASSERT_TRUE(reply.ok()) << reply.status();
  EXPECT_THAT(
      reply->answer,
      ElementsAre("a.test.\t60\tIN\tA\t192.0.2.1", "a.test.\t60\tIN\tTXT\t\"x\\\"y\" \"z\"",
                  "a.test.\t60\tIN\tSSHFP\t1 1 ABCD", "a.test.\t60\tIN\tSOA\t. . 257 0 0 0 0"));
  EXPECT_EQ(reply->serial, 257);
  EXPECT_EQ(RcodeName(reply->rcode), "NXDOMAIN");
  EXPECT_TRUE(reply->truncated);
}

TEST(DnsMessageTest, RefusesWhatIsNoResponse) {
  const std::string whole = DnsHeader("\x80\0"s, 1) + DnsRecord(1, "\xc0\0\2\1"s);
  ASSERT_TRUE(DnsReply::Parse(whole).ok());
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(DnsReply::Parse(whole.substr(0, size)).ok()) << size;
  }
  EXPECT_FALSE(DnsReply::Parse(DnsHeader("\0\0"s, 0)).ok()) << "a query";
  EXPECT_FALSE(DnsReply::Parse(DnsHeader("\x80\0"s, 1) + DnsRecord(5, "\xc0\x24")).ok())
      << "a name that points to itself";
}

TEST(DnsJudgeTest, AppliesEachRuleToNoneSomeAndAllRecords) {
  using Rules = config::RecordRules;
  // Whether it passes with no record, no match, one match of two, and only matches.
  const auto verdicts = [](std::vector<config::Pattern> Rules::* rule) {
    config::DnsProbe module;
    (module.authority.*rule).push_back(*config::Pattern::Compile("^hit"));
    std::vector<bool> passes;
    for (const std::vector<std::string>& records :
         {std::vector<std::string>{}, {"miss"}, {"miss"s, "hit"s}, {"hit"}}) {
      passes.push_back(!JudgeDnsReply(module, {.authority = records}));
    }
    return passes;
  };
  EXPECT_THAT(verdicts(&Rules::fail_if_matches), ElementsAre(true, true, false, false));
  EXPECT_THAT(verdicts(&Rules::fail_if_not_matches), ElementsAre(false, false, false, true));
  EXPECT_THAT(verdicts(&Rules::fail_if_none_matches), ElementsAre(false, false, true, true));
  EXPECT_THAT(verdicts(&Rules::fail_if_all_match), ElementsAre(true, false, false, true));
}

TEST(DnsJudgeTest, ChecksTheRcodeFirst) {
  config::DnsProbe module;
  module.answer.fail_if_not_matches.push_back(*config::Pattern::Compile("A"));
  EXPECT_EQ(JudgeDnsReply(module, {.rcode = 3})->reason, FailureReason::kStatus);
  module.valid_rcodes = {3};
  EXPECT_EQ(JudgeDnsReply(module, {.rcode = 3})->reason, FailureReason::kBody);
}

TEST(EchoTest, CutsOrPadsThePayload) {
  EXPECT_EQ(Echo(true, 0x01020304, 3).request(), "\x08\0\x34\x87\1\2\3\4Pro"s);
  EXPECT_EQ(Echo(false, 1, 0).request(), "\x80\0\0\0\0\0\0\1Prometheus Blackbox Exporter"s);
  EXPECT_EQ(Echo(false, 1, 30).request().substr(28), "Exporter\0\0"s);
}

TEST(EchoTest, KnowsItsOwnReply) {
  const Echo echo(true, 0x01020304, 3);
  const std::string ip_header = '\x46' + std::string(23, '\0');
  EXPECT_TRUE(echo.IsAnsweredBy(ip_header + "\0\0..\1\2\3\4Pro"s, true));
  EXPECT_FALSE(echo.IsAnsweredBy(ip_header + "\0\0..\7\7\3\4Pro"s, true));
  EXPECT_TRUE(echo.IsAnsweredBy("\0\0..\7\7\3\4Pro"s, false));
  for (const std::string& other : {echo.request(), "\0\0..\1\2\3\5Pro"s, "\0\0..\1\2\3\4Prx"s,
                                   "\0\0..\1\2\3\4Pr"s, "O"s, ""s}) {
    EXPECT_FALSE(echo.IsAnsweredBy(other, false));
    EXPECT_FALSE(echo.IsAnsweredBy(other, true));
  }
}

TEST(GrpcHealthTest, EncodesTheService) {
  EXPECT_EQ(EncodeHealthRequest(""), "\0\0\0\0\0"s);
  EXPECT_EQ(EncodeHealthRequest("shop"), "\0\0\0\0\6\x0a\4shop"s);
  EXPECT_EQ(EncodeHealthRequest(std::string(300, 'x')).substr(0, 9), "\0\0\0\1\x2f\x0a\xac\2x"s);
}

TEST(GrpcHealthTest, DecodesExactlyOneResponse) {
  EXPECT_EQ(DecodeHealthResponse("\0\0\0\0\0"s), 0);
  EXPECT_EQ(DecodeHealthResponse("\0\0\0\0\2\x08\1"s), kGrpcServing);
  EXPECT_EQ(DecodeHealthResponse("\0\0\0\0\x0b\x12\2\x08\1\x1d....\x08\2"s), 2) << "newer fields";
  for (const std::string& body : {""s, "\1\0\0\0\2\x08\1"s, "\0\0\0\0\3\x08\1"s, "\0\0\0\0\1\x08"s,
                                  "\0\0\0\0\2\x12\x7f"s, "\0\0\0\0\2\x08\1\0\0\0\0\0"s}) {
    EXPECT_EQ(DecodeHealthResponse(body), std::nullopt);
  }
}

}  // namespace
}  // namespace sloprobe::prober
