"""One report from several stores or servers, which may disagree."""

import csv
import itertools
import json
import random
import time

import pytest

from rig.fleet import WRITABLE, Fleet, declare, passing_and_failing_urls
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339, seconds_of

START = int(time.time()) // DAY * DAY - 2 * DAY
SPAN = [f"--from={START}", f"--to={START + 7200}"]
# The minutes in which each region saw `shop` fail. Only the first probed minutes 60 to 69.
FAILURES = ([*range(10, 20), *range(30, 35), *range(40, 43), 65],
            [*range(30, 35), *range(40, 43)], range(40, 43))
BAD_SECONDS = {"any": 1140, "majority": 540, "all": 240}
DISPUTED_SECONDS = 900


@pytest.fixture(scope="module")
def config(module_rig):
    url, _ = passing_and_failing_urls(module_rig)
    return {"targets": [{"name": name, "url": url} for name in ("shop", "only-there")]}


def regions(rig, config):
    stores = [Store(rig, config) for _ in FAILURES]
    for store, failures, minutes in zip(stores, FAILURES, (70, 60, 60)):
        store.import_csv(csv_rows("shop", START, minutes, down=failures))
    stores[2].import_csv(csv_rows("only-there", START, 30, down=[4]))
    return stores


@pytest.fixture(scope="module")
def stores(module_rig, config):
    return regions(module_rig, config)


@pytest.fixture(scope="module")
def servers(module_rig, config):
    return [Sloprobe(module_rig, folder=store.folder) for store in regions(module_rig, config)]


def report(sources, *args, code=0):
    """From stores, under the first one's configuration, or from servers."""
    is_store = isinstance(sources[0], Store)
    flags = [f"--store={each.path}" if is_store else f"--server={each.url}" for each in sources]
    done = run_sloprobe("report", *SPAN, *flags, *args, cwd=sources[0].folder if is_store else None)
    assert done.returncode == code, done.stderr
    return done


def rows_of(done):
    return {slo["target"]: slo for slo in json.loads(done.stdout)["slos"]}


@pytest.mark.parametrize("kind", ["stores", "servers"])
@pytest.mark.parametrize("quorum", BAD_SECONDS)
def test_the_quorum_decides_in_every_order(request, kind, quorum):
    first, *others = [report(order, f"--quorum={quorum}", "--format=json")
                      for order in itertools.permutations(request.getfixturevalue(kind))]
    assert all(other.stdout == first.stdout for other in others)
    assert json.loads(first.stdout).items() >= {
        "quorum": quorum, "missing": [], "complete": True}.items()
    shop, lone = rows_of(first)["shop"], rows_of(first)["only-there"]
    bad = BAD_SECONDS[quorum]
    assert (seconds_of(shop), shop["disputed_seconds"]) == (
        (4200 - bad, bad, 0, 3000), DISPUTED_SECONDS)
    outages = {"any": [(10, 20), (30, 35), (40, 43)], "majority": [(30, 35), (40, 43)],
               "all": [(40, 43)]}[quorum]
    assert [(outage["start"], outage["end"]) for outage in shop["outages"]] == [
        (rfc3339(START + 60 * start), rfc3339(START + 60 * end)) for start, end in outages]
    assert (seconds_of(lone), lone["disputed_seconds"]) == ((1740, 60, 0, 5400), 0)


def test_any_is_the_default_and_half_is_no_majority(stores):
    assert report(stores).stdout == report(stores, "--quorum=any").stdout
    shop = rows_of(report(stores[1:], "--quorum=majority", "--format=json"))["shop"]
    assert (shop["bad_seconds"], shop["disputed_seconds"]) == (180, 300)


def test_one_store_reports_as_its_own_folder_does(stores):
    own = stores[0].run("report", *SPAN, "--format=json")
    assert rows_of(report(stores[:1], "--quorum=all", "--format=json")) == rows_of(own)


def test_every_format_shows_disputed_time(stores):
    [shop] = csv.DictReader(report(stores, "--target=shop", "--format=csv").stdout.splitlines())
    assert list(shop.items())[-7:-5] == [("disputed_seconds", "900"), ("missing", "")]
    for form in ("table", "markdown", "html"):
        text = report(stores, "--target=shop", f"--format={form}").stdout
        assert "disputed" in text.lower() and "15m" in text and "Incomplete" not in text, form


def test_stores_with_different_grids_are_merged_second_by_second(rig, config):
    dice = random.Random(17)
    stores, votes = [], {}
    for offset, step, count in ((0, 60, 100), (7, 10, 500), (1822, 45, 110)):
        down = {row + more for row in dice.sample(range(count), count // 8) for more in range(3)}
        stores.append(Store(rig, config))
        stores[-1].import_csv(csv_rows("shop", START + offset, count, step, down))
        for second in range(count * step):
            votes.setdefault(offset + second, []).append(second // step in down)
    rules = {"any": any, "all": all, "majority": lambda bad: 2 * sum(bad) > len(bad)}
    disputed = sum(len(set(bad)) > 1 for bad in votes.values())
    for quorum, rule in rules.items():
        bad = sum(map(rule, votes.values()))
        for order in itertools.permutations(stores):
            shop = rows_of(report(order, f"--quorum={quorum}", "--format=json"))["shop"]
            assert (seconds_of(shop), shop["disputed_seconds"]) == (
                (len(votes) - bad, bad, 0, 7200 - len(votes)), disputed), quorum


def test_a_source_that_is_given_twice_votes_once(rig, config, stores, servers):
    for sources in (stores, servers):
        twice = report([sources[0], *sources, sources[0]], "--quorum=majority", "--format=json")
        assert rows_of(twice)["shop"]["bad_seconds"] == BAD_SECONDS["majority"]


def test_each_server_brings_its_whole_fleet_and_its_maintenance(rig, config, servers):
    fleet = Fleet(rig, config, [WRITABLE])
    for index in (0, 1):
        store = fleet.new_store()
        store.import_csv(csv_rows("shop", START, 60, down=range(50, 54))
                         + csv_rows("only-there", START, 60),
                         "--shard.count=2", f"--shard.index={index}")
        fleet.start(index, 2, store)
    fleet.wait_until_settled()
    assert declare(fleet.pods[0], "a", reason="move", targets=["shop"],
                   from_=rfc3339(START + 50 * 60), for_="1m").status == 201
    for pod in fleet.pods:
        for order in itertools.permutations([pod, servers[2]]):
            rows = rows_of(report(order, "--format=json"))
            assert seconds_of(rows["shop"]) == (3180, 360, 60, 3600)
            assert seconds_of(rows["only-there"]) == (3540, 60, 0, 3600)


def test_each_region_keeps_its_own_window_of_one_id(rig, config):
    stores = regions(rig, config)[:2]
    for store, minute in zip(stores, (10, 30)):
        store.run("maintenance", "add", "shop", "--id=release", "--for=5m", "--reason=release",
                  f"--from={rfc3339(START + 60 * minute)}")
    for order in itertools.permutations(stores):
        assert rows_of(report(order, "--format=json"))["shop"]["excluded_seconds"] == 600


def test_a_missing_server_marks_the_report_and_fails_the_command(rig, config, servers):
    gone = Sloprobe(rig, config)
    gone.process.stop()
    for order in ([gone, servers[1]], [servers[1], gone]):
        done = report(order, "--format=json", code=1)
        answer = json.loads(done.stdout)
        [missing] = answer["missing"]
        assert gone.address in missing and not answer["complete"]
        assert gone.address in done.stderr and rows_of(done)["shop"]["bad_seconds"] == 480
        assert "Incomplete" in report(order, code=1).stdout
    assert gone.address in report([gone], code=1).stderr


def test_misuse_and_a_store_that_is_not_there(rig, stores, servers):
    assert "majority" in report(stores, "--quorum=most", code=2).stderr
    report(stores, f"--server={servers[0].url}", code=2)
    report(servers, "--target=nobody", code=2)
    done = report(stores, f"--store={rig.folder / 'nowhere'}", code=1)
    assert "nowhere" in done.stderr and not (rig.folder / "nowhere").exists()
    reply = servers[0].get("/api/v1/report", {"scope": "fleet", "quorum": "most"})
    assert (reply.status, reply.headers["Sloprobe-Error"]) == (400, "quorum")
