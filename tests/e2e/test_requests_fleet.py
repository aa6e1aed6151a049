"""Request SLOs in a fleet: each has one owner, counts once, and takes its ledger along."""

import json

import pytest

from rig.fleet import Fleet, name_in_shard, shard_of
from rig.request_figures import (events_of, listed, reading, reported, target_of, wait_until_equal,
                                 window_events)
from rig.request_past import Past, request_slo, wait_until_filled
from rig.request_proxy import PrometheusProxy
from rig.store import Store

NEAR, FAR = (name_in_shard("cart", index, 2) for index in (0, 1))
EVENTS = {NEAR: (99 * 600, 600), FAR: (99 * 600, 600),
          **{f"routes/h{number}": (50 * 600, number * 600) for number in range(8)}}
SLOS = [request_slo("cart", NEAR), request_slo("cart", FAR), request_slo("routes", by=["handler"])]


def services(end=None, minutes=600):
    """Whatever `minutes` is, the counters have the same values in the time that they share."""
    past = Past(end)
    past.service("cart", 600, 99, 1)
    for number in range(8):
        past.service("routes", 600, 50, number, handler=f"h{number}")
    for _, samples in past.series:
        samples[:] = [each for each in samples if each[0] > past.ago(minutes + 1)]
    return past


@pytest.fixture(scope="module")
def past():
    return services()


@pytest.fixture(scope="module")
def prometheus(module_rig, past):
    return past.in_prometheus(module_rig)


def owned_by(index, count):
    return {name for name in EVENTS if shard_of(name, count) == index}


def whole_report(pod, past, **params):
    answer = pod.get("/api/v1/report", {
        "from": past.ago(700), "to": past.end, "scope": "fleet", **params}).json()
    return sorted((row["target"], events_of(row)) for row in answer["slos"])


def test_each_shard_exports_its_own_and_any_pod_answers_for_all(rig, past, prometheus):
    pods = Fleet(rig, reading(prometheus, *SLOS)).start_all(2)
    for index, pod in enumerate(pods):
        assert len(owned_by(index, 2)) > 1
        assert wait_until_filled(pod, *owned_by(index, 2)).targets() == owned_by(index, 2)
    for pod in pods:
        assert {name: events_of(target["slos"][0])
                for name, target in listed(pod, scope="fleet").items()} == EVENTS
        assert {name: events_of(target_of(pod, name)["slos"][0]) for name in EVENTS} == EVENTS
        wait_until_equal(lambda: whole_report(pod, past), sorted(EVENTS.items()))
        assert pod.get(f"/badge/{FAR}.svg").status == 200
    remote = Store(rig)
    done = remote.run("check", FAR, "--format=json", f"--server={pods[0].url}")
    assert json.loads(done.stdout)["selectors"][0]["series_count"]
    remote.run("gate", "routes/h0", "--min-coverage=10%", f"--server={pods[0].url}")
    remote.run("gate", "routes/h7", "--min-coverage=10%", f"--server={pods[1].url}", code=1)


def test_two_replicas_count_each_event_once(rig, past, prometheus):
    pods = Fleet(rig, reading(prometheus, *SLOS)).start_all(1, replicas=2)
    for pod in pods:
        wait_until_filled(pod, *EVENTS)
        assert {name: window_events(pod, name) for name in EVENTS} == EVENTS
    for quorum in ("any", "majority", "all"):
        wait_until_equal(lambda: whole_report(pods[0], past, quorum=quorum), sorted(EVENTS.items()))
    for pod in pods:
        pod.process.stop()
    merged = Store(rig, folder=pods[0].folder).report(
        past.ago(700), past.end, *(f"--store={pod.folder}/data" for pod in pods))
    assert {name: events_of(row) for (name, _), row in merged.items()} == EVENTS


def test_a_ledger_follows_its_slo_when_prometheus_no_longer_has_the_past(rig, past, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    fleet = Fleet(rig, reading(proxy, *SLOS))
    [first] = fleet.start_all(1)
    wait_until_filled(first, *EVENTS)
    proxy.upstream = services(past.end, minutes=120).in_prometheus(rig)

    fleet.reshard(first, 0, 2)
    second = fleet.start(1, 2)
    fleet.wait_until_settled()
    for index, pod in enumerate((first, second)):
        names = owned_by(index, 2)
        wait_until_equal(lambda: {name: window_events(pod, name) for name in names},
                         {name: EVENTS[name] for name in names})
        wait_until_equal(lambda: whole_report(pod, past), sorted(EVENTS.items()))

    fleet.remove(first)
    second.restart()
    wait_until_equal(lambda: window_events(second, FAR), EVENTS[FAR])
    assert reported(second, FAR, past.ago(600), past.end)["coverage"] == 1
