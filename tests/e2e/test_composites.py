"""Composites in a running server, in its store afterwards, and across shards."""

import csv
import json
import time

import pytest

from rig.fleet import WRITABLE, Fleet, declare, name_in_shard
from rig.page import HOSTILE, minutes
from rig.relations import Site, bad_seconds, details, wait_for_state, wait_until
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, rfc3339, seconds_of

OVER_EDGES = [{"name": "both", "all_of": ["eu", "us"]},
              {"name": "edge", "any_of": {"labels": {"role": "edge"}}}]


@pytest.fixture
def yesterday(rig):
    """A store in which eu and us were each down for ten minutes, five of them together."""
    site = Site(rig)
    start = int(time.time()) // 60 * 60 - DAY
    config = {"defaults": {"interval": "1s"},
              "targets": site.targets("eu", "us", labels={"role": "edge"})}
    store = Store(rig, {**config, "composites": OVER_EDGES})
    store.import_timed([*minutes("eu", start, start + 7200, down=[(start + 600, 600)]),
                        *minutes("us", start, start + 7200, down=[(start + 900, 600)])])
    store.config, store.start, store.span = config, start, (rfc3339(start), rfc3339(start + 7200))
    return store


def test_a_report_says_what_each_member_spent_in_every_format(yesterday):
    both = yesterday.availability("both", *yesterday.span)
    assert seconds_of(both) == (6300, 900, 0, 0)
    assert [(member["name"], member["bad_seconds"], member["spent_seconds"])
            for member in both["members"]] == [("eu", 600, 450), ("us", 600, 450)]
    assert both["members"][0]["budget_spent"] == pytest.approx(450 / 7.2)
    (outage,) = both["outages"]
    assert (outage["reason"], outage["members"]) == ("members", ["eu", "us"])
    assert "page" in {alert["severity"] for alert in both["alerts"]}
    assert seconds_of(yesterday.availability("edge", *yesterday.span)) == (6900, 300, 0, 0)

    def printed(form):
        start, end = yesterday.span
        return yesterday.run("report", "--target=both", f"--from={start}", f"--to={end}",
                             f"--format={form}").stdout
    (row,) = csv.DictReader(printed("csv").splitlines())
    assert row["member_spent_seconds"] == "eu=450,us=450"
    assert ["both", "eu", "10m", "7m30s"] in [
        line.split()[:4] for line in printed("table").splitlines()]
    assert "What members spent" in printed("markdown")
    assert "<section id=members>" in printed("html")


def test_its_own_name_is_not_imported(yesterday):
    (yesterday.folder / "own.csv").write_text(f"time,target,success\n{yesterday.start},both,1\n")
    done = yesterday.run("import", "--csv=own.csv", "--keep-unmatched", code=1)
    assert "it is a composite; import its members" in done.stdout + done.stderr


def test_a_later_import_corrects_it(yesterday):
    later = yesterday.start + 7200
    span = rfc3339(later), rfc3339(later + 600)
    yesterday.import_timed(minutes("eu", later, later + 600))
    assert seconds_of(yesterday.availability("both", *span)) == (0, 0, 0, 600)
    yesterday.import_timed(minutes("us", later, later + 600, down=[(later, 120)]))
    assert seconds_of(yesterday.availability("both", *span)) == (480, 120, 0, 0)


def test_one_defined_today_has_its_past_at_once_and_maintenance_corrects_it(rig, yesterday):
    server = Sloprobe(rig, yesterday.config, [f"--storage.path={yesterday.path}", WRITABLE])
    assert server.reload({**yesterday.config, "composites": OVER_EDGES}).status == 200
    both = wait_for_state(server, "both", "up")
    assert (both["source"], bad_seconds(both), both["outage_count"]) == ("composite", 900, 1)
    metrics = server.metrics()
    assert metrics.value("sloprobe_slo_error_budget_remaining_ratio", target="both") == (
        pytest.approx(1 - 900 / 2592))
    assert metrics.value("sloprobe_member_up", target="edge", member="us") == 1
    assert metrics.sum("sloprobe_process_targets") == 2
    assert "<svg" in server.get("/badge/both.svg").text

    def gate(name):
        return run_sloprobe("gate", name, f"--server={server.url}", "--min-budget=80%",
                            "--min-coverage=0%")
    assert (gate("both").returncode, gate("edge").returncode) == (1, 0)

    start, end = yesterday.span
    assert declare(server, "w1", reason="move", targets=["us"], from_=start, to=end).status == 201
    wait_until(server, "both", lambda found: bad_seconds(found) == 600, "to do without us")
    wait_until(server, "edge", lambda found: bad_seconds(found) == 600, "to do without us")
    assert declare(server, "w2", reason="drill", targets=["both"], from_=start,
                   to=end).status == 201
    wait_until(server, "both", lambda found: bad_seconds(found) == 0, "to be excused")
    assert gate("both").returncode == 0

    assert server.reload(yesterday.config).status == 200
    server.wait_for_metrics(lambda metrics: metrics.targets() == {"eu", "us"})


def test_live_figures_are_those_of_the_store_afterwards(rig):
    site = Site(rig)
    names = ["all", "quorum", "nested"]
    server = Sloprobe(rig, {
        "targets": [*site.targets("a", interval="500ms"), *site.targets("b", interval="700ms"),
                    *site.targets("c", interval="1s")],
        "composites": [{"name": "all", "all_of": ["a", "b", "c"], "interval": "100ms"},
                       {"name": "quorum", "at_least": 2, "of": ["a", "b", "c"]},
                       {"name": "nested", "any_of": ["all", "b"]}]})
    for failing, name, state in (("", "all", "up"), ("a", "all", "down"), ("ab", "quorum", "down"),
                                 ("b", "nested", "down"), ("", "all", "up")):
        site.failing = set(failing)
        wait_for_state(server, name, state)
    live = {name: wait_for_state(server, name, "up") for name in names}
    server.process.stop()

    for name, found in live.items():
        # The newest stamp is the last that counts.
        end = found["last_verdict"]
        stored = Store(rig, folder=server.folder).availability(name, found["first_verdict"], end)
        slo = found["slos"][0]
        assert stored["bad_seconds"] == slo["bad_seconds"] > 0
        assert stored["good_seconds"] + found["interval_seconds"] == (
            pytest.approx(slo["good_seconds"]))
        assert ([(each["start"], each["end"], each["members"]) for each in stored["outages"]]
                == [(each["start"], each["end"], each["members"]) for each in found["outages"]])
        assert ({each["name"]: each["spent_seconds"] for each in stored["members"]}
                == {each["name"]: each["spent_seconds"] for each in found["members"]})


def test_members_of_target_files_come_and_go_and_a_restart_remembers_that(rig):
    site = Site(rig)
    folder = rig.subfolder("sloprobe")

    def discover(*names):
        groups = [{"targets": [f"{site.url}/{name}" for name in names], "labels": {"pool": "a"}}]
        (folder / "next").write_text(json.dumps(groups))
        (folder / "next").rename(folder / "pool.json")

    def wait_for_members(count):
        return wait_until(server, "pool", lambda found: found["composite"]["members"] == {
            "up": count, "down": 0, "unknown": 0, "excluded": 0}, f"to have {count} members")

    discover("one", "two")
    server = Sloprobe(rig, {"defaults": {"interval": "1s"}, "target_files": ["pool.json"],
                            "composites": [{"name": "pool", "all_of": {"labels": {"pool": "a"}}},
                                           {"name": "named", "all_of": [f"{site.url}/two"]}]},
                      folder=folder)
    assert "is not in this file; it is unknown unless a target file" in server.log()
    wait_for_members(2)
    discover("one")
    start = wait_for_members(1)["last_verdict"]
    server.wait_for_probes(f"{site.url}/one", "success", 3)
    end = details(server, "pool")["last_verdict"]
    discover("one", "two")
    wait_for_members(2)
    server.restart()

    slos = {slo["target"]: slo for slo in server.get(
        "/api/v1/report", {"from": start, "to": end}).json()["slos"]}
    assert (slos["pool"]["coverage"], slos["named"]["coverage"]) == (
        slos[f"{site.url}/one"]["coverage"], 0)


def test_a_shard_that_cannot_be_reached_is_unknown_and_is_filled_in_later(rig):
    site = Site(rig)
    near, far = name_in_shard("near", 0, 2), name_in_shard("far", 1, 2)
    whole, listed = name_in_shard("whole", 0, 2), name_in_shard("listed", 0, 2)
    fleet = Fleet(rig, {"defaults": {"interval": "500ms"},
                        "targets": site.targets(near, far, labels={"role": "edge"}),
                        "composites": [{"name": whole, "all_of": {"labels": {"role": "edge"}}},
                                       {"name": listed, "all_of": [near, far]}]})
    home, away = fleet.start_all(2)
    wait_until(home, whole, lambda found: found["composite"]["members"]["up"] == 2, "to see both")
    assert away.metrics().targets() == {far}

    fleet.unlist_address(away.host)
    wait_until(home, whole, lambda found: found["composite"]["members"]["unknown"] == 1, "to miss")
    site.failing = {far}
    wait_for_state(away, far, "down")
    site.failing = set()
    spent = bad_seconds(wait_for_state(away, far, "up"))
    assert bad_seconds(details(home, whole)) == 0
    report = home.get("/api/v1/report", {"target": whole, "window": "true"}).json()
    assert not report["complete"] and report["slos"][0]["bad_seconds"] == 0

    fleet.list_address(away.host)
    wait_until(home, whole, lambda found: bad_seconds(found) == spent, "to be filled in")
    for pod in fleet.pods:
        done = run_sloprobe("report", f"--target={whole}", "--window", "--format=json",
                            f"--server={pod.url}")
        assert json.loads(done.stdout)["slos"][0]["bad_seconds"] == spent

    for pod in fleet.pods:
        pod.process.stop()
    store = Store(rig, folder=home.folder)
    for name in (whole, listed):
        alone = store.run("report", f"--target={name}", "--window", code=1)
        assert "the other shards" in alone.stdout
    done = store.run("report", f"--target={whole}", "--window", "--format=json", "--store=data",
                     f"--store={away.folder}/data")
    assert json.loads(done.stdout)["slos"][0]["bad_seconds"] == spent


def test_check_shows_how_the_members_vote(rig):
    site = Site(rig)
    site.failing = {"us"}
    config = {"targets": [*site.targets("eu", "us", labels={"role": "edge"}, interval="1s"),
                          {"name": HOSTILE, "url": site.url, "interval": "1s"}],
              "composites": [*OVER_EDGES, {"name": "top", "all_of": ["edge", HOSTILE]}]}
    store = Store(rig, config)
    assert store.run("check", "both", code=1).stdout.splitlines()[:4] == [
        "FAILED  both", "1 of 2 up; it needs all", "", "  up        eu"]
    top = json.loads(store.run("check", "top", "--format=json").stdout)
    assert (top["result"], [(each["name"], each["state"]) for each in top["members"]]) == (
        "success", [(HOSTILE, "up"), ("edge", "up")])

    server = Sloprobe(rig, config)
    wait_for_state(server, "both", "down")
    done = run_sloprobe("check", "both", f"--server={server.url}")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "  down      us")
    assert "Probed from" not in done.stderr
    assert server.metrics().value("sloprobe_member_up", target="top", member=HOSTILE) == 1


def test_a_bad_link_is_refused_with_its_line_and_the_running_configuration_stays(rig):
    site = Site(rig)
    config = f"targets:\n- {{name: a, url: '{site.url}', interval: 1s}}\ncomposites:\n"
    server = Sloprobe(rig, config + "- {name: x, all_of: [a]}\n")
    reply = server.reload(config + "- {name: x, all_of: [y]}\n- {name: y, all_of: [x, a]}\n")
    assert reply.status != 200
    assert 'sloprobe.yml:5: all_of: this is a cycle: "y" rests on "x" rests on "y"' in reply.text
    assert [each["name"] for each in wait_for_state(server, "x", "up")["members"]] == ["a"]
