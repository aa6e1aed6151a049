#include "config/label_selector.h"

#include <gtest/gtest.h>

namespace sloprobe::config {
namespace {

TEST(LabelSelector, MatchesAsKubernetesDoes) {
  const Labels labels = {{"app.kubernetes.io/name", "web"}, {"tier", "control"}, {"blank", ""}};
  for (const char* text : {"", " ", "tier", "!env", "tier=control", "tier == control", "tier!=data",
                           "env!=dev", "blank=", "tier in (data, control)", "env notin (dev)",
                           "tier in (a,control), app.kubernetes.io/name=web,!env"}) {
    EXPECT_TRUE(LabelSelector::Parse(text).value().Matches(labels)) << text;
  }
  for (const char* text : {"env", "!tier", "tier=", "tier=Control", "tier!=control", "env in (dev)",
                           "tier notin (control,data)", "tier=control,env=dev"}) {
    EXPECT_FALSE(LabelSelector::Parse(text).value().Matches(labels)) << text;
  }
}

TEST(LabelSelector, RefusesWhatItCannotRead) {
  for (const char* text : {"tier: control", "tier=a b", "=a", "a,", "a in b", "a in (b", "!a=b"}) {
    EXPECT_FALSE(LabelSelector::Parse(text).ok()) << text;
  }
}

}  // namespace
}  // namespace sloprobe::config
