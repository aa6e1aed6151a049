#include "prober/client/cluster_credentials.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pty.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "base/file.h"
#include "base/status.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::prober {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// NOLINTBEGIN(concurrency-mt-unsafe): these tests have one thread.
class ClusterCredentialsTest : public testing::Test {
 protected:
  ClusterCredentialsTest() {
    std::filesystem::create_directories(folder / ".kube");
    Configure();
  }
  ~ClusterCredentialsTest() override {
    std::filesystem::remove_all(folder);
    for (const auto& [name, value] : saved) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
  }

  void SetVariable(const char* name, const std::string& value) {
    const char* old = std::getenv(name);
    saved.emplace(name, old == nullptr ? std::nullopt : std::optional<std::string>(old));
    setenv(name, value.c_str(), 1);
  }

  void Configure(const std::string& more = "", const std::string& command = "./plugin") const {
    std::ofstream(path) << R"(current-context: x
contexts: [{name: x, context: {cluster: c, user: u, namespace: dev}}]
clusters:
  - name: c
    cluster:
      server: https://api.test
      certificate-authority-data: Y2E=
      extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: [a], x: true}}]
users: [{name: u, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: )"
                        << command << ", " << more << "}}}]";
  }

  // The script has the number of its run in $n.
  void Plugin(const std::string& script) const {
    std::ofstream(folder / "plugin") << "#!/bin/sh\ncd \"${0%/*}\"; echo >>runs; n=$(wc -l <runs)\n"
                                     << script;
    std::filesystem::permissions(folder / "plugin", std::filesystem::perms::owner_all);
  }

  static std::string Answer(const std::string& status, const std::string& version = "v1") {
    return fmt::format(R"(cat <<END
{{"kind": "ExecCredential", "apiVersion": "client.authentication.k8s.io/{}", "status": {{{}}}}}
END
)",
                       version, status);
  }

  // The token, or else the error.
  static std::string Outcome(ClusterCredentials& from) {
    const auto access = from.Load({});
    return access.ok() ? access->token.Reveal() : std::string(Message(access.status()));
  }
  std::string Outcome() { return Outcome(credentials); }
  std::string OutcomeOf(const std::string& script) {
    Plugin(script);
    clock.Advance(std::chrono::minutes(1));
    return Outcome();
  }
  std::string Written(const std::string& name) const {
    return ReadFile(folder / name).value_or("");
  }

  const std::filesystem::path folder = testing::TempDir() + "plugin-" + std::to_string(getpid());
  const std::string path = folder / "config";
  const std::string counting = Answer(R"("token": "t$n")");
  std::map<std::string, std::optional<std::string>> saved;
  SimulatedClock clock;
  ClusterCredentials credentials{{path}, clock};
};
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(ClusterCredentialsTest, TellsThePluginWhatTheKubeconfigSays) {
  SetVariable("OURS", "kept");
  SetVariable("BOTH", "ours");
  Configure(
      "args: ['a b', '$HOME;', ''], env: [{name: BOTH, value: its}], provideClusterInfo: true");
  OutcomeOf(R"(printf '%s|' "$@" "$OURS" "$BOTH" "$KUBERNETES_EXEC_INFO" >seen)");
  EXPECT_EQ(Written("seen"),
            R"(a b|$HOME;||kept|its|{"apiVersion":"client.authentication.k8s.io/v1",)"
            R"("kind":"ExecCredential","spec":{"cluster":{"certificate-authority-data":"Y2E=",)"
            R"("config":{"audience":["a"],"x":true},"server":"https://api.test"},)"
            R"("interactive":false}}|)");
  Configure();
  Outcome();
  EXPECT_THAT(Written("seen"), HasSubstr(R"("spec":{"interactive":false})"));
}

TEST_F(ClusterCredentialsTest, PeekRunsNothing) {
  Plugin(counting);
  EXPECT_EQ(credentials.Peek()->home_namespace, "dev");
  EXPECT_EQ(Written("runs"), "");
}

TEST_F(ClusterCredentialsTest, TakesACertificate) {
  Plugin(Answer(R"("clientCertificateData": "cert", "clientKeyData": "key")"));
  const auto access = credentials.Load({});
  ASSERT_TRUE(access.ok()) << access.status();
  EXPECT_EQ(access->client_cert, "cert");
  EXPECT_EQ(access->client_key.Reveal(), "key");
}

TEST_F(ClusterCredentialsTest, KeepsAnAnswerUntilItExpires) {
  Plugin(Answer(fmt::format(R"("token": "t$n", "expirationTimestamp": "{}")",
                            FormatTime(clock.Now() + std::chrono::minutes(10)))));
  EXPECT_EQ(Outcome(), "t1");
  clock.Advance(std::chrono::minutes(9));
  EXPECT_EQ(Outcome(), "t1");
  clock.Advance(std::chrono::minutes(1));
  EXPECT_EQ(Outcome(), "t2");
  EXPECT_EQ(Outcome(), "t2");  // It came expired, and asking again at once would not help.
  clock.Advance(std::chrono::seconds(5));
  EXPECT_EQ(Outcome(), "t3");
}

TEST_F(ClusterCredentialsTest, AsksAgainAfterARefusalOrAnEdit) {
  EXPECT_EQ(OutcomeOf(counting), "t1");
  credentials.NoteRefused();
  EXPECT_EQ(Outcome(), "t2");
  credentials.NoteRefused();
  EXPECT_THAT(Outcome(), HasSubstr("answers 401"));
  clock.Advance(std::chrono::seconds(5));
  EXPECT_EQ(Outcome(), "t3");
  Configure("args: [other]");
  EXPECT_EQ(Outcome(), "t4");
}

TEST_F(ClusterCredentialsTest, RemembersAFailureBrieflyButNotAStop) {
  Plugin("echo 'please log in' >&2; exit 2");
  for (int watch = 0; watch < 20; ++watch) {
    EXPECT_THAT(Outcome(), HasSubstr(R"(plugin" exited with 2: "please log in")"));
  }
  Plugin(counting);
  clock.Advance(std::chrono::seconds(5));
  const std::stop_source source;
  source.request_stop();
  EXPECT_TRUE(absl::IsCancelled(credentials.Load(source.get_token()).status()));
  EXPECT_EQ(Outcome(), "t2");
}

TEST_F(ClusterCredentialsTest, SaysWhatIsWrongButNoSecret) {
  Configure("env: [{name: CLIENT_SECRET, value: hush}]");
  const std::map<std::string, std::string> errors = {
      {"echo hush", "did not print an ExecCredential"},
      {"yes [ | head -n 200000", "did not print an ExecCredential"},
      {Answer(R"("token": "hush")", "v1beta1"), "apiVersion"},
      {Answer(R"("token": 5)"), "neither"},
      {Answer(R"("token": "hush\r\nHost: b")"), "not one word"},
      {Answer(R"("clientKeyData": "hush")"), "only one"},
      {Answer(R"("token": "t", "expirationTimestamp": "hush")"), "RFC 3339"},
      {"echo using $CLIENT_SECRET >&2; exit 1", "using <secret>"},
      {"echo Bearer abc >&2; exit 1", "Bearer <secret>"},
      {"echo got " + std::string(50, 'x') + " >&2; exit 1", "got <secret>"},
      {Answer(R"("token": "abc")") + "echo made abc >&2; exit 1", "made <secret>"}};
  for (const auto& [script, error] : errors) {
    EXPECT_THAT(OutcomeOf(script), testing::AllOf(HasSubstr(error), Not(HasSubstr("hush"))));
  }
  Configure("installHint: get it from us", "./absent");
  EXPECT_THAT(Outcome(), HasSubstr(R"(was not found; the kubeconfig says "get it from us")"));
  Configure("", "./config");
  EXPECT_THAT(Outcome(), HasSubstr("cannot be run: Permission denied"));
}

TEST_F(ClusterCredentialsTest, OnlyAPersonLendsTheTerminal) {
  int keyboard = -1;
  int terminal = -1;
  ASSERT_EQ(openpty(&keyboard, &terminal, nullptr, nullptr, nullptr), 0);
  const int input = dup(STDIN_FILENO);
  dup2(terminal, STDIN_FILENO);
  Plugin("test -t 0 && read -r typed\n" + Answer(R"("token": "t$typed")"));
  ClusterCredentials person({path, true});
  EXPECT_EQ(write(keyboard, "42\n", 3), 3);
  EXPECT_EQ(Outcome(), "t");
  EXPECT_EQ(Outcome(person), "t42");
  Configure("interactiveMode: Never");
  EXPECT_EQ(Outcome(person), "t");
  Configure("interactiveMode: Always");
  EXPECT_THAT(Outcome(), HasSubstr("a server has no terminal"));
  close(STDIN_FILENO);
  EXPECT_THAT(Outcome(person), HasSubstr("not a terminal"));
  dup2(input, STDIN_FILENO);
  for (const int descriptor : {keyboard, terminal, input}) close(descriptor);
}

TEST_F(ClusterCredentialsTest, OnlyAPersonGetsKubectlsFiles) {
  SetVariable("KUBERNETES_SERVICE_HOST", "");
  SetVariable("HOME", folder);
  SetVariable("KUBECONFIG", "");
  ClusterCredentials person({.for_a_person = true});
  EXPECT_THAT(Outcome(person), HasSubstr("give --kubeconfig or set KUBECONFIG"));
  std::ofstream(folder / ".kube/config") << R"(current-context: x
contexts: [{name: x, context: {cluster: c}}]
clusters: [{name: c, cluster: {server: 'https://home.test'}}])";
  EXPECT_EQ(person.Peek()->server, "https://home.test");
  SetVariable("KUBECONFIG", fmt::format(":{0}.absent:{0}", path));
  EXPECT_EQ(person.Peek()->server, "https://api.test");
  ClusterCredentials server({});
  EXPECT_THAT(Outcome(server), HasSubstr("not a pod"));
}

}  // namespace
}  // namespace sloprobe::prober
