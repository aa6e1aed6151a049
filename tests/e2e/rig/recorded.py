"""A real Prometheus that holds series written by a test, for states that take long to reach."""

import json
import subprocess
import time

from rig.servers import Prometheus

SCRAPES = 41  # Ten minutes.
INTERVAL = 15


class Recording:
    """Series whose last sample is at `end`."""

    def __init__(self):
        self.end = int(time.time()) // 7200 * 7200 - 60  # So that they fit in one block.
        self._lines = []

    def add(self, name, values, **labels):
        """`values` is the last sample, or a list of the last ones."""
        values = values if isinstance(values, list) else [values]
        pairs = ",".join(f"{label}={json.dumps(value)}" for label, value in labels.items())
        self._lines += [f"{name}{{{pairs}}} {value!r} {self.end - INTERVAL * age}\n"
                        for age, value in zip(reversed(range(len(values))), values)]

    def serve(self, rig):
        path = rig.write("recording.txt", "".join(self._lines) + "# EOF\n")
        storage = rig.subfolder("blocks")
        subprocess.run(["promtool", "tsdb", "create-blocks-from", "openmetrics", path, storage],
                       check=True, capture_output=True)
        return Prometheus(rig, storage=storage)
