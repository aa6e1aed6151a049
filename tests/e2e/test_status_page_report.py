"""Reaching reports from the status page."""

import csv
import datetime
import json
import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from rig.page import HOSTILE, choose, download, fill, minutes, start_with_history, target_page
from rig.process import wait_for
from rig.servers import Nginx
from rig.store import DAY

NOW = int(time.time())
LAST_MONTH = (datetime.datetime.fromtimestamp(NOW, datetime.timezone.utc).replace(day=1)
              - datetime.timedelta(days=1))


@pytest.fixture(scope="module")
def server(module_rig):
    url = Nginx(module_rig).url
    config = {"defaults": {"interval": "10s"}, "targets": [
        {"name": "cart", "url": url, "labels": {"team": "shop", "tier": "1"}},
        {"name": "ledger", "url": url, "labels": {"team": "data"}},
        {"name": HOSTILE, "url": url, "labels": {"team": HOSTILE}}]}
    # 38 bad minutes of the 43.2 that 30 days allow, and more than any shorter span does.
    past = minutes("cart", NOW - 63 * DAY, NOW - 60, down=[(NOW - 2 * DAY, 38 * 60)])
    return start_with_history(module_rig, config, past, prefix="/slo")


def open_form(server, browser, query=""):
    browser.open(f"{server.url}/?view=report{query}")


def opened_report(browser):
    """Waits for it, and returns its parameters."""
    wait_for(lambda: "api/v1/report" in browser.driver.current_url
             and browser.evaluate("document.readyState") == "complete", "the report")
    return parse_qs(urlsplit(browser.driver.current_url).query)


def test_a_targets_report_has_the_figures_of_its_page(server, browser):
    browser.open(target_page(server, "cart"))
    achieved, left, _ = browser.texts(".figures strong")
    assert (achieved[:5], left) == ("99.91", "12% left")
    browser.find(".actions [href^=api]").click()
    assert opened_report(browser)["window"] == ["true"]
    report = browser.find("body").text
    assert {achieved, "12%"} <= set(re.findall(r"-?[\d.]+%", report)) and "30d" in report


def test_last_month_is_a_few_keys_away_from_the_header(server, browser):
    browser.open(server.url)
    browser.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    browser.wait_for_texts("h1", ["Make a report"])
    browser.find("[name=period]:checked").send_keys(Keys.ARROW_DOWN, Keys.TAB)
    assert Select(browser.focused()).first_selected_option.text == LAST_MONTH.strftime("%B")
    browser.press(Keys.TAB, Keys.ENTER)
    assert opened_report(browser) == {
        "month": [LAST_MONTH.strftime("%Y-%m")], "timezone": ["slo"], "format": ["html"],
        "scope": ["fleet"]}
    assert "cart" in browser.find("body").text


def test_any_month_downloads_under_its_name(server, browser):
    open_form(server, browser)
    choose(browser, "month")
    Select(browser.find("#month-field")).select_by_visible_text("February")
    fill(browser, "year", "2024")
    Select(browser.find("#format-field")).select_by_value("csv")
    path = download(browser)
    assert "2024-02" in path.name and path.suffix == ".csv"
    assert "cart" in [cells["target"] for cells in csv.DictReader(path.read_text().splitlines())]


def test_the_lists_filter_goes_into_a_report_on_any_span(server, browser):
    browser.open(f"{server.url}/?label=team=shop&label=tier=1&search=car")
    browser.click_link("Report on these")
    browser.wait_for_texts("h1", ["Make a report"])
    choose(browser, "span")
    for name, text in {"from": "2024-02-03", "to": "2024-02-05 12:00", "timezone": "Asia/Tokyo",
                       "group_by": "team"}.items():
        fill(browser, name, text)
    Select(browser.find("#format-field")).select_by_value("json")
    report = json.loads(download(browser).read_text())
    assert (report["from"], report["to"]) == ("2024-02-02T15:00:00Z", "2024-02-05T03:00:00Z")
    assert [slo["target"] for slo in report["slos"]] == ["cart"]

    browser.driver.refresh()
    browser.wait_for_texts("#label-field", ["team=shop\ntier=1"])
    assert browser.find("#to-field").is_displayed()
    assert browser.find("#group_by-field").get_attribute("value") == "team"


def test_a_target_of_any_name_goes_into_the_form_and_the_report(server, browser):
    browser.open(target_page(server, HOSTILE))
    browser.click_link("Other periods")
    browser.wait_for_texts("form bdi", [HOSTILE])
    browser.find("button[value=open]").click()
    assert opened_report(browser)["target"] == [HOSTILE]
    assert HOSTILE in browser.find("body").text and browser.texts("img") == []


@pytest.mark.parametrize("period, name, text, beside, words", [
    ("month", "year", "20", "month", '"20-'),
    ("span", "from", "<b>soon", "from", "<b>soon"),
    ("span", "to", "1d", "from", "Say where"),
    ("window", "timezone", "Mars/<b>", "timezone", "Mars/<b>"),
    ("window", "label", "team", "label", "NAME=VALUE"),
    ("window", "group_by", "a b", "group_by", "a b")])
def test_a_bad_value_has_its_error_beside_its_field(
        server, browser, period, name, text, beside, words):
    open_form(server, browser)
    choose(browser, period)
    fill(browser, name, text)
    browser.find("button[value=open]").click()
    browser.wait_for_text(f"#{beside}-error", words)
    assert len([error for error in browser.texts(".error") if error]) == 1
    assert browser.focused().get_attribute("id") == f"{beside}-field"
    assert browser.focused().get_attribute("aria-invalid") == "true"
    assert all("400" in message for message in browser.console())


def test_a_target_that_is_gone_has_its_error_beside_it(server, browser):
    open_form(server, browser, "&target=gone")
    browser.find("button[value=open]").click()
    browser.wait_for_text("#target-error", '"gone"')
    assert all("404" in message for message in browser.console())
    browser.press(Keys.SPACE)
    browser.find("button[value=open]").click()
    assert "target" not in opened_report(browser)


def test_without_script_the_page_links_to_the_html_report(server, browser):
    def allow_script(allowed):
        browser.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled",
                                       {"value": not allowed})

    allow_script(False)
    try:
        browser.driver.get(server.url)
        browser.find("noscript a").click()
        assert opened_report(browser)["format"] == ["html"]
        assert "cart" in browser.find("body").text
    finally:
        allow_script(True)
