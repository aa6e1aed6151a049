#include "exporter/blackbox/probe_call.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <string>
#include <utility>

#include "config/load.h"
#include "exporter/server/request_parser.h"

namespace sloprobe::exporter {
namespace {

using std::chrono::seconds;
using ::testing::StartsWith;

std::variant<ProbeCall, ProbeRefusal> ReadCall(std::string_view query, std::string timeout = "") {
  static const auto config = config::LoadText(R"(
modules:
  http_2xx: {prober: http}
  virtual: {prober: http, http: {headers: {host: a.test}}}
  tcp: {prober: tcp}
  quic: {prober: http, http: {enable_http3: true, enable_http2: false}}
  empty:
on_demand: {adopt: [tcp]}
)");
  const Request request = {
      .query = ParseQuery(query),
      .headers = {{"x-prometheus-scrape-timeout-seconds", std::move(timeout)}}};
  return ReadProbeCall(request, *config.value(), 0.5);
}

std::string RefusalOf(std::string_view query, std::string timeout = "") {
  const Response response = std::get<ProbeRefusal>(ReadCall(query, std::move(timeout))).response;
  return std::to_string(response.status) + " " + response.body;
}

TEST(ProbeCallTest, FindsMistakesInBlackboxExportersOrder) {
  EXPECT_EQ(RefusalOf("module=x%0A", "soon"), "400 Unknown module \"x\\n\"\n");
  EXPECT_THAT(RefusalOf("module=empty", "soon"), StartsWith("500 Failed to parse timeout"));
  EXPECT_EQ(RefusalOf("module=empty"), "400 Target parameter is missing\n");
  EXPECT_EQ(RefusalOf("module=empty&target=t"), "400 Unknown prober \"\"\n");
  EXPECT_THAT(RefusalOf("module=virtual&target=t&hostname=b.test"),
              StartsWith("400 host header defined both in module configuration (a.test)"));
  EXPECT_THAT(RefusalOf("module=quic&target=t"), StartsWith("501 Module \"quic\" cannot run"));
  EXPECT_THAT(RefusalOf("target=t&hostname=a%0D%0AX:1"), StartsWith("400 Hostname"));
  EXPECT_THAT(RefusalOf("target=t&objective=100"), StartsWith("400 objective: "));
}

TEST(ProbeCallTest, AdoptsByParameterOrByModule) {
  const auto adoption = [](std::string_view query) {
    return std::get<ProbeCall>(ReadCall(query)).adoption;
  };
  EXPECT_EQ(adoption("target=t&objective="), std::nullopt);
  EXPECT_EQ(adoption("target=t&hostname=h&objective=99"),
            (monitor::Adoption{"t", "http_2xx", "h", "99"}));
  EXPECT_EQ(adoption("target=t:1&module=tcp"), (monitor::Adoption{"t:1", "tcp", "", ""}));
}

TEST(ProbeTimeoutTest, FollowsBlackboxExporter) {
  EXPECT_EQ(ProbeTimeout(0, 0.5, std::nullopt), Millis(119'500));
  EXPECT_EQ(ProbeTimeout(0, 0.5, seconds(300)), Millis(119'500));
  EXPECT_EQ(ProbeTimeout(10, 0.5, seconds(10)), Millis(9'500));
  EXPECT_EQ(ProbeTimeout(10, 0.5, seconds(5)), seconds(5));
  EXPECT_EQ(ProbeTimeout(0.3, 0.5, seconds(5)), seconds(5));
}

TEST(ProbeTimeoutTest, IsAlwaysPositiveAndFinite) {
  EXPECT_EQ(ProbeTimeout(0.3, 0.5, std::nullopt), Millis(300));
  EXPECT_EQ(ProbeTimeout(0.5, 0.5, seconds(0)), Millis(500));
  EXPECT_EQ(ProbeTimeout(0.5, 0.5, seconds(5)), seconds(5));
  EXPECT_EQ(ProbeTimeout(-1, 0.5, std::nullopt), Millis(119'500));
  EXPECT_EQ(ProbeTimeout(1e-300, 0, std::nullopt), Millis(1));
  EXPECT_EQ(ProbeTimeout(1e300, 0.5, std::nullopt), std::chrono::hours(24));
}

}  // namespace
}  // namespace sloprobe::exporter
