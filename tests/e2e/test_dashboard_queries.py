"""The dashboards as seen, on a real Prometheus that scrapes real processes."""

import itertools
import math
import statistics
import time
import types
from urllib.parse import parse_qs, urlsplit

import pytest

from rig.certificates import Authority
from rig.dashboards import DASHBOARDS, Viewer
from rig.kubernetes import kubeconfig_for
from rig.mocks import HttpMock
from rig.process import free_port, wait_for
from rig.servers import Prometheus, scrape_job
from rig.sloprobe import Sloprobe

SLOS = "SLOs, worst budget first"
SHOP = "shop/checkout & pay"
SLOW_ANSWERS = 9

# These get their rows in test_kubernetes_views.py.
NEED_A_CLUSTER = {"Pods", "Workloads", "Leaders", "Webhooks", "Misconfigured targets"}
# And these in test_dashboard_relations.py.
NEED_RELATIONS = {"Failures by step", "Time by step", "Members", "Members up and down",
                  "Blocked time", "Composites and their members"}
# And these in test_dashboard_requests.py.
NEED_REQUESTS = {"Requests", "Requests, SLO window", "Requests, time range", "Counting",
                 "Queries to Prometheus", "Request SLOs not read", "SLO files"}


def start_replicas(rig, shop, authority, steady):
    ports = [free_port(), free_port()]
    config = {
        "peers": {"addresses": [f"127.0.0.1:{port}" for port in ports]},
        "defaults": {"interval": "1s"},
        "kubernetes": {"discover": True},
        "targets": [
            {"name": SHOP, "url": shop.url, "endpoints": "any", "labels": {"team": "shop"},
             "slo": {"latency": {"threshold": "900ms", "objective": 99}}},
            {"name": "steady", "url": steady.url}]}
    # An API that forbids everything is enough for the discovery series to exist.
    args = [f"--kubeconfig={kubeconfig_for(rig, HttpMock(rig, lambda request: 403))}"]
    return [Sloprobe(rig, config, [*args, f"--web.external-url=http://replica-{index}.test/"],
                     port=port, env={"SSL_CERT_FILE": str(authority.path)})
            for index, port in enumerate(ports)]


def start_region(rig, name, server):
    return Sloprobe(rig, {"defaults": {"interval": "1s", "labels": {"geo": name}},
                          "targets": [{"name": "api", "url": server.url}]})


def slow_then_failing():
    """Once it fails, its percentiles hold still."""
    requests = itertools.count()

    def answer(request):
        if next(requests) >= SLOW_ANSWERS:
            return 503
        time.sleep(0.405)
        return 200
    return answer


@pytest.fixture(scope="module")
def scene(module_rig):
    """Under the job `sloprobe`, two replicas have seen the shop go down while "steady" stays up.

    Under `regions`, "api" is up in eu, and in us it took 405 ms and then went down.
    """
    rig = module_rig
    authority = Authority(rig)
    shop = HttpMock(rig, tls=authority.issue("127.0.0.1", days=10).server_context())
    steady = HttpMock(rig)
    replicas = start_replicas(rig, shop, authority, steady)
    eu = start_region(rig, "eu", steady)
    us = start_region(rig, "us", HttpMock(rig, slow_then_failing()))
    prometheus = Prometheus(rig, [
        {"job_name": "sloprobe", "static_configs": [
            {"targets": [replica.address], "labels": {"pod": f"sloprobe-{index}"}}
            for index, replica in enumerate(replicas)]},
        {"job_name": "probe", "metrics_path": "/probe", "scrape_interval": "2s",
         "params": {"target": [steady.url + "/adopted"], "objective": ["99"]},
         "static_configs": [{"targets": [replicas[0].address]}]},
        scrape_job(eu, us, name="regions")])
    prometheus.wait_for_rows('sum(min_over_time(sloprobe_target_up{geo!="us"}[3s] offset 1s)) == 6')
    shop.answer = lambda request: 503
    prometheus.wait_for_rows("count(sloprobe_target_up == 0) == 3")
    return types.SimpleNamespace(
        prometheus=prometheus, at=time.time(), eu=eu,
        us_probes=us.get("/api/v1/target", {"name": "api"}).json()["probes"])


@pytest.fixture
def view(scene):
    """Shows the moment at which the scene was set."""
    return lambda name, job="sloprobe", **chosen: Viewer(
        scene.prometheus, f"sloprobe-{name}", at=scene.at, job=job, **chosen)


def headline(viewer):
    return {title: viewer.values(title)
            for title, panel in viewer.panels.items() if panel["type"] == "stat"}


@pytest.mark.parametrize("uid", DASHBOARDS)
def test_every_panel_has_something_to_show(scene, uid):
    viewer = Viewer(scene.prometheus, uid, job="sloprobe", target=SHOP)
    assert viewer.choices and all(viewer.choices.values())

    def has_values(title):
        seen = viewer.see(title)
        return not isinstance(seen, str) and "No data" not in str(seen)

    for title in viewer.panels.keys() - NEED_A_CLUSTER - NEED_RELATIONS - NEED_REQUESTS:
        wait_for(lambda: has_values(title), f"values in {title}")


def test_a_healthy_target_without_tls(view):
    target, slo = view("target", target="steady"), "availability, 30d"
    assert headline(target) == {
        "State": {"": ("Up", "green")},
        "Alert": {"availability": ("None", "gray")},
        "Certificate": {"": ("No TLS", "text")},
        **dict.fromkeys(["Requests, SLO window", "Requests, time range", "Counting"],
                        {"": ("No data", "text")}),
        "Clusters": {"": ("One", "text")},
        "Result": {slo: ("Met, but little is known", "gray")},
        "Achieved": {slo: ("100%", "text")},
        "Objective": {slo: ("99.9%", "text")},
        "Budget left": {slo: ("100%", "text")},
        "Coverage": {slo: ("0%", "orange")}}
    assert target.values("Up and down") == {"State": ("Up", "green")}
    assert target.see("Failed probes by reason") == "No failed probe is recorded"


def test_a_failing_target_with_tls(view):
    target = view("target", target=SHOP)
    assert target.values("State") == {"status": ("Down", "red")}
    assert target.value("Certificate") == ("9 days", "orange")
    assert target.values("Result")["availability, 30d"] == ("Missed", "red")
    assert target.values("Objective") == {"availability, 30d": ("99.9%", "text"),
                                          "latency, 30d": ("99%", "text")}
    left = target.values("Budget left")["availability, 30d"].text
    assert 90 < float(left.removesuffix("%")) <= 99.9
    assert target.values("Latency")["threshold"].text == "900 ms"


def test_a_target_without_a_workload_or_a_lease_shows_nothing_amiss(view):
    target = view("target", target="steady")
    assert target.see("Pods") == "No pods are recorded. Only a workload has them"
    assert target.values("Leader") == {"Lease": ("Not judged", "gray")}
    assert target.value("Each pod") == (
        "No probes of single pods are recorded. An ordinary target is probed as one service",
        "gray")


def test_a_target_without_steps_members_or_parents_shows_nothing_amiss(view):
    target, fleet = view("target", target="steady"), view("fleet")
    assert target.see("Time by step") == "No steps are recorded. Only a journey has them"
    assert target.value("Blocked time") == ("No dependency is recorded", "gray")
    assert target.value("Members").colour == "gray"
    assert fleet.see("Composites and their members") == "No composite has been seen"
    assert {fleet.value(title).text for title in (
        "Blocked", "Composites", "Composites down", "Composites unknown")} == {"0"}


def test_sloprobes_own_pods_are_not_taken_for_the_targets(view):
    [(name, seen)] = view("target", target=SHOP).see("Each pod")
    assert name.startswith("127.0.0.1") and seen == ("Down", "red")


def test_the_fleet_counts_each_target_once(view):
    fleet = view("fleet", "sloprobe|probe")
    assert {title: fleet.value(title) for title in (
        "Targets", "Down", "Unknown", "Not scraped", "Budgets exhausted", "Lowest coverage")} == {
        "Targets": ("3", "text"), "Down": ("1", "red"), "Unknown": ("0", "green"),
        "Not scraped": ("0", "green"), "Budgets exhausted": ("0", "text"),
        "Lowest coverage": ("0%", "orange")}
    assert fleet.values("Failing targets by reason")["status"].text == "1"
    assert fleet.rows("Down or paging now", "Target", "State", "Cause") == [
        ((SHOP, "text"), ("Down", "red"), ("status", "text"))]
    assert fleet.rows("Certificates, soonest first", "Expires in") == [(("9 days", "orange"),)]
    assert sorted(cell.text for cell, in fleet.rows(SLOS, "Objective")) == [
        "99%", "99%", "99.9%", "99.9%"]


def test_a_healthy_fleet(view):
    fleet = view("fleet", search="STEA")
    assert fleet.value("Targets") == ("1", "text")
    assert {fleet.value(title) for title in ("Down", "Pages", "Tickets")} == {("0", "green")}
    assert fleet.see("Down or paging now") == "No target is known to be down or paging"
    [row] = fleet.see(SLOS)
    assert [(heading, *cell) for heading, cell in row.items()] == [
        ("Target", "steady", "text"), ("SLO", "availability", "text"), ("Window", "30d", "text"),
        ("Alert", "None", "gray"), ("Result", "Met, but little is known", "gray"),
        ("Achieved", "100%", "text"), ("Objective", "99.9%", "text"),
        ("Budget left", "100.0%", "text"), ("Coverage", "0.0%", "orange"),
        ("Burn rate, 1h", "0.0 ×", "text"), ("job", "sloprobe", "text")]


def test_a_time_names_its_zone(scene, view):
    [(last_up,)] = view("fleet").rows("Down or paging now", "Last up")
    assert last_up.text in {time.strftime("%Y-%m-%d %H:%M +00:00", time.gmtime(scene.at - ago))
                            for ago in (0, 60)}


def test_sloprobe_itself(view):
    seen = headline(view("self"))
    assert list(seen.pop("Instances").values()) == [("2", "text")]
    assert {title: values[""] for title, values in seen.items()} == {
        "Not scraped": ("0", "green"), "Last reload": ("OK", "green"),
        "Configurations in use": ("1", "green"), "Store": ("OK", "green"),
        "Discovery": ("Failing", "red"), "Skipped targets": ("0", "green")}
    assert view("self", "regions").value("Discovery") == ("Off", "text")


def test_peers_that_answer_and_processes_that_have_none(scene, view):
    itself = Viewer(scene.prometheus, "sloprobe-self", job="sloprobe")
    wait_for(lambda: list(itself.values("Peers").values()) == [("All answer", "green")] * 2)
    assert view("self", "regions").see("Histories to take over") == "No peers are recorded"


def test_percentiles_are_within_a_tenth_of_the_truth(scene, view):
    took = sorted(1000 * probe["duration_seconds"] for probe in scene.us_probes
                  if probe["result"] == "success")
    seen = view("target", "regions", target="api", labels={"geo": "us"}).values("Latency")
    shown = {name: float(seen[name].text.removesuffix(" ms")) for name in ("p50", "p95", "p99")}
    # A busy machine may delay the mock's slowest answer, which is then the true p99.
    assert shown == pytest.approx(
        {"p50": statistics.median(took), "p95": took[math.ceil(0.95 * len(took)) - 1],
         "p99": took[-1]}, rel=0.1)
    assert shown["p50"] == pytest.approx(405, rel=0.1)


def test_targets_of_one_name_in_two_regions_stay_apart(view):
    fleet = view("fleet", "regions")
    assert (fleet.value("Targets").text, fleet.value("Down").text) == ("2", "1")
    assert [(geo.text, result.text) for geo, result in fleet.rows(SLOS, "geo", "Result")] == [
        ("us", "Missed"), ("eu", "Met, but little is known")]

    both = view("target", "regions", target="api", place="geo")
    assert both.value("Clusters") == ("Several: filter by a label", "orange")
    assert both.values("State") == {"eu": ("Up", "green"), "status us": ("Down", "red")}
    for title in both.panels.keys() - {"Clusters", "Pods", "Each pod", "Status pages",
                                       *NEED_RELATIONS, *NEED_REQUESTS}:
        assert {name.split()[-1] for name in both.values(title)} == (
            {"us"} if title == "Failed probes by reason" else {"eu", "us"}), title

    eu = view("target", "regions", target="api", labels={"geo": "eu"})
    assert [eu.value(title).text for title in ("Clusters", "State", "Achieved")] == [
        "One", "Up", "100%"]


def test_links_lead_to_the_target_whatever_its_name(view):
    def parts(link):
        url = urlsplit(link)
        return url.netloc + url.path, parse_qs(url.query)

    [link] = view("fleet").links("Down or paging now", "Target")
    assert parts(link) == ("/d/sloprobe-target", {"var-target": [SHOP]})
    assert list(map(parts, view("target", target=SHOP).links("Status pages", "Status page"))) == [
        (f"replica-{index}.test/", {"target": [SHOP]}) for index in range(2)]


def test_a_process_that_is_no_longer_scraped_is_not_shown_as_fine(scene):
    scene.eu.process.stop()
    scene.prometheus.wait_for_rows('absent(sloprobe_target_info{geo="eu"})')
    for uid in ("sloprobe-fleet", "sloprobe-self"):
        assert Viewer(scene.prometheus, uid, job="regions").value("Not scraped") == ("1", "red")
    fleet, target = (Viewer(scene.prometheus, uid, labels={"geo": "eu"}, target="api")
                     for uid in ("sloprobe-fleet", "sloprobe-target"))
    for title, values in {**headline(fleet), **headline(target)}.items():
        assert values == {"": ("No data", "text")}, title
