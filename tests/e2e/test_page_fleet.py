"""The status page shows the whole fleet through any pod, and says so when it cannot."""

import contextlib
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from rig.fleet import Fleet
from rig.mocks import HttpMock
from rig.page import hurry, leave, proxy_for, row, target_page
from rig.process import wait_for
from rig.servers import Nginx
from rig.sloprobe import Sloprobe

# Together they fill more than a page.
BROKEN = [f"broken-{number}" for number in range(6)]
SOUND = [f"web-{number:02}" for number in range(60)]
QUORUM_IS_SHOWN = "document.getElementById('quorum-field').checkVisibility()"


@pytest.fixture(scope="module")
def fleet(module_rig):
    """Shard 0 has one pod, and shard 1 has two."""
    good, bad = Nginx(module_rig).url, HttpMock(module_rig, lambda request: 503).url
    started = Fleet(module_rig, {
        "defaults": {"interval": "2s", "failure_threshold": 1},
        "targets": [{"name": name, "url": bad if name in BROKEN else good,
                     "labels": {"kind": name.split("-")[0]}} for name in BROKEN + SOUND]})
    started.start(0, 2)
    started.start(1, 2)
    started.start(1, 2, prefix="/other")
    return started


@pytest.fixture
def pods(fleet):
    def has_verdicts(pod):
        page = pod.get("/api/v1/targets", {"limit": 1}).json()
        return page["states"]["unknown"] == 0
    fleet.wait_until_settled()
    wait_for(lambda: all(map(has_verdicts, fleet.pods)), "every target's verdict")
    return fleet.pods


@contextlib.contextmanager
def stopped(pod):
    pod.process.stop()
    try:
        yield
    finally:
        pod.process.start()
        pod.wait_until_ready()


def tracked_by(pod):
    page = pod.get("/api/v1/targets", {"sort": "name", "days": 0}).json()
    return [target["name"] for target in page["targets"]]


def test_any_pod_shows_the_same_counts_order_search_and_pages(pods, browser):
    assert all(0 < len(tracked_by(pod)) < 50 for pod in pods)
    orders = []
    for pod in (pods[0], pods[2]):
        browser.open(pod.url)
        assert browser.texts("h1") == ["6 of 66 targets are down"]
        counts = browser.texts(".states strong")
        assert (counts[0], counts[3:]) == ("6", ["0", "0", "60"])
        assert browser.texts(".notice .trouble") == []
        first = browser.texts(".name")
        browser.click_link("Next")
        browser.wait_for_texts(".pager span", ["51–66 of 66"])
        both = first + browser.texts(".name")
        assert sorted(both[:6]) == BROKEN and both[6:] == SOUND
        orders.append(both)
        browser.click_link("Previous")
        browser.wait_for_texts(".name", first)

        browser.find("#search").send_keys("WEB-1")
        browser.wait_for_texts(".name", SOUND[10:20])
        assert browser.texts("h1, .elsewhere") == [
            "All 10 matching targets are up", "Outside this filter: 6 down"]
    assert orders[0] == orders[1]


def test_a_target_of_another_shard_opens_with_its_report_and_badge(pods, browser):
    for pod, other in [(pods[0], pods[2]), (pods[2], pods[0])]:
        name = tracked_by(other)[0]
        browser.open(f"{pod.url}/?sort=name")
        browser.find(f"{row(name)} .name").click()
        browser.wait_for_texts("h1 bdi", [name])
        badge = browser.find(".actions [href^=badge]").get_attribute("href")
        assert pod.get(badge.removeprefix(pod.url)).status == 200
        browser.find(".actions [href^=api]").click()
        browser.wait_for_text("body", "Availability")
        assert name in browser.find("body").text and "scope=fleet" in browser.driver.current_url


def test_the_report_form_covers_the_fleet_and_takes_a_quorum(pods, browser):
    browser.open(f"{pods[0].url}/?view=report&format=json")
    assert not browser.evaluate(QUORUM_IS_SHOWN)
    browser.find("form summary").send_keys(Keys.ENTER)
    Select(browser.find("#quorum-field")).select_by_value("all")
    browser.find("button[value=open]").click()
    browser.wait_for_text("pre", '"slos"')
    report = json.loads(browser.texts("pre")[0])
    assert report["quorum"] == "all"
    assert sorted(slo["target"] for slo in report["slos"]) == BROKEN + SOUND

    browser.driver.back()
    browser.wait_for_texts("h1", ["Make a report"])
    assert parse_qs(urlsplit(browser.driver.current_url).query)["quorum"] == ["all"]
    assert browser.evaluate(QUORUM_IS_SHOWN)
    leave(browser)


def test_a_missing_replica_is_named_and_hides_nothing(pods, browser):
    with stopped(pods[1]):
        browser.open(f"{pods[0].url}/?label=kind=web")
        assert browser.texts("h1") == ["All 60 matching targets are up"]
        browser.wait_for_text(".trouble.fleet", f"Missing: {pods[1].address}.")
        assert browser.texts(".incomplete") == []


def test_a_missing_shard_is_named_and_never_looks_well(pods, browser):
    lost, pod = pods[0], pods[2]
    unseen = tracked_by(lost)
    with stopped(lost):
        for query in ("label=kind=web", f"search={unseen[-1]}"):
            browser.open(f"{pod.url}/?{query}")
            assert browser.texts("h1") == ["Incomplete: some targets cannot be seen"]
            assert browser.driver.title.startswith("Incomplete") and browser.texts("h1 .up") == []
            assert browser.texts(".incomplete strong") == [
                f"Missing: shard 0 of 2, {lost.address}."]
        assert browser.texts(".nothing") == ["None in the shards that answer. Show all targets"]

        browser.open(pod.url)
        down = len(set(BROKEN) - set(unseen))
        assert browser.texts("h1")[0].startswith(
            f"Incomplete: {down} of {66 - len(unseen)} targets in view")
    hurry(browser)
    browser.wait_for_texts("h1", ["6 of 66 targets are down"])
    assert browser.texts(".incomplete") == []


def test_a_target_whose_shard_is_missing_is_not_called_gone(pods, browser):
    lost, pod = pods[0], pods[2]
    name = tracked_by(lost)[0]
    browser.open(f"{pod.url}/?sort=name")
    browser.press(Keys.TAB)
    browser.evaluate("document.querySelector('.name').focus()")  # This holds the list.
    with stopped(lost):
        hurry(browser)
        browser.wait_for_text(row(name), "Not in the shards that answer.")

        browser.open(target_page(pod, name))
        assert browser.texts("h1") == ["Not available now"]
        assert "shard 0 of 2" in browser.texts("#content")[0].lower()
    hurry(browser)
    browser.wait_for_texts("h1 bdi", [name])
    leave(browser)


def test_an_empty_shard_without_peers_is_no_empty_fleet(rig, browser):
    server = Sloprobe(rig, {"targets": []}, ["--shard.index=0", "--shard.count=2"])
    browser.open(server.url)
    assert browser.texts("h1") == ["Incomplete: some targets cannot be seen"]
    assert browser.texts(".incomplete strong") == ["Missing: shard 1 of 2."]
    assert "Add a target" not in browser.texts("#content")[0]


def test_a_hand_over_is_shown_and_is_no_fault(rig, pods, browser):
    # A real one is over too soon to be seen.
    def with_notice(request):
        status, headers, body = proxy.forward(request)
        if request.path.startswith("/api/"):
            notices = [{"kind": "handover", "message": "<b>3 to go"}]
            body = json.dumps({**json.loads(body), "notices": notices})
        return status, headers, body

    proxy = proxy_for(rig, pods[0])
    proxy.answer = with_notice
    for url in (proxy.url, target_page(proxy, SOUND[0])):
        browser.open(url)
        assert browser.texts(".notice .trouble.fleet") == ["Hand-over: <b>3 to go"]
    leave(browser)
