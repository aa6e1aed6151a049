"""An API that is stopped, frozen or forbidding is never a target's fault."""

from rig.chart import ChartPod, deploy
from rig.election import Election
from rig.kubelet import RunningCluster
from rig.tracking import Target, wait_for_health
from rig.workloads import container, put_workload

# Probes, at one a second: more than a Lease may go unrenewed.
PAST_THE_LEASE = 24


class Site:
    """A cluster with an operator, a Service, and the chart's pod."""

    def __init__(self, rig):
        self.cluster = RunningCluster(rig)
        self.namespace = self.cluster.namespace("team")
        self.values = {"auto": {"namespaces": ["team"], "kinds": ["workload"]},
                       "config": {"defaults": {"interval": "1s"}}}
        deploy(rig, self.namespace, "install", self.values)
        election = Election(rig, self.namespace, "operator")
        self.cluster.kubelet.programs["operator"] = election.run
        self.operator = put_workload(
            self.namespace, "operator", container(image="operator:1"), replicas=2)
        self.web = put_workload(self.namespace, "web")
        self.namespace.put_service("web", {"probe": "true", "endpoints": "any"},
                                   ports=[{"name": "http", "port": 8080}], selector={"app": "web"})
        self.operator.settle()
        self.web.settle()
        self.namespace.wait_for_endpoints("web", 1)
        self.sloprobe = ChartPod(rig, self.namespace)
        self.led = Target(self.sloprobe, self.operator.target)
        self.unled = [Target(self.sloprobe, name) for name in (self.web.target, "team/web")]
        self.led.wait_for("sloprobe_leader_up", 1)
        for target in self.unled:
            target.wait_for("sloprobe_target_up", 1)

    def assert_lease_is_left_out(self):
        self.led.wait_for_details(lambda details: details["leader"]["state"] == "unknown")
        assert self.led.value("sloprobe_leader_up") is None

    def assert_recovers_unblamed(self):
        wait_for_health(self.sloprobe, 1)
        self.led.wait_for("sloprobe_leader_up", 1)
        for target in (self.led, *self.unled):
            target.assert_nothing_spent()


def test_a_stopped_or_frozen_api_costs_no_target_anything(rig):
    # One of each, so that they outlast their Leases together.
    stopped, frozen = Site(rig), Site(rig)
    with stopped.cluster.stopped(), frozen.cluster.frozen():
        wait_for_health(stopped.sloprobe, 0)
        # For all that sloprobe can tell, this pod has been replaced.
        stopped.web.crash()
        frozen.led.wait_for_probes("success", PAST_THE_LEASE)
        for site in (stopped, frozen):
            site.assert_lease_is_left_out()
        stopped.web.pods()[0].start()
        for target in stopped.unled:
            assert target.value("sloprobe_probes_total", result="unknown") > 0
    for site in (frozen, stopped):
        site.assert_recovers_unblamed()


def test_a_forbidding_api_hides_new_pods_but_not_a_bad_answer(rig):
    site = Site(rig)
    deploy(rig, site.namespace, "upgrade", site.values | {"rbac": {"create": False}})
    with site.cluster.stopped():  # A watch that is open outlives its rights.
        wait_for_health(site.sloprobe, 0)
    site.web.roll_out()
    site.web.settle()
    for target in site.unled:
        target.wait_for_probes("unknown")
        target.assert_never_failed()
    site.assert_lease_is_left_out()
    site.led.assert_never_failed()

    for pod in site.operator.pods():
        pod.answer(500)
    site.led.wait_for_failure("status")

    deploy(rig, site.namespace, "upgrade", site.values)
    for target in site.unled:
        target.assert_nothing_spent()
    assert site.led.reasons() == {"status"}
