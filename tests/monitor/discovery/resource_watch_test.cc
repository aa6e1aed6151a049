#include "monitor/discovery/api/resource_watch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "base/status.h"
#include "monitor/discovery/service/objects.h"
#include "tests/monitor/discovery/fake_api.h"
#include "tests/support/simulated_clock.h"

namespace sloprobe::monitor {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kFirstPage = "/api/v1/services?limit=250";

class ResourceWatchTest : public ::testing::Test {
 protected:
  void SetUp() override { Step(); }

  void Step(Duration span = {}) {
    clock_.Advance(span);
    wake_ = watch_.Advance(clock_.Steady());
  }

  // Goes to the time that the watch asked for, and gives how far that was.
  Duration Wait() {
    const Duration span = wake_ - clock_.Steady();
    Step(span);
    return span;
  }

  FakeApi::Call& call() { return *api_.open.at(0); }

  void Answer(int status, std::string_view body = "") {
    call().Finish(status, body);
    Step();
  }

  void Stream(std::string_view text) {
    call().Send(text);
    Step();
  }

  void ListAndWatch() {
    Answer(200, ListJson({ServiceJson("dev", "a"), ServiceJson("dev", "b")}, 10));
    Stream("");
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const ObjectKey& key : table_.Keys()) {
      if (!table_.Find(key)->metadata.annotations.empty()) names.push_back(key.name);
    }
    return names;
  }

  SimulatedClock clock_;
  FakeApi api_;
  absl::StatusOr<config::ClusterAccess> access_ = config::ClusterAccess{.token = Secret("old")};
  ApiClient client_{api_, [this] { return access_; }};
  Table<Service> table_{kServices, {[](JsonView object, auto*) { return Service::Read(object); }}};
  ResourceWatch watch_{table_, "", client_};
  SteadyTime wake_;
};

TEST_F(ResourceWatchTest, ListsEveryPageThenWatchesFromTheListsVersion) {
  EXPECT_EQ(call().path, kFirstPage);
  Answer(200, ListJson({ServiceJson("dev", "a", 3)}, 10, "next+page="));
  EXPECT_EQ(call().path, "/api/v1/services?limit=250&continue=next%2Bpage%3D");
  Answer(200, ListJson({ServiceJson("dev", "b", 4)}, 10));
  EXPECT_THAT(call().path, HasSubstr("watch=true&allowWatchBookmarks=true&resourceVersion=10&"));
  EXPECT_THAT(Names(), ElementsAre("a", "b"));
  EXPECT_FALSE(watch_.healthy());
  Stream("");
  EXPECT_TRUE(watch_.healthy());
}

TEST_F(ResourceWatchTest, AppliesEventsHoweverTheyAreCut) {
  ListAndWatch();
  for (const char byte : EventJson("ADDED", ServiceJson("dev", "c", 11)) +
                             EventJson("DELETED", ServiceJson("dev", "a", 12))) {
    Stream({&byte, 1});
  }
  Stream(EventJson("MODIFIED", ServiceJson("dev", "b", 13, "")) +
         EventJson("ADDED", ServiceJson("dev", "d", 14)));
  EXPECT_THAT(Names(), ElementsAre("c", "d"));
  EXPECT_EQ(client_.errors, 0);
}

TEST_F(ResourceWatchTest, ResumesFromABookmarkAfterACleanOrABrokenEnd) {
  ListAndWatch();
  Stream(EventJson("BOOKMARK", R"({"metadata":{"resourceVersion":"77"}})"));
  Step(20s);
  Answer(200);
  EXPECT_THAT(call().path, HasSubstr("resourceVersion=77&"));

  Stream(R"({"type":"DELETED","obj)");
  call().Break("reset by a load balancer");
  Step(20s);
  EXPECT_THAT(call().path, HasSubstr("resourceVersion=77&"));
  EXPECT_THAT(Names(), ElementsAre("a", "b"));
  EXPECT_TRUE(watch_.healthy());
}

TEST_F(ResourceWatchTest, ListsAgainWhenEitherFormOfGoneEndsAWatch) {
  ListAndWatch();
  Stream(EventJson("ERROR", R"({"kind":"Status","code":410,"message":"too old"})"));
  Wait();
  EXPECT_EQ(call().path, kFirstPage);
  Answer(200, ListJson({ServiceJson("dev", "b")}, 20, "more"));
  EXPECT_THAT(Names(), ElementsAre("a", "b")) << "a may yet come on a later page";
  Answer(200, ListJson({ServiceJson("dev", "c")}, 20));
  EXPECT_THAT(Names(), ElementsAre("b", "c"));

  Answer(410);
  Wait();
  EXPECT_EQ(call().path, kFirstPage);
  EXPECT_TRUE(watch_.healthy());
  EXPECT_EQ(client_.errors, 0);
}

TEST_F(ResourceWatchTest, StartsOverWhenAContinueTokenExpires) {
  Answer(200, ListJson({ServiceJson("dev", "deleted-meanwhile")}, 10, "stale"));
  Answer(410);
  Wait();
  EXPECT_EQ(call().path, kFirstPage);
  Answer(200, ListJson({ServiceJson("dev", "b")}, 20));
  EXPECT_THAT(Names(), ElementsAre("b"));
  EXPECT_EQ(client_.errors, 0);
}

TEST_F(ResourceWatchTest, WaitsAsLongAsAThrottlingServerAsksAndKeepsItsPlace) {
  Answer(200, ListJson({ServiceJson("dev", "a")}, 10, "second"));
  call().retry_after = 7s;
  Answer(429);
  EXPECT_THAT(Wait(), ::testing::AllOf(::testing::Ge(7s), ::testing::Le(8s)));
  EXPECT_THAT(call().path, HasSubstr("continue=second"));

  Answer(200, ListJson({}, 10));
  Stream(EventJson("ERROR", R"({"code":429,"details":{"retryAfterSeconds":20}})"));
  EXPECT_GE(Wait(), 20s);
  EXPECT_THAT(call().path, HasSubstr("resourceVersion=10&"));
}

TEST_F(ResourceWatchTest, BacksOffWithJitterUpToALimitAndForgetsItAfterRecovery) {
  std::set<Duration> waits;
  Duration most = 500ms;
  for (int attempt = 0; attempt < 12; ++attempt, most = std::min<Duration>(2 * most, 16s)) {
    Answer(503);
    const Duration wait = Wait();
    EXPECT_TRUE(wait >= most / 2 && wait <= most) << "attempt " << attempt;
    waits.insert(wait);
  }
  EXPECT_EQ(waits.size(), 12);
  EXPECT_EQ(client_.errors, 12);

  ListAndWatch();
  Step(20s);
  Answer(200);
  Answer(503);
  EXPECT_LE(Wait(), 500ms);
}

TEST_F(ResourceWatchTest, NoFailureLosesAService) {
  ListAndWatch();
  Stream("<html>\n");
  EXPECT_THAT(watch_.problem(), HasSubstr("not a watch event"));
  const std::string whole = ListJson({}, 20);
  for (const std::string& body :
       {std::string("{}"), std::string("<html>"), std::string(), whole.substr(0, whole.size() - 1),
        ListJson({}, 20, "", "Status")}) {
    Wait();
    Answer(200, body);
    EXPECT_THAT(watch_.problem(), HasSubstr("not a ServiceList"));
  }
  Wait();
  Answer(403, R"({"message":"services is forbidden"})");
  EXPECT_EQ(watch_.problem(),
            "cannot list services in all namespaces: HTTP 403: services is forbidden");
  EXPECT_FALSE(watch_.healthy());
  EXPECT_THAT(Names(), ElementsAre("a", "b"));
}

TEST_F(ResourceWatchTest, StaysUnhealthyWhileItMayListButNotWatch) {
  Answer(200, ListJson({}, 10));
  Answer(403);
  Wait();
  Answer(200, ListJson({}, 10));
  EXPECT_THAT(watch_.problem(), HasSubstr("cannot watch services"));
}

TEST_F(ResourceWatchTest, DoesNotSpinOnAServerThatRepeatsItselfOrHangsUp) {
  Answer(200, ListJson({}, 10, "same"));
  Answer(200, ListJson({}, 10, "same"));
  EXPECT_TRUE(api_.open.empty());
  Wait();
  Answer(200, ListJson({}, 10));
  Answer(200);
  EXPECT_TRUE(api_.open.empty());
  EXPECT_EQ(client_.errors, 2);
}

TEST_F(ResourceWatchTest, GivesUpOnASilentConnection) {
  EXPECT_EQ(Wait(), 70s);
  EXPECT_THAT(watch_.problem(), HasSubstr("cannot list"));
  Wait();
  ListAndWatch();
  EXPECT_LE(Wait(), 70s);
  EXPECT_THAT(watch_.problem(), HasSubstr("cannot watch"));
  Wait();
  EXPECT_EQ(call().path, kFirstPage);
}

TEST_F(ResourceWatchTest, ListsAgainAfterTenMinutesOfEmptyWatches) {
  ListAndWatch();
  for (int watch = 0; watch < 20; ++watch) {
    EXPECT_THAT(call().path, HasSubstr("watch=true"));
    Step(30s);
    Answer(200);
  }
  EXPECT_EQ(call().path, kFirstPage);
  EXPECT_TRUE(watch_.healthy());
}

TEST_F(ResourceWatchTest, LoadsCredentialsForEachRequest) {
  EXPECT_EQ(call().token, "old");
  access_ = Invalid("token: no such file");
  Answer(401);
  Wait();
  EXPECT_THAT(watch_.problem(), HasSubstr("token: no such file"));
  access_ = config::ClusterAccess{.token = Secret("new")};
  Wait();
  EXPECT_EQ(call().token, "new");
}

}  // namespace
}  // namespace sloprobe::monitor
