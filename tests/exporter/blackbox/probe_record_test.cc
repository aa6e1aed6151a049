#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "exporter/blackbox/history_pages.h"
#include "exporter/blackbox/probe_history.h"
#include "exporter/blackbox/probe_series.h"
#include "exporter/server/request_parser.h"

namespace sloprobe::exporter {
namespace {

using prober::Outcome;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

template <typename Probe = config::HttpProbe>
ProbeRecord RecordOf(prober::ProbeResult result, std::string target = "t") {
  return {.target = Secret(std::move(target)),
          .module = std::make_shared<config::Module>(config::Module{.name = "m", .probe = Probe()}),
          .result = std::move(result)};
}

TEST(ProbeSeriesTest, HashesAddressesAsBlackboxExporterDoes) {
  const auto series = [](std::string_view address) {
    return FormatProbeSeries(RecordOf(
        {.outcome = Outcome::kSuccess, .lookup = prober::Lookup{{}, IpAddress::Parse(address)}}));
  };
  EXPECT_THAT(series("127.0.0.1"),
              AllOf(HasSubstr("\nprobe_ip_addr_hash 3668918509\n"), HasSubstr("protocol 4\n")));
  EXPECT_THAT(series("::1"),
              AllOf(HasSubstr("\nprobe_ip_addr_hash 1751717746\n"), HasSubstr("protocol 6\n")));
}

TEST(ProbeSeriesTest, ATargetsTextCannotBreakTheFormat) {
  const Labels matched = {{"banner", "a\"\n\\\xff"}};
  const std::string series = FormatProbeSeries(RecordOf<config::TcpProbe>(
      {.outcome = Outcome::kSuccess,
       .details = prober::DialogueDetails{.connected = true, .expect_info = {matched, matched}}}));
  EXPECT_THAT(series, HasSubstr("gauge\nprobe_expect_info{banner=\"a\\\"\\n\\\\\uFFFD\"} 1\n#"));
}

TEST(ProbeSeriesTest, OnlyALastingFaultOfOursFailsTheProbe) {
  EXPECT_THAT(FormatProbeSeries(RecordOf({.outcome = Outcome::kUnknown, .misconfigured = true})),
              AllOf(HasSubstr("\nprobe_success 0\n"), HasSubstr("{reason=\"config\"} 1\n")));
  for (const Outcome outcome : {Outcome::kUnknown, Outcome::kOverloaded, Outcome::kDenied}) {
    EXPECT_EQ(FormatProbeSeries(RecordOf({.outcome = outcome})), "");
  }
}

TEST(ProbeSeriesTest, ARefusedCertificateIsStillDescribed) {
  const std::string series = FormatProbeSeries(
      RecordOf({.outcome = Outcome::kFailure,
                .reason = FailureReason::kTls,
                .tls = prober::TlsInfo{WallTime(std::chrono::seconds(1'700'000'001))}}));
  EXPECT_THAT(series, AllOf(HasSubstr("\nprobe_ssl_earliest_cert_expiry 1700000001\n"),
                            Not(HasSubstr("chain_expiry")), Not(HasSubstr("version_info"))));
}

TEST(ProbeHistoryTest, KeepsTheLatestAndAsManyOlderFailures) {
  ProbeHistory history(2, WallTime());
  for (const char outcome : std::string("FFSFSSS")) {
    history.Add(std::make_shared<ProbeRecord>(
        RecordOf({.outcome = outcome == 'S' ? Outcome::kSuccess : Outcome::kFailure})));
  }
  std::vector<uint64_t> ids;
  for (const auto& record : history.NewestFirst()) ids.push_back(record->id);
  EXPECT_THAT(ids, testing::ElementsAre(6, 5, 3, 1));
}

TEST(ProbeHistoryTest, LogsAreFoundByIdOrAsTheNewestOfATarget) {
  ProbeHistory history(10, WallTime());
  for (const std::string error : {"first", "second"}) {
    history.Add(std::make_shared<ProbeRecord>(
        RecordOf({.outcome = Outcome::kFailure, .error = error}, "t?key=hunter2")));
  }
  const auto logs = [&](std::string_view query) {
    const Response response = AnswerLogs(history, {.query = ParseQuery(query)});
    return std::to_string(response.status) + response.body;
  };
  EXPECT_THAT(logs("id=0"), AllOf(HasSubstr("err=first"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(logs("target=t?key=hunter2"), HasSubstr("err=second"));
  EXPECT_THAT(logs("target=t?key=&module=m"), HasSubstr("err=second"));
  EXPECT_EQ(logs("id=2"), "404Probe id not found\n");
  EXPECT_EQ(logs("target=t?key=&module=other"), "404Probe target not found\n");
  EXPECT_THAT(logs("id=x"), HasSubstr("400Probe id or target must be defined"));
  EXPECT_THAT(logs("id=0&target=t"), HasSubstr("400Probe id and target can't"));
  EXPECT_THAT(logs("id=0&module=m"), HasSubstr("400Probe module filter"));
}

TEST(ProbeHistoryTest, ThePageShowsTextAsText) {
  ProbeHistory history(1, WallTime());
  history.Add(std::make_shared<ProbeRecord>(RecordOf({.error = "<b>"}, "ann:hunter2@<i>&")));
  EXPECT_THAT(AnswerProbesPage(history).body,
              AllOf(HasSubstr("<td>&#60;i&#62;&#38;<td"), HasSubstr("<td>&#60;b&#62;<td"),
                    Not(HasSubstr("hunter2"))));
}

}  // namespace
}  // namespace sloprobe::exporter
