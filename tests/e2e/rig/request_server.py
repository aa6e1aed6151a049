"""A real instrumented server, and what its own log says that it answered."""

import collections
import sys
from pathlib import Path

from rig.process import free_port
from rig.web import fetch

Answered = collections.namedtuple("Answered", "time handler status")


class InstrumentedServer:
    """Exports http_requests_total{handler,code} and http_request_duration_seconds{handler}.

    As in any real server, a series appears only with its first request.
    """

    def __init__(self, rig):
        folder = rig.subfolder("app")
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        self._log = folder / "requests.log"
        self._log.touch()
        self.process = rig.start(
            [sys.executable, Path(__file__).with_name("request_app.py"), self.port, self._log],
            folder)
        self.process.wait_for_port(self.port)

    def send(self, count, status=200, handler="cart"):
        for _ in range(count):
            assert fetch(f"{self.url}/{handler}/{status}").status == status

    def restart(self):
        self.process.stop()
        self.process.start()
        self.process.wait_for_port(self.port)

    def answered(self):
        rows = (line.split() for line in self._log.read_text().splitlines())
        return [Answered(float(at), handler, int(status)) for at, handler, status in rows]
