"""A journey's page shows which step fails and which is slow."""

import itertools
import time

import pytest

from rig.mocks import HttpMock
from rig.page import HOSTILE, cards, hurry, row, table, target_page
from rig.process import wait_for
from rig.sloprobe import Sloprobe

STEPS = [{"name": "login", "url": "/login", "capture": {"token": {"header": "Token"}}},
         {"name": "search", "url": "/search?token=${token}"},
         {"name": "pay", "url": "/pay"},
         {"name": "logout", "url": "/logout", "always": True}]
TOKEN = "t0ps3cret-of-the-shop"


def start_shop(rig, delays=None, broken=(), steps=STEPS):
    """The shop's steps take their `delays` in turn, and those in `broken` fail."""
    turns = {step: itertools.cycle(seconds) for step, seconds in (delays or {}).items()}

    def answer(request):
        step = request.path[1:].partition("?")[0]
        time.sleep(next(turns[step]) if step in turns else 0)
        return 503 if step in broken else 200, {"Token": TOKEN}, b""

    url = HttpMock(rig, answer).url
    return Sloprobe(rig, {"defaults": {"interval": "1s", "failure_threshold": 1}, "targets": [
        {"name": "shop", "url": url, "journey": {"steps": steps}}, {"name": "plain", "url": url}]})


def wait_for_step(server, name, condition):
    def steps():
        return server.get("/api/v1/target", {"name": "shop"}).json()["steps"]
    wait_for(lambda: any(step["name"] == name and condition(step) for step in steps()),
             f"the step {name}")


def test_the_slowest_step_is_named_and_clean_up_takes_no_share(rig, browser):
    server = start_shop(rig, {"search": [0.2], "logout": [0.3]})
    wait_for_step(server, "logout", lambda step: step["passes"] > 0)
    browser.open(target_page(server, "shop"))
    assert browser.texts(".facts span")[1] == "journey of 4 steps every 1s"
    assert cards(browser)["Steps"].startswith("The last run passed. The slowest step is search,")
    names, results, times, means, shares, failures = zip(*table(browser, "Steps"))
    assert names == ("login", "search", "pay", "logout clean-up")
    assert set(results) == {"Passed"} and set(failures) == {"None"}
    assert all(200 <= float(cell.removesuffix(" ms")) < 1000 for cell in (times[1], means[1]))
    assert shares[3] == "–"
    assert 98 <= sum(int(share.removesuffix("%")) for share in shares[:3]) <= 100

    browser.open(target_page(server, "plain"))
    assert "Steps" not in cards(browser)


def test_the_failed_step_has_its_error_and_later_ones_are_skipped(rig, browser):
    server = start_shop(rig, broken={"search"})
    wait_for_step(server, "search", lambda step: step["failures"] > 0)
    browser.open(server.url)
    assert "search: " in browser.texts(f"{row('shop')} .why")[0]

    browser.open(target_page(server, "shop"))
    assert browser.texts("[data-key=Steps] .prose") == ["The last run failed at search."]
    assert browser.texts(".steps .state") == ["Passed", "Failed", "Skipped", "Passed"]
    _, search, pay, _ = table(browser, "Steps")
    failed, runs = search[5].split(" of ")
    assert "503" in search[1] and search[3] == "–" and failed == runs
    assert pay[1:] == ["Skippedan earlier step did not pass", "–", "–", "–", "None"]
    assert TOKEN not in browser.driver.page_source


def test_a_step_that_has_just_become_slow_is_marked(rig, browser):
    # Again and again, since the mark lasts only for that run.
    server = start_shop(rig, {"pay": [0, 0, 0, 0.5]})
    browser.open(target_page(server, "shop"))

    def runs():
        return server.metrics().sum("sloprobe_probes_total", target="shop")

    def marks():
        hurry(browser)
        before = runs()
        wait_for(lambda: runs() > before, "another run")
        return browser.texts(".steps tr:nth-child(3) .short")

    wait_for(lambda: marks() == ["slower than usual"], "the mark")
    wait_for(lambda: marks() == [], "the mark to go")


def test_a_journey_that_has_not_run_calls_no_step_skipped(rig, browser):
    server = start_shop(rig)
    browser.open(target_page(server, "shop"))
    # The first run comes too soon for a reader.
    assert browser.evaluate("""import("./static/steps.js").then(({ stepsCard }) =>
        [...stepsCard({ steps: [{ name: "a", always: false, result: "skipped", error: null,
            duration_seconds: null, mean_seconds: null, failures: 0, passes: 0 }] })
            .querySelectorAll(".prose, td")].map((node) => node.textContent))""") == [
        "No step has run yet.", "a", "Not run yet", "–", "–", "–", "None"]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_steps_name_stays_text_and_fits_a_phone(rig, browser, theme):
    server = start_shop(rig, broken={"pay"}, steps=[{"name": HOSTILE, "url": "/pay"}])
    wait_for_step(server, HOSTILE, lambda step: step["failures"] > 0)
    browser.emulate(width=340, theme=theme)
    browser.open(target_page(server, "shop"))
    assert table(browser, "Steps")[0][0] == HOSTILE and browser.texts("main img") == []
    assert browser.evaluate("document.documentElement.scrollWidth") <= 340
