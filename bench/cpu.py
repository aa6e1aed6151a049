"""The CPU that one probe costs, beside blackbox_exporter's under the same load."""

import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from figure import Figure
from lab import Lab, call_probe, cpu_seconds, require
from rig.servers import BlackboxExporter
from rig.sloprobe import Sloprobe

ROUNDS = 3
ROUND_SECONDS = 2
MOST_CALLS = 2000  # In one round.


def start_both(lab: Lab, rig: Any) -> tuple[Any, Any]:
    """sloprobe and blackbox_exporter, with one configuration and the same system roots."""
    blocks: dict[str, dict[str, Any]] = {
        "http_2xx": {}, "ca_file": {"tls_config": {"ca_file": str(lab.site.roots)}}}
    config = {"modules": {
        name: {"prober": "http", "timeout": "100s",
               "http": {"preferred_ip_protocol": "ip4", **block}}
        for name, block in blocks.items()}}
    env = {"SSL_CERT_FILE": str(lab.site.roots)}
    return Sloprobe(rig, config, env=env), BlackboxExporter(rig, config, env=env)


def medians(*measures: Callable[[], float]) -> list[float]:
    """Takes them in turn, so that a change in the machine's speed touches all alike."""
    rounds = [[measure() for measure in measures] for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds)]


def on_demand_cost(server: Any, target: str, module: str, per_second: int) -> float:
    call_probe(server, target, module, 8, 1000)  # Files are parsed on first use.
    count, before = min(per_second * ROUND_SECONDS, MOST_CALLS), cpu_seconds(server)
    successes = call_probe(server, target, module, count, per_second)
    require(successes == count, f"{count - successes} calls to /probe failed")
    return (cpu_seconds(server) - before) / count


def scheduled_cost(lab: Lab, per_second: int) -> float:
    targets = [f"{lab.site.http}/{index}" for index in range(per_second)]
    with lab.scope() as rig:
        server = Sloprobe(rig, {"defaults": {"interval": "1s"}, "targets": targets})
        time.sleep(1.5)  # Past each target's first probe.
        requests, before = lab.site.requests(), cpu_seconds(server)
        time.sleep(ROUND_SECONDS)
        cost = (cpu_seconds(server) - before) / (lab.site.requests() - requests)
        probes = partial(server.metrics().sum, "sloprobe_probes_total")
        require(probes(result="success") == probes() > 0, "scheduled probes failed")
    return cost


def floor_cost(lab: Lab, per_second: int) -> float:
    arguments = [lab.site.port, min(per_second * ROUND_SECONDS, MOST_CALLS), per_second]
    return float(subprocess.check_output([lab.build / "bench/bench_floor", *map(str, arguments)]))


def versus(work: str, ours: float, theirs: float, times_less: int) -> Figure:
    return Figure(
        work, f"{ours * 1e6:,.0f} µs; blackbox_exporter {theirs * 1e6:,.0f} µs, "
              f"{theirs / ours:.1f} times as much",
        f"{times_less} times less" if times_less > 1 else "no more", ours * times_less <= theirs)


def http(lab: Lab) -> Iterator[Figure]:
    for rate in (500, 5000):
        with lab.scope() as rig:
            ours, theirs, scheduled, floor = medians(
                *(partial(on_demand_cost, server, lab.site.http, "http_2xx", rate)
                  for server in start_both(lab, rig)),
                partial(scheduled_cost, lab, rate), partial(floor_cost, lab, rate))
        yield versus(f"CPU for an HTTP /probe, up to {rate:,} a second", ours, theirs, 8)
        yield versus(f"CPU for a scheduled HTTP probe, {rate:,} a second", scheduled, theirs, 10)
        yield Figure(f"CPU for a bare connect, GET and close, {rate:,} a second",
                     f"{floor * 1e6:.0f} µs; scheduled is {scheduled / floor:.1f} times that")


def https(lab: Lab) -> Iterator[Figure]:
    count = lab.site.roots.read_text().count("BEGIN CERTIFICATE")
    with lab.scope() as rig:
        servers = start_both(lab, rig)
        for trust, module, per_second, times_less in (
                ("system roots", "http_2xx", 100, 1), (f"a ca_file of {count}", "ca_file", 25, 8)):
            ours, theirs = medians(
                *(partial(on_demand_cost, server, lab.site.https, module, per_second)
                  for server in servers))
            yield versus(f"CPU for an HTTPS /probe with {trust}", ours, theirs, times_less)
        system, own = medians(*(partial(on_demand_cost, servers[0], lab.site.https, module, 100)
                                for module in ("http_2xx", "ca_file")))
        yield Figure("CPU with the ca_file over that with system roots, at one rate",
                     f"{own / system:.2f}")
