#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "prober/http/body.h"
#include "prober/http/judge.h"
#include "prober/http/redirect.h"

namespace sloprobe::prober::http {
namespace {

ResponseHead HeadOf(int status, std::initializer_list<const char*> fields = {}) {
  ResponseHead head;
  EXPECT_EQ(head.AddLine("HTTP/1.1 " + std::to_string(status)), "");
  for (const char* field : fields) EXPECT_EQ(head.AddLine(field), "");
  return head;
}

std::string Told(const Finding& finding) { return finding.fault ? finding.fault->message : "pass"; }

config::Pattern Regex(std::string_view expression) { return *config::Pattern::Compile(expression); }

TEST(JudgeHttpTest, TheStatusComesBeforeHeaderRules) {
  config::HttpProbe module{.fail_if_header_not_matches = {{"X-A", Regex("^1$")}}};
  EXPECT_EQ(Told(JudgeHead(module, HeadOf(204, {"x-a: 0", "X-A: 1"}))), "pass");
  EXPECT_EQ(Told(JudgeHead(module, HeadOf(200, {"X-A: 0, 1"}))),
            R"(the X-A header does not match "^1$")");
  EXPECT_EQ(JudgeHead(module, HeadOf(300)).rule, Finding::Rule::kOther);
  module.valid_status_codes = {301, 401};
  EXPECT_EQ(Told(JudgeHead(module, HeadOf(200))), "status 200, expected 301 or 401");
}

TEST(JudgeHttpTest, AMissingHeaderFailsEvenARuleThatForbidsAValue) {
  config::HttpProbe module{.fail_if_header_matches = {{"X-A", Regex("bad")}}};
  EXPECT_EQ(Told(JudgeHead(module, HeadOf(200))), "the X-A header is missing");
  module.fail_if_header_matches.front().allow_missing = true;
  EXPECT_EQ(Told(JudgeHead(module, HeadOf(200))), "pass");
  EXPECT_EQ(JudgeHead(module, HeadOf(200, {"X-A: bad"})).rule, Finding::Rule::kRegex);
}

TEST(JudgeHttpTest, PatternsAndCelWorkTogether) {
  const config::HttpProbe module{
      .fail_if_body_matches = {Regex("error")},
      .fail_if_json_not_matches = *config::cel::Program::Compile("body.up")};
  EXPECT_EQ(Told(JudgeBody(module, R"({"up": true})")), "pass");
  EXPECT_EQ(JudgeBody(module, R"({"up": true, "error": 1})").rule, Finding::Rule::kRegex);
  EXPECT_EQ(JudgeBody(module, R"({"up": false})").rule, Finding::Rule::kCel);
  EXPECT_EQ(JudgeBody(module, "<html>").rule, Finding::Rule::kCel);
}

TEST(JudgeHttpTest, VersionAndTls) {
  const config::HttpProbe module{.valid_http_versions = {"HTTP/2.0"}, .fail_if_not_ssl = true};
  EXPECT_EQ(Told(JudgeConnection(module, 2, true)), "pass");
  EXPECT_EQ(Told(JudgeConnection(module, 1.1, true)),
            "the response is HTTP/1.1, expected HTTP/2.0");
  EXPECT_EQ(JudgeConnection(module, 2, false).fault->reason, FailureReason::kTls);
}

TEST(RedirectTest, OnlyFiveStatusesWithALocationRedirect) {
  config::HttpProbe module;
  const Visit visit{*Url::Parse("http://a/")};
  const auto after = [&](int status) {
    return FollowOrStop(module, visit, HeadOf(status, {"Location: /b"}), 0);
  };
  for (const int status : {301, 302, 303}) EXPECT_TRUE(after(status).next->as_get);
  for (const int status : {307, 308}) EXPECT_FALSE(after(status).next->as_get);
  for (const int status : {201, 300, 304}) EXPECT_FALSE(after(status).counted);
  EXPECT_FALSE(FollowOrStop(module, visit, HeadOf(302), 0).counted);
  module.client.follow_redirects = false;
  EXPECT_TRUE(after(302).counted);
  EXPECT_FALSE(after(302).next);
}

TEST(RedirectTest, TheKubeletStaysOnItsHostAndFailsAtTheTenth) {
  const config::HttpProbe module = {.redirects_as_kubelet = true};
  const auto after = [&](const char* location, int followed) {
    const Visit visit{*Url::Parse("http://192.0.2.1/")};
    return FollowOrStop(module, visit, HeadOf(302, {location}), followed);
  };
  EXPECT_TRUE(after("Location: https://192.0.2.1:8443/b", 8).next);
  EXPECT_TRUE(after("Location: /b", 9).fault);
  const Redirection away = after("Location: http://192.0.2.2/", 9);
  EXPECT_FALSE(away.next || away.fault);
}

TEST(BodyReaderTest, ReachingTheLimitPassesAndExceedingItFails) {
  const config::HttpProbe module{.body_size_limit = 4};
  BodyReader body(module, /*decode=*/true, /*hold=*/false);
  EXPECT_TRUE(body.Add("abcd"));
  EXPECT_FALSE(body.fault());
  EXPECT_FALSE(body.Add("e"));
  EXPECT_TRUE(body.fault());
  EXPECT_EQ(body.length(), 4);
  EXPECT_EQ(body.text(), "");
}

TEST(BodyReaderTest, ATruncatedBodyIsJudgedByItsStart) {
  const config::HttpProbe module{.body_size_limit = 4, .truncate_body = true};
  BodyReader body(module, /*decode=*/true, /*hold=*/true);
  EXPECT_FALSE(body.Add("abcdef"));
  body.Finish(std::nullopt);
  EXPECT_FALSE(body.fault());
  EXPECT_EQ(body.text(), "abcd");
}

TEST(BodyReaderTest, DecodesAByteAtATimeAcrossGzipStreams) {
  // `printf hi | gzip -n`
  const std::string stream("\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xc8\x04\0\xac\x2a\x93\xd8\x02\0\0\0",
                           22);
  const config::HttpProbe module{.compression = "gzip"};
  BodyReader body(module, /*decode=*/true, /*hold=*/true);
  for (const char& byte : stream + stream) ASSERT_TRUE(body.Add({&byte, 1}));
  body.Finish(std::nullopt);
  EXPECT_FALSE(body.fault());
  EXPECT_EQ(body.text(), "hihi");
}

TEST(BodyReaderTest, WhatCannotBeDecodedFails) {
  for (const char* name : {"gzip", "br", "deflate", "zstd"}) {
    const config::HttpProbe module{.compression = name};
    BodyReader body(module, /*decode=*/true, /*hold=*/false);
    body.Add("plain text");
    body.Finish(std::nullopt);
    EXPECT_TRUE(body.fault()) << name;
  }
}

}  // namespace
}  // namespace sloprobe::prober::http
