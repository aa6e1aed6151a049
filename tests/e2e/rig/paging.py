"""What the tests of paging share: quick SLOs, a Prometheus with the rules, and what was sent."""

import time

from rig.servers import Prometheus
from rig.web import fetch

# Windows of seconds, so that a page fires and clears within a test. The ticket outlasts the test,
# as the default one outlasts a fault by hours.
PAGE = {"severity": "page", "short": "3s", "long": "30s", "factor": 10}
TICKET = {"severity": "ticket", "short": "1h", "long": "2h", "factor": 0.05}


def quick_defaults(*tiers, **slo):
    return {"interval": "500ms", "slo": {"objective": 99, "alerts": {"tiers": list(tiers)}, **slo}}


def start_prometheus(rig, alertmanager, jobs, **external_labels):
    """Returns once it has scraped everything, and would send an alert."""
    config = alertmanager.prometheus_config() | {"global": {
        "scrape_interval": "1s", "evaluation_interval": "1s", "external_labels": external_labels}}
    prometheus = Prometheus(rig, jobs, config)
    count = sum(len(each["targets"]) for job in jobs for each in job["static_configs"])
    prometheus.wait_for_rows(f"sum(up) == {count}")
    wait_until_connected(prometheus)
    return prometheus


def wait_until_connected(prometheus):
    """An alert that fires before Prometheus has found Alertmanager waits a minute."""
    def found():
        return fetch(prometheus.url + "/api/v1/alertmanagers").json()["data"]["activeAlertmanagers"]
    prometheus.wait_until_ready()
    prometheus.process.wait_for(found, "Prometheus to find Alertmanager")


def told(notifications, *labels):
    """For each notification of a new alert, its name and these labels."""
    return sorted(tuple(each["commonLabels"].get(name) for name in ("alertname", *labels))
                  for each in notifications if each["status"] == "firing")


def wait_until_all_is_sent(prometheus, alertmanager):
    """Returns once what the latest scrape means has been evaluated, and has left Alertmanager."""
    for series in ("sloprobe_build_info", "job:sloprobe_targets:count"):
        prometheus.wait_for_rows(f"min(timestamp({series})) > {time.time() + 1}")
    # That rule comes first, so only the next evaluation shows that the alerts of this one are out.
    prometheus.wait_for_rows(f"min(timestamp(job:sloprobe_targets:count)) > {time.time()}")
    alertmanager.wait_out_group_wait()
