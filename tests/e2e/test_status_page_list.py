"""The status page's list when it is long, and changes while it is read."""

import types

import pytest
from selenium.webdriver.common.keys import Keys

from rig.page import hurry, open_unread, pass_time, row
from rig.process import free_port, wait_for
from rig.servers import Nginx
from rig.sloprobe import Sloprobe


def start_fleet(rig, size):
    """Targets t000 and so on, all down. `recover` mends some, and returns once they are up."""
    mended, port = rig.subfolder("mended"), free_port()
    Nginx(rig, f"""server {{ listen 127.0.0.1:{port};
        if (-f {mended}$uri) {{ return 200; }} return 503; }}""")
    names = [f"t{number:03}" for number in range(size)]
    config = {
        "defaults": {"interval": "2s", "failure_threshold": 1, "slo": {"alerts": {"tiers": []}}},
        "targets": [{"name": name, "url": f"http://127.0.0.1:{port}/{name}"} for name in names]}
    server = Sloprobe(rig, config, ["--storage.path="])

    def recover(some):
        for name in some:
            (mended / name).touch()
        down = size - len(list(mended.iterdir()))
        wait_for(lambda: server.get("/api/v1/targets?limit=1").json()["states"]["down"] == down,
                 f"{down} to be down")

    recover([])
    return types.SimpleNamespace(server=server, config=config, names=names, recover=recover)


def go_to_next_page(browser):
    before = browser.texts(".name")
    browser.find(".pager [data-key=Next]").send_keys(Keys.ENTER)
    wait_for(lambda: browser.texts(".name") != before, "the next page")


def test_next_shows_each_of_250_down_targets_once_while_others_recover(rig, browser):
    fleet = start_fleet(rig, 250)
    open_unread(browser, f"{fleet.server.url}/?state=down")
    seen = browser.texts(".name")

    # The reader has reached Next when some of this page recover.
    browser.find(".pager a").send_keys("")
    fleet.recover(seen[:18])
    hurry(browser)
    browser.wait_for_texts("h1", ["232 of 250 targets are down"])
    while browser.texts(".pager [data-key=Next]"):
        go_to_next_page(browser)
        assert browser.focused().get_attribute("id") == "targets"
        seen += browser.texts(".name")
    assert sorted(seen) == fleet.names


def test_the_focused_row_stays_while_its_figures_and_the_headline_change(rig, browser):
    fleet = start_fleet(rig, 60)
    open_unread(browser, f"{fleet.server.url}/?state=down")
    order = browser.texts(".name")
    browser.find(f"{row(order[1])} .name").send_keys(Keys.TAB)
    assert browser.focused().text == order[2]

    fleet.recover(order[:3])
    fleet.server.reload({**fleet.config, "targets": [
        target for target in fleet.config["targets"] if target["name"] != order[3]]})
    hurry(browser)
    browser.wait_for_texts("h1", ["56 of 59 targets are down"])
    assert browser.texts(".name") == order and browser.focused().text == order[2]
    assert browser.texts("li.row > .state")[:5] == ["Up", "Up", "Up", "Unknown", "Down"]
    assert browser.texts(f"{row(order[3])} .trouble strong") == ["No longer tracked."]

    browser.find(".held a").send_keys(Keys.ENTER)
    wait_for(lambda: browser.texts(".name")[:46] == order[4:], "the present order")
    assert browser.texts(".held") == [""]


def test_the_row_under_the_pointer_stays_there_until_the_pointer_leaves(rig, browser):
    fleet = start_fleet(rig, 6)
    open_unread(browser, fleet.server.url)
    order = browser.texts(".name")
    pointed = f"{row(order[2])} .name"

    def place():
        return browser.evaluate(f"document.querySelector('{pointed}').getBoundingClientRect().top")

    browser.point_at(pointed)
    before = place()
    # The rows above lose their notes, and a notice appears above them.
    fleet.recover(order[:2])
    fleet.server.reload("not: valid")
    hurry(browser)
    browser.wait_for_text(".notice", "refused")
    assert browser.texts("h1") == ["4 of 6 targets are down"] and browser.texts(".name") == order
    assert place() == pytest.approx(before, abs=1)

    browser.point_at("h1")
    hurry(browser)
    wait_for(lambda: browser.texts(".name")[:4] == order[2:], "the present order")


def test_a_pointer_that_was_left_on_the_list_stops_holding_it(rig, browser):
    fleet = start_fleet(rig, 3)
    open_unread(browser, f"{fleet.server.url}/?state=down")
    order = browser.texts(".name")
    browser.point_at(row(order[0]))
    fleet.recover(order[:1])
    hurry(browser)
    browser.wait_for_text(".held", "The order is held")
    pass_time(browser, 61)
    hurry(browser)
    browser.wait_for_texts(".name", order[1:])


def test_a_last_page_that_empties_becomes_the_page_before_it(rig, browser):
    fleet = start_fleet(rig, 103)
    open_unread(browser, f"{fleet.server.url}/?state=down")
    go_to_next_page(browser)
    second = browser.texts(".name")
    go_to_next_page(browser)
    assert browser.texts(".pager span") == ["101–103 of 103"]

    fleet.recover(browser.texts(".name"))
    hurry(browser)
    browser.wait_for_texts(".name", second)
    assert browser.texts(".pager span") == ["51–100 of 100"]
    browser.open(f"{fleet.server.url}/?state=down&sort=worst&offset=5000")
    assert browser.texts(".name") == second


@pytest.fixture(scope="module")
def thousands(module_rig):
    url = Nginx(module_rig).url
    names = ["Überweisung", *(f"{team}/svc-{number}" for team, numbers in {
        "billing": range(40, 4999), "shop": range(40)}.items() for number in numbers)]
    targets = "".join(f"- {{name: {name}, url: '{url}'}}\n" for name in names)
    return Sloprobe(module_rig, "defaults: {interval: 1h}\ntargets:\n" + targets,
                    ["--storage.path="])


def test_thousands_of_targets_come_a_page_at_a_time(thousands, browser):
    open_unread(browser, f"{thousands.url}/?sort=name")
    first = browser.texts(".name")
    go_to_next_page(browser)
    assert browser.texts(".pager span") == ["51–100 of 5,000"]
    assert len(first) == 50 and first[-1] < browser.texts(".name")[0]
    browser.click_link("Previous")
    browser.wait_for_texts(".name", first)


@pytest.mark.parametrize("typed, name", [("svc-4", "shop/svc-4"), ("über", "Überweisung")])
def test_search_puts_the_named_target_first_in_any_case(thousands, browser, typed, name):
    open_unread(browser, thousands.url)
    browser.press("/", typed)
    browser.wait_for_text("h1", "matching")
    browser.wait_for_texts("li.row:first-child .name", [name])
