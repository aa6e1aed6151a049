"""Discovery and per-pod checks against real etcd, kube-apiserver and CoreDNS."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from signal import SIGCONT, SIGSTOP

import pytest

from rig.certificates import Authority
from rig.chart import ChartPod, deploy
from rig.kubernetes import ADMIN_TOKEN, Cluster, ca_bundle
from rig.mocks import HttpMock, TcpMock, redirects, stall
from rig.process import wait_for
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, csv_rows, seconds_of
from rig.tracking import start_as_admin, wait_for_health, wait_for_targets
from rig.web import fetch

PROBE = {"probe": "true"}
EVERY_SECOND = {"interval": "1s"}


@pytest.fixture(scope="module")
def cluster(module_rig):
    started = Cluster(module_rig)
    started.start_dns()
    return started


def watching(namespace, **more):
    return {"defaults": EVERY_SECOND,
            "kubernetes": {"discover": True, "namespaces": [namespace.name]}, **more}


def wait_for_pods(sloprobe, target, pods):
    """Waits until the last probe saw exactly `pods`, a map from name to 0 or 1."""
    return sloprobe.wait_for_metrics(lambda metrics: pods == {
        sample.labels["pod"]: sample.value
        for sample in metrics.all("sloprobe_endpoint_up", target=target)}, f"{target}: {pods}")


def wait_for_cluster_ip(service):
    name = "{name}.{namespace}.svc".format(**service["metadata"])
    return wait_for(lambda: socket.gethostbyname(name), f"CoreDNS to know {name}")


def seconds(metrics, target, verdict):
    return metrics.value("sloprobe_slo_time_seconds_total", target=target, verdict=verdict)


def test_karpenter_has_a_correct_slo_as_its_pods_fail_recover_and_are_replaced(rig, cluster):
    dev = cluster.namespace("dev")
    address = {"a": "192.0.2.11", "b": "192.0.2.12", "c": "192.0.2.13"}
    pods = {name: HttpMock(rig, host=host, port=8081) for name, host in address.items()}

    def run(*names, unready=()):
        dev.put_pods("karpenter", {name: address[name] for name in names}, unready)

    run("a", "b")
    wait_for_cluster_ip(dev.put_service(
        "karpenter", PROBE | {"port": "8081", "path": "/healthz", "endpoints": "any"},
        ports=[{"name": "http", "port": 8080}]))
    deploy(rig, dev, "install", {"config": watching(dev, targets=[
        {"name": "all", "url": "karpenter.dev.svc:8081/healthz", "endpoints": "all"},
        {"name": "by-service", "url": "karpenter.dev.svc:8081/healthz", "endpoints": "service"}])})
    sloprobe = ChartPod(rig, dev)

    def bad_probes(**up):
        """How many probes `any` and `all` have lost, once both have seen the pods in this state."""
        wait_for_pods(sloprobe, "dev/karpenter", up)
        metrics = wait_for_pods(sloprobe, "all", up)
        return [metrics.value("sloprobe_probes_total", target=target, result="failure")
                for target in ("dev/karpenter", "all")]

    assert bad_probes(a=1, b=1) == [0, 0]
    request = pods["a"].requests[0]
    assert (request.path, request.headers["Host"]) == ("/healthz", "karpenter.dev.svc:8081")
    sloprobe.wait_for_probes("by-service", "failure")
    assert "does not list port 8081: set `endpoints: any`" in sloprobe.get("/api/v1/targets").text

    # A clean rollout: c fails while it starts, and a while it ends, but neither is ready then.
    pods["c"].answer = lambda request: 503
    run("a", "b", "c", unready=["c"])
    assert bad_probes(a=1, b=1, c=0) == [0, 0]
    pods["c"].answer = lambda request: 200
    run("b", "c")
    assert bad_probes(b=1, c=1) == [0, 0]
    pods["a"].stop()
    run("a", "b", "c", unready=["a"])
    assert bad_probes(a=0, b=1, c=1) == [0, 0]
    run("b", "c")

    pods["b"].answer = lambda request: 500
    lost_by_any, lost_by_all = bad_probes(b=0, c=1)
    assert lost_by_any == 0 and lost_by_all > 0
    metrics = sloprobe.metrics()
    assert metrics.value("sloprobe_slo_availability_ratio", target="dev/karpenter") == 1
    assert metrics.value("sloprobe_slo_error_budget_remaining_ratio", target="dev/karpenter") == 1

    pods["c"].stop()
    assert bad_probes(b=0, c=0)[0] > 0
    run()
    wait_for_pods(sloprobe, "dev/karpenter", {})
    pods["b"].answer = lambda request: 200
    run("b")
    lost = bad_probes(b=1)[0]

    metrics = sloprobe.wait_for_probes("dev/karpenter", "success")
    assert metrics.value(
        "sloprobe_probe_failures_total", target="dev/karpenter", reason="no_endpoints") > 0
    good, bad = (seconds(metrics, "dev/karpenter", verdict) for verdict in ("good", "bad"))
    assert bad == lost
    assert metrics.value("sloprobe_slo_availability_ratio", target="dev/karpenter",
                         target_namespace="dev", target_service="karpenter"
                         ) == pytest.approx(good / (good + bad), abs=0.02)


def test_pods_are_probed_on_the_target_port_under_the_services_tls_name(rig, cluster):
    shop, authority = cluster.namespace("shop"), Authority(rig)
    tls = authority.issue("cart.shop.svc").server_context()
    for host in ("192.0.2.21", "192.0.2.22"):
        HttpMock(rig, host=host, port=8443, tls=tls)
    shop.put_service("cart", ports=[{"name": "http", "port": 443, "targetPort": 8443}])
    shop.put_pods("cart", {"a": "192.0.2.21", "b": "192.0.2.22", "dead": "192.0.2.23"}, port=8443)
    shop.put_pods("cart", {"dead": "2001:db8::23"}, port=8443, family="IPv6")
    sloprobe = start_as_admin(rig, cluster, watching(shop, targets=[{
        "name": "cart", "url": "https://cart.shop.svc", "endpoints": "majority",
        "http": {"tls_config": {"ca_file": str(authority.path)}}}]))

    # Two of three: were the dual-stack pod counted twice, there would be no majority.
    metrics = wait_for_pods(sloprobe, "cart", {"a": 1, "b": 1, "dead": 0})
    assert len(metrics.all("sloprobe_endpoint_up")) == 3
    sloprobe.wait_for_probes("cart", "success")


def test_a_service_is_followed_from_creation_to_deletion_and_keeps_its_history(rig, cluster):
    team = cluster.namespace("team")
    sloprobe = start_as_admin(rig, cluster, watching(team))
    wait_for_health(sloprobe, 1)
    service = team.put_service("web")
    HttpMock(rig, host=wait_for_cluster_ip(service), port=80)
    team.put_service("web", PROBE | {"objective": "99.5", "label.owner": "team"})
    metrics = sloprobe.wait_for_probes("team/web", "success", 2)
    assert metrics.value("sloprobe_slo_objective_ratio", target="team/web", owner="team") == 0.995
    assert metrics.value("sloprobe_targets", source="kubernetes") == 1

    def good_seconds():
        [slo] = sloprobe.get("/api/v1/report", {"from": "1d"}).json()["slos"]
        return slo["good_seconds"]

    assert sloprobe.reload(watching(team, defaults={"interval": "1h"})).status == 200
    assert sloprobe.metrics().value(
        "sloprobe_probes_total", target="team/web", result="success") >= 2
    before = good_seconds()
    team.delete_service("web")
    wait_for_targets(sloprobe)
    team.put_service("web", PROBE)
    wait_for_targets(sloprobe, "team/web")
    assert good_seconds() >= before > 0


def test_a_bad_annotation_skips_that_service_alone_and_says_why(rig, cluster):
    tenant, elsewhere = cluster.namespace("tenant"), HttpMock(rig)
    tenant.put_service("good", PROBE)
    tenant.put_service("path", PROBE | {"path": f"@{elsewhere.address}/"})
    tenant.put_service("module", PROBE | {"module": "with_token"})
    tenant.put_service("objective", PROBE | {"objective": "100"})
    tenant.put_service("external", PROBE | {"port": str(elsewhere.port)},
                       type="ExternalName", externalName="localhost")
    sloprobe = start_as_admin(rig, cluster, watching(tenant, modules={
        "with_token": {"prober": "http", "http": {"bearer_token": "secret"}}}))

    wait_for_targets(sloprobe, "tenant/good")
    skipped = {each["name"]: each["why"]
               for each in sloprobe.get("/api/v1/targets").json()["skipped"]}
    causes = {"tenant/path": "must start with /", "tenant/module": "kubernetes.modules",
              "tenant/objective": "objective", "tenant/external": "ExternalName"}
    assert skipped.keys() == causes.keys()
    assert all(cause in skipped[name] for name, cause in causes.items()), skipped

    tenant.put_service("objective", PROBE | {"objective": "99"})
    metrics = wait_for_targets(sloprobe, "tenant/good", "tenant/objective")
    assert metrics.value("sloprobe_targets_skipped") == 3
    assert elsewhere.connections == 0


def test_an_annotated_service_cannot_redirect_its_probe_to_another_host(rig, cluster):
    moving, elsewhere = cluster.namespace("moving"), HttpMock(rig)
    places = {"/inside": "/here", "/outside": elsewhere.url}
    HttpMock(rig, redirects(places), host="192.0.2.51", port=8080)
    for name in ("inside", "outside"):
        moving.put_pods(name, {"a": "192.0.2.51"})
        moving.put_service(name, PROBE | {"path": f"/{name}", "endpoints": "all"})
    sloprobe = start_as_admin(rig, cluster, watching(moving, targets=[
        {"name": "unwatched", "url": "web.other.svc", "endpoints": "all"}]))

    sloprobe.wait_for_probes("moving/inside", "success")
    sloprobe.wait_for_probes("moving/outside", "unknown")
    assert elsewhere.connections == 0
    assert "kubernetes.namespaces lacks their namespace" in sloprobe.log()


def test_a_forbidding_api_is_unknown_time_and_one_log_line_until_it_relents(rig, cluster):
    locked = cluster.namespace("locked")
    HttpMock(rig, host="192.0.2.31", port=8080)
    locked.put_service("web")
    locked.put_pods("web", {"a": "192.0.2.31"})
    config = watching(locked, targets=[{"name": "web", "url": "web", "endpoints": "all"}])
    deploy(rig, locked, "install", {"config": config, "rbac": {"create": False}})
    sloprobe = ChartPod(rig, locked)

    sloprobe.wait_for_probes("web", "unknown")
    metrics = sloprobe.wait_for_metrics(lambda m: m.value("sloprobe_discovery_errors_total") >= 4)
    assert metrics.value("sloprobe_discovery_healthy") == 0
    for route in ("healthz", "readyz"):
        assert fetch(f"http://{sloprobe.health_address}/{route}").status == 200
    [line] = [line for line in sloprobe.log().splitlines() if "Kubernetes discovery" in line]
    assert "HTTP 403" in line and "namespace locked" in line

    deploy(rig, locked, "upgrade", {"config": config})
    wait_for_health(sloprobe, 1)
    assert seconds(sloprobe.wait_for_probes("web", "success"), "web", "bad") == 0


def test_an_apiserver_restart_loses_no_target_and_no_later_change(rig, cluster):
    steady = cluster.namespace("steady")
    HttpMock(rig, host="192.0.2.41", port=8080)
    steady.put_pods("kept", {"a": "192.0.2.41"})
    steady.put_service("kept", PROBE | {"endpoints": "all"})
    steady.put_service("deleted", PROBE)
    deploy(rig, steady, "install", {"config": watching(steady)})
    secret = cluster.apply(f"{steady.core}/secrets", "v1", "Secret", "first-token")
    awake = ChartPod(rig, steady, boundObjectRef={
        "apiVersion": "v1", "kind": "Secret", "name": secret["metadata"]["name"]})
    # This one sleeps through the outage, and wakes to resume a watch that the server calls gone.
    asleep = ChartPod(rig, steady)
    for sloprobe in (awake, asleep):
        wait_for_targets(sloprobe, "steady/kept", "steady/deleted")
        wait_for_health(sloprobe, 1)
    asleep.process.signal(SIGSTOP)

    # Deleting the Secret revokes the first token.
    awake.rotate_token()
    cluster.must("DELETE", f"{steady.core}/secrets/first-token")
    cluster.stop()
    try:
        wait_for_health(awake, 0)
        metrics = awake.wait_for_probes("steady/kept", "success")
        assert metrics.targets() == {"steady/kept", "steady/deleted"}
        assert awake.get("/healthz").status == 200
    finally:
        cluster.start()
    steady.delete_service("deleted")
    steady.put_service("added", PROBE)
    steady.put_pods("kept", {"b": "192.0.2.41"})
    asleep.process.signal(SIGCONT)

    for sloprobe in (awake, asleep):
        wait_for_targets(sloprobe, "steady/kept", "steady/added")
        wait_for_pods(sloprobe, "steady/kept", {"b": 1})
        wait_for_health(sloprobe, 1)
    assert seconds(awake.metrics(), "steady/kept", "bad") == 0
    assert awake.log().count("Kubernetes discovery is failing") == 1
    steady.delete_service("added")
    wait_for_targets(awake, "steady/kept")


def test_a_kubeconfig_with_a_client_certificate_and_a_server_name(rig, cluster):
    cluster.namespace("certified").put_service("web", PROBE)
    cluster.apply("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings",
                  "rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "prober",
                  roleRef={"kind": "ClusterRole", "name": "cluster-admin"},
                  subjects=[{"kind": "User", "name": "prober"}])
    client = cluster.authority.issue("prober")
    kubeconfig = cluster.kubeconfig(
        {"client-certificate": str(client.cert), "client-key": str(client.key)},
        **{"tls-server-name": "kubernetes.test"})
    sloprobe = Sloprobe(rig, watching(cluster.namespace("certified")),
                        [f"--kubeconfig={kubeconfig}"], env={"https_proxy": "http://127.0.0.1:1"})
    wait_for_targets(sloprobe, "certified/web")


@pytest.mark.parametrize("mistake", ["tls-server-name", "certificate-authority-data"])
def test_an_api_server_that_cannot_prove_its_name_is_not_trusted(rig, cluster, mistake):
    wrong = {"tls-server-name": "other.test",
             "certificate-authority-data": ca_bundle(Authority(rig, "Other CA"))}
    kubeconfig = cluster.kubeconfig({"token": ADMIN_TOKEN}, **{mistake: wrong[mistake]})
    sloprobe = Sloprobe(rig, {"kubernetes": {}}, [f"--kubeconfig={kubeconfig}"])
    wait_for(lambda: "certificate" in sloprobe.log(), "the TLS error")
    assert sloprobe.metrics().value("sloprobe_discovery_healthy") == 0
    assert ADMIN_TOKEN not in sloprobe.log()


def test_a_silent_api_server_delays_neither_start_nor_reload_nor_exit(rig, cluster):
    silent = TcpMock(rig, stall)
    kubeconfig = cluster.kubeconfig({}, server=f"http://{silent.address}")
    sloprobe = Sloprobe(rig, {"kubernetes": {}}, [f"--kubeconfig={kubeconfig}"])
    wait_for(lambda: silent.connections == 2, "both lists")
    assert sloprobe.reload({"kubernetes": {"discover": True}}).status == 200
    assert sloprobe.metrics().value("sloprobe_discovery_errors_total") == 0
    assert sloprobe.process.stop() == 0


def test_missing_credentials_are_explained(rig):
    config = rig.write("sloprobe.yml", "kubernetes: {discover: true}")
    done = run_sloprobe("--kubeconfig=absent.yml", cwd=config.parent)
    assert done.returncode == 1 and "absent.yml" in done.stderr

    sloprobe = Sloprobe(rig, config.read_text(), env={"KUBERNETES_SERVICE_HOST": ""})
    wait_for(lambda: "give --kubeconfig" in sloprobe.log(), "the advice")
    assert sloprobe.reload({"targets": []}).status == 200
    assert sloprobe.metrics().value("sloprobe_discovery_healthy") is None


def test_three_shards_find_a_thousand_services_through_paging_and_share_them(rig, cluster):
    fleet = cluster.namespace("fleet")
    names = [f"service-{number}" for number in range(1000)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: fleet.put_service(
            name, PROBE, {"tier": "fleet"}, clusterIP="None"), names))
    fleet.put_service("unselected", PROBE)
    deploy(rig, fleet, "install", {"shards": 3, "config": {
        "defaults": {"interval": "1h"}, "kubernetes": {"selector": "tier in (fleet)"}}})
    shards = [ChartPod(rig, fleet, shard) for shard in range(3)]

    def total():
        return sum(shard.get("/metrics", {"collect[]": "slo"}).text.count("\nsloprobe_target_info{")
                   for shard in shards)

    for shard in shards:
        wait_for_health(shard, 1)
    wait_for(lambda: total() >= 1000, "every Service")
    shares = [shard.metrics().targets() for shard in shards]
    assert sorted(name for share in shares for name in share) == sorted(f"fleet/{n}" for n in names)
    assert all(270 < len(share) < 400 for share in shares)
    pages = [path for path in cluster.requests_by("system:serviceaccount:fleet:sloprobe")
             if path.startswith("/api/v1/services?") and "continue=" in path]
    assert len(pages) >= 3 * 4


def test_a_service_gets_the_history_of_its_url_before_and_after_discovery(rig, cluster):
    shop = cluster.namespace("imported")
    shop.put_service("cart", PROBE | {"path": "/healthz"}, ports=[{"name": "http", "port": 80}])
    server = start_as_admin(rig, cluster, {})
    server.process.stop()
    store = Store(rig, watching(shop), server.folder)
    start = int(time.time()) // DAY * DAY - DAY
    store.import_csv(csv_rows("http://cart.imported.svc/healthz", start, 30, down={3}))

    server.restart()
    wait_for_targets(server, "imported/cart")
    server.process.stop()
    store.import_csv(csv_rows("cart.imported.svc.cluster.local:80/healthz", start + 1800, 30))
    slos = store.report(start, start + 3600)
    assert set(slos) == {("imported/cart", "availability")}
    assert seconds_of(slos["imported/cart", "availability"]) == (3540, 60, 0, 0)
