"""Five shapes of controller get a true SLO from the chart, with no annotation.

The alerts are the default ones, which page after a minute of failure. So all five go through each
stage together, in a fixture that keeps what sloprobe then said.
"""

import contextlib
import time

import pytest

from rig.certificates import Authority
from rig.chart import ChartPod, deploy
from rig.election import Election
from rig.kubelet import NODES, RunningCluster
from rig.kubernetes import ca_bundle
from rig.tracking import Target, wait_for_targets
from rig.web import fetch
from rig.workloads import install

KARPENTER = "kube-system/deployment/karpenter"
HANDLER = "kube-system/deployment/termination-handler"
METRICS = "kube-system/deployment/metrics-server"
METRICS_API = "webhook/kube-system/metrics-server"
WEBHOOK_PODS = "cert-manager/deployment/cert-manager-webhook"
WEBHOOK = "webhook/cert-manager/cert-manager-webhook"
AGENT = "kube-system/daemonset/node-agent"

FAULTS = {KARPENTER: "no_leader", HANDLER: "no_endpoints", METRICS: "status",
          METRICS_API: "no_endpoints", WEBHOOK: "tls", AGENT: "connect"}
TARGETS = [*FAULTS, WEBHOOK_PODS]


class World:
    def __init__(self, rig):
        self._rig = rig
        self.cluster = RunningCluster(rig)
        system, certs, monitoring = map(
            self.cluster.namespace, ("kube-system", "cert-manager", "monitoring"))
        deploy(rig, monitoring, "install", {"auto": {"namespaces": [system.name, certs.name]},
                                            "config": {"defaults": {"interval": "2s"}}})
        self.election = Election(rig, system, "karpenter-leader-election")
        self.authority = Authority(rig, "First CA")
        self.cluster.kubelet.programs |= {
            "karpenter": self.election.run, "metrics-server": self._metrics_server,
            "cert-manager-webhook": self._webhook}
        self.workloads = {each.target: each for each in (
            install(system, "karpenter"), install(system, "termination-handler"),
            install(system, "metrics-server"), install(certs, "cert-manager-webhook"),
            install(system, "node-agent"))}
        self.inject(self.authority)
        for workload in self.workloads.values():
            workload.settle()
        self.election.wait_for_leader()
        self.sloprobe = ChartPod(rig, monitoring)
        wait_for_targets(self.sloprobe, *TARGETS)
        self.targets = {name: Target(self.sloprobe, name) for name in TARGETS}

    def _metrics_server(self, pod, container):
        certificate = Authority(self._rig, "localhost-ca").issue("localhost")
        pod.serve_http(10250, tls=certificate.server_context())

    def _webhook(self, pod, container):
        certificate = self.authority.issue("cert-manager-webhook.cert-manager.svc")
        pod.serve_http(10250, tls=certificate.server_context())
        pod.serve_http(6080)

    def inject(self, *authorities):
        for kind in ("mutating", "validating"):
            self.cluster.must(
                "PATCH", "/apis/admissionregistration.k8s.io/v1/"
                         f"{kind}webhookconfigurations/cert-manager-webhook",
                [{"op": "add", "path": "/webhooks/0/clientConfig/caBundle",
                  "value": ca_bundle(*authorities)}], content_type="application/json-patch+json")

    def wait_for_leader(self):
        leader = self.election.wait_for_leader()
        self.targets[KARPENTER].wait_for("sloprobe_leader_info", 1, pod=leader.name)

    def wait_for_success(self):
        def passed(metrics, name):
            return metrics.sum("sloprobe_probes_total", target=name, result="success")
        before = self.sloprobe.metrics()
        self.sloprobe.wait_for_metrics(
            lambda now: all(passed(now, name) > passed(before, name) for name in TARGETS))


class Stage:
    def __init__(self, world):
        self.metrics = world.sloprobe.metrics()
        self.details = {name: target.details() for name, target in world.targets.items()}
        self.pods = {name: workload.pods() for name, workload in world.workloads.items()}
        self.leader = world.election.leader


@pytest.fixture(scope="module")
def world(module_rig):
    return World(module_rig)


@pytest.fixture(scope="module")
def installed(world):
    world.wait_for_leader()
    world.wait_for_success()
    return Stage(world)


@pytest.fixture(scope="module")
def rolled_out(module_rig, world, installed):
    """Every pod is replaced, and the webhook moves to another authority, which ends sooner."""
    first, world.authority = world.authority, Authority(module_rig, "Second CA", days=30)
    world.inject(first, world.authority)
    for workload in world.workloads.values():
        workload.roll_out()
    for workload in world.workloads.values():
        workload.settle()
    world.inject(world.authority)
    world.wait_for_leader()
    world.wait_for_success()
    world.wait_for_success()
    return Stage(world)


@pytest.fixture(scope="module")
def broken(module_rig, world, rolled_out):
    world.election.stuck = True
    world.workloads[HANDLER].crash()
    for pod in rolled_out.pods[AGENT]:
        pod.servers[9099].stop()
    world.authority = Authority(module_rig, "A CA that is never injected")
    world.workloads[WEBHOOK_PODS].roll_out()
    # Its kubelet notices later than sloprobe does.
    [metrics_server] = rolled_out.pods[METRICS]
    metrics_server.answer(500)
    world.targets[METRICS].wait_for_failure("status")
    metrics_server.turn_unready()

    with contextlib.suppress(AssertionError):  # The tests say which did not page.
        world.sloprobe.wait_for_metrics(lambda metrics: all(
            metrics.value("sloprobe_slo_alert", target=name, severity="page") for name in FAULTS),
            timeout=150)
    return Stage(world)


@pytest.mark.parametrize("name, replicas, port, path", [
    (KARPENTER, 2, 8081, "/readyz"), (HANDLER, 1, 8080, "/healthz"),
    (METRICS, 1, 10250, "/readyz"), (WEBHOOK_PODS, 1, 6080, "/healthz")])
def test_each_pod_is_asked_what_its_kubelet_asks(installed, name, replicas, port, path):
    namespace, _, workload = name.split("/")
    details = installed.details[name]
    assert (details["url"], details["module"], details["source"]) == (name, "kubelet", "kubernetes")
    assert details["labels"] == {"target_namespace": namespace, "target_workload": workload}
    assert details["pods"] == {"wanted": replicas, "passing": replicas, "needed": 1}
    for pod in installed.pods[name]:
        assert {request.path for request in pod.servers[port].requests} == {path}


def test_the_node_agent_is_reached_at_each_nodes_address(installed):
    endpoints = installed.details[AGENT]["endpoints"]
    assert {(each["address"].partition(":")[0], each["up"]) for each in endpoints} == {
        (address, True) for address in NODES.values()}


@pytest.mark.parametrize("name", TARGETS)
def test_a_rollout_spends_nothing(installed, rolled_out, name):
    assert not set(installed.pods.get(name, [])) & set(rolled_out.pods.get(name, []))
    assert rolled_out.details[name]["last_outage"] is None
    assert rolled_out.metrics.value("sloprobe_probes_total", target=name, result="failure") == 0, (
        rolled_out.details[name]["failures"])
    assert rolled_out.metrics.value("sloprobe_slo_error_budget_remaining_ratio", target=name) == 1
    assert rolled_out.details[name]["maintenance"] == []


def test_the_leader_and_its_handover_are_shown(installed, rolled_out):
    for stage in (installed, rolled_out):
        leader = stage.details[KARPENTER]["leader"]
        assert (leader["lease"], leader["state"], leader["pod"]) == (
            "kube-system/karpenter-leader-election", "leading", stage.leader.name)
        assert leader["holder"].startswith(f"{stage.leader.name}_")
        assert [sample.labels["target"] for sample in stage.metrics.all("sloprobe_leader_up")] == [
            KARPENTER]
        assert stage.details[HANDLER]["leader"] is None
    before, after = (stage.metrics.value("sloprobe_leader_changed_timestamp_seconds")
                     for stage in (installed, rolled_out))
    assert after > before


def test_a_bundle_that_ends_before_the_certificate_gives_the_expiry(installed, rolled_out):
    def days_left(stage):
        [expiry] = stage.metrics.all("sloprobe_tls_cert_expiry_timestamp_seconds")
        assert expiry.labels["target"] == WEBHOOK  # Nobody verifies metrics-server's certificate.
        return round((expiry.value - time.time()) / 86400)
    assert (days_left(installed), days_left(rolled_out)) == (365, 30)


@pytest.mark.parametrize("name", FAULTS)
def test_a_real_fault_pages_and_says_why(broken, name):
    assert broken.metrics.value("sloprobe_slo_alert", target=name, severity="page") == 1
    assert broken.metrics.value("sloprobe_target_up", target=name) == 0
    assert broken.metrics.value("sloprobe_probe_failures_total", target=name, reason=FAULTS[name])


def test_karpenter_pages_though_its_pods_answer(broken):
    for pod in broken.pods[KARPENTER]:
        assert fetch(f"http://{pod.address}:8081/healthz").status == 200
    details = broken.details[KARPENTER]
    assert (details["pods"]["passing"], details["leader"]["state"]) == (2, "none")
    assert "karpenter-leader-election" in details["last_outage"]["error"]
    assert broken.metrics.value("sloprobe_leader_up", target=KARPENTER) == 0
    assert not broken.metrics.all("sloprobe_leader_info")


def test_a_stale_bundle_is_not_the_fault_of_the_webhooks_pods(broken):
    assert broken.metrics.value("sloprobe_probes_total", target=WEBHOOK_PODS, result="failure") == 0


def test_the_charts_rights_suffice_and_only_list_and_watch_are_used(world, broken):
    assert broken.metrics.value("sloprobe_discovery_errors_total") == 0
    events = world.cluster.audit_of("system:serviceaccount:monitoring:sloprobe")
    assert {event["verb"] for event in events} == {"list", "watch"}
    assert {event["objectRef"]["resource"] for event in events} == {
        "services", "endpointslices", "pods", "deployments", "statefulsets", "daemonsets", "leases",
        "mutatingwebhookconfigurations", "validatingwebhookconfigurations", "apiservices",
        "customresourcedefinitions"}
    assert {event["objectRef"].get("namespace") for event in events
            if event["objectRef"]["resource"] == "pods"} == {"kube-system", "cert-manager"}
