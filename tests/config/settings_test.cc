#include <chrono>
#include <string>

#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

WallTime Instant(std::string_view text) { return ParseTime(text).value(); }

slo::MaintenanceWindow WindowOf(const std::string& keys) {
  return Loaded("maintenance: [{" + keys + "}]")->maintenance.at(0);
}

TEST(Settings, ReadsEachSection) {
  const auto config = Loaded(R"(
dns: {servers: [10.0.0.1, '10.0.0.2:5353', '::1', '[::2]:54'], cache: true}
on_demand: {adopt: [http_2xx], max_adopted: 5, deny: []}
kubernetes: {discover: true, namespaces: [dev, dev], selector: a=b, modules: [tcp_connect]}
metrics: {duration_buckets: [0.1, 250ms, 2]}
)");
  EXPECT_EQ(config->dns,
            (DnsSettings{{"10.0.0.1:53", "10.0.0.2:5353", "[::1]:53", "[::2]:54"}, true}));
  EXPECT_THAT(config->on_demand.adopt, ElementsAre("http_2xx"));
  EXPECT_EQ(config->on_demand.max_adopted, 5);
  EXPECT_TRUE(config->on_demand.rules->deny.empty());
  EXPECT_EQ(config->kubernetes, (KubernetesSettings{true, {"dev"}, "a=b", {"tcp_connect"}}));
  EXPECT_THAT(config->metrics.duration_buckets, ElementsAre(0.1, 0.25, 2));
  EXPECT_THAT(config->warnings, testing::IsEmpty());
}

TEST(Settings, AbsentSectionsHaveTheirDefaults) {
  const auto config = Loaded("on_demand:\nkubernetes:\n");
  EXPECT_EQ(*config->on_demand.rules, HostRules());
  EXPECT_FALSE(config->kubernetes);
}

TEST(Settings, WarnsWhenADenyListOpensMetadata) {
  EXPECT_THAT(Loaded("on_demand: {deny: [10.0.0.0/8]}")->warnings,
              ElementsAre(HasSubstr("replaces the default")));
}

TEST(Settings, RefusesBadOnes) {
  ExpectRefusals("", "",
                 {{"target: [a]", "did you mean targets?"},
                  {"- a.test", "expected keys such as"},
                  {"targets: {url: a}", "expected a list"},
                  {"target_files: ['']", "needs a path"},
                  {"dns: {servers: [dns.test]}", "not an IP address"},
                  {"dns: {servers: ['10.0.0.1:0']}", "not an IP address"},
                  {"on_demand: {deny: [10.0.0.0/33]}", "not an address, a range or a name"},
                  {"on_demand: {deny: [10.0.0.256]}", "not an address, a range or a name"},
                  {"on_demand: {allow: ['a*.svc']}", "not an address, a range or a name"},
                  {"modules: {}\non_demand: {adopt: [http_2xx]}", "there is no module"},
                  {"kubernetes: {namespaces: [a/b]}", "not a namespace"},
                  {"kubernetes: {modules: [x]}", "there is no module"},
                  {"metrics: {duration_buckets: [1, 1]}", "out of order"},
                  {"metrics: {duration_buckets: [fast]}", "not seconds or a duration"}});
}

TEST(Maintenance, ReadsAOneOffWindow) {
  EXPECT_EQ(WindowOf("reason: move, targets: [a], labels: {b: c}, from: 2026-11-03T22:00:00Z, "
                     "to: 2026-11-04 03:00:00+02:00"),
            (slo::MaintenanceWindow{
                "move",
                {"a"},
                {{"b", "c"}},
                slo::TimeRange{Instant("2026-11-03T22:00:00Z"), Instant("2026-11-04T01:00:00Z")}}));
}

TEST(Maintenance, DatesAndLocalTimesAreInTheWindowsZone) {
  EXPECT_EQ(std::get<slo::TimeRange>(
                WindowOf("timezone: Europe/Berlin, from: 2026-07-01, to: 2026-11-03 22:00").when),
            (slo::TimeRange{Instant("2026-06-30T22:00:00Z"), Instant("2026-11-03T21:00:00Z")}));
}

TEST(Maintenance, ReadsAWeeklyWindow) {
  const auto weekly = std::get<slo::WeeklyRecurrence>(
      WindowOf("weekdays: [Sun, monday], at: 2:30, for: 1h, since: 2026-11-01, until: 2027-01-01")
          .when);
  EXPECT_EQ(weekly, (slo::WeeklyRecurrence{{absl::Weekday::sunday, absl::Weekday::monday},
                                           std::chrono::minutes(150),
                                           std::chrono::hours(1),
                                           absl::UTCTimeZone(),
                                           Instant("2026-11-01T00:00:00Z"),
                                           Instant("2027-01-01T00:00:00Z")}));
}

TEST(Maintenance, WarnsOfAnUnknownTarget) {
  EXPECT_THAT(
      Loaded("targets: [a]\nmaintenance: [{targets: [a, b], from: 2026-01-01, to: 2026-01-02}]")
          ->warnings,
      ElementsAre("sloprobe.yml:2: maintenance: no target is named \"b\""));
}

TEST(Maintenance, MayListAFormerName) {
  EXPECT_THAT(Loaded("targets: [{url: a, renamed_from: b}]\n"
                     "maintenance: [{targets: [b], from: 2026-01-01, to: 2026-01-02}]")
                  ->warnings,
              testing::IsEmpty());
}

TEST(Numbers, ADecimalCommaInBracesIsExplained) {
  ExpectRefusals("defaults: {slo: {", "}}",
                 {{"objective: 99,9", "a comma separates keys"}, {"9: 1", "unknown key"}});
  EXPECT_THAT(ErrorsOf("defaults: {slo: {9: 1}}"), testing::Not(testing::HasSubstr("comma")));
}

TEST(Maintenance, RefusesBadWindows) {
  ExpectRefusals("maintenance: [{", "}]",
                 {{"from: 2026-01-01", "to: is required"},
                  {"from: 2026-01-01, to: 2026-01-01", "must be after from"},
                  {"from: 2026-01-01T10:00:00, to: 2026-01-02", "write it with a zone"},
                  {"from: 2026-02-30, to: 2026-04-01", "\"2026-02-30\" is not a time"},
                  {"from: 01/02/2026, to: 2026-04-01", "is not a time"},
                  {"from: 2026-01-01, to: 2026-01-02, targets: []", "targets: is empty"},
                  {"from: 2026-01-01, to: 2026-01-02, labels: {a: ''}", "needs the value"},
                  {"from: 2026-01-01, for: 1h", "use one kind"},
                  {"weekdays: [sun], at: '02:00', for: 1h", "since: is required"},
                  {"weekdays: [], at: '02:00', for: 1h, since: 2026-01-01", "needs a day"},
                  {"weekdays: [sum], at: '02:00', for: 1h, since: 2026-01-01", "did you mean sun?"},
                  {"weekdays: [sun], at: '24:00', for: 1h, since: 2026-01-01", "not a time of day"},
                  {"weekdays: [sun], at: '02:00', for: 8d, since: 2026-01-01", "at most 7d"},
                  {"weekdays: sun, at: '2:00', for: 1h, since: 2026-01-01, until: 2025-01-01",
                   "after since"}});
}

TEST(Peers, TakeNamesAndTheClientKeys) {
  const auto config = Loaded(
      "peers: {addresses: [Pods.svc, '[::1]:80'], scheme: https, basic_auth: {username: a, "
      "password: hunter2}}");
  const PeerSettings& peers = config->peers.value();
  EXPECT_EQ(peers.names.at(0).host, "pods.svc");
  EXPECT_EQ(peers.names.at(0).port, 9115);
  EXPECT_EQ(peers.names.at(1).host, "::1");
  EXPECT_EQ(peers.scheme, "https");
  EXPECT_EQ(config->masked_yaml.find("hunter2"), std::string::npos);
}

TEST(Peers, MistakesAreNamed) {
  ExpectRefusals("peers: {", "}",
                 {{"scheme: http", "addresses"},
                  {"addresses: ['http://pods:9115']", "under `scheme`"},
                  {"addresses: ['pods:9115/metrics']", "not a name with a port"},
                  {"addresses: [pods], tls_config: {ca_file: ca.pem}", "scheme: https"}});
}

}  // namespace
}  // namespace sloprobe::config
