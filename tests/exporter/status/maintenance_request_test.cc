#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/field_error.h"
#include "exporter/maintenance/routes.h"
#include "exporter/maintenance/window_request.h"

namespace sloprobe::exporter {
namespace {

constexpr WallTime kAskedAt = std::chrono::sys_days(std::chrono::year(2026) / 11 / 10);

absl::StatusOr<slo::DeclaredWindow> WindowFrom(const std::string& members) {
  const absl::StatusOr<WindowRequest> request = WindowRequest::Parse("{" + members + "}");
  if (!request.ok()) return request.status();
  return request->ToWindow("id", "10.0.0.1", kAskedAt);
}

TEST(WindowRequest, EachMistakeNamesItsField) {
  const std::string start = R"("reason": "r", "targets": ["a"], )";
  for (const auto& [members, field] : std::map<std::string, std::string>{
           {R"("reason": " ", "targets": ["a"], "for": "1m")", "reason"},
           {R"("reason": "r", "targets": [], "labels": {}, "for": "1m")", "targets"},
           {R"("reason": "r", "targets": "a", "for": "1m")", "targets"},
           {R"("reason": "r", "labels": {"team": ""}, "for": "1m")", "labels"},
           {start + R"("for": 600)", "for"},
           {start + R"("for": "93d")", "for"},
           {start + R"("for": "1m", "to": "2026-11-11T00:00:00Z")", "to"},
           {start + R"("to": "2026-11-09T00:00:00Z")", "to"},
           {start + R"("to": "2026-11-11 00:00")", "to"},
           {start + R"("for": "1m", "from": "2016-11-10T00:00:00Z")", "from"},
       }) {
    EXPECT_EQ(FieldOf(WindowFrom(members).status()), field) << members;
  }
}

TEST(WindowRequest, BrokenJsonIsToldByItsLine) {
  EXPECT_THAT(WindowFrom("\"reason\": \"r\",\n").status().ToString(),
              testing::HasSubstr("at line 2"));
}

TEST(WindowRequest, ALaterRepeatIsKnownThoughItsStartWouldBeLater) {
  const slo::DeclaredWindow window =
      WindowFrom(R"("reason": "r", "targets": ["b", "a"], "for": "10m", "author": "ann")").value();
  EXPECT_EQ(window.created.by, "ann via 10.0.0.1");
  EXPECT_TRUE(WindowRequest::Parse(R"({"reason": "r", "targets": ["a", "b", "a"], "for": "600s"})")
                  ->Repeats(window));
  EXPECT_FALSE(WindowRequest::Parse(R"({"reason": "r", "targets": ["a", "b"], "for": "11m"})")
                   ->Repeats(window));
}

TEST(MaintenanceWrites, AnotherSiteIsToldByEitherHeader) {
  const auto is_foreign = [](Fields headers) {
    headers.emplace_back("Host", "slo.test:9115");
    return IsFromAnotherSite({.headers = std::move(headers)});
  };
  EXPECT_FALSE(is_foreign({}));
  EXPECT_FALSE(is_foreign({{"Origin", "http://slo.test:9115"}}));
  EXPECT_FALSE(is_foreign({{"Origin", "https://proxy.test"}, {"Sec-Fetch-Site", "same-origin"}}));
  EXPECT_TRUE(is_foreign({{"Origin", "http://slo.test:8080"}}));
  EXPECT_TRUE(is_foreign({{"Origin", "null"}}));
  EXPECT_TRUE(is_foreign({{"Sec-Fetch-Site", "same-site"}}));
}

}  // namespace
}  // namespace sloprobe::exporter
