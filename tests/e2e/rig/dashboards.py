"""The dashboards as committed, and their queries as Grafana would send them."""

import json
import re
import time

from rig.process import REPOSITORY
from rig.web import fetch

PATHS = sorted((REPOSITORY / "dashboards").glob("*.json"))
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in PATHS}


class Viewer:
    """Shows the last minute of one dashboard. `chosen` sets variables; the rest are All."""

    def __init__(self, prometheus, uid, **chosen):
        self._api = prometheus.url + "/api/v1/"
        self.panels = {panel["title"]: panel for panel in DASHBOARDS[uid]["panels"]}
        self.choices = {}
        self._values = {"__range": "1m", "__interval": "1s", "__rate_interval": "5s", "search": ""}
        for variable in DASHBOARDS[uid]["templating"]["list"]:
            if variable["type"] == "query":
                self._load(variable)
        self._values.update(chosen)

    def _load(self, variable):
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        values = fetch(f"{self._api}label/{label}/values",
                       {"match[]": self._expand(series)}).json()["data"]
        self.choices[variable["name"]] = values
        self._values[variable["name"]] = variable.get("allValue") or "|".join(values)

    def _expand(self, text):
        return re.sub(r"\$([a-z_]+)", lambda match: self._values[match[1]], text)

    def run(self, query):
        """The rows of one of a panel's queries, as (labels, last value)."""
        params, now = {"query": self._expand(query["expr"])}, time.time()
        if query.get("instant"):
            rows = fetch(self._api + "query", params).json()["data"]["result"]
            return [(row["metric"], float(row["value"][1])) for row in rows]
        params.update(start=now - 60, end=now, step=1)
        rows = fetch(self._api + "query_range", params).json()["data"]["result"]
        return [(row["metric"], float(row["values"][-1][1])) for row in rows]

    def values(self, title, index=0):
        return [value for _, value in self.run(self.panels[title]["targets"][index])]
