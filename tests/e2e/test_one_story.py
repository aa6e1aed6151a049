"""Every view gives the same figures for one SLO at one moment, and they are the true ones."""

import collections
import csv
import datetime
import math
import re
import time
import zoneinfo
from fractions import Fraction

import pytest

from rig.dashboards import slo_as_seen
from rig.mocks import HttpMock
from rig.page import minutes, row, target_page
from rig.process import wait_for
from rig.servers import Prometheus, scrape_job
from rig.sloprobe import Sloprobe
from rig.store import DAY, Store, rfc3339

HOUR = 3600
NOW = int(time.time()) // 60 * 60
MAINTENANCE = (NOW - 4 * HOUR, NOW - 4 * HOUR + 600)

Story = collections.namedtuple("Story", "achieved budget_left coverage window missed")


def month_in(zone):
    first = datetime.datetime.fromtimestamp(NOW, zoneinfo.ZoneInfo(zone)).replace(
        day=1, hour=0, minute=0)
    return first.timestamp(), (first + datetime.timedelta(days=32)).replace(day=1).timestamp()


# One whose month holds the last hours, and does not end during the test.
ZONE = next(zone for zone in ("Asia/Kolkata", "America/Los_Angeles")
            if month_in(zone)[0] + 6 * HOUR < NOW < month_in(zone)[1] - HOUR)
POLICIES = {
    "rolling": {"latency": {"threshold": "250ms", "objective": 99.5}},
    "weekly": {"window": "7d", "objective": 99.9995},
    "monthly": {"window": "month", "timezone": ZONE, "objective": 99.95},
    "young": {},
}
WINDOWS = {"rolling": (NOW - 30 * DAY, NOW), "weekly": (NOW - 7 * DAY, NOW),
           "monthly": month_in(ZONE)}
SLOS = [(name, "availability") for name in POLICIES] + [("rolling", "latency")]


def past_of(name):
    """The gaps take in the start of each rolling window, so that no probe leaves one meanwhile."""
    return minutes(name, NOW - 33 * DAY, NOW - 600,
                   down=[(NOW - 32 * DAY, HOUR), (NOW - 12 * DAY, 420), (MAINTENANCE[0], 1500),
                         (NOW - 2 * HOUR, 660)],
                   slow=[(NOW - 3 * DAY, 2 * HOUR + 60)],
                   gaps=[(NOW - 30 * DAY - HOUR, 3 * HOUR), (NOW - 7 * DAY - HOUR, 11 * HOUR)])


@pytest.fixture(scope="module")
def server(module_rig):
    """A probe that cannot read its token gives no verdict, so the figures then stand still."""
    url, token = HttpMock(module_rig).url, module_rig.write("token", "secret")
    store = Store(module_rig, {
        "modules": {name: {"prober": "http", "http": {"bearer_token_file": str(path)}}
                    for name, path in (("young", token), ("past", token.with_name("none")))},
        "maintenance": [
            {"reason": "move", "from": rfc3339(MAINTENANCE[0]), "to": rfc3339(MAINTENANCE[1])}],
        "targets": [{"name": name, "url": url, "interval": "1s", "slo": slo,
                     "module": "past" if name in WINDOWS else "young"}
                    for name, slo in POLICIES.items()]})
    store.import_timed([probe for name in WINDOWS for probe in past_of(name)])
    started = Sloprobe(module_rig, cwd=store.folder)
    started.store = store
    started.wait_for_probes("young", "success", 2)
    token.unlink()
    started.wait_for_probes("young", "unknown")
    good = started.metrics().sum("sloprobe_probes_total", target="young", result="success")
    wait_for(lambda: store.good_and_bad_seconds(NOW - HOUR, "now")["young"] == (good, 0), "a write")
    return started


@pytest.fixture(scope="module")
def prometheus(module_rig, server):
    started = Prometheus(module_rig, [scrape_job(server)])
    started.wait_for_rows("sloprobe_slo_window_info")
    return started


def report_command(server, *flags):
    return server.store.run("report", "--window", *flags).stdout


def percent(ratio, decimals):
    steps = math.floor(Fraction(repr(ratio)) * 100 * 10**decimals)
    return f"{steps / 10**decimals:.{decimals}f}".rstrip("0").rstrip(".") + "%"


def story_of(availability, budget_remaining, coverage, objective, window):
    decimals = max(3, len(repr(objective)) - len("0.99"))
    return Story(percent(availability, decimals), percent(budget_remaining, 1),
                 percent(coverage, 1), window, availability < objective)


def exported(server, name, slo):
    metrics, labels = server.metrics("sloprobe_slo_"), {"target": name, "slo": slo}
    return [metrics.value(f"sloprobe_slo_{figure}_ratio", **labels) for figure in
            ("availability", "error_budget_remaining", "coverage", "objective")] + [
        metrics.all("sloprobe_slo_window_info", **labels)[0].labels["window"]]


def figures_in(rows, slo, zone=None):
    """Of the API, or of a report for programs."""
    [found] = [each for each in rows if each["slo"] == slo]
    window = found["window"]
    return [float(found[key]) for key in ("availability", "budget_remaining", "coverage",
                                          "objective")] + [
        window if window[0].isdigit() else f"{window} ({zone or found['timezone']})"]


def for_programs(server, name, slo):
    detail = server.get("/api/v1/target", {"name": name}).json()
    [listed] = server.get("/api/v1/targets", {"name": name}).json()["targets"]
    report = server.get("/api/v1/report", {"window": "true", "target": name}).json()
    table = report_command(server, f"--target={name}", "--format=csv").splitlines()
    return {"detail": figures_in(detail["slos"], slo, detail["timezone"]),
            "list": figures_in(listed["slos"], slo, listed["timezone"]),
            "report": figures_in(report["slos"], slo),
            "command": figures_in(csv.DictReader(table), slo)}


def signed(budget):
    number, word = budget.split()
    return f"-{number}" if word == "over" else number


def window_in(text):
    return re.search(r"\b\d+d\b|month \(.*?\)", text)[0]


def on_the_page(browser, server, name, slo):
    index = ("availability", "latency").index(slo)
    browser.open(server.url)
    browser.wait_for_text(row(name), name)
    line = {part: browser.texts(f"{row(name)} .slo {part}")[index]
            for part in (".achieved", ".left", ".scope")}
    browser.open(target_page(server, name))
    browser.wait_for_text(".figures", "Achieved")
    achieved, budget, coverage = browser.texts(".figures strong")[3 * index:3 * index + 3]
    title = browser.texts(".card:has(.figures) > h2")[index]
    card = Story(achieved, signed(budget), coverage, window_in(title),
                 "below" in browser.texts(".figures")[index])

    browser.driver.get(browser.find(".actions a[href*='api/v1/report']").get_attribute("href"))
    [position] = [i for i, text in enumerate(browser.texts("article h3")) if slo in text.lower()]
    sent = Story(*browser.texts("article dd b")[4 * position:4 * position + 3],
                 window_in(browser.texts("article .facts")[position]),
                 browser.texts("article .tag")[position] == "Missed")
    return {"card": card, "its report": sent, "row": card._replace(
        achieved=line[".achieved"], budget_left=signed(line[".left"]),
        window=window_in(line[".scope"]))}


def on_the_dashboards(prometheus, name, slo):
    def read(uid):
        seen = slo_as_seen(prometheus, uid, name, slo)
        return Story(*(seen[figure].replace(".0%", "%") for figure in Story._fields[:4]),
                     seen["result"] == "Missed")
    return {uid: read(uid) for uid in ("sloprobe-fleet", "sloprobe-target")}


def in_plain_text(server, name, slo, told):
    """A badge and a table give coverage only where it is thin. The rest is taken from `told`."""
    def coverage(text, pattern):
        found = re.search(pattern, text)
        assert bool(found) == (float(told.coverage[:-1]) < 95), text
        return found[1] if found else told.coverage

    def badge(show):
        svg = server.get(f"/badge/{name}.svg", {"show": show}).text
        return re.search("<title>(.*): (.*)</title>", svg).groups()
    label, value = badge(slo)
    budget = badge("budget")[1].split()[0] if slo == "availability" else told.budget_left
    markdown = report_command(server, f"--target={name}", "--format=markdown").splitlines()
    headings, *rows = ([cell.strip() for cell in line.split("|")]
                       for line in markdown if line.startswith("|"))
    cells = dict(zip(headings, next(cells for cells in rows if cells[2] == slo)))
    return {"badge": Story(value.split(",")[0], budget, coverage(value, r"(\S+) coverage"),
                           window_in(label), "missed" in value),
            "table": Story(cells["Achieved"], cells["Left"],
                           coverage(cells.get("Note", ""), r"coverage: ([\d.]+%)"),
                           cells["Window"], cells["Result"] == "MISSED")}


@pytest.mark.parametrize("name, slo", SLOS)
def test_all_views_agree(server, prometheus, browser, name, slo):
    def read_all():
        """Nothing if time moved a last digit meanwhile, as it does that of a month's coverage."""
        before = exported(server, name, slo)
        told, since = story_of(*before), time.time()
        prometheus.wait_for_rows(f"timestamp(sloprobe_build_info) > {since}")
        programs = for_programs(server, name, slo)
        people = {**on_the_page(browser, server, name, slo),
                  **on_the_dashboards(prometheus, name, slo),
                  **in_plain_text(server, name, slo, told)}
        after = exported(server, name, slo)
        return story_of(*after) == told and (before, after, programs, people)
    before, after, programs, people = wait_for(read_all, "a moment's figures", 120)

    for view, figures in programs.items():
        assert after[2] <= figures[2] <= before[2], view
        assert figures[:2] + figures[3:] == before[:2] + before[3:], view
    assert people == dict.fromkeys(people, story_of(*before))


@pytest.mark.parametrize("name, slo", [each for each in SLOS if each[0] in WINDOWS])
def test_the_figures_are_those_of_the_probes(server, name, slo):
    start, end = WINDOWS[name]
    verdicts = [success and (slo == "availability" or seconds <= 0.25)
                for moment, _, success, seconds in past_of(name)
                if moment >= start and not MAINTENANCE[0] <= moment < MAINTENANCE[1]]
    availability, budget_remaining, _, objective, _ = exported(server, name, slo)
    assert availability == sum(verdicts) / len(verdicts) < 1
    assert budget_remaining == pytest.approx(
        1 - 60 * verdicts.count(False) / ((1 - objective) * (end - start)))
