"""Serves a few small services on loopback and runs sloprobe against them until it is stopped."""

import json
import os
import random
import secrets
import signal
import subprocess
import sys
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 9116  # As in sloprobe.yml.
TOKEN = secrets.token_hex(16)


class Services(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path in ("/slow", "/shop/search"):
            time.sleep(random.uniform(0.05, 0.35))
        if self.path.startswith("/down") or (self.path == "/flaky" and random.random() < 0.1):
            self.answer(HTTPStatus.SERVICE_UNAVAILABLE)
        elif self.path == "/shop/login":
            self.answer(HTTPStatus.OK, json.dumps({"token": TOKEN}).encode())
        elif self.path.startswith("/shop/") and self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.answer(HTTPStatus.UNAUTHORIZED)
        else:
            self.answer(HTTPStatus.OK)

    def answer(self, status: HTTPStatus, body: bytes = b"") -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for sloprobe's log."""


def main(sloprobe: str) -> int:
    try:
        services = ThreadingHTTPServer(("127.0.0.1", PORT), Services)
    except OSError as error:
        sys.exit(f"The demo services cannot listen on 127.0.0.1:{PORT}: {error.strerror}")
    threading.Thread(target=services.serve_forever, daemon=True).start()

    config = Path(__file__).with_name("sloprobe.yml")
    address = os.environ.get("SLOPROBE_WEB_LISTEN_ADDRESS", "127.0.0.1:9115")
    site = "http://" + (f"localhost{address}" if address.startswith(":") else address)
    print(f"""
Probing the demo services every second. Ctrl-C stops.

  Status page   {site}/
  Metrics       {site}/metrics
  Report        {site}/api/v1/report?format=table
  One probe     {sloprobe} check 127.0.0.1:{PORT}/slow
  One journey   {sloprobe} check shop-journey --config.file={config}
""", flush=True)
    with subprocess.Popen([sloprobe, f"--config.file={config}", "--storage.path=",
                           f"--web.listen-address={address}"]) as server:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: server.terminate())
        return server.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
