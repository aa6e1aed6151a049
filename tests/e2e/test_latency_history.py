"""The percentiles in `latency_seconds`: from probes, from imports, and short of disk."""

import math
import random
import shutil
import time

import pytest

from rig.disk import Disk
from rig.format2 import multiply_target
from rig.mocks import HttpMock
from rig.relations import details
from rig.sloprobe import Sloprobe
from rig.store import DAY, Store, config_without_alerts

TODAY = int(time.time()) // DAY * DAY
MONTH = (TODAY - 30 * DAY, TODAY)
PERCENTILES = {"p50": 0.5, "p95": 0.95, "p99": 0.99}
IDLE = {"targets": [{"name": "shop", "url": "127.0.0.1:1", "interval": "1d"}]}


def true_percentiles(durations):
    ranked = sorted(durations)
    return pytest.approx({name: ranked[math.ceil(share * len(ranked)) - 1]
                          for name, share in PERCENTILES.items()}, rel=0.05)


def timed_probes(target, start, count, median, step=60):
    """Every tenth fails, after far longer than any success takes."""
    dice = random.Random(f"{target} {start}")
    return [(start + number * step, target, True, median * dice.lognormvariate(0, 0.5))
            if number % 10 else (start + number * step, target, False, 30)
            for number in range(count)]


def durations_of(probes):
    return [duration for _, _, success, duration in probes if success]


def test_the_successes_of_a_target_without_a_latency_slo_are_kept(rig):
    delays = [0.16, 0.01, 0.08, 0.02, 0.04]

    def answer(request):
        if not delays:
            return 503
        time.sleep(delays.pop())
        return 200

    server = Sloprobe(rig, {"defaults": {"interval": "500ms"}, "targets": [
        {"name": "shop", "url": HttpMock(rig, answer).url},
        {"name": "dead", "url": "127.0.0.1:1"}]})
    server.process.wait_for(lambda: not delays, "the successes")
    server.wait_for_probes("shop", "failure", 2)
    shop = details(server, "shop")
    latency = shop["slos"][0]["latency_seconds"]
    assert latency == true_percentiles(
        probe["duration_seconds"] for probe in shop["probes"] if probe["result"] == "success")
    assert details(server, "dead")["slos"][0]["latency_seconds"] is None

    server.restart()
    assert details(server, "shop")["slos"][0]["latency_seconds"] == latency
    served = server.get("/api/v1/report", {"from": TODAY}).json()["slos"]
    stored = Store(rig, folder=server.folder).report(TODAY, TODAY + 2 * DAY).values()
    for slos in (served, stored):
        assert {slo["target"]: slo["latency_seconds"] for slo in slos} == {
            "shop": pytest.approx(latency), "dead": None}


def test_imported_durations_are_read_by_the_hour_and_long_ago_by_the_day(rig):
    store = Store(rig, IDLE)
    medians = {(TODAY - 200 * DAY, DAY): 2, (TODAY - 199 * DAY, DAY): 0.002,
               (TODAY - DAY, 3600): 0.3, (TODAY - DAY + 3600, 3600): 0.02}
    periods = {(start, start + length): timed_probes("shop", start, length // 60, median)
               for (start, length), median in medians.items()}
    periods[TODAY - 300 * DAY, TODAY] = everything = sum(periods.values(), [])
    store.import_timed(everything)
    for span, probes in periods.items():
        latency = store.availability("shop", *span)["latency_seconds"]
        assert latency == true_percentiles(durations_of(probes))
    assert store.availability("shop", TODAY - 9 * DAY, TODAY - DAY)["latency_seconds"] is None


@pytest.mark.parametrize("days_ago", [1, 100])
def test_importing_twice_counts_no_duration_twice(rig, days_ago):
    """The fast probes are two in five. Counted twice, they would hold the median."""
    start = TODAY - days_ago * DAY
    fast, slow = timed_probes("shop", start, 100, 0.01), timed_probes("shop", start + 6000, 150, 1)
    store, backup = Store(rig, IDLE), Store(rig, IDLE)
    backup.import_timed(fast)
    for probes in (fast, fast, fast + slow):
        store.import_timed(probes)
    store.run("import", "--store", backup.path)
    expected = true_percentiles(durations_of(fast + slow))
    assert store.availability("shop", start, start + DAY)["latency_seconds"] == expected

    restored = Store(rig, IDLE)
    for _ in range(2):
        restored.run("import", "--store", store.path)
    assert restored.availability("shop", start, start + DAY)["latency_seconds"] == expected
    yearly = {**IDLE, "defaults": {"slo": {"window": "365d"}}}
    server = Sloprobe(rig, yearly, [f"--storage.path={restored.path}"])
    assert details(server, "shop")["slos"][0]["latency_seconds"] == expected


@pytest.fixture
def month(rig):
    """A store in which a month of durations takes over a megabyte, and most of the room."""
    names = [f"t{number}" for number in range(200)]
    store = Store(rig, config_without_alerts(names))
    store.import_timed(timed_probes(names[0], MONTH[0], 30 * 144, 0.05, step=600))
    multiply_target(store.path, names)
    assert set(store.good_and_bad_seconds(*MONTH).values()) == {(27 * DAY, 3 * DAY)}
    return store


def test_short_of_disk_the_oldest_durations_give_way_and_every_verdict_stays(rig, month):
    disk = Disk(rig, "16m")
    on_disk = f"--storage.path={shutil.copytree(month.path, disk.path / 'data')}"

    def has_latency(day):
        report = month.report(day, day + DAY, on_disk)
        return {slo["latency_seconds"] is not None for slo in report.values()}

    assert has_latency(MONTH[0]) == {True}
    # It wants an eighth of a small disk to be free.
    disk.fill(leaving=(2 << 20) - (128 << 10))
    server = Sloprobe(rig, {"targets": [{"name": "t0", "url": "127.0.0.1:1", "interval": "100ms"}]},
                      [on_disk])
    server.process.wait_for(lambda: "latency history gives way" in server.log(), "the warning")
    assert server.wait_for_probes("t0", "failure").value("sloprobe_store_errors_total") == 0
    assert server.process.stop() == 0
    assert (has_latency(MONTH[0]), has_latency(TODAY - DAY)) == ({False}, {True})
    assert month.good_and_bad_seconds(*MONTH, on_disk) == month.good_and_bad_seconds(*MONTH)


def test_an_import_whose_durations_do_not_fit_brings_every_verdict(rig, month):
    disk = Disk(rig, "16m")
    disk.fill(leaving=len(month.files()["sloprobe.db"]) // 2)
    on_disk = f"--storage.path={disk.path}/data"
    assert "gives way" in month.run("import", "--store", month.path, on_disk).stderr
    assert month.good_and_bad_seconds(*MONTH, on_disk) == month.good_and_bad_seconds(*MONTH)
