"""Maintenance that is declared by API or by command, and how it reaches every pod."""

import csv
import datetime
import itertools
import json
import signal
import time

import pytest

from rig.fleet import WRITABLE, Fleet, declare, name_in_shard, passing_and_failing_urls
from rig.locked_fleet import LockedFleet
from rig.mocks import HttpMock
from rig.process import wait_for
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339, seconds_of

NOW = int(time.time())
START = NOW // DAY * DAY - 2 * DAY
HOUR = {"from": START, "to": START + 3600}
# Each test that changes a figure has a pair of its own, with a name on either shard.
PAIRS = {use: [name_in_shard(use, index, 2) for index in (0, 1)]
         for use in ("any", "now", "past", "both", "command")}
NEAR, FAR = PAIRS["any"]
AHEAD = {"reason": "upgrade", "targets": [FAR], "from": rfc3339(START + 30 * DAY), "for": "10m"}

_serial = itertools.count()


def new_id():
    return f"window-{next(_serial)}"


@pytest.fixture(scope="module")
def config(module_rig):
    url, _ = passing_and_failing_urls(module_rig)
    return {"defaults": {"interval": "1s"}, "targets": [
        {"name": name, "url": url, "labels": {"use": use, "shard": str(index)}}
        for use, names in PAIRS.items() for index, name in enumerate(names)]}


def import_an_hour(store, *args):
    """In which each target failed from minute 10 to 20."""
    store.import_csv("".join(csv_rows(name, START, 60, down=range(10, 20))
                             for names in PAIRS.values() for name in names), *args)
    return store


@pytest.fixture(scope="module")
def pods(module_rig, config):
    fleet = Fleet(module_rig, config, [WRITABLE])
    for index in (0, 1):
        fleet.start(index, 2, import_an_hour(
            fleet.new_store(), f"--shard.index={index}", "--shard.count=2"))
    fleet.wait_until_settled()
    return fleet.pods


def windows(pod):
    return {window["id"]: window for window in pod.get("/api/v1/maintenance").json()["windows"]}


def end(pod, window_id, headers=None, **params):
    return pod.get(f"/api/v1/maintenance/{window_id}", params, method="DELETE", headers=headers)


def created(reply):
    assert reply.status == 201, reply.text
    return json.loads(reply.body)


def moment(text):
    return datetime.datetime.fromisoformat(text).timestamp()


def wait_for_series(pod, series, value, **labels):
    """Only /metrics shows what a pod has learnt unasked: the API would ask its peers."""
    pod.process.wait_for(lambda: pod.metrics(series).value(series, **labels) == value,
                         f"{series} {labels} to be {value}")


def wait_until_excluded(pods, names, value=1):
    for pod, name in zip(pods, names):
        wait_for_series(pod, "sloprobe_target_excluded", value, target=name)


def test_a_window_for_now_reaches_every_pod_and_any_pod_ends_it(pods):
    before = time.time()
    window = created(declare(pods[0], "now", reason="deploy", labels={"use": "now"}, for_="1h"))
    assert window.items() >= {
        "id": "now", "reason": "deploy", "targets": [], "labels": {"use": "now"}, "state": "active",
        "created_by": "127.0.0.1", "ended_at": None, "ended_by": None, "planned_to": window["to"],
        "missing": [], "complete": True, "saved": True}.items()
    assert int(before) <= moment(window["from"]) <= moment(window["created_at"]) <= time.time()
    assert moment(window["to"]) - moment(window["from"]) == 3600
    wait_until_excluded(pods, PAIRS["now"])
    wait_until_excluded(pods, PAIRS["any"], 0)
    [shown] = pods[0].get("/api/v1/target", {"name": PAIRS["now"][1]}).json()["maintenance"]
    assert (shown["id"], shown["created_by"]) == ("now", "127.0.0.1")
    again = declare(pods[1], "now", reason="deploy", labels={"use": "now"}, for_="1h").json()
    assert (again["from"], again["to"]) == (window["from"], window["to"])

    ended = end(pods[1], "now").json()
    assert (ended["state"], ended["ended_by"], ended["to"], ended["planned_to"]) == (
        "ended", "127.0.0.1", ended["ended_at"], window["to"])
    wait_until_excluded(pods, PAIRS["now"], 0)
    for pod in pods:
        for reply in (end(pod, "now"), pod.get("/api/v1/maintenance/now"),
                      declare(pod, "now", reason="deploy", labels={"use": "now"}, for_="1h")):
            assert (reply.json()["state"], reply.json()["to"]) == ("ended", ended["to"])


def test_any_pod_takes_the_next_step_at_once(pods):
    for first, second in (pods, pods[::-1]):
        window_id = new_id()
        assert created(declare(first, window_id, **AHEAD))["state"] == "scheduled"
        assert declare(second, window_id, **AHEAD).status == 200
        for other in ({"reason": "other"}, {"targets": [NEAR]}, {"for": "11m"},
                      {"labels": {"use": "any"}}, {"from": rfc3339(START + 31 * DAY)}):
            assert declare(second, window_id, **AHEAD | other).status == 409, other
        window_id = new_id()
        created(declare(first, window_id, **AHEAD))
        assert end(second, window_id).status == 200
        never = first.get(f"/api/v1/maintenance/{window_id}").json()
        assert never["state"] != "scheduled" and moment(never["to"]) <= moment(never["from"])
    listed = pods[0].get("/api/v1/maintenance").json()
    assert (listed["writable"], listed["missing"], listed["complete"]) == (True, [], True)
    starts = [moment(window["from"]) for window in listed["windows"]]
    assert starts == sorted(starts) and windows(pods[0]) == windows(pods[1])
    assert pods[0].get("/api/v1/targets", {"scope": "fleet"}).json()["maintenance_writable"]
    for pod in pods:
        assert pod.metrics().value("sloprobe_maintenance_windows") == len(starts)


def test_an_unknown_id_is_404(pods):
    assert end(pods[0], "nothing").status == end(pods[0], "nothing", cancel="true").status == 404
    assert pods[0].get("/api/v1/maintenance/nothing").status == 404


def test_a_window_declared_afterwards_corrects_every_figure_until_it_is_cancelled(pods):
    names = PAIRS["past"]

    def wait_for_bad_seconds(seconds):
        for pod, name in zip(pods, names):
            wait_for_series(pod, "sloprobe_slo_error_budget_remaining_ratio",
                            pytest.approx(1 - seconds / 2592, abs=1e-12), target=name)

    def report(form):
        return pods[0].get("/api/v1/report", {**HOUR, "scope": "fleet", "label": "use=past",
                                              "format": form})
    wait_for_bad_seconds(600)
    window = created(declare(pods[1], "past", reason="<b>cable</b> cut", targets=names,
                             from_=rfc3339(START + 300), to=rfc3339(START + 1020), author="bob"))
    assert (window["state"], window["created_by"]) == ("ended", "bob via 127.0.0.1")
    wait_for_bad_seconds(180)
    rows = report("json").json()["slos"]
    assert [seconds_of(row) for row in rows] == [(2700, 180, 720, 0)] * 2
    assert [row["maintenance"] for row in rows] == [[{
        "reason": "<b>cable</b> cut", "start": rfc3339(START + 300), "end": rfc3339(START + 1020),
        "id": "past", "created_at": window["created_at"], "created_by": "bob via 127.0.0.1"}]] * 2
    assert [(row["bad_seconds"], row["excluded_seconds"])
            for row in csv.DictReader(report("csv").text.splitlines())] == [("180", "720")] * 2
    for form in ("table", "markdown", "html"):
        text = report(form).text
        assert "93.75%" in text and "cable" in text and "bob via 127.0.0.1" in text, form
        assert window["created_at"][:16].replace("T", " ") in text.partition("cable")[2], form
    assert "<b>cable" not in report("html").text

    assert end(pods[0], "past").json()["to"] == window["to"]
    assert seconds_of(report("json").json()["slos"][0]) == (2700, 180, 720, 0)
    assert end(pods[0], "past", cancel="true").json()["state"] == "cancelled"
    wait_for_bad_seconds(600)
    assert end(pods[1], "past").json()["state"] == "cancelled"
    assert [(seconds_of(row), row["maintenance"]) for row in report("json").json()["slos"]] == [
        ((3000, 600, 0, 0), [])] * 2


def test_with_names_and_labels_a_target_must_match_both(pods):
    created(declare(pods[0], new_id(), reason="both", targets=PAIRS["both"][1:],
                    labels={"shard": "1"}, from_=rfc3339(START), for_="30m"))
    rows = pods[0].get("/api/v1/report", {**HOUR, "scope": "fleet"}).json()["slos"]
    assert {row["target"]: row["excluded_seconds"] for row in rows
            if "both" in [window["reason"] for window in row["maintenance"]]} == {
        PAIRS["both"][1]: 1800}


@pytest.mark.parametrize("field, changes", [
    ("reason", {"reason": None}), ("reason", {"reason": ""}), ("reason", {"reason": 7}),
    ("reason", {"reason": "é" * 251}),
    ("targets", {"targets": None}), ("targets", {"targets": []}), ("targets", {"targets": [7]}),
    ("targets", {"targets": [NEAR, "nobody"]}), ("targets", {"targets": {"a": "b"}}),
    ("targets", {"targets": [f"t{number}" for number in range(501)]}),
    ("labels", {"targets": None, "labels": {"use": "none"}}), ("labels", {"labels": ["use=any"]}),
    ("labels", {"labels": {"use": 7}}), ("labels", {"labels": {"use": "now"}}),
    ("labels", {"labels": {f"l{number}": "" for number in range(21)}}),
    ("from", {"from": "tomorrow"}), ("from", {"from": "2026-02-30T00:00:00Z"}),
    ("from", {"from": rfc3339(NOW + 402 * DAY)}), ("from", {"from": rfc3339(NOW - 401 * DAY)}),
    ("to", {"for": None}), ("to", {"for": None, "to": "soon"}),
    ("to", {"for": None, "to": AHEAD["from"]}), ("to", {"for": None, "to": rfc3339(START)}),
    ("to", {"for": None, "to": rfc3339(START + 122 * DAY + 1)}),
    ("for", {"for": "10"}), ("for", {"for": "0s"}), ("for", {"for": "-5m"}),
    ("for", {"for": "93d"}), ("for", {"for": "99999999999999999999d"}),
    (None, {"to": rfc3339(START + 31 * DAY)}), (None, {"author": "x" * 101}),
    (None, {"target": [NEAR]}),
], ids=lambda value: "+".join(value) if isinstance(value, dict) else None)
def test_bad_terms_are_a_400_that_names_the_field_and_changes_nothing(pods, field, changes):
    terms = {key: value for key, value in (AHEAD | changes).items() if value is not None}
    before = windows(pods[0]).keys()
    reply = declare(pods[0], new_id(), **terms)
    assert reply.status == 400 and len(reply.text.splitlines()) == 1, reply.text
    assert reply.headers["Sloprobe-Error"] == field or not field
    assert windows(pods[1]).keys() == before


def test_bad_bodies_and_ids_are_refused(pods):
    before = windows(pods[0]).keys()
    for body, status in ((b"", 400), (b"[]", 400), (b"null", 400), (b'{"reason": ', 400),
                         (b"reason=x", 400), (b'{"reason": "\xff"}', 400), (b"[" * 60_000, 400),
                         (json.dumps(AHEAD).ljust(65_537).encode(), 413)):
        reply = pods[0].get("/api/v1/maintenance/bad", method="PUT", body=body,
                            headers={"Content-Type": "application/json"})
        assert reply.status == status, body[:40]
    for window_id in ("x" * 65, "a%20b", "a%2Fb", "%C3%A9"):
        reply = declare(pods[0], window_id, **AHEAD)
        assert (reply.status, reply.headers["Sloprobe-Error"]) == (400, "id"), window_id
    posted = pods[0].get("/api/v1/maintenance/bad", method="POST", body=json.dumps(AHEAD))
    assert posted.status == 405
    assert windows(pods[0]).keys() == before


def test_terms_at_the_limits_are_taken(pods):
    window_id = "Az09-_.".ljust(64, "x")
    terms = AHEAD | {"reason": "é" * 250, "author": "x" * 100, "for": "92d",
                     "from": rfc3339(NOW + 399 * DAY)}
    created(pods[0].get(f"/api/v1/maintenance/{window_id}", method="PUT",
                        body=json.dumps(terms).ljust(65_536),
                        headers={"Content-Type": "application/json"}))
    assert windows(pods[1])[window_id]["reason"] == "é" * 250


@pytest.mark.optimised
def test_the_windows_in_all_are_limited(rig):
    names = [f"{number:03}".ljust(1000, "x") for number in range(62)]
    url, _ = passing_and_failing_urls(rig)
    server = Sloprobe(rig, {"defaults": {"interval": "1h"},
                            "targets": [{"name": name, "url": url} for name in names]},
                      [WRITABLE, "--storage.path="])
    terms = AHEAD | {"targets": names}
    statuses = [declare(server, f"w{number}", **terms).status for number in range(137)]
    taken = statuses.count(201)
    assert set(statuses) == {201, 400} and 130 <= taken <= (8 << 20) // 62_000
    assert server.metrics("sloprobe_maintenance").value("sloprobe_maintenance_windows") == taken
    assert declare(server, "w0", **terms).status == end(server, "w0").status == 200


def test_another_sites_page_cannot_write(pods):
    pod, window_id = pods[0], new_id()
    created(declare(pod, window_id, **AHEAD))
    before = windows(pod)
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"},
                    {"Sec-Fetch-Site": "cross-site", "Origin": pod.url}, {"Origin": "null"},
                    {"Origin": "https://other.test"}, {"Origin": f"http://{pod.host}:1"},
                    {"Origin": f"{pod.url}.other.test"}):
        assert declare(pod, new_id(), headers, **AHEAD).status == 403, headers
        assert end(pod, window_id, headers).status == 403, headers
    preflight = pod.get(f"/api/v1/maintenance/{window_id}", method="OPTIONS", headers={
        "Origin": "https://other.test", "Access-Control-Request-Method": "PUT"})
    assert "Access-Control-Allow-Origin" not in preflight.headers
    assert windows(pod)[window_id] == before[window_id] and windows(pod).keys() == before.keys()
    for headers in ({"Origin": pod.url}, {"Sec-Fetch-Site": "none"},
                    {"Sec-Fetch-Site": "same-origin", "Origin": "https://ingress.test"}):
        created(declare(pod, new_id(), headers, **AHEAD))


def test_writes_are_off_by_default(rig, config):
    server = Sloprobe(rig, config)
    for reply in (declare(server, "a", **AHEAD), end(server, "a")):
        assert reply.status == 403 and WRITABLE in reply.text
    listed = server.get("/api/v1/maintenance").json()
    assert (listed["writable"], listed["windows"]) == (False, [])
    done = run_sloprobe("maintenance", "add", FAR, "--for=1m", "--reason=r",
                        f"--server={server.url}")
    assert (done.returncode, done.stdout) == (1, "") and WRITABLE in done.stderr


def test_writes_need_the_password_and_record_its_user(rig, config):
    fleet = LockedFleet(rig, config, [WRITABLE])
    pod = fleet.start()
    for login in (None, ("ann", "wrong")):
        reply = pod.get("/api/v1/maintenance/a", method="PUT", body=json.dumps(AHEAD), login=login)
        assert reply.status == 401
    assert created(declare(pod, "a", **AHEAD))["created_by"] == "ann"
    assert pod.get("/api/v1/maintenance/a", method="DELETE", login=None).status == 401
    assert windows(pod)["a"]["state"] == "scheduled"

    add = ["maintenance", "add", FAR, "--for=1h", "--reason=r", "--id=b", "--author=pipeline"]
    done = run_sloprobe(*add, *fleet.client_flags(pod, username=None, password_file=None))
    assert (done.returncode, done.stdout) == (1, "") and "password" in done.stderr
    assert run_sloprobe(*add, *fleet.client_flags(pod)).stdout == "b\n"
    assert run_sloprobe("maintenance", "end", "b", *fleet.client_flags(pod)).returncode == 0
    window = windows(pod)["b"]
    assert (window["created_by"], window["ended_by"]) == ("pipeline via ann", "ann")


def test_an_answered_write_outlasts_a_kill_a_restart_and_a_reload(rig, config):
    server = Sloprobe(rig, config, [WRITABLE])

    def kill_and_restart():
        server.process.stop(signal.SIGKILL)
        server.restart()
    window = created(declare(server, "kept", reason="r", targets=[NEAR], for_="1h"))
    changed = {**config, "maintenance": [{"reason": "r", "from": "2020-01-01", "to": "2020-01-02"}]}

    def reload():
        assert server.reload(changed).status == 200
    for disturb in (kill_and_restart, server.restart, reload):
        disturb()
        [kept] = windows(server).values()
        assert kept.items() <= window.items()
        assert server.metrics().value("sloprobe_target_excluded", target=NEAR) == 1
    ended = end(server, "kept").json()
    kill_and_restart()
    assert windows(server)["kept"].items() <= ended.items()
    assert server.metrics().value("sloprobe_target_excluded", target=NEAR) == 0


def test_a_pod_that_was_down_catches_up_and_brings_no_ended_window_back(rig, config):
    fleet = Fleet(rig, config)
    writer, sleeper = fleet.start(0, 2, args=[WRITABLE]), fleet.start(1, 2)
    fleet.wait_until_settled()
    created(declare(writer, "old", reason="r", labels={"use": "any"}, for_="1h"))
    wait_until_excluded(fleet.pods, PAIRS["any"])
    sleeper.process.stop()

    end(writer, "old").json()
    window = created(declare(writer, "new", reason="r", labels={"use": "now"}, for_="1h"))
    assert (sorted(window["missing"]), window["complete"]) == (
        [sleeper.address, "shard 1 of 2"], False)
    writer.process.stop(signal.SIGKILL)
    sleeper.restart()
    assert sleeper.metrics().value("sloprobe_target_excluded", target=FAR) == 1
    writer.restart()
    wait_until_excluded(fleet.pods, PAIRS["now"])
    wait_until_excluded(fleet.pods, PAIRS["any"], 0)
    assert windows(writer) == windows(sleeper)
    assert {key: window["state"] for key, window in windows(writer).items()} == {
        "old": "ended", "new": "active"}

    # The one that only heard of them is now their only source.
    fleet.remove(writer)
    wait_until_excluded([fleet.start(0, 2)], PAIRS["now"])


def test_one_id_declared_on_two_sides_ends_as_one_window(rig, config):
    fleet = Fleet(rig, config, [WRITABLE])
    for reason in ("first", "second"):
        pod = fleet.start()
        created(declare(pod, "twice", **AHEAD | {"reason": reason}))
        pod.process.stop()
    for pod in fleet.pods:
        pod.restart()
    wait_for(lambda: all(pod.get("/api/v1/fleet").json()["missing"] == [] for pod in fleet.pods))
    assert len(windows(fleet.pods[0])) == 1 and windows(fleet.pods[0]) == windows(fleet.pods[1])


def test_the_command_adds_lists_ends_and_cancels_through_any_pod(pods):
    def maintenance(pod, *args, code=0):
        done = run_sloprobe("maintenance", *args, env={"SLOPROBE_SERVER": pod.url})
        assert done.returncode == code, done.stderr
        return done
    added = maintenance(pods[0], "add", "--label=use=command", "--for=10m", "--reason=roll")
    [window_id] = added.stdout.split()
    wait_until_excluded(pods, PAIRS["command"])
    [row] = [line for line in maintenance(pods[1], "list").stdout.splitlines() if window_id in line]
    assert "active" in row and "roll" in row and "use=command" in row
    listed = json.loads(maintenance(pods[1], "list", "--format=json").stdout)
    assert {window["id"]: window for window in listed["windows"]} == windows(pods[0])
    maintenance(pods[1], "end", window_id)
    assert windows(pods[0])[window_id]["state"] == "ended"

    before = time.time()
    add = ["add", *PAIRS["command"], "--from=2h", "--for=30m", "--reason=late", "--id=late"]
    assert maintenance(pods[1], *add).stdout == "late\n"
    window = windows(pods[0])["late"]
    assert int(before) <= moment(window["from"]) + 7200 <= time.time()
    assert moment(window["to"]) - moment(window["from"]) == 1800
    assert window["targets"] == PAIRS["command"]
    maintenance(pods[0], "cancel", "late")
    assert windows(pods[1])["late"]["state"] == "cancelled"

    [row] = [line for line in maintenance(pods[1], "list").stdout.splitlines() if "late" in line]
    assert window["to"] in row
    until = rfc3339(START + 31 * DAY)
    maintenance(pods[0], "add", FAR, f"--from={AHEAD['from']}", f"--to={until}", "--reason=r",
                "--id=until")
    assert windows(pods[1])["until"]["to"] == until

    known = windows(pods[0]).keys()
    for args, complaint in ((["add", "nobody", "--for=1m", "--reason=r"], "nobody"),
                            (["add", FAR, "--for=1m", "--reason=other", "--id=late"], "late"),
                            (["add", FAR, "--reason=r"], "--for"),
                            (["add", FAR, "--for=1m"], "--reason"),
                            (["add", "--for=1m", "--reason=r"], "label"),
                            (["add", FAR, "--for=1m", "--reason=r", "--from=noon"], "noon"),
                            (["end", "nothing"], "nothing"), (["cancel", "nothing"], "nothing")):
        done = maintenance(pods[0], *args, code=2)
        assert done.stdout == "" and complaint in done.stderr, args
    assert windows(pods[0]).keys() == known


def test_the_command_fails_for_an_id_that_gives_no_cover_any_more(pods):
    def add(window_id):
        return run_sloprobe("maintenance", "add", FAR, f"--id={window_id}", "--for=1s",
                            "--reason=r", f"--server={pods[0].url}")
    window_id = new_id()
    assert add(window_id).returncode == 0
    wait_for(lambda: windows(pods[1])[window_id]["state"] == "ended", "the window to run out")
    again = add(window_id)
    assert (again.returncode, again.stdout) == (2, "") and "is over" in again.stderr


def test_the_command_fails_plainly_on_json_of_another_shape(rig):
    server = HttpMock(rig, lambda request: (200, {}, '{"windows": [{"id": 1}]}'))
    done = run_sloprobe("maintenance", "list", f"--server={server.url}")
    assert done.returncode == 1 and "not a sloprobe's" in done.stderr


def test_a_shard_without_peers_or_a_disk_promises_no_more_than_it_does(rig, config):
    alone = Sloprobe(rig, config, [WRITABLE, "--shard.count=2", "--shard.index=0",
                                   "--storage.path="])
    refused = declare(alone, "far", **AHEAD)
    assert refused.status == 400 and "belongs to shard 1" in refused.text
    assert created(declare(alone, "near", **AHEAD | {"targets": [NEAR]}))["saved"] is False


def test_the_command_works_on_a_store_with_no_server(rig, config):
    store = import_an_hour(Store(rig, config))
    add = ["maintenance", "add", f"--from={rfc3339(START + 600)}", "--for=5m", "--reason=offline"]
    store.run(*add, "nobody", code=2)
    assert store.run(*add, NEAR, "--id=a").stdout == "a\n"
    assert store.run(*add, NEAR, "--id=a").stdout == "a\n"
    assert seconds_of(store.availability(NEAR, START, START + 3600)) == (3000, 300, 300, 0)
    assert seconds_of(store.availability(FAR, START, START + 3600)) == (3000, 600, 0, 0)

    server = Sloprobe(rig, folder=store.folder)
    assert windows(server)["a"]["reason"] == "offline"
    assert "offline" in store.run("maintenance", "list").stdout
    assert "--server" in store.run("maintenance", "cancel", "a", code=1).stderr
    server.process.stop()
    assert run_sloprobe("maintenance", "list", f"--server={server.url}").returncode == 1

    store.run("maintenance", "cancel", "a")
    assert seconds_of(store.availability(NEAR, START, START + 3600)) == (3000, 600, 0, 0)
