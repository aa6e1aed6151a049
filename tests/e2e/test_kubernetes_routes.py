"""Ingresses, HTTPRoutes and Prometheus Operator Probes as targets."""

from types import SimpleNamespace

import pytest

from rig.certificates import Authority
from rig.chart import ChartPod, deploy
from rig.kubernetes import Cluster, annotated
from rig.mocks import HttpMock, redirects
from rig.tracking import (Target, auto, listed, start_as_admin, wait_for_health, wait_for_targets,
                          wait_until_listed)

GATEWAY_API, OPERATOR = "gateway.networking.k8s.io", "monitoring.coreos.com"
KINDS = ["ingress", "httproute", "probe"]
EDGE, PRIVATE = "192.0.2.8", "192.0.2.9"


def define_crds(cluster):
    for group, kind in ((GATEWAY_API, "Gateway"), (GATEWAY_API, "HTTPRoute"), (OPERATOR, "Probe")):
        cluster.define(group, kind)


@pytest.fixture(scope="module")
def cluster(module_rig):
    started = Cluster(module_rig)
    define_crds(started)
    return started


@pytest.fixture
def edge(rig, system_file):
    """An ingress controller's ports, and a host that tenants must not reach."""
    names = ["shop.test", "secure.test", "www.secure.test"]
    system_file("hosts", f"{EDGE} {' '.join(names)}\n{PRIVATE} private.test\n")
    authority = Authority(rig)
    tls = authority.issue(*names).server_context()
    return SimpleNamespace(
        http=HttpMock(rig, host=EDGE, port=80), https=HttpMock(rig, host=EDGE, port=443, tls=tls),
        other=HttpMock(rig, host=EDGE, port=8443, tls=tls),
        private=HttpMock(rig, host=PRIVATE, port=80), env={"SSL_CERT_FILE": str(authority.path)})


def put(namespace, api, kind, name, annotations=None, **spec):
    namespace.put({"apiVersion": f"{api}/v1", "kind": kind, "spec": spec,
                   "metadata": {"name": name, "annotations": annotated(annotations)}})
    return f"{namespace.name}/{kind.lower()}/{name}"


def put_ingress(namespace, name, paths_by_host, annotations=None, **spec):
    backend = {"service": {"name": "web", "port": {"number": 80}}}
    return put(namespace, "networking.k8s.io", "Ingress", name, annotations, **spec, rules=[
        {"host": host, "http": {"paths": [
            {"path": path, "backend": backend,
             "pathType": "ImplementationSpecific" if "*" in path else "Prefix"} for path in paths]}}
        for host, paths in paths_by_host.items()])


def put_gateway(namespace, *listeners):
    put(namespace, GATEWAY_API, "Gateway", "edge", gatewayClassName="test", listeners=[
        {"allowedRoutes": {"namespaces": {"from": "All"}}} | listener
        for listener in listeners or [{"name": "http", "protocol": "HTTP", "port": 80}]])


def put_route(namespace, name, hosts, paths=("/",), /, **parent):
    return put(namespace, GATEWAY_API, "HTTPRoute", name, hostnames=hosts,
               parentRefs=[{"name": "edge", **parent}], rules=[{"matches": [
                   {"path": {"type": "RegularExpression" if "*" in path else "PathPrefix",
                             "value": path}} for path in paths]}])


def put_probe(namespace, name, targets, labels=None, **spec):
    return put(namespace, OPERATOR, "Probe", name, prober={"url": "private.test"}, **spec,
               targets={"staticConfig": {"static": targets, "labels": labels or {}}})


def assert_all_up(sloprobe, *names):
    wait_for_targets(sloprobe, *names)
    for name in names:
        Target(sloprobe, name).wait_for("sloprobe_target_up", 1)


def asked(server):
    return {request.headers["Host"] + request.path for request in server.requests}


def test_an_ingress_is_probed_at_each_host_and_plain_path(rig, cluster, namespace, edge):
    shop = put_ingress(
        namespace, "shop", {"shop.test": ["/", "/cart", "/img/.*"], "secure.test": ["/"],
                            "www.secure.test": ["/"], "*.shop.test": ["/"]},
        tls=[{"hosts": ["secure.test", "*.secure.test"], "secretName": "tls"}])
    sloprobe = start_as_admin(rig, cluster, auto(namespace, "ingress"), env=edge.env)
    assert_all_up(sloprobe, *(f"{shop}/{place}" for place in (
        "shop.test/", "shop.test/cart", "secure.test/", "www.secure.test/")))
    assert asked(edge.http) == {"shop.test/", "shop.test/cart"}
    assert asked(edge.https) == {"secure.test/", "www.secure.test/"}
    assert listed(sloprobe, "skipped").keys() == {
        f"{shop}/shop.test/img/.*", f"{shop}/*.shop.test/"}
    assert not listed(sloprobe, "mistakes")

    cart = Target(sloprobe, f"{shop}/shop.test/cart")
    assert cart.details()["labels"] == {
        "target_namespace": namespace.name, "target_ingress": "shop"}
    edge.http.answer = lambda request: 503 if request.path == "/cart" else 200
    cart.wait_for_failure("status")
    put_ingress(namespace, "shop", {"shop.test": ["/"]})
    wait_for_targets(sloprobe, f"{shop}/shop.test/")
    Target(sloprobe, f"{shop}/shop.test/").assert_never_failed()


def test_an_httproute_takes_its_scheme_and_port_from_its_gateway(rig, cluster, namespace, edge):
    infrastructure = cluster.namespace("gateways")
    at = {"namespace": infrastructure.name}
    plain = put_route(namespace, "plain", ["shop.test", "*.shop.test"], ["/", "/v[0-9]*"],
                      sectionName="http", **at)
    secure = put_route(namespace, "secure", ["secure.test"], ["/pay"], sectionName="https", **at)
    nameless = put_route(namespace, "nameless", [], sectionName="other", **at)
    config = auto(namespace, auto=[{"kind": "httproute", "namespaces": [namespace.name]}])
    del config["kubernetes"]["namespaces"]
    sloprobe = start_as_admin(rig, cluster, config, env=edge.env)
    sloprobe.process.wait_for(lambda: any(
        name.startswith(secure) and "Gateway" in entry["why"]
        for name, entry in listed(sloprobe, "skipped").items()), "the route without a Gateway")

    put_gateway(infrastructure, {"name": "http", "protocol": "HTTP", "port": 80},
                {"name": "https", "protocol": "HTTPS", "port": 443},
                {"name": "other", "protocol": "HTTPS", "port": 8443, "hostname": "www.secure.test"})
    assert_all_up(sloprobe, f"{plain}/shop.test/", f"{secure}/secure.test/pay",
                  f"{nameless}/www.secure.test/")
    assert [asked(server) for server in (edge.http, edge.https, edge.other)] == [
        {"shop.test/"}, {"secure.test/pay"}, {"www.secure.test:8443/"}]
    assert all(name.startswith(plain) for name in listed(sloprobe, "skipped"))
    assert f"{plain}/shop.test/v[0-9]*" in listed(sloprobe, "skipped")
    assert Target(sloprobe, f"{plain}/shop.test/").details()["labels"] == {
        "target_namespace": namespace.name, "target_httproute": "plain"}


def test_a_probe_object_keeps_its_module_interval_and_labels(rig, cluster, namespace, edge):
    site = put_probe(namespace, "site", ["http://shop.test/a", "https://secure.test"],
                     {"team": "shop"}, module="http_post", interval="2s")
    port = put_probe(namespace, "port", ["shop.test:443"], module="tcp_connect")
    thief = put_probe(namespace, "thief", ["http://private.test"], module="with_token")
    config = auto(namespace, "probe", modules=["http_post", "tcp_connect"]) | {"modules": {
        "http_post": {"prober": "http", "http": {"method": "POST"}},
        "with_token": {"prober": "http", "http": {"bearer_token": "secret"}}}}
    config["defaults"]["http"] = {"bearer_token": "secret"}
    sloprobe = start_as_admin(rig, cluster, config, env=edge.env)

    assert_all_up(sloprobe, f"{site}/http://shop.test/a", f"{site}/https://secure.test",
                  f"{port}/shop.test:443")
    details = Target(sloprobe, f"{site}/http://shop.test/a").details()
    assert (details["module"], details["interval_seconds"]) == ("http_post", 2)
    assert details["labels"] == {
        "target_namespace": namespace.name, "target_probe": "site", "team": "shop"}
    assert {(request.method, request.headers["Authorization"])
            for request in edge.http.requests} == {("POST", None)}
    [(name, entry)] = listed(sloprobe, "skipped").items()
    assert name.startswith(thief) and "kubernetes.modules" in entry["why"]
    assert edge.private.connections == 0


@pytest.mark.parametrize("guard", [{"deny": [PRIVATE]}, {"allow": ["shop.test"]}], ids=str)
def test_the_guards_bind_every_host_that_a_tenant_can_write(rig, cluster, namespace, edge, guard):
    edge.http.answer = redirects({"/away": "http://private.test/"})
    put_gateway(namespace)
    ingress = put_ingress(namespace, "shop", {"private.test": ["/"], "shop.test": ["/", "/away"]})
    route = put_route(namespace, "shop", ["private.test"])
    probe = put_probe(namespace, "shop", [f"http://{PRIVATE}"])
    sloprobe = start_as_admin(rig, cluster, auto(namespace, *KINDS) | {"on_demand": guard})

    Target(sloprobe, f"{ingress}/shop.test/").wait_for("sloprobe_target_up", 1)
    for name in (f"{ingress}/private.test/", f"{ingress}/shop.test/away", f"{route}/private.test/",
                 f"{probe}/http://{PRIVATE}"):
        target = Target(sloprobe, name)
        failure = target.wait_for_details(lambda details: details["last_failure"])["last_failure"]
        assert failure["result"] == "unknown"
        target.assert_never_failed()
    assert edge.private.connections == 0


def test_annotations_opt_in_and_choose_among_the_listed_modules(rig, cluster, namespace, edge):
    hosts = {"shop.test": ["/"]}
    chosen = put_ingress(namespace, "chosen", hosts, {"probe": "true", "module": "head"})
    unlisted = put_ingress(namespace, "unlisted", hosts, {"probe": "true", "module": "icmp"})
    put_ingress(namespace, "silent", hosts)
    sloprobe = start_as_admin(rig, cluster, auto(
        namespace, discover=True, kinds=KINDS, modules=["http_2xx", "head"]) | {
            "modules": {"head": {"prober": "http", "http": {"method": "HEAD"}}}})
    assert_all_up(sloprobe, f"{chosen}/shop.test/")
    assert {request.method for request in edge.http.requests} == {"HEAD"}
    assert "kubernetes.modules" in wait_until_listed(sloprobe, "mistakes", unlisted)["why"]


def test_shards_share_the_targets_of_one_probe_object(rig, cluster, namespace, edge):
    urls = [f"http://shop.test/{number}" for number in range(30)]
    probe = put_probe(namespace, "many", urls, interval="1h")
    put_ingress(namespace, "typo", {"shop.test": ["/"]}, {"probe": "true", "objectve": "99"})
    config = auto(namespace, "probe", discover=True, kinds=["ingress"])
    shards = [start_as_admin(rig, cluster, config, "--shard.count=2", f"--shard.index={index}")
              for index in range(2)]

    def shares():
        return [shard.metrics().targets() for shard in shards]
    shards[0].process.wait_for(lambda: sum(map(len, shares())) >= len(urls), "every target")
    first, second = shares()
    assert first and second and sorted([*first, *second]) == sorted(f"{probe}/{u}" for u in urls)
    for shard in shards:
        shard.wait_for_metrics(lambda metrics: metrics.value(
            "sloprobe_target_misconfigured", target=f"{namespace.name}/ingress/typo") == 1)


def test_a_crd_that_is_absent_forbidden_or_installed_later_fails_no_other_kind(rig, edge):
    cluster = Cluster(rig)
    shop, monitoring, other = map(cluster.namespace, ("shop", "monitoring", "other"))
    ingress = put_ingress(shop, "web", {"shop.test": ["/"]}) + "/shop.test/"
    values = {"auto": {"namespaces": ["shop"], "kinds": KINDS},
              "config": {"defaults": {"interval": "1s"}}}
    deploy(rig, monitoring, "install", values)
    deploy(rig, other, "install", values)
    # The second release loses its right to Probes.
    role = "/apis/rbac.authorization.k8s.io/v1/namespaces/shop/roles/sloprobe.other"
    cluster.patch(role, {"rules": [rule for rule in cluster.must("GET", role)["rules"]
                                   if OPERATOR not in rule["apiGroups"]]})
    allowed, forbidden = ChartPod(rig, monitoring), ChartPod(rig, other)
    for sloprobe in (allowed, forbidden):
        assert_all_up(sloprobe, ingress)
    wait_for_health(allowed, 1)

    define_crds(cluster)
    put_gateway(shop)
    route = put_route(shop, "web", ["shop.test"]) + "/shop.test/"
    probe = put_probe(shop, "web", ["shop.test"]) + "/shop.test"
    assert_all_up(allowed, ingress, route, probe)
    assert_all_up(forbidden, ingress, route)
    assert allowed.metrics().value("sloprobe_discovery_errors_total") == 0
    assert forbidden.metrics().value("sloprobe_discovery_healthy") == 0
    assert "HTTP 403" in forbidden.log() and "probes" in forbidden.log()

    events = cluster.audit_of("system:serviceaccount:monitoring:sloprobe")
    assert {event["verb"] for event in events} == {"list", "watch"}
    assert {event["objectRef"]["resource"] for event in events} == {
        "services", "endpointslices", "ingresses", "httproutes", "gateways", "probes"}
