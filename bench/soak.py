"""Reloads, churns, scrapes and calls /probe for a while; memory and descriptors must stay flat."""

import argparse
import contextlib
import itertools
import socket
import statistics
import time
from pathlib import Path
from typing import Any

from lab import MIB, Lab, call_probe, open_lab, probe_request, require
from rig.process import free_port
from rig.servers import Dnsmasq
from rig.sloprobe import BINARY, Sloprobe

TARGETS = 300
# Short, so that the histories of replaced targets are dropped as fast as they come.
RETENTION = "1m"
# The default tiers are longer than such a window, which would leave burn rates and alerts idle.
SLO = {"window": RETENTION,
       "alerts": {"tiers": [{"severity": "page", "short": "10s", "long": "30s", "factor": 2}]}}
REPLACED_EACH_CYCLE = 10
# What the last third of the run may exceed the middle third by. The first is for warming up.
MEMORY_SLACK = 1.02
DESCRIPTOR_SLACK = 10


def configuration(lab: Lab, refusing_port: int, cycle: int) -> dict[str, Any]:
    """The first of each kind of target stay, and the others are replaced in turn."""
    kinds = [lab.site.http, f"site.test:{lab.site.port}", lab.site.https, lab.silent.url,
             f"127.0.0.1:{refusing_port}", "nowhere.test", f"tcp://127.0.0.1:{lab.site.port}"]
    first = cycle * REPLACED_EACH_CYCLE + len(kinds)
    numbers = [*range(len(kinds)), *range(first, first + TARGETS)]
    return {"defaults": {"interval": "2s", "timeout": "1s", "slo": SLO},
            "targets": [{"name": str(n), "url": kinds[n % len(kinds)]} for n in numbers]}


def exercise(lab: Lab, server: Any, config: dict[str, Any]) -> None:
    require(server.reload(config).status == 200, "a reload failed")
    for path in ("/metrics", "/api/v1/targets", "/api/v1/report", "/config", "/"):
        require(server.get(path).status == 200, f"{path} failed")
    with contextlib.ExitStack() as impatient:
        for _ in range(20):
            caller = impatient.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            caller.sendall(probe_request(lab.silent.url, "http_2xx"))
        for target, count in ((lab.site.http, 300), (lab.site.https, 50)):
            require(call_probe(server, target, "http_2xx", count, count) == count, "/probe failed")


def soak(lab: Lab, seconds: float) -> list[tuple[int, int]]:
    """Resident bytes and descriptors after each cycle."""
    Dnsmasq(lab.rig, {"site.test": "127.0.0.1"})
    refusing_port = free_port()
    server = Sloprobe(lab.rig, configuration(lab, refusing_port, 0),
                      [f"--storage.retention={RETENTION}"],
                      env={"SSL_CERT_FILE": str(lab.site.roots)})
    samples: list[tuple[int, int]] = []
    end = time.monotonic() + seconds
    for cycle in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(1)):
        exercise(lab, server, configuration(lab, refusing_port, cycle))
        samples.append((server.process.memory(), server.process.descriptors()))
        if cycle % 20 == 0:
            print(f"cycle {cycle}: {samples[-1][0] / MIB:.1f} MiB, {samples[-1][1]} descriptors",
                  flush=True)
    metrics = server.metrics()
    require(metrics.sum("sloprobe_slo_alert") > 0, "no failing target has an alert")
    blamed = metrics.sum("sloprobe_probes_total", target="0", result="failure")
    require(blamed == 0, f"a healthy target failed {blamed:.0f} times")
    return samples


def typical(samples: list[tuple[int, int]]) -> tuple[float, float]:
    return (statistics.median(resident for resident, _ in samples),
            statistics.median(count for _, count in samples))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("minutes", nargs="?", type=float, default=15)
    seconds = parser.parse_args().minutes * 60
    with open_lab(Path(BINARY).parent) as lab:
        samples = soak(lab, seconds)
    third = len(samples) // 3
    require(third > 0, "the run was too short to compare its thirds")
    old_memory, old_count = typical(samples[third:-third])
    new_memory, new_count = typical(samples[-third:])
    print(f"{len(samples)} cycles. From the middle third to the last: "
          f"{old_memory / MIB:.1f} to {new_memory / MIB:.1f} MiB, "
          f"{old_count:.0f} to {new_count:.0f} descriptors")
    if new_memory > old_memory * MEMORY_SLACK or new_count > old_count + DESCRIPTOR_SLACK:
        raise SystemExit("not flat")


if __name__ == "__main__":
    main()
