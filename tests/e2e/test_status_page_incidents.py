"""What the status page tells someone who was just paged."""

import re
import time

import pytest

from rig.mocks import HttpMock, TcpMock, stall
from rig.page import HOSTILE, hurry, minutes, row, start_with_history, table, target_page
from rig.process import wait_for
from rig.servers import Nginx
from rig.sloprobe import Sloprobe
from rig.store import DAY, rfc3339

HOUR = 3600
MOMENT = r"\w+ \d+, \d\d:\d\d:\d\d UTC"


def answer_slowly(request):
    time.sleep(0.1)
    return 200


def counts(server):
    return server.get("/api/v1/targets", {"limit": 1, "days": 0}).json()


@pytest.fixture(scope="module")
def paging(module_rig):
    """Four targets are up. One pages for failures that have ended, and one for being slow."""
    flaky, good = HttpMock(module_rig, lambda request: 503), Nginx(module_rig)
    server = Sloprobe(module_rig, {"defaults": {"interval": "1s"}, "targets": [
        {"name": "calm", "url": good.url, "labels": {"team": "data"}},
        {"name": "flaky", "url": flaky.url, "slo": {"objective": 99.999}},
        {"name": "quiet", "url": good.url},
        {"name": "slow", "url": HttpMock(module_rig, answer_slowly).url,
         "slo": {"objective": 90, "latency": {"threshold": "20ms", "objective": 99.999}}}]})
    wait_for(lambda: counts(server)["alerts"]["page"] == 2, "two pages")
    flaky.answer = lambda request: 200
    wait_for(lambda: counts(server)["states"]["up"] == 4, "all to be up")
    return server


def test_pages_show_in_the_headline_the_tab_and_a_filter_while_all_are_up(paging, browser):
    browser.open(paging.url)
    assert browser.texts("h1") == ["2 of 4 targets are paging"]
    assert browser.texts("h1 .icon.paging") and not browser.texts("h1 .icon.up")
    assert browser.driver.title == "2 of 4 targets are paging · sloprobe"
    assert browser.find("#icon").get_attribute("href") == f"{paging.url}/static/alarm.svg"
    assert browser.texts("li.row > .state") == ["Paging", "Paging", "Up", "Up"]
    browser.find(".states [href*='alert=page']").click()
    browser.wait_for_texts(".name", ["flaky", "slow"])


@pytest.mark.parametrize("name, slo, why", [
    ("flaky", "availability", "Probes have been failing: status .*503.*"),
    ("slow", "latency", r"slow Probes have been taking over 20ms\.")])
def test_the_row_and_the_targets_page_say_since_when_why_and_at_what_cost(
        paging, browser, name, slo, why):
    story = (rf"Paging on {slo} for [\dms ]+\. {why}Since {MOMENT}\. "
             rf"Cost from {MOMENT}: [\dms ]+, or [\d.]+% of the 30d (latency )?budget\. ")
    browser.open(paging.url)
    assert re.fullmatch(story, *browser.texts(f"{row(name)} .trouble.paging"))
    browser.open(target_page(paging, name))
    assert re.fullmatch(story, *browser.texts(".notice .trouble.paging"))
    assert browser.driver.title == f"Paging: {name} · sloprobe"


def test_a_filter_does_not_hide_a_page_behind_a_green_headline(paging, browser):
    browser.open(f"{paging.url}/?label=team=data")
    assert browser.texts("h1") == ["1 matching target is up"] and not browser.texts("h1 .icon.up")
    browser.click_link("Outside this filter: 2 paging")
    browser.wait_for_texts("h1", ["2 of 4 targets are paging"])


def test_a_target_that_has_failed_but_is_not_down_yet_is_failing(rig, browser):
    now = int(time.time())
    config = {"targets": [
        {"name": "again", "url": HttpMock(rig, lambda request: 503).url, "interval": "1s",
         "failure_threshold": 100, "slo": {"alerts": {"tiers": []}}},
        {"name": "once", "url": f"http://{TcpMock(rig, stall).address}", "interval": "1h",
         "timeout": "1h"}]}
    server = start_with_history(rig, config, minutes("once", now - 600, now, down=[(now - 60, 60)]))
    server.wait_for_probes("again", "failure")
    browser.open(server.url)
    assert browser.texts("h1") == ["2 of 2 targets are failing"]
    assert browser.texts("li.row > .state") == ["Failing", "Failing"]
    again, once = browser.texts(".trouble")
    assert re.match(r"Failing, \d+ of 100\. status 503", again)
    assert once == "Failing, 1 of 3. The cause was not recorded."


def test_the_cause_of_an_outage_outlives_a_restart_and_stays_text(rig, browser):
    mock = HttpMock(rig, lambda request: (200, {}, "sound"))
    target = {"name": "shop", "url": mock.url, "interval": "1s", "failure_threshold": 1,
              "http": {"fail_if_body_not_matches_regexp": ["<img src=x>"]}}
    server = Sloprobe(rig, {"targets": [target]})
    server.wait_for_probes("shop", "failure")
    server.write_config({"targets": [{**target, "interval": "1d"}]})
    server.restart()
    for url in (server.url, target_page(server, "shop")):
        browser.open(url)
        assert "<img src=x>" in browser.texts(".trouble.down .why")[0]
        assert browser.texts("main img") == []


def test_a_refused_reload_shows_until_one_succeeds(rig, browser):
    config = {"targets": [{"name": "shop", "url": Nginx(rig).url}]}
    server = Sloprobe(rig, config)
    assert server.reload("targets: []\ndefaults: {password:hunter2}").status != 200
    for url in (target_page(server, "shop"), server.url):
        browser.open(url)
        [notice] = browser.texts(".trouble.server")
        assert "reload was refused" in notice and "sloprobe.yml:2" in notice
        assert "hunter2" not in notice
    server.reload(config)
    hurry(browser)
    browser.wait_for_texts(".trouble.server", [])


# Midnight in UTC, ten days ago.
START = (int(time.time()) // DAY - 10) * DAY


def in_tokyo(seconds):
    moment = time.gmtime(seconds + 9 * HOUR)
    return time.strftime(f"%b {moment.tm_mday}, %H:%M:%S GMT+9", moment)


@pytest.fixture(scope="module")
def outages(module_rig):
    now = int(time.time())
    config = {
        "defaults": {"interval": "1s"},
        "targets": [{"name": "past", "url": Nginx(module_rig).url},
                    {"name": "still", "url": HttpMock(module_rig, lambda request: 503).url}],
        "maintenance": [
            {"reason": "nightly", "targets": ["past"], "at": "20:00", "for": "10m",
             "weekdays": ["mon", "tue", "wed", "thu", "fri", "sat", "sun"],
             "since": rfc3339(START + 3 * DAY)},
            {"reason": "database move", "from": rfc3339(START + 2 * DAY),
             "to": rfc3339(START + 2 * DAY + HOUR)},
            {"reason": HOSTILE, "from": rfc3339(START + 40 * DAY),
             "to": rfc3339(START + 40 * DAY + HOUR)}]}
    probes = minutes("past", START, START + 4 * DAY, down=[
        (START + HOUR, 26 * HOUR + 55 * 60), (START + 2 * DAY + 600, 1200),
        (START + 2 * DAY + 50 * 60, 900), (START + 4 * DAY - 300, 300)])
    probes += minutes("still", now - 2 * HOUR, now - 60, down=[(now - HOUR, HOUR)])
    server = start_with_history(module_rig, config, probes)
    server.wait_for_probes("still", "failure")
    return server


def test_an_outage_has_its_start_end_zone_and_cost(outages, browser):
    browser.emulate(zone="Asia/Tokyo")
    browser.open(target_page(outages, "past"))
    cut_off, partly_excused, excused, long = table(browser, "Outages")
    assert long == [in_tokyo(START + HOUR), in_tokyo(START + 27 * HOUR + 55 * 60), "1d 2h 55m",
                    "1d 2h 55m, or 3738.5% of the 30d budget", "Not recorded"]
    assert excused[2:4] == ["20m", "None all excused"]
    assert partly_excused[2:4] == ["15m", "5m, or 11.6% of the 30d budget 10m excused"]
    assert cut_off[1:3] == [f"{in_tokyo(START + 4 * DAY)}last seen down", "at least 5m"]


def test_an_outage_that_goes_on_has_its_cost_in_the_list(outages, browser):
    browser.open(outages.url)
    assert re.fullmatch(
        rf"Down for 1h( \dm)?\. status .*503.*Since {MOMENT}\. Paging since {MOMENT}\. "
        r"Cost so far: (59m[ \ds]*|1h[ \dm]*), or 1[345]\d(\.\d)?% of the 30d budget\. ",
        *browser.texts(f"{row('still')} .trouble"))


def test_time_before_the_window_is_no_share_of_its_budget(rig, browser):
    now = int(time.time())
    target = {"name": "shop", "url": HttpMock(rig, lambda request: 503).url, "interval": "1s",
              "slo": {"window": "1h"}}
    probes = minutes("shop", now - 5 * HOUR, now - 60,
                     down=[(now - 4 * HOUR, 600), (now - 2 * HOUR, 2 * HOUR)])
    browser.open(target_page(start_with_history(rig, {"targets": [target]}, probes), "shop"))
    going_on, earlier = (cells[3] for cells in table(browser, "Outages"))
    assert going_on.endswith(", partly before this window") and earlier == "10m, before this window"
    assert "%" not in "".join(browser.texts(".trouble"))


def test_a_target_that_is_down_in_maintenance_says_so(rig, browser):
    now = int(time.time())
    server = Sloprobe(rig, {
        "targets": [{"url": HttpMock(rig, lambda request: 503).url, "interval": "200ms"}],
        "maintenance": [{"from": rfc3339(now - HOUR), "to": rfc3339(now + HOUR), "reason": "x"}]})
    browser.open(server.url)
    browser.wait_for_text(".trouble.excluded", "Down since")
    assert "503" in browser.texts(".trouble.excluded")[0]


def test_a_day_with_some_maintenance_keeps_its_outcome(outages, browser):
    browser.open(target_page(outages, "past"))
    assert browser.texts(".strip .day.maintenance.bad")


def test_a_nightly_window_pushes_no_one_off_window_off_the_page(outages, browser):
    browser.emulate(zone="Asia/Tokyo")
    browser.open(target_page(outages, "past"))
    first, *nightly, last = table(browser, "Maintenance")
    assert first == [in_tokyo(START + 2 * DAY), in_tokyo(START + 2 * DAY + HOUR), "1h",
                     "past database move"]
    assert last[3] == f"planned {HOSTILE}"
    assert len(nightly) == 10 and all(cells[3].endswith(" nightly") for cells in nightly)
