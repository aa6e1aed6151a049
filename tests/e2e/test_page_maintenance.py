"""Declaring, listing and ending maintenance on the status page, through two pods."""

import datetime
import json
import time
import zoneinfo

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from rig.fleet import WRITABLE, Fleet
from rig.mocks import HttpMock
from rig.page import HOSTILE, cards, choose, fill, hurry, leave, proxy_for, target_page
from rig.process import wait_for
from rig.servers import Nginx
from rig.sloprobe import Sloprobe
from rig.store import DAY, rfc3339

HOUR = 3600
THIS_HOUR = int(time.time()) // HOUR * HOUR
TEAMS = {"cart": "shop", "checkout": "shop", "ledger": "data", "search": "data", HOSTILE: HOSTILE}


@pytest.fixture(scope="module")
def fleet(module_rig):
    """The second pod is also pod.test, which to a browser is no secure origin."""
    url = Nginx(module_rig).url
    started = Fleet(module_rig, {"defaults": {"interval": "1s"}, "targets": [
        {"name": name, "url": url, "labels": {"team": team}} for name, team in TEAMS.items()]},
        [WRITABLE])
    started.start(0, 2, prefix="/slo")
    started.start(1, 2)
    started.wait_until_settled()
    with open("/etc/hosts", "a") as hosts:
        hosts.write(f"{started.pods[1].host} pod.test\n")
    return started


@pytest.fixture
def one(fleet):
    return fleet.pods[0]


@pytest.fixture
def other(fleet):
    return fleet.pods[1]


def windows(pod, reason):
    return [window for window in pod.get("/api/v1/maintenance").json()["windows"]
            if window["reason"] == reason]


def declare(pod, name, **terms):
    body = json.dumps({"reason": name, "targets": ["search"], **terms})
    reply = pod.get(f"/api/v1/maintenance/{name}", method="PUT", body=body)
    assert reply.status == 201, reply.text


def open_form(browser, url, reason):
    browser.open(f"{url}/?view=declare&target=ledger")
    fill(browser, "reason", reason)


def press_declare(browser):
    browser.find("form .primary").click()


def wait_until_declared(browser):
    browser.wait_for_texts(".card > h2", ["Declared"])


def set_time(browser, name, seconds, zone):
    """The order of the keys for a date depends on the browser's language."""
    local = datetime.datetime.fromtimestamp(seconds, zoneinfo.ZoneInfo(zone))
    browser.evaluate(f"document.getElementById('{name}-field').value = '{local:%Y-%m-%dT%H:%M}'")


def refresh(browser):
    """Returns once the page has drawn another answer."""
    before = browser.texts("#updated")
    wait_for(lambda: hurry(browser) or time.sleep(0.2) or browser.texts("#updated") != before,
             "a refresh")


def test_declare_through_one_pod_and_end_through_the_other_by_keyboard(one, other, browser):
    browser.open(target_page(one, "cart"))
    browser.find(".actions [href*=declare]").send_keys(Keys.ENTER)
    browser.wait_for_texts("#targets-field", ["cart"])
    browser.find("#for-field").send_keys(Keys.CONTROL, "a")
    browser.press("10m", Keys.TAB, "new/disks", Keys.TAB, "Ann", Keys.ENTER)
    wait_until_declared(browser)
    assert browser.focused().text.startswith("Declared")

    browser.open(target_page(other, "cart"))
    browser.wait_for_text("h1", "Excluded")
    assert "10mnow new/disksDeclared by Ann via 127." in cards(browser)["Maintenance"]
    browser.click_link("Declared")
    browser.wait_for_texts(".windows .tag", ["Active"])
    assert "Ann via 127." in browser.texts("[data-heading=By]")[0]

    browser.find("button[value=end]").send_keys(Keys.ENTER)
    assert "new/disks" in browser.find("dialog").text and browser.focused().text == "Keep it"
    browser.press(Keys.ENTER)
    browser.wait_for_texts("dialog", [])
    assert windows(one, "new/disks")[0]["state"] == "active"
    browser.press(Keys.ENTER)
    browser.find("dialog [value=yes]").send_keys(Keys.ENTER)
    browser.wait_for_texts(".windows .tag", ["Ended"])
    assert browser.focused().text == "Ended: new/disks"

    browser.open(f"{one.url}/?view=maintenance&search=new/disks")
    assert browser.texts(".windows .tag, .windows button") == ["Ended", "Cancel"]
    assert "of the 10m declared" in browser.texts("[data-heading=When]")[0]
    assert "Ended by 127." in browser.texts("[data-heading=By]")[0]


@pytest.mark.parametrize("start, state", [
    (THIS_HOUR + DAY, "Scheduled"), (THIS_HOUR - DAY, "Ended")], ids=["ahead", "afterwards"])
def test_the_lists_labels_go_into_a_window_in_the_readers_zone(one, other, browser, start, state):
    browser.emulate(zone="Asia/Tokyo")
    browser.open(f"{other.url}/?label=team=shop")
    browser.click_link("Declare maintenance")
    browser.wait_for_texts("#labels-field", ["team=shop"])
    choose(browser, "span")
    set_time(browser, "from", start, "Asia/Tokyo")
    set_time(browser, "to", start + HOUR, "Asia/Tokyo")
    fill(browser, "reason", f"patch {start}")
    press_declare(browser)
    wait_until_declared(browser)
    [window] = windows(one, f"patch {start}")
    assert (window["from"], window["to"]) == (rfc3339(start), rfc3339(start + HOUR))
    assert (window["targets"], window["labels"]) == ([], {"team": "shop"})

    browser.open(f"{one.url}/?view=maintenance&search={window['id']}")
    assert browser.texts(".windows .tag, .windows button") == [state, "Cancel"]
    browser.find("button[value=cancel]").click()
    browser.find("dialog [value=yes]").click()
    browser.wait_for_texts(".windows .tag, .windows button", ["Cancelled"])
    assert windows(other, f"patch {start}")[0]["state"] == "cancelled"


@pytest.mark.parametrize("name, text, words", [
    ("targets", "<b>nobody", "<b>nobody"), ("labels", "team", "NAME=VALUE"),
    ("labels", "team=shop\nteam=data", "twice"), ("labels", "team=nobody", ""),
    ("for", "<b>soon", "<b>soon"), ("for", "100d", "92"), ("reason", "", "")])
def test_a_bad_value_has_its_error_beside_its_field(one, browser, name, text, words):
    open_form(browser, one.url, "refused")
    fill(browser, name, text)
    press_declare(browser)
    [error] = wait_for(lambda: list(filter(None, browser.texts(".error"))), "an error")
    assert browser.texts(f"#{name}-error") == [error] and words in error
    assert browser.focused().get_attribute("id") == f"{name}-field"
    assert windows(one, "refused") == []
    leave(browser)


def test_too_much_text_is_not_taken_for_lost_contact(one, browser):
    open_form(browser, one.url, "pasted")
    browser.evaluate("document.getElementById('targets-field').value = 'x'.repeat(70000)")
    press_declare(browser)
    [error] = wait_for(lambda: list(filter(None, browser.texts(".error"))), "an error")
    assert "Lost contact" not in error
    leave(browser)


def test_a_span_needs_both_ends_in_order_and_can_be_mended(one, browser):
    open_form(browser, one.url, "mended")
    choose(browser, "span")
    press_declare(browser)
    browser.wait_for_text("#from-error", "Give a date")
    set_time(browser, "from", THIS_HOUR + DAY, "UTC")
    set_time(browser, "to", THIS_HOUR, "UTC")
    press_declare(browser)
    wait_for(lambda: browser.texts("#to-error") != [""], "an error")
    set_time(browser, "to", THIS_HOUR + 2 * DAY, "UTC")
    press_declare(browser)
    wait_until_declared(browser)
    leave(browser)


def test_a_double_click_on_plain_http_makes_one_window(other, browser):
    open_form(browser, f"http://pod.test:{other.port}", "twice")
    assert not browser.evaluate("isSecureContext")
    ActionChains(browser.driver).double_click(browser.find("form .primary")).perform()
    wait_until_declared(browser)
    assert len(windows(other, "twice")) == 1


def test_another_try_after_a_lost_answer_makes_no_second_window(rig, other, browser):
    def lose_writes(request):
        answer = proxy.forward(request)
        return 502 if request.method == "PUT" else answer

    proxy = proxy_for(rig, other)
    proxy.answer = lose_writes
    open_form(browser, proxy.url, "retried")
    press_declare(browser)
    browser.wait_for_text("#form-error", "Lost contact")
    proxy.answer = proxy.forward

    fill(browser, "for", "1h")
    press_declare(browser)
    browser.wait_for_text("#form-error", "An earlier try")
    fill(browser, "for", "30m")
    press_declare(browser)
    wait_until_declared(browser)
    assert len(windows(other, "retried")) == 1
    leave(browser)


def test_typing_survives_refreshes_and_lost_contact(rig, other, browser):
    proxy = proxy_for(rig, other)
    open_form(browser, proxy.url, "half a")
    proxy.answer = lambda request: 502
    hurry(browser)
    browser.wait_for_text("#lost", "Lost contact")
    proxy.answer = proxy.forward
    refresh(browser)
    browser.press(" thought")
    assert browser.find("#reason-field").get_attribute("value") == "half a thought"
    leave(browser)


def test_an_end_that_fails_says_so_and_can_be_tried_again(rig, other, browser):
    declare(other, "stubborn", **{"for": "1h"})
    proxy = proxy_for(rig, other)
    browser.open(f"{proxy.url}/?view=maintenance&search=stubborn")
    browser.find("button[value=end]").click()
    proxy.answer = lambda request: 502 if request.method == "DELETE" else proxy.forward(request)
    browser.find("dialog [value=yes]").click()
    browser.wait_for_text("dialog .error", "Lost contact")
    refresh(browser)
    proxy.answer = proxy.forward
    browser.press(Keys.ENTER)
    browser.wait_for_texts(".windows .tag", ["Ended"])
    leave(browser)


def test_hostile_text_stays_text_and_fits_a_phone_in_both_themes(one, other, browser):
    def check():
        assert HOSTILE in browser.texts("main")[0] and browser.texts("main img, dialog img") == []
        assert browser.evaluate("document.documentElement.scrollWidth") <= 340

    browser.emulate(width=340)
    browser.open(target_page(one, HOSTILE))
    browser.click_link("Declare maintenance")
    browser.wait_for_texts("#targets-field", [HOSTILE])
    for name, text in {"labels": f"team={HOSTILE}", "reason": HOSTILE, "author": HOSTILE}.items():
        fill(browser, name, text)
    choose(browser, "span")
    check()
    choose(browser, "now")
    press_declare(browser)
    wait_until_declared(browser)
    check()

    browser.emulate(width=340, theme="dark")
    browser.open(target_page(other, HOSTILE))
    browser.wait_for_text("[data-key=Maintenance]", f"{HOSTILE}Declared by {HOSTILE} via")
    check()
    browser.click_link("Declared")
    browser.wait_for_texts("[data-heading=Reason] bdi", [HOSTILE])
    browser.find("button[value=cancel]").click()
    assert browser.texts("dialog")[0].count(HOSTILE) == 4
    check()


def test_thousands_of_windows_are_ordered_paged_and_searched(rig, other, browser):
    declare(other, "model", **{"for": "1h"})
    [model] = windows(other, "model")

    def window(hours, state):
        start, end = rfc3339(THIS_HOUR + hours * HOUR), rfc3339(THIS_HOUR + (hours + 1) * HOUR)
        return {**model, "id": f"w{hours}", "reason": f"hour {hours}", "state": state,
                "from": start, "to": end, "planned_to": end}

    many = [*(window(hours, "ended") for hours in range(-5000, 0)), window(0, "active"),
            window(1, "scheduled"), window(2, "scheduled")]

    def with_many(request):
        status, headers, body = proxy.forward(request)
        if request.path.startswith("/api/"):
            body = json.dumps({**json.loads(body), "windows": many})
        return status, headers, body

    proxy = proxy_for(rig, other)
    proxy.answer = with_many
    reasons = "[data-heading=Reason] bdi"
    browser.open(f"{proxy.url}/?view=maintenance")
    assert browser.texts(".facts span") == ["1 active", "2 scheduled", "5,000 ended"]
    assert browser.texts(reasons) == [f"hour {hours}" for hours in (0, 1, 2, *range(-1, -48, -1))]
    browser.click_link("Next")
    browser.wait_for_texts(".pager span", ["51–100 of 5,003"])
    assert browser.texts(reasons)[0] == "hour -48"
    browser.press("/", "HOUR -4999")
    browser.wait_for_texts(reasons, ["hour -4999"])
    leave(browser)


def test_without_the_flag_the_page_names_it_and_offers_no_form(rig, browser):
    server = Sloprobe(rig, {"targets": [{"name": "search", "url": HttpMock(rig).url}]}, [WRITABLE])
    declare(server, "earlier", **{"for": "1h"})
    server.process.command.remove(WRITABLE)
    server.restart()
    for url in (server.url, target_page(server, "search")):
        browser.open(url)
        assert "Declare maintenance" not in browser.find("main").text
    browser.click_link("Maintenance")
    browser.wait_for_texts("[data-heading=Reason] bdi", ["earlier"])
    assert WRITABLE in cards(browser)["Writes are off"] and browser.texts("button") == []
    browser.open(f"{server.url}/?view=declare")
    assert WRITABLE in cards(browser)["Writes are off"] and browser.texts("form") == []


# Browsers send Sec-Fetch-Site to a loopback address, but not to a name over plain HTTP.
@pytest.mark.parametrize("by_name", [False, True], ids=["by address", "by name"])
def test_a_page_on_another_origin_cannot_write(rig, other, browser, by_name):
    kept = f"kept-{by_name}"
    declare(other, kept, **{"for": "1h"})
    site = HttpMock(rig, lambda request: (200, {"Content-Type": "text/html"}, "<h1>Elsewhere</h1>"))
    api = f"http://{'pod.test' if by_name else other.host}:{other.port}/api/v1/maintenance"
    body = json.dumps({"reason": "forged", "targets": ["search"], "for": "1h"})
    tries = [(f"{api}/forged", {"method": "PUT", "body": body}),
             (f"{api}/forged", {"method": "POST", "body": body, "mode": "no-cors"}),
             (f"{api}/{kept}?cancel=true", {"method": "DELETE"}),
             (f"{api}/{kept}?cancel=true", {"method": "POST", "mode": "no-cors"}),
             (f"{api}/{kept}?cancel=true", {"mode": "no-cors"})]
    browser.open(site.url)
    outcomes = browser.evaluate(f"""Promise.allSettled({json.dumps(tries)}.map(
        ([url, options]) => fetch(url, options))).then((all) => all.map((it) => it.status))""")
    assert (outcomes[0], outcomes[2]) == ("rejected", "rejected")
    assert outcomes[1] == "fulfilled", "the pod must be within the page's reach"
    assert windows(other, "forged") == [] and windows(other, kept)[0]["state"] == "active"
    browser.console()
