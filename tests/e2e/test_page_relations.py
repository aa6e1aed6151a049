"""The status page on composites and their members, and on blocked targets and their causes."""

import json
import re
import time

import pytest
from selenium.webdriver.support.select import Select

from rig.fleet import Fleet, name_in_shard
from rig.page import (HOSTILE, cards, download, hurry, leave, minutes, open_unread, proxy_for, row,
                      start_with_history, table, target_page)
from rig.process import wait_for
from rig.sloprobe import Sloprobe
from rig.store import DAY, rfc3339

DEFAULTS = {"interval": "1s", "failure_threshold": 1}
# Each is more than a page.
CHILDREN = [f"child-{number:02}" for number in range(60)]
SOUND = [f"web-{number:02}" for number in range(70)]
NEW_FIELDS = {"composite", "members", "depends_on", "excuse", "blocked_by", "down_by_itself",
              "dependency_seconds", "dependencies", "blocked", "blocked_total", "steps"}


def listed(server):
    return server.get("/api/v1/targets", {"scope": "fleet", "limit": 1}).json()


def wait_for_states(server, blocked=0, **states):
    def settled():
        page = listed(server)
        return page["blocked_total"] == blocked and page["states"] == {
            "down": 0, "unknown": 0, "excluded": 0, "up": 0, **states}
    wait_for(settled, f"{states}, with {blocked} blocked")


def rewriting_proxy(rig, server, rewrite):
    """Passes each object of the API's answers through `rewrite`."""
    def answer(request):
        status, headers, body = proxy.forward(request)
        if request.path.startswith("/api/"):
            body = json.dumps(json.loads(body, object_hook=rewrite))
        return status, headers, body

    proxy = proxy_for(rig, server)
    proxy.answer = answer
    return proxy


@pytest.fixture(scope="module")
def composed(module_rig, urls):
    """Yesterday eu and us were each down for ten minutes, five of them together."""
    good, bad = urls
    now = int(time.time()) // 60 * 60
    outage = now - DAY
    config = {
        "defaults": DEFAULTS,
        "targets": [
            {"name": "eu", "url": good, "labels": {"role": "edge"}},
            {"name": "us", "url": good, "labels": {"role": "edge"}},
            {"name": HOSTILE, "url": bad, "labels": {"note": HOSTILE}},
            {"name": "patched", "url": good},
            {"name": "counted", "url": good, "depends_on": ["eu", "patched"]},
            {"name": "excused", "url": good, "depends_on": {"targets": ["eu"], "excuse": True}}],
        "composites": [
            {"name": "both", "all_of": ["eu", "us"]},
            {"name": "edge", "any_of": {"labels": {"role": "edge"}}},
            {"name": "quorum", "at_least": 2, "of": ["eu", "us", HOSTILE]},
            {"name": "broken", "all_of": {"labels": {"note": HOSTILE}}},
            {"name": "resting", "all_of": ["patched"]},
            {"name": "empty", "all_of": {"labels": {"role": "none"}}}],
        "maintenance": [{"reason": "upgrade", "targets": ["patched"], "from": rfc3339(now - 3600),
                         "to": rfc3339(now + 3600)}]}
    spells = {"eu": (outage, 600), "us": (outage + 300, 600), "counted": (outage + 60, 240),
              "excused": (outage + 60, 240)}
    past = [probe for name, spell in spells.items()
            for probe in minutes(name, outage - 3600, outage + 3600, down=[spell])]
    server = start_with_history(module_rig, config, past)
    wait_for_states(server, down=2, unknown=1, excluded=2, up=7)
    return server


@pytest.fixture(scope="module")
def blocked(module_rig, urls):
    """dns is down and blocks CHILDREN. "alone" is down, though its parent is up."""
    good, bad = urls
    server = Sloprobe(module_rig, {"defaults": DEFAULTS, "targets": [
        {"name": "dns", "url": bad}, {"name": "alone", "url": bad, "depends_on": [SOUND[0]]},
        *({"name": name, "url": bad, "depends_on": ["dns"], "labels": {"team": name[-2]}}
          for name in CHILDREN),
        *({"name": name, "url": good} for name in SOUND)]})
    wait_for_states(server, blocked=60, down=62, up=70)
    return server


def test_a_composites_row_says_its_rule_and_how_its_members_stand(composed, browser):
    browser.open(composed.url)
    facts = {name: browser.texts(f"{row(name)} .facts > span")
             for name in ("both", "edge", "quorum", "broken", "resting")}
    assert facts == {
        "both": ["All of 2 members", "2 up"],
        "edge": ["Any of 2 members with role=edge", "2 up"],
        "quorum": ["At least 2 of 3 members", "2 up, 1 down"],
        "broken": [f"All of 1 member with note={HOSTILE}", "0 up, 1 down"],
        "resting": ["All of 1 member", "0 up, 1 excluded"]}
    assert browser.texts(".facts .short") == ["2 up, 1 down"]
    assert browser.texts(".facts .missed") == ["0 up, 1 down"]
    assert browser.texts(f"{row('broken')} .why") == [f"Member {HOSTILE} failed."]
    assert browser.texts(f"{row('empty')} .why") == ["It has no members."]


def test_a_composites_page_says_what_each_member_spent_and_nothing_of_probes(composed, browser):
    browser.open(target_page(composed, "both"))
    assert list(cards(browser))[1:] == ["Members", "Last 30 days", "Outages"]
    assert browser.texts(".about .facts > span") == [
        "composite, judged every 1s", "All of 2 members", "2 up"]
    assert not re.search("[Pp]robe|p95", browser.texts("main")[0])
    assert sorted(table(browser, "Members")) == [
        [name, "Up", "10m", "7m 30s", "17.4%"] for name in ("eu", "us")]
    (outage,) = table(browser, "Outages")
    assert outage[2] == "15m" and outage[4] == "Members eu and us failed"
    browser.find(".members [data-key=us] a").click()
    browser.wait_for_texts("h1 bdi", ["us"])


def test_a_members_bad_time_is_its_own_and_spends_only_while_the_composite_is_bad(
        composed, browser):
    browser.open(target_page(composed, "edge"))
    assert browser.texts(".members th")[2:] == ["Bad time", "Spent", "Of budget"]
    assert sorted(table(browser, "Members")) == [
        [name, "Up", "10m", "2m 30s", "5.8%"] for name in ("eu", "us")]


def test_a_composite_whose_members_are_all_excluded_says_so(composed, browser):
    browser.open(target_page(composed, "resting"))
    assert browser.texts(".trouble strong") == ["All its members are excluded."]
    assert table(browser, "Members") == [["patched", "Excluded", "None", "None", "0%"]]
    (spell,) = table(browser, "Excluded time")
    assert (spell[1], spell[3]) == ("Not yet", "now All members excluded")


def test_of_thousands_of_members_the_costliest_and_the_down_are_shown(rig, composed, browser):
    def member(number):
        spent = max(0, 100 - number)
        return {"name": f"m{number}", "state": {0: "gone", 9000: "down"}.get(number, "up"),
                "bad_seconds": spent, "spent_seconds": spent, "budget_spent": spent / 2592}

    proxy = rewriting_proxy(rig, composed, lambda part: (
        {**part, "members": [member(number) for number in range(10000)]} if "slos" in part
        else part))
    browser.open(target_page(proxy, "edge"))
    members = table(browser, "Members")
    assert [cells[:2] for cells in members[:3]] == [["m9000", "Down"], ["m0", "Gone"], ["m1", "Up"]]
    assert len(members) == 51 and "These are 51 of 10,000" in cards(browser)["Members"]
    assert browser.texts(".members [data-key=m0] a") == []
    browser.click_link("All with these labels")
    browser.wait_for_texts(".name", ["eu", "us"])
    leave(browser)


def test_a_page_says_what_each_dependency_cost_excused_or_not(composed, browser):
    browser.open(target_page(composed, "counted"))
    assert sorted(table(browser, "Dependencies")) == [
        ["eu", "Not blocking", "4m, or 9.3% of the 30d budget"],
        ["patched", "Not blocking", "None"]]
    assert table(browser, "Outages")[0][4] == "Not recorded blocked by eu for 4m"
    assert "Of the time spent, 4m was blocked by a dependency." in browser.texts(".columns")[0]

    browser.open(target_page(composed, "excused"))
    assert table(browser, "Dependencies") == [["eu", "Not blocking", "4m, excused"]]
    assert "Another 4m was blocked by a dependency, and is excused." in browser.texts(".columns")[0]
    assert browser.texts(".figures .left") == ["100% left"]


def test_a_report_names_the_parent_of_an_outage_and_the_rule_of_a_composite(composed):
    def report(form):
        return composed.get("/api/v1/report", {"window": "true", "format": form})

    (excused,) = (slo for slo in report("json").json()["slos"] if slo["target"] == "excused")
    assert excused["outages"][0]["blocked_by"] == [{"name": "eu", "cost_seconds": 240}]
    for form in ("table", "markdown", "html"):
        assert report(form).text.count("blocked by eu for 4m") == 2, form
    for rule in ("all of 2 members", "at least 2 of 3 members",
                 "any of the members with role=edge"):
        assert f"needs {rule}" in report("html").text


def test_on_a_phone_a_reports_figures_stand_under_their_headings(composed, browser):
    browser.emulate(width=360)
    browser.driver.get(f"{composed.url}/api/v1/report?window=true&format=html")
    for section in ("members", "dependencies"):
        heading, *rows = browser.evaluate(f"""[...document.querySelectorAll("#{section} tr")].map(
            (row) => [...row.cells].map((cell) => Math.round(cell.getBoundingClientRect().x)))""")
        assert rows and all(each == heading for each in rows), section


def test_a_composites_members_name_what_blocks_them_and_spend_no_more_than_they_failed(
        rig, urls, browser):
    good, bad = urls
    server = Sloprobe(rig, {"defaults": DEFAULTS, "targets": [
        {"name": "dns", "url": bad}, {"name": "cart", "url": bad, "depends_on": ["dns"]}],
        "composites": [{"name": "shop", "all_of": ["cart"]}]})
    wait_for_states(server, blocked=1, down=3)
    shop = server.get("/api/v1/target", {"name": "shop"}).json()
    (cart,) = shop["members"]
    assert cart["bad_seconds"] == cart["spent_seconds"] > 0
    browser.open(target_page(server, "shop"))
    assert table(browser, "Members")[0][:2] == ["cart", "Down blocked by dns"]


def test_a_blocked_member_says_so_though_ten_in_maintenance_have_cost_more(rig, urls, browser):
    good, bad = urls
    now, resting = int(time.time()), SOUND[:10]
    past = [probe for name in resting
            for probe in minutes(name, now - 3 * 3600, now - 3600, down=[(now - 2 * 3600, 1800)])]
    server = start_with_history(rig, {
        "defaults": DEFAULTS,
        "targets": [{"name": "dns", "url": bad},
                    {"name": "cart", "url": bad, "depends_on": ["dns"]},
                    *({"name": name, "url": good} for name in resting)],
        "composites": [{"name": "shop", "all_of": ["cart", *resting]}],
        "maintenance": [{"reason": "upgrade", "targets": resting, "from": rfc3339(now - 600),
                         "to": rfc3339(now + 3600)}]}, past)
    wait_for_states(server, blocked=1, down=3, excluded=10)
    assert server.get("/api/v1/target", {"name": "shop"}).json()["members"][-1]["name"] == "cart"
    browser.open(target_page(server, "shop"))
    assert table(browser, "Members")[0][:2] == ["cart", "Down blocked by dns"]


def test_a_parents_outage_is_one_item_that_leads_to_what_it_blocks(blocked, browser):
    open_unread(browser, blocked.url)
    assert browser.texts("h1") == ["2 of 132 targets are down, 60 more are blocked"]
    assert browser.texts(".trouble.blocked") == ["Blocks 60 targets. Show them"]
    browser.find(f"{row('dns')} .blocked a").click()
    browser.wait_for_texts(".pager span", ["1–50 of 60"])
    assert set(browser.texts(".name")) < set(CHILDREN)
    assert set(browser.texts("li.row > .state")) == {"Blocked"}

    browser.click_link("Blocked by dns ×")
    browser.wait_for_texts(".pager span", ["1–50 of 72"])


def test_pages_jump_the_blocked_targets_and_skip_no_other(blocked, browser):
    open_unread(browser, blocked.url)
    first = browser.texts(".name")
    assert sorted(first[:2]) == ["alone", "dns"] and first[2:] == SOUND[:48]
    browser.click_link("Next")
    browser.wait_for_texts(".name", SOUND[48:])
    assert browser.texts(".pager > *") == ["Previous", "51–72 of 72"]
    assert browser.texts(".causes .trouble") == ["dns blocks 60 targets. It is down. Show them"]
    browser.click_link("Previous")
    browser.wait_for_texts(".name", first)

    browser.open(f"{blocked.url}/?offset=5000")
    assert browser.texts(".name") == SOUND[48:]
    browser.open(f"{blocked.url}/?state=down")
    assert browser.texts(".name") == first[:2] and browser.texts(".pager") == []


def test_a_search_or_the_order_by_name_has_the_blocked_rows(blocked, browser):
    open_unread(browser, f"{blocked.url}/?sort=name")
    assert browser.texts(".name") == ["alone", *CHILDREN[:49]]
    browser.open(f"{blocked.url}/?search=child-07")
    assert browser.texts("h1, .elsewhere") == [
        "1 of 1 matching target is blocked by dns", "Outside this filter: 2 down, 59 blocked"]
    assert re.fullmatch(r"Down for .*, blocked by dns\.", browser.texts(".trouble strong")[0])


def test_a_label_that_hides_the_parent_still_names_it(blocked, browser):
    open_unread(browser, f"{blocked.url}/?label=team=1")
    assert browser.texts("h1") == ["10 of 10 matching targets are blocked by dns"]
    assert browser.find("#icon").get_attribute("href").endswith("alarm.svg")
    assert browser.texts(".causes strong") == ["dns blocks 10 matching targets."]
    browser.click_link("Show them")
    wait_for(lambda: sorted(browser.texts(".name")) == CHILDREN[10:20], "the team's targets")


def test_a_report_on_the_blocked_targets_has_no_other(blocked, browser):
    browser.open(f"{blocked.url}/?blocked_by=dns")
    browser.click_link("Report on these")
    browser.wait_for_texts("form bdi", ["dns"])
    Select(browser.find("#format-field")).select_by_value("json")
    report = json.loads(download(browser).read_text())
    assert sorted(slo["target"] for slo in report["slos"]) == CHILDREN


def test_the_pages_of_child_and_parent_name_each_other(blocked, browser):
    browser.open(target_page(blocked, "alone"))
    assert browser.texts("h1 .state") == ["Down"]
    assert table(browser, "Dependencies") == [[SOUND[0], "Not blocking", "None"]]

    browser.open(target_page(blocked, CHILDREN[0]))
    assert browser.driver.title.startswith(f"Blocked: {CHILDREN[0]}")
    assert table(browser, "Dependencies")[0][:2] == ["dns", "Blocking"]
    browser.find(".trouble.blocked a").click()
    browser.wait_for_texts(".trouble.blocked", ["Blocks 60 targets. Show them"])
    assert browser.texts("h1 bdi") == ["dns"]


def test_a_parent_on_another_shard_that_is_not_yet_down_is_the_cause(rig, urls, browser):
    good, bad = urls
    parent, child = name_in_shard(HOSTILE, 0, 2), name_in_shard("child", 1, 2)
    fleet = Fleet(rig, {"defaults": DEFAULTS, "targets": [
        {"name": parent, "url": good, "failure_threshold": 100},
        {"name": child, "url": good, "depends_on": [parent]}]})
    pods = fleet.start_all(2)
    wait_for_states(pods[1], up=2)
    for pod, target in zip(pods, fleet.config["targets"]):
        target["url"] = bad
        pod.reload(fleet.config)
        pod.wait_for_probes(target["name"], "failure")
    wait_for_states(pods[1], blocked=1, down=1, up=1)

    browser.emulate(width=340)
    open_unread(browser, pods[1].url)
    assert browser.texts("h1") == [f"1 of 2 targets is blocked by {parent}"]
    (cause,) = browser.texts(".causes .trouble")
    assert cause.startswith(f"{parent} blocks 1 target. It is ") and "It is down" not in cause
    assert browser.texts(".name") == [parent] and browser.texts("main img") == []
    assert browser.evaluate("document.documentElement.scrollWidth") <= 340


def test_a_cause_that_is_itself_blocked_points_to_the_root(rig, urls, browser):
    good, bad = urls
    targets = [{"name": "root", "url": bad}, {"name": "gate", "url": bad, "depends_on": ["root"]},
               {"name": "leaf", "url": bad, "depends_on": ["gate"]}]
    server = Sloprobe(rig, {"defaults": DEFAULTS, "targets": targets})
    wait_for_states(server, blocked=2, down=3)
    open_unread(browser, server.url)
    assert browser.texts(".name") == ["root"]
    assert browser.texts(".causes .trouble") == [
        "gate blocks 1 target. It is itself blocked by root. Show it"]

    # A child that stays down is an outage of its own.
    targets[0]["url"] = good
    server.reload({"defaults": DEFAULTS, "targets": targets})
    wait_for_states(server, blocked=1, down=2, up=1)
    hurry(browser)
    browser.wait_for_texts(".name", ["gate", "root"])
    assert browser.texts("h1") == ["1 of 3 targets is down, 1 more is blocked"]
    assert browser.texts(".causes .trouble") == []


def test_answers_of_an_older_release_read_as_before(rig, blocked, browser):
    proxy = rewriting_proxy(rig, blocked, lambda part: {
        name: value for name, value in part.items() if name not in NEW_FIELDS})
    open_unread(browser, proxy.url)
    assert browser.texts("h1") == ["62 of 132 targets are down"]
    assert browser.texts("li.row > .state") == ["Down"] * 50
    browser.open(target_page(proxy, CHILDREN[0]))
    assert browser.texts("h1 .state") == ["Down"] and "Dependencies" not in cards(browser)
    assert not re.search("undefined|NaN", browser.texts("main")[0])
    leave(browser)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_names_stay_text_and_all_fits_a_phone(composed, blocked, browser, theme):
    browser.emulate(width=340, theme=theme)
    for url in (composed.url, target_page(composed, "broken"), target_page(composed, "counted"),
                f"{blocked.url}/?blocked_by=dns", target_page(blocked, CHILDREN[0])):
        browser.open(url)
        assert browser.evaluate("document.documentElement.scrollWidth") <= 340, url
        assert browser.texts("main img") == []
