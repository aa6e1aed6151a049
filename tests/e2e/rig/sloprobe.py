"""The program under test. SLOPROBE_BINARY chooses another build than build/sloprobe."""

import os
import subprocess

import yaml

from rig.metrics import Metrics
from rig.process import PATIENCE, REPOSITORY, free_port, write_atomically
from rig.web import fetch

BINARY = os.environ.get("SLOPROBE_BINARY", REPOSITORY / "build" / "sloprobe")


def as_yaml(config):
    return config if isinstance(config, (str, bytes)) else yaml.safe_dump(config, sort_keys=False)


def run_sloprobe(*args, cwd=None, env=None, timeout=120):
    """Runs a command to its end, and returns the subprocess.CompletedProcess."""
    return subprocess.run([BINARY, *map(str, args)], cwd=cwd, env={**os.environ, **(env or {})},
                          capture_output=True, text=True, timeout=timeout * PATIENCE)


class Sloprobe:
    """A running server, in a folder of its own that holds sloprobe.yml and the store.

    `config` is a dict or YAML. `launcher` is a command to run it under, such as prlimit.
    With `ready=False` it is not awaited, as when it should refuse to start or asks for a password.
    """

    def __init__(self, rig, config=None, args=(), port=None, prefix="", launcher=(), ready=True,
                 program=BINARY, host="127.0.0.1", folder=None, **options):
        self.folder = folder or rig.subfolder("sloprobe")
        self.config_path = self.folder / "sloprobe.yml"
        self.port = port or free_port()
        self.host = host
        self.address = f"{host}:{self.port}"
        self.url = f"http://{self.address}{prefix}"
        if config is not None:
            self.write_config(config)
        command = [*launcher, program, f"--web.listen-address={self.address}", *args]
        if prefix:
            command.append(f"--web.route-prefix={prefix}")
        self.process = rig.start(command, self.folder, **options)
        rig.callback(self._require_clean_end)
        if ready:
            self.wait_until_ready()

    def _require_clean_end(self):
        # A sanitizer's finding shows here too. Tests kill with -9, and refusals exit with 1.
        allowed = (0,) if self.process.running() else (0, 1, -9)
        code, log = self.process.stop(), self.log()
        assert code in allowed and "Sanitizer" not in log, f"exit code {code}:\n{log[-6000:]}"

    def wait_until_ready(self):
        self.process.wait_for(lambda: self.get("/readyz").status == 200, "sloprobe to be ready")

    def restart(self, ready=True):
        self.process.stop()
        self.process.start()
        if ready:
            self.wait_until_ready()

    def log(self):
        return self.process.log()

    def get(self, path, params=None, **options):
        return fetch(self.url + path, params, **options)

    def metrics(self, containing=""):
        """Parses only the lines that contain this text."""
        reply = self.get("/metrics")
        assert reply.status == 200, reply.text
        return Metrics("\n".join(line for line in reply.text.split("\n") if containing in line))

    def wait_for_metrics(self, condition, what="the metrics", timeout=60):
        """Returns the first scrape for which condition(metrics) is true."""
        def scrape():
            metrics = self.metrics()
            return metrics if condition(metrics) else None
        return self.process.wait_for(scrape, what, timeout)

    def wait_for_probes(self, target, result, count=1):
        """Waits for `count` more probes with this result, and returns that scrape."""
        def total(metrics):
            return metrics.sum("sloprobe_probes_total", target=target, result=result)
        wanted = total(self.metrics()) + count
        return self.wait_for_metrics(lambda m: total(m) >= wanted, f"{count} {result} of {target}")

    def write_config(self, config):
        write_atomically(self.config_path, as_yaml(config))

    def reload(self, config):
        self.write_config(config)
        return self.get("/-/reload", method="POST")
