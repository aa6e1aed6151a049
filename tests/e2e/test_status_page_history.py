"""How the status page shows the past: slowness, windows, and how little of it is known."""

import re
import time

import pytest

from rig.mocks import HttpMock, TcpMock, stall
from rig.page import cards, minutes, row, start_with_history, table, target_page
from rig.servers import Nginx
from rig.store import DAY

HOUR = 3600
NOW = int(time.time())
TODAY = NOW // DAY * DAY


def answer_slowly(request):
    time.sleep(0.3)
    return 200


@pytest.fixture(scope="module")
def server(module_rig):
    good = Nginx(module_rig).url
    latency = {"latency": {"threshold": "250ms", "objective": 99}}
    config = {"defaults": {"interval": "2s"}, "targets": [
        {"name": "gap", "url": good},
        {"name": "monthly", "url": good, "slo": {"window": "month", "timezone": "Europe/Berlin"}},
        {"name": "never", "url": f"http://{TcpMock(module_rig, stall).address}",
         "interval": "1d", "timeout": "1h"},
        {"name": "slow", "url": HttpMock(module_rig, answer_slowly).url, "slo": latency},
        {"name": "weekly", "url": good, "slo": {"window": "7d"}},
        {"name": "young", "url": good}]}
    start = TODAY - 31 * DAY
    started = start_with_history(module_rig, config, [
        *minutes("gap", start, NOW - 60, gaps=[(TODAY - 5 * DAY + HOUR, 11 * HOUR)]),
        *minutes("slow", start, NOW - 60, down=[(TODAY - 3 * DAY, HOUR)], slow=[
            (TODAY - 20 * DAY + HOUR, 10 * HOUR), (TODAY - 4 * DAY + HOUR, 3 * HOUR)]),
        *minutes("young", NOW - 180, NOW - 60)])
    started.wait_for_probes("slow", "success", 2)
    return started


def days_with(browser, within, mark):
    """Counts the days from today, which is 0. The test may have begun yesterday."""
    found = browser.evaluate(f"""[...document.querySelectorAll('{within} .strip .day')].reverse()
        .flatMap((day, index) => day.matches('{mark}') ? [index] : [])""")
    return [index - (int(time.time()) - TODAY) // DAY for index in found]


def test_slow_days_are_marked_in_the_list_and_a_day_of_failures_is_not_one(server, browser):
    browser.open(server.url)
    assert [day for day in days_with(browser, row("slow"), ".slow") if day > 0] == [4, 20]
    assert days_with(browser, row("slow"), ".bad") == [3]
    assert not {4, 20} & set(days_with(browser, row("slow"), ".good"))
    assert "Slow: " in browser.find(f"{row('slow')} .strip").get_attribute("aria-label")
    assert browser.evaluate(
        "getComputedStyle(document.querySelector('.strip .slow'), '::after').content") != "none"


def test_a_targets_page_has_percentiles_and_marks_slow_spells_and_probes(server, browser):
    browser.open(target_page(server, "slow"))
    periods = {name: [float(cell.removesuffix(" ms")) for cell in cells]
               for name, *cells in table(browser, "Latency of successful probes")}
    assert list(periods) == ["Last 24h", "Last 7d", "Last 30d"]
    assert periods["Last 24h"][0] == pytest.approx(50, rel=0.06)
    assert periods["Last 7d"] == periods["Last 30d"] == pytest.approx([50, 50, 800], rel=0.06)

    assert [cells[2:] for cells in table(browser, "Slow spells")[-2:]] == [
        ["3h", "3h, or 41.7% of the 30d latency budget"],
        ["10h", "10h, or 138.9% of the 30d latency budget"]]
    assert "100%800 ms10h slow" in re.sub(r"[78]\d\d ms", "800 ms", cards(browser)["Last 30 days"])
    caption, dots = browser.evaluate("""[...document.querySelectorAll('[data-key="Recent probes"]')]
        .flatMap((card) => [card.lastChild.textContent, card.querySelectorAll('.dot').length])""")
    assert caption.startswith(f"Of the last {dots} probes, none failed, {dots} took over 250ms.")


def test_a_young_target_is_not_green_and_says_how_little_is_known(server, browser):
    browser.open(server.url)
    assert re.fullmatch(r"Only \dm( \d+s)? known: 0% coverage",
                        *browser.texts(f"{row('young')} .coverage"))
    assert browser.texts(f"{row('young')} strong.unsure") == ["100%", "100% left"]
    assert not browser.texts(f"{row('young')} .budget.ample")
    assert browser.texts(f"{row('gap')} .budget.ample")

    browser.open(target_page(server, "young"))
    assert browser.texts(".figures .unsure") == ["100%", "100% left"]
    assert browser.evaluate("document.querySelector('.line').getBBox().width") < 2
    assert re.search(r"Measured on only [12] of 30 days", browser.texts("main")[0])


def test_a_target_that_was_never_probed_has_no_figure_and_no_line(server, browser):
    browser.open(server.url)
    assert browser.texts(f"{row('never')} .slo strong") == ["No data", "No data"]
    assert browser.texts(f"{row('never')} .trouble strong") == ["No verdict yet."]
    assert len(days_with(browser, row("never"), ".blank")) == 30

    browser.open(target_page(server, "never"))
    assert browser.texts(".figures strong") == ["No data", "No data", "0%"]
    assert browser.texts(".line") == []


def test_a_gap_makes_its_day_partly_unknown_and_breaks_the_burn_down(server, browser):
    browser.open(server.url)
    assert [day for day in days_with(browser, row("gap"), ".partial") if day > 0] == [5]
    assert browser.find(f"{row('gap')} .partial").get_attribute("title").endswith(
        "(UTC): 100%, 11h unknown")
    browser.open(target_page(server, "gap"))
    assert (len(browser.texts(".line")), len(browser.texts(".gap"))) == (2, 1)


@pytest.mark.parametrize("width", [1280, 360])
def test_each_figure_names_its_window_and_zone(server, browser, width):
    browser.emulate(width=width)
    browser.open(server.url)
    for name, window, zone in [("gap", "last 30d", "UTC"), ("weekly", "last 7d", "UTC"),
                               ("monthly", "this month (Europe/Berlin)", "Europe/Berlin")]:
        visible = browser.find(row(name)).text
        assert f"Availability, {window}" in visible and f"today ({zone})" in visible
    browser.open(target_page(server, "monthly"))
    assert "Availability, this month (Europe/Berlin)" in cards(browser)
    assert re.fullmatch(r"\w+ 1, 00:00 GMT\+[12]", browser.find(".chart .ends span").text)


@pytest.mark.parametrize("call, texts", [
    ("(ratio) => achieved(ratio, 0.999)", {
        1: "100%", 1 - 1e-12: "99.999%", 0.999: "99.9%", 0.57: "57%", 2 / 3: "66.666%", 0: "0%"}),
    ("(ratio) => achieved(ratio, 0.999995)", {0.99999567: "99.9995%"}),
    ("percent", {-0.0731: "-7.4%", -1e-12: "-0.1%", -0.07: "-7%", 0.1299: "12.9%", 0: "0%"}),
    ("spent", {0.0731: "7.4%", 0.07: "7%", 0: "0%"}),
    ("duration", {0: "0s", 0.25: "250ms", 59.6: "59s", 3599: "59m 59s", 3659: "1h",
                  96959: "1d 2h 55m", 86700: "1d 5m"}),
    ("latency", {0.00123: "1.2 ms", 0.0884: "88 ms", 0.4054: "405 ms", 0.9996: "1 s",
                 12.34: "12 s"})])
def test_the_rounding(server, browser, call, texts):
    browser.open(server.url)
    assert browser.evaluate(f"""import("./static/format.js").then(
        ({{ achieved, percent, spent, duration, latency }}) =>
            {list(texts)}.map((value) => ({call})(value)))""") == list(texts.values())
