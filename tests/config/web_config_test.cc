#include "config/web_config.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "base/status.h"

namespace sloprobe::config {
namespace {

TEST(WebConfigTest, AnEmptyFileAsksForNothing) {
  const auto config = ParseWebConfig("", "web.yml");
  ASSERT_TRUE(config.ok()) << config.status();
  EXPECT_FALSE(config->tls || config->rate_limit || !config->users.empty());
}

TEST(WebConfigTest, ReadsEveryKey) {
  const auto config = ParseWebConfig(R"(
tls_server_config:
  cert_file: tls/cert.pem
  key_file: /run/key.pem
  client_ca: inline
  client_auth_type: RequireAndVerifyClientCert
  client_allowed_sans: [prometheus]
  min_version: TLS13
  curve_preferences: [X25519, CurveP384]
http_server_config: {http2: false, headers: {X-Frame-Options: deny}}
rate_limit: {interval: 10ms, burst: 5}
basic_auth_users:
  ann: $2y$10$)" + std::string(53, 'a'),
                                     "/etc/web.yml");
  ASSERT_TRUE(config.ok()) << config.status();
  EXPECT_EQ(config->tls->cert.file, "/etc/tls/cert.pem");
  EXPECT_EQ(config->tls->key.file, "/run/key.pem");
  EXPECT_EQ(config->tls->client_ca.value.Reveal(), "inline");
  EXPECT_EQ(config->tls->client_auth, WebTls::ClientAuth::kRequireAndVerify);
  EXPECT_EQ(config->tls->min_version, TlsVersion::kTls13);
  EXPECT_THAT(config->tls->curves, testing::ElementsAre("X25519", "P-384"));
  EXPECT_THAT(config->headers, testing::ElementsAre(testing::Pair("X-Frame-Options", "deny")));
  EXPECT_EQ(config->rate_limit->burst, 5);
  EXPECT_TRUE(config->users.contains("ann"));
}

TEST(WebConfigTest, NamesEachMistakeAndShowsNoPassword) {
  const std::pair<std::string, std::string> cases[] = {
      {"basic_auth_users: {ann: hunter2}", "web.yml:1: ann: is not a bcrypt hash"},
      {"basic_auth_user: {ann: hunter2}", "did you mean"},
      {"tls_server_config: {cert_file: a}", "needs key or key_file"},
      {"tls_server_config: {cert: a, key: hunter2, client_ca: c}", "would check no client"},
      {"tls_server_config: {client_allowed_sans: [a], client_auth_type: RequestClientCert}",
       "client_allowed_sans needs"},
      {"tls_server_config: {cert: a, key: b, max_version: TLS11}", "is below min_version"},
      {"http_server_config: {headers: {Set-Cookie: a}}", "Set-Cookie"},
      {"http_server_config: {headers: {X-Frame-Options: maybe}}", "X-Frame-Options"},
      {"rate_limit: {interval: 1s}", "would refuse every request"}};
  for (const auto& [text, expected] : cases) {
    const std::string error(Message(ParseWebConfig(text, "web.yml").status()));
    EXPECT_THAT(error, testing::HasSubstr(expected));
    EXPECT_THAT(error, testing::Not(testing::HasSubstr("hunter2")));
  }
}

}  // namespace
}  // namespace sloprobe::config
