"""Clusters with the same job and targets never mix, wherever the label that parts them is set."""

import pytest

from rig.alertmanager import Alertmanager
from rig.mocks import HttpMock
from rig.paging import PAGE, quick_defaults, start_prometheus, told, wait_until_all_is_sent
from rig.sloprobe import Sloprobe


class Site:
    """A sloprobe with five targets. Its budget and its runbook are like no other site's."""

    def __init__(self, rig, name, window, own_label):
        self.name, self.window, self.shop = name, window, HttpMock(rig)
        self.label = {"place": name}
        defaults = quick_defaults(PAGE, window=window) | {"labels": self.label if own_label else {}}
        self.sloprobe = Sloprobe(rig, {"defaults": defaults, "targets": [
            {"name": f"shop-{n}", "url": f"{self.shop.url}/{n}", "runbook": f"https://{name}.test"}
            for n in range(5)]})

    def scraped_with(self, **labels):
        return {"targets": [self.sloprobe.address], "labels": {"pod": "sloprobe-0", **labels}}


def start_watching(rig, alertmanager, sites, parted_by):
    def start(*static_configs, **external_labels):
        job = {"job_name": "sloprobe", "static_configs": list(static_configs)}
        return start_prometheus(rig, alertmanager, [job], **external_labels)

    if parted_by == "external label":
        return [start(site.scraped_with(instance="same"), **site.label) for site in sites]
    if parted_by == "scrape label":
        return [start(*(site.scraped_with(instance="same", **site.label) for site in sites))]
    return [start(*(site.scraped_with() for site in sites))]


@pytest.mark.parametrize("parted_by", ["scrape label", "external label", "own label"])
def test_a_shared_fault_in_staging_mutes_no_page_and_each_page_has_its_own_figures(rig, parted_by):
    sites = staging, eu, us = [
        Site(rig, name, window, own_label=parted_by == "own label")
        for name, window in {"staging": "7d", "eu": "30d", "us": "1d"}.items()]
    alertmanager = Alertmanager(rig, group_wait="4s")
    watchers = start_watching(rig, alertmanager, sites, parted_by)

    staging.shop.answer = lambda request: 503
    watchers[0].wait_for_rows('ALERTS{alertname="SloprobeSharedFault"}')
    eu.shop.answer = us.shop.answer = lambda request: 503 if request.path == "/0" else 200
    for site in (eu, us):
        site.sloprobe.wait_for_metrics(lambda metrics: metrics.sum("sloprobe_slo_alert") == 1)
    for prometheus in watchers:
        wait_until_all_is_sent(prometheus, alertmanager)

    assert told(alertmanager.pages(), "place") == [
        ("SloprobeFastBurn", "eu"), ("SloprobeFastBurn", "us"), ("SloprobeSharedFault", "staging")]
    assert told(alertmanager.tickets(), "place") == [
        ("SloprobeTargetDown", "eu"), ("SloprobeTargetDown", "us")]
    notes = {page["commonLabels"]["place"]: page["commonAnnotations"]
             for page in alertmanager.pages()}
    for site in sites:
        assert notes[site.name]["status_url"].startswith(site.sloprobe.url + "/?")
        # The series of a cluster's own Prometheus lack its external labels.
        filtered = f"var-labels=place%7C%3D%7C{site.name}" in notes[site.name]["dashboard_url"]
        assert filtered == (parted_by != "external label")
    for site in (eu, us):
        assert notes[site.name]["runbook_url"] == f"https://{site.name}.test"
        assert notes[site.name]["budget_window"] == site.window
    # The same seconds are more of a day's budget than of a month's.
    budgets = [float(notes[site.name]["budget_remaining"].rstrip("%")) for site in (us, eu)]
    assert budgets[0] < budgets[1]
