"""ICMP with each kind of socket, with neither, and against peers that answer badly."""

import contextlib
import socket
import struct
import subprocess
import threading
from pathlib import Path

import pytest

from rig.modules import module
from rig.namespace import enter_private_network
from rig.on_demand import HURRY, debug_text, probe_until_known
from rig.parity import Pair
from rig.sloprobe import Sloprobe

WITHOUT_RAW_SOCKETS = ["setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw"]
MODULES = {
    "ping": module("icmp"),
    "ping6": module("icmp", preferred_ip_protocol="ip6"),
    "large": module("icmp", payload_size=3001),
    "whole": module("icmp", payload_size=3001, dont_fragment=True),
    "marked": module("icmp", ttl=7, payload_size=10, dont_fragment=True,
                     source_ip_address="192.0.2.9"),
}


@pytest.fixture(autouse=True)
def network(tmp_path_factory):
    """One for each test, since in a user namespace nobody can empty ping_group_range again."""
    enter_private_network(tmp_path_factory.mktemp("etc"))


def sysctl(name, value):
    Path("/proc/sys/net/ipv4", name).write_text(value)


def listen(rig):
    listener = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)
    rig.callback(listener.close)
    listener.settimeout(60)
    return listener


@pytest.fixture(params=["an unprivileged", "a raw"])
def kind(request):
    if request.param == "an unprivileged":
        sysctl("ping_group_range", "0 0")
    return request.param


@pytest.fixture
def server(rig, kind):
    return Sloprobe(rig, {"modules": MODULES}, ["--log.prober=info"],
                    launcher=[] if kind == "a raw" else WITHOUT_RAW_SOCKETS)


def test_same_series_as_blackbox_exporter(rig, kind):
    pair = Pair(rig, MODULES)
    for name, target in [("ping", "192.0.2.7"), ("ping", "localhost"), ("ping6", "::1"),
                         ("large", "127.0.0.1"), ("marked", "192.0.2.7")]:
        outcome = pair.probe(target, name)
        assert (outcome.ours.verdict, outcome.differences) == ("success", {}), (name, target)
        assert outcome.ours.value("probe_icmp_reply_hop_limit") == 64
    sysctl("icmp_echo_ignore_all", "1")
    outcome = pair.probe("192.0.2.7", "ping", headers=HURRY)
    assert (outcome.ours.verdict, outcome.differences) == ("timeout", {})


def test_the_packet_is_as_configured(rig, server, kind):
    listener = listen(rig)
    assert f"from {kind} socket" in debug_text(server, "icmp://192.0.2.7", "marked")
    packet, (source, _) = listener.recvfrom(2000)
    dont_fragment, ttl, payload = packet[6] & 0x40, packet[8], packet[28:]
    assert (source, dont_fragment, ttl, payload) == ("192.0.2.9", 0x40, 7, b"Prometheus")


def test_dont_fragment_finds_a_small_mtu(server):
    subprocess.run(["ip", "link", "set", "lo", "mtu", "1500"], check=True)
    for target in ("127.0.0.1", "::1"):
        assert probe_until_known(server, target, "large").verdict == "success"
        assert probe_until_known(server, target, "whole").verdict == "connect"


def echo_reply(request, change=lambda rest: rest):
    rest = change(request[24:])
    total = sum(struct.unpack(f"!{len(rest) // 2}H", rest))
    return struct.pack("!HH", 0, 0xffff - total % 0xffff) + rest


@pytest.mark.parametrize("change, endless, expected", [
    (lambda rest: rest, False, "success"),
    (lambda rest: rest[:-2], False, "timeout"),
    (lambda rest: rest[:-2] + b"??", True, "timeout"),
], ids=["faithful", "cut short", "endless junk"])
def test_only_the_true_reply_counts(rig, server, change, endless, expected):
    sysctl("icmp_echo_ignore_all", "1")
    listener, stopped = listen(rig), threading.Event()

    def answer():
        request, source = listener.recvfrom(2000)
        listener.sendto(echo_reply(request, change), source)
        while endless and not stopped.is_set():
            with contextlib.suppress(OSError):
                listener.sendto(echo_reply(request, change), source)
    peer = threading.Thread(target=answer)
    peer.start()
    rig.callback(peer.join)
    rig.callback(stopped.set)
    headers = HURRY if expected == "timeout" else None
    assert probe_until_known(server, "127.0.0.1", "ping", headers).verdict == expected


def test_without_permission_a_scheduled_probe_is_unknown(rig):
    config = {"targets": [{"name": "gateway", "url": "icmp://192.0.2.7", "interval": "200ms"}]}
    server = Sloprobe(rig, config, launcher=WITHOUT_RAW_SOCKETS)
    metrics = server.wait_for_probes("gateway", "unknown", 2)
    assert metrics.value("sloprobe_probes_total", target="gateway", result="failure") == 0
    assert metrics.value("sloprobe_target_up", target="gateway") is None
    advice = server.get("/api/v1/targets").text
    assert "net.ipv4.ping_group_range" in advice and "CAP_NET_RAW" in advice

    sysctl("ping_group_range", "0 0")
    server.wait_for_probes("gateway", "success")
