"""The alerting rules, the command that prints them, and the example files that use them."""

import subprocess

import pytest
import yaml

from rig.process import REPOSITORY
from rig.sloprobe import run_sloprobe

RULES = REPOSITORY / "deploy/rules/sloprobe.yml"
CASES = sorted((REPOSITORY / "tests/rules").glob("*_test.yml"))


def must_pass(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("cases", CASES, ids=lambda path: path.stem)
def test_promtool_cases(cases):
    must_pass("promtool", "test", "rules", cases)


def test_each_alert_has_a_firing_case_and_a_silent_one():
    covered = {(case["alertname"], "exp_alerts" in case)
               for path in CASES for test in yaml.safe_load(path.read_text())["tests"]
               for case in test.get("alert_rule_test", [])}
    assert covered == {(rule["alert"], firing)
                       for group in yaml.safe_load(RULES.read_text())["groups"]
                       for rule in group["rules"] if "alert" in rule for firing in (True, False)}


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
