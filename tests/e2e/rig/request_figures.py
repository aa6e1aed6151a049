"""Starting sloprobe with request SLOs, and reading their figures from it."""

import datetime
import time

from rig.clock import FakeClock
from rig.request_past import wait_until_filled
from rig.sloprobe import Sloprobe


def reading(source, *slos, **more):
    """A configuration with a window of one day, for the Prometheus at `source`."""
    return {"prometheus": {"url": source.url, **more.pop("prometheus", {})},
            "defaults": {"slo": {"objective": 99, "window": "1d"}},
            "request_slos": list(slos), **more}


def start_filled(rig, config, **options):
    """Returns once each of its request SLOs, which have no `by`, has its past."""
    server = Sloprobe(rig, config, **options)
    wait_until_filled(server, *(slo["name"] for slo in config["request_slos"]))
    return server


class ClockAt(FakeClock):
    """A wall clock that runs on from a chosen moment."""

    def __init__(self, rig, moment):
        super().__init__(rig)
        self.set(moment)

    def set(self, moment):
        self.set_ahead(round(moment - time.time()))


def seconds(rfc3339):
    return rfc3339 and datetime.datetime.fromisoformat(rfc3339).timestamp()


def target_of(server, name):
    return server.get("/api/v1/target", {"name": name}).json()


def listed(server, **params):
    page = server.get("/api/v1/targets", {"limit": 1000, "days": 0, **params}).json()
    return {target["name"]: target for target in page["targets"]}


def events_of(slo):
    """Of an item of `slos`, in a target or a report."""
    return slo["good_events"], slo["bad_events"]


def window_events(server, name):
    metrics = server.metrics("sloprobe_slo_window_events{")
    return tuple(metrics.value("sloprobe_slo_window_events", target=name, verdict=verdict)
                 for verdict in ("good", "bad"))


def reported(server, name, start, end, **params):
    """Its one row in a report."""
    answer = server.get("/api/v1/report", {"target": name, "from": start, "to": end, **params})
    [row] = answer.json()["slos"]
    return row


def spells_of(row, severity="page"):
    return [[seconds(alert["start"]), seconds(alert["end"])]
            for alert in row["alerts"] if alert["severity"] == severity]


def problem_of(server, name):
    """Why its newest read failed, or None."""
    found = server.metrics("sloprobe_slo_read_problem{").all(
        "sloprobe_slo_read_problem", target=name)
    return found[0].labels["reason"] if found else None


def wait_until_equal(read, expected, timeout=30):
    """As wait_for, but a failure shows what was read last."""
    deadline = time.monotonic() + timeout
    while (last := read()) != expected:
        assert time.monotonic() < deadline, f"expected {expected!r}, but still got {last!r}"
        time.sleep(0.05)
