"""Reloads, health, logs and signals."""

import gzip
import json
import signal

from rig.metrics import Metrics
from rig.mocks import HttpMock, TcpMock, stall
from rig.process import free_port, wait_for
from rig.sloprobe import Sloprobe
from rig.web import fetch


def probing(url, *names):
    return {"defaults": {"interval": "500ms"}, "targets": [{"name": n, "url": url} for n in names]}


def test_a_reload_swaps_targets_and_keeps_the_counters_of_the_rest(rig):
    url = HttpMock(rig).url
    sloprobe = Sloprobe(rig, probing(url, "kept", "removed"))
    before = sloprobe.wait_for_probes("kept", "success", 3)

    assert sloprobe.reload(probing(url, "kept", "added")).status == 200
    after = sloprobe.metrics()
    assert after.targets() == {"kept", "added"}
    assert after.value("sloprobe_probes_total", target="kept", result="success") >= 3
    assert after.value("sloprobe_config_hash") != before.value("sloprobe_config_hash")


def test_a_failed_reload_keeps_the_old_configuration_and_says_so(rig):
    config = probing(HttpMock(rig).url, "a")
    sloprobe = Sloprobe(rig, config)
    sloprobe.write_config("targets:\n  - {url: b, slo: {objectve: 99}}\n")
    sloprobe.process.signal(signal.SIGHUP)

    metrics = sloprobe.wait_for_metrics(
        lambda m: m.value("sloprobe_config_last_reload_successful") == 0)
    assert metrics.value("blackbox_exporter_config_last_reload_successful") == 0
    assert sloprobe.wait_for_probes("a", "success").targets() == {"a"}
    wait_for(lambda: "did you mean objective" in sloprobe.log())

    sloprobe.write_config(config)
    sloprobe.process.signal(signal.SIGHUP)
    sloprobe.wait_for_metrics(lambda m: m.value("sloprobe_config_last_reload_successful") == 1)


def test_only_auto_reload_follows_the_file(rig):
    url = HttpMock(rig).url
    every_second = "--config.auto-reload-interval=1"
    static = Sloprobe(rig, probing(url, "old"), [every_second])
    following = Sloprobe(rig, probing(url, "old"), [every_second, "--config.enable-auto-reload"])
    for sloprobe in (static, following):
        sloprobe.write_config(probing(url, "new"))

    following.wait_for_metrics(lambda m: m.targets() == {"new"})
    assert static.wait_for_probes("old", "success", 3).targets() == {"old"}


def test_the_health_port_has_only_the_health_routes(rig):
    health = f"127.0.0.1:{free_port()}"
    sloprobe = Sloprobe(rig, args=[f"--web.health-address={health}"])
    for path in ("/healthz", "/-/healthy", "/readyz", "/-/ready"):
        assert sloprobe.get(path).status == 200
        assert wait_for(lambda: fetch(f"http://{health}{path}")).status == 200
    for path in ("/metrics", "/probe", "/config", "/"):
        assert fetch(f"http://{health}{path}").status == 404


def test_a_scrape_is_gzipped_on_request_and_can_be_narrowed(rig):
    sloprobe = Sloprobe(rig, probing("127.0.0.1:1", *(f"t{i}" for i in range(200))))
    reply = sloprobe.get("/metrics", {"collect[]": "slo"}, headers={"Accept-Encoding": "gzip"})
    assert reply.headers["Content-Encoding"] == "gzip"
    metrics = Metrics(gzip.decompress(reply.body).decode())
    assert len(metrics.all("sloprobe_slo_objective_ratio")) == 200
    assert all(s.name.startswith(("sloprobe_slo_", "sloprobe_target_")) for s in metrics.samples)


def test_json_logs_give_each_change_of_state_with_its_cause(rig):
    service = HttpMock(rig, lambda request: 503)
    sloprobe = Sloprobe(rig, probing(service.url, "shop"), ["--log.format=json"])
    sloprobe.wait_for_metrics(lambda m: m.value("sloprobe_target_up") == 0)
    service.answer = lambda request: 200
    sloprobe.wait_for_probes("shop", "success", 2)
    sloprobe.process.stop()

    lines = [json.loads(line) for line in sloprobe.log().splitlines()]
    down, up = [line for line in lines if line["msg"].startswith("target is")]
    assert (down["msg"], down["target"], down["reason"]) == ("target is down", "shop", "status")
    assert "503" in down["error"] and up["msg"] == "target is up"


def test_sigterm_does_not_wait_for_probes_in_flight(rig):
    hung = TcpMock(rig, stall)
    sloprobe = Sloprobe(rig, {"modules": {"http_2xx": {"prober": "http"}}})
    caller = rig.start(["python3", "-c", "import sys, urllib.request as r; r.urlopen(sys.argv[1])",
                        f"{sloprobe.url}/probe?target={hung.address}"])
    wait_for(lambda: hung.connections)
    # The probe has two minutes left, and stop() would kill after thirty seconds.
    assert sloprobe.process.stop() == 0
    assert caller.wait() != 0
