"""The CPU of a journey, beside that of as many single probes as it has steps."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from cpu import PACE, ROUND_SECONDS, medians, saturated_cost
from figure import Figure
from lab import Lab, cpu_seconds, require
from rig.process import free_port
from rig.servers import Nginx
from rig.sloprobe import Sloprobe

GOAL = 1.2
TOKEN = "0123456789abcdef0123456789abcdef"
STEPS: list[dict[str, Any]] = [
    {"name": "login", "url": "/login", "capture": {"token": {"json": "body.token"}},
     "http": {"method": "POST", "headers": {"Content-Type": "application/json"},
              "body": '{"password": "${password}"}'}},
    {"name": "search", "url": "/search?q=${term}", "capture": {"sku": {"regexp": r"sku=(\w+)"}},
     "http": {"bearer_token": "${token}"}},
    {"name": "item", "url": "/items/${sku}", "http": {"bearer_token": "${token}"}},
    {"name": "cart", "url": "/cart"},
    {"name": "logout", "url": "/logout", "always": True}]


def start_shop(rig: Any) -> str:
    """Its URL. After the login it refuses whoever lacks the session's cookie."""
    port = free_port()
    Nginx(rig, f"""server {{
        listen {port} backlog=4096;
        location = / {{ return 200 "ok\\n"; }}
        location /login {{ add_header Set-Cookie session=1; return 200 '{{"token": "{TOKEN}"}}'; }}
        location / {{ if ($cookie_session = "") {{ return 401; }} return 200 "sku=a1\\n"; }}
      }}""")
    return f"http://127.0.0.1:{port}"


def scheduled_cost(lab: Lab, modules: dict[str, Any], url: str, module: str, count: int) -> float:
    """Of one run, among `count` a second."""
    targets = [{"name": f"t{index}", "url": url, "module": module} for index in range(count)]
    with lab.scope() as rig:
        server = Sloprobe(rig, {"modules": modules, "defaults": {"interval": "1s"},
                                "targets": targets})
        time.sleep(1.5)  # Past each target's first probe.
        started, before = time.monotonic(), cpu_seconds(server)
        time.sleep(ROUND_SECONDS)
        cost = (cpu_seconds(server) - before) / (time.monotonic() - started) / count
        probes = partial(server.metrics().sum, "sloprobe_probes_total")
        require(probes(result="success") == probes() >= count * (1 + ROUND_SECONDS),
                "scheduled probes failed, or fell behind")
    return cost


def versus(how: str, run: float, single: float) -> Figure:
    singles = single * len(STEPS)
    return Figure(
        f"CPU for a journey of {len(STEPS)} steps, {how}",
        f"{run * 1e6:,.0f} µs; {len(STEPS)} single probes {singles * 1e6:,.0f} µs; "
        f"{run / singles:.2f} times as much", f"{GOAL} times", run <= GOAL * singles)


def journey(lab: Lab) -> Iterator[Figure]:
    with lab.scope() as rig:
        url = start_shop(rig)
        variables = {"term": "wool socks", "password": {"file": str(rig.write("password", "pw"))}}
        modules = {"http_2xx": {"prober": "http"},
                   "shop": {"prober": "journey",
                            "journey": {"variables": variables, "steps": STEPS}}}
        yield versus(f"on the schedule, at {PACE} requests a second", *medians(
            partial(scheduled_cost, lab, modules, url, "shop", PACE // len(STEPS)),
            partial(scheduled_cost, lab, modules, url, "http_2xx", PACE)))
        server = Sloprobe(rig, {"modules": modules})
        yield versus("through /probe, at saturation", *medians(
            *(partial(saturated_cost, server, url, module) for module in ("shop", "http_2xx"))))
