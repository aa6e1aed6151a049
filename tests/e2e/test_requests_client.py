"""A Prometheus that is down, slow or unsure is unknown time. It is never a spent budget."""

import base64
import time

import pytest

from rig.request_figures import (ClockAt, events_of, listed, problem_of, reading, reported,
                                 start_filled, target_of, wait_until_equal, window_events)
from rig.request_past import MINUTE, Past, request_slo, wait_until_filled
from rig.request_proxy import JSON, PrometheusProxy
from rig.servers import Nginx
from rig.sloprobe import Sloprobe

CART = (99 * 600, 600)
NO_ROWS = '{"status":"success","data":{"resultType":"matrix","result":[]}}'


def error(status, kind, text):
    return status, JSON, f'{{"status":"error","errorType":"{kind}","error":"{text}"}}'


def refusing(answer):
    return {"refuse": lambda request: answer}


# The reason that each is given, and what to set on the proxy.
FAULTS = {
    "warnings": ("partial", {"extra": {"warnings": ["remote read failed"]}}),
    "isPartial": ("partial", {"extra": {"isPartial": True}}),
    "503": ("unavailable", refusing(error(503, "unavailable", "starting"))),
    "429": ("unavailable", refusing(429)),
    "401": ("unavailable", refusing(401)),
    "400": ("refused", refusing(error(400, "bad_data", "parse error"))),
    "only-bad-fails": ("unavailable", {
        "refuse": lambda request: 500 if "code" in request.path + request.body.decode() else None}),
    "cut-short": ("unavailable", refusing((200, JSON, NO_ROWS[:-3]))),
    "login-page": ("unavailable", refusing((200, {}, "<html>Sign in</html>")))}


@pytest.fixture(scope="module")
def past():
    past = Past()
    past.service("cart", 600, 99, 1)
    for number in range(4):
        past.service("four", 10, 10, number, handler=f"h{number}")
    for number in range(10_001):
        past.add("crowd_total", [(past.ago(1), 0), (past.end, 1)], pod=str(number))
    return past


@pytest.fixture(scope="module")
def prometheus(module_rig, past):
    return past.in_prometheus(module_rig)


def spoil(proxy, fault):
    for name, value in FAULTS[fault][1].items():
        setattr(proxy, name, value)


def mend(proxy):
    proxy.extra, proxy.refuse = {}, lambda request: None


def test_a_failed_or_partial_answer_is_unknown_and_is_asked_for_again(rig, past, prometheus):
    pairs, clock = {}, ClockAt(rig, past.end + 21)
    for fault in FAULTS:
        proxy = PrometheusProxy(rig, prometheus)
        spoil(proxy, fault)
        pairs[fault] = proxy, Sloprobe(rig, reading(proxy, request_slo("cart")), env=clock.env)
    for fault, (proxy, server) in pairs.items():
        wait_until_equal(lambda: (fault, problem_of(server, "cart")), (fault, FAULTS[fault][0]))
        target = target_of(server, "cart")
        [slo] = target["slos"]
        assert (target["state"], slo["coverage"], slo["budget_remaining"], slo["alert"]) == (
            "unknown", 0, 1, None), fault
        assert target["requests"]["problem"]["error"], fault
        assert server.metrics().value("sloprobe_prometheus_queries_total", result="failure"), fault
        mend(proxy)
    clock.set(past.end + MINUTE + 21)
    for fault, (proxy, server) in pairs.items():
        wait_until_equal(lambda: (fault, window_events(server, "cart"), problem_of(server, "cart")),
                         (fault, CART, None))
        assert len(proxy.requests) < 100, fault


def test_an_info_is_no_warning(rig, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    proxy.extra = {"infos": ["metric might not be a counter"], "warnings": [], "isPartial": False}
    assert window_events(start_filled(rig, reading(proxy, request_slo("cart"))), "cart") == CART


def test_it_asks_nothing_until_retry_after_has_passed(rig, prometheus):
    proxy, arrivals = PrometheusProxy(rig, prometheus), []

    def refuse(request):
        arrivals.append(time.monotonic())
        return (429, {"Retry-After": "6"}, "") if arrivals[-1] < arrivals[0] + 6 else None
    proxy.refuse = refuse
    names = [f"cart-{number}" for number in range(10)]
    server = start_filled(rig, reading(proxy, *(request_slo("cart", name) for name in names)))
    refused = [at for at in arrivals if at < arrivals[0] + 6]
    assert len(refused) <= 4, "only those that were already on their way"
    assert {window_events(server, name) for name in names} == {CART}


def test_a_prometheus_that_hangs_delays_no_probe_and_spends_no_budget(rig, past, prometheus):
    proxy, clock = PrometheusProxy(rig, prometheus), ClockAt(rig, past.ago(60) + 21)
    config = reading(proxy, request_slo("cart"), prometheus={"timeout": "3s"},
                     targets=[{"name": "site", "url": Nginx(rig).url, "interval": "200ms"}])
    server = start_filled(rig, config, env=clock.env)
    server.process.stop()
    proxy.refuse = proxy.hang
    clock.set(past.end + 21)
    server.restart()

    began, before = time.monotonic(), server.metrics().sum("sloprobe_probes_total")
    wait_until_equal(lambda: problem_of(server, "cart"), "unavailable")
    waited, metrics = time.monotonic() - began, server.metrics()
    assert waited > 2
    assert metrics.sum("sloprobe_probes_total", result="success") - before >= waited / 0.2 - 3
    target = target_of(server, "cart")
    [slo] = target["slos"]
    assert (target["state"], events_of(slo), slo["alert"]) == ("unknown", (99 * 540, 540), None)
    assert reported(server, "cart", past.ago(60), past.end)["coverage"] == 0

    proxy.release()
    wait_until_equal(lambda: window_events(server, "cart"), CART)
    assert target_of(server, "cart")["state"] == "up"


def test_it_stops_at_once_while_a_query_hangs(rig, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    proxy.refuse = proxy.hang
    server = Sloprobe(rig, reading(proxy, request_slo("cart")))
    server.process.wait_for(lambda: proxy.requests, "a query")
    began = time.monotonic()
    assert server.reload(reading(proxy, request_slo("cart"), request_slo("four"))).status == 200
    assert server.process.stop() == 0
    assert time.monotonic() - began < 10, "a query's timeout is 30 s"


def test_every_query_has_the_tenant_and_the_credentials_which_are_shown_nowhere(rig, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    server = start_filled(rig, reading(proxy, request_slo("cart"), prometheus={
        "http_headers": {"X-Scope-OrgID": {"values": ["shop"]}},
        "basic_auth": {"username": "reader", "password": "open sesame"}}))
    assert window_events(server, "cart") == CART
    encoded = base64.b64encode(b"reader:open sesame").decode()
    assert {(each.headers["X-Scope-OrgID"], each.headers["Authorization"])
            for each in proxy.requests} == {("shop", f"Basic {encoded}")}
    shown = server.log() + "".join(
        server.get(path).text for path in ("/config", "/metrics", "/api/v1/target?name=cart"))
    assert "sesame" not in shown and encoded not in shown


def test_past_a_limit_that_slo_alone_is_unknown_and_says_why(rig, past, prometheus):
    proxy = PrometheusProxy(rig, prometheus)
    huge = (200, JSON, NO_ROWS[:-3] + " " * (33 << 20) + NO_ROWS[-3:])
    proxy.refuse = lambda request: huge if "huge" in request.path + request.body.decode() else None
    server = Sloprobe(rig, reading(
        proxy, request_slo("cart"), request_slo("huge"),
        request_slo("four", "fits", by=["handler"], max_values=4),
        request_slo("four", "too-many", by=["handler"], max_values=3),
        {"name": "crowd", "total": "crowd_total", "bad": 'crowd_total{pod="0"}'}),
        env=ClockAt(rig, past.end + 21).env)
    for name, words in (("too-many", "max_values"), ("crowd", "series"), ("huge", "MiB")):
        wait_until_equal(lambda: (name, problem_of(server, name)), (name, "limit"))
        target = target_of(server, name)
        assert (target["state"], target["slos"][0]["budget_remaining"]) == ("unknown", 1)
        assert words in target["requests"]["problem"]["error"]
    wait_until_filled(server, "cart", "fits/h3")
    assert {name: events_of(target["slos"][0])
            for name, target in listed(server, state="up").items()} == {
        "cart": CART, **{f"fits/h{number}": (100, 10 * number) for number in range(4)}}


def test_a_sample_limit_that_no_read_fits_in_is_a_limit(rig, past):
    small = Past(past.end)
    small.service("cart", 30, 99, 1)
    for pod in range(100):
        small.service("wide", 30, 99, 1, pod=str(pod))
    server = Sloprobe(rig, reading(small.in_prometheus(rig, "--query.max-samples=150"),
                                   request_slo("wide"), request_slo("cart")))
    wait_until_equal(lambda: problem_of(server, "wide"), "limit")
    wait_until_equal(lambda: window_events(server, "cart"), (99 * 30, 30))
    assert target_of(server, "wide")["slos"][0]["coverage"] == 0
