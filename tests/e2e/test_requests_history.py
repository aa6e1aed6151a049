"""A request SLO's ledger: how it fills, what it outlasts, and what is read from it."""

import datetime
import time

import pytest

from rig.fleet import WRITABLE, declare
from rig.request_figures import (ClockAt, events_of, reading, reported, spells_of, start_filled,
                                 target_of, wait_until_equal, window_events)
from rig.request_oracle import alert_spells, burn_rate, ledger_of_series
from rig.request_past import HOUR, MINUTE, Past, request_slo, wait_until_filled
from rig.request_proxy import PrometheusProxy
from rig.sloprobe import Sloprobe
from rig.store import DAY, rfc3339

PAGES = [(5, 60, 14.4), (30, 360, 6)]
TICKETS = [(120, 1440, 3), (360, 4320, 1)]


def incidents(age):
    """Errors by the minute: a blip, an outage that comes back twice, and one that lasts."""
    if age == 700:
        return 2
    return 400 * any(0 <= start - age < 12 for start in (600, 560, 500, 12))


@pytest.fixture(scope="module")
def past():
    past = Past()
    past.service("cart", 5 * 1440, 99, 1, step=60)
    past.service("recent", 600, 99, 1)
    past.service("other", 600, 45, 5)
    for pod in "abcd":
        past.service("month", 29 * 1440, 10, 0, step=60, pod=pod)
    good, bad = past.service("shaky", 800, 100, incidents)
    past.shaky = ledger_of_series([good], [bad])
    return past


@pytest.fixture(scope="module")
def prometheus(module_rig, past):
    return past.in_prometheus(module_rig)


def samples_read(proxy):
    return sum(each.samples for each in proxy.answered)


def test_the_past_fills_newest_first_in_bounded_requests_and_shows_its_progress(
        rig, past, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    proxy.refuse = lambda request: proxy.hang(request) if samples_read(proxy) > 150_000 else None
    server = Sloprobe(rig, reading(proxy, request_slo("month", slo={"window": "30d"})))
    metrics = server.wait_for_metrics(lambda m: samples_read(proxy) > 150_000
                                      and m.sum("sloprobe_slo_fill_ratio") > 0, "some of the past")
    assert metrics.value("sloprobe_slo_fill_ratio") < 1
    assert 0 < target_of(server, "month")["requests"]["filled"] < 1
    wait_until_equal(lambda: events_of(reported(server, "month", past.ago(10), past.end)), (400, 0))
    assert reported(server, "month", past.ago(29 * 1440), past.ago(28 * 1440))["coverage"] == 0

    proxy.release()
    wait_until_filled(server, "month")
    assert window_events(server, "month") == (29 * 1440 * 40, 0)
    assert max(each.samples for each in proxy.answered) < 200_000


def test_after_a_restart_it_reads_only_what_it_lacks(rig, past, prometheus):
    proxy, clock = PrometheusProxy(rig, prometheus), ClockAt(rig, past.ago(180) + 21)
    server = start_filled(rig, reading(proxy, request_slo("cart")), env=clock.env)
    # The day's first minute began before the window, and its last has not ended.
    assert window_events(server, "cart") == (99 * 1439, 1439)
    assert samples_read(proxy) >= 3 * 1440

    server.process.stop()
    proxy.answered.clear()
    clock.set(past.end + 21)
    server.restart()
    wait_until_filled(server, "cart")
    wait_until_equal(lambda: events_of(reported(server, "cart", past.ago(1620), past.end)),
                     (99 * 1620, 1620))
    assert window_events(server, "cart") == (99 * 1439, 1439)
    # Three series are read: for the three hours, and the 70 minutes that may have late samples.
    assert 3 * 180 <= samples_read(proxy) < 3 * (180 + 70 + 50)
    assert len(proxy.answered) <= 16


def test_it_keeps_what_prometheus_has_dropped(rig, past, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    server = start_filled(rig, reading(proxy, request_slo("recent")))
    server.process.stop()

    kept = Past(past.end)
    for labels, samples in past.series:
        if labels["job"] == "recent":
            kept.add(labels["__name__"], [each for each in samples if each[0] > past.ago(120)],
                     job="recent", code=labels["code"])
    proxy.upstream = kept.in_prometheus(rig)
    proxy.answered.clear()
    server.restart()
    wait_until_filled(server, "recent")
    server.process.wait_for(lambda: samples_read(proxy), "a read")
    newcomer = start_filled(rig, reading(proxy, request_slo("recent")))
    assert window_events(newcomer, "recent") == (99 * 119, 119)
    assert window_events(server, "recent") == (99 * 600, 600)


def test_late_samples_correct_a_minute_and_reading_it_again_changes_nothing(rig):
    past = Past()
    late = Past(past.end)
    past.service("cart", 30, 99, 1, pod="prompt")
    for labels, samples in past.service("cart", 30, 10, 5, pod="late"):
        late.add(labels["__name__"], [each for each in samples if each[0] > past.ago(4)],
                 job="cart", pod="late", code=labels["code"])
        samples[:] = [each for each in samples if each[0] <= past.ago(4)]
    victoria = past.in_victoria(rig)
    clock = ClockAt(rig, past.end + 21)
    server = start_filled(rig, reading(victoria, request_slo("cart")), env=clock.env)
    assert window_events(server, "cart") == (30 * 99 + 26 * 10, 30 + 26 * 5)

    late.add_to_victoria(victoria)
    clock.set(past.end + MINUTE + 21)
    wait_until_equal(lambda: window_events(server, "cart"), (30 * 109, 30 * 6))
    wait_until_equal(lambda: events_of(reported(server, "cart", past.ago(3), past.ago(2))),
                     (109, 6))


def test_a_changed_selector_is_counted_anew_and_a_changed_objective_is_not(rig, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    server = start_filled(rig, reading(proxy, request_slo("recent", "it")))
    assert window_events(server, "it") == (99 * 600, 600)

    assert server.reload(reading(proxy, request_slo("other", "it"))).status == 200
    wait_until_equal(lambda: window_events(server, "it"), (45 * 600, 5 * 600))

    proxy.refuse = lambda request: 503
    assert server.reload(reading(proxy, request_slo("other", "it", slo={"objective": 80}))
                         ).status == 200
    wait_until_equal(lambda: target_of(server, "it")["slos"][0]["budget_remaining"],
                     pytest.approx(0.5))

    server.process.stop()
    proxy.refuse = lambda request: None
    server.write_config(reading(proxy, request_slo("recent", "it")))
    server.restart()
    wait_until_equal(lambda: window_events(server, "it"), (99 * 600, 600))


def test_maintenance_cuts_out_whole_minutes(rig, past, prometheus):
    window = {"reason": "move", "targets": ["other"],
              "from": rfc3339(past.ago(100)), "to": rfc3339(past.ago(90))}
    server = start_filled(rig, reading(prometheus, request_slo("other"), request_slo("recent"),
                                       maintenance=[window]), args=[WRITABLE])
    assert window_events(server, "other") == (45 * 590, 5 * 590)
    assert window_events(server, "recent") == (99 * 600, 600)

    # It touches four minutes.
    assert declare(server, "late", reason="patch", targets=["other"], to=rfc3339(past.ago(47) + 10),
                   from_=rfc3339(past.ago(50) + 40)).status in (200, 201)
    wait_until_equal(lambda: window_events(server, "other"), (45 * 586, 5 * 586))
    wait_until_equal(lambda: events_of(reported(server, "other", past.ago(600), past.end)),
                     (45 * 586, 5 * 586))
    assert target_of(server, "other")["slos"][0]["excluded_seconds"] == 14 * MINUTE


def test_a_calendar_month_begins_in_its_own_zone(rig):
    earlier = datetime.datetime.fromtimestamp(time.time() - 2 * DAY, datetime.timezone.utc)
    month = int(earlier.replace(day=1, hour=0, minute=0, second=0, microsecond=0).timestamp())
    past = Past(month + 90 * MINUTE)
    past.service("cart", 600, 98, lambda age: 2 if age <= 90 else 0)
    server = start_filled(rig, reading(
        past.in_prometheus(rig), request_slo("cart", "utc", slo={"window": "month"}),
        request_slo("cart", "india", slo={"window": "month", "timezone": "Asia/Kolkata"})),
        env=ClockAt(rig, past.end + 21).env)
    assert window_events(server, "utc") == (98 * 90, 180)
    assert window_events(server, "india") == (98 * (90 + 330), 180)
    [slo] = target_of(server, "utc")["slos"]
    assert (slo["coverage"], slo["budget_remaining"]) == pytest.approx((1, -1), abs=0.015)
    # A burn rate looks back past the month's start.
    wait_until_equal(lambda: server.metrics().value(
        "sloprobe_slo_burn_rate", target="utc", window="6h"),
        pytest.approx(180 / (98 * 360 + 180) / 0.01))


def test_the_alerts_of_the_past_are_those_that_the_rules_give(rig, past, prometheus):
    ledger = {minute: row for minute, row in past.shaky.items() if minute < past.end}
    server = start_filled(rig, reading(prometheus, request_slo("shaky", slo={"window": "7d"})),
                          env=ClockAt(rig, past.end + 21).env)
    pages = alert_spells(ledger, 99, PAGES)
    assert len(pages) >= 3 and pages[-1][1] is None
    wait_until_equal(lambda: spells_of(reported(server, "shaky", past.ago(800), past.end)), pages)
    assert spells_of(reported(server, "shaky", past.ago(800), past.end), "ticket") == alert_spells(
        ledger, 99, TICKETS)

    target = target_of(server, "shaky")
    assert (target["state"], target["cause"], target["outages"]) == ("up", "requests", [])
    assert target["slos"][0]["alert"] == "page"
    metrics = server.metrics()
    assert metrics.value("sloprobe_slo_alert", severity="page") == 1
    for window, length in (("5m", 5 * MINUTE), ("1h", HOUR), ("6h", 6 * HOUR), ("3d", 3 * DAY)):
        assert metrics.value("sloprobe_slo_burn_rate", window=window) == pytest.approx(
            float(burn_rate(ledger, past.end, length // MINUTE, 99))), window
