#include "config/kubeconfig.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/status.h"

namespace sloprobe::config {
namespace {

using ::testing::HasSubstr;

class KubeconfigTest : public ::testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string Put(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  absl::StatusOr<ClusterAccess> LoadWith(const std::string& user,
                                         const std::string& cluster = "server: https://api.test") {
    return LoadKubeconfig(Put("kubeconfig", R"(current-context: here
preferences: {}
contexts:
  - {name: there, context: {cluster: missing}}
  - {name: here, context: {cluster: c, user: u, namespace: dev}}
clusters: [{name: c, cluster: {)" + cluster + "}}]\nusers: [{name: u, user: {" +
                                                user + "}}]\n"));
  }

  static std::string ErrorOf(const absl::StatusOr<ClusterAccess>& access) {
    return std::string(Message(access.status()));
  }

  const std::filesystem::path folder_ =
      ::testing::TempDir() + "kubeconfig-" + std::to_string(getpid());
};

TEST_F(KubeconfigTest, ReadsTheCurrentContext) {
  Put("key.pem", "key");
  const auto access =
      LoadWith("client-certificate-data: Y2VydA==, client-key: key.pem",
               "server: 'https://api.test:6443/', certificate-authority-data: Y2E=");
  ASSERT_TRUE(access.ok()) << access.status();
  EXPECT_EQ(access->server, "https://api.test:6443");
  EXPECT_EQ(access->ca, "ca");
  EXPECT_EQ(access->client_cert, "cert");
  EXPECT_EQ(access->client_key.Reveal(), "key");
  EXPECT_EQ(access->home_namespace, "dev");
}

TEST_F(KubeconfigTest, ATokenFileWinsOverAToken) {
  EXPECT_EQ(LoadWith("token: inline")->token.Reveal(), "inline");
  Put("token", "rotated\n");
  EXPECT_EQ(LoadWith("token: inline, tokenFile: token")->token.Reveal(), "rotated");
  EXPECT_TRUE(LoadWith("")->token.empty());
}

TEST_F(KubeconfigTest, APluginIsFoundInThePathOrBesideTheFile) {
  const std::string exec = "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: ";
  EXPECT_EQ(LoadWith(exec + "aws, env: null}")->plugin->command, "aws");
  EXPECT_EQ(LoadWith(exec + "bin/aws}")->plugin->command, folder_ / "bin/aws");
  EXPECT_EQ(LoadWith(exec + "/bin/aws}")->plugin->command, "/bin/aws");
  EXPECT_FALSE(LoadWith(exec + "aws}, token: inline")->plugin);
}

TEST_F(KubeconfigTest, TheFirstOfSeveralFilesWins) {
  std::filesystem::create_directory(folder_ / "sub");
  Put("sub/token", "beside");
  const std::vector<std::string> paths = {
      folder_ / "absent", Put("empty", ""),
      Put("one", "clusters: [{name: c, cluster: {server: 'https://first.test'}}]"),
      Put("sub/two", R"(current-context: here
clusters: [{name: c, cluster: {server: 'https://second.test', tls-server-name: second}}]
users: [{name: u, user: {tokenFile: token}}])"),
      Put("three", R"(current-context: there
contexts: [{name: here, context: {cluster: c, user: u}}])")};
  EXPECT_THAT(ErrorOf(LoadKubeconfigs(paths, "other")),
              HasSubstr(R"(--context: "other" names none)"));
  EXPECT_TRUE(LoadKubeconfigs(paths, "here").ok());
  const auto access = LoadKubeconfigs(paths);
  ASSERT_TRUE(access.ok()) << access.status();
  EXPECT_EQ(access->server, "https://first.test");
  EXPECT_EQ(access->tls_server_name, "");
  EXPECT_EQ(access->token.Reveal(), "beside");
}

TEST_F(KubeconfigTest, AnEmptyValueAsksForNothing) {
  EXPECT_EQ(LoadWith("as: ''").status(), absl::OkStatus());
}

TEST_F(KubeconfigTest, SaysWhereItIsUnusable) {
  for (const std::string key : {"auth-provider", "username", "as"}) {
    EXPECT_THAT(ErrorOf(LoadWith(key + ": x")), HasSubstr(":7: " + key + ": not supported"));
  }
  EXPECT_THAT(ErrorOf(LoadWith("exec: {command: aws}")), HasSubstr(":7: apiVersion: it must be"));
  EXPECT_THAT(ErrorOf(LoadWith("exec: {command: ' '}")), HasSubstr("command: is required"));
  EXPECT_THAT(ErrorOf(LoadWith("exec: {args: [a]}")), HasSubstr("command: is required"));
  EXPECT_THAT(ErrorOf(LoadWith("tokenFile: absent")), HasSubstr("absent"));
  EXPECT_THAT(ErrorOf(LoadWith(R"(token: "a\r\nHost: b")")), HasSubstr("not one word"));
  EXPECT_THAT(ErrorOf(LoadWith("client-key-data: a2V5")), HasSubstr("together"));
  EXPECT_THAT(ErrorOf(LoadWith("client-key-data: '%'")), HasSubstr("not base64"));
  EXPECT_THAT(ErrorOf(LoadWith("", "server: api.test")), HasSubstr(":6: server: it must be a URL"));
  EXPECT_THAT(ErrorOf(LoadKubeconfig(Put("empty", ""))), HasSubstr("current-context"));
  EXPECT_THAT(ErrorOf(LoadKubeconfig(folder_ / "none")), HasSubstr("none"));
}

}  // namespace
}  // namespace sloprobe::config
