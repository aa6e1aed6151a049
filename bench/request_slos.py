"""What request SLOs cost sloprobe, and what they cost a real Prometheus beside recording rules."""

import math
import statistics
import time
from collections.abc import Iterator
from typing import Any

from figure import Figure
from history import MEMORY_NOISE, MONTH_DAYS, ROUNDS, last_minute, wait_until_ready
from lab import MIB, Lab, cpu_seconds, require
from rig.metrics import Metrics
from rig.mocks import HttpMock
from rig.request_past import HOUR, MINUTE, make_blocks, request_slo
from rig.servers import Prometheus
from rig.sloprobe import Sloprobe, as_yaml
from rig.store import DAY
from rig.web import fetch

SLOS, SERIES, SCRAPE = 200, 50, 15
# Rules read three days of samples, so they run for only so many, and their cost is scaled up.
RULED_SLOS = 4
MINUTES = 4
MOST_QUERIES, MOST_CORES, MOST_BYTES, MOST_OF_RULES = 4, 0.1, 50 * MIB, 0.2
RULE_WINDOWS = ("5m", "30m", "1h", "2h", "6h", "1d", "3d")
CODES = ("200", "500", "201", "304", "404")
EPOCH = last_minute() - 40 * DAY


def count(series: int, moment: float) -> int:
    """A counter's value. Its rate wavers, so that no two minutes are alike."""
    rate = 0.02 if series % len(CODES) == 1 else 20
    return int(rate * (moment - EPOCH + 40 * math.sin(moment / 47 + series)))


def true_events(stamps: range, series: int) -> int:
    return sum(count(each, stamps[-1]) - count(each, stamps[0]) for each in range(series))


def labels_of(series: int) -> str:
    handler, code = divmod(series, len(CODES))
    return f'handler="/api/v1/route-{handler}",method="GET",code="{CODES[code]}"'


def past_lines(job: str, stamps: range, series: int) -> Iterator[str]:
    target = f'job="{job}",instance="{job}:8080"'
    yield "".join(f"up{{{target}}} 1 {at}\n" for at in stamps)
    for each in range(series):
        head = f"http_requests_total{{{target},{labels_of(each)}}}"
        yield "".join(f"{head} {count(each, at)} {at}\n" for at in stamps)


def start_prometheus(rig: Any, lines: Iterator[str], **options: Any) -> Any:
    return Prometheus(rig, storage=make_blocks(rig, lines),
                      args=["--storage.tsdb.retention.time=1y"], **options)


def scraping(rig: Any, jobs: list[str], lines: Iterator[str], rules: Any = ()) -> Any:
    """A Prometheus with this past, which scrapes each job from now on."""
    exporter = HttpMock(rig, lambda request: (200, {}, "".join(
        f"http_requests_total{{{labels_of(each)}}} {count(each, time.time())}\n"
        for each in range(SERIES))))
    rule_file = rig.subfolder("rules") / "rules.yml"
    rule_file.write_text(as_yaml({"groups": list(rules)}))
    return start_prometheus(rig, lines, scrape_configs=[{"job_name": "all", "static_configs": [
        {"targets": [exporter.address], "labels": {"job": job, "instance": f"{job}:8080"}}
        for job in jobs]}], config={
            "global": {"scrape_interval": f"{SCRAPE}s", "evaluation_interval": "1m"},
            "rule_files": [str(rule_file)]})


def recording_rules(job: str) -> dict[str, Any]:
    """The error ratios that Sloth records. Its rules on top of these are left out."""
    slo, recorded = request_slo(job), f'errors:ratio5m{{slo="{job}"}}[30d]'
    ratios = {window: f"sum(rate({slo['bad']}[{window}])) / sum(rate({slo['total']}[{window}]))"
              for window in RULE_WINDOWS}
    ratios["30d"] = f"sum_over_time({recorded}) / count_over_time({recorded})"
    return {"name": job, "rules": [
        {"record": f"errors:ratio{window}", "expr": ratio, "labels": {"slo": job}}
        for window, ratio in ratios.items()]}


def own_count(prometheus: Any, name: str, containing: str = "") -> float:
    lines = fetch(prometheus.url + "/metrics").text.splitlines()
    return float(Metrics("\n".join(line for line in lines if containing in line)).sum(name))


def queries_of(prometheus: Any) -> float:
    return own_count(prometheus, "prometheus_http_requests_total", '"/api/v1/query')


def filled(rig: Any, prometheus: Any, slos: list[Any]) -> Any:
    server = Sloprobe(rig, {"prometheus": {"url": prometheus.url}, "request_slos": slos})
    deadline = time.monotonic() + 10 * MINUTE
    while server.metrics("slo_fill_ratio{").sum("sloprobe_slo_fill_ratio") < len(slos):
        require(time.monotonic() < deadline, "the past did not fill")
        time.sleep(1)
    return server


def events_of(server: Any, name: str) -> float:
    require(not server.metrics("sloprobe_slo_read_problem{").samples, "a read failed")
    return float(server.metrics(name + "{").sum(name))


def idle_memory(rig: Any) -> int:
    server = Sloprobe(rig, {})
    server.metrics()
    return int(server.process.memory())


def memory_figure(work: str, extra: int) -> Figure:
    return Figure(work, f"{extra / MIB:.0f} MiB more", f"{MOST_BYTES // MIB} MiB",
                  extra <= MOST_BYTES)


def running(lab: Lab) -> Iterator[Figure]:
    """Each Prometheus has a twin that only scrapes, whose CPU is taken off."""
    jobs = [f"service-{number}" for number in range(SLOS)]
    ruled_jobs = jobs[:RULED_SLOS]

    def past(of: list[str], seconds: int, recorded: int = 0) -> Iterator[str]:
        end = int(time.time())
        for job in of:
            yield from past_lines(job, range(end - seconds, end, SCRAPE), SERIES)
            yield from (f'errors:ratio5m{{slo="{job}"}} {(2 + math.sin(at)) / 8000} {at}\n'
                        for at in range(end - recorded, end, MINUTE))

    with lab.scope() as rig:
        ruled = scraping(rig, ruled_jobs, past(ruled_jobs, 3 * DAY, MONTH_DAYS * DAY),
                         map(recording_rules, ruled_jobs))
        read = scraping(rig, jobs, past(jobs, HOUR + 20 * MINUTE))
        twins = [scraping(rig, each, past(each, MINUTE)) for each in (ruled_jobs, jobs)]
        server = filled(rig, read, [request_slo(job) for job in jobs])
        time.sleep(MINUTE / 2)  # Until every target has been scraped.
        time.sleep((45 - time.time()) % MINUTE)  # Between two rounds of reads.

        def totals() -> list[float]:
            return [*map(cpu_seconds, (server, ruled, read, *twins)), queries_of(read),
                    own_count(ruled, "prometheus_rule_evaluations_total"),
                    events_of(server, "sloprobe_slo_events_total")]

        before, began, memory = totals(), time.monotonic(), 0
        for scrape in range(1, MINUTES * MINUTE // SCRAPE + 1):
            time.sleep(max(0, began + scrape * SCRAPE - time.monotonic()))
            require(server.get("/metrics").status == 200, "a scrape failed")
            memory = max(memory, server.process.memory())
        cpu, ruled_cpu, read_cpu, ruled_twin, read_twin, queries, evaluations, events = (
            (now - then) / MINUTES for now, then in zip(totals(), before))
        end = last_minute() - SCRAPE // 2  # Of the last scrape that it counted, on average.
        sent = SLOS * true_events(range(end - MINUTES * MINUTE, end + 1), SERIES) / MINUTES
        require(abs(events / sent - 1) < 0.05, f"it counted {events:.0f} of {sent:.0f} a minute")
        rules = RULED_SLOS * (len(RULE_WINDOWS) + 1)
        require(len(ruled.query('{__name__=~"errors:.*"}')) == rules
                and abs(evaluations / rules - 1) < 0.1, "the rules did not all run each minute")
        extra = memory - idle_memory(rig)

    work = f"{SLOS} request SLOs of {SERIES} series, scraped every {SCRAPE} s"
    yield Figure(f"{work}: queries", f"{queries / SLOS:.2f} an SLO a minute", str(MOST_QUERIES),
                 queries / SLOS <= MOST_QUERIES)
    yield Figure(f"{work}: CPU", f"{cpu / MINUTE:.3f} cores", str(MOST_CORES),
                 cpu / MINUTE <= MOST_CORES)
    yield memory_figure(f"{work}: memory, with 80 minutes of past", extra)
    ours, theirs = read_cpu - read_twin, (ruled_cpu - ruled_twin) * SLOS / RULED_SLOS
    yield Figure(f"{work}: Prometheus's CPU, against recording rules (scaled from {RULED_SLOS})",
                 f"{ours / theirs:.1%}: {ours:.2f} s a minute against {theirs:.1f} s",
                 f"{MOST_OF_RULES:.0%}", ours <= MOST_OF_RULES * theirs)


def stamps_of(days: int, end: int, step: int) -> range:
    """They begin an hour into the window, so that none leaves it during a run."""
    return range(end - days * DAY + HOUR + 7, end, step)


def ledgers(lab: Lab) -> Iterator[Figure]:
    """A ledger's size does not depend on the series behind it, so all read the same two."""
    stamps = stamps_of(MONTH_DAYS, last_minute(), MINUTE)
    with lab.scope() as rig:
        prometheus = start_prometheus(rig, past_lines("shop", stamps, 2))
        server = filled(rig, prometheus, [request_slo("shop", f"slo-{n}") for n in range(SLOS)])
        idle = idle_memory(rig)
        for when in ("after the fill", "after a restart"):
            counted = server.metrics("window_events{").sum("sloprobe_slo_window_events")
            require(counted == SLOS * true_events(stamps, 2), f"it lacks events {when}")
            yield memory_figure(f"{SLOS} request SLOs of 2 series, with events in each minute of "
                                f"{MONTH_DAYS} days: memory {when}", server.process.memory() - idle)
            server.restart(ready=False)
            wait_until_ready(server)


def fill(lab: Lab) -> Iterator[Figure]:
    end = last_minute()
    pasts = {f"days-{days}": stamps_of(days, end, SCRAPE) for days in (1, MONTH_DAYS)}

    def peak_and_seconds(prometheus: Any, job: str) -> tuple[int, float]:
        with lab.scope() as rig:
            began = time.monotonic()
            server = filled(rig, prometheus, [request_slo(job)])
            counted = server.metrics("window_events{").sum("sloprobe_slo_window_events")
            sent = true_events(pasts[job], SERIES)
            require(counted == sent, f"{job} has {counted:.0f} of {sent} events")
            return server.process.memory("VmHWM"), time.monotonic() - began

    with lab.scope() as rig:
        prometheus = start_prometheus(rig, (
            line for job, stamps in pasts.items() for line in past_lines(job, stamps, SERIES)))
        rounds = [[each for job in pasts for each in peak_and_seconds(prometheus, job)]
                  for _ in range(ROUNDS)]
    day, _, month, seconds = (float(statistics.median(each)) for each in zip(*rounds))
    yield Figure(f"Filling {MONTH_DAYS} days of {SERIES} series at {SCRAPE} s: peak memory",
                 f"{month / MIB:.1f} MiB, in {seconds:.0f} s; {day / MIB:.1f} MiB for one day",
                 "no more than for one day", month <= MEMORY_NOISE * day)
