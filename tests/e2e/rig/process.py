"""Starting, awaiting and stopping the processes of a test."""

import contextlib
import itertools
import os
import socket
import subprocess
import time
from pathlib import Path
from signal import SIGCONT, SIGSTOP, SIGTERM

REPOSITORY = Path(__file__).resolve().parents[3]

# Below the ephemeral range, in a network where nobody else listens.
_ports = itertools.count(20000)


def free_port():
    return next(_ports)


# How many times as long as usual to wait, for a build that a sanitizer slows down.
PATIENCE = int(os.environ.get("SLOPROBE_PATIENCE", "1"))


def wait_for(condition, what="the condition", timeout=60):
    """Returns the first true value of condition(). An OSError counts as "not yet"."""
    deadline = time.monotonic() + timeout * PATIENCE
    while True:
        try:
            last = condition()
            if last:
                return last
        except OSError as error:
            last = error
        assert time.monotonic() < deadline, f"gave up waiting for {what}; last saw {last!r}"
        time.sleep(0.05)


class Process:
    """A program whose stdout and stderr go to one log. It can be stopped and started again."""

    def __init__(self, command, log_path, env=None, **popen):
        self.command = [str(word) for word in command]
        self.log_path = log_path
        self._popen = {"cwd": log_path.parent, "env": {**os.environ, **(env or {})}, **popen}
        self.start()

    def start(self):
        with self.log_path.open("ab") as log:
            self._child = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self._popen)
        self.pid = self._child.pid

    def running(self):
        return self._child.poll() is None

    def log(self):
        return self.log_path.read_text(errors="replace")

    def memory(self, field="VmRSS"):
        """Bytes that are resident now, or with `VmHWM` at the peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(field + ":")[2].split()[0]) << 10

    def descriptors(self):
        return len(os.listdir(f"/proc/{self.pid}/fd"))

    def suspend(self):
        """Returns once every thread has stopped."""
        self.signal(SIGSTOP)
        os.waitid(os.P_PID, self.pid, os.WSTOPPED)

    def signal(self, number):
        self._child.send_signal(number)

    def wait(self, timeout=60):
        return self._child.wait(timeout * PATIENCE)

    def stop(self, number=SIGTERM):
        """Returns the exit code."""
        self.signal(number)
        self.signal(SIGCONT)
        try:
            return self.wait(30)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self.wait()

    def wait_for(self, condition, what, timeout=60):
        """As the free function, but gives up at once if the process ends."""
        def alive_and_true():
            assert self.running(), f"{self.command[0]} ended:\n{self.log()[-4000:]}"
            return condition()
        return wait_for(alive_and_true, what, timeout)

    def wait_for_port(self, port, host="127.0.0.1"):
        def accepts():
            socket.create_connection((host, port), timeout=5).close()
            return True
        self.wait_for(accepts, f"{self.command[0]} to listen on {port}")


class Rig(contextlib.ExitStack):
    """Owns a folder and everything started in it, and stops them in reverse order."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self._processes = []
        self._serial = itertools.count(1)

    def subfolder(self, name):
        folder = self.folder / f"{name}-{next(self._serial)}"
        folder.mkdir()
        return folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        return path

    def start(self, command, folder=None, **options):
        name = Path(command[0]).name
        process = Process(command, (folder or self.subfolder(name)) / f"{name}.log", **options)
        self._processes.append(process)
        self.callback(process.stop)
        return process

    def log_tails(self):
        return [(str(process.log_path), process.log()[-2000:]) for process in self._processes]


def write_atomically(path, content):
    """So that a process that follows the file never reads half of it."""
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.replace(path)
