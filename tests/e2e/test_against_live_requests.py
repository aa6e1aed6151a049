"""A real server under known load is restarted and starts to fail, while real minutes pass.

The file's name makes it start early, since it waits for four whole minutes.
"""

import time

from rig.process import wait_for
from rig.request_figures import (events_of, reading, reported, spells_of, target_of,
                                 wait_until_equal, window_events)
from rig.request_oracle import alert_spells, events_in, ledger_of_log, minute_of
from rig.request_past import MINUTE, request_slo
from rig.request_server import InstrumentedServer
from rig.servers import Prometheus, VictoriaMetrics, scrape_job
from rig.sloprobe import Sloprobe
from rig.web import fetch

# More than a tenth of the requests must fail, in the last minute and in the last two.
PAGE = {"severity": "page", "short": "1m", "long": "2m", "factor": 10}
SLOS = [
    request_slo("shop", slo={"alerts": {"tiers": [PAGE]}}),
    request_slo("shop", "routes", by=["handler"]),
    {"name": "quick", "good": 'http_request_duration_seconds_bucket{job="shop",le="10"}',
     "total": 'http_request_duration_seconds_count{job="shop"}'}]


class Shop:
    """The server, both kinds of scraper, and three sloprobes: one of them is to be restarted."""

    def __init__(self, rig):
        self.app = InstrumentedServer(rig)
        jobs = [scrape_job(self.app, name="shop")]
        self.prometheus = Prometheus(rig, jobs)
        self.victoria = VictoriaMetrics(rig, jobs, ["-search.latencyOffset=30s"])  # Its default.
        self.steady, self.restarted, self.on_victoria = self.readers = [
            Sloprobe(rig, reading(source, *SLOS))
            for source in (self.prometheus, self.prometheus, self.victoria)]
        self.wait_for_scrapes()

    def wait_for_scrapes(self, up=1):
        """Until both have tried again since now, with this result."""
        mark = time.time()

        def has_scraped(source):
            rows = fetch(source.url + "/api/v1/query", {"query": "up[1m]"}).json()["data"]["result"]
            return any(at > mark and float(value) == up
                       for row in rows for at, value in row["values"])
        wait_for(lambda: has_scraped(self.prometheus) and has_scraped(self.victoria), "scrapes")

    def ledger(self, handler=None):
        return ledger_of_log([each for each in self.app.answered()
                              if handler in (None, each.handler)])

    def finish_minute(self, minute):
        """Requires the log's counts of every reader. Returns whether they then page."""
        self.wait_for_scrapes()
        assert minute_of(time.time()) == minute, "the load did not fit in its minute"
        before, after = (events_in(self.ledger(), 0, end) for end in (minute, minute + MINUTE))
        spells = alert_spells(self.ledger(), 99, [(1, 2, 10)])
        paging = bool(spells) and spells[-1][1] is None

        def state(reader):
            alert = reader.metrics("sloprobe_slo_alert{").value(
                "sloprobe_slo_alert", target="shop", severity="page")
            return window_events(reader, "shop"), alert

        for reader in self.readers:
            assert tuple(count or 0 for count in window_events(reader, "shop")) == before
        for reader in self.readers:
            wait_until_equal(lambda: state(reader), (after, paging), minute + 90 - time.time())
        return paging


def test_counts_equal_the_servers_log_and_the_page_follows_the_rules(rig):
    shop = Shop(rig)
    app = shop.app
    wait_for(lambda: 1 < time.time() % MINUTE < 45, "a minute with room for the load")
    first, second, third, fourth, end = (minute_of(time.time()) + n * MINUTE for n in range(5))

    app.send(170)
    app.send(30, 404, "search")
    assert not shop.finish_minute(first)

    # What a server has counted but not yet shown dies with it, so it is scraped first.
    app.send(60)
    shop.wait_for_scrapes()
    app.process.stop()
    shop.wait_for_scrapes(up=0)
    app.restart()
    app.send(23, 500)
    app.send(40)
    shop.restarted.restart()
    assert not shop.finish_minute(second), "7% of two minutes is under the factor"
    assert "NaN" in shop.victoria.values("http_requests_total[10m]"), "no series went stale"

    app.send(25, 500)
    shop.prometheus.process.stop()
    app.send(50)
    app.send(25, 500)
    shop.prometheus.process.start()
    shop.prometheus.wait_until_ready()
    shop.wait_for_scrapes()
    app.send(7, 503, "search")
    assert shop.finish_minute(third)
    assert target_of(shop.steady, "shop")["cause"] == "requests"

    shop.restarted.restart()
    wait_until_equal(lambda: target_of(shop.restarted, "shop")["slos"][0]["alert"], "page", 10)
    app.send(200)
    app.send(1, 500)
    assert not shop.finish_minute(fourth)

    ledger = shop.ledger()
    assert events_in(ledger, first, end) == (550, 81)
    for reader in shop.readers:
        for handler in ("cart", "search"):
            wait_until_equal(lambda: window_events(reader, f"routes/{handler}"),
                             events_in(shop.ledger(handler), first, end))
        wait_until_equal(lambda: window_events(reader, "quick"), (631, 0))
        wait_until_equal(lambda: {
            minute: events_of(reported(reader, "shop", minute, minute + MINUTE))
            for minute in ledger}, ledger)
        row = reported(reader, "shop", first, end)
        assert spells_of(row) == alert_spells(ledger, 99, [(1, 2, 10)]) == [[third, fourth]]
        assert row["coverage"] == 1
    counted = shop.steady.metrics()
    assert [counted.value("sloprobe_slo_events_total", target="shop", verdict=verdict)
            for verdict in ("good", "bad")] == [550, 81]
