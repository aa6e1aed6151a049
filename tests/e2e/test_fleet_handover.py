"""History follows its target to whichever pod owns it, with no second lost or counted twice."""

import contextlib
import datetime
import shutil
import signal
import subprocess
import threading
import time

from rig.fleet import WRITABLE, Fleet, declare, name_in_shard, shard_of
from rig.format2 import multiply_target
from rig.metrics import Metrics
from rig.mocks import HttpMock
from rig.namespace import divert
from rig.process import free_port, wait_for
from rig.request_figures import listed
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339, seconds_of
from rig.web import fetch

START = int(time.time()) // DAY * DAY - 20 * DAY
END = START + 15 * DAY
PASSING = [f"passing-{number}" for number in range(12)]
FAILING = [f"failing-{number}" for number in range(6)]
LIVE = PASSING + FAILING
# Histories enough for a hand-over to take a while.
BULK = [f"bulk-{number}" for number in range(300)]


def report(pod, start=START, end=END, **params):
    """Its availability rows by target."""
    answer = pod.get("/api/v1/report", {"from": start, "to": end, **params}).json()
    assert answer.get("missing", []) == []
    rows = {slo["target"]: slo for slo in answer["slos"]}
    assert len(rows) == len(answer["slos"])
    return rows


def good_and_bad(rows, names):
    return {name: seconds_of(rows[name])[:2] for name in names}


def budgets(pods):
    """Of the targets that pass, so that only a change of their history moves them."""
    return sorted((sample.labels["target"], sample.value) for pod in pods
                  for sample in pod.metrics("sloprobe_slo_error_budget_remaining_ratio{").samples
                  if sample.labels["target"] not in FAILING)


def wait_until_probed_past_now(pods):
    """Returns a whole second before which the live verdicts are all in."""
    mark = int(time.time()) + 1

    def is_past(target):
        last = target["last_verdict"]
        return last and datetime.datetime.fromisoformat(last).timestamp() >= mark
    wait_for(lambda: all(is_past(target) for pod in pods
                         for target in listed(pod, name=LIVE).values()), "probes")
    return mark


def wait_until_removable(pod):
    pod.process.wait_for(lambda: pod.get("/readyz").status == 200, "its history to be taken")
    assert pod.metrics().value("sloprobe_shard_removable") == 1


def start_detachable(fleet, *args):
    """Returns a pod, and a context in which it and its peers cannot reach each other.

    Packets to its address are then dropped, and it finds no other. The test uses a second one.
    """
    side = f"127.1.0.1:{fleet.port}"
    pod = fleet.start(*args, args=[f"--web.listen-address={side}"], launcher=["unshare", "--mount"])
    pod.url = f"http://{side}"
    hosts = fleet.rig.write("own-hosts", f"{pod.host} {fleet.name}\n")

    @contextlib.contextmanager
    def cut_off():
        # Without --root it would leave the chroot that scripts/test-package runs this in.
        inside = ["nsenter", f"--target={pod.process.pid}", "--mount", "--root"]
        with contextlib.ExitStack() as undo:
            subprocess.run([*inside, "mount", "--bind", hosts, "/etc/hosts"], check=True)
            undo.callback(subprocess.run, [*inside, "umount", "--lazy", "/etc/hosts"], check=True)
            divert(undo, pod.host, "silent")
            yield
    return pod, cut_off


class Journey:
    """A fleet of two shards with a past, and what has been seen to be true of it since."""

    def __init__(self, rig, urls):
        self.rig = rig
        self.fleet = Fleet(rig, {"defaults": {"interval": "1s"}, "targets": [
            *({"name": name, "url": urls[name in FAILING]} for name in LIVE),
            *({"name": name, "url": urls[0], "interval": "1m", "slo": {"alerts": {"tiers": []}}}
              for name in BULK)]}, [WRITABLE])
        self._seed = Store(rig)
        self._seed.import_timed((START + 600 * step, "any", step % 100 > 3, 0.02 + step % 9 / 100)
                                for step in range(2000))
        multiply_target(self._seed.path, BULK)
        self._seed.import_csv("".join(csv_rows(name, START, 600, down=range(50, 53 + number))
                                      for number, name in enumerate(LIVE)))
        self.imported = {name: (1920 * 600, 80 * 600) for name in BULK} | {
            name: ((597 - number) * 60, (3 + number) * 60) for number, name in enumerate(LIVE)}
        self.began = int(time.time())
        self._stages = []

    def volume(self, index):
        store = self.fleet.new_store()
        store.run("import", f"--store={self._seed.path}", f"--shard.index={index}",
                  "--shard.count=2")
        return store

    def record_stage(self):
        """Notes what each owner has just probed, once that is on its disk."""
        pods = self.fleet.pods
        start, end = int(time.time()), wait_until_probed_past_now(pods)
        seen = {}
        for pod in pods:
            own = good_and_bad(report(pod, start, end), listed(pod, name=LIVE))
            disk = Store(self.rig, folder=pod.folder)
            wait_for(lambda: own.items() <= disk.good_and_bad_seconds(start, end).items(),
                     "a write")
            seen |= own
        assert seen.keys() == set(LIVE) and any(good for good, _ in seen.values())
        self._stages.append((start, end, seen))

    def assert_nothing_lost(self):
        count = len(self.fleet.pods)
        for index, pod in enumerate(self.fleet.pods):
            own = {name for name in self.imported if shard_of(name, count) == index}
            assert listed(pod).keys() == own
            for scope, names in (("local", own), ("fleet", set(self.imported))):
                rows = report(pod, scope=scope)
                assert good_and_bad(rows, names) == {name: self.imported[name] for name in names}
                assert {rows[name]["disputed_seconds"] for name in names} == {0}
                live = names.intersection(LIVE)
                for start, end, seen in self._stages:
                    rows = report(pod, start, end, scope=scope, target=live)
                    assert good_and_bad(rows, live) == {name: seen[name] for name in live}

    def assert_owners_have_all_that_any_pod_saw(self, volumes):
        """Also the seconds of the rollouts, in which a target had two owners or none."""
        end = wait_until_probed_past_now(self.fleet.pods)
        by_owner = {}
        for pod in self.fleet.pods:
            by_owner |= good_and_bad(report(pod, self.began, end), listed(pod, name=LIVE))
        by_fleet = report(self.fleet.pods[0], self.began, end, scope="fleet", target=LIVE)
        union = Store(self.rig)
        for pod in self.fleet.pods:
            pod.process.stop()
        for volume in [*volumes, *(pod.folder / "data" for pod in self.fleet.pods)]:
            union.run("import", f"--store={volume}")
        expected = good_and_bad(
            {name: union.availability(name, self.began, end, f"--target={name}") for name in LIVE},
            LIVE)
        assert by_owner == good_and_bad(by_fleet, LIVE) == expected
        for name in LIVE:
            good, bad, excluded, unknown = seconds_of(by_fleet[name])
            assert good + bad + excluded + unknown == end - self.began
            assert (good if name in FAILING else bad) == 0


def progress(pod):
    """How many histories it has taken, and how many it has yet to look at."""
    own = Metrics(pod.get("/metrics", {"collect[]": "self"}).text)
    return own.value("sloprobe_handover_histories_total"), own.value("sloprobe_handover_pending")


def kill_while_taking_over(pod):
    """Looks without a pause, so as to be early."""
    deadline = time.monotonic() + 60
    while progress(pod) == (0, 0):
        assert time.monotonic() < deadline, "no hand-over began"
    pod.process.stop(signal.SIGKILL)


def test_from_two_shards_to_three_and_back_through_kills_and_a_partition(rig, urls):
    journey = Journey(rig, urls)
    fleet = journey.fleet
    first = fleet.start(0, 2, journey.volume(0))
    second, cut_off = start_detachable(fleet, 1, 2, journey.volume(1))
    fleet.wait_until_settled()
    journey.record_stage()
    budgets_before, past_before = budgets(fleet.pods), report(first, scope="fleet")
    assert all(row["outages"] for row in past_before.values())
    assert all(past_before[name]["latency_seconds"] for name in BULK)
    later = {"from_": rfc3339(END + 100 * DAY), "for_": "1h"}

    # The third shard comes up while one of those that have its past is out of reach.
    with cut_off():
        wait_for(lambda: len(second.get("/api/v1/fleet").json()["pods"]) == 1, "the partition")
        assert declare(first, "here", reason="one side", targets=[*listed(first)][:1],
                       **later).status == 201
        assert declare(second, "there", reason="the other", targets=[*listed(second)][:1],
                       **later).status == 201
        third = fleet.start(2, 3)
        kill_while_taking_over(third)
        third.restart()
        first.process.stop(signal.SIGKILL)
        fleet.reshard(first, 0, 3)
        assert first.get("/api/v1/maintenance/here", method="DELETE").status == 200
        assert second.address in third.get("/api/v1/fleet").json()["missing"]
    fleet.reshard(second, 1, 3)
    fleet.wait_until_settled()
    journey.record_stage()
    journey.assert_nothing_lost()
    assert budgets(fleet.pods) == budgets_before
    assert report(third, scope="fleet") == past_before

    # And goes again. Until both others have its seconds, it must not say that it may.
    second.process.stop(signal.SIGKILL)
    fleet.reshard(third, 2, 2)
    fleet.reshard(first, 0, 2)
    kill_while_taking_over(first)
    first.restart()
    third.process.stop(signal.SIGKILL)
    third.restart(ready=False)
    wait_for(lambda: any(each["retiring"] for each in first.get("/api/v1/fleet").json()["pods"]),
             "the retiring pod to be back")
    unready = third.get("/readyz")
    assert unready.status == 503 and "--shard.count=2" in unready.text and listed(third) == {}
    assert third.metrics().value("sloprobe_shard_removable") == 0
    fleet.reshard(second, 1, 2)
    wait_until_removable(third)
    for pod in (first, second):
        pod.process.stop(signal.SIGKILL)
    fleet.remove(third)
    for pod in (first, second):
        pod.restart()
    fleet.wait_until_settled()
    journey.assert_nothing_lost()
    assert budgets(fleet.pods) == budgets_before

    now = wait_until_probed_past_now(fleet.pods)
    assert report(first, scope="fleet") == past_before
    # Durations go by the hour, so a probe between the two reports can move a percentile.
    wait_for(lambda: report(first, end=now, scope="fleet", target=LIVE)
             == report(second, end=now, scope="fleet", target=LIVE), "both to give one report")
    windows = [pod.get("/api/v1/maintenance").json()["windows"] for pod in fleet.pods]
    assert windows[0] == windows[1]
    assert {window["id"]: window["ended_at"] is None for window in windows[0]} == {
        "here": False, "there": True}
    journey.assert_owners_have_all_that_any_pod_saw([third.folder / "data"])


def quiet_config(urls, *names, **settings):
    return {"defaults": {"interval": "1s"},
            "targets": [{"name": name, "url": urls[0], **settings} for name in names]}


def volume_with(fleet, rows):
    store = fleet.new_store()
    store.import_csv(rows, "--keep-unmatched")
    return store


def test_an_emptied_volume_is_filled_from_the_other_replica(rig, urls):
    fleet = Fleet(rig, quiet_config(urls, "a", "b", slo={"latency": "100ms"}))
    store = fleet.new_store()
    store.import_timed(
        (START + 60 * step, name, not 20 <= step < 25, 0.5 if step % 10 == 9 else 0.05)
        for name in "ab" for step in range(100))
    giver, taker = fleet.start(store=store), fleet.start()
    expected = store.report(START, END)
    assert seconds_of(expected["a", "availability"])[:2] == (5700, 300)
    assert seconds_of(expected["a", "latency"])[:2] == (5100, 900)

    def is_filled():
        return Store(rig, folder=taker.folder).report(START, END) == expected
    fleet.wait_until_settled()
    assert is_filled() and budgets([taker]) == budgets([giver])
    metrics = taker.metrics()
    assert metrics.value("sloprobe_handover_histories_total") >= 2
    assert metrics.value("sloprobe_handover_pending") == 0

    taker.process.stop(signal.SIGKILL)
    shutil.rmtree(taker.folder / "data")
    taker.restart()
    wait_for(is_filled, "the past to be back")


def test_a_hand_over_shows_its_progress_and_outlasts_a_kill_of_either_side_half_way(rig, urls):
    fleet = Fleet(rig, quiet_config(urls, *BULK, interval="1m"))
    store = Store(rig)
    store.import_csv(csv_rows("any", START, 100, down=range(20, 25)))
    multiply_target(store.path, BULK)
    giver = Sloprobe(rig, fleet.config, folder=store.folder)
    taker = fleet.start()
    pending = len(BULK)
    half_way, go_on = threading.Event(), threading.Event()

    def relay(request):
        """Holds back the giver's histories once the taker has come further, but not to the end."""
        try:
            if request.body and 0 < progress(taker)[1] < pending and not go_on.is_set():
                half_way.set()
                go_on.wait(60)
            reply = fetch(giver.url + request.path, method=request.method, body=request.body)
        except OSError:
            return 502
        return reply.status, {}, reply.body
    HttpMock(rig, relay, host=fleet.list_address(), port=fleet.port)
    rig.callback(go_on.set)

    def whole_on_disk():
        seconds = list(Store(rig, folder=taker.folder).good_and_bad_seconds(START, END).values())
        assert set(seconds) <= {(5700, 300), (0, 0)}
        return seconds.count((5700, 300))
    for victim in (taker, giver):
        assert half_way.wait(60)
        page = taker.get("/api/v1/target", {"name": BULK[0]}).json()
        assert "handover" in [notice["kind"] for notice in page["notices"]]
        [own] = [pod for pod in taker.get("/api/v1/fleet").json()["pods"] if not pod["address"]]
        pending = own["handover"]["pending"]
        assert pending > 0 and not own["handover"]["done"]
        victim.process.stop(signal.SIGKILL)
        assert whole_on_disk() == len(BULK) - pending
        half_way.clear()
        if victim is giver:
            go_on.set()
            wait_for(lambda: "stopped short" in taker.log(), "the taker to notice")
        victim.restart()
    wait_for(lambda: progress(taker)[1] == 0 and whole_on_disk() == len(BULK), "the rest")


def test_removed_and_renamed_targets_keep_their_past_across_shards(rig, urls):
    new, old = name_in_shard("new", 0, 2), name_in_shard("old", 1, 2)
    removed = name_in_shard("removed", 2, 3)
    fleet = Fleet(rig, quiet_config(urls, new, renamed_from=old))
    before = {"targets": quiet_config(urls, old, removed)["targets"]}

    def volume_from_before(name, failures):
        store = Store(rig, before)
        store.import_csv(csv_rows(name, START, 60, down=range(failures)))
        return store
    health = f"127.0.0.1:{free_port()}"
    retiring = fleet.start(2, 2, volume_from_before(removed, 7), [f"--web.health-address={health}"],
                           ready=False)
    pods = [fleet.start(0, 2)]
    wait_for(lambda: retiring.get("/api/v1/fleet").json()["missing"] == ["shard 1 of 2"], "shard 0")
    assert fetch(f"http://{health}/readyz").status == 503
    assert fetch(f"http://{health}/healthz").status == 200

    pods.append(fleet.start(1, 2, volume_from_before(old, 4)))
    wait_until_removable(retiring)
    assert fetch(f"http://{health}/readyz").status == 200
    fleet.remove(retiring)
    fleet.wait_until_settled()
    assert good_and_bad(report(pods[0]), [new]) == {new: (3360, 240)}
    assert good_and_bad(report(pods[shard_of(removed, 2)]), [removed]) == {removed: (3180, 420)}
    for pod in pods:
        rows = report(pod, scope="fleet")
        assert good_and_bad(rows, rows) == {new: (3360, 240), removed: (3180, 420)}


def test_a_shard_that_is_down_before_it_has_retired_is_missing_until_it_has(rig, urls):
    moved = name_in_shard("moved", 1, 2)
    fleet = Fleet(rig, quiet_config(urls, moved, name_in_shard("stays", 0, 2)))
    stays, leaves = fleet.start_all(2)
    leaves.wait_for_probes(moved, "success")
    leaves.process.stop()
    fleet.unlist_address(leaves.host)
    fleet.reshard(stays, 0, 1)

    def gate():
        stays.wait_for_probes(moved, "success")
        return run_sloprobe("gate", moved, "--min-coverage=0%", f"--server={stays.url}")
    stays.restart()
    done = gate()
    assert done.returncode == 3 and "shard 1 (to retire)" in done.stdout

    fleet.list_address(leaves.host)
    fleet.reshard(leaves, 1, 1)
    wait_until_removable(leaves)
    stays.process.stop(signal.SIGKILL)
    fleet.remove(leaves)
    stays.restart()
    assert gate().returncode == 0


def test_a_replica_that_stalled_fills_its_gap(rig, urls):
    fleet = Fleet(rig, quiet_config(urls, "a"))
    stalled, steady = fleet.start_all(1, 2)
    stalled.wait_for_probes("a", "success")
    stalled.process.suspend()
    start = int(time.time()) + 1
    steady.wait_for_probes("a", "success", 6)
    stalled.process.signal(signal.SIGCONT)
    wait_for(lambda: good_and_bad(report(stalled, start, start + 2), ["a"]) == {"a": (2, 0)},
             "the gap to be filled")


def test_a_rename_that_rolls_out_keeps_what_each_replica_saw(rig, urls):
    fleet = Fleet(rig, quiet_config(urls, "old"))
    pods = [fleet.start(store=volume_with(fleet, csv_rows("old", START, 60, down=range(failures))))
            for failures in (2, 5)]
    for pod in pods:
        fleet.wait_until_settled()
        pod.write_config({**fleet.config, **quiet_config(urls, "new", renamed_from="old")})
        pod.restart()
    fleet.wait_until_settled()
    assert good_and_bad(report(pods[1]), ["new"]) == {"new": (3300, 300)}
    [row] = report(pods[0], scope="fleet").values()
    assert (row["target"], row["bad_seconds"], row["disputed_seconds"]) == ("new", 300, 180)


def test_own_verdicts_stay_and_what_was_taken_casts_no_second_vote(rig, urls):
    """Minutes 10 to 19 are bad for one replica of three, and 30 to 34 for two."""
    fleet = Fleet(rig, quiet_config(urls, "a"))
    one, two = range(10, 20), range(30, 35)
    stores = [volume_with(fleet, csv_rows("a", START, count, down=down))
              for count, down in ((70, [*one, *two, 65]), (60, two), (60, []))]
    expected = {"any": (3240, 960), "majority": (3840, 360), "all": (4140, 60)}
    pods = [fleet.start(store=store) for store in stores]

    def assert_votes_as_they_were(pod):
        for quorum, seconds in expected.items():
            row = report(pod, scope="fleet", quorum=quorum)["a"]
            assert (seconds_of(row)[:2], row["disputed_seconds"]) == (seconds, 900), quorum
    fleet.wait_until_settled()
    assert_votes_as_they_were(pods[0])
    # Two that know nothing take `any`, which would be a majority if their copies were votes.
    pods += [fleet.start(), fleet.start()]
    fleet.wait_until_settled()
    assert [seconds_of(report(pod)["a"])[:2] for pod in pods] == [
        (3240, 960), (3840, 360), (4140, 60), (3240, 960), (3240, 960)]
    for pod in pods:
        assert_votes_as_they_were(pod)
