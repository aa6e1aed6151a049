"""check, report, gate, suggest and the badges, for request SLOs."""

import csv
import json
import xml.etree.ElementTree

import pytest
import yaml

from rig.process import free_port
from rig.request_figures import events_of, listed, reading, seconds, target_of
from rig.request_past import Past, request_slo, wait_until_filled
from rig.servers import Nginx
from rig.sloprobe import Sloprobe
from rig.store import Store

# The good and bad events of each. The objective is 99%.
EVENTS = {"fine": (2000 * 9993, 2000 * 7), "spent": (2000 * 98, 2000 * 2),
          "paging": (2000 * 1000, 20 * 500), "young": (60 * 100, 0),
          "routes/cart": (2000 * 999, 2000), "routes/search": (2000 * 500, 0)}


@pytest.fixture(scope="module")
def past():
    past = Past()
    past.service("fine", 2000, 9993, 7)
    past.service("spent", 2000, 98, 2)
    past.service("paging", 2000, 1000, lambda age: 500 * (age <= 20))
    past.service("young", 60, 100, 0)
    past.service("routes", 2000, 999, 1, handler="cart")
    past.service("routes", 2000, 500, 0, handler="search")
    return past


@pytest.fixture(scope="module")
def server(module_rig, past):
    lasting = {"tiers": [{"severity": "page", "short": "1h", "long": "2h", "factor": 5}]}
    config = reading(
        past.in_prometheus(module_rig), request_slo("fine", labels={"service": "shop"}),
        request_slo("spent"), request_slo("paging", slo={"alerts": lasting}), request_slo("young"),
        request_slo("routes", by=["handler"]), request_slo("misspelt"),
        targets=[{"name": "probed", "url": Nginx(module_rig).url, "labels": {"service": "shop"}}],
        defaults={"interval": "1s", "slo": {"objective": 99, "window": "2d"}})
    server = Sloprobe(module_rig, config)
    wait_until_filled(server, *EVENTS)
    server.restart()  # So that the commands find all of it in the store.
    wait_until_filled(server, *EVENTS)
    return server


@pytest.fixture(params=["store", "server"])
def run(request, rig, server):
    """Runs a command beside the store, or far from it with --server."""
    if request.param == "store":
        return Store(rig, folder=server.folder).run
    return lambda *args, **options: Store(rig).run(*args, f"--server={server.url}", **options)


def test_check_shows_the_series_and_the_last_hours_counts(run, past):
    answer = json.loads(run("check", "routes", "--format=json").stdout)
    minutes = 60 - round(seconds(answer["to"]) - past.end) // 60
    assert seconds(answer["to"]) - seconds(answer["from"]) == 3600
    assert (answer["result"], answer["estimated"]) == ("success", False)
    assert {slo["name"]: (*events_of(slo), slo["minutes_known"]) for slo in answer["slos"]} == {
        "routes/cart": (999 * minutes, minutes, 60), "routes/search": (500 * minutes, 0, 60)}
    total, bad = sorted(answer["selectors"], key=lambda each: "code" in each["query"])
    assert (total["series_count"], bad["series_count"]) == (4, 2)
    assert sorted(each["events"] for each in total["series"]) == [
        0, minutes, 500 * minutes, 999 * minutes]
    text = run("check", "routes").stdout
    assert 'handler="search"' in text and "routes/cart" in text


def test_check_finds_a_selector_that_matches_nothing(run):
    done = run("check", "misspelt", code=1)
    assert 'job="misspelt"' in done.stdout + done.stderr
    answer = json.loads(run("check", "misspelt", "--format=json", code=1).stdout)
    assert answer["result"] == "failure" and answer["error"]


def test_check_fails_when_prometheus_does_not_answer(rig):
    store = Store(rig, {"prometheus": {"url": f"http://127.0.0.1:{free_port()}"},
                        "request_slos": [request_slo("cart")]})
    answer = json.loads(store.run("check", "cart", "--format=json", code=1).stdout)
    assert answer["result"] == "failure" and "connect" in answer["error"].lower()


def test_check_of_a_target_reads_no_slo_file(rig):
    store = Store(rig, {"prometheus": {"url": f"http://127.0.0.1:{free_port()}"},
                        "request_slos": [request_slo("cart")], "slo_files": ["slos/*.yaml"],
                        "targets": [{"name": "probed", "url": Nginx(rig).url}]})
    (store.folder / "slos").mkdir()
    (store.folder / "slos/broken.yaml").write_text("slos: [")
    assert "broken.yaml" in store.run("check", "cart", code=1).stderr
    assert "broken.yaml" not in store.run("check", "probed").stderr


def test_a_report_of_the_window_equals_the_metrics_and_the_api(run, server):
    rows = {row["target"]: row
            for row in json.loads(run("report", "--window", "--format=json").stdout)["slos"]}
    metrics = server.metrics()
    for name, (good, bad) in EVENTS.items():
        row, [slo] = rows[name], target_of(server, name)["slos"]
        assert events_of(row) == events_of(slo) == (good, bad), name
        assert (row["slo"], row["estimated"], row["good_seconds"]) == ("requests", False, None)
        for field, series, value in (
                ("availability", "availability", good / (good + bad)),
                ("budget_remaining", "error_budget_remaining", 1 - bad / (good + bad) / 0.01)):
            assert row[field] == slo[field] == metrics.value(
                f"sloprobe_slo_{series}_ratio", target=name) == pytest.approx(value), name
        assert row["met"] == slo["met"] == (name != "spent")
        assert row["coverage"] == pytest.approx(slo["coverage"], abs=2 / 2880)
        assert slo["budget_events"] == pytest.approx(0.01 * (good + bad))
    assert events_of(rows["probed"]) == (None, None)
    assert (rows["misspelt"]["met"], rows["misspelt"]["coverage"]) == (None, 0)


def test_another_store_imports_the_events_and_shows_no_count_of_probes(rig, server, past):
    store = Store(rig)
    account = store.run("import", "--store", server.folder / "data").stdout
    assert ["spent", "-"] in [line.split()[:2] for line in account.splitlines()], account
    [row] = json.loads(store.run("report", f"--from={past.ago(2000)}", f"--to={past.end}",
                                 "--target=spent", "--format=json").stdout)["slos"]
    assert events_of(row) == EVENTS["spent"]


def test_every_format_of_a_report_has_the_events(run, past):
    span = ("report", f"--from={past.ago(123)}", f"--to={past.end}", "--target=spent")
    [row] = csv.DictReader(run(*span, "--format=csv").stdout.splitlines())
    assert list(row.items())[-3:] == [
        ("good_events", "12054"), ("bad_events", "246"), ("estimated", "false")]
    assert (row["good_seconds"], row["bad_seconds"], row["budget_seconds"]) == ("", "", "")
    for form, events in (("table", "12,054"), ("markdown", "12,054"), ("html", "of 12,300")):
        text = run(*span, f"--format={form}").stdout
        for words in ("spent", "98%", "246", events):
            assert words in text, form


def test_the_days_add_up_to_the_window(server):
    days = target_of(server, "spent")["days"]
    assert tuple(sum(day[field] or 0 for day in days)
                 for field in ("good_events", "bad_events")) == EVENTS["spent"]
    assert {day["availability"] for day in days} == {None, 0.98}


def test_a_services_probes_and_requests_are_side_by_side_by_label(run, server):
    assert set(listed(server, label="service=shop")) == {"fine", "probed"}
    rows = json.loads(run("report", "--window", "--label=service=shop", "--format=json").stdout)
    assert {(row["target"], row["slo"]) for row in rows["slos"]} == {
        ("fine", "requests"), ("probed", "availability")}


def test_the_gate_judges_budgets_pages_and_coverage(run):
    assert "93" in run("gate", "fine", "routes/cart").stdout
    run("gate", "fine", "--min-budget=95%", code=1)
    assert "budget" in run("gate", "spent", code=1).stdout
    assert "paging" in run("gate", "paging", code=1).stdout.removeprefix("paging")
    run("gate", "young", code=3)
    run("gate", "young", "--min-coverage=1%")
    run("gate", "misspelt", "--min-coverage=0%", code=3)


def test_a_name_stands_for_all_its_values(run):
    rows = json.loads(run("report", "--window", "--target=routes", "--format=json").stdout)["slos"]
    assert {row["target"] for row in rows} == {"routes/cart", "routes/search"}
    run("gate", "routes")
    run("gate", "routes", "--min-budget=95%", code=1)


def test_a_value_whose_series_have_ended_holds_up_no_release(rig):
    past = Past()
    past.service("routes", 2000, 1000, 0, handler="cart")
    for series in past.service("routes", 2000, 1, 1, handler="retired"):
        series.samples[:] = [sample for sample in series.samples if sample[0] < past.ago(60)]
    server = Sloprobe(rig, reading(
        past.in_prometheus(rig), request_slo("routes", by=["handler"], labels={"team": "shop"}),
        defaults={"slo": {"objective": 99, "window": "2d"}}))
    wait_until_filled(server, "routes/cart", "routes/retired")
    server.restart()  # So that all of it is in the store.
    wait_until_filled(server, "routes/cart", "routes/retired")
    for place in ([], [f"--server={server.url}"]):
        run = Store(rig, folder=server.folder).run
        for choice in ("routes", "--label=team=shop"):
            said = run("gate", choice, *place).stdout
            assert "routes/cart" in said and "retired" not in said
        run("gate", "routes/retired", *place, code=1)


def test_suggest_gives_the_strictest_objective_that_held(run):
    answer = json.loads(run("suggest", "fine", "--format=json").stdout)
    for each in answer["objectives"]:
        assert each["held"] == (each["objective"] <= 0.9993), each
    assert yaml.safe_load(answer["yaml"])["slo"]["objective"] == 99.9
    assert "latency" not in answer["yaml"]


def test_badges_show_the_requests(server):
    def words(path):
        reply = server.get(path)
        assert reply.status == 200, reply.text
        return " ".join(xml.etree.ElementTree.fromstring(reply.text).itertext())
    assert "requests 2d" in words("/badge/fine.svg") and "99.93" in words("/badge/fine.svg")
    assert "missed" in words("/badge/spent.svg")
    assert "90% left" in words("/badge/routes/cart.svg?show=budget")
    assert "no data" in words("/badge/misspelt.svg")
