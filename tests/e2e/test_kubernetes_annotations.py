"""Annotations take effect as they change, and no mistake in one ends an SLO in silence."""

import time

import pytest

from rig.kubelet import RunningCluster
from rig.store import rfc3339
from rig.tracking import Target, auto, listed, start_as_admin, wait_for_targets, wait_until_listed
from rig.workloads import put_workload

PROBE = {"probe": "true"}
MAINTENANCE = "sloprobe.io/maintenance-until"


@pytest.fixture(scope="module")
def cluster(module_rig):
    return RunningCluster(module_rig)


@pytest.fixture
def sloprobe(rig, cluster, namespace):
    return start_as_admin(rig, cluster, auto(namespace, "workload", discover=True))


def test_a_workloads_annotations_shape_its_slo_as_the_configuration_would(namespace, sloprobe):
    workload = put_workload(
        namespace, "web", replicas=2, pod_annotations={"label.team": "shop", "interval": "2s"},
        annotations={"runbook": "https://wiki.test/web", "endpoints": "all",
                     "slo": "objective: 99,5\nwindow: month\ntimezone: Europe/Berlin\n"
                            "latency: {threshold: 250ms, objective: 95}\n"})
    target = Target(sloprobe, workload.target)
    details = target.details()
    assert (details["runbook"], details["timezone"], details["interval_seconds"]) == (
        "https://wiki.test/web", "Europe/Berlin", 2)
    assert details["labels"]["team"] == "shop"
    assert [(slo["objective"], slo["window"], slo.get("threshold_seconds"))
            for slo in details["slos"]] == [(0.995, "month", None), (0.95, "month", 0.25)]

    workload.settle()[0].answer(503)
    target.wait_for_failure("status")
    workload.annotate({"slo": "{window: 7d}", "objective": "99", "endpoints": None})
    details = target.wait_for_details(lambda details: len(details["slos"]) == 1)
    assert (details["slos"][0]["objective"], details["slos"][0]["window"]) == (0.99, "7d")
    target.wait_for_probes("success")
    assert target.report()["bad_seconds"] > 0


def test_announced_maintenance_excuses_only_what_follows_and_outlives_its_annotation(
        rig, cluster, namespace):
    workload = put_workload(namespace, "db")
    [pod] = workload.settle()
    sloprobe = start_as_admin(rig, cluster, auto(namespace, "workload"))
    target = Target(sloprobe, workload.target)
    pod.answer(503)
    target.wait_for_failure("status")
    workload.annotate({"maintenance-until": rfc3339(time.time() + 3600)})
    target.wait_until_excluded(MAINTENANCE)
    target.wait_for_probes("failure", 2)
    [window], spent = target.details()["maintenance"], target.report()["bad_seconds"]
    assert spent > 0

    sloprobe.restart()
    target = Target(sloprobe, workload.target)
    target.wait_for_probes("failure")
    assert target.details()["maintenance"] == [window]

    pod.answer(200)
    target.wait_for_probes("success")
    workload.annotate({"maintenance-until": None})
    target.wait_for("sloprobe_target_excluded", 0)
    sloprobe.restart()
    slo = Target(sloprobe, workload.target).report()
    assert slo["bad_seconds"] == spent and slo["excluded_seconds"] >= 3
    assert [each["reason"] for each in slo["maintenance"]] == [MAINTENANCE]


def test_announced_maintenance_ends_by_itself(namespace, sloprobe):
    namespace.put_service("web", PROBE | {
        "endpoints": "any", "maintenance-until": rfc3339(time.time() + 3)})
    target = Target(sloprobe, f"{namespace.name}/web")
    target.wait_for_details(lambda _: target.report()["bad_seconds"] > 0)
    assert target.value("sloprobe_target_excluded") == 0 and not listed(sloprobe, "mistakes")


def test_a_mistake_keeps_the_last_good_settings_and_is_named(namespace, sloprobe):
    mistakes = {"objectve": "99.5", "objective": "100", "interval": "10", "min-ready": "most",
                "lease": "a/b/c", "slo": "{objective: [", "maintenance-until": "tomorrow",
                "probe": "yes please", "label.target": "other", "scheme": "ftp"}
    workload = put_workload(namespace, "web", annotations={"latency": "5s"})
    target = Target(sloprobe, workload.target)
    for key, value in mistakes.items():
        workload.annotate({key: value, "latency": "9s"})
        mistake = wait_until_listed(sloprobe, "mistakes", workload.target)
        assert mistake["kept"] and f"sloprobe.io/{key}" in mistake["why"], mistake
        assert target.details()["slos"][1]["threshold_seconds"] == 5
        [sample] = sloprobe.metrics().all("sloprobe_target_misconfigured")
        assert (sample.labels, sample.value) == ({"target": workload.target}, 1)
        assert not listed(sloprobe, "skipped")

        workload.annotate({key: None, "latency": "5s"})
        target.wait_for("sloprobe_target_misconfigured", None)
    workload.annotate(mistakes)
    wait_until_listed(sloprobe, "mistakes", workload.target)
    # Its pods are still followed.
    workload.scale(2)
    target.wait_for_pods(wanted=2, passing=2)


def test_a_mistake_from_the_start_skips_only_what_no_rule_tracks(namespace, sloprobe):
    workload = put_workload(namespace, "web", annotations={"objectve": "99.5"})
    namespace.put_service("web", PROBE | {"objectve": "99.5"})
    service = f"{namespace.name}/web"
    assert wait_until_listed(sloprobe, "mistakes", workload.target)["kept"]
    assert not wait_until_listed(sloprobe, "mistakes", service)["kept"]
    assert "did you mean objective" in listed(sloprobe, "skipped")[service]["why"]
    metrics = wait_for_targets(sloprobe, workload.target)
    assert metrics.value("sloprobe_slo_objective_ratio") == 0.999
    assert metrics.sum("sloprobe_target_misconfigured") == 2

    namespace.delete_service("web")
    workload.delete()
    sloprobe.wait_for_metrics(lambda metrics: not metrics.all("sloprobe_target_misconfigured"))


def test_a_services_lease_is_a_mistake_until_leases_are_watched(rig, cluster, namespace):
    namespace.put_service("web", PROBE | {"lease": "web-leader"})
    service = f"{namespace.name}/web"
    sloprobe = start_as_admin(rig, cluster, auto(namespace, discover=True))
    assert "lease" in wait_until_listed(sloprobe, "mistakes", service)["why"]

    watching = auto(namespace, discover=True, kinds=["service", "workload"])
    assert sloprobe.reload(watching).status == 200
    details = Target(sloprobe, service).wait_for_details(lambda details: details["leader"])
    assert details["leader"]["lease"] == f"{namespace.name}/web-leader"
    assert not listed(sloprobe, "mistakes")


def test_depends_on_names_parents_in_a_line_or_as_a_file_would(namespace, sloprobe):
    db, web = put_workload(namespace, "db"), put_workload(namespace, "web")
    parent, child = Target(sloprobe, db.target), Target(sloprobe, web.target)
    web.annotate({"depends-on": f" {db.target}, later/one ,"})
    details = child.wait_for_details(lambda details: details["depends_on"])
    assert (details["depends_on"], details["excuse"]) == (["later/one", db.target], False)
    sloprobe.process.wait_for(lambda: "later/one" in sloprobe.log(), "a warning of the name")

    db.settle()[0].answer(503)
    child.wait_for("sloprobe_target_blocked", 1)
    web.annotate({"depends-on": f"targets: [{db.target}]\nexcuse: true\n"})
    child.wait_for_details(lambda details: details["excuse"])

    # No file can be refused here, so one link of the cycle is left out.
    db.annotate({"depends-on": web.target})
    sloprobe.process.wait_for(lambda: "this is a cycle" in sloprobe.log(), "a warning of it")
    child.wait_for_details(lambda details: details["depends_on"] == [])
    assert parent.details()["depends_on"] == [web.target]

    web.annotate({"depends-on": "{target: [a]}"})
    assert "sloprobe.io/depends-on" in wait_until_listed(sloprobe, "mistakes", web.target)["why"]
