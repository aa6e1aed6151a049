"""The report to send, as Chromium shows and prints it; and what every format can be asked for."""

import base64
import csv
import json
import re
import time
import urllib.parse

import pytest

from rig.mocks import HttpMock
from rig.page import HOSTILE, minutes
from rig.sloprobe import Sloprobe
from rig.store import DAY, Store, rfc3339

HOUR = 3600
FIRST = 1761955200  # 2025-11-01, in UTC.
NOVEMBER = "--month=2025-11"
FORMATS = ["table", "markdown", "html", "csv", "json"]


def configured(name, team=None, **slo):
    return {"name": name, "url": "127.0.0.1:1", "labels": {"team": team} if team else {},
            "slo": slo}


@pytest.fixture(scope="module")
def store(module_rig):
    made = Store(module_rig, {"targets": [
        configured("checkout", "shop", latency={"threshold": "1250ms", "objective": 99}),
        configured("search", "shop", timezone="Asia/Tokyo"),
        configured("mail", "office"), configured("new")], "maintenance": [
        {"reason": "database move", "targets": ["search"], "from": rfc3339(FIRST + 9 * DAY),
         "to": rfc3339(FIRST + 9 * DAY + HOUR)},
        {"reason": "backup", "targets": ["mail"], "at": "03:00", "for": "10m",
         "since": "2025-01-01", "weekdays": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]}]})
    start, end = FIRST - DAY, FIRST + 31 * DAY
    made.import_timed([
        *minutes("checkout", start, end, down=[(FIRST + 2 * DAY + HOUR, 26 * HOUR + 55 * 60)]),
        *minutes("search", start, end, down=[(FIRST - 2 * HOUR, 300), (FIRST + 9 * DAY, 600)]),
        *minutes("mail", start, end, gaps=[(FIRST + 4 * DAY, 4 * DAY + 11 * HOUR)])],
        "--storage.retention=36500d")
    return made


def open_report(browser, store, *flags):
    path = store.folder / f"report{len(list(store.folder.glob('*.html')))}.html"
    path.write_text(store.run("report", "--format=html", *flags).stdout)
    browser.open(path.as_uri())


def rows(browser, selector):
    return browser.evaluate(f"""[...document.querySelectorAll('{selector} tbody tr')]
        .map((row) => [...row.cells].map((cell) => cell.innerText))""")


def test_a_manager_reads_results_then_outages_and_maintenance(browser, store):
    open_report(browser, store, NOVEMBER, "--group-by=team")
    assert browser.texts(".period, .headline") == [
        "November 2025 (UTC)", "2 of 4 SLOs with data were missed."]
    assert browser.texts("h2") == ["Summary", "team: office", "team: shop", "No team", "Outages",
                                   "Maintenance", "How to read this"]
    assert rows(browser, ".groups") == [
        ["team: office", "0", "1", "0"], ["team: shop", "2", "1", "0"], ["No team", "0", "0", "1"]]
    assert rows(browser, "#summary .results") == [
        ["checkout", "Availability", "MISSED", "96.261%", "99.9%", "-3638.5%", "100%"],
        ["checkout", "Latency within 1.25 s", "MISSED", "96.261%", "99%", "-273.9%", "100%"]]
    assert browser.texts(".caveat")[0].startswith("1 SLO was checked for less than 95%")
    assert browser.texts("#slo1 figcaption") == [
        "Error budget left", "Days in UTC: missed on 2 of 30"]
    assert re.fullmatch(r"(4[89]|5[012]) ms", browser.texts("#slo1 dd b")[3])
    assert rows(browser, "#outages") == [
        ["checkout", "2025-11-03 01:00:00\nto 2025-11-04 03:55:00", "1d 2h 55m",
         "1d 2h 55m\n3738.5% of budget", "Not recorded"],
        ["search", "2025-11-10 00:00:00\nto 2025-11-10 00:10:00", "10m", "None: excused",
         "Not recorded"]]
    assert [(reason, length, who) for reason, _, length, who in rows(browser, "#maintenance")] == [
        ("backup", "5h\nin 30 windows", "mail"), ("database move", "1h", "search")]


def test_the_burn_down_breaks_where_nothing_is_known(browser, store):
    open_report(browser, store, NOVEMBER, "--target=mail")
    assert browser.find("article .line").get_attribute("d").count("M") == 2
    assert [browser.find(f"article .{kind}").get_attribute("d").count("M")
            for kind in ("clean", "blank", "partly")] == [26, 4, 1]


def test_it_prints_on_a4_and_needs_no_script_or_other_file(browser, store):
    open_report(browser, store, NOVEMBER)
    assert not browser.texts("script, [src], [href]:not([href^='#'], [href='data:,'])")
    printed = browser.driver.execute_cdp_cmd("Page.printToPDF", {"preferCSSPageSize": True})
    sizes = re.findall(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", base64.b64decode(printed["data"]))
    assert {(round(float(width)), round(float(height))) for width, height in sizes} == {(595, 842)}
    for width, media in ((688, "print"), (360, "screen")):  # A4 less its margins, and a phone.
        browser.emulate(width=width)
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        assert browser.evaluate("Math.max(...[...document.querySelectorAll('td')]"
                                ".map((cell) => cell.getBoundingClientRect().right))") <= width


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_takes_each_slos_zone_a_label_and_groups(store, form):
    text = store.run("report", NOVEMBER, "--timezone=slo", "--label=team=shop", "--group-by=team",
                     f"--format={form}").stdout
    assert "mail" not in text and "Asia/Tokyo" in text
    if form in ("csv", "json"):
        slos = json.loads(text)["slos"] if form == "json" else csv.DictReader(text.splitlines())
        [search] = [slo for slo in slos if slo["target"] == "search"]
        assert (search["from"], float(search["bad_seconds"]), search["group"]) == (
            "2025-10-31T15:00:00Z", 300, "shop")
    else:
        assert "team: shop" in text and "2025-11-01 07:00:00 JST" in text


@pytest.fixture(scope="module")
def server(module_rig):
    failing = HttpMock(module_rig, lambda request: 503)
    now = int(time.time())
    started = Sloprobe(module_rig, {"defaults": {"interval": "200ms"}, "targets": [
        {"name": HOSTILE, "url": failing.url, "labels": {"team": "=" + HOSTILE}},
        {"name": "fine", "url": HttpMock(module_rig).url}], "maintenance": [
        {"reason": HOSTILE, "targets": ["fine"], "from": rfc3339(now), "to": rfc3339(now + DAY)}]})
    started.wait_for_probes(HOSTILE, "failure", 3)
    return started


def test_users_text_stays_text(browser, server):
    query = {"window": "true", "group_by": "team"}
    browser.open(f"{server.url}/api/v1/report?format=html&{urllib.parse.urlencode(query)}")
    assert not browser.texts("img")
    assert f"team: ={HOSTILE}" in browser.texts("h2")
    assert rows(browser, "#outages")[0][0] == rows(browser, "#maintenance")[0][0] == HOSTILE
    assert rows(browser, "#outages")[0][4].startswith("Error status\n")
    table = server.get("/api/v1/report", query | {"format": "csv"}).text
    assert next(csv.DictReader(table.splitlines()))["group"] == f"'={HOSTILE}"
    markdown = server.get("/api/v1/report", query | {"format": "markdown", "target": HOSTILE}).text
    assert markdown.count(r"\<img") == markdown.count("<img") >= 4

    reply = server.get("/api/v1/report", {"month": "last", "target": HOSTILE, "download": "true"})
    stem = "slo-report-img-src-x-onerror-alert-1-2F-"
    assert re.fullmatch(rf"""attachment; filename="{stem}__-[\d-]{{7}}\.json"; """
                        rf"""filename\*=UTF-8''{stem}%C3%A9-[\d-]{{7}}\.json""",
                        reply.headers["Content-Disposition"])


def test_the_lists_filter_chooses_targets(server):
    def targets(**query):
        return [slo["target"] for slo in
                server.get("/api/v1/report", {"window": "true", **query}).json()["slos"]]
    assert targets(state="down") == targets(search="É") == [HOSTILE]
    assert targets(search="nothing") == []


@pytest.mark.parametrize("query, field, words", [
    ({"month": "2025-13"}, "month", "not a month"),
    ({"timezone": "Berlin"}, "timezone", "not a time zone"),
    ({"label": "team"}, "label", "NAME=VALUE"),
    ({"label": "taem=shop"}, "label", 'did you mean "team"'),
    ({"label": "team=shopp"}, "label", 'team is "shopp"'),
    ({"month": "2150-01"}, "month", "2150-01 has not come yet"),
    ({"group-by": "owner"}, "group_by", 'no target has the label "owner"'),
    ({"format": "pdf"}, "format", "pdf"),
    ({"window": "true", "month": "last"}, "window", "no month"),
])
def test_a_mistake_names_its_field(server, store, query, field, words):
    for only_check in ("true", "false"):
        reply = server.get("/api/v1/report", query | {"check": only_check})
        assert (reply.status, reply.headers["Sloprobe-Error"]) == (400, field)
        assert words in reply.text
    flags = ["--window" if name == "window" else f"--{name}={value}"
             for name, value in query.items()]
    done = store.run("report", *flags, code=2)
    assert words in done.stderr and not done.stdout
