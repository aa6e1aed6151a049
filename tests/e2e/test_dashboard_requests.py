"""Request SLOs on the dashboards."""

import time

import pytest

from rig.dashboards import Viewer, slo_as_seen
from rig.mocks import HttpMock
from rig.recorded import Recording
from rig.request_figures import reading
from rig.request_past import Past, request_slo, wait_until_filled
from rig.servers import Prometheus, scrape_job
from rig.sloprobe import Sloprobe

SHOP = {"service": "shop"}

# The bad requests of each replica, scrape by scrape, and how many came in the last five minutes.
COUNTERS = {
    "steady": ([[3] * 10 + [5] * 20 + [1505] * 11], "1,500"),
    "replicas that count at different scrapes": ([[5] * 30 + [9] * 11, [0] * 31 + [4] * 10], "4"),
    "restarted": ([[70] * 25 + [72] * 5 + [0] * 5 + [3] * 6], "5"),
    "begun in the range": ([[0] * 5 + [6] * 5], "6")}


@pytest.fixture(scope="module")
def scene(module_rig):
    """A probe and the failing requests of one service, sound requests, and a mistyped selector."""
    past = Past()
    past.service("cart", 20, 80, 20)
    past.service("search", 20, 1000, 1)
    server = Sloprobe(module_rig, reading(
        past.in_prometheus(module_rig), request_slo("cart", labels=SHOP), request_slo("search"),
        request_slo("mistyped"),
        targets=[{"name": "front", "url": HttpMock(module_rig).url, "interval": "1s",
                  "labels": SHOP}]))
    wait_until_filled(server, "cart", "search")
    prometheus = Prometheus(module_rig, [scrape_job(server)])
    prometheus.wait_for_rows("count_over_time(sloprobe_target_up[1m]) > 2")
    prometheus.wait_for_rows("sloprobe_slo_read_problem")
    prometheus.wait_for_rows('sloprobe_slo_alert{severity="page"} == 1')
    return prometheus, time.time()


@pytest.fixture
def view(scene):
    prometheus, at = scene
    return lambda name, **chosen: Viewer(prometheus, f"sloprobe-{name}", at=at, **chosen)


def texts(viewer, title, *headings):
    return [tuple(cell.text for cell in row) for row in viewer.rows(title, "Target", *headings)]


def texts_by_name(viewer, title):
    return {name: seen.text for name, seen in viewer.values(title).items()}


def test_the_fleet_counts_them_apart_from_probed_targets(view):
    fleet = view("fleet")
    counts = {"Targets": "1", "Down": "0", "Unknown": "0", "Pages": "1", "Budgets exhausted": "1",
              "Request SLOs": "3", "Request SLOs unknown": "1"}
    assert {title: fleet.value(title).text for title in counts} == counts
    assert texts(fleet, "Down or paging now", "State", "Cause") == [("cart", "Paging", "requests")]
    unread, *read = texts(fleet, "Requests", "Counting", "Problem", "All, SLO window",
                          "Bad, SLO window")
    assert unread[:3] == ("mistyped", "Not read", "no_series")
    assert sorted(read) == [("cart", "Exact", "–", "2,000", "400"),
                            ("search", "Exact", "–", "20,020", "20")]


def test_a_label_puts_a_services_probes_beside_its_requests(view):
    assert texts(view("fleet", labels=SHOP), "SLOs, worst budget first", "SLO", "Achieved") == [
        ("cart", "requests", "80%"), ("front", "availability", "100%")]


def test_a_request_slos_own_dashboard(scene, view):
    search = view("target", target="search")
    assert search.value("State") == search.value("Up and down") == ("Up", "green")
    assert texts_by_name(search, "Requests, SLO window") == {"good": "20,000", "bad": "20"}
    assert texts_by_name(search, "Requests, time range") == {"good": "0", "bad": "0"}
    seen = slo_as_seen(scene[0], "sloprobe-target", "search", "requests", at=scene[1])
    assert (seen["achieved"], seen["budget_left"], seen["window"]) == ("99.9%", "90%", "1d")

    mistyped = view("target", target="mistyped")
    assert mistyped.value("State") == ("Unknown", "gray")
    assert mistyped.values("Counting") == {"no_series": ("Not read", "orange")}


def test_its_own_dashboard_shows_the_reading_of_prometheus(view):
    itself = view("self")
    assert itself.values("Queries to Prometheus").keys() == {"success", "failure"}
    [(name, unread)] = texts_by_name(itself, "Request SLOs not read").items()
    assert name.startswith("no_series ") and unread == "1"
    assert texts_by_name(itself, "SLO files") == {"invalid files": "0", "skipped SLOs": "0"}


def test_requests_in_the_time_range_are_exact_and_a_raw_ratio_has_none(rig):
    recording = Recording()

    def add(target, replicas, counted=True):
        for instance, counts in enumerate(replicas):
            own = {"job": "j", "instance": str(instance), "target": target}
            slo = own | {"slo": "requests"}
            recording.add("sloprobe_target_info", 1, source="prometheus", **own)
            recording.add("sloprobe_slo_estimated", int(not counted), **slo)
            recording.add("sloprobe_slo_events_total", counts, verdict="bad", **slo)
            if counted:
                recording.add("sloprobe_slo_window_events", 1, verdict="bad", **slo)

    for name, (replicas, _) in COUNTERS.items():
        add(name, replicas)
    add("ratio", COUNTERS["steady"][0], counted=False)
    prometheus = recording.serve(rig)

    def view(uid, **chosen):
        return Viewer(prometheus, uid, at=recording.end, __range="5m", __interval="15s", **chosen)

    assert set(texts(view("sloprobe-fleet"), "Requests", "Counting", "Bad, time range")) == {
        ("ratio", "Estimated", "No data"),
        *((name, "Exact", count) for name, (_, count) in COUNTERS.items())}
    assert texts_by_name(view("sloprobe-target", target="steady"), "Requests") == {"bad": "5 ops/s"}
    assert view("sloprobe-target", target="ratio").values("Requests") == {}
