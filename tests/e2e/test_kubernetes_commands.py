"""`sloprobe discover`, and `sloprobe check` of what is discovered."""

import json
import re
from types import SimpleNamespace

import pytest
import yaml

from rig.certificates import Authority
from rig.election import Election
from rig.kubelet import RunningCluster
from rig.kubernetes import ADMIN_TOKEN
from rig.mocks import HttpMock
from rig.namespace import divert
from rig.process import free_port
from rig.sloprobe import as_yaml, run_sloprobe
from rig.tracking import Target, start_as_admin
from rig.workloads import container, http_probe, install, put_workload

KARPENTER = "kube-system/deployment/karpenter"
LAPTOP = {"KUBERNETES_SERVICE_HOST": "", "KUBECONFIG": ""}


@pytest.fixture(scope="module")
def world(module_rig):
    cluster = RunningCluster(module_rig)
    system, shop, far = map(cluster.namespace, ("kube-system", "shop", "far"))
    election = Election(module_rig, system, "karpenter-leader-election")
    certs, remote = cluster.namespace("certs"), Election(module_rig, system, "certs-controller")
    tls = Authority(module_rig).issue("localhost").server_context()
    cluster.kubelet.programs |= {
        "karpenter": election.run, "certs": remote.run,
        "metrics-server": lambda pod, _: pod.serve_http(10250, tls=tls),
        "failing": lambda pod, _: pod.serve_http(8080, lambda request: 503),
        "deaf": lambda pod, _: None}
    brief = container(readinessProbe=http_probe() | {"timeoutSeconds": 1})
    workloads = [
        install(system, "karpenter"), install(system, "metrics-server"),
        put_workload(shop, "web"), put_workload(shop, "failing", container(image="failing:1")),
        put_workload(shop, "deaf", container(image="deaf:1")),
        put_workload(shop, "nightly", replicas=0),
        put_workload(shop, "short", annotations={"min-ready": "2"}),
        put_workload(shop, "script", container(readinessProbe={"exec": {"command": ["true"]}})),
        put_workload(certs, "controller", container(image="certs:1")),
        put_workload(far, "unroutable", brief), put_workload(far, "silent", brief)]
    put_workload(far, "crashing", container(image="app:crashing"))
    pods = {workload.name: workload.settle() for workload in workloads}
    system.put_service("karpenter", {"probe": "true", "port": "8081", "path": "/healthz"},
                       selector={"app.kubernetes.io/name": "karpenter"})
    system.wait_for_endpoints("karpenter", 2)
    system.wait_for_endpoints("metrics-server", 1)
    remote.wait_for_leader()
    # As from a laptop: there is no route to one pod, and packets to the other are lost.
    for name in ("unroutable", "silent"):
        divert(module_rig, pods[name][0].address, name)
    return SimpleNamespace(cluster=cluster, pods=pods, leader=election.wait_for_leader(),
                           admin=f"--kubeconfig={cluster.admin_kubeconfig}")


def discover(rig, *args, code=0, **env):
    done = run_sloprobe("discover", *args, cwd=rig.folder,
                        env=LAPTOP | {"HOME": str(rig.folder)} | env)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def rows(table):
    """The other columns, by TARGET."""
    header, *lines = table.partition("\n\n")[0].splitlines()
    assert header.split() == ["TARGET", "NOW", "LEASE", "DETAIL"]
    cells = (re.split("  +", line, maxsplit=3) for line in lines)
    return {name: dict(zip(("now", "lease", "detail"), rest)) for name, *rest in cells}


def states(table):
    return {name: row["now"] for name, row in rows(table).items()}


def test_discover_says_how_each_thing_answers_and_who_leads(rig, world):
    table = discover(rig, world.admin, "--namespace=kube-system", "--namespace=shop").stdout
    assert states(table) == {
        KARPENTER: "up", "kube-system/karpenter": "up",
        "kube-system/deployment/metrics-server": "up", "webhook/kube-system/metrics-server": "up",
        "shop/deployment/web": "up", "shop/deployment/failing": "down",
        "shop/deployment/deaf": "down", "shop/deployment/short": "down",
        "shop/deployment/nightly": "idle", "shop/deployment/script": "skipped"}
    found = rows(table)
    assert "karpenter-leader-election" in found[KARPENTER]["lease"]
    assert "503" in found["shop/deployment/failing"]["detail"]
    assert "exec" in found["shop/deployment/script"]["detail"]
    assert not list(rig.folder.iterdir())


def test_a_lease_in_kube_system_is_found_from_another_namespace(rig, world):
    [row] = rows(discover(rig, world.admin, "--namespace=certs").stdout).values()
    assert row["lease"].startswith("kube-system/certs-controller (led by controller-")


def test_another_context_can_be_chosen(rig, world):
    kubeconfig = yaml.safe_load(world.cluster.admin_kubeconfig.read_text())
    path = rig.write("kubeconfig", as_yaml(kubeconfig | {"current-context": "gone"}))
    arguments = (f"--kubeconfig={path}", "--namespace=certs")
    assert "gone" in discover(rig, *arguments, code=1).stderr
    assert states(discover(rig, *arguments, "--context=test").stdout) == {
        "certs/deployment/controller": "up"}


def test_from_a_laptop_pods_are_out_of_reach_unless_the_api_says_they_are_down(rig, world):
    assert states(discover(rig, world.admin, "--namespace=far").stdout) == {
        "far/deployment/unroutable": "out of reach", "far/deployment/silent": "out of reach",
        "far/deployment/crashing": "down"}


def test_the_yaml_is_a_whole_configuration_that_tracks_what_was_found(rig, world):
    printed = discover(rig, world.admin, "--format=yaml").stdout
    rig.write("sloprobe.yml", printed)
    done = run_sloprobe("--config.check", cwd=rig.folder)
    assert done.returncode == 0, printed + done.stderr

    config = yaml.safe_load(printed)
    [karpenter] = [target for target in config["targets"] if target.get("workload") == KARPENTER]
    assert karpenter["lease"].endswith("karpenter-leader-election")
    sloprobe = start_as_admin(rig, world.cluster, config | {"defaults": {"interval": "1s"}})
    for name in (KARPENTER, "webhook/kube-system/metrics-server", "kube-system/karpenter"):
        Target(sloprobe, name).wait_for("sloprobe_target_up", 1)
    Target(sloprobe, KARPENTER).wait_for("sloprobe_leader_up", 1)
    assert "shop/deployment/script" not in sloprobe.metrics().targets()


def with_plugin(rig, world, script):
    plugin = rig.write("get-token", f"#!/bin/sh\n{script}\n")
    plugin.chmod(0o755)
    return world.cluster.kubeconfig({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never",
        "command": str(plugin), "args": ["ExecCredential"],
        "env": [{"name": "TOKEN", "value": ADMIN_TOKEN}]}})


def test_a_kubeconfig_with_an_exec_plugin_is_found_as_kubectl_finds_it(rig, world):
    kubeconfig = with_plugin(rig, world, 'echo run >>"$0.log"; cat <<END\n' + json.dumps({
        "apiVersion": "client.authentication.k8s.io/v1", "kind": "$1",
        "status": {"token": "$TOKEN"}}) + "\nEND")
    by_variable = discover(rig, "--namespace=shop", KUBECONFIG=str(kubeconfig))
    rig.write(".kube/config", kubeconfig.read_text())
    at_home = discover(rig, "--namespace=shop")
    for done in (by_variable, at_home):
        assert states(done.stdout)["shop/deployment/web"] == "up"
        assert ADMIN_TOKEN not in done.stdout + done.stderr
    assert (rig.folder / "get-token.log").read_text() == "run\n" * 2


def test_an_api_that_cannot_be_read_is_an_error_that_says_why(rig, world):
    closed = f"127.0.0.1:{free_port()}"
    causes = {"please log in": with_plugin(rig, world, "echo please log in >&2; exit 1"),
              "401": world.cluster.kubeconfig({"token": "wrong"}),
              closed.partition(":")[2]: world.cluster.kubeconfig({}, server=f"https://{closed}")}
    for cause, kubeconfig in causes.items():
        assert cause in discover(rig, f"--kubeconfig={kubeconfig}", code=1).stderr
    assert "kubeconfig" in discover(rig, code=1).stderr
    discover(rig, world.admin, "--format=xml", code=2)


def test_a_user_with_few_rights_sees_what_they_may_and_is_told_of_the_rest(rig, world):
    shop, rbac = world.cluster.namespace("shop"), "rbac.authorization.k8s.io/v1"
    shop.put({"apiVersion": rbac, "kind": "Role", "metadata": {"name": "reader"}, "rules": [{
        "apiGroups": ["", "apps"], "verbs": ["list", "watch"],
        "resources": ["pods", "deployments"]}]})
    shop.put({"apiVersion": rbac, "kind": "RoleBinding", "metadata": {"name": "reader"},
              "roleRef": {"kind": "Role", "name": "reader"},
              "subjects": [{"kind": "ServiceAccount", "name": "default"}]})
    kubeconfig = world.cluster.kubeconfig({"token": shop.token("default")})
    done = discover(rig, f"--kubeconfig={kubeconfig}", "--namespace=shop")
    assert states(done.stdout)["shop/deployment/web"] == "up"
    assert "leases" in done.stdout + done.stderr


def check(rig, world, name, *args):
    rig.write("sloprobe.yml", as_yaml({
        "defaults": {"http": {"bearer_token": "for-configured-targets"}},
        "kubernetes": {"discover": True, "auto": [{"kind": "workload"}, {"kind": "webhook"}]},
        "targets": [{"name": "three", "workload": KARPENTER, "min_ready": 3}]}))
    return run_sloprobe("check", name, world.admin, *args, cwd=rig.folder, env=LAPTOP)


@pytest.mark.parametrize("name, result, reason", [
    ("kube-system/karpenter", "success", None), (KARPENTER, "success", None),
    ("webhook/kube-system/metrics-server", "success", None),
    ("shop/deployment/failing", "failure", "status"), ("three", "failure", "no_endpoints"),
    ("shop/deployment/nightly", "excluded", None)])
def test_check_gives_the_servers_verdict(rig, world, name, result, reason):
    done = check(rig, world, name, "--format=json")
    answer = json.loads(done.stdout)
    assert (answer["target"], answer["result"], answer["reason"]) == (name, result, reason)
    if result != "excluded":
        assert done.returncode == (result != "success")


def test_check_shows_each_pod_and_the_leader(rig, world):
    names = {pod.name for pod in world.pods["karpenter"]}
    answer = json.loads(check(rig, world, KARPENTER, "--format=json").stdout)
    assert {endpoint["pod"] for endpoint in answer["endpoints"]} == names
    assert answer["pods"] == {"wanted": 2, "passing": 2, "needed": 1}
    assert (answer["leader"]["state"], answer["leader"]["pod"]) == ("leading", world.leader.name)
    text = check(rig, world, KARPENTER).stdout
    assert all(word in text for word in (*names, "karpenter-leader-election"))


def test_check_says_why_a_name_is_not_tracked(rig, world):
    skipped, absent = (check(rig, world, f"shop/deployment/{name}") for name in ("script", "gone"))
    assert skipped.returncode != 0 and "exec" in skipped.stdout + skipped.stderr
    assert absent.returncode != 0 and "cannot resolve" not in absent.stdout + absent.stderr


def test_check_with_a_module_sends_a_discovered_target_nothing_from_defaults(rig, world):
    assert check(rig, world, "kube-system/karpenter", "--module=http_2xx").returncode == 0
    requests = [request for pod in world.pods["karpenter"]
                for request in pod.servers[8081].requests]
    assert any(request.headers["Host"].startswith("karpenter.kube-system") for request in requests)
    assert not any("Authorization" in request.headers for request in requests)


def test_check_still_reads_a_short_url_as_one_where_no_cluster_answers(rig):
    HttpMock(rig, port=80)
    rig.write("sloprobe.yml", "kubernetes: {discover: true}")
    done = run_sloprobe("check", "localhost/healthz", cwd=rig.folder,
                        env=LAPTOP | {"HOME": str(rig.folder)})
    assert done.returncode == 0 and "is read as a URL" in done.stderr
