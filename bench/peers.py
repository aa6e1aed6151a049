"""Four shards of two replicas that answer as one: what they send each other, and how soon."""

import collections
import csv
import random
import select
import shutil
import socket
import statistics
import threading
import time
from collections.abc import Iterator
from typing import Any

from figure import Figure
from fleet import series
from history import MONTH_DAYS, last_minute
from lab import MIB, Lab, cpu_seconds, require
from rig.fleet import WRITABLE, Fleet, declare, shard_of
from rig.format1 import INTERVAL
from rig.format2 import multiply_target
from rig.mocks import TcpMock
from rig.process import wait_for
from rig.store import DAY, Store
from views import PAGE, seconds_to_get

TARGETS, SHARDS, REPLICAS = 20_000, 4, 2
PAGE_ROUNDS, WINDOW_ROUNDS = 10, 5
QUIET_SECONDS = 2 * INTERVAL
PATIENCE = 900
BYTES_NOISE = 1.2
# Bounds of sloprobe_schedule_lag_seconds. A probe is late beyond the last.
LAGS = ("0.01", "0.05", "0.25")


class Month:
    """One target's past: a probe in 1,000 fails, it has two outages, and takes around 80 ms."""

    def __init__(self, rig: Any) -> None:
        self.end = last_minute()
        self.start = self.end - MONTH_DAYS * DAY
        dice = random.Random(4)
        stamps = range(self.start, self.end, INTERVAL)
        failed = {*dice.sample(stamps, len(stamps) // 1000), *stamps[9000:9030], *stamps[-900:-894]}
        self.seconds = ((len(stamps) - len(failed)) * INTERVAL, len(failed) * INTERVAL)
        self.store = Store(rig)
        self.store.import_timed(
            (stamp, "any", stamp not in failed, 0.08 * dice.lognormvariate(0, 0.5))
            for stamp in stamps)

    def require_reported(self, pod: Any, count: int, **params: str) -> None:
        reply = pod.get("/api/v1/report", {"from": self.start, "to": self.end, "format": "csv",
                                           **params}, timeout=PATIENCE)
        require(reply.status == 200 and "Sloprobe-Missing" not in reply.headers,
                f"the report is partial: {reply.status}, {reply.headers['Sloprobe-Missing']}")
        rows = list(csv.DictReader(reply.text.splitlines()))
        whole = sum((float(row["good_seconds"]), float(row["bad_seconds"])) == self.seconds
                    and row["latency_p50_seconds"] != "" for row in rows)
        require(whole == len(rows) == count, f"{whole} of {count} targets have their whole month")


class Pods:
    """A fleet whose volumes have that month for each target. Its last pod starts with none."""

    def __init__(self, lab: Lab, rig: Any, month: Month, targets: int) -> None:
        self.rig, self.targets = rig, targets
        self.shares: list[list[str]] = [[] for _ in range(SHARDS)]
        names = [f"t{number:06}" for number in range(targets)]
        for name in names:
            self.shares[shard_of(name, SHARDS)].append(name)
        listed = rig.write("targets.yml", "targets:\n" + "".join(
            f"- {{name: {name}, url: '{lab.site.http}/', labels: {{digit: d{name[-1]}}}}}\n"
            for name in names))
        defaults = {"interval": f"{INTERVAL}s", "labels": {"all": "yes"}}
        self.fleet = Fleet(rig, {"defaults": defaults},
                           [WRITABLE, "--config.file=sloprobe.yml", f"--config.file={listed}"])
        self.all: list[Any] = self.fleet.pods
        shards = [index for index in range(SHARDS) for _ in range(REPLICAS)][:-1]
        volumes = [self.fleet.new_store() for _ in shards]
        for index, volume in zip(shards, volumes):
            shutil.copytree(month.store.path, volume.path)
            multiply_target(volume.path, self.shares[index])
        began = time.monotonic()
        for index, volume in zip(shards, volumes):
            self.fleet.start(index, SHARDS, volume)
        self.wait_until_settled()
        self.seconds_to_settle = time.monotonic() - began

    def start_last(self) -> Any:
        return self.fleet.start(SHARDS - 1, SHARDS)

    def wait_until_done(self, pod: Any) -> None:
        """Asks seldom, to leave the CPU to the pods."""
        def is_done() -> bool:
            time.sleep(0.2)
            state = pod.get("/api/v1/fleet").json()
            return len(state["pods"]) == len(self.all) and any(
                each["handover"]["done"] for each in state["pods"] if each["address"] is None)
        pod.process.wait_for(is_done, "the hand-over", PATIENCE)

    def wait_until_settled(self) -> None:
        for pod in self.all:
            self.wait_until_done(pod)


class Meter:
    """Relays in front of a pod's peers, which count the bytes of its calls and their answers."""

    def __init__(self, rig: Any, fleet: Any) -> None:
        self.bytes = 0
        self._lock = threading.Lock()
        self._pod, *others = fleet.pods
        relays = [TcpMock(rig, lambda caller, peer=peer: self._relay(caller, peer))
                  for peer in others]
        reply = self._pod.reload(
            {**fleet.config, "peers": {"addresses": [relay.address for relay in relays]}})
        require(reply.status == 200, reply.text)
        wait_for(lambda: all(relay.connections for relay in relays), "calls through the relays")
        fleet.wait_until_settled(PATIENCE)

    def _relay(self, caller: socket.socket, peer: Any) -> None:
        with socket.create_connection((peer.host, peer.port)) as callee:
            while True:
                source = select.select([caller, callee], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                with self._lock:
                    self.bytes += len(data)
                (callee if source is caller else caller).sendall(data)

    def bytes_of_page(self, params: dict[str, Any]) -> float:
        """The median, which leaves out the polls that fall into some rounds."""
        rounds = []
        for _ in range(PAGE_ROUNDS):
            before = self.bytes
            page = self._pod.get("/api/v1/targets", params).json()
            rounds.append(self.bytes - before)
            require(len(page["targets"]) == params["limit"] and not page["missing"],
                    f"a page is not full, or misses {page['missing']}")
        return statistics.median(rounds)


def page_costs(pods: Pods) -> dict[str, tuple[float, float]]:
    """Seconds, and bytes between peers. These are compressed, and equal months compress well."""
    pod, first = pods.all[0], PAGE | {"scope": "fleet"}
    middle = pod.get("/api/v1/targets", first | {"offset": pods.targets // 2}).json()
    require(middle["total"] == pods.targets, f"the list has {middle['total']} targets")
    asks = {"the first page of 50": first, "the first of 10": first | {"limit": 10},
            "the first of 200": first | {"limit": 200},
            "the middle page of 50, by `after`": first | {"after": middle["next"]},
            "the last page of 50, by `offset`": first | {"offset": pods.targets - 50}}
    seconds = {name: statistics.median(seconds_to_get(pod, "/api/v1/targets", ask)
                                       for _ in range(PAGE_ROUNDS)) for name, ask in asks.items()}
    meter = Meter(pods.rig, pods.fleet)
    return {name: (seconds[name], meter.bytes_of_page(ask)) for name, ask in asks.items()}


def punctuality(pods: list[Any]) -> collections.Counter[str]:
    """Since each pod started: its probes, those later than each of LAGS, and verdicts lost."""
    counts: collections.Counter[str] = collections.Counter()
    for pod in pods:
        own = series(pod, "self", "sloprobe_")
        probes = int(own.value("sloprobe_schedule_lag_seconds_count"))
        counts.update(probes=probes, unknown=int(own.sum("sloprobe_verdicts_lost_total")))
        counts.update({lag: probes - int(own.value("sloprobe_schedule_lag_seconds_bucket", le=lag))
                       for lag in LAGS})
    return counts


def in_words(counts: collections.Counter[str]) -> str:
    late = ", ".join(f"{counts[lag]:,} over {float(lag) * 1e3:.0f} ms" for lag in LAGS)
    return f"of {counts['probes']:,}, {late} late, and {counts['unknown']:,} unknown"


def take_over(pods: Pods, month: Month) -> Iterator[Figure]:
    time.sleep(INTERVAL)  # Until the others' own start is behind them.
    before, began = punctuality(pods.all), time.monotonic()
    taker = pods.start_last()
    pods.wait_until_done(taker)
    seconds, peak = time.monotonic() - began, taker.process.memory("VmHWM")
    pods.wait_until_settled()
    time.sleep(1)  # A probe that was held up counts only once it starts.
    after, span = punctuality(pods.all), time.monotonic() - began
    time.sleep(max(span, QUIET_SECONDS))
    busy, quiet = after - before, punctuality(pods.all) - after
    count = len(pods.shares[-1])
    month.require_reported(taker, count)

    work = f"Taking over {count:,} targets with a month each, onto an empty volume"
    yield Figure(f"{work}: from its start until all is saved",
                 f"{seconds:.1f} s, with {peak / MIB:.0f} MiB at the peak", "60 s", seconds <= 60)
    yield Figure(f"{work}: the probes of all pods",
                 f"{in_words(busy)}. In a quiet period afterwards, {in_words(quiet)}",
                 f"no greater share unknown, or over {float(LAGS[-1]) * 1e3:.0f} ms late",
                 all(busy[kind] * quiet["probes"] <= quiet[kind] * busy["probes"]
                     for kind in ("unknown", LAGS[-1])))


def seconds_to_spread(pods: Pods, number: int) -> float:
    """Each pod is asked only about a target of its own, which makes it ask no peer."""
    def wait_until_all(excluded: bool) -> None:
        for place, pod in enumerate(pods.all):
            ask = {"name": pods.shares[place // REPLICAS][-1], "scope": "local", "days": 0}
            wait_for(lambda: pod.get("/api/v1/targets", ask).json()["states"]["excluded"]
                     == excluded, "a window to spread")
    asked = pods.all[number % len(pods.all)]
    time.sleep(random.uniform(0, 2))  # To fall anywhere between two polls.
    began = time.monotonic()
    reply = declare(asked, f"w{number}", reason="bench", labels={"all": "yes"}, for_="1h")
    require(reply.status == 201, reply.text)
    wait_until_all(True)
    seconds = time.monotonic() - began
    asked.get(f"/api/v1/maintenance/w{number}", method="DELETE").json()
    wait_until_all(False)
    return seconds


def peers(lab: Lab, targets: int = TARGETS) -> Iterator[Figure]:
    with lab.scope() as rig:
        month = Month(rig)
        with lab.scope() as small_rig:
            small = Pods(lab, small_rig, month, targets // 10)
            small.start_last()
            small.wait_until_settled()
            time.sleep(INTERVAL)  # Until each target has a state.
            small_costs = page_costs(small)

        pods = Pods(lab, rig, month, targets)
        work = f"{targets:,} targets on {SHARDS} shards of {REPLICAS} replicas"
        yield Figure(f"{work}: starting {len(pods.all)} pods, until they have compared months",
                     f"{pods.seconds_to_settle:.0f} s")
        yield from take_over(pods, month)

        rounds = [seconds_to_spread(pods, number) for number in range(WINDOW_ROUNDS)]
        yield Figure(f"{work}: until every pod has a new window for all targets",
                     f"{max(rounds):.2f} s at worst of {WINDOW_ROUNDS}, "
                     f"{statistics.median(rounds):.2f} s at the median", "5 s", max(rounds) <= 5)

        began = time.monotonic()
        month.require_reported(pods.all[0], targets // 10, scope="fleet", label="digit=d0")
        yield Figure(f"{work}: a report on the month of {targets // 10:,} of them",
                     f"{time.monotonic() - began:.1f} s")

        for name, (seconds, sent) in page_costs(pods).items():
            fewer = small_costs[name][1]
            yield Figure(f"{work}: {name}",
                         f"{sent / 1e3:,.0f} kB between peers, against {fewer / 1e3:,.0f} with "
                         f"{small.targets:,} targets; {seconds * 1e3:.0f} ms",
                         "no more bytes, within the noise of a fifth", sent <= BYTES_NOISE * fewer)


def polling(lab: Lab) -> Iterator[Figure]:
    """With next to no probes, whose CPU would hide it."""
    def idle_cpu_share() -> float:
        before = sum(map(cpu_seconds, pods))
        time.sleep(QUIET_SECONDS)
        return float((sum(map(cpu_seconds, pods)) - before) / len(pods) / QUIET_SECONDS)

    with lab.scope() as rig:
        alone = {"targets": [{"url": f"{lab.site.http}/{number}", "interval": "1h"}
                             for number in range(40)]}
        fleet = Fleet(rig, alone)
        pods = fleet.start_all(SHARDS, REPLICAS)
        with_peers = idle_cpu_share()
        meter = Meter(rig, fleet)
        before = meter.bytes
        time.sleep(QUIET_SECONDS)
        rate = (meter.bytes - before) / QUIET_SECONDS
        for pod in pods:
            require(pod.reload(alone).status == 200, "a reload failed")
        without = idle_cpu_share()
    yield Figure(f"An idle pod with {len(pods) - 1} peers",
                 f"{with_peers:.2%} of a core, against {without:.2%} without peers; "
                 f"its polls and their answers are {rate:,.0f} bytes a second")
