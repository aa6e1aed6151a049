"""From a failing target to a pager, through real Prometheus and Alertmanager."""

import json
import time
from signal import SIGKILL

from rig.alertmanager import Alertmanager
from rig.mocks import HttpMock
from rig.process import wait_for
from rig.servers import Prometheus, scrape_job
from rig.sloprobe import Sloprobe
from rig.web import fetch

# Windows of seconds, so that a page fires and clears within a test.
DEFAULTS = {"interval": "500ms", "slo": {"objective": 99, "alerts": {"tiers": [
    {"severity": "page", "short": "3s", "long": "30s", "factor": 10}]}}}


def start_prometheus(rig, alertmanager, *replicas):
    prometheus = Prometheus(rig, [scrape_job(*replicas)], alertmanager.prometheus_config(),
                            args=["--rules.alert.resend-delay=1s"])
    prometheus.wait_for_rows(f"count(sloprobe_build_info) == {len(replicas)}")
    return prometheus


def test_two_replicas_give_one_page_that_outlasts_their_restart_and_then_resolves(rig):
    shop = HttpMock(rig)
    config = {"defaults": DEFAULTS, "targets": [
        {"name": "checkout", "url": shop.url, "labels": {"team": "shop"},
         "runbook": "https://wiki.test/checkout"}]}
    replicas = [Sloprobe(rig, config) for _ in range(2)]
    alertmanager = Alertmanager(rig)
    prometheus = start_prometheus(rig, alertmanager, *replicas)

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


def test_a_shared_fault_pages_once_and_spares_an_unrelated_page(rig):
    shared, lone = HttpMock(rig), HttpMock(rig)
    targets = [{"name": f"shared-{n}", "url": shared.url} for n in range(5)]
    targets += [{"name": "lone", "url": lone.url, "http": {"fail_if_body_matches_regexp": ["x"]}}]
    server = Sloprobe(rig, {"defaults": DEFAULTS, "targets": targets})
    alertmanager = Alertmanager(rig, group_wait="4s")
    start_prometheus(rig, alertmanager, server)

    shared.answer = lambda request: 503
    wait_for(lambda: len(alertmanager.alerts(filter="alertname=SloprobeFastBurn")) == 5, "5 burns")
    lone.answer = lambda request: (200, {}, "x")

    def subjects():
        labels = [page["commonLabels"] for page in alertmanager.pages()]
        return sorted((each["alertname"], each.get("target") or each["reason"]) for each in labels)
    wait_for(lambda: len(subjects()) >= 2, "two pages")
    assert subjects() == [("SloprobeFastBurn", "lone"), ("SloprobeSharedFault", "status")]


def test_a_page_inhibits_its_ticket_and_availability_inhibits_latency(rig):
    alertmanager = Alertmanager(rig)
    heard = {("SloprobeFastBurn", "a", "availability"), ("SloprobeTargetDown", "a", ""),
             ("SloprobeSlowBurn", "b", "availability"), ("SloprobeFastBurn", "b", "latency")}
    inhibited = {("SloprobeSlowBurn", "a", "availability"), ("SloprobeFastBurn", "a", "latency"),
                 ("SloprobeSlowBurn", "a", "latency"), ("SloprobeSlowBurn", "b", "latency")}
    keys = ("alertname", "target", "slo")
    alerts = [{"labels": dict(zip(keys, alert))} for alert in heard | inhibited]
    assert fetch(alertmanager.url + "/api/v2/alerts", method="POST", body=json.dumps(alerts),
                 headers={"Content-Type": "application/json"}).status == 200

    def active():
        return {tuple(alert["labels"].get(key, "") for key in keys)
                for alert in alertmanager.alerts(inhibited="false")}
    wait_for(lambda: active() == heard, "the inhibitions")
