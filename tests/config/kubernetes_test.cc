#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(KubernetesKeys, ReadsKindsAndAutoRules) {
  const auto config = Loaded(R"(
kubernetes:
  discover: true
  kinds: [Workload, webhook]
  auto: [{kind: ingress, namespaces: shop, selector: tier=edge}, {kind: probe}]
)");
  EXPECT_THAT(config->kubernetes->kinds, ElementsAre(ObjectKind::kWorkload, ObjectKind::kWebhook));
  EXPECT_THAT(config->kubernetes->auto_rules,
              ElementsAre(AutoRule{ObjectKind::kIngress, {"shop"}, "tier=edge"},
                          AutoRule{ObjectKind::kProbe}));
  EXPECT_THAT(Loaded("kubernetes: {kinds: [workload]}")->warnings,
              ElementsAre(HasSubstr("no effect without discover")));
  ExpectRefusals("kubernetes: {", "}",
                 {{"kinds: [workloads]", "did you mean workload?"},
                  {"auto: [kube-system]", "expected a rule"},
                  {"auto: [{namespaces: [a]}]", "kind: is required"},
                  {"auto: [{kind: workload, namespace: a}]", "did you mean namespaces?"},
                  {"auto: [{kind: workload, selector: 'a=='}, {kind: probe, selector: '=b'}]",
                   "not a label requirement"}});
}

TEST(KubernetesKeys, ReadsAWorkloadAndItsLease) {
  const auto config = Loaded(R"(
kubernetes: {}
targets:
  - {workload: kube-system/deploy/karpenter, lease: election, min_ready: 50%}
  - {url: 'web.dev.svc.cluster.local:80', lease: election}
  - {url: example.test, lease: other/election}
)");
  const Target& karpenter = *config->targets.at(0);
  EXPECT_EQ(karpenter.name, "kube-system/deployment/karpenter");
  EXPECT_EQ(karpenter.cluster().lease, (ObjectKey{"kube-system", "election"}));
  EXPECT_EQ(karpenter.cluster().min_ready->Of(3), 2);
  EXPECT_EQ(config->targets.at(1)->cluster().lease, (ObjectKey{"dev", "election"}));
  EXPECT_EQ(config->targets.at(2)->cluster().lease, (ObjectKey{"other", "election"}));
}

TEST(KubernetesKeys, RefusesAWorkloadOrLeaseThatIsWrong) {
  ExpectRefusals("kubernetes: {}\ntargets: [{", "}]",
                 {{"workload: dev/web, lease: a", "is not NAMESPACE/KIND/NAME"},
                  {"workload: dev/deploymnet/web", "did you mean deployment?"},
                  {"workload: dev/ds/web, url: a", "cannot be used with url"},
                  {"workload: dev/ds/web, module: icmp", "has no effect"},
                  {"workload: dev/ds/web, min_ready: 0", "neither a number of pods"},
                  {"workload: dev/ds/web, min_ready: 101%", "neither a number of pods"},
                  {"url: a, min_ready: 2", "counts the pods of a workload"},
                  {"url: a, lease: election", "write the Lease as NAMESPACE/election"}});
  ExpectRefusals("targets: [{", "}]",
                 {{"workload: dev/ds/web", "needs the Kubernetes API"},
                  {"url: a, lease: dev/election", "needs the Kubernetes API"}});
}

TEST(KubernetesKeys, WarnsOfMaintenanceThatNoDiscoveredNameCanMatch) {
  EXPECT_THAT(Loaded(R"(
kubernetes: {discover: true}
maintenance: [{targets: [cart, "shop/*", shop/cart], from: 2026-01-01, to: 2026-01-02}]
)")
                  ->warnings,
              ElementsAre(HasSubstr(R"("cart"; a discovered one is named)"),
                          HasSubstr(R"("shop/*"; there are no wildcards)")));
}

}  // namespace
}  // namespace sloprobe::config
