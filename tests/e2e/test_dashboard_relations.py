"""Journeys, composites and dependencies on the dashboards, from a running process."""

import time

import pytest

from rig.dashboards import Viewer
from rig.mocks import HttpMock
from rig.servers import Prometheus, scrape_job
from rig.sloprobe import Sloprobe


def answer(request):
    if request.path == "/search":
        time.sleep(0.2)
    return 503 if request.path in ("/pay", "/db", "/cart") else 200


@pytest.fixture(scope="module")
def view(module_rig):
    """The journey searches slowly and cannot pay. "db" is down, and with it "cart" and "shop"."""
    # Paying fails from the start, since a graph keeps the earlier times of a step that is skipped.
    site = HttpMock(module_rig, lambda request: 503 if request.path == "/pay" else 200)
    steps = [{"name": name, "url": f"/{name}"} for name in ("login", "search", "pay", "receipt")]
    server = Sloprobe(module_rig, {
        "defaults": {"interval": "1s"},
        "targets": [{"name": "buy", "url": site.url, "journey": {"steps": steps}},
                    {"name": "db", "url": f"{site.url}/db"},
                    {"name": "cart", "url": f"{site.url}/cart", "depends_on": ["db"]},
                    {"name": "help", "url": f"{site.url}/help", "depends_on": ["db"]}],
        "composites": [{"name": "shop", "all_of": ["cart", "help"]},
                       {"name": "anything", "any_of": ["cart", "help", "db"]}]})
    prometheus = Prometheus(module_rig, [scrape_job(server)])
    prometheus.wait_for_rows("sum(sloprobe_target_up) == 5")
    site.answer = answer
    prometheus.wait_for_rows("count(max_over_time(sloprobe_target_up[3s]) == 0) == 4")
    prometheus.wait_for_rows('sloprobe_step_duration_seconds{step="search"} >= 0.2')
    at = time.time()
    return lambda name, **chosen: Viewer(prometheus, f"sloprobe-{name}", at=at, **chosen)


def test_a_journey_shows_which_step_fails_and_which_is_slow(view):
    journey = view("target", target="buy")
    failures = {step: int(seen.text) for step, seen in journey.values("Failures by step").items()}
    assert failures.pop("pay") >= 3
    assert failures == {"login": 0, "search": 0, "receipt": 0}
    times = journey.values("Time by step")
    assert times.keys() == {"login", "search", "pay"}
    assert float(times["search"].text.removesuffix(" ms")) >= 200


def test_a_composite_shows_its_members(view):
    shop = view("target", target="shop")
    assert shop.values("State") == {"members": ("Down", "red")}
    assert shop.values("Members") == {"cart": ("Down", "red"), "help": ("Up", "green")}
    assert {name: seen.text for name, seen in shop.values("Members up and down").items()} == {
        "up": "1", "down": "1"}
    assert shop.value("Result") == ("Missed", "red")


def test_blocked_time_shows_whether_or_not_the_child_fails(view):
    for name, state in {"cart": ("Blocked", "orange"), "help": ("Up", "green")}.items():
        child = view("target", target=name)
        assert child.value("State") == child.value("Up and down") == state
        assert child.values("Blocked time") == {"Dependencies": ("Blocked", "orange")}


def test_the_fleet_counts_composites_apart_and_lists_the_blocked_after_their_cause(view):
    fleet = view("fleet")
    counts = {"Targets": "4", "Down": "3", "Blocked": "1", "Unknown": "0",
              "Composites": "2", "Composites down": "1", "Composites unknown": "0"}
    assert {title: fleet.value(title).text for title in counts} == counts

    def texts(title, *headings):
        return [tuple(cell.text for cell in row) for row in fleet.rows(title, "Target", *headings)]

    *down, last = texts("Down or paging now", "State", "Cause")
    assert sorted(down) == [
        ("buy", "Down", "status"), ("db", "Down", "status"), ("shop", "Down", "members")]
    assert last == ("cart", "Blocked", "status")
    assert texts("Composites and their members", "State", "Members up", "Members down") == [
        ("shop", "Down", "1", "1"), ("anything", "Up", "1", "2")]
    assert len(texts("SLOs, worst budget first")) == 6
