#include "prober/http/request.h"

#include <gtest/gtest.h>

#include <string>

#include "prober/http/cookies.h"
#include "prober/http/oauth2.h"
#include "prober/http/proxy.h"

namespace sloprobe::prober::http {
namespace {

Request RequestFor(const config::HttpProbe& module, std::string_view target, const Visit& visit) {
  FileCache files;
  return BuildRequest(module, *MakePlan(module, *Url::Parse(target), "", files), visit, "");
}

std::string FieldOf(const Request& request, std::string_view name) {
  for (const Field& field : request.fields) {
    if (field.name == name) return field.value;
  }
  return "absent";
}

TEST(RequestTest, CredentialsStayWithinTheOrigin) {
  config::HttpProbe module;
  module.client.authorization = {.credentials = {Secret("t")}};
  const auto carried = [&](std::string_view from, std::string_view to) {
    return FieldOf(RequestFor(module, from, {*Url::Parse(to)}), "Authorization") == "Bearer t";
  };
  EXPECT_TRUE(carried("http://a.test", "http://A.test:80/b"));
  EXPECT_TRUE(carried("http://a.test", "https://a.test"));
  EXPECT_FALSE(carried("https://a.test", "http://a.test"));
  EXPECT_FALSE(carried("https://a.test", "http://a.test:443"));
  EXPECT_FALSE(carried("https://a.test", "https://a.test:8443"));
  EXPECT_FALSE(carried("https://a.test", "https://www.a.test"));
}

TEST(RequestTest, AnotherHostGetsItsOwnNamesAndNoQueryInTheReferer) {
  config::HttpProbe module{.headers = {{"host", {Secret("virtual.test")}}}};
  module.client.tls.server_name = "tls.test";
  const Url first = *Url::Parse("https://a.test/?token=1");
  const Request home = RequestFor(module, first.ToString(), {*first.Follow("/b"), false, first});
  EXPECT_EQ(home.host + " " + home.tls_name, "virtual.test tls.test");
  EXPECT_EQ(FieldOf(home, "Referer"), "https://a.test/?token=1");
  const Request away = RequestFor(module, first.ToString(), {*first.Follow("//b:1"), false, first});
  EXPECT_EQ(away.host + " " + away.tls_name, "b:1 b");
  EXPECT_EQ(FieldOf(away, "Referer"), "https://a.test/");
}

TEST(RequestTest, ARedirectToGetDropsTheBodyAndKeepsHead) {
  config::HttpProbe module{.method = "POST", .body = {Secret("b")}};
  const Visit visit{*Url::Parse("http://a"), /*as_get=*/true};
  EXPECT_EQ(RequestFor(module, "http://a", visit).method, "GET");
  EXPECT_FALSE(RequestFor(module, "http://a", visit).body);
  module.method = "HEAD";
  EXPECT_EQ(RequestFor(module, "http://a", visit).method, "HEAD");
}

TEST(CookieJarTest, FollowsTheRulesOfRfc6265) {
  CookieJar jar;
  const auto header = [&](std::string_view text) {
    const Url url = *Url::Parse(text);
    return jar.HeaderFor(url.host, url);
  };
  for (const char* cookie :
       {"root=1; Path=/", "here=2", "safe=3; secure; path=/", "wide=4; Domain=.A.co.uk; Path=/",
        "public=5; Domain=co.uk", "foreign=6; Domain=b.co.uk", "gone=7", "gone=; Max-Age=0",
        "old=8; Expires=Thu, 01 Jan 1970 00:00:01 GMT", "no value", "root=9; Path=/"}) {
    jar.Store("www.a.co.uk", *Url::Parse("http://www.a.co.uk/app/login?a/b"), cookie,
              WallTime(std::chrono::days(1)));
  }
  EXPECT_EQ(header("https://www.a.co.uk/app/x"), "here=2; safe=3; wide=4; root=9");
  EXPECT_EQ(header("http://www.a.co.uk/apple"), "wide=4; root=9");
  EXPECT_EQ(header("http://api.a.co.uk/app"), "wide=4");
  EXPECT_EQ(header("http://b.co.uk/app"), "");
  EXPECT_EQ(header("http://nota.co.uk/app"), "");
}

TEST(ProxyTest, ReadsNoProxyAsGoDoes) {
  constexpr std::string_view kList = "A.test, .b.test,c.test:8080,192.0.2.0/24,[2001:db8::1]:80,";
  for (const char* host : {"a.test", "x.a.test", "x.b.test", "192.0.2.7", "2001:db8::1", "::1"}) {
    EXPECT_TRUE(BypassesProxy(kList, host, 80)) << host;
  }
  for (const char* host : {"xa.test", "b.test", "c.test", "198.51.100.1"}) {
    EXPECT_FALSE(BypassesProxy(kList, host, 80)) << host;
  }
  EXPECT_TRUE(BypassesProxy(kList, "c.test", 8080));
  EXPECT_TRUE(BypassesProxy("*", "any.test", 1));
}

TEST(TokenReplyTest, ReadsJsonAndForms) {
  const SteadyTime now;
  for (const char* body :
       {R"({"access_token": "a/b", "token_type": "bearer", "expires_in": 60})",
        R"({"access_token": "a/b", "expires_in": "60"})", "access_token=a%2Fb&expires_in=60"}) {
    const absl::StatusOr<AccessToken> token = ParseTokenReply(body, now);
    ASSERT_TRUE(token.ok()) << body;
    EXPECT_EQ(token->authorization.Reveal(), "Bearer a/b");
    EXPECT_EQ(token->expiry, now + std::chrono::seconds(50));
  }
  for (const char* body : {"", "[]", R"({"access_token": "a\r\nX: 1"})", "<html>"}) {
    EXPECT_FALSE(ParseTokenReply(body, now).ok()) << body;
  }
}

}  // namespace
}  // namespace sloprobe::prober::http
