"""What a workload's life costs its SLO: rollouts, scaling, crashes and pods that never start."""

import itertools
import json
import time

import pytest

from rig.kubelet import RunningCluster
from rig.namespace import divert
from rig.sloprobe import run_sloprobe
from rig.store import Store
from rig.tracking import Target, auto, start_as_admin, wait_for_health, wait_for_targets
from rig.workloads import NOWHERE, container, put_workload

ONE_AT_A_TIME = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
SLOW = container(image="app:slow")


@pytest.fixture(scope="module")
def cluster(module_rig):
    return RunningCluster(module_rig)


@pytest.fixture
def sloprobe(rig, cluster, namespace):
    started = start_as_admin(rig, cluster, auto(namespace, "workload"))
    wait_for_health(started, 1)
    return started


def running(sloprobe, *workloads):
    """Their targets, once all their pods pass."""
    targets = [Target(sloprobe, workload.target) for workload in workloads]
    for workload, target in zip(workloads, targets):
        target.wait_for_pods(passing=len(workload.settle()))
    return targets


def test_too_few_pods_fail_once_a_workload_has_settled(namespace, sloprobe):
    needs = {"one": None, "two": {"min-ready": "2"}, "half": {"min-ready": "50%"}}
    workloads = [put_workload(namespace, name, replicas=3, annotations=annotations)
                 for name, annotations in needs.items()]
    one, two, half = targets = running(sloprobe, *workloads)

    for workload in workloads:
        workload.pods()[0].crash()
    for target, needed in zip(targets, (1, 2, 2)):
        target.wait_for_pods(wanted=3, passing=2, needed=needed)
        target.assert_never_failed()
    assert [two.value(f"sloprobe_pods_{count}") for count in ("wanted", "passing", "needed")] == [
        3, 2, 2]

    for workload in workloads:
        workload.pods()[1].turn_unready()
    for target in (two, half):
        target.wait_for_failure("no_endpoints")
    one.wait_for_pods(passing=1)
    one.assert_never_failed()


def test_rollouts_and_a_scale_up_spend_nothing_though_every_pod_is_needed(namespace, sloprobe):
    every = {"annotations": {"min-ready": "100%"}}
    rolling = [put_workload(namespace, "rolling", replicas=2, strategy=ONE_AT_A_TIME, **every),
               put_workload(namespace, "ordered", kind="StatefulSet", replicas=2, **every),
               put_workload(namespace, "agent", kind="DaemonSet", **every)]
    growing = put_workload(namespace, "growing", replicas=2, **every)
    targets = running(sloprobe, *rolling, growing)
    for target in targets:
        target.wait_for_details(lambda details: details["pods"]["needed"] > 1)

    for workload in rolling:
        # Old and new pods have different probes, and each must be asked its own.
        workload.roll_out(containers=[container(port=9090)])
    growing.scale(5)
    for target, wanted in zip(running(sloprobe, *rolling, growing), (2, 2, 3, 5)):
        target.wait_for_pods(wanted=wanted, passing=wanted, needed=wanted)
        target.assert_never_failed()

    for workload in (*rolling, growing):
        workload.pods()[0].crash()
    for target in targets:
        target.wait_for_details(lambda _: "no_endpoints" in target.reasons())


def test_a_stalled_rollout_fails_only_past_its_deadline(namespace, sloprobe):
    workloads = [put_workload(namespace, name, replicas=2, strategy=ONE_AT_A_TIME,
                              annotations={"min-ready": "2"}) for name in ("patient", "hasty")]
    patient, hasty = running(sloprobe, *workloads)
    workloads[1].change(progressDeadlineSeconds=3)
    for workload in workloads:
        workload.roll_out(containers=[SLOW])

    hasty.wait_for_failure("no_endpoints")
    patient.wait_for_pods(wanted=2, passing=1, needed=1)
    patient.assert_never_failed()

    # Within the deadline too, the last pod's crash is an outage.
    workloads[0].crash()
    patient.wait_for_failure("no_endpoints")


def test_scaling_to_zero_and_back_is_excluded_also_after_a_restart(rig, namespace, sloprobe):
    start = int(time.time())
    workload = put_workload(namespace, "nightly", SLOW)
    target = Target(sloprobe, workload.target)
    target.wait_until_excluded("starting")
    workload.wait_for_pods(1)[0].start()
    target.assert_nothing_spent()

    workload.scale(0)
    target.wait_until_excluded("scaled to zero")
    workload.settle()
    assert target.value("sloprobe_target_up") is None
    before = target.report()["excluded_seconds"]
    sloprobe.restart()
    target = Target(sloprobe, workload.target)
    target.wait_for_details(lambda _: target.report()["excluded_seconds"] > before + 1)

    workload.scale(1)
    target.wait_for_details(lambda details: details["maintenance"][-1]["reason"] == "starting")
    workload.wait_for_pods(1)[0].start()
    target.assert_nothing_spent()
    assert target.value("sloprobe_target_excluded") == 0

    sloprobe.process.stop()
    slo = Store(rig, folder=sloprobe.folder).availability(workload.target, start, start + 3600)
    assert slo["bad_seconds"] == 0 and slo["good_seconds"] >= 2 and slo["excluded_seconds"] > before
    reasons = [window["reason"] for window in slo["maintenance"]]
    assert [reason for reason, _ in itertools.groupby(reasons)] == [
        "starting", "scaled to zero", "starting"]


def test_pods_that_all_crash_are_an_outage_until_they_are_scaled_away(namespace, sloprobe):
    workloads = [put_workload(namespace, "web", replicas=2),
                 put_workload(namespace, "db", kind="StatefulSet", replicas=2)]
    targets = running(sloprobe, *workloads)
    for workload in workloads:
        workload.crash()
    for workload, target in zip(workloads, targets):
        target.wait_for("sloprobe_target_up", 0)
        details = target.details()
        assert details["last_failure"]["reason"] == "no_endpoints"
        assert "CrashLoopBackOff" in details["last_failure"]["error"]
        assert target.by("pod", "sloprobe_endpoint_up") == {pod.name: 0 for pod in workload.pods()}

    workloads[0].pods()[0].start()
    workloads[1].scale(0)
    targets[0].wait_for("sloprobe_target_up", 1)
    targets[1].wait_until_excluded("scaled to zero")
    for target in targets:
        assert target.details()["last_outage"]["end"] and target.report()["bad_seconds"] >= 3


def test_pods_that_cannot_start_are_an_outage_and_say_why(namespace, sloprobe):
    causes = {
        "Unschedulable": put_workload(namespace, "large", pod={"nodeSelector": NOWHERE}),
        "ImagePullBackOff": put_workload(namespace, "typo", container(image="app:missing")),
        "CrashLoopBackOff": put_workload(namespace, "buggy", container(image="app:crashing")),
        "ready": put_workload(namespace, "overdue", SLOW, progressDeadlineSeconds=2),
        "no pod": put_workload(namespace, "refused", pod={"serviceAccountName": "absent"})}
    slow = put_workload(namespace, "slow", SLOW)
    unwanted = put_workload(namespace, "gpu", kind="DaemonSet", pod={"nodeSelector": NOWHERE})

    for cause, workload in causes.items():
        details = Target(sloprobe, workload.target).wait_for_details(
            lambda details: details["last_failure"])
        assert details["last_failure"]["reason"] == "no_endpoints"
        assert cause in details["last_failure"]["error"]
    [pending] = Target(sloprobe, causes["Unschedulable"].target).details()["endpoints"]
    assert pending["address"] == "" and "Unschedulable" in pending["error"]

    for workload, reason in ((slow, "starting"), (unwanted, "scaled to zero")):
        target = Target(sloprobe, workload.target)
        target.wait_until_excluded(reason)
        target.assert_never_failed()


def test_a_rollout_that_leaves_no_pod_is_an_outage(namespace, sloprobe):
    workload = put_workload(namespace, "single", strategy={"type": "Recreate"})
    [target] = running(sloprobe, workload)
    workload.roll_out(containers=[SLOW])
    target.wait_for("sloprobe_target_up", 0)
    assert target.reasons() == {"no_endpoints"}


def test_lost_packets_are_an_outage_only_where_pods_were_once_reached(rig, cluster, namespace):
    fenced, cut_off = put_workload(namespace, "fenced"), put_workload(namespace, "cut-off")
    divert(rig, fenced.settle()[0].address, "silent")
    sloprobe = start_as_admin(rig, cluster, auto(namespace, "workload"))
    [reached] = running(sloprobe, cut_off)
    divert(rig, cut_off.pods()[0].address, "silent")
    reached.wait_for_failure("timeout")

    target = Target(sloprobe, fenced.target)
    target.wait_for_probes("unknown")
    target.assert_never_failed()
    assert "NetworkPolicy" in target.details()["last_failure"]["error"]


def test_only_a_workloads_own_pods_count(namespace, sloprobe):
    web, namesake = put_workload(namespace, "web"), put_workload(namespace, "web-api")
    namespace.put({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [container()]},
                   "metadata": {"name": "web-debug", "labels": {"app": "web"}}})
    pods = {pod.name: pod for pod in web.wait_for_pods(2)}
    del pods["web-debug"]
    running(sloprobe, namesake)
    target = Target(sloprobe, web.target)
    target.wait_for_pods(passing=1)
    assert target.by("pod", "sloprobe_endpoint_up").keys() == pods.keys()


def test_rules_and_annotations_choose_the_workloads(rig, cluster, namespace):
    control, opt_in = {"tier": "control"}, {"probe": "true"}
    chosen = [put_workload(namespace, "selected", labels=control),
              put_workload(namespace, "annotated", annotations=opt_in),
              put_workload(namespace, "template", pod_annotations=opt_in)]
    put_workload(namespace, "opted-out", labels=control, annotations={"probe": "false"})
    put_workload(namespace, "other")
    put_workload(cluster.namespace("unwatched"), "selected", labels=control, annotations=opt_in)
    config = auto(namespace, discover=True, kinds=["workload"],
                  auto=[{"kind": "workload", "selector": "tier=control"}])
    sloprobe = start_as_admin(rig, cluster, config)
    wait_for_targets(sloprobe, *(workload.target for workload in chosen))

    chosen[0].annotate({"probe": "false"})
    chosen[1].delete()
    wait_for_targets(sloprobe, chosen[2].target)
    assert sloprobe.reload(auto(namespace, discover=True)).status == 200
    wait_for_targets(sloprobe)


def test_a_configured_workload_needs_no_discovery(rig, cluster, namespace):
    workload = put_workload(namespace, "db", kind="StatefulSet", replicas=2)
    pods = workload.settle()
    sloprobe = start_as_admin(rig, cluster, auto(cluster.namespace("default")) | {"targets": [
        {"workload": workload.target},
        {"name": "both", "workload": workload.target, "min_ready": 2},
        {"name": "absent", "workload": f"{namespace.name}/deployment/absent"}]})
    wait_for_targets(sloprobe, workload.target, "both", "absent")
    either, both = Target(sloprobe, workload.target), Target(sloprobe, "both")
    both.wait_for_pods(wanted=2, passing=2, needed=2)
    assert either.details()["source"] == "config"

    pods[1].answer(503)
    both.wait_for_failure("no_endpoints")
    either.wait_for_pods(passing=1)
    either.assert_never_failed()
    assert "absent" in Target(sloprobe, "absent").wait_for_failure("no_endpoints")


@pytest.mark.parametrize("kubernetes, target, complaint", [
    (False, {"workload": "a/deployment/b"}, "kubernetes"),
    (False, {"url": "b.a.svc", "lease": "c"}, "kubernetes"),
    (True, {"url": "shop.test", "lease": "c"}, "lease"),
    (True, {"workload": "a/job/b"}, "deployment"),
    (True, {"workload": "a/deployment/b", "url": "b.a.svc"}, "url"),
    (True, {"workload": "a/deployment/b", "min_ready": "150%"}, "min_ready")])
def test_a_target_that_cannot_work_is_refused_at_load(rig, kubernetes, target, complaint):
    config = {"targets": [target], **({"kubernetes": {}} if kubernetes else {})}
    rig.write("sloprobe.yml", json.dumps(config))
    done = run_sloprobe("--config.check", cwd=rig.folder)
    assert done.returncode == 1 and complaint in done.stderr
