"""Faults of sloprobe's own surroundings. None crashes it or is charged to a healthy target."""

import glob
import resource
import signal
import socket
import threading
import time

from rig.mocks import HttpMock, TcpMock, stall
from rig.process import wait_for
from rig.servers import Dnsmasq, Nginx
from rig.sloprobe import Sloprobe


def every_second(**targets):
    return {"defaults": {"interval": "1s"},
            "targets": [{"name": name, "url": url} for name, url in targets.items()]}


def assert_blameless(sloprobe, *targets):
    for target in targets:
        metrics = sloprobe.wait_for_probes(target, "success", 2)
        assert metrics.value("sloprobe_probes_total", target=target, result="failure") == 0
        assert metrics.value("sloprobe_slo_error_budget_remaining_ratio", target=target) == 1


def test_running_out_of_descriptors_is_unknown(rig):
    Dnsmasq(rig, {"shop.test": "127.0.0.1"})
    nginx = Nginx(rig)
    sloprobe = Sloprobe(rig, every_second(by_address=nginx.url, by_name=f"shop.test:{nginx.port}"))
    sloprobe.wait_for_probes("by_name", "success")

    limits = resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    for target in ("by_address", "by_name"):
        wait_for(lambda: f'msg="target cannot be judged" target={target}' in sloprobe.log())
    resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE, limits)

    assert_blameless(sloprobe, "by_address", "by_name")
    assert sloprobe.metrics().sum("sloprobe_probes_total", result="unknown") >= 2


def test_hanging_targets_cannot_take_every_slot(rig):
    hung = TcpMock(rig, stall)
    targets = {f"hung-{i}": f"{hung.address}/{i}" for i in range(60)}
    sloprobe = Sloprobe(rig, every_second(healthy=Nginx(rig).url, **targets),
                        ["--probe.max-in-flight=20"])
    sloprobe.wait_for_metrics(lambda m: len(m.all("sloprobe_probe_failures_total")) == 60)
    assert_blameless(sloprobe, "healthy")
    assert sloprobe.metrics().value("sloprobe_probes_in_flight", lane="suspect") <= 20


def test_a_silent_dns_server_fails_only_the_targets_that_need_it(rig):
    silent = rig.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
    silent.bind(("127.0.0.1", 53))
    nginx = Nginx(rig)
    sloprobe = Sloprobe(rig, every_second(by_address=nginx.url, by_name=f"shop.test:{nginx.port}"))

    metrics = sloprobe.wait_for_probes("by_name", "failure", 2)
    assert metrics.value("sloprobe_slo_availability_ratio", target="by_name") == 0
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
    metrics = started.wait_for_probes("healthy", "success", 2)
    assert metrics.value("sloprobe_probes_total", result="unknown") >= 3
    assert metrics.sum("sloprobe_slo_time_seconds_total", verdict="bad") == 0


def test_steps_of_the_wall_clock_count_no_time_twice(rig):
    offset = rig.write("clock", "+0")
    [library] = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")
    sloprobe = Sloprobe(rig, every_second(healthy=Nginx(rig).url), env={
        "LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1", "ASAN_OPTIONS": "verify_asan_link_order=0"})
    sloprobe.wait_for_probes("healthy", "success", 6)

    for steps, seconds in enumerate(("-4", "+86400", "+0"), start=1):
        rig.write("clock", seconds)
        wait_for(lambda: sloprobe.log().count("the wall clock stepped") >= steps)
        assert_blameless(sloprobe, "healthy")

    metrics = sloprobe.metrics()
    counted = metrics.value("sloprobe_slo_time_seconds_total", verdict="good")
    assert 8 <= counted < metrics.value("sloprobe_probes_total", result="success")
    assert metrics.value("sloprobe_slo_availability_ratio") == 1


def test_scrapers_that_stop_reading_delay_nobody(rig):
    config = every_second(healthy=Nginx(rig).url)
    config["targets"] += [{"name": f"idle-{i}", "url": "127.0.0.1:1", "interval": "1h",
                           "labels": {"padding": "x" * 400}} for i in range(1000)]
    sloprobe = Sloprobe(rig, config)
    for _ in range(4):
        scraper = rig.enter_context(socket.socket())
        scraper.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        scraper.connect(("127.0.0.1", sloprobe.port))
        scraper.sendall(b"GET /metrics HTTP/1.1\r\nHost: sloprobe\r\n\r\n")
        assert scraper.recv(12) == b"HTTP/1.1 200"

    assert sloprobe.get("/healthz").status == 200
    assert_blameless(sloprobe, "healthy")
