"""Counters with a past that a test writes, in a real Prometheus or VictoriaMetrics."""

import collections
import json
import subprocess
import time

from rig.servers import Prometheus, VictoriaMetrics
from rig.web import fetch

MINUTE = 60
HOUR = 3600
# Counters stand still for this long after `end`, so they stay fresh and no count moves in a test.
QUIET = HOUR

Series = collections.namedtuple("Series", "labels samples")


def quoted(text):
    """A label's value, as PromQL and OpenMetrics spell it."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def make_blocks(rig, lines):
    """A Prometheus's storage, from lines of OpenMetrics."""
    storage, path = rig.subfolder("blocks"), rig.subfolder("samples") / "samples.txt"
    with path.open("w") as file:
        file.writelines(lines)
        file.write("# EOF\n")
    subprocess.run(["promtool", "tsdb", "create-blocks-from", "--max-block-duration=2000h", "-q",
                    "openmetrics", path, storage], check=True)
    path.unlink()
    return storage


def serve_blocks(rig, storage, *args):
    copy = rig.subfolder("tsdb")
    subprocess.run(["cp", "-a", f"{storage}/.", copy], check=True)
    return Prometheus(rig, storage=copy, args=["--storage.tsdb.retention.time=1y", *args])


class Past:
    """Series whose last event is in the minute before `end`, by default the last whole one."""

    def __init__(self, end=None):
        self.end = end or int(time.time()) // MINUTE * MINUTE - MINUTE
        self.series = []

    def ago(self, minutes):
        return self.end - minutes * MINUTE

    def add(self, name, samples, /, **labels):
        """`samples` are (seconds, value), oldest first."""
        self.series.append(Series({"__name__": name, **labels}, list(samples)))
        return self.series[-1]

    def stamps(self, minutes, step=30, offset=7):
        """The times of the scrapes from so many minutes before `end`."""
        return range(self.ago(minutes) + offset, self.end + QUIET, step)

    def counter(self, name, minutes, events, /, step=30, first=0, **labels):
        """Starts at `first`, and gains `events` a minute in the last `minutes` before `end`.

        `events` may be a function of the minute's age, which is 1 for the last.
        """
        gain = events if callable(events) else lambda age: events
        samples, value, age = [(self.ago(minutes) - 23, first)], first, minutes
        for stamp in self.stamps(minutes, step):
            while age > 0 and self.ago(age) < stamp:
                value, age = value + gain(age), age - 1
            samples.append((stamp, value))
        return self.add(name, samples, **labels)

    def service(self, job, minutes, good, bad, /, **labels):
        """http_requests_total of one job, with the codes 200 and 500."""
        return [self.counter("http_requests_total", minutes, events, job=job, code=code, **labels)
                for code, events in (("200", good), ("500", bad))]

    def blocks(self, rig):
        def lines(series):
            pairs = ",".join(f"{label}={quoted(value)}" for label, value in series.labels.items()
                             if label != "__name__")
            head = f"{series.labels['__name__']}{{{pairs}}}"
            return (f"{head} {value} {at}\n" for at, value in series.samples)
        return make_blocks(rig, (line for series in self.series for line in lines(series)))

    def in_prometheus(self, rig, *args):
        return serve_blocks(rig, self.blocks(rig), *args)

    def in_victoria(self, rig, *args):
        victoria = VictoriaMetrics(rig, args=args)
        self.add_to_victoria(victoria)
        return victoria

    def add_to_victoria(self, victoria):
        """Returns once the last series can be read."""
        fetch(victoria.url + "/api/v1/import", method="POST", body="\n".join(json.dumps({
            "metric": labels, "timestamps": [round(at * 1000) for at, _ in samples],
            "values": [value for _, value in samples]}) for labels, samples in self.series))
        labels, samples = self.series[-1]
        selector = ",".join(f"{label}={quoted(value)}" for label, value in labels.items())
        stamp = max(at for at, _ in samples if at <= self.end)
        victoria.process.wait_for(
            lambda: victoria.values(f"{{{selector}}}[2s]", time=stamp + 1, nocache=1), "samples")


def request_slo(job, name=None, **more):
    """An item of `request_slos` for a service of a Past, or for an InstrumentedServer."""
    return {"name": name or job, "bad": f'http_requests_total{{job="{job}",code=~"5.."}}',
            "total": f'http_requests_total{{job="{job}"}}', **more}


def wait_until_filled(server, *names, timeout=60):
    """Returns the first scrape in which these request SLOs have asked for their whole window."""
    return server.wait_for_metrics(
        lambda metrics: all(metrics.value("sloprobe_slo_fill_ratio", target=name) == 1
                            for name in names), f"the past of {names}", timeout)
