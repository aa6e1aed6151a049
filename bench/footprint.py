"""Resident memory, with few targets and with many probes hanging."""

import contextlib
import socket
import time
from collections.abc import Iterator
from typing import Any

from cpu import start_both
from figure import Figure
from lab import MIB, Lab, probe_request, require
from rig.process import wait_for
from rig.sloprobe import Sloprobe

HANGING = 2000


def memory_while_hanging(lab: Lab, server: Any) -> int:
    wait_for(lambda: lab.silent.held() == 0, "earlier probes to end")
    with contextlib.ExitStack() as callers:
        for _ in range(HANGING):
            caller = callers.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            caller.sendall(probe_request(lab.silent.url, "http_2xx"))
        wait_for(lambda: lab.silent.held() == HANGING, "every probe to connect")
        time.sleep(1)
        resident: int = server.process.memory()
    return resident


def hanging(lab: Lab) -> Iterator[Figure]:
    with lab.scope() as rig:
        ours, theirs = (memory_while_hanging(lab, server) for server in start_both(lab, rig))
    yield Figure(f"Memory with {HANGING:,} HTTP probes hanging",
                 f"{ours / MIB:.0f} MiB; blackbox_exporter {theirs / MIB:.0f} MiB, "
                 f"{theirs / ours:.1f} times as much", "a third", ours * 3 <= theirs)


def small(lab: Lab) -> Iterator[Figure]:
    targets = [f"{lab.site.https if index < 5 else lab.site.http}/{index}" for index in range(25)]
    with lab.scope() as rig:
        server = Sloprobe(rig, {"defaults": {"interval": "1s"}, "targets": targets},
                          env={"SSL_CERT_FILE": str(lab.site.roots)})
        for _ in range(8):
            time.sleep(1)
            metrics = server.metrics()
        require(metrics.sum("sloprobe_target_up") == len(targets), "some targets are not up")
        resident = server.process.memory()
    yield Figure("Memory for 25 targets, 5 of them HTTPS", f"{resident / MIB:.1f} MiB",
                 "under 25 MiB", resident < 25 * MIB)
