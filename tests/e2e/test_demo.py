"""What `scripts/run` shows with no argument."""

import re
import subprocess

import pytest

from rig.metrics import Metrics
from rig.process import REPOSITORY, wait_for
from rig.sloprobe import BINARY
from rig.web import fetch

SITE = "http://127.0.0.1:9115"


def metrics():
    return Metrics(fetch(f"{SITE}/metrics").text)


def detail(name):
    return fetch(f"{SITE}/api/v1/target?name={name}").json()


@pytest.fixture(scope="module")
def demo(module_rig):
    started = module_rig.start(["python3", REPOSITORY / "examples" / "demo" / "demo.py", BINARY])
    started.wait_for(metrics, "the demo to listen")
    yield started
    assert started.stop() == 0


def test_it_probes_its_services_for_real(demo):
    def states():
        return {each.labels["target"]: each.value for each in metrics().all("sloprobe_target_up")}

    wait_for(lambda: states() == {"healthy": 1, "flaky": 1, "slow": 1, "down": 0, "behind-down": 0,
                                  "shop-journey": 1, "two-of-three": 1})
    assert f"{SITE}/metrics" in demo.log()


def test_it_has_a_journey_that_needs_its_token_and_a_command_that_runs_it(demo):
    def results():
        return [(step["name"], step["result"]) for step in detail("shop-journey")["steps"]]

    wait_for(lambda: results() == [(name, "success") for name in ("login", "search", "logout")])
    assert fetch("http://127.0.0.1:9116/shop/search").status == 401

    command = re.search(r"One journey +(.*)", demo.log())[1]
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert done.returncode == 0 and "logout" in done.stdout, done


def test_it_has_a_composite_that_is_up_with_a_member_down(demo):
    def standing():
        composite = detail("two-of-three")
        return composite["state"], {each["name"]: each["state"] for each in composite["members"]}

    wait_for(lambda: standing() == ("up", {"healthy": "up", "flaky": "up", "down": "down"}))


def test_it_has_a_dependency_of_which_only_the_parent_pages(demo):
    # The default tiers page after 52 seconds of outage.
    wait_for(lambda: detail("down")["slos"][0]["alert"] == "page", "the parent's page", timeout=180)
    wait_for(lambda: detail("behind-down")["state"] == "down", "the child's outage")
    child = detail("behind-down")
    assert (child["blocked_by"], child["down_by_itself"]) == (["down"], False)
    assert metrics().sum("sloprobe_slo_alert", target="behind-down") == 0
