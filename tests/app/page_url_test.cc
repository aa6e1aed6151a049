#include "app/page_url.h"

#include <gtest/gtest.h>

namespace sloprobe::app {
namespace {

TEST(PageUrl, IsWhereTheServerListens) {
  EXPECT_EQ(PageUrl({}, "probe-0", "[::]:9115", false), "http://probe-0:9115/");
  EXPECT_EQ(PageUrl({.route_prefix = "bb/"}, "probe-0", "10.0.0.5:80", true),
            "https://10.0.0.5:80/bb/");
  EXPECT_EQ(PageUrl({.external_url = "/bb"}, "probe-0", "0.0.0.0:9115", false),
            "http://probe-0:9115/bb/");
}

TEST(PageUrl, IsTheExternalOneWithoutItsSecrets) {
  const WebFlags proxied = {.external_url = "https://ann:pw@ops.test/slo/?key=pw",
                            .route_prefix = "/"};
  EXPECT_EQ(PageUrl(proxied, "probe-0", "[::]:9115", false), "https://ops.test/slo/");
}

}  // namespace
}  // namespace sloprobe::app
