"""`sloprobe suggest`: which objective a target's own history could have held."""

import datetime
import json
import time

import pytest
import yaml

from rig.fleet import Fleet, passing_and_failing_urls, shard_of
from rig.sloprobe import run_sloprobe
from rig.store import DAY, Store, csv_rows

STEP = 300
TODAY = datetime.datetime.now(datetime.timezone.utc)


def month_start(months_ago):
    year, month = divmod(TODAY.year * 12 + TODAY.month - 1 - months_ago, 12)
    return int(datetime.datetime(year, month + 1, 1, tzinfo=datetime.timezone.utc).timestamp())


START, END = month_start(4), month_start(0)
# Each month has one outage of so many probes, which leaves 100% and about 99.93%, 99.7% and 99.3%.
OUTAGES = {month_start(4): 0, month_start(3): 6, month_start(2): 26, month_start(1): 60}


def shop_passed(stamp):
    return not any(0 <= stamp - (month + 10 * DAY) < probes * STEP
                   for month, probes in OUTAGES.items())


def months_met(objective):
    return sum(1 - OUTAGES[month_start(ago)] * STEP / (month_start(ago - 1) - month_start(ago))
               >= objective for ago in range(1, 5))


@pytest.fixture(scope="module")
def config(module_rig):
    url, _ = passing_and_failing_urls(module_rig)
    return {"targets": [{"name": name, "url": url, "interval": "1d" if name == "never" else "5m"}
                        for name in ("shop", "broken", "brief", "never")]}


@pytest.fixture(scope="module")
def store(module_rig, config):
    store = Store(module_rig, config)
    # Nine in ten take 80 ms, and the rest 300 ms.
    store.import_timed((stamp, "shop", shop_passed(stamp), 0.08 if stamp // STEP % 10 else 0.3)
                       for stamp in range(START, END, STEP))
    (store.folder / "probes.csv").rename(store.folder / "shop.csv")
    count = (END - START) // 3600
    store.import_csv(csv_rows("broken", START, count, 3600, down=range(0, count, 2))
                     + csv_rows("brief", int(time.time()) // 60 * 60 - 3600, 30))
    return store


def suggest(store, *args):
    return json.loads(store.run("suggest", *args, "--format=json").stdout)


def test_months_and_pages_are_those_of_reports_under_each_objective(store):
    answer = suggest(store, "shop")
    assert (answer["target"], answer["covered_seconds"], answer["months"], answer["missing"]) == (
        "shop", END - START, 4, [])
    assert len({each["months_met"] for each in answer["objectives"]}) > 2
    assert len({each["pages"] for each in answer["objectives"]}) > 1
    for each in answer["objectives"]:
        assert (each["months_met"], each["months"]) == (months_met(each["objective"]), 4)
        row = store.availability("shop", answer["from"], answer["to"], "--target=shop",
                                 f"--objective={each['objective']}")
        assert each["pages"] == sum(alert["severity"] == "page" for alert in row["alerts"]), each
    assert answer["suggested"]["objective"] == max(
        each["objective"] for each in answer["objectives"] if each["months_met"] == 4)
    assert answer["latency_seconds"] == pytest.approx(
        {"p50": 0.08, "p95": 0.3, "p99": 0.3}, rel=0.05)


def test_the_printed_block_loads_and_would_have_been_met_in_every_month(rig, config, store):
    answer, text = suggest(store, "shop"), store.run("suggest", "shop").stdout
    assert text.endswith(answer["yaml"]) and list(yaml.safe_load(answer["yaml"])) == ["slo"]
    block = "".join(f"    {line}\n" for line in answer["yaml"].splitlines())
    url = config["targets"][0]["url"]
    pasted = Store(rig, f"targets:\n  - name: shop\n    url: {url}\n{block}")
    pasted.run("--config.check")

    # Imported anew, since only an import judges old probes by a new latency threshold.
    pasted.run("import", f"--csv={store.folder / 'shop.csv'}")
    suggested = answer["suggested"]
    for ago in range(1, 5):
        rows = pasted.report(month_start(ago), month_start(ago - 1))
        assert [(row["objective"], row["threshold_seconds"], row["met"])
                for _, row in sorted(rows.items())] == [
            (suggested["objective"], None, True),
            (suggested["latency_objective"], suggested["latency_threshold_seconds"], True)]


def test_maintenance_is_left_out(rig, config, store):
    worst = datetime.datetime.fromtimestamp(month_start(1) + 10 * DAY, datetime.timezone.utc).date()
    excused = Store(rig, {**config, "maintenance": [
        {"reason": "move", "from": str(worst), "to": str(worst + datetime.timedelta(1))}]})
    answer = suggest(excused, "shop", f"--storage.path={store.path}")
    assert answer["suggested"]["objective"] == 0.995


def test_nothing_is_suggested_for_a_target_that_held_nothing(store):
    answer = suggest(store, "broken")
    assert answer["suggested"] is None and answer["notes"]
    assert {each["months_met"] for each in answer["objectives"]} == {0}
    assert "slo:" not in store.run("suggest", "broken").stdout


def test_a_short_history_says_so(store):
    answer = suggest(store, "brief")
    assert (answer["covered_seconds"], answer["latency_seconds"]) == (1800, None)
    assert answer["suggested"] is None and "less than a day" in answer["notes"][0]
    assert answer["notes"][0] in store.run("suggest", "brief").stdout


def test_an_unknown_name_is_misuse_and_no_history_a_failure(store):
    assert "nobody" in store.run("suggest", "nobody", code=2).stderr
    assert "never" in store.run("suggest", "never", code=1).stderr
    store.run("suggest", code=2)


def test_any_pod_gives_what_the_store_does(rig, config, store):
    fleet = Fleet(rig, config)
    for index in (0, 1):
        volume = fleet.new_store()
        if index == shard_of("shop", 2):
            volume.run("import", f"--store={store.path}", "--shard.count=2",
                       f"--shard.index={index}")
        fleet.start(index, 2, volume)
    fleet.wait_until_settled()
    owner, other = (fleet.pods[(shard_of("shop", 2) + step) % 2] for step in (0, 1))
    expected = suggest(store, "shop")
    for pod in fleet.pods:
        answer = suggest(store, "shop", f"--server={pod.url}")
        for key in ("objectives", "latency_seconds", "suggested", "yaml", "missing"):
            assert answer[key] == expected[key]
    assert run_sloprobe("suggest", "nobody", f"--server={other.url}").returncode == 2

    owner.process.stop()
    done = run_sloprobe("suggest", "shop", f"--server={other.url}")
    assert done.returncode == 1 and f"shard {shard_of('shop', 2)} of 2" in done.stderr
