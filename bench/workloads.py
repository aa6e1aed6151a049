"""Workloads that are discovered in a real API server."""

import dataclasses
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from estate import REPLICAS, Estate, in_parallel, make_pod_range_local
from figure import Figure
from fleet import series
from lab import MIB, Lab, cpu_seconds, require
from rig.kubernetes import Cluster
from rig.mocks import HttpMock
from rig.process import free_port, wait_for
from rig.servers import Nginx
from rig.tracking import auto, start_as_admin

LARGE, SMALL = 2000, 20
ROUNDS = 5  # Odd, so that the pods end unready.
EVENTS = SMALL * REPLICAS  # In each round.
ROUND_SECONDS = 3
NOISE = 1.25  # Costs within this ratio count as the same.
NEW_WORKLOADS = 10
STRAY = "stray"  # A Lease that no pod holds.

Event = Callable[[int, Estate, int], None]  # Takes the round, an estate and the turn.


@dataclasses.dataclass
class Watcher:
    """A sloprobe that tracks one estate."""

    estate: Estate
    server: Any

    def first_target(self) -> Any:
        return self.server.get("/api/v1/target", {"name": self.estate.target(0)}).json()

    def own(self, name: str) -> float:
        value: float = series(self.server, "self", name).sum(name)
        return value

    def wait_for_health(self, healthy: int) -> None:
        wait_for(lambda: self.own("sloprobe_discovery_healthy") == healthy, "discovery", 120)


def watch(rig: Any, estate: Estate, size: int, interval: str) -> Watcher:
    config = auto(estate.namespace, "workload") | {"defaults": {"interval": interval}}
    watcher = Watcher(estate, start_as_admin(rig, estate.namespace.cluster, config))
    wait_for(lambda: watcher.own("sloprobe_targets") == size, "every workload", 120)
    watcher.wait_for_health(1)
    return watcher


def cpu_during(watchers: list[Watcher], event: Callable[[Estate, int], None]
               ) -> tuple[list[float], float]:
    """The CPU of each while all get EVENTS of these, evenly spaced, and how long that took."""
    before, start = [cpu_seconds(each.server) for each in watchers], time.monotonic()
    for turn in range(EVENTS):
        for watcher in watchers:
            event(watcher.estate, turn)
        time.sleep(max(0, start + (turn + 1) * ROUND_SECONDS / EVENTS - time.monotonic()))
    time.sleep(0.5)  # For work that the last event has put off.
    used = [cpu_seconds(each.server) - earlier for each, earlier in zip(watchers, before)]
    return used, time.monotonic() - start


def event_costs(watchers: list[Watcher], *events: Event) -> list[list[float]]:
    """For each event, its CPU in each watcher, beyond what that uses when idle."""
    rounds: dict[Event, list[list[float]]] = {event: [] for event in events}
    for number in range(ROUNDS):
        idle, idle_seconds = cpu_during(watchers, lambda estate, turn: None)
        for event in events:
            busy, seconds = cpu_during(watchers, partial(event, number))
            rounds[event].append([(used - base * seconds / idle_seconds) / EVENTS
                                  for used, base in zip(busy, idle)])
    return [[statistics.median(column) for column in zip(*rounds[event])] for event in events]


def change_pod(number: int, estate: Estate, turn: int) -> None:
    estate.set_ready(turn % SMALL, turn // SMALL, ready=number % 2 == 1)


def renew_lease(number: int, estate: Estate, turn: int) -> None:
    estate.renew(f"operator-{turn % SMALL}")


def renew_stray_lease(number: int, estate: Estate, turn: int) -> None:
    estate.renew(STRAY)


def reconfigure(number: int, estate: Estate, turn: int) -> None:
    estate.annotate(turn % SMALL, objective=f"9{number}.{turn}")


def in_both(costs: list[float]) -> str:
    large, small = costs
    return (f"{large * 1e6:,.0f} µs with {LARGE * REPLICAS:,} pods, and {small * 1e6:,.0f} µs "
            f"with {SMALL * REPLICAS}: {large / small:.2f} times")


def changes(lab: Lab, large: Estate, small: Estate) -> Iterator[Figure]:
    with lab.scope() as rig:
        for estate in (large, small):
            estate.add_lease(STRAY, STRAY)
            # Probes would drown the figures. Only this target has any, to show that events arrive.
            estate.annotate(0, interval="1s")
        watchers = [watch(rig, large, LARGE, "1d"), watch(rig, small, SMALL, "1d")]
        time.sleep(10)  # Past each target's first probe.
        pods, renewals, strays, annotations = event_costs(
            watchers, change_pod, renew_lease, renew_stray_lease, reconfigure)
        for watcher in watchers:
            target = watcher.first_target()
            require(target["pods"]["passing"] == 0 and target["slos"][0]["objective"] < 0.999
                    and target["leader"]["state"] == "leading", "some events never arrived")
            require(watcher.own("sloprobe_discovery_errors_total") == 0, "discovery had errors")
        in_parallel(partial(change_pod, 1, large), range(EVENTS))
    yield Figure("CPU for one pod's change", in_both(pods), "the same", pods[0] <= pods[1] * NOISE)
    yield Figure("CPU for a changed annotation, which reconfigures a target", in_both(annotations))
    yield Figure("CPU for the renewal of a Lease that no target has", in_both(strays))
    yield Figure("CPU for the renewal of a target's Lease", in_both(renewals),
                 "the same as the last, so no reconfiguration", renewals[0] <= strays[0] * NOISE)


def seconds_to_first_probe(rig: Any, estate: Estate, number: int) -> float:
    """From the creation of a Deployment whose pods are ready."""
    pods = HttpMock(rig, host="0.0.0.0")
    estate.add_pods(number, pods.port)
    start = time.monotonic()
    estate.add_deployment(number, pods.port)
    wait_for(lambda: pods.requests, "the first probe")
    return time.monotonic() - start


def footprint(lab: Lab, estate: Estate) -> Iterator[Figure]:
    work = f"{LARGE:,} workloads with {LARGE * REPLICAS:,} pods"
    with lab.scope() as rig:
        start = time.monotonic()
        watcher = watch(rig, estate, LARGE, "10s")
        loading, server = time.monotonic() - start, watcher.server
        time.sleep(15)
        passing = series(server, "probe", "sloprobe_pods_passing").sum("sloprobe_pods_passing")
        require(passing == LARGE * REPLICAS, f"only {passing} pods pass")
        require(server.get("/metrics").status == 200, "a scrape failed")
        resident, peak = server.process.memory(), server.process.memory("VmHWM")
        waits = [seconds_to_first_probe(rig, estate, LARGE + n) for n in range(NEW_WORKLOADS)]

        with estate.namespace.cluster.stopped():
            watcher.wait_for_health(0)
        watcher.wait_for_health(1)
        require(server.get("/metrics").status == 200, "a scrape failed")
        relisted = server.process.memory("VmHWM")
    yield Figure(f"{work} of {estate.pod_bytes() / 1000:.1f} kB: all tracked", f"{loading:.1f} s")
    yield Figure(f"{work}, probed every 10 s: memory",
                 f"{resident / MIB:.0f} MiB; {peak / MIB:.0f} MiB at the peak, and "
                 f"{relisted / MIB:.0f} MiB once a restart of the API has made it list them again",
                 "200 MiB", relisted <= 200 * MIB)
    yield Figure(f"{work}: a new workload's first probe",
                 f"after {statistics.median(waits):.2f} s; the slowest of {NEW_WORKLOADS} after "
                 f"{max(waits):.2f} s", "5 s", max(waits) <= 5)


def kubernetes(lab: Lab) -> Iterator[Figure]:
    require(bool(shutil.which("kube-apiserver")), "kube-apiserver is not on PATH")
    make_pod_range_local()
    with lab.scope() as rig:
        port = free_port()
        Nginx(rig, f'server {{ listen {port} backlog=4096; return 200 "ok\\n"; }}')
        cluster = Cluster(rig)
        large, small = Estate(rig, cluster, "large"), Estate(rig, cluster, "small")
        in_parallel(lambda number: large.add(number, port), range(LARGE))
        in_parallel(lambda number: small.add(number, port), range(SMALL))
        yield from changes(lab, large, small)
        yield from footprint(lab, large)
