#include "app/flags.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

namespace sloprobe::app {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Variables = std::map<std::string, std::string>;

Invocation Invoke(const std::vector<std::string>& arguments, const Variables& variables = {}) {
  return ParseCommandLine(arguments, [&](const std::string& name) -> std::optional<std::string> {
    if (!variables.contains(name)) return std::nullopt;
    return variables.at(name);
  });
}

Flags FlagsOf(const std::vector<std::string>& arguments, const Variables& variables = {}) {
  const Invocation invocation = Invoke(arguments, variables);
  EXPECT_TRUE(invocation.flags) << invocation.err;
  return invocation.flags.value_or(Flags());
}

TEST(Flags, NoArgumentsServeWithBlackboxDefaults) {
  const Flags flags = FlagsOf({});
  EXPECT_EQ(flags.command, Command::kServe);
  EXPECT_THAT(flags.web.listen_addresses, ElementsAre(":9115"));
  EXPECT_EQ(flags.storage.path, "data");
  EXPECT_FALSE(flags.storage.path_given);
}

TEST(Flags, TakesBothFormsOfAValueAndRepeats) {
  const Flags flags = FlagsOf({"--web.listen-address=[::1]:1", "--web.listen-address", "[::1]",
                               "--target=a/?x=1,2&y=", "--timeout-offset", "0.25",
                               "--config.auto-reload-interval=5", "--log.level=WARN"});
  EXPECT_THAT(flags.web.listen_addresses, ElementsAre("[::1]:1", "[::1]"));
  EXPECT_THAT(flags.config.targets, ElementsAre("a/?x=1,2&y="));
  EXPECT_EQ(flags.probe.timeout_offset, 0.25);
  EXPECT_EQ(flags.config.auto_reload_interval, std::chrono::seconds(5));
  EXPECT_EQ(flags.log.level, LogLevel::kWarn);
}

TEST(Flags, AnEmptyStoragePathDoesNotSwallowTheNextFlag) {
  for (const Flags& flags : {FlagsOf({"--storage.path=", "--config.check"}),
                             FlagsOf({"--storage.path", "", "--config.check"}),
                             FlagsOf({"--config.check"}, {{"SLOPROBE_STORAGE_PATH", ""}})}) {
    EXPECT_EQ(flags.storage.path, "");
    EXPECT_TRUE(flags.storage.path_given);
    EXPECT_TRUE(flags.config.check);
  }
}

TEST(Flags, SwitchesHaveNegativeForms) {
  const Variables on = {{"SLOPROBE_CONFIG_CHECK", "true"}};
  EXPECT_TRUE(FlagsOf({}, on).config.check);
  EXPECT_FALSE(FlagsOf({"--no-config.check"}, on).config.check);
  EXPECT_FALSE(FlagsOf({"--config.check=false"}, on).config.check);
  EXPECT_FALSE(FlagsOf({"--config.check", "--no-config.check"}).config.check);
}

TEST(Flags, AFlagWinsOverItsVariable) {
  const Variables variables = {{"SLOPROBE_TARGET", "a:1 b:2\nc:3"},
                               {"SLOPROBE_SHARD_COUNT", "3"},
                               {"SLOPROBE_CONFIG_FILE", "my file.yml"},
                               {"SLOPROBE_LOG_LEVEL", ""}};
  EXPECT_THAT(FlagsOf({}, variables).config.targets, ElementsAre("a:1", "b:2", "c:3"));
  EXPECT_THAT(FlagsOf({}, variables).config.files, ElementsAre("my file.yml"));
  EXPECT_THAT(FlagsOf({"--target=d:4"}, variables).config.targets, ElementsAre("d:4"));
  EXPECT_EQ(FlagsOf({"--shard.count=2"}, variables).shard.count, 2);
  EXPECT_TRUE(FlagsOf({"report"}, variables).selection.names.empty());
}

TEST(Flags, FlagsMayPrecedeTheCommand) {
  const Flags flags = FlagsOf({"--config.file", "report", "check", "--format=json", "a:1"});
  EXPECT_EQ(flags.command, Command::kCheck);
  EXPECT_THAT(flags.config.files, ElementsAre("report"));
  EXPECT_EQ(flags.check.target, "a:1");
  EXPECT_EQ(flags.check.format, "json");
  EXPECT_EQ(FlagsOf({"import", "--csv", "-"}).import.csv, "-");
}

TEST(Flags, MistakesAreNamed) {
  struct Case {
    std::vector<std::string> arguments;
    int exit_code;
    std::string message;
  };
  const std::vector<Case> cases = {
      {{"--web.listen-adress", ":1"}, 1, "did you mean --web.listen-address?"},
      {{"-config.file=x"}, 1, "did you mean --config.file?"},
      {{"--config", "x.yml"}, 1, "did you mean --config.file?"},
      {{"--storage.path", "--config.check"}, 1, "--storage.path needs a value"},
      {{"--shard.count=2", "--shard.index=2"}, 1, "must be below --shard.count"},
      {{"--shard.count=0"}, 1, "--shard.count: \"0\" is not a whole number from 1"},
      {{"--storage.retention=30"}, 1, "needs a unit"},
      {{"--config.check=maybe"}, 1, "neither true nor false"},
      {{"--web.systemd-socket"}, 1, "needs --web.external-url"},
      {{"--web.external-url='http://a'"}, 1, "quote"},
      {{"--month=2026-11"}, 1, "belongs to sloprobe report"},
      {{"reprot", "--month=2026-11"}, 2, "did you mean report?"},
      {{"https://ann:secret@host/"}, 2, "\"https://host/\"; give a target with --target"},
      {{"check"}, 2, "needs a TARGET"},
      {{"check", "a", "b"}, 2, "unexpected argument \"b\""},
      {{"--web.grafana-url=grafana.test"}, 1, "such as https://grafana.example.com"},
      {{"--web.grafana-url=https://ann:pw@grafana.test"}, 1, "no password or query"},
      {{"report", "--format=yaml"}, 2, "not one of table|markdown|html|csv|json"},
      {{"report", "--storage.path="}, 2, "needs a store"},
      {{"import"}, 2, "exactly one of"},
      {{"import", "--csv=a", "--store=b"}, 2, "exactly one of"},
      {{"import", "--csv=a", "--csv=b"}, 2, "--csv: give it only once"},
  };
  for (const Case& mistake : cases) {
    const Invocation invocation = Invoke(mistake.arguments);
    EXPECT_FALSE(invocation.flags) << mistake.message;
    EXPECT_EQ(invocation.exit_code, mistake.exit_code) << mistake.message;
    EXPECT_THAT(invocation.err, HasSubstr(mistake.message));
  }
  EXPECT_THAT(Invoke({}, {{"SLOPROBE_SHARD_INDEX", "x"}}).err, HasSubstr("SLOPROBE_SHARD_INDEX:"));
}

TEST(Flags, ABadProberLevelOnlyWarns) {
  const Invocation invocation = Invoke({"--log.prober=loud"});
  ASSERT_TRUE(invocation.flags);
  EXPECT_EQ(invocation.flags->log.prober, LogLevel::kInfo);
  EXPECT_THAT(invocation.err, HasSubstr("warning: --log.prober"));
}

TEST(Flags, HelpListsTheCommandsOwnFlags) {
  EXPECT_THAT(Invoke({"-h"}).out, HasSubstr("--[no-]config.check"));
  EXPECT_THAT(Invoke({"report", "--help"}).out, HasSubstr("--month=YYYY-MM"));
  EXPECT_THAT(Invoke({"help", "report"}).out, Not(HasSubstr("--web.listen-address")));
  EXPECT_THAT(Invoke({"--version"}).out, HasSubstr("sloprobe, version "));
}

TEST(Flags, AGatesLimitsArePercentagesAndNeverGuessed) {
  EXPECT_EQ(FlagsOf({"gate", "a", "--min-budget=25"}).gate.min_budget, 0.25);
  EXPECT_EQ(FlagsOf({"gate", "a", "--min-coverage", "0%"}).gate.min_coverage, 0);
  EXPECT_THAT(Invoke({"gate", "a", "--min-budget=0.2"}).err, HasSubstr("0.2% or 20%"));
  EXPECT_EQ(Invoke({"gate"}).exit_code, 2);
  EXPECT_EQ(Invoke({"gate", "a", ""}).exit_code, 2);
}

TEST(Flags, ATypedStoreOutweighsAServerInTheEnvironment) {
  const Variables variables = {{"SLOPROBE_SERVER", "http://a"}};
  EXPECT_THAT(FlagsOf({"report"}, variables).server.urls, ElementsAre("http://a"));
  EXPECT_TRUE(FlagsOf({"report", "--store=x"}, variables).server.urls.empty());
  EXPECT_EQ(Invoke({"report", "--store=x", "--server=http://a"}).exit_code, 2);
}

TEST(Flags, OnlyARetiringShardIsBeyondTheCount) {
  EXPECT_TRUE(Invoke({"--shard.count=2", "--shard.index=2", "--shard.retiring"}).flags);
  EXPECT_FALSE(Invoke({"--shard.count=2", "--shard.index=1", "--shard.retiring"}).flags);
}

}  // namespace
}  // namespace sloprobe::app
