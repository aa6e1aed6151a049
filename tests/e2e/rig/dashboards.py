"""The dashboards as a viewer sees them: Prometheus's answers, shown by Grafana's own library."""

import atexit
import collections
import functools
import json
import os
import re
import subprocess
import time
from urllib.parse import urlencode

from rig.process import REPOSITORY
from rig.web import fetch

PATHS = sorted((REPOSITORY / "dashboards").glob("*.json"))
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in PATHS}

# The colour "text" is the neutral one.
Seen = collections.namedtuple("Seen", "text colour")

_SELECTOR = re.compile(r'\b(up|process_\w+|sloprobe_\w+_\w+|sloprobe_targets)\b'
                       r'(?:\{((?:"(?:\\.|[^"\\])*"|[^"}])*)\})?')


@functools.cache
def _grafana():
    node = subprocess.Popen(
        ["node", REPOSITORY / "tests/dashboards/show_panels.js"], stdin=subprocess.PIPE,
        stdout=subprocess.PIPE, encoding="utf-8", env={**os.environ, "LC_ALL": "en_US.UTF-8"})
    atexit.register(node.communicate)
    return node


def _seen(value):
    return Seen(value["text"], value["colour"])


class Viewer:
    """Shows one dashboard for the minute before `at`, or before now.

    `chosen` sets variables, and the rest keep their defaults. `labels` is the ad hoc filter.
    """

    def __init__(self, prometheus, uid, at=None, labels=None, **chosen):
        self._api, self._at, self._labels = prometheus.url + "/api/v1/", at, labels or {}
        self.panels = {panel["title"]: panel for panel in DASHBOARDS[uid]["panels"]}
        self.choices = {}
        self._values = {"__range": "1m", "__interval": "1s", "__rate_interval": "5s", **chosen}
        for variable in DASHBOARDS[uid]["templating"]["list"]:
            if variable["type"] == "query":
                self._load(variable)
            elif variable["type"] == "textbox":
                self._values.setdefault(variable["name"], variable["query"])

    def _load(self, variable):
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        values = fetch(f"{self._api}label/{label}/values",
                       {"match[]": self._expand(series)}).json()["data"]
        self.choices[variable["name"]] = values
        self._values.setdefault(variable["name"], variable.get("allValue") or "|".join(values))

    def _expand(self, text):
        return re.sub(r"\$([a-z_]+)", lambda match: self._values[match[1]], text)

    def _filter(self, expr):
        """Grafana adds an ad hoc filter to every selector."""
        added = [f"{name}={json.dumps(value)}" for name, value in self._labels.items()]
        return _SELECTOR.sub(
            lambda match: f"{match[1]}{{{', '.join(filter(None, [match[2], *added]))}}}", expr)

    def _ask(self, query, now):
        route, times = ("query", {"time": now}) if query.get("instant") else (
            "query_range", {"start": now - 60, "end": now, "step": 1})
        body = urlencode({"query": self._expand(self._filter(query["expr"])), **times})
        reply = fetch(self._api + route, method="POST", body=body,
                      headers={"Content-Type": "application/x-www-form-urlencoded"})
        return reply.json()["data"]["result"]

    def _show(self, title):
        panel, now = self.panels[title], round(self._at or time.time(), 3)
        queries = [{**query, "legendFormat": self._expand(query.get("legendFormat", ""))}
                   for query in panel["targets"]]
        request = {"panel": {**panel, "targets": queries}, "variables": self._values,
                   "answers": [self._ask(query, now) for query in queries]}
        print(json.dumps(request), file=_grafana().stdin, flush=True)
        shown = json.loads(_grafana().stdout.readline())
        assert "error" not in shown, shown["error"]
        return shown

    def see(self, title):
        """All that a panel shows: a message, a table's rows, or (name, Seen) for each series."""
        shown = self._show(title)
        if "rows" in shown:
            return [{heading: _seen(cell) for heading, cell in row.items()}
                    for row in shown["rows"]]
        return shown.get("message") or [(each["name"], _seen(each)) for each in shown["values"]]

    def values(self, title):
        """A stat's values, or the last point of each line or row over time, by name."""
        seen = self.see(title)
        if isinstance(seen, str):
            return {}
        assert len(dict(seen)) == len(seen), f"{title} has two series of one name: {seen}"
        return dict(seen)

    def value(self, title):
        [only] = self.values(title).values()
        return only

    def rows(self, title, *headings):
        """These columns of a table, in the order of its rows."""
        seen = self.see(title)
        return [] if isinstance(seen, str) else [tuple(map(row.get, headings)) for row in seen]

    def links(self, title, heading):
        return [row[heading]["link"] for row in self._show(title)["rows"]]


def slo_as_seen(prometheus, uid, target, slo="availability", at=None):
    """The text of one SLO's figures on the fleet's or the target's dashboard."""
    headings = ["Result", "Achieved", "Objective", "Budget left", "Coverage"]
    viewer = Viewer(prometheus, uid, at=at, target=target)
    if uid == "sloprobe-fleet":
        [seen] = [row for row in viewer.see("SLOs, worst budget first")
                  if (row["Target"].text, row["SLO"].text) == (target, slo)]
        window = seen["Window"].text
    else:
        [name] = [name for name in viewer.values("Objective") if name.startswith(f"{slo},")]
        seen = {heading: viewer.values(heading)[name] for heading in headings}
        window = name.removeprefix(f"{slo}, ")
    return {"window": window,
            **{heading.lower().replace(" ", "_"): seen[heading].text for heading in headings}}
