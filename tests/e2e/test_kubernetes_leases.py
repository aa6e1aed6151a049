"""A lost leader is an outage, and nothing else about a Lease is.

A leader is lost only after 20 s, so every case is set up at once and they wait together.
"""

import datetime
import time

import pytest

from rig.election import Election
from rig.kubelet import RunningCluster
from rig.mocks import HttpMock
from rig.sloprobe import BINARY
from rig.tracking import Target, start_as_admin
from rig.workloads import container, put_workload

HOUR = 3600
LEASE_PATH = "/apis/coordination.k8s.io/v1/namespaces/operators/leases"


class World:
    """Each operator has two pods, and a Lease of its own name."""

    def __init__(self, rig):
        self._rig, self.cluster = rig, RunningCluster(rig)
        self.namespace = self.cluster.namespace("operators")
        self.workloads, self.elections = {}, {}

    def add(self, name, annotations=None, home=None, **options):
        election = self.elections[name] = Election(
            self._rig, home or self.namespace, name, **options)
        self.cluster.kubelet.programs[name] = election.run
        self.workloads[name] = put_workload(
            self.namespace, name, container(image=f"{name}:1"), replicas=2, annotations=annotations)

    def start(self, *targets):
        return start_as_admin(self._rig, self.cluster, {
            "defaults": {"interval": "1s"}, "targets": list(targets),
            "kubernetes": {"auto": [{"kind": "workload", "namespaces": ["operators"]}]}})

    def target(self, name, sloprobe=None):
        known = self.workloads[name].target if name in self.workloads else name
        return Target(sloprobe or self.sloprobe, known)


@pytest.fixture(scope="module")
def world(module_rig):
    world = World(module_rig)
    for name in ("stuck", "healthy", "recovers", "idle", "replaced", "abandoned"):
        world.add(name)
    for name, skew in (("ahead", HOUR), ("behind", -HOUR), ("stuck-ahead", HOUR)):
        world.add(name, skew=skew)
    world.add("crashed", duration=8)
    world.add("patient", duration=600)
    world.add("in-kube-system", home=world.cluster.namespace("kube-system"))
    world.add("opted-out", {"lease": "none"})
    world.add("annotated", {"lease": "stuck"})
    for name, workload in world.workloads.items():
        workload.settle()
        world.elections[name].wait_for_leader()
    world.namespace.put_service("stuck", selector={"app": "stuck"})
    stuck, site = world.workloads["stuck"].target, HttpMock(module_rig)
    world.sloprobe = world.start(
        {"name": "with-lease", "workload": stuck, "lease": "stuck"},
        {"name": "without-lease", "workload": stuck},
        {"name": "absent-lease", "workload": stuck, "lease": "absent"},
        {"name": "by-service", "url": "stuck.operators.svc:8080/healthz", "lease": "stuck"},
        {"name": "by-url", "url": site.url, "lease": "operators/stuck"},
        {"name": "by-url-healthy", "url": site.url, "lease": "operators/healthy"})
    world.restarts_early, world.restarts_late = world.start(), world.start()
    for name in world.workloads.keys() - {"opted-out"}:
        world.target(name).wait_for("sloprobe_leader_up", 1)
    world.target("replaced", world.restarts_early).wait_for("sloprobe_leader_up", 1)

    for name in ("stuck", "stuck-ahead", "recovers", "replaced", "abandoned", "patient",
                 "in-kube-system", "opted-out"):
        world.elections[name].stuck = True
    world.elections["crashed"].leader.crash()
    world.check = module_rig.start([
        BINARY, "check", stuck, f"--config.file={world.sloprobe.config_path}",
        f"--kubeconfig={world.cluster.admin_kubeconfig}"])
    world.workloads["idle"].scale(0)
    world.workloads["replaced"].roll_out()
    world.workloads["replaced"].settle()
    world.restarts_early.restart()
    world.target("stuck").wait_for("sloprobe_target_up", 0)
    world.target("stuck").wait_for_probes("failure", 2)
    return world


@pytest.mark.parametrize("name, lease", [
    ("stuck", "operators/stuck"), ("stuck-ahead", "operators/stuck-ahead"),
    ("in-kube-system", "kube-system/in-kube-system"), ("annotated", "operators/stuck"),
    ("with-lease", "operators/stuck"), ("absent-lease", "operators/absent"),
    ("by-service", "operators/stuck"), ("by-url", "operators/stuck")])
def test_a_lease_that_nobody_renews_is_an_outage(world, name, lease):
    target = world.target(name)
    target.wait_for("sloprobe_target_up", 0)
    details = target.details()
    assert target.reasons() == {"no_leader"} and lease in details["last_failure"]["error"]
    assert (details["leader"]["lease"], details["leader"]["state"]) == (lease, "none")
    assert target.value("sloprobe_leader_up") == 0 and target.value("sloprobe_leader_info") is None


@pytest.mark.parametrize("name", ["healthy", "ahead", "behind", "patient", "by-url-healthy"])
def test_a_lease_within_its_time_by_our_clock_costs_nothing(world, name):
    target = world.target(name)
    target.assert_never_failed()
    leader = target.details()["leader"]
    assert leader["state"] == "leading"
    assert target.by("pod", "sloprobe_leader_info") == {leader["pod"]: 1}
    assert datetime.datetime.fromisoformat(leader["since"]).timestamp() <= time.time()


def test_a_standby_that_takes_over_from_a_crash_costs_nothing(world):
    target, successor = world.target("crashed"), world.elections["crashed"].wait_for_leader()
    target.wait_for("sloprobe_leader_info", 1, pod=successor.name)
    target.assert_never_failed()


@pytest.mark.parametrize("name", ["opted-out", "without-lease"])
def test_a_lease_that_was_not_asked_for_is_ignored(world, name):
    target = world.target(name)
    target.assert_never_failed()
    assert target.details()["leader"] is None and target.value("sloprobe_leader_up") is None


def test_a_renewal_ends_the_outage(world):
    target = world.target("recovers")
    target.wait_for("sloprobe_target_up", 0)
    world.elections["recovers"].stuck = False
    target.wait_for("sloprobe_target_up", 1)
    outage = target.details()["last_outage"]
    assert (outage["reason"], outage["end_seen"]) == ("no_leader", True)


def test_a_workload_at_zero_needs_no_leader_and_has_time_to_elect_one(world):
    target = world.target("idle")
    target.wait_until_excluded("scaled to zero")
    assert target.value("sloprobe_leader_up") is None

    election = world.elections["idle"]
    election.stuck = True
    world.workloads["idle"].scale(1)
    target.wait_for_probes("success", 2)
    election.stuck = False
    target.wait_for("sloprobe_leader_info", 1, pod=election.wait_for_leader().name)
    target.assert_never_failed()


def test_a_lease_is_remembered_through_a_restart_though_no_present_pod_has_held_it(world):
    for sloprobe in (world.sloprobe, world.restarts_early):
        target = world.target("replaced", sloprobe)
        target.wait_for("sloprobe_target_up", 0)
        assert target.reasons() == {"no_leader"}


def test_a_restart_of_sloprobe_does_not_end_the_outage(world):
    world.target("stuck", world.restarts_late).wait_for("sloprobe_target_up", 0)
    world.restarts_late.restart()
    target = world.target("stuck", world.restarts_late)
    target.wait_for_probes("unknown")
    assert target.value("sloprobe_probes_total", result="success") == 0
    assert target.details()["last_outage"]["end"] is None


def test_check_waits_long_enough_to_find_that_nobody_leads(world):
    assert world.check.wait() == 1
    assert "no_leader" in world.check.log()


def test_a_lease_that_was_found_is_forgotten_when_it_is_deleted(world):
    target = world.target("abandoned")
    target.wait_for("sloprobe_target_up", 0)
    world.cluster.must("DELETE", f"{LEASE_PATH}/abandoned")
    target.wait_for("sloprobe_target_up", 1)
    assert target.details()["leader"] is None
