"""Measures a server that starts on a large store: time to ready, memory, and the cost of writing.

It writes the store itself, following docs/storage.md, since probing for 30 days would take 30 days.
The targets point at a closed port on loopback. Run it with `unshare -rn python3 bench/store.py`.
"""

import argparse
import contextlib
import json
import random
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
import zlib
from pathlib import Path

ADDRESS = "127.0.0.1:9115"
INTERVAL_MS = 10_000
DAY_MS = 86_400_000
GOOD, BAD, SKIP, GRID = range(4)
TIERS = ((0, 5, 60, 14_400), (0, 30, 360, 6_000), (1, 120, 1440, 3_000), (1, 360, 4320, 1_000))


def numbers(*values: int) -> bytes:
    encoded = bytearray()
    for value in values:
        while value >= 0x80:
            encoded.append(value & 0x7F | 0x80)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)


def text(content: bytes) -> bytes:
    return numbers(len(content)) + content


def default_rules() -> bytes:
    policy = numbers(999_000_000, 0, 0, 30 * DAY_MS) + text(b"UTC") + numbers(0, 3, len(TIERS))
    for severity, short_minutes, long_minutes, factor in TIERS:
        policy += numbers(severity, short_minutes * 60_000, long_minutes * 60_000, factor)
    return text(policy + numbers(3, 1, 0)) + numbers(INTERVAL_MS, 0)


def random_history(dice: random.Random, days: int, failure_rate: float) -> bytes:
    left = days * DAY_MS // INTERVAL_MS
    start = int(time.time() * 1000) - days * DAY_MS
    ledger = [4 * INTERVAL_MS + GRID, 2 * start]
    while left > 0:
        good = min(left, 1 + int(dice.expovariate(failure_rate))) if failure_rate else left
        ledger += [4 * good + GOOD, 4 + BAD] if good < left else [4 * good + GOOD]
        left -= good + 1
    seen_and_succeeded, no_rename, no_alerts, up = [1, 2 * start] * 2, [0, 0], [0] * 12, [1, 1, 0]
    change = numbers(1 + 4, *ledger, 0, *seen_and_succeeded, *no_rename, *no_alerts, *up)
    return default_rules() + text(change)


def write_store(path: Path, names: list[str], days: int, failure_rate: float) -> None:
    dice = random.Random(1)
    histories = [random_history(dice, days, failure_rate) for _ in range(50)]
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            PRAGMA auto_vacuum = FULL; PRAGMA application_id = 0x534c4f50; PRAGMA user_version = 1;
            CREATE TABLE histories (id INTEGER PRIMARY KEY, name, batch, data);
            CREATE TABLE journal (batch INTEGER PRIMARY KEY, data);
            CREATE TABLE maintenance (id INTEGER PRIMARY KEY, data);""")
        for row, name in enumerate(names, 1):
            data = histories[row % len(histories)]
            checksum = zlib.crc32(f"{row} 1 {name}".encode() + data).to_bytes(4, "little")
            database.execute("INSERT INTO histories VALUES (?, ?, 1, ?)",
                             (row, name, data + checksum))


def wait_until_ready(server: "subprocess.Popen[bytes]") -> None:
    while server.poll() is None:
        with contextlib.suppress(OSError), urllib.request.urlopen(f"http://{ADDRESS}/readyz"):
            return
        time.sleep(0.01)
    raise SystemExit(f"sloprobe ended with code {server.returncode}")


def field(path: Path, name: str) -> int:
    return next(int(line.split()[1]) for line in path.read_text().splitlines()
                if line.startswith(name))


def cpu_seconds(thread: Path) -> float:
    return int((thread / "schedstat").read_text().split()[0]) / 1e9


def measure(server: "subprocess.Popen[bytes]", seconds: int) -> None:
    started = time.monotonic()
    wait_until_ready(server)
    process = Path(f"/proc/{server.pid}")
    print(f"ready after {time.monotonic() - started:.2f} s ({cpu_seconds(process):.2f} s of CPU), "
          f"with {field(process / 'status', 'VmRSS') / 1024:.0f} MiB resident")
    if seconds == 0:
        return
    time.sleep(60)  # Until every target has gone down and paged, which changes its state.
    writer = next(thread for thread in (process / "task").iterdir()
                  if (thread / "comm").read_text() == "store\n")
    cpu, written = cpu_seconds(writer), field(writer / "io", "wchar")
    time.sleep(seconds)
    print(f"writing takes {(cpu_seconds(writer) - cpu) / seconds:.2%} of a core and "
          f"{(field(writer / 'io', 'wchar') - written) / seconds / 1000:.0f} kB/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("build/sloprobe"))
    parser.add_argument("--targets", type=int, default=10_000)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--failure-rate", type=float, default=0.001)
    parser.add_argument("--seconds", type=int, default=0, help="also watch it write for this long")
    options = parser.parse_args()

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    names = [f"target-{index}" for index in range(options.targets)]
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "data", "sloprobe.db")
        store.parent.mkdir()
        write_store(store, names, options.days, options.failure_rate)
        print(f"the store holds {store.stat().st_size / options.targets:.0f} bytes a target")
        targets = [{"name": name, "url": "http://127.0.0.1:1/"} for name in names]
        Path(folder, "sloprobe.yml").write_text(json.dumps({"targets": targets}))
        command = [options.binary.resolve(), f"--web.listen-address={ADDRESS}", "--log.level=error"]
        with subprocess.Popen(command, cwd=folder) as server:
            try:
                measure(server, options.seconds)
            finally:
                server.terminate()
        if list(store.parent.glob("*damaged*")):
            raise SystemExit("sloprobe did not accept the store, so these figures mean nothing")


if __name__ == "__main__":
    main()
