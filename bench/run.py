"""Measures sloprobe beside blackbox_exporter. scripts/bench builds and starts it."""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import composites
import cpu
import fleet
import footprint
import history
import journeys
import peers
import request_slos
import throttle
import views
import volume
import workloads
from figure import HEADER, Figure
from lab import Lab, open_lab
from rig.sloprobe import BINARY

ROWS: dict[str, Callable[[Lab], Iterator[Figure]]] = {
    "saturated": cpu.saturated, "paced": cpu.paced, "hanging": footprint.hanging,
    "small": footprint.small, "loaded": fleet.loaded, "throttled": throttle.throttled,
    "scrape": fleet.scrape, "scale": fleet.scale, "year": history.year,
    "reports": history.reports, "large": history.large, "flapping": history.flapping,
    "volume": volume.volume, "page": views.page, "html": views.html_report,
    "kubernetes": workloads.kubernetes, "peers": peers.peers, "polling": peers.polling,
    "journey": journeys.journey, "composites": composites.overhead,
    "composite-past": composites.past, "requests": request_slos.running,
    "request-ledgers": request_slos.ledgers, "request-fill": request_slos.fill}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(ROWS)}; by default all")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - set(ROWS):
        parser.error(f"no row is called {min(unknown)}; choose among {', '.join(ROWS)}")
    with open_lab(Path(BINARY).parent) as lab:
        print(HEADER)
        for name in names:
            for figure in ROWS[name](lab):
                print(figure.line(), flush=True)


if __name__ == "__main__":
    main()
