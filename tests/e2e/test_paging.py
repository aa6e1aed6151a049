"""From a failing target to a pager, through real Prometheus and Alertmanager."""

import time
from signal import SIGKILL
from urllib.parse import parse_qs, urlsplit

from rig.alertmanager import Alertmanager
from rig.mocks import HttpMock
from rig.paging import (PAGE, TICKET, quick_defaults, start_prometheus, told,
                        wait_until_all_is_sent)
from rig.process import wait_for
from rig.servers import scrape_job
from rig.sloprobe import Sloprobe
from rig.web import fetch


def test_two_replicas_give_one_page_that_outlasts_their_restart_and_then_resolves(rig):
    shop = HttpMock(rig)
    config = {"defaults": quick_defaults(PAGE), "targets": [
        {"name": "checkout", "url": shop.url, "labels": {"team": "shop"},
         "runbook": "https://wiki.test/checkout"}]}
    replicas = [Sloprobe(rig, config) for _ in range(2)]
    alertmanager = Alertmanager(rig)
    prometheus = start_prometheus(rig, alertmanager, [scrape_job(*replicas)])

    shop.answer = lambda request: 503
    prometheus.wait_for_rows('sum(sloprobe_slo_alert{severity="page"}) == 2')
    (alert,) = wait_for(alertmanager.pages, "a page")[0]["alerts"]
    assert alert["labels"] == {
        "alertname": "SloprobeFastBurn", "job": "sloprobe", "target": "checkout", "team": "shop",
        "slo": "availability", "severity": "page"}
    assert alert["annotations"]["runbook_url"] == "https://wiki.test/checkout"
    assert 99 < float(alert["annotations"]["budget_remaining"].rstrip("%")) < 100

    prometheus.wait_for_rows(f"min(sloprobe_store_last_write_timestamp_seconds) > {time.time()}")
    for replica in replicas:
        replica.process.stop(SIGKILL)
    prometheus.wait_for_rows("max(max_over_time(up[4s])) == 0")
    for replica in replicas:
        replica.process.start()
    prometheus.wait_for_rows('sum(sloprobe_slo_alert{severity="page"}) == 2')
    assert [page["status"] for page in alertmanager.pages()] == ["firing"]

    shop.answer = lambda request: 200
    wait_for(lambda: len(alertmanager.pages()) > 1, "the resolution")
    assert [page["status"] for page in alertmanager.pages()] == ["firing", "resolved"]
    assert not prometheus.query('ALERTS{severity="page"}')


def test_each_target_pages_once_says_why_and_links_to_its_own_page(rig):
    odd_name = 'a"b\\c&d=e#f+é`$1'
    failing, slow = HttpMock(rig), HttpMock(rig)
    defaults = quick_defaults(PAGE, TICKET, window="7d")
    server = Sloprobe(rig, {"defaults": defaults, "targets": [
        {"name": odd_name, "url": failing.url, "slo": {"latency": {"threshold": "10s"}}},
        {"name": "slow", "url": slow.url, "interval": "1s",
         "slo": {"latency": {"threshold": "50ms", "objective": 99}}}]},
        args=["--web.grafana-url=https://grafana.test/"], prefix="/slo")
    alertmanager = Alertmanager(rig, group_wait="4s")
    prometheus = start_prometheus(
        rig, alertmanager, [scrape_job(server) | {"metrics_path": "/slo/metrics"}])

    failing.answer = lambda request: 503
    slow.answer = lambda request: time.sleep(0.1) or 200
    prometheus.wait_for_rows("sum(sloprobe_slo_alert) == 6")
    wait_until_all_is_sent(prometheus, alertmanager)
    assert told(alertmanager.pages(), "target", "slo") == [
        ("SloprobeFastBurn", odd_name, "availability"), ("SloprobeFastBurn", "slow", "latency")]
    assert told(alertmanager.tickets(), "target") == [("SloprobeTargetDown", odd_name)]

    for page in alertmanager.pages():
        name, notes = page["commonLabels"]["target"], page["commonAnnotations"]
        assert notes["reason"] == {odd_name: "status", "slow": "slow: over 50ms"}[name]
        assert notes["budget_window"] == "7d"
        assert notes["status_url"].startswith(server.url + "/?")
        assert parse_qs(urlsplit(notes["status_url"]).query) == {"target": [name]}
        assert fetch(notes["status_url"]).status == 200
        assert notes["dashboard_url"].startswith("https://grafana.test/d/sloprobe-target?")
        assert parse_qs(urlsplit(notes["dashboard_url"]).query) == {
            "var-job": ["sloprobe"], "var-target": [name]}


def test_the_link_of_an_adopted_target_survives_a_scrape_that_sets_its_own_target(rig):
    failing = HttpMock(rig, lambda request: 503)
    server, alertmanager = Sloprobe(rig, {"defaults": quick_defaults(PAGE)}), Alertmanager(rig)
    adopting = {"job_name": "probes", "metrics_path": "/probe",
                "params": {"objective": ["99"], "target": [failing.url]},
                "static_configs": [{"targets": [server.address], "labels": {"target": "shop"}}]}
    start_prometheus(rig, alertmanager, [scrape_job(server), adopting])
    [page] = server.process.wait_for(alertmanager.pages, "a page")
    link = page["commonAnnotations"]["status_url"]
    assert parse_qs(urlsplit(link).query) == {"target": [failing.url]}
