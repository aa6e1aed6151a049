"""/probe beyond parity: adoption, guards, secrets, overload and hang-ups."""

import contextlib
import re
import resource
import socket
import subprocess
import time

import pytest
import yaml

from rig.certificates import Authority
from rig.mocks import HttpMock, TcpMock, stall
from rig.on_demand import TIMEOUT_HEADER, probe
from rig.process import REPOSITORY, free_port, wait_for
from rig.servers import Dnsmasq, Prometheus
from rig.sloprobe import Sloprobe

FAST = {"defaults": {"interval": "200ms"}}


def tracked(server):
    return server.metrics().sum("sloprobe_targets", source="adopted")


def call_without_waiting(stack, server, target):
    caller = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
    caller.sendall(f"GET /probe?target={target} HTTP/1.1\r\n\r\n".encode())
    return caller


def wait_for_in_flight(server, count):
    server.wait_for_metrics(
        lambda m: m.value("sloprobe_probes_in_flight", lane="on_demand") == count)


def operator_job(probe_object, prober_address):
    """The scrape job that the Prometheus Operator makes from a Probe."""
    spec = probe_object["spec"]
    return {
        "job_name": "probe/{namespace}/{name}".format(**probe_object["metadata"]),
        "metrics_path": spec["prober"].get("path", "/probe"),
        "params": {"module": [spec["module"]], **{p["name"]: p["values"] for p in spec["params"]}},
        "static_configs": [{"targets": spec["targets"]["staticConfig"]["static"],
                            "labels": {"namespace": probe_object["metadata"]["namespace"]}}],
        "relabel_configs": [{"source_labels": ["__address__"], "target_label": "__param_target"},
                            {"source_labels": ["__param_target"], "target_label": "instance"},
                            {"target_label": "__address__", "replacement": prober_address}]}


def listed_ids(server):
    return [int(number) for number in re.findall(r"logs\?id=(\d+)", server.get("/probes").text)]


def test_two_prometheus_store_the_probe_and_its_burn_rate_and_count_it_once(rig):
    Dnsmasq(rig, {"karpenter.dev.svc.cluster.local": "192.0.2.10"})
    HttpMock(rig, host="192.0.2.10", port=8081)
    server = Sloprobe(rig, FAST)
    examples = REPOSITORY / "examples" / "blackbox"
    from_probe = operator_job(yaml.safe_load((examples / "probe.yaml").read_text()), server.address)
    plain = yaml.safe_load((examples / "prometheus.yml").read_text().replace(
        "localhost:9115", server.address))["scrape_configs"]
    began = time.monotonic()
    replicas = [(job["job_name"], Prometheus(rig, [job])) for job in (from_probe, plain[0])]

    for job, prometheus in replicas:
        series = f'job="{job}", instance="karpenter.dev.svc:8081/healthz"'
        prometheus.wait_for_rows(f"probe_success{{{series}}} == 1")
        prometheus.wait_for_rows(f'sloprobe_slo_burn_rate{{{series}, window="5m"}}')
        prometheus.wait_for_rows(f"sloprobe_slo_objective_ratio{{{series}}} == 0.999")
    (row,) = server.get("/api/v1/report").json()["slos"]
    assert 0 < row["good_seconds"] <= time.monotonic() - began + 0.2
    assert tracked(server) == 1
    assert not server.metrics().all("sloprobe_slo_burn_rate")


def test_calls_do_not_count_toward_the_slo(rig):
    server = Sloprobe(rig, {"defaults": {"interval": "1h", "failure_threshold": 3}})
    mock = HttpMock(rig, lambda request: 500)
    for _ in range(20):
        metrics = probe(server, mock.url, objective="99.9")
        assert metrics.value("probe_success") == 0
        assert metrics.value("sloprobe_slo_objective_ratio") == 0.999
        assert metrics.value("sloprobe_target_up") != 0
    assert len(mock.requests) <= 21


def test_adoption_by_module_and_its_cap(rig):
    server = Sloprobe(rig, {**FAST, "on_demand": {"adopt": ["http_2xx"], "max_adopted": 2}})
    mock = HttpMock(rig)
    replies = [probe(server, f"{mock.url}/{path}") for path in "abca"]
    assert [r.value("probe_success") for r in replies] == [1, 1, 1, 1]
    assert [r.value("sloprobe_slo_objective_ratio") for r in replies] == [0.999, 0.999, None, 0.999]
    assert server.metrics().value("sloprobe_adoptions_refused_total") == 1
    assert tracked(server) == 2


def test_what_cannot_be_adopted(rig):
    server = Sloprobe(rig, FAST)
    mock = HttpMock(rig)
    refused = server.get("/probe", {"target": mock.url, "objective": "100"})
    assert (refused.status, mock.requests) == (400, [])
    assert "objective" in refused.text
    assert probe(server, "http://[broken", objective="99").value("probe_success") == 0
    assert not probe(server, mock.url).all("sloprobe_slo_objective_ratio")


def test_guards_hold_on_every_hop_and_for_every_spelling(rig):
    Dnsmasq(rig, {"inner.test": "127.0.0.2"})
    inner = HttpMock(rig, host="127.0.0.2")
    outer = HttpMock(rig, lambda request: (302, {"Location": inner.url}, ""))
    proxy = HttpMock(rig)
    server = Sloprobe(rig, {
        **FAST, "on_demand": {"deny": ["127.0.0.2", "*.hidden.test"]},
        "modules": {"http_2xx": {"prober": "http"}, "tcp": {"prober": "tcp"},
                    "proxied": {"prober": "http", "http": {
                        "proxy_url": proxy.url, "skip_resolve_phase_with_proxy": True}}}})
    calls = [("http_2xx", inner.url), ("http_2xx", f"inner.test:{inner.port}"),
             ("http_2xx", f"[::ffff:127.0.0.2]:{inner.port}"), ("http_2xx", outer.url),
             ("tcp", inner.address), ("proxied", "a.hidden.test"), ("proxied", inner.url)]
    for module, target in calls:
        reply = server.get("/probe", {"module": module, "target": target, "objective": "99"})
        assert reply.status == 403 and "probe_success" not in reply.text, (target, reply.text)
    assert (inner.connections, proxy.connections, tracked(server)) == (0, 0, 0)
    denied = server.metrics().value("sloprobe_on_demand_requests_total", outcome="denied")
    assert denied == len(calls)


def test_an_allow_list_refuses_the_rest(rig):
    allowed, other = HttpMock(rig, host="127.0.0.2"), HttpMock(rig, host="127.0.0.3")
    server = Sloprobe(rig, {"on_demand": {"allow": ["127.0.0.2/32"]}})
    assert probe(server, allowed.url).value("probe_success") == 1
    assert server.get("/probe", {"target": other.url}).status == 403
    assert other.connections == 0


def test_parameters_add_no_header_and_no_series(rig):
    server = Sloprobe(rig, FAST)
    mock = HttpMock(rig)
    injected = server.get("/probe", {"target": mock.url, "hostname": "a\r\nX-Evil: 1"})
    assert injected.status == 400
    for tail in (b" HTTP/1.1\r\nX-Evil: 1\r\n", b'"} 1\nevil 1\n', b"\xff\\", b"\0"):
        metrics = probe(server, mock.url.encode() + b"/" + tail, objective="99")
        assert not metrics.all("evil")
    assert not any("X-Evil" in request.headers for request in mock.requests)


def test_secrets_reach_the_target_and_nothing_else(rig):
    mock = HttpMock(rig, lambda request: 500 if "next" in request.path else (
        307, {"Location": "/next?token=hunter2-redirect"}, ""))
    server = Sloprobe(rig, {**FAST, "modules": {
        "http_2xx": {"prober": "http", "http": {
            "method": "POST", "body": "hunter2-body", "headers": {"X-Key": "hunter2-header"},
            "bearer_token": "hunter2-bearer"}},
        "proxied": {"prober": "http", "http": {
            "proxy_url": f"http://ann:hunter2-proxy@127.0.0.1:{free_port()}"}},
        "tcp": {"prober": "tcp", "timeout": "1s", "tcp": {
            "query_response": [{"send": "hunter2-send\r\n"}, {"expect": "never"}]}},
    }}, args=["--log.level=debug", "--log.prober=debug"])

    url = f"http://ann:hunter2-password@{mock.address}/?key=hunter2-query"
    calls = [("http_2xx", url), ("proxied", url), ("tcp", mock.address),
             ("http_2xx", "http://ann:hunter2/slash@[broken?key=hunter2-query")]
    shown = [server.get("/probe", {"module": module, "target": target, "objective": "99", **debug})
             for module, target in calls for debug in ({}, {"debug": "true"})]
    shown += [server.get("/logs", {"id": number}) for number in listed_ids(server)]
    assert len(shown) == 4 * len(calls)
    shown += [server.get(path) for path in
              ("/probes", "/config", "/metrics", "/api/v1/targets", "/api/v1/report")]
    assert {reply.status for reply in shown} == {200}
    server.process.stop()
    for text in [server.log(), *(reply.text for reply in shown)]:
        assert "hunter2" not in text
    assert mock.requests[0].headers["X-Key"] == "hunter2-header"
    assert "Probe failed" in server.log()


def test_debug_text_history_and_log_level(rig):
    mock = HttpMock(rig, lambda request: 200 if request.path == "/good" else 500)
    server = Sloprobe(rig, FAST, args=["--history.limit=1"])
    debug = server.get("/probe", {"target": mock.url + "/bad", "debug": "true"}).text
    for part in ("Logs for the probe:", "reason=status", "Metrics that would have been returned:",
                 "\nprobe_success 0\n", "Module configuration:", "prober: http"):
        assert part in debug
    for _ in range(2):
        probe(server, mock.url + "/good")

    assert server.get("/logs", {"target": mock.url + "/bad"}).text == debug
    newest, failed = listed_ids(server)
    assert newest == failed + 2
    assert [server.get("/logs", {"id": failed + n}).status for n in range(3)] == [200, 404, 200]
    server.process.stop()
    assert "Probe failed" in server.log() and "Probe succeeded" not in server.log()


def test_what_came_after_the_blackbox_exporter_that_debian_has(rig):
    authority = Authority(rig)
    certificate = authority.issue("127.0.0.1")
    tls = certificate.server_context()
    tls.set_ciphers("ECDHE-ECDSA-AES128-GCM-SHA256")
    mock = HttpMock(rig, lambda request: (200, {}, '{"ready": false}'), tls=tls)
    server = Sloprobe(rig, {**FAST, "modules": {"http_2xx": {"prober": "http", "http": {
        "method": "POST", "body_file": str(rig.write("body", "a=1\n")),
        "basic_auth": {"username_file": str(rig.write("user", "ann\n")), "password": "pw"},
        "http_headers": {"X-Key": {"values": ["a"], "files": [str(rig.write("key", "b\n"))]}},
        "fail_if_body_json_not_matches_cel": "body.ready",
        "tls_config": {"ca": authority.path.read_text(), "max_version": "TLS12"}}}}})

    metrics = probe(server, mock.url, objective="99")
    request = mock.requests[0]
    assert (request.body, request.headers.get_all("X-Key"), request.headers["Authorization"]) == (
        b"a=1\n", ["a", "b"], "Basic YW5uOnB3")
    assert metrics.value("probe_failed_due_to_cel") == 1
    assert metrics.value("probe_tls_cipher_info", cipher="TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256")
    serial = subprocess.check_output(
        ["openssl", "x509", "-noout", "-serial", "-in", certificate.cert], text=True)
    assert metrics.value("probe_ssl_last_chain_info", serialnumber=serial[7:].strip().lower())
    subprocess.run(["promtool", "check", "metrics"], input=metrics.text, text=True, check=True)


def test_the_scrape_timeout_bounds_the_probe(rig):
    server = Sloprobe(rig, {"modules": {"http_2xx": {"prober": "http", "timeout": "1m"}}},
                      args=["--timeout-offset=2"])
    metrics = probe(server, TcpMock(rig, stall).address, headers={TIMEOUT_HEADER: "3"})
    assert metrics.value("probe_timeout_seconds") == 1 <= metrics.value("probe_duration_seconds")
    assert metrics.value("probe_failure_info", reason="timeout") == 1


def test_a_reload_keeps_the_old_modules_when_it_fails(rig):
    mock = HttpMock(rig)
    server = Sloprobe(rig, {"modules": {"old": {"prober": "http"}}})
    failed = server.reload("modules: {new: {prober: htp}}")
    assert failed.status == 500 and failed.text.startswith("failed to reload config: ")
    assert probe(server, mock.url, module="old").value("probe_success") == 1
    assert server.reload({"modules": {"new": {"prober": "http"}}}).status == 200
    assert list(yaml.safe_load(server.get("/config").text)["modules"]) == ["new"]
    assert server.get("/probe", {"module": "old", "target": mock.url}).status == 400
    assert server.metrics().value("blackbox_module_unknown_total") == 1


def test_a_caller_that_hangs_up_cancels_its_probe(rig):
    ended = []
    target = TcpMock(rig, lambda peer: ended.append(stall(peer)))
    server = Sloprobe(rig, {"modules": {"http_2xx": {"prober": "http"}}})
    with contextlib.ExitStack() as stack:
        call_without_waiting(stack, server, target.address)
        wait_for(lambda: target.connections == 1)
    wait_for(lambda: ended, "the probe's connection to close")
    wait_for_in_flight(server, 0)


@pytest.fixture
def many_descriptors():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def test_hanging_calls_crowd_out_nothing(rig, many_descriptors):
    calls = 2000
    healthy = HttpMock(rig)
    server = Sloprobe(rig, {**FAST, "modules": {"http_2xx": {"prober": "http"}},
                            "targets": [{"name": "healthy", "url": healthy.url}]},
                      args=[f"--probe.max-in-flight={calls}"])
    # The kernel accepts these connections, and nobody ever answers.
    silent = rig.enter_context(socket.create_server(("127.0.0.1", 0), backlog=calls))
    with contextlib.ExitStack() as stack:
        for _ in range(calls):
            call_without_waiting(stack, server, "127.0.0.1:%d" % silent.getsockname()[1])
        wait_for_in_flight(server, calls)

        refused = server.get("/probe", {"target": healthy.url})
        assert refused.status == 503 and "probe_success" not in refused.text
        assert server.get("/healthz").status == 200
        metrics = server.wait_for_probes("healthy", "success", 2)
        assert metrics.value("sloprobe_on_demand_requests_total", outcome="overloaded") == 1
    wait_for_in_flight(server, 0)
    assert probe(server, healthy.url).value("probe_success") == 1


def test_stops_with_calls_in_flight(rig):
    server = Sloprobe(rig, {"modules": {"http_2xx": {"prober": "http"}}})
    caller = call_without_waiting(rig, server, TcpMock(rig, stall).address)
    wait_for_in_flight(server, 1)
    assert server.process.stop() == 0
    assert caller.recv(1) == b""
