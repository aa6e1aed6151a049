"""Every query of the dashboards, on a real Prometheus that scrapes two replicas."""

import subprocess

import pytest

from rig.certificates import Authority
from rig.dashboards import DASHBOARDS, Viewer
from rig.mocks import HttpMock
from rig.process import wait_for
from rig.servers import Prometheus
from rig.sloprobe import Sloprobe, as_yaml

# These get their rows in test_kubernetes_views.py.
NEED_A_CLUSTER = {"Pods", "Leader", "Misconfigured targets"}


def kubeconfig_for(rig, api):
    return rig.write("kubeconfig", as_yaml({
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": {"server": api.url}}],
        "users": [{"name": "test", "user": {"token": "test"}}]}))


@pytest.fixture(scope="module")
def prometheus(module_rig):
    """Has seen "shop/checkout" go down, while "steady" and an adopted target stay up."""
    rig = module_rig
    authority = Authority(rig)
    shop = HttpMock(rig, tls=authority.issue("127.0.0.1", days=10).server_context())
    steady = HttpMock(rig)
    config = {
        "defaults": {"interval": "1s"},
        "kubernetes": {"discover": True},
        "targets": [
            {"name": "shop/checkout", "url": shop.url, "endpoints": "any",
             "labels": {"team": "shop"}, "slo": {"latency": {"threshold": "1s", "objective": 99}}},
            {"name": "steady", "url": steady.url}]}
    # An API that forbids everything is enough for the discovery series to exist.
    args = [f"--kubeconfig={kubeconfig_for(rig, HttpMock(rig, lambda request: 403))}"]
    replicas = [Sloprobe(rig, config, args, env={"SSL_CERT_FILE": str(authority.path)})
                for _ in range(2)]
    started = Prometheus(rig, [
        {"job_name": "sloprobe", "static_configs": [
            {"targets": [replica.address], "labels": {"pod": f"sloprobe-{index}"}}
            for index, replica in enumerate(replicas)]},
        {"job_name": "probe", "metrics_path": "/probe", "scrape_interval": "2s",
         "params": {"target": [steady.url + "/adopted"], "objective": ["99"]},
         "static_configs": [{"targets": [replicas[0].address]}]}])
    started.wait_for_rows("sum(min_over_time(sloprobe_target_up[3s] offset 1s)) == 5")
    shop.answer = lambda request: 503
    started.wait_for_rows("count(sloprobe_target_up == 0) == 2")
    return started


@pytest.mark.parametrize("uid", DASHBOARDS)
def test_every_query_has_rows(prometheus, uid):
    viewer = Viewer(prometheus, uid, target="shop/checkout")
    assert viewer.choices and all(viewer.choices.values())
    for title in viewer.panels.keys() - NEED_A_CLUSTER:
        for query in viewer.panels[title]["targets"]:
            wait_for(lambda: viewer.run(query), f"rows in {title}: {query['expr']}", timeout=30)


def test_a_target_without_a_workload_or_a_lease_shows_nothing_amiss(prometheus):
    target = Viewer(prometheus, "sloprobe-target", target="shop/checkout")
    assert [target.values("Pods", index) for index in range(3)] == [[], [], []]
    [value], holders = target.values("Leader"), target.values("Leader", 1)
    [mapping] = target.panels["Leader"]["fieldConfig"]["defaults"]["mappings"]
    assert (mapping["options"][str(int(value))]["color"], holders) == ("gray", [])
    assert Viewer(prometheus, "sloprobe-self").values("Misconfigured targets") == []


def test_the_fleet_counts_each_target_once(prometheus):
    fleet = Viewer(prometheus, "sloprobe-fleet")
    assert fleet.values("Targets") == [3]
    assert fleet.values("Down") == [1]
    assert fleet.values("Failing targets by reason") == [1]
    assert fleet.values("Certificates, soonest first") == [9]
    assert sorted(fleet.values("SLOs, worst budget first", 2)) == [0.99, 0.99, 0.999, 0.999]
    assert Viewer(prometheus, "sloprobe-fleet", search="STEA").values("Targets") == [1]


def test_the_queries_of_a_table_have_the_same_labels_so_that_they_merge(prometheus):
    fleet = Viewer(prometheus, "sloprobe-fleet")
    for panel in (panel for panel in fleet.panels.values() if panel["type"] == "table"):
        named = panel["transformations"][-1]["options"]["renameByName"]
        labels = frozenset(name for name in named if not name.startswith("Value"))
        assert {frozenset(row) for query in panel["targets"]
                for row, _ in fleet.run(query)} == {labels}


def test_a_barely_dented_budget_is_not_shown_as_whole(prometheus):
    target = Viewer(prometheus, "sloprobe-target", target="shop/checkout")
    assert all(0.9 < left <= 0.999 for left in target.values("Budget left"))
    assert Viewer(prometheus, "sloprobe-target", target="steady").values("Budget left") == [1]


def test_sloprobes_own_pods_are_not_taken_for_the_targets(prometheus):
    target = Viewer(prometheus, "sloprobe-target", target="shop/checkout")
    ((labels, up),) = target.run(target.panels["Each pod"]["targets"][0])
    assert (list(labels), up) == (["address"], 0)


@pytest.mark.parametrize("replicas, shown", [
    pytest.param([(1, "9x10", "0+1x10")], [], id="only unknown probes"),
    pytest.param([(1, "0+1x10", "0+1x10")], [1], id="some unknown probes"),
    pytest.param([(1, "9x10", "0x10")], [1], id="no recent probe"),
    pytest.param([(1, "9x10", "0+1x10"), (1, "0+1x10", "0x10")], [1], id="one replica sees"),
    pytest.param([(0, "9x10", "0+1x10")], [0], id="down stays down")])
def test_a_target_is_not_shown_as_up_without_a_verdict(rig, replicas, shown):
    series = [{"series": f'{name}job="j",instance="{index}",target="t"}}', "values": values}
              for index, (up, successes, unknowns) in enumerate(replicas)
              for name, values in [("sloprobe_target_up{", f"{up}x10"),
                                   ('sloprobe_probes_total{result="success",', successes),
                                   ('sloprobe_probes_total{result="unknown",', unknowns)]]
    checks = [{"expr": panel["targets"][0]["expr"].replace("$job", "j").replace("$target", "t"),
               "eval_time": "10m",
               "exp_samples": [{"labels": '{target="t"}', "value": value} for value in shown]}
              for panel in DASHBOARDS["sloprobe-target"]["panels"]
              if "sloprobe_target_up" in panel["targets"][0]["expr"]]
    assert len(checks) == 2
    cases = rig.write("cases.yml", as_yaml(
        {"tests": [{"interval": "1m", "input_series": series, "promql_expr_test": checks}]}))
    done = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
