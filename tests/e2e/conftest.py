"""Gives each test file a network of its own, and each test a rig that stops what it started."""

import itertools
import os
from pathlib import Path

import pytest

from rig.chart import ChartKubelet
from rig.fleet import passing_and_failing_urls
from rig.kubernetes import Cluster
from rig.namespace import enter_private_network
from rig.process import Rig

_namespace_numbers = itertools.count()


@pytest.fixture(scope="module", autouse=True)
def network(tmp_path_factory):
    enter_private_network(tmp_path_factory.mktemp("etc"))


@pytest.fixture
def rig(network, tmp_path):
    with Rig(tmp_path) as started:
        yield started


@pytest.fixture(scope="module")
def module_rig(network, tmp_path_factory):
    """For servers that the tests of one file share."""
    with Rig(tmp_path_factory.mktemp("shared")) as started:
        yield started


@pytest.fixture(scope="module")
def cluster(module_rig):
    """An API server alone, which the tests of one file share."""
    return Cluster(module_rig)


@pytest.fixture
def namespace(cluster):
    """A new one for each test, in whichever `cluster` its file has."""
    return cluster.namespace(f"team-{next(_namespace_numbers)}")


@pytest.fixture
def chart_kubelet(rig):
    """Runs the chart's pods in its `namespace`, with Kubernetes's own controllers and DNS."""
    own = Cluster(rig)
    own.start_controllers()
    own.start_dns()
    return ChartKubelet(rig, own.namespace("shop"))


@pytest.fixture(scope="module")
def urls(module_rig):
    """One that passes and one that fails."""
    return passing_and_failing_urls(module_rig)


@pytest.fixture(scope="module")
def chromium(module_rig):
    # Imported here, so that the tests with no page need no Selenium.
    from rig.browser import Browser
    return Browser(module_rig)


@pytest.fixture
def browser(chromium):
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.console() == []


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI must run every test, but this one was skipped: {report.longrepr}"
    if report.failed:
        for name in ("rig", "module_rig"):
            if name in getattr(item, "funcargs", {}):
                report.sections.extend(item.funcargs[name].log_tails())


@pytest.fixture
def system_file(rig):
    """Rewrites this namespace's own /etc/hosts or resolv.conf until the test ends."""
    def rewrite(name, text):
        path = Path("/etc", name)
        rig.callback(path.write_text, path.read_text())
        path.write_text(text)
    return rewrite
