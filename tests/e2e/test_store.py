"""History on disk: restarts, crashes, failing disks, renames and maintenance."""

import concurrent.futures
import contextlib
import datetime
import json
import os
import random
import shutil
import signal
import sqlite3
import time

import pytest

from rig.disk import Disk
from rig.mocks import HttpMock
from rig.process import REPOSITORY, free_port, wait_for
from rig.sloprobe import Sloprobe, run_sloprobe

INTERVAL_MS = 100
REMAINING = "sloprobe_slo_error_budget_remaining_ratio"


def timestamp(seconds):
    moment = datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc)
    return moment.isoformat(timespec="milliseconds")


def config_of(*targets, **more):
    return {"defaults": {"interval": f"{INTERVAL_MS}ms"}, "targets": list(targets), **more}


def dead(name="dead", **keys):
    """A target that refuses every connection, however loaded the machine is."""
    return {"name": name, "url": f"http://127.0.0.1:{free_port()}/", **keys}


def stored(folder, until=None):
    """The availability SLOs in the store, by target, as a report shows them."""
    done = run_sloprobe("report", f"--storage.path={folder}", "--format=json",
                        "--from=2020-01-01T00:00:00Z", f"--to={timestamp(until or time.time())}")
    if "no store" in done.stderr:
        return {}
    assert done.returncode == 0, done.stderr
    return {slo["target"]: slo for slo in json.loads(done.stdout)["slos"]}


def stored_probes(folder, until=None):
    """How many probes of each (target, verdict) the store holds. Zeros are left out."""
    counts = {(target, verdict): round(slo[f"{verdict}_seconds"] * 1000 / INTERVAL_MS)
              for target, slo in stored(folder, until).items() for verdict in ("good", "bad")}
    return {key: count for key, count in counts.items() if count}


def counted_probes(metrics):
    """The same, of the probes that this process has made."""
    return {(sample.labels["target"], sample.labels["verdict"]):
            round(sample.value * 1000 / INTERVAL_MS)
            for sample in metrics.all("sloprobe_slo_time_seconds_total")}


def holds(probes, *wanted):
    """Whether `probes` has at least the sum of the `wanted` counts."""
    return all(probes.get(key, 0) >= sum(counts.get(key, 0) for counts in wanted)
               for key in set().union(*wanted))


def wait_until_stored(folder, metrics):
    wait_for(lambda: holds(stored_probes(folder), counted_probes(metrics)), "the store")


def wait_for_health(server, healthy):
    return server.wait_for_metrics(lambda m: m.value("sloprobe_store_healthy") == healthy)


def fingerprint(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def used_store(rig):
    """A stopped server, and the folder in which it left some failures of `dead`."""
    server = Sloprobe(rig, config_of(dead()))
    server.wait_for_probes("dead", "failure", 3)
    assert server.process.stop() == 0
    return server, server.folder / "data"


@pytest.fixture
def disk(rig):
    return Disk(rig, "2m")


def test_sigterm_loses_nothing(rig):
    service = HttpMock(rig)
    server = Sloprobe(rig, config_of({"name": "live", "url": service.url}, dead()))
    before = {}
    for _ in range(3):
        counted = counted_probes(server.wait_for_probes("live", "success", 4))
        assert server.process.stop() == 0
        after = stored_probes(server.folder / "data")
        assert holds(after, before, counted)
        assert after["live", "good"] <= len(service.requests)
        assert os.listdir(server.folder / "data") == ["sloprobe.db"]
        before = after
        server.restart()


def test_probing_stops_before_the_last_write(rig):
    """A target goes down every millisecond, and SIGTERM comes in the midst of that."""
    url = dead()["url"]
    server = Sloprobe(rig, {"defaults": {"interval": "2s", "failure_threshold": 1},
                            "targets": [{"name": f"t{n}", "url": url} for n in range(2000)]})
    wait_for(lambda: "target is down" in server.log(), "the first outage")
    assert server.process.stop() == 0
    outages = sum(len(slo["outages"]) for slo in stored(server.folder / "data").values())
    assert outages == server.log().count("target is down")


def wait_for_a_write(folder):
    """Returns within microseconds of the start of a write, or after one is overdue."""
    def log_state():
        with contextlib.suppress(OSError):
            return (folder / "sloprobe.db-wal").stat().st_mtime_ns
    before, overdue = log_state(), time.monotonic() + 2.5
    while log_state() == before and time.monotonic() < overdue:
        time.sleep(0.00005)


def crash_repeatedly(server, service, dice, times):
    folder = server.folder / "data"
    before, killed_before = {}, time.time() - 3600
    for life in range(times):
        promised = {}
        if life == times // 2:
            server.wait_until_ready()
            promised = counted_probes(server.wait_for_probes("dead", "failure", 3))
            time.sleep(5)
        elif life % 3 == 0:
            server.wait_until_ready()
            wait_for_a_write(folder)
        else:
            time.sleep(dice.choice([0.05, 0.5, 2.5]) * dice.random())
        server.process.stop(signal.SIGKILL)
        killed = time.time()

        after = stored_probes(folder)
        assert stored_probes(folder, until=killed_before) == before, "the past changed"
        assert holds(after, before, promised), "more than the last five seconds were lost"
        assert ("dead", "good") not in after
        assert after.get(("live", "good"), 0) <= len(service.requests)
        before, killed_before = after, killed
        server.process.start()
    server.wait_until_ready()
    assert "level=ERROR" not in server.log()


def test_fifty_kills_never_corrupt_and_lose_at_most_five_seconds(rig):
    services = [HttpMock(rig) for _ in range(5)]
    servers = [Sloprobe(rig, config_of({"name": "live", "url": service.url}, dead()))
               for service in services]
    with concurrent.futures.ThreadPoolExecutor(len(servers)) as pool:
        list(pool.map(crash_repeatedly, servers, services, map(random.Random, range(5)), [10] * 5))


def test_a_full_disk_stops_nothing_and_is_caught_up(rig, disk):
    server = Sloprobe(rig, config_of(dead()), [f"--storage.path={disk.path}/data"])
    wait_until_stored(disk.path / "data", server.wait_for_probes("dead", "failure"))
    disk.fill()
    assert wait_for_health(server, 0).value("sloprobe_store_errors_total") >= 1
    while_full = server.wait_for_probes("dead", "failure", 5)
    assert "cannot write the store" in server.log()

    disk.free()
    wait_for_health(server, 1)
    assert holds(stored_probes(disk.path / "data"), counted_probes(while_full))
    server.process.wait_for(lambda: "has caught up" in server.log(), "the log")


def test_a_server_starts_on_a_full_disk_with_its_history(rig, disk):
    shutil.copytree(used_store(rig)[1], disk.path / "data")
    before = stored_probes(disk.path / "data")
    disk.fill()
    server = Sloprobe(rig, config_of(dead()), [f"--storage.path={disk.path}/data"])
    while_full = wait_for_health(server, 0)
    disk.free()
    wait_for_health(server, 1)
    assert holds(stored_probes(disk.path / "data"), before, counted_probes(while_full))


def test_a_disk_that_turns_read_only_is_caught_up(rig, disk):
    # The kernel remounts only while no file is open for writing, so the target comes later.
    server = Sloprobe(rig, config_of(), [f"--storage.path={disk.path}"])
    disk.remount("ro")
    assert server.reload(config_of(dead())).status == 200
    wait_for_health(server, 0)
    while_read_only = server.wait_for_probes("dead", "failure", 3)
    disk.remount("rw")
    wait_for_health(server, 1)
    assert holds(stored_probes(disk.path), counted_probes(while_read_only))


def test_a_read_only_folder_is_fatal_only_if_it_was_given(rig, disk):
    shutil.copytree(used_store(rig)[1], disk.path / "data")
    disk.remount("ro")
    given = Sloprobe(rig, config_of(dead()), [f"--storage.path={disk.path}/data"], ready=False)
    assert given.process.wait() == 1
    assert f"{disk.path}/data" in given.log() and "Read-only file system" in given.log()

    config = rig.write("daily.yml", json.dumps(config_of(dead(interval="1d"))))
    default = Sloprobe(rig, args=[f"--config.file={config}"], cwd=disk.path)
    metrics = default.metrics()
    assert metrics.value("sloprobe_target_up") == 0
    assert metrics.value("sloprobe_store_healthy") is None
    default.process.wait_for(lambda: "memory only" in default.log(), "the warning")


def test_no_folder_is_made_without_targets_or_with_an_empty_path(rig):
    for server in (Sloprobe(rig, {"modules": {"http_2xx": {"prober": "http"}}}),
                   Sloprobe(rig, config_of(dead()), ["--storage.path="])):
        assert server.metrics().value("sloprobe_store_healthy") is None
        assert server.process.stop() == 0
        assert sorted(os.listdir(server.folder)) == ["sloprobe.log", "sloprobe.yml"]


@pytest.mark.parametrize("damage", [
    lambda data: b"not a database" * 100,
    lambda data: data[:len(data) // 2 + 100],
    lambda data: data[:4096] + bytes(len(data) - 4096),
    lambda data: data.replace(b"dead", b"deaf"),
], ids=["replaced", "truncated", "zeroed", "one byte"])
def test_a_damaged_store_is_set_aside_whole(rig, damage):
    server, folder = used_store(rig)
    damaged = damage((folder / "sloprobe.db").read_bytes())
    (folder / "sloprobe.db").write_bytes(damaged)
    report = run_sloprobe("report", f"--storage.path={folder}")
    assert report.returncode == 1 and "damaged" in report.stderr

    server.restart()
    counted = counted_probes(server.wait_for_probes("dead", "failure"))
    assert server.process.stop() == 0
    [aside] = folder.glob("sloprobe.db.damaged-*")
    assert aside.read_bytes() == damaged
    assert "THE STORE IS DAMAGED" in server.log() and aside.name in server.log()
    assert holds(stored_probes(folder), counted)


def test_a_newer_format_is_refused_untouched(rig):
    server, folder = used_store(rig)
    with contextlib.closing(sqlite3.connect(folder / "sloprobe.db")) as database:
        database.execute("PRAGMA user_version = 3")
    before = fingerprint(folder)
    server.process.start()
    assert server.process.wait() == 1
    assert "format version 3" in server.log()
    assert fingerprint(folder) == before


def test_a_second_server_is_refused(rig):
    first = Sloprobe(rig, config_of(dead()))
    second = Sloprobe(rig, config_of(dead()), [f"--storage.path={first.folder}/data"], ready=False)
    assert second.process.wait() == 1
    assert "in use by another sloprobe" in second.log()
    wait_until_stored(first.folder / "data", first.wait_for_probes("dead", "failure"))


def test_the_backup_of_a_running_store_is_a_store(rig):
    server = Sloprobe(rig, config_of(dead()))
    metrics = server.wait_for_probes("dead", "failure")
    wait_until_stored(server.folder / "data", metrics)
    backup = rig.subfolder("backup")
    with contextlib.closing(sqlite3.connect(server.folder / "data/sloprobe.db")) as database:
        database.execute("VACUUM INTO ?", [f"{backup}/sloprobe.db"])
    restored = Sloprobe(rig, config_of(dead()), [f"--storage.path={backup}"])
    counted = counted_probes(restored.wait_for_probes("dead", "failure"))
    assert restored.process.stop() == 0
    assert holds(stored_probes(backup), counted_probes(metrics), counted)


def test_the_store_of_version_1_gives_its_report(rig):
    folder = shutil.copytree(REPOSITORY / "tests/slo/store/version1", rig.folder / "data")
    search = stored(folder)["search"]
    assert (search["good_seconds"], search["bad_seconds"]) == (400, 130)
    assert [outage["reason"] for outage in search["outages"]] == ["connect", "connect"]


def test_history_follows_a_rename_new_rules_and_a_removal(rig):
    server = Sloprobe(rig, config_of(dead("cart")))
    as_cart = counted_probes(server.wait_for_probes("cart", "failure", 5))["cart", "bad"]
    # Its next probe is hours away, so all that it shows is inherited.
    checkout = dead("checkout", renamed_from="cart", interval="1d", timeout="1s",
                    labels={"team": "shop"}, slo={"objective": 99, "window": "week"})
    assert server.reload(config_of(checkout)).status == 200
    remaining = server.metrics().value(REMAINING, target="checkout")
    assert remaining < 1

    assert server.reload(config_of()).status == 200
    server.restart()
    assert server.reload(config_of(checkout)).status == 200
    assert server.metrics().value(REMAINING, target="checkout") == remaining
    probes = stored_probes(server.folder / "data")
    assert list(probes) == [("checkout", "bad")] and probes["checkout", "bad"] >= as_cart


def test_maintenance_corrects_the_past_and_is_missed_when_it_goes(rig):
    target = dead(labels={"team": "shop"})
    server = Sloprobe(rig, config_of(target))
    assert server.wait_for_probes("dead", "failure", 3).value(REMAINING) < 1
    window = {"reason": "database move", "labels": {"team": "shop"},
              "from": timestamp(time.time() - 3600), "to": timestamp(time.time() + 3600)}
    assert server.reload(config_of(target, maintenance=[window])).status == 200
    metrics = server.wait_for_probes("dead", "failure")
    assert (metrics.value(REMAINING), metrics.value("sloprobe_target_excluded")) == (1, 1)
    assert metrics.value("sloprobe_slo_availability_ratio") is None
    server.restart()
    assert "is gone" not in server.log()

    server.write_config(config_of(target))
    server.restart()
    assert server.metrics().value(REMAINING) < 1
    server.restart()
    [warning] = [line for line in server.log().splitlines() if "is gone" in line]
    assert "level=WARN" in warning and "database move" in warning


def test_a_page_and_its_outage_outlast_a_restart_until_probes_show_recovery(rig):
    def paging(metrics):
        return metrics.value("sloprobe_slo_alert", severity="page") == 1

    service = HttpMock(rig, lambda request: 503)
    tiers = [{"severity": "page", "short": "1s", "long": "1m", "factor": 2}]
    target = {"name": "shop", "url": service.url, "slo": {"alerts": {"tiers": tiers}}}
    server = Sloprobe(rig, config_of(target))
    server.wait_for_metrics(paging)

    server.write_config(config_of({**target, "interval": "1d", "timeout": "1s"}))
    server.restart()
    service.answer = lambda request: 200
    metrics = server.wait_for_metrics(
        lambda m: m.value("sloprobe_slo_burn_rate", window="1s") is None)
    assert paging(metrics) and metrics.value("sloprobe_target_up") == 0
    assert stored(server.folder / "data")["shop"]["outages"][0]["end"] is None

    assert server.reload(config_of(target)).status == 200
    server.wait_for_metrics(lambda m: not paging(m))
    assert server.process.stop() == 0
    assert stored(server.folder / "data")["shop"]["outages"][0]["end"] is not None
