"""A fault that many targets share is one page, in its own cluster alone."""

import pytest

from rig.alertmanager import Alertmanager
from rig.mocks import HttpMock
from rig.paging import (PAGE, TICKET, quick_defaults, start_prometheus, told,
                        wait_until_all_is_sent, wait_until_connected)
from rig.servers import Dnsmasq, scrape_job
from rig.sloprobe import Sloprobe

# From the example of earlier releases, which some users keep.
OLD_INHIBITIONS = [
    {"source_matchers": ['alertname="SloprobeFastBurn"'],
     "target_matchers": ['alertname="SloprobeSlowBurn"'], "equal": ["job", "target", "slo"]},
    {"source_matchers": ['alertname="SloprobeCoveredBySharedFault"'],
     "target_matchers": ['alertname=~"SloprobeFastBurn|SloprobeTargetDown"'],
     "equal": ["job", "target"]}]


def adopting_job(server, urls):
    return {"job_name": "probes", "metrics_path": "/probe", "params": {"objective": ["99"]},
            "static_configs": [{"targets": [server.address],
                                "labels": {"instance": url, "__param_target": url}}
                               for url in urls]}


@pytest.mark.parametrize("inhibitions", [[], OLD_INHIBITIONS], ids=["example", "old example"])
def test_dns_fails_for_six_of_twelve_targets_and_two_adopted_ones(rig, inhibitions):
    site, dns = HttpMock(rig), Dnsmasq(rig, {"shop.test": "127.0.0.1"})
    named = f"http://shop.test:{site.port}"
    server = Sloprobe(rig, {"defaults": quick_defaults(PAGE, TICKET), "targets": [
        *({"name": f"named-{n}", "url": f"{named}/{n}"} for n in range(6)),
        *({"name": f"numeric-{n}", "url": site.url} for n in range(6))]})
    alertmanager = Alertmanager(rig, group_wait="4s", inhibit_rules=inhibitions)
    prometheus = start_prometheus(rig, alertmanager, [
        scrape_job(server), adopting_job(server, [f"{named}/a", f"{named}/b"])])
    prometheus.wait_for_rows("sum(sloprobe_target_up) == 14")

    dns.process.stop()
    prometheus.wait_for_rows("sum(sloprobe_slo_alert) == 16")
    wait_until_all_is_sent(prometheus, alertmanager)
    dns.process.start()
    prometheus.wait_for_rows('sum(sloprobe_slo_alert{severity="page"}) == 0')
    server.restart()
    prometheus.process.stop()
    prometheus.process.start()
    wait_until_connected(prometheus)
    wait_until_all_is_sent(prometheus, alertmanager)
    assert prometheus.query('sum(sloprobe_slo_alert{severity="ticket"}) == 8')
    assert told(alertmanager.pages(), "job", "reason") == [
        ("SloprobeSharedFault", "sloprobe", "dns")]
    assert alertmanager.tickets() == []
    notes = alertmanager.pages()[0]["commonAnnotations"]
    assert notes["summary"] == "8 targets are down for one reason: dns"
    assert notes["status_url"] == server.url + "/?state=down"

    site.answer = lambda request: 503 if request.path == "/0" else 200
    prometheus.wait_for_rows('sloprobe_slo_alert{severity="page", target="named-0"} == 1')
    server.process.wait_for(lambda: len(told(alertmanager.pages())) > 1, "a second page")
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "target") == [
        ("SloprobeFastBurn", "named-0"), ("SloprobeSharedFault", None)]
    assert told(alertmanager.tickets(), "target") == [("SloprobeTargetDown", "named-0")]


def test_a_shared_fault_over_two_shards_pages_once_and_spares_an_unrelated_page(rig):
    shared, lone = HttpMock(rig), HttpMock(rig)
    targets = [{"name": f"shared-{n}", "url": shared.url} for n in range(5)]
    targets += [{"name": "lone", "url": lone.url, "http": {"fail_if_body_matches_regexp": ["x"]}}]
    for target in targets:
        target["labels"] = {"team": "shop"}
    shards = [Sloprobe(rig, {"defaults": quick_defaults(PAGE), "targets": targets},
                       args=["--shard.count=2", f"--shard.index={index}"]) for index in range(2)]
    assert all(len(shard.metrics().targets()) < 5 for shard in shards)
    alertmanager = Alertmanager(rig, group_wait="4s")
    prometheus = start_prometheus(rig, alertmanager, [scrape_job(*shards)])

    shared.answer = lambda request: 503
    lone.answer = lambda request: (200, {}, "x")
    prometheus.wait_for_rows("sum(sloprobe_slo_alert) == 6")
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "target", "reason", "team") == [
        ("SloprobeFastBurn", "lone", None, "shop"), ("SloprobeSharedFault", None, "status", "shop")]


def test_a_label_that_only_one_shards_targets_have_does_not_split_a_shared_fault(rig):
    site = HttpMock(rig)
    targets = [{"name": f"shop-{n}", "url": site.url} for n in range(16)]
    config = {"defaults": quick_defaults(PAGE), "targets": targets}
    shards = [Sloprobe(rig, config, args=["--shard.count=2", f"--shard.index={index}"])
              for index in range(2)]
    first = shards[0].metrics().targets()
    assert 5 <= len(first) <= 11, "each shard must have enough for a shared fault of its own"
    for target in targets:
        if target["name"] in first:
            target["labels"] = {"team": "shop"}
    assert [shard.reload(config).status for shard in shards] == [200, 200]
    alertmanager = Alertmanager(rig, group_wait="4s")
    prometheus = start_prometheus(rig, alertmanager, [scrape_job(*shards)])

    site.answer = lambda request: 503
    prometheus.wait_for_rows("sum(sloprobe_slo_alert) == 16")
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "reason", "team") == [("SloprobeSharedFault", "status", None)]
    assert alertmanager.tickets() == []
