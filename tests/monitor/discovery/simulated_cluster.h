#ifndef SLOPROBE_TESTS_MONITOR_DISCOVERY_SIMULATED_CLUSTER_H_
#define SLOPROBE_TESTS_MONITOR_DISCOVERY_SIMULATED_CLUSTER_H_

#include <gmock/gmock.h>

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "monitor/discovery/follower.h"
#include "tests/monitor/discovery/fake_api.h"
#include "tests/support/simulated_monitor.h"

namespace sloprobe::monitor {

// A real monitor and real discovery, with simulated time, scripted pods, and an API server that
// lists and announces the objects that the test gives it. Their namespace is "dev" unless they say.
struct SimulatedCluster : SimulatedMonitor {
  using Json = nlohmann::json;
  static constexpr Millis kTick{250};

  SimulatedCluster() {
    for (const auto& [table, scope] : cluster->ScopesFor(Selection(monitor.config()))) {
      resources.emplace(table->resource().plural, table->resource());
    }
  }

  // Each target is probed every second.
  void Start(const std::string& yaml) {
    const auto config = config::LoadText("defaults: {interval: 1s}\n" + yaml);
    ASSERT_TRUE(config.ok()) << config.status();
    follower.Configure(*config, {});
    monitor.SetCluster(cluster);
    monitor.Configure(*config);
    Run(std::chrono::seconds(2));
  }

  // `every_second` runs once in each.
  void Run(Duration span, const std::function<void()>& every_second = nullptr) {
    for (int tick = 0; tick < span / kTick; ++tick) {
      if (every_second && tick % 4 == 0) every_second();
      for (int exchange = 0; exchange < 3; ++exchange) {
        follower.Advance(clock.Steady());
        Serve();
      }
      loop.RunFor(kTick);
    }
  }

  // Makes the object, or merges `patch` into it.
  void Put(const std::string& plural, const std::string& name, const Json& patch) {
    Json& object = objects[plural][name];
    if (object.is_null()) {
      object["metadata"] = {{"name", name}, {"creationTimestamp", FormatTime(clock.Now())}};
      if (resources.at(plural).namespaced) object["metadata"]["namespace"] = "dev";
    }
    object.merge_patch(patch);
    Announce(plural, "MODIFIED", object);
  }
  void Put(const std::string& plural, const std::string& name, const char* patch) {
    Put(plural, name, Json::parse(patch));
  }
  void Delete(const std::string& plural, const std::string& name) {
    Announce(plural, "DELETED", objects[plural].extract(name).mapped());
  }
  // A null value removes it.
  void Annotate(const std::string& plural, const std::string& name, const std::string& annotation,
                const Json& value) {
    Put(plural, name, {{"metadata", {{"annotations", {{"sloprobe.io/" + annotation, value}}}}}});
  }

  // A settled Deployment whose pods are NAME-0 and so on, at 192.0.2.10 and so on.
  void PutDeployment(const std::string& name, int replicas) {
    Put("deployments", name, {{"spec", {{"template", {{"spec", PodSpec()}}}}}});
    Settle(name, replicas);
    for (int pod = 0; pod < replicas; ++pod) PutPod(name, pod, true);
  }
  void Settle(const std::string& name, int replicas) {
    Put("deployments", name,
        {{"spec", {{"replicas", replicas}}},
         {"status",
          {{"replicas", replicas}, {"updatedReplicas", replicas}, {"readyReplicas", replicas}}}});
  }
  void PutPod(const std::string& deployment, int number, bool ready,
              const std::string& waiting = "ContainerCreating") {
    const Json owner = {{"apiVersion", "apps/v1"},
                        {"kind", "ReplicaSet"},
                        {"name", deployment + "-5d8f"},
                        {"controller", true}};
    const Json state = ready ? Json{{"running", 1}} : Json{{"waiting", {{"reason", waiting}}}};
    Put("pods", fmt::format("{}-{}", deployment, number),
        {{"metadata", {{"ownerReferences", {owner}}, {"labels", {{"pod-template-hash", "5d8f"}}}}},
         {"spec", PodSpec()},
         {"status",
          {{"podIP", fmt::format("192.0.2.{}", 10 + number)},
           {"conditions", {{{"type", "Ready"}, {"status", ready ? "True" : "False"}}}},
           {"containerStatuses", {{{"name", "main"}, {"state", state}}}}}}});
  }
  static Json PodSpec() {
    return Json::parse(R"({"containers": [{"name": "main",
        "ports": [{"name": "health", "containerPort": 8081}],
        "readinessProbe": {"httpGet": {"path": "/readyz", "port": "health"}}}]})");
  }

  std::vector<std::string> Names() const {
    std::vector<std::string> names;
    for (const auto& tracked : monitor.Targets()) names.push_back(tracked->name());
    return names;
  }
  // Empty if it is not skipped.
  std::string WhySkipped(std::string_view name) const {
    for (const SkippedTarget& skipped : monitor.Skipped()) {
      if (skipped.name == name) return skipped.why;
    }
    return "";
  }
  // What the probes of the next `span` give: "up", "unknown" or reasons, joined by commas.
  std::string VerdictsOf(std::string_view name, Duration span,
                         const std::function<void()>& every_second = nullptr) {
    const ProbeStats before = Snapshot(name).stats;
    Run(span, every_second);
    const ProbeStats after = Snapshot(name).stats;
    std::vector<std::string_view> seen;
    if (after.successes > before.successes) seen.emplace_back("up");
    if (after.unknowns > before.unknowns) seen.emplace_back("unknown");
    for (size_t reason = 0; reason < after.failures.size(); ++reason) {
      if (after.failures[reason] > before.failures[reason])
        seen.push_back(kFailureReasonNames[reason]);
    }
    return fmt::to_string(fmt::join(seen, ","));
  }
  std::string LastError(std::string_view name) const {
    return monitor.Find(name)->Recent().failures.back().error;
  }

  std::map<std::string, Resource, std::less<>> resources;
  std::map<std::string, std::map<std::string, Json>> objects;  // By plural and name.
  std::map<std::string, int> refusals;  // The status that a resource answers with, by plural.
  bool frozen = false;                  // The API takes calls, and neither answers nor announces.
  int publications = 0;

  FakeApi api;
  ApiClient client{api, [] { return config::ClusterAccess(); }};
  std::shared_ptr<Cluster> cluster = std::make_shared<Cluster>(clock);
  Follower follower{client, *cluster, [this](Offers offers) {
                      ++publications;
                      monitor.Update(std::move(offers));
                    }};

 private:
  static std::string PluralOf(const FakeApi::Call& call) {
    return std::string(Split(Split(call.path, '?').front(), '/').back());
  }
  static bool IsWatch(const FakeApi::Call& call) {
    return call.path.find("watch=true") != std::string::npos;
  }
  static bool Concerns(const FakeApi::Call& call, const Json& object) {
    const auto has = [&](const std::string& part) {
      return call.path.find(part) != std::string::npos;
    };
    const Json& metadata = object["metadata"];
    return (!has("/namespaces/") || has("/namespaces/" + metadata.value("namespace", "") + "/")) &&
           (!has("name%3D") || has("name%3D" + metadata.value("name", "") + "&"));
  }

  void Announce(const std::string& plural, std::string_view type, Json object) {
    object["metadata"]["resourceVersion"] = std::to_string(++version_);
    for (FakeApi::Call* call : api.open) {
      if (!frozen && IsWatch(*call) && PluralOf(*call) == plural && Concerns(*call, object)) {
        call->Send(EventJson(type, object.dump()));
      }
    }
  }

  void Serve() {
    for (FakeApi::Call* call : api.open) {
      const std::string plural = PluralOf(*call);
      if (frozen || call->finished) continue;
      if (refusals.contains(plural)) {
        call->Finish(refusals.at(plural));
      } else if (!IsWatch(*call)) {
        std::vector<std::string> items;
        for (const auto& [name, object] : objects[plural]) {
          if (Concerns(*call, object)) items.push_back(object.dump());
        }
        call->Finish(
            200, ListJson(items, ++version_, "", fmt::format("{}List", resources.at(plural).kind)));
      } else if (call->status == 0) {
        call->Send("");
        opened_[call] = clock.Steady();
      } else if (clock.Steady() - opened_[call] >= std::chrono::seconds(30)) {
        call->Finish(200);
      }
    }
  }

  int version_ = 1;
  std::map<const FakeApi::Call*, SteadyTime> opened_;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_TESTS_MONITOR_DISCOVERY_SIMULATED_CLUSTER_H_
