"""Thousands of scheduled targets, with the store on."""

import dataclasses
import statistics
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from figure import Figure
from lab import MIB, Lab, cpu_seconds, forget_peak, require, stolen_seconds
from rig.metrics import Metrics
from rig.sloprobe import Sloprobe

FLEET = 10_000


def start_fleet(rig: Any, urls: list[str], interval: int) -> Any:
    # Written by hand, since PyYAML takes longer over 100,000 targets than sloprobe does.
    lines = "".join(f"- {url}\n" for url in urls)
    return Sloprobe(rig, f"defaults: {{interval: {interval}s}}\ntargets:\n{lines}", ready=False)


def series(server: Any, group: str, prefix: str) -> Any:
    """Parses only the samples that are wanted, to leave the CPU to sloprobe."""
    lines = server.get("/metrics", {"collect[]": group}).text.splitlines()
    return Metrics("\n".join(line for line in lines if line.startswith(prefix)))


def loaded(lab: Lab) -> Iterator[Figure]:
    urls = [f"{lab.silent.url if index % 5 == 0 else lab.site.http}/{index}"
            for index in range(FLEET)]
    with lab.scope() as rig:
        server = start_fleet(rig, urls, 10)
        server.wait_until_ready()
        stolen_before, start = stolen_seconds(), time.monotonic()
        for _ in range(3):
            time.sleep(15)
            scrape = server.get("/metrics", headers={"Accept-Encoding": "gzip"})
            require(scrape.status == 200, "a scrape failed")
        stolen = (stolen_seconds() - stolen_before) / (time.monotonic() - start)
        peak = server.process.memory("VmHWM")
        lag = series(server, "self", "sloprobe_schedule_lag")
        probes = series(server, "probe", "sloprobe_probes_total")

    def targets_with(result: str, url: str) -> int:
        return sum(sample.value > 0 and sample.labels["target"].startswith(url + "/")
                   for sample in probes.all("sloprobe_probes_total", result=result))
    require(targets_with("success", lab.site.http) == FLEET * 4 // 5, "some targets never passed")
    require(targets_with("failure", lab.silent.url) == FLEET // 5, "hanging targets never failed")
    prompt = (lag.value("sloprobe_schedule_lag_seconds_bucket", le="0.01")
              / lag.value("sloprobe_schedule_lag_seconds_count"))
    blamed = targets_with("failure", lab.site.http)
    work = f"{FLEET:,} targets at 10 s, a fifth hanging"
    yield Figure(f"{work}: peak memory", f"{peak / MIB:.0f} MiB", "150 MiB", peak <= 150 * MIB)
    yield Figure(f"{work}: probes started within 10 ms",
                 f"{prompt:.2%}, with {stolen:.0%} of the CPU time stolen", "99%", prompt >= 0.99)
    yield Figure(f"{work}: healthy targets blamed", str(blamed), "0", blamed == 0)


def scrape(lab: Lab) -> Iterator[Figure]:
    ours, theirs, extra = [], [], 0
    with lab.scope() as rig:
        server = start_fleet(rig, [f"{lab.site.http}/{index}" for index in range(FLEET)], 10)
        server.wait_until_ready()
        time.sleep(11)  # Until each target has all its series.
        for _ in range(3):
            forget_peak(server)
            resident, start = server.process.memory(), time.monotonic()
            reply = server.get("/metrics")
            ours.append(time.monotonic() - start)
            extra = max(extra, server.process.memory("VmHWM") - resident)
            require(reply.body.count(b"\nsloprobe_target_up{") == FLEET, "targets are missing")
            count, seconds = subprocess.check_output(
                [lab.build / "bench/bench_registry", rig.write("scrape", reply.body)]).split()
            theirs.append(float(seconds))
    our_time, their_time = statistics.median(ours), statistics.median(theirs)
    work = f"/metrics for {FLEET:,} targets"
    yield Figure(f"{work}, {int(count):,} series",
                 f"{our_time * 1e3:,.0f} ms; prometheus-cpp's Registry {their_time * 1e3:,.0f} ms, "
                 f"{their_time / our_time:.1f} times as long", "5 times faster",
                 our_time * 5 <= their_time)
    yield Figure(f"{work}: extra memory", f"{extra / MIB:.0f} MiB", "32 MiB", extra <= 32 * MIB)


@dataclasses.dataclass
class Cost:
    targets: int
    interval: int
    load_seconds: float
    resident: int
    probe_seconds: float

    def per_unit(self, smaller: "Cost") -> tuple[float, float, float]:
        """Of each target added to `smaller`, so that fixed costs hide no growth."""
        added = self.targets - smaller.targets
        return ((self.load_seconds - smaller.load_seconds) / added,
                (self.resident - smaller.resident) / added, self.probe_seconds)


def fleet_cost(lab: Lab, targets: int, interval: int) -> Cost:
    urls = [f"{lab.site.http}/{index}" for index in range(targets)]
    with lab.scope() as rig:
        server = start_fleet(rig, urls, interval)
        server.wait_until_ready()
        load, requests = cpu_seconds(server), lab.site.requests()
        time.sleep(interval + 2)
        probes = lab.site.requests() - requests
        cost = Cost(targets, interval, load, server.process.memory(),
                    (cpu_seconds(server) - load) / probes)
        up = series(server, "slo", "sloprobe_target_up").sum("sloprobe_target_up")
        require(up == targets, f"{up:.0f} of {targets} targets are up")
    return cost


def scale(lab: Lab) -> Iterator[Figure]:
    costs = [fleet_cost(lab, *size) for size in ((1000, 10), (10_000, 10), (100_000, 60))]
    for cost in costs:
        yield Figure(f"{cost.targets:,} targets at {cost.interval} s",
                     f"{cost.load_seconds:.2f} s of CPU to load, {cost.resident / MIB:.0f} MiB, "
                     f"{cost.probe_seconds * 1e6:.0f} µs a probe")
    small, medium, large = costs
    load, resident, probe = growth = [
        late / early for late, early in zip(large.per_unit(medium), medium.per_unit(small))]
    yield Figure("Cost of one more target or probe, up to 100,000 over that up to 10,000",
                 f"load {load:.2f}, memory {resident:.2f}, CPU {probe:.2f}",
                 "1, within the noise of a fifth", max(growth) <= 1.2)
