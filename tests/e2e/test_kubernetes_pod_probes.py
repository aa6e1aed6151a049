"""A workload's pods are probed as the kubelet probes them, and nothing else is."""

import sys
import time
import urllib.parse
from types import SimpleNamespace

import pytest

from rig.certificates import Authority
from rig.kubelet import RunningCluster
from rig.mocks import HttpMock, TcpMock, replies
from rig.peers import GRPC_SERVER
from rig.tracking import Target, auto, listed, start_as_admin, wait_until_listed
from rig.workloads import container, http_probe, put_workload

ELSEWHERE = "192.0.2.9"
EXEC = {"exec": {"command": ["true"]}}


def answer(request):
    """/404 has that status, /to?URL redirects there, and any other path is healthy."""
    path, _, query = request.path.partition("?")
    if path == "/to":
        return 302, {"Location": urllib.parse.unquote(query)}, ""
    if path == "/loop":
        return 302, {"Location": "/loop"}, ""
    if path == "/late":
        time.sleep(1.5)
    return int(path[1:]) if path[1:].isdigit() else 200


def web(name="app", port=8080, **probes):
    return container(name, "web:1", port, **probes)


def get(path="/healthz", **more):
    return web(readinessProbe=http_probe(path, **more))


def tcp(**action):
    return {"tcpSocket": action, "timeoutSeconds": 10}


def grpc(service):
    return container(image="grpc:1", readinessProbe={
        "grpc": {"port": 8080, "service": service}, "timeoutSeconds": 10})


def headers(*pairs):
    return [{"name": name, "value": value} for name, value in pairs]


def case(verdict, *containers, **options):
    """`verdict` is "success", "skipped" or the reason of a failure."""
    return SimpleNamespace(verdict=verdict, containers=containers, options=options)


def late(verdict, seconds):
    return case(verdict, web(readinessProbe=http_probe("/late") | {"timeoutSeconds": seconds}),
                annotations={"interval": "4s"})


CASES = {
    "plain": case("success", get("/healthz?verbose=1")),
    "no-slash": case("success", get("healthz")),
    "headers": case("success", get(httpHeaders=headers(
        ("Host", "shop.test"), ("User-Agent", "mine"), ("Accept", ""), ("X-Tag", "a")))),
    "status-204": case("success", get("/204")),
    "status-304": case("success", get("/304")),
    "status-399": case("success", get("/399")),
    "status-400": case("status", get("/400")),
    "endless-body": case("success", container(image="endless:1")),
    "expired-certificate": case("success", container(
        image="expired:1", readinessProbe=http_probe(scheme="HTTPS"))),
    "past-its-timeout": late("timeout", 1),
    "within-its-timeout": late("success", 10),

    "redirect-to-health": case("success", get("/to?/healthz")),
    "redirect-to-failure": case("status", get("/to?/500")),
    "redirect-loop": case("redirect", get("/loop")),
    "redirect-elsewhere": case("success", get(f"/to?http://{ELSEWHERE}:8080/500")),
    "host-header-elsewhere": case("status", get(
        "/to?/500", httpHeaders=headers(("Host", f"{ELSEWHERE}:8080")))),
    "url-as-path": case("status", get(f"http://{ELSEWHERE}:8080/500")),
    "userinfo-as-path": case("success", get(f"@{ELSEWHERE}/")),
    "http-host": case("skipped", get(host=ELSEWHERE)),
    "tcp-host": case("skipped", web(readinessProbe=tcp(port=8080, host=ELSEWHERE))),

    "tcp": case("success", web(readinessProbe=tcp(port="http"))),
    "tcp-closed": case("connect", web(readinessProbe=tcp(port=8099))),
    "grpc": case("success", grpc("")),
    "grpc-not-serving": case("status", grpc("down")),
    "exec": case("skipped", web(readinessProbe=EXEC, livenessProbe=EXEC)),
    "startup-only": case("skipped", web(startupProbe=http_probe())),

    "readiness-wins": case("success", web(
        readinessProbe=http_probe(), livenessProbe=http_probe("/500"))),
    "liveness-beside-exec": case("status", web(
        readinessProbe=EXEC, livenessProbe=http_probe("/500"))),
    "sidecars-first": case("success", web("proxy", 9000, args=["no probe"]),
                           web("logs", 9001, readinessProbe=EXEC), get()),
    "both-pass": case("success", web("first", 9000), get()),
    "second-fails": case("status", web("first", 9000), get("/503")),
    "native-sidecar-fails": case("status", get(), pod={"initContainers": [
        web("proxy", 9000, restartPolicy="Always", readinessProbe=http_probe("/503"))]}),
    "annotated-path": case("success", get("/500"), annotations={"path": "/mine"}),
    "annotated-exec": case("success", web(readinessProbe=EXEC),
                           annotations={"port": "http", "path": "/mine"}),
}


def serve_grpc(pod, _):
    server = pod.rig.start([sys.executable, GRPC_SERVER, f"{pod.address}:8080"])
    server.wait_for_port(8080, pod.address)


@pytest.fixture(scope="module")
def world(module_rig):
    cluster = RunningCluster(module_rig)
    namespace = cluster.namespace("probes")
    expired = Authority(module_rig).issue("other.test", days=-1).server_context()
    endless = replies(b"HTTP/1.1 200 OK\r\n\r\n", forever=b"x" * 65536)
    cluster.kubelet.programs |= {
        "web": lambda pod, spec: pod.serve_http(spec["ports"][0]["containerPort"], answer),
        "expired": lambda pod, _: pod.serve_http(8080, tls=expired),
        "endless": lambda pod, _: TcpMock(pod.rig, endless, pod.address, 8080),
        "grpc": serve_grpc}
    elsewhere = HttpMock(module_rig, host=ELSEWHERE, port=8080)
    workloads = {name: put_workload(namespace, name, *each.containers, **each.options)
                 for name, each in CASES.items()}
    pods = {name: workload.settle()[0] for name, workload in workloads.items()}
    return SimpleNamespace(
        pods=pods, elsewhere=elsewhere,
        sloprobe=start_as_admin(module_rig, cluster, auto(namespace, "workload")))


def probed(world, name):
    """Returns the target once it has had the verdict that it should."""
    target, verdict = Target(world.sloprobe, f"probes/deployment/{name}"), CASES[name].verdict
    if verdict == "success":
        target.wait_for("sloprobe_target_up", 1)
    else:
        target.wait_for_details(lambda _: verdict in target.reasons())
    return target


def first_request(world, name, port=8080):
    probed(world, name)
    return world.pods[name].servers[port].requests[0]


@pytest.mark.parametrize("name", [name for name in CASES if CASES[name].verdict != "skipped"])
def test_the_verdict_is_the_kubelets(world, name):
    target = probed(world, name)
    if CASES[name].verdict != "success":
        assert target.value("sloprobe_probes_total", result="success") == 0
    assert world.elsewhere.connections == 0


@pytest.mark.parametrize("name, cause", [
    ("http-host", "host"), ("tcp-host", "host"), ("exec", "exec"), ("startup-only", "probe")])
def test_a_workload_with_no_usable_probe_is_skipped_without_a_ticket(world, name, cause):
    target = f"probes/deployment/{name}"
    assert cause in wait_until_listed(world.sloprobe, "skipped", target)["why"]
    assert target not in world.sloprobe.metrics().text
    assert not listed(world.sloprobe, "mistakes")
    assert world.elsewhere.connections == world.pods[name].servers[8080].connections == 0


def test_the_request_is_the_kubelets(world):
    request = first_request(world, "plain")
    assert (request.method, request.path) == ("GET", "/healthz?verbose=1")
    assert request.headers["Host"] == f"{world.pods['plain'].address}:8080"
    assert request.headers["User-Agent"].startswith("kube-probe/")
    assert request.headers["Accept"] == "*/*"
    assert "Accept-Encoding" not in request.headers
    assert first_request(world, "no-slash").path == "/healthz"


def test_a_probes_headers_replace_the_usual_ones_and_an_empty_accept_is_left_out(world):
    sent = first_request(world, "headers").headers
    assert [sent.get_all(name) for name in ("Host", "User-Agent", "Accept", "X-Tag")] == [
        ["shop.test"], ["mine"], None, ["a"]]


def test_a_ports_name_is_that_of_the_probes_own_container(world):
    assert first_request(world, "both-pass", 9000) and first_request(world, "both-pass", 8080)
    assert first_request(world, "sidecars-first").path == "/healthz"
    sidecars = world.pods["sidecars-first"].servers
    assert sidecars[9000].connections == sidecars[9001].connections == 0


def test_a_pod_with_several_probes_counts_once_and_its_error_names_the_container(world):
    details = probed(world, "native-sidecar-fails").details()
    [endpoint] = details["endpoints"]
    assert (endpoint["pod"], endpoint["ready"], endpoint["up"]) == (
        world.pods["native-sidecar-fails"].name, True, False)
    assert "proxy" in endpoint["error"] and "503" in endpoint["error"]


@pytest.mark.parametrize("name", ["annotated-path", "annotated-exec"])
def test_annotations_replace_the_pods_probes(world, name):
    probed(world, name)
    assert {request.path for request in world.pods[name].servers[8080].requests} == {"/mine"}
