"""What old history costs. Stores are made up in format 1, so a first start migrates them."""

import contextlib
import dataclasses
import resource
import statistics
import time
from collections.abc import Iterator
from typing import Any

from figure import Figure
from lab import MIB, Lab, cpu_seconds, require
from rig.disk import Disk
from rig.format1 import BAD, GOOD, INTERVAL, History, random_fleet, true_seconds, write_format1
from rig.sloprobe import Sloprobe
from rig.store import DAY, Store

MONTH_DAYS, YEAR_DAYS = 30, 365
CHART_VOLUME = 1 << 30
ROUNDS = 3
# What "no more" and "no slower" allow for the noise of a measurement.
MEMORY_NOISE, TIME_NOISE = 1.05, 1.2


@dataclasses.dataclass
class Start:
    seconds: float
    cpu_seconds: float
    peak: int


def last_minute() -> int:
    return int(time.time()) // 60 * 60


def wait_until_ready(server: Any) -> None:
    """Finer than the rig's own wait, and with the patience for any migration."""
    while True:
        require(server.process.running(), f"sloprobe ended:\n{server.log()[-2000:]}")
        with contextlib.suppress(ConnectionError):
            if server.get("/readyz").status == 200:
                return
        time.sleep(0.01)


class StoredFleet:
    """Targets that answer, and a store with their made-up past."""

    def __init__(self, lab: Lab, rig: Any, histories: Any, folder: Any = None) -> None:
        self._rig, self.histories = rig, histories
        self.store = Store(rig, "defaults: {interval: 10s}\ntargets:\n" + "".join(
            f"- {{name: {name}, url: '{lab.site.http}/'}}\n" for name in histories), folder)
        write_format1(self.store.path, histories)

    @contextlib.contextmanager
    def running(self, *flags: str) -> Iterator[tuple[Any, Start]]:
        began = time.monotonic()
        server = Sloprobe(self._rig, args=flags, cwd=self.store.folder, ready=False)
        wait_until_ready(server)
        yield server, Start(time.monotonic() - began, cpu_seconds(server),
                            server.process.memory("VmHWM"))
        require(server.process.stop() == 0, "sloprobe did not stop cleanly")
        require("level=ERROR" not in server.log(), f"sloprobe complained:\n{server.log()[-2000:]}")

    def migrate(self, *flags: str) -> Start:
        with self.running(*flags) as (server, start):
            require("the store is migrated" in server.log(), "the store was not migrated")
        return start

    def later_start(self, end: int) -> Start:
        """The median times, and the peak once every target has been probed and scraped."""
        starts = []
        for left in reversed(range(ROUNDS)):
            with self.running() as (server, start):
                starts.append(start)
                if left == 0:
                    time.sleep(INTERVAL + 3)
                    self._require_loaded(server, end)
                    peak = server.process.memory("VmHWM")
        return Start(statistics.median(start.seconds for start in starts),
                     statistics.median(start.cpu_seconds for start in starts), peak)

    def _require_loaded(self, server: Any, end: int) -> None:
        """Its live figures must come from the stored past, and not only from the new probes."""
        truth = true_seconds(self.histories, end - MONTH_DAYS * DAY, end)
        prefix = 'sloprobe_slo_availability_ratio{'
        shown = [float(line.split()[-1]) for line in server.get("/metrics").text.splitlines()
                 if line.startswith(prefix)]
        failing = statistics.mean(bad / (good + bad) for good, bad in truth.values())
        require(len(shown) == len(truth) and abs((1 - statistics.mean(shown)) / failing - 1) < 0.01,
                "the live figures are not those of the stored history")


def year(lab: Lab) -> Iterator[Figure]:
    starts = []
    for days in (MONTH_DAYS, YEAR_DAYS):
        with lab.scope() as rig:
            end = last_minute()
            fleet = StoredFleet(lab, rig, random_fleet(2000, end, days, 0.01))
            migration = fleet.migrate()
            starts.append(fleet.later_start(end))
    month, whole = starts
    work = "2,000 targets, 1% failing, a year against a month"
    yield Figure(f"{work}: peak memory",
                 f"{whole.peak / MIB:.0f} MiB against {month.peak / MIB:.0f}, "
                 f"{whole.peak / month.peak:.2f} times", "1.25 times",
                 whole.peak <= 1.25 * month.peak)
    yield Figure(f"{work}: time to start",
                 f"{whole.seconds:.2f} s against {month.seconds:.2f}; of CPU, "
                 f"{whole.cpu_seconds:.2f} s against {month.cpu_seconds:.2f}", "twice",
                 whole.seconds <= 2 * month.seconds)
    yield Figure("Migrating that year",
                 f"{migration.peak / MIB:.0f} MiB at the peak, {migration.seconds:.0f} s, "
                 f"{migration.cpu_seconds:.0f} s of CPU", "under 400 MiB",
                 migration.peak < 400 * MIB)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report_cpu_seconds(fleet: StoredFleet, start: int, end: int) -> float:
    truth, rounds = true_seconds(fleet.histories, start, end), []
    for _ in range(ROUNDS):
        before = children_cpu_seconds()
        reported = fleet.store.good_and_bad_seconds(start, end)
        rounds.append(children_cpu_seconds() - before)
        require(reported == truth, "the report is not that of the stored history")
    return statistics.median(rounds)


def reports(lab: Lab) -> Iterator[Figure]:
    spans = {"an hour": 3600, "a month": MONTH_DAYS * DAY}
    for targets, failure_rate in ((200, 0.001), (50, 0.01)):
        end = last_minute()
        years = random_fleet(targets, end, YEAR_DAYS, failure_rate)
        # The same last weeks, so that only what lies behind them differs.
        recent = {history: history.since(end - 35 * DAY) for history in set(years.values())}
        costs = []
        for histories in ({name: recent[history] for name, history in years.items()}, years):
            with lab.scope() as rig:
                fleet = StoredFleet(lab, rig, histories)
                fleet.migrate()
                costs.append({span: report_cpu_seconds(fleet, end - length, end) / targets
                              for span, length in spans.items()})
        short, long = costs
        for span in spans:
            yield Figure(f"A report on {span}, {failure_rate:.1%} failing, a year against 35 days",
                         f"{long[span] * 1e3:.2f} ms of CPU a target against "
                         f"{short[span] * 1e3:.2f}", "no slower, within the noise of a fifth",
                         long[span] <= TIME_NOISE * short[span])
        yield Figure(f"A report on a month, {failure_rate:.1%} failing, with a year behind it",
                     f"{long['a month'] * 1e3:.2f} ms of CPU a target", "3 ms",
                     long["a month"] <= 0.003)


def large(lab: Lab) -> Iterator[Figure]:
    with lab.scope() as rig:
        end, disk = last_minute(), Disk(rig, CHART_VOLUME)
        fleet = StoredFleet(lab, rig, random_fleet(10_000, end, YEAR_DAYS, 0.001), disk.path)
        before, migration, after = disk.used(), fleet.migrate(), disk.used()
        start = fleet.later_start(end)
    work = "10,000 targets with a year at 0.1%"
    yield Figure(f"{work}: time to start",
                 f"{start.seconds:.2f} s; of CPU, {start.cpu_seconds:.2f} s", "5 s",
                 start.seconds <= 5)
    yield Figure(f"{work}: peak memory", f"{start.peak / MIB:.0f} MiB", "150 MiB",
                 start.peak <= 150 * MIB)
    yield Figure(f"{work}: migration",
                 f"{migration.peak / MIB:.0f} MiB at the peak, {migration.seconds:.0f} s, "
                 f"{migration.cpu_seconds:.0f} s of CPU; {before / MIB:.0f} MiB of disk before, "
                 f"and {after / MIB:.0f} with both files")


def flapping(lab: Lab) -> Iterator[Figure]:
    peaks = {}
    for days in (7, 2 * MONTH_DAYS, YEAR_DAYS):
        with lab.scope() as rig:
            end = last_minute()
            history = History(end - days * DAY, [(BAD, 3), (GOOD, 3)] * (days * DAY // 60))
            fleet = StoredFleet(lab, rig, {f"t{number}": history for number in range(20)})
            fleet.migrate()
            peaks[days] = fleet.later_start(end).peak
    yield Figure("20 targets with an outage every minute, and a window of 30 days: peak memory",
                 ", ".join(f"{peak / MIB:.1f} MiB after {days} days"
                           for days, peak in peaks.items()),
                 "no more after a year than after 60 days, within the noise of 5%",
                 peaks[YEAR_DAYS] <= MEMORY_NOISE * peaks[2 * MONTH_DAYS])
