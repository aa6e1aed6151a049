"""The alerting rules, the command that prints them, and the example files that use them."""

import re
import subprocess

import pytest
import yaml

from rig.process import REPOSITORY
from rig.sloprobe import run_sloprobe

RULES = REPOSITORY / "deploy/rules/sloprobe.yml"
ALERTS = [rule for group in yaml.safe_load(RULES.read_text())["groups"]
          for rule in group["rules"] if "alert" in rule]
CASES = sorted((REPOSITORY / "tests/rules").glob("*_test.yml"))

# What a cluster with nothing wrong reports, where that is not 1. None is no series.
HEALTHY = {
    "sloprobe_slo_alert": "0+0", "sloprobe_target_excluded": "0+0",
    "sloprobe_target_files_invalid": "0+0", "sloprobe_verdicts_lost_total": "0+0",
    "sloprobe_probes_total": "0+6", "sloprobe_slo_error_budget_remaining_ratio": "0.0001+0",
    "sloprobe_slo_threshold_seconds": "0.001+0", "sloprobe_process_targets": "1000+0",
    "sloprobe_tls_cert_expiry_timestamp_seconds": "1e9+0",
    "sloprobe_tls_cert_renewal_due_timestamp_seconds": "1e9+0",
    "sloprobe_process_targets_down": None, "sloprobe_process_targets_failing": None,
    "sloprobe_target_blocked": "0+0", "sloprobe_target_down_by_itself": "0+0",
    "sloprobe_slo_time_seconds_total": "0+60",
    "sloprobe_slo_read_problem": None, "sloprobe_slo_files_invalid": "0+0",
    "sloprobe_target_misconfigured": None, "sloprobe_peers": "0+0", "sloprobe_shard_index": "0+0"}


def must_pass(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("cases", CASES, ids=lambda path: path.stem)
def test_promtool_cases(cases):
    must_pass("promtool", "test", "rules", cases)


def healthy_neighbour(input_series):
    """A cluster with the same jobs, instances, pods and targets, and one label more."""
    neighbour = {}
    for each in input_series:
        name, _, labels = each["series"].partition("{")
        labels = '{anything="else",' + re.sub(
            r'\b(sloprobe_process|url|grafana_url|runbook|reason)="', r"\g<0>other-", labels)
        neighbour[name + labels] = HEALTHY.get(name, "1+0")
        if name == "sloprobe_target_info":
            own = re.sub(r',(url|module|source|runbook)="[^"]*"', "", labels)
            neighbour["sloprobe_probes_total" + own] = HEALTHY["sloprobe_probes_total"]
    return [{"series": series, "values": f"{values}x150"}
            for series, values in neighbour.items() if values]


@pytest.mark.parametrize("cases", CASES, ids=lambda path: path.stem)
def test_a_healthy_neighbour_changes_no_alert(rig, cases):
    # A series' values, such as 0x20, must not be read as a number.
    text = re.sub(r"values: (0x\d+)(?=[}\n])", r'values: "\1"', cases.read_text())
    suite = yaml.safe_load(text) | {"rule_files": [str(RULES)]}
    # With a neighbour, it is not true that Prometheus scrapes no sloprobe.
    suite["tests"] = [test for test in suite["tests"] if "scrapes no sloprobe" not in str(test)]
    for test in suite["tests"]:
        test["input_series"] += healthy_neighbour(test["input_series"])
        test["promql_expr_test"] = [case for case in test.get("promql_expr_test", [])
                                    if "ALERTS" in case["expr"]]
    must_pass("promtool", "test", "rules", rig.write(cases.name, yaml.safe_dump(suite)))


def test_each_page_says_why_and_has_links():
    pages = [rule for rule in ALERTS if rule["labels"]["severity"] == "page"]
    assert len(pages) == 4
    for rule in pages:
        assert {"reason", "status_url", "dashboard_url"} <= rule["annotations"].keys()


def test_each_alert_has_a_firing_case_and_a_silent_one():
    covered = {(case["alertname"], "exp_alerts" in case)
               for path in CASES for test in yaml.safe_load(path.read_text())["tests"]
               for case in test.get("alert_rule_test", [])}
    assert covered == {(rule["alert"], firing) for rule in ALERTS for firing in (True, False)}


def test_the_command_prints_the_rule_file():
    printed = run_sloprobe("rules")
    assert (printed.returncode, printed.stdout) == (0, RULES.read_text())


def test_the_command_prints_the_same_rules_for_the_operator():
    resource = yaml.safe_load(run_sloprobe("rules", "--format", "operator").stdout)
    assert resource["apiVersion"] == "monitoring.coreos.com/v1"
    assert resource["kind"] == "PrometheusRule"
    assert resource["spec"] == yaml.safe_load(RULES.read_text())


def test_the_example_prometheus_configuration_loads():
    must_pass("promtool", "check", "config", REPOSITORY / "examples/monitoring/prometheus.yml")
