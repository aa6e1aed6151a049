"""The status page in a real browser, its API and the badges, under a route prefix."""

import json
import re
import time
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from selenium.webdriver.common.keys import Keys

from rig.mocks import HttpMock
from rig.page import HOSTILE, cards, minutes, start_with_history, target_page
from rig.process import wait_for
from rig.servers import Nginx
from rig.sloprobe import Sloprobe
from rig.store import DAY, rfc3339

NAMES = ["broken", "imported", HOSTILE, "patched", "shop/checkout"]


@pytest.fixture(scope="module")
def server(module_rig):
    good, bad = Nginx(module_rig), HttpMock(module_rig, lambda request: 503)
    now = int(time.time())
    config = {
        "defaults": {"interval": "1s", "failure_threshold": 2},
        "targets": [
            {"name": "broken", "url": bad.url, "labels": {"team": "shop"}, "endpoints": "any",
             "runbook": "https://wiki.test/broken"},
            {"name": "imported", "url": good.url},
            {"name": HOSTILE, "url": f"http://ann:hunter2@127.0.0.1:{good.port}/?key=s3cret",
             "labels": {"note": HOSTILE}},
            {"name": "patched", "url": bad.url},
            {"name": "shop/checkout", "url": good.url, "labels": {"team": "shop"},
             "slo": {"latency": {"threshold": "1s", "objective": 99}}}],
        "maintenance": [
            {"reason": HOSTILE, "targets": ["patched"], "from": rfc3339(now - 3600),
             "to": rfc3339(now + 3600)}]}
    past = minutes("imported", now - 3 * DAY, now - 120, down=[(now - 2 * DAY, 600)])
    started = start_with_history(module_rig, config, past, prefix="/under/here")
    wait_for(lambda: started.get("/api/v1/targets").json()["states"]
             == {"down": 1, "unknown": 0, "excluded": 1, "up": 3}, "every state to settle")
    return started


def test_the_api_agrees_with_the_metrics(server):
    (slo,) = server.get("/api/v1/target", {"name": "imported"}).json()["slos"]
    assert slo["budget_remaining"] == pytest.approx(1 - 600 / 2592)
    assert slo["burn_down"][-1]["budget_remaining"] == slo["budget_remaining"]
    assert slo["budget_remaining"] == pytest.approx(
        server.metrics().sum("sloprobe_slo_error_budget_remaining_ratio", target="imported"))


def test_the_api_refuses_bad_requests_in_plain_text(server):
    for path, status, words in [
            ("/api/v1/targets?limit=0", 400, "limit must be"), ("/api/v1/target", 400, "name"),
            ("/api/v1/target?name=<b>", 404, '"<b>"'), ("/badge/nobody.svg", 404, '"nobody"'),
            ("/badge/broken", 404, "NAME.svg"), ("/badge/broken.svg?show=x", 400, "show must be")]:
        reply = server.get(path)
        assert (reply.status, reply.headers.get_content_type()) == (status, "text/plain")
        assert words in reply.text


def test_badges_take_any_name(server):
    for path, title in [("shop/checkout.svg", "availability 30d: 100%, 0% coverage"),
                        (quote(HOSTILE, safe="") + ".svg?show=state", "state: up"),
                        ("broken.svg", "availability 30d: 0%, missed, 0% coverage")]:
        reply = server.get("/badge/" + path)
        assert reply.headers.get_content_type() == "image/svg+xml"
        assert ElementTree.fromstring(reply.body)[0].text == title


def test_the_list_says_what_is_down_since_when_and_why(server, browser):
    browser.open(server.url)
    assert browser.texts("h1") == ["1 of 5 targets is down"]
    assert browser.texts(".name")[:2] == ["broken", "imported"]
    (trouble,) = browser.texts(".trouble.down")
    assert trouble.startswith("Down for ") and " status " in trouble and "503" in trouble
    imported = browser.texts("li.row")[1]
    assert "76.8% left" in imported and re.search(r"(9\.9|10)% coverage", imported)
    assert len(browser.texts("li.row:nth-child(2) .day.bad")) in (1, 2)  # It may span midnight.
    assert browser.texts("li.row .day.maintenance")


def test_search_filters_and_order_work_from_the_keyboard(server, browser):
    browser.open(server.url)
    browser.find("body").send_keys("/")
    browser.driver.switch_to.active_element.send_keys("CHECK")
    browser.wait_for_texts(".name", ["shop/checkout"])
    browser.find("#search").send_keys(Keys.BACKSPACE * 5)
    browser.find("#sort").send_keys("B")
    browser.wait_for_texts(".name", sorted(NAMES))

    browser.find("[href*='label=team']").send_keys(Keys.ENTER)
    browser.wait_for_texts(".name", ["broken", "shop/checkout"])
    browser.find("[href*='state=up']").send_keys(Keys.ENTER)
    browser.wait_for_texts(".name", ["shop/checkout"])
    assert browser.driver.switch_to.active_element.get_attribute("aria-current") == "true"
    browser.driver.back()
    browser.wait_for_texts(".name", ["broken", "shop/checkout"])


def test_a_targets_page_has_its_outage_pods_and_links(server, browser):
    browser.open(server.url)
    browser.click_link("broken")
    browser.wait_for_texts("h1 bdi", ["broken"])
    assert list(cards(browser))[1:] == [
        "Recent probes", "Latency of successful probes", "Last 30 days", "Pods", "Outages",
        "Recent failed probes"]
    assert "so far" in browser.find("main").text
    assert browser.find(".actions a").get_attribute("href") == "https://wiki.test/broken"
    for link in browser.evaluate("[...document.links].map((link) => link.href)"):
        if link != "https://wiki.test/broken":
            assert link.startswith(server.url + "/")
            assert server.get(link.removeprefix(server.url)).status == 200, link


def test_users_text_stays_text_and_secrets_stay_out(server, browser):
    assert "default-src 'none'" in server.get("/").headers["Content-Security-Policy"]
    for url in (server.url, target_page(server, "patched"), target_page(server, HOSTILE)):
        browser.open(url)
        assert HOSTILE in browser.texts("main")[0]
        assert browser.texts("main img") == []
        assert not any(secret in browser.driver.page_source for secret in ("hunter2", "s3cret"))
    browser.click_link("note=")
    browser.wait_for_texts(".name", [HOSTILE])


def test_skipped_targets_are_listed_with_their_cause(server, browser):
    # Only Kubernetes makes any, and test_kubernetes.py checks that the API has them.
    page = {**server.get("/api/v1/targets").json(), "skipped": [{"name": "a/b", "why": HOSTILE}]}
    browser.open(server.url)
    assert browser.evaluate(f"""import("./static/list.js").then(({{ render }}) =>
        [...render({json.dumps(page)}).content.at(-1).querySelectorAll("h2, td")]
            .map((node) => node.textContent))""") == ["Not probed: 1 target", "a/b", HOSTILE]


def test_both_themes_fit_a_phone(server, browser):
    backgrounds = set()
    for theme in ("light", "dark"):
        browser.emulate(width=340, theme=theme)
        for url in (server.url, f"{server.url}/?view=report&target={quote(HOSTILE * 3)}",
                    *(target_page(server, name) for name in ("broken", HOSTILE, "patched"))):
            browser.open(url)
            browser.evaluate("document.querySelectorAll('details').forEach((it) => it.open = true)")
            assert browser.evaluate("document.documentElement.scrollWidth") <= 340, url
        backgrounds.add(browser.find("body").value_of_css_property("background-color"))
    assert len(backgrounds) == 2


def test_an_unknown_target_says_so(server, browser):
    browser.open(target_page(server, "<b>gone"))
    assert 'No target named "<b>gone"' in browser.texts("#content")[0]
    assert all("404" in message for message in browser.console())


def test_an_empty_page_fills_by_itself(rig, browser):
    server = Sloprobe(rig, {"targets": []})
    browser.open(server.url)
    assert "sloprobe --target" in browser.texts("#content")[0]
    server.reload({"targets": [{"name": "new", "url": HttpMock(rig).url}]})
    browser.wait_for_texts(".name", ["new"])


def test_the_prefix_without_its_slash_keeps_the_filter(server, browser):
    browser.open(f"{server.url}?state=down")
    assert browser.driver.current_url == f"{server.url}/?state=down"
    assert browser.texts(".name") == ["broken"]


def test_a_saved_link_to_a_probes_log_finds_no_other_probe_after_a_restart(rig, browser):
    server, mock = Sloprobe(rig, {}), HttpMock(rig)
    server.get("/probe", {"target": f"{mock.url}/before"})
    browser.open(f"{server.url}/probes")
    browser.click_link("Logs")
    browser.wait_for_text("body", "/before")

    server.restart()
    server.get("/probe", {"target": f"{mock.url}/after"})
    browser.driver.refresh()
    assert browser.evaluate("performance.getEntriesByType('navigation')[0].responseStatus") == 404
    assert "/after" not in browser.texts("body")[0]
    assert all("404" in message for message in browser.console())
