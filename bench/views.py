"""What the status page's list and the HTML report cost."""

import statistics
import time
from collections.abc import Iterator
from typing import Any

from figure import Figure
from history import MONTH_DAYS, ROUNDS, TIME_NOISE, StoredFleet, children_cpu_seconds, last_minute
from lab import Lab, require
from rig.format1 import INTERVAL, random_fleet
from rig.store import DAY

FLEET = 10_000
PAGE_ROUNDS = 15
# As the status page asks.
PAGE = {"sort": "urgent", "limit": 50}


def seconds_to_get(server: Any, path: str, params: dict[str, Any]) -> float:
    start = time.monotonic()
    reply = server.get(path, params)
    seconds = time.monotonic() - start
    require(reply.status == 200, f"{path} gave {reply.status}")
    return seconds


def page(lab: Lab) -> Iterator[Figure]:
    asks = {"the first page": PAGE, "the middle page": PAGE | {"offset": FLEET // 2},
            "a search": PAGE | {"search": "T4"}}
    with lab.scope() as rig:
        fleet = StoredFleet(lab, rig, random_fleet(FLEET, last_minute(), MONTH_DAYS, 0.0005))
        fleet.migrate()
        with fleet.running() as (server, _):
            time.sleep(INTERVAL + 1)  # Until each target has all its series.
            for params in asks.values():
                listed = server.get("/api/v1/targets", params).json()
                require(len(listed["targets"]) == PAGE["limit"], "a page is not full")
            rounds = [[seconds_to_get(server, "/metrics", {}),
                       *(seconds_to_get(server, "/api/v1/targets", ask) for ask in asks.values())]
                      for _ in range(PAGE_ROUNDS)]
    scrape, *pages = (statistics.median(times) for times in zip(*rounds))
    for name, seconds in zip(asks, pages):
        yield Figure(f"The list of {FLEET:,} targets: {name}",
                     f"{seconds * 1e3:.1f} ms; a scrape {scrape * 1e3:.0f} ms, "
                     f"{scrape / seconds:.1f} times as long", "10 times", seconds * 10 <= scrape)


def html_report_cost(lab: Lab, slos: int) -> tuple[float, int]:
    """Its CPU time, and its size."""
    with lab.scope() as rig:
        end = last_minute()
        fleet = StoredFleet(lab, rig, random_fleet(slos, end, MONTH_DAYS, 0.04))
        fleet.migrate()
        rounds = []
        for _ in range(ROUNDS):
            before = children_cpu_seconds()
            report = fleet.store.run("report", f"--from={end - MONTH_DAYS * DAY}", f"--to={end}",
                                     "--format=html").stdout
            rounds.append(children_cpu_seconds() - before)
    require(report.count("<article") == slos, "the report lacks some SLOs")
    require("costliest" in report, "no SLO has more outages than are listed")
    return statistics.median(rounds), len(report.encode())


def html_report(lab: Lab) -> Iterator[Figure]:
    (few_seconds, size), (many_seconds, _) = (html_report_cost(lab, slos) for slos in (200, 1000))
    yield Figure("An HTML report on 200 SLOs for a month", f"{size / 1e6:.2f} MB", "2 MB",
                 size < 2e6)
    yield Figure("Its CPU for 1,000 SLOs against 200",
                 f"{many_seconds:.2f} s against {few_seconds:.2f}, "
                 f"{many_seconds / few_seconds:.1f} times", "5 times, within the noise of a fifth",
                 many_seconds <= 5 * TIME_NOISE * few_seconds)
