"""Faults around sloprobe. None crashes it, and none of its own is charged to a target."""

import glob
import resource
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

from rig.certificates import Authority
from rig.mocks import HttpMock, TcpMock, stall
from rig.modules import module
from rig.peers import GrpcServer, WebsocketServer
from rig.process import wait_for
from rig.servers import Dnsmasq, Nginx
from rig.sloprobe import Sloprobe


def every_second(**targets):
    return {"defaults": {"interval": "1s"},
            "targets": [{"name": name, "url": url} for name, url in targets.items()]}


def successes(metrics, target):
    return metrics.value("sloprobe_probes_total", target=target, result="success")


def assert_blameless(sloprobe, *targets):
    """Each target is still probed with success, and has never been charged."""
    before = sloprobe.metrics()
    metrics = sloprobe.wait_for_metrics(
        lambda m: all(successes(m, target) >= successes(before, target) + 2 for target in targets))
    for target in targets:
        assert metrics.value("sloprobe_probes_total", target=target, result="failure") == 0
        budgets = metrics.all("sloprobe_slo_error_budget_remaining_ratio", target=target)
        assert {budget.value for budget in budgets} == {1}


def one_target_of_each_kind(rig):
    authority = Authority(rig)
    certificate = authority.issue("shop.test")
    trust = {"tls_config": {"ca_file": str(authority.path)}}
    Dnsmasq(rig, {"shop.test": "127.0.0.1"})
    nginx, secure = Nginx(rig), HttpMock(rig, tls=certificate.server_context())
    config = every_second(
        by_address=nginx.url, by_name=f"shop.test:{nginx.port}", by_hosts=f"localhost:{nginx.port}",
        tcp=f"tcp://127.0.0.1:{nginx.port}", grpc=f"grpc://{GrpcServer(rig, certificate).address}",
        websocket=WebsocketServer(rig).url, icmp="icmp://127.0.0.1")
    config["modules"] = {"dns": module("dns", query_name="shop.test", query_type="A")}
    config["targets"] += [
        {"name": "https", "url": f"https://shop.test:{secure.port}", "http": trust},
        {"name": "tls", "url": f"tls://shop.test:{secure.port}", "tcp": trust},
        {"name": "dns", "url": "127.0.0.1", "module": "dns"},
        {"name": "each_address", "url": f"shop.test:{nginx.port}", "endpoints": "all"}]
    return config


def test_running_out_of_descriptors_is_unknown(rig):
    config = one_target_of_each_kind(rig)
    names = [target["name"] for target in config["targets"]]
    sloprobe = Sloprobe(rig, config)
    assert_blameless(sloprobe, *names)

    limits = resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    for name in names:
        line = f'msg="target cannot be judged" target={name} '
        sloprobe.process.wait_for(lambda: line in sloprobe.log(), f"{name} to be unknown")
    resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE, limits)

    assert_blameless(sloprobe, *names)
    unknown = sloprobe.metrics().all("sloprobe_probes_total", result="unknown")
    assert min(sample.value for sample in unknown) >= 1


def test_hanging_targets_cannot_take_every_slot(rig):
    hung = TcpMock(rig, stall)
    targets = {f"hung-{i}": f"{hung.address}/{i}" for i in range(60)}
    sloprobe = Sloprobe(rig, every_second(healthy=Nginx(rig).url, **targets),
                        ["--probe.max-in-flight=20"])
    sloprobe.wait_for_metrics(lambda m: len(m.all("sloprobe_probe_failures_total")) == 60)
    assert_blameless(sloprobe, "healthy")
    assert sloprobe.metrics().value("sloprobe_probes_in_flight", lane="suspect") <= 20


def test_hanging_grpc_targets_cannot_take_every_descriptor(rig):
    hung = TcpMock(rig, stall)
    targets = {f"hung-{i}": f"grpc://{hung.address}" for i in range(400)}
    sloprobe = Sloprobe(rig, every_second(**targets), launcher=["prlimit", "--nofile=400"])
    sloprobe.wait_for_metrics(lambda m: m.sum("sloprobe_probes_total") >= 1200)

    # Two lanes of 80 descriptors, and those set aside.
    held = [sloprobe.process.descriptors() for _ in range(20)]
    assert 80 < max(held) <= 240
    assert "Too many open files" not in sloprobe.log()


def test_a_silent_dns_server_fails_only_the_targets_that_need_it(rig):
    silent = rig.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    silent.bind(("127.0.0.1", 53))
    nginx = Nginx(rig)
    sloprobe = Sloprobe(rig, every_second(by_address=nginx.url, by_name=f"shop.test:{nginx.port}"))

    metrics = sloprobe.wait_for_probes("by_name", "failure", 2)
    assert metrics.value("sloprobe_slo_availability_ratio", target="by_name") == 0
    [failures] = metrics.all("sloprobe_probe_failures_total")
    assert failures.labels == {"target": "by_name", "reason": "dns"}

    silent.close()
    Dnsmasq(rig, {"shop.test": "127.0.0.1"})
    sloprobe.wait_for_probes("by_name", "success")
    assert_blameless(sloprobe, "by_address")


def test_a_pause_in_mid_probe_is_unknown(rig):
    paused = threading.Event()

    def pause_the_first_caller(request):
        if not paused.is_set():
            wait_for(lambda: started).process.signal(signal.SIGSTOP)
            paused.set()
            time.sleep(4)  # The fault itself: longer than the deadline.
            started.process.signal(signal.SIGCONT)
        return 200

    started = None
    service = HttpMock(rig, pause_the_first_caller)
    config = every_second(healthy=service.url)
    config["defaults"]["slo"] = {"latency": {"threshold": "990ms", "objective": 99}}
    started = Sloprobe(rig, config)

    assert paused.wait(60)
    assert_blameless(started, "healthy")
    assert started.metrics().value("sloprobe_probes_total", result="unknown") >= 3


def test_steps_of_the_wall_clock_count_no_time_twice(rig):
    offset = rig.write("clock", "+0")
    [library] = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    sloprobe = Sloprobe(rig, every_second(healthy=Nginx(rig).url), env={
        "LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": "verify_asan_link_order=0"})
    sloprobe.wait_for_probes("healthy", "success", 6)

    def step(seconds):
        """Returns by how much the good time and the successes grew."""
        before, noticed = sloprobe.metrics(), sloprobe.log().count("the wall clock stepped")
        rig.write("clock", seconds)
        wait_for(lambda: sloprobe.log().count("the wall clock stepped") > noticed)
        after = sloprobe.wait_for_probes("healthy", "success", 6)
        return [after.value(name, **labels) - before.value(name, **labels) for name, labels in (
            ("sloprobe_slo_time_seconds_total", {"verdict": "good"}),
            ("sloprobe_probes_total", {"result": "success"}))]

    # A probe may be under way at a step or a scrape, so each bound has some slack.
    good, probes = step("-4")
    assert 1 <= good <= probes - 2, "the repeated seconds count once, and the next ones count"
    good, probes = step("+86400")
    assert 5 <= good <= probes + 1, "the skipped day is not good time"
    good, probes = step("+0")
    assert 5 <= good <= probes + 1, "a day back, the time has no verdict yet and counts"
    assert_blameless(sloprobe, "healthy")


def start_with_long_metrics(rig, padding):
    config = every_second(healthy=Nginx(rig).url)
    config["defaults"]["labels"] = {"padding": "x" * padding}
    config["targets"] += [{"name": f"idle-{i}", "url": "127.0.0.1:1", "interval": "1h"}
                          for i in range(1000)]
    return Sloprobe(rig, config)


def begin_scrape(rig, sloprobe):
    """Reads the status of /metrics, and then stops reading."""
    scraper = rig.enter_context(socket.socket())
    scraper.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    scraper.connect(("127.0.0.1", sloprobe.port))
    scraper.sendall(b"GET /metrics HTTP/1.1\r\nHost: sloprobe\r\n\r\n")
    return int(scraper.recv(12).split()[1])


def test_scrapers_that_stop_reading_delay_nobody(rig):
    sloprobe = start_with_long_metrics(rig, padding=400)
    assert [begin_scrape(rig, sloprobe) for _ in range(4)] == [200] * 4

    most_buffered = int(Path("/proc/sys/net/ipv4/tcp_wmem").read_text().split()[-1])
    assert len(sloprobe.get("/metrics").text) > 2 * most_buffered, "their writes must block"
    assert sloprobe.get("/healthz").status == 200
    assert_blameless(sloprobe, "healthy")


def test_scrapers_that_stop_reading_make_way_for_new_ones(rig):
    """Each scrape holds 10 MB of labels, so the budget has room for six at most."""
    sloprobe = start_with_long_metrics(rig, padding=10_000)
    for _ in range(20):
        wait_for(lambda: begin_scrape(rig, sloprobe) == 200, "room for a scrape")

    connections = subprocess.check_output(
        ["ss", "-Htn", "state", "established", f"sport = :{sloprobe.port}"], text=True)
    unsent = [int(line.split()[1]) for line in connections.splitlines()]
    assert 4 <= sum(size > 4096 for size in unsent) <= 6
