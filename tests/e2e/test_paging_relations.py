"""Who is told of a parent's outage and of a composite's, by real Prometheus and Alertmanager."""

from rig.alertmanager import Alertmanager
from rig.fleet import Fleet, name_in_shard
from rig.mocks import HttpMock
from rig.paging import (PAGE, TICKET, quick_defaults, start_prometheus, told,
                        wait_until_all_is_sent)
from rig.servers import scrape_job
from rig.sloprobe import Sloprobe


def test_a_parent_and_twenty_children_are_one_page_and_a_child_that_stays_down_is_another(rig):
    site = HttpMock(rig)
    config = {"defaults": quick_defaults(PAGE, TICKET) | {"depends_on": ["parent"]}, "targets": [
        {"name": name, "url": f"{site.url}/{name}"}
        for name in ("parent", *(f"child-{n}" for n in range(20)))]}
    replicas = [Sloprobe(rig, config) for _ in range(2)]
    alertmanager = Alertmanager(rig, group_wait="4s")
    prometheus = start_prometheus(rig, alertmanager, [scrape_job(*replicas)])
    prometheus.wait_for_rows("sum(sloprobe_target_up) == 42")

    def fail_everything():
        site.answer = lambda request: 503
        prometheus.wait_for_rows("sum(sloprobe_target_up) == 0")
        prometheus.wait_for_rows('sum(sloprobe_slo_alert{target="parent"}) == 4')
        wait_until_all_is_sent(prometheus, alertmanager)

    def children_that_ever_alerted():
        return {labels["target"] for labels, _ in prometheus.query(
            'count_over_time(ALERTS{target=~"child.*"}[1h])')}

    fail_everything()
    site.answer = lambda request: 200
    prometheus.wait_for_rows("sum(sloprobe_target_up) - sum(sloprobe_target_blocked) == 42")
    prometheus.wait_for_rows('absent(ALERTS{severity="page"})')
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "target") == [("SloprobeFastBurn", "parent")]
    assert set(told(alertmanager.tickets(), "target")) == {
        ("SloprobeSlowBurn", "parent"), ("SloprobeTargetDown", "parent")}
    assert children_that_ever_alerted() == set()

    fail_everything()
    assert children_that_ever_alerted() == set()
    site.answer = lambda request: 503 if request.path == "/child-7" else 200
    prometheus.wait_for_rows('sloprobe_slo_alert{target="child-7", severity="page"} == 1')
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "target") == [
        ("SloprobeFastBurn", name) for name in ("child-7", "parent", "parent")]
    assert ("SloprobeTargetDown", "child-7") in told(alertmanager.tickets(), "target")
    assert children_that_ever_alerted() == {"child-7"}


def test_children_that_are_down_before_a_slow_parent_on_another_shard_is_probed_add_no_page(rig):
    site, parent = HttpMock(rig), name_in_shard("parent", 0, 2)
    children = [name_in_shard(f"child-{n}", n % 2, 2) for n in range(20)]
    pods = Fleet(rig, {
        "defaults": quick_defaults(PAGE, TICKET) | {"depends_on": [parent]},
        "targets": [{"name": parent, "url": f"{site.url}/parent", "interval": "6s",
                     "slo": {"alerts": {"tiers": [PAGE | {"short": "12s", "long": "2m"}]}}},
                    *({"name": name, "url": f"{site.url}/{name}"} for name in children)],
    }).start_all(2)
    alertmanager = Alertmanager(rig, group_wait="4s")
    prometheus = start_prometheus(rig, alertmanager, [scrape_job(*pods)])
    prometheus.wait_for_rows("sum(sloprobe_target_up) == 21")

    # The fault begins as the parent passes a probe, so the children fail for longest without it.
    def pass_the_parent_once_more(request):
        if request.path == "/parent":
            site.answer = lambda request: 503
        return 200

    site.answer = pass_the_parent_once_more
    prometheus.wait_for_rows(f'sloprobe_slo_alert{{target="{parent}"}} == 1')
    prometheus.wait_for_rows("sum(sloprobe_target_up) == 0")
    wait_until_all_is_sent(prometheus, alertmanager)
    site.answer = lambda request: 200
    prometheus.wait_for_rows("sum(sloprobe_target_up) - sum(sloprobe_target_blocked) == 21")
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "target") == [("SloprobeFastBurn", parent)]
    assert told(alertmanager.tickets(), "target") == [("SloprobeTargetDown", parent)]
    assert prometheus.query('count_over_time(ALERTS{target=~"child.*"}[1h])') == []


def test_a_composite_pages_with_its_own_labels_and_names_the_members_that_fail(rig):
    site, names = HttpMock(rig), ["eu", "us", "asia"]
    server = Sloprobe(rig, {
        "defaults": quick_defaults(PAGE),
        "targets": [{"name": name, "url": f"{site.url}/{name}"} for name in names],
        "composites": [{"name": "regions", "at_least": 2, "of": names, "labels": {"team": "edge"},
                        "runbook": "https://wiki.test/regions"}]})
    alertmanager = Alertmanager(rig)
    prometheus = start_prometheus(rig, alertmanager, [scrape_job(server)])
    # These tiers have no 5m window, so the rules know of its verdicts by its judged time alone.
    prometheus.wait_for_rows('target:sloprobe_composite_judged:group{target="regions"}')

    site.answer = lambda request: 200 if request.path == "/asia" else 503
    [page] = server.process.wait_for(lambda: [
        each for each in alertmanager.pages() if each["commonLabels"]["target"] == "regions"],
        "the composite's page")
    assert page["commonLabels"] == {
        "alertname": "SloprobeFastBurn", "job": "sloprobe", "target": "regions", "team": "edge",
        "slo": "availability", "severity": "page"}
    notes = page["commonAnnotations"]
    assert notes["reason"] == "members: eu, us"
    assert notes["runbook_url"] == "https://wiki.test/regions"
    assert notes["status_url"] == server.url + "/?target=regions"
    assert 99 < float(notes["budget_remaining"].rstrip("%")) < 100
