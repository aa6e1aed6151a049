"""What composites add to their members' cost, and how long a new one takes to have its past."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from figure import Figure
from fleet import FLEET, series
from history import MONTH_DAYS, ROUNDS, StoredFleet, last_minute, wait_until_ready
from lab import MIB, Lab, cpu_seconds, require
from rig.format1 import random_fleet, true_seconds
from rig.sloprobe import Sloprobe
from rig.store import DAY

MEMBERS = 10
COMPOSITES = FLEET // MEMBERS
INTERVAL = 10
MOST_ADDED = 0.25
MOST_SECONDS_A_MEMBER = 0.010


def running_cost(lab: Lab, composites: int) -> tuple[float, int]:
    """The CPU seconds of three intervals and a scrape, and the resident bytes after them."""
    config = f"defaults: {{interval: {INTERVAL}s}}\ntargets:\n" + "".join(
        f"- {{name: t{index}, url: '{lab.site.http}/', labels: {{app: a{index // MEMBERS}}}}}\n"
        for index in range(FLEET))
    config += "composites:\n" + "".join(
        f"- {{name: c{index}, all_of: {{labels: {{app: a{index}}}}}}}\n"
        for index in range(composites))
    with lab.scope() as rig:
        server = Sloprobe(rig, config)
        time.sleep(INTERVAL + 2)  # Past each target's first probe.
        before = cpu_seconds(server)
        time.sleep(3 * INTERVAL)
        require(server.get("/metrics").status == 200, "a scrape failed")
        cost = cpu_seconds(server) - before, server.process.memory()
        up = series(server, "slo", "sloprobe_target_up").sum("sloprobe_target_up")
        require(up == FLEET + composites, f"{up:.0f} targets and composites are up")
    return cost


def overhead(lab: Lab) -> Iterator[Figure]:
    rounds = [(*running_cost(lab, 0), *running_cost(lab, COMPOSITES)) for _ in range(ROUNDS)]
    cpu, memory, cpu_with, memory_with = (float(statistics.median(each)) for each in zip(*rounds))
    work = f"{COMPOSITES:,} composites of {MEMBERS} over {FLEET:,} targets"
    yield Figure(f"{work}: CPU", f"{cpu_with / cpu - 1:+.0%}, to {cpu:.2f} s in {3 * INTERVAL} s",
                 f"{MOST_ADDED:+.0%}", cpu_with <= (1 + MOST_ADDED) * cpu)
    yield Figure(f"{work}: memory", f"{memory_with / memory - 1:+.0%}, to {memory / MIB:.0f} MiB",
                 f"{MOST_ADDED:+.0%}", memory_with <= (1 + MOST_ADDED) * memory)


def relations_cpu_seconds(server: Any) -> float:
    """Of the one thread that derives composites."""
    threads = Path(f"/proc/{server.process.pid}/task").iterdir()
    (thread,) = (each for each in threads if (each / "comm").read_text() == "relations\n")
    return int((thread / "schedstat").read_text().split()[0]) / 1e9


def past(lab: Lab) -> Iterator[Figure]:
    members, end = 100, last_minute()
    for failure_rate in (0.001, 0.05):
        histories = random_fleet(members, end, MONTH_DAYS, failure_rate)
        with lab.scope() as rig:
            fleet = StoredFleet(lab, rig, histories)
            fleet.migrate()
            config = fleet.store.folder / "sloprobe.yml"
            with fleet.running() as (server, _):
                wait_until_ready(server)
                composite = {"name": "new", "all_of": list(histories)}
                config.write_text(f"{config.read_text()}composites: [{json.dumps(composite)}]\n")
                before, began = relations_cpu_seconds(server), time.monotonic()
                require(server.get("/-/reload", method="POST").status == 200, "the reload failed")
                while server.get("/badge/new.svg").status != 200:
                    time.sleep(0.01)
                took, worked = time.monotonic() - began, relations_cpu_seconds(server) - before
                slo = server.get("/api/v1/target", {"name": "new"}).json()["slos"][0]
        worst = max(bad for _, bad in true_seconds(histories, end - 29 * DAY, end).values())
        require(slo["bad_seconds"] >= worst and slo["coverage"] > 0.5, "it lacks its past")
        yield Figure(
            f"A new composite's {MONTH_DAYS} days, with {failure_rate:.1%} of probes failing",
            f"{took / members * 1e3:.1f} ms a member, {worked / members * 1e3:.1f} of them in CPU",
            f"{MOST_SECONDS_A_MEMBER * 1e3:.0f} ms", took / members <= MOST_SECONDS_A_MEMBER)
