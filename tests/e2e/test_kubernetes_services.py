"""Services whose EndpointSlices the real controller writes, and the tickets that guard them."""

import pytest

from rig.kubelet import RunningCluster
from rig.process import wait_for
from rig.servers import Prometheus, scrape_job
from rig.sloprobe import run_sloprobe
from rig.tracking import Target, auto, listed, start_as_admin, wait_for_health, wait_until_listed
from rig.workloads import container, http_probe, install, put_workload

PROBE = {"probe": "true"}
TO_PODS = [{"name": "http", "port": 80, "targetPort": 8080}]


@pytest.fixture(scope="module")
def cluster(module_rig):
    started = RunningCluster(module_rig)
    started.start_dns()
    return started


def serve(namespace, name, annotations, replicas=1, ports=TO_PODS, **spec):
    """A Deployment and its Service. Returns the first, once all its pods are endpoints."""
    workload = put_workload(namespace, name, replicas=replicas)
    namespace.put_service(name, annotations, ports=ports, selector={"app": name}, **spec)
    workload.settle()
    namespace.wait_for_endpoints(name, replicas)
    return workload


def test_the_readmes_example_is_probed_on_karpenters_pods(rig, cluster):
    system = cluster.namespace("kube-system")
    pods = install(system, "karpenter").settle()
    system.wait_for_endpoints("karpenter", 2)
    url = "karpenter.kube-system.svc:8081/healthz"
    target = Target(start_as_admin(rig, cluster, {
        "defaults": {"interval": "1s"}, "kubernetes": {}, "targets": [url]}), url)
    target.assert_nothing_spent()
    assert target.by("pod", "sloprobe_endpoint_up") == {pod.name: 1 for pod in pods}

    pods[0].answer(500)
    target.wait_for("sloprobe_endpoint_up", 0, pod=pods[0].name)
    target.assert_never_failed()
    pods[1].answer(500)
    target.wait_for_failure("status")


def test_a_headless_service_is_probed_on_its_target_port(rig, cluster, namespace):
    [pod] = serve(namespace, "web", PROBE, clusterIP="None").pods()
    sloprobe = start_as_admin(rig, cluster, auto(namespace, discover=True))
    Target(sloprobe, f"{namespace.name}/web").wait_for("sloprobe_target_up", 1)
    assert pod.servers[8080].requests


def test_pods_that_are_published_before_or_after_they_serve_do_not_count(rig, cluster, namespace):
    workload = serve(namespace, "db", PROBE | {"endpoints": "all"}, 2,
                     publishNotReadyAddresses=True)
    namespace.put({
        "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": {"name": "leaving", "labels": {"kubernetes.io/service-name": "db"}},
        "ports": [{"name": "http", "port": 8080}],
        "endpoints": [{"addresses": ["192.0.2.9"],
                       "conditions": {"ready": True, "serving": False, "terminating": True}}]})
    sloprobe = start_as_admin(rig, cluster, auto(namespace, discover=True))
    target = Target(sloprobe, f"{namespace.name}/db")
    target.assert_nothing_spent()

    seen = set(workload.pods())
    workload.roll_out(containers=[container(image="app:slow")])
    for _ in range(2):
        new = wait_for(lambda: set(workload.pods()) - seen, "a new pod").pop()
        target.wait_for("sloprobe_endpoint_up", 0, pod=new.name)
        new.start()
        seen.add(new)
    workload.settle()
    target.assert_nothing_spent()


def test_a_containers_port_is_found_by_name_where_workloads_are_watched(rig, cluster, namespace):
    workload = put_workload(namespace, "web", {
        "name": "app", "image": "app:1", "readinessProbe": http_probe(), "ports": [
            {"name": "http", "containerPort": 8080},
            {"name": "http-healthz", "containerPort": 8081}]})
    namespace.put_service("web", PROBE | {"port": "http-healthz"}, ports=TO_PODS,
                          selector={"app": "web"})
    [pod], service = workload.settle(), f"{namespace.name}/web"
    sloprobe = start_as_admin(rig, cluster, auto(namespace, discover=True))
    assert "http-healthz" in wait_until_listed(sloprobe, "skipped", service)["why"]

    watching = auto(namespace, discover=True, kinds=["service", "workload"])
    assert sloprobe.reload(watching).status == 200
    Target(sloprobe, service).wait_for("sloprobe_target_up", 1)
    assert pod.servers[8081].requests and not pod.servers[8080].requests
    assert not listed(sloprobe, "mistakes")


def test_maintenance_that_matches_nothing_is_warned_of(rig, cluster, namespace):
    namespace.put_service("cart", PROBE)
    window = {"from": "2020-01-01", "to": "2120-01-01"}
    sloprobe = start_as_admin(rig, cluster, auto(namespace, discover=True) | {"maintenance": [
        {"reason": "right", "targets": [f"{namespace.name}/cart"], **window},
        {"reason": "wrong", "targets": ["cart", "shop/*"], **window}]})

    def warnings():
        return "\n".join(line for line in sloprobe.log().splitlines()
                         if "level=WARN" in line and "aintenance" in line)
    wait_for(lambda: "shop/*" in warnings() and "cart" in warnings(), "the warning")
    Target(sloprobe, f"{namespace.name}/cart").wait_for("sloprobe_target_excluded", 1)
    assert "right" not in warnings()


def test_a_misspelling_failing_pods_and_a_deletion_each_raise_a_ticket(rig, cluster, namespace):
    every = PROBE | {"endpoints": "all"}
    crashing = serve(namespace, "crashing", every, 5)
    for name in ("misspelt", "deleted", "healthy"):
        serve(namespace, name, every | {"objective": "99"})
    sloprobe = start_as_admin(rig, cluster, auto(namespace, discover=True))
    wait_for_health(sloprobe, 1)
    rules = rig.write("rules.yml", run_sloprobe("rules").stdout)
    prometheus = Prometheus(rig, [scrape_job(sloprobe)], {"rule_files": [str(rules)]})
    prometheus.wait_for_rows("count(sloprobe_target_up) == 4")

    for pod in crashing.pods()[1:]:
        pod.crash()
    namespace.put_service("misspelt", every | {"objectve": "99.5"}, ports=TO_PODS,
                          selector={"app": "misspelt"})
    namespace.delete_service("deleted")

    # They are pending, since each waits some minutes before it fires.
    def tickets():
        return {(labels["alertname"], labels["target"].partition("/")[2]) for labels, _ in
                prometheus.query('ALERTS{severity="ticket", alertname=~".*(Pods|Target).*"}')}
    wait_for(lambda: tickets() == {
        ("SloprobePodsFailing", "crashing"), ("SloprobeTargetMisconfigured", "misspelt"),
        ("SloprobeTargetGone", "deleted")}, "the three tickets")
    misspelt = Target(sloprobe, f"{namespace.name}/misspelt")
    misspelt.assert_nothing_spent()
    assert misspelt.value("sloprobe_slo_objective_ratio") == 0.99
