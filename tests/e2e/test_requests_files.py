"""Sloth, Pyrra and OpenSLO files, run against a real Prometheus."""

import pytest
import yaml

from rig.request_figures import (events_of, listed, problem_of, reading, reported, target_of,
                                 wait_until_equal, window_events)
from rig.request_past import Past, request_slo, wait_until_filled
from rig.sloprobe import Sloprobe, run_sloprobe

CART = (90 * 600, 10 * 600)
BAD = 'http_requests_total{job="cart",code=~"5.."}'
GOOD = 'http_requests_total{job="cart",code="200"}'
TOTAL = 'http_requests_total{job="cart"}'
RUNBOOK = "https://wiki.example.com/cart"


def over_window(function, selector):
    return f"sum({function}({selector}[{{{{.window}}}}]))"


COUNTED = {"events": {"error_query": over_window("rate", BAD),
                      "total_query": over_window("rate", TOTAL)}}
GAUGES = {"events": {"error_query": over_window("avg_over_time", "failures_per_second"),
                     "total_query": over_window("avg_over_time", "jobs_per_second")}}
RATIO = {"raw": {"error_ratio_query": over_window("avg_over_time", "failure_ratio")}}
PLUGIN = {"plugin": {"id": "example/availability", "options": {"job": "cart"}}}


def sloth_slo(name, sli=COUNTED, objective=99.9, **alerting):
    return {"name": name, "objective": objective, "sli": sli,
            "alerting": {"name": "CartErrors", "annotations": {"runbook": RUNBOOK}, **alerting}}


def sloth(*slos):
    return {"version": "prometheus/v1", "service": "cart", "labels": {"team": "shop"},
            "slos": list(slos)}


def resource(version, kind, name, **spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def pyrra(name, **indicator):
    return resource("pyrra.dev/v1alpha1", "ServiceLevelObjective", name, target="99.5", window="2w",
                    indicator=indicator)


def open_slo_query(selector):
    return {"metricSource": {"type": "Prometheus", "spec": {"query": f"sum({selector})"}}}


def old_open_slo_query(selector):
    return {"source": "prometheus", "queryType": "promql", "query": over_window("rate", selector)}


DOCUMENTS = [
    sloth(sloth_slo("counted"), sloth_slo("quiet", page_alert={"disable": True}),
          sloth_slo("gauges", GAUGES), sloth_slo("ratio", RATIO), sloth_slo("plugged", PLUGIN),
          sloth_slo("unrunnable", {"raw": {"error_ratio_query": (
              "avg_over_time(failure_ratio[{{.window}}]) / on () " + TOTAL)}})),
    resource("sloth.slok.dev/v1", "PrometheusServiceLevel", "levels", service="cart", slos=[{
        "name": "resource", "objective": 99, "alerting": {"name": "CartErrors"},
        "sli": {"events": {"errorQuery": over_window("rate", BAD),
                           "totalQuery": over_window("rate", TOTAL)}}}]),
    pyrra("pyrra-errors", ratio={"errors": {"metric": BAD}, "total": {"metric": TOTAL}}),
    pyrra("pyrra-latency", latency={"success": {"metric": 'seconds_bucket{le="1"}'},
                                    "total": {"metric": "seconds_count"}, "grouping": ["route"]}),
    resource("openslo/v1alpha", "SLO", "open-alpha", service="cart", budgetingMethod="Occurrences",
             timeWindows=[{"count": 7, "unit": "Day", "isRolling": True}],
             objectives=[{"target": 0.98, "ratioMetrics": {
                 "good": old_open_slo_query(GOOD), "total": old_open_slo_query(TOTAL)}}]),
    resource("openslo/v1", "SLO", "open-one", service="cart", budgetingMethod="Occurrences",
             timeWindow=[{"duration": "28d", "isRolling": True}], objectives=[{"target": 0.97}],
             indicator={"metadata": {"name": "errors"}, "spec": {"ratioMetric": {
                 "counter": True, "good": open_slo_query(GOOD), "total": open_slo_query(TOTAL)}}})]
# The objective and window of those that count the cart's requests.
EXACT = {"cart-counted": (0.999, "30d"), "cart-quiet": (0.999, "30d"),
         "cart-resource": (0.99, "30d"), "pyrra-errors": (0.995, "14d"),
         "cart-open-alpha-0": (0.98, "7d"), "open-one": (0.97, "28d")}


@pytest.fixture(scope="module")
def past():
    past = Past()
    past.service("cart", 600, 90, 10)
    past.counter("seconds_bucket", 600, 95, le="1.0", route="pay")
    past.counter("seconds_count", 600, 100, route="pay")
    for name, value in (("failures_per_second", 0.125), ("jobs_per_second", 50),
                        ("failure_ratio", 0.02)):
        past.add(name, [(stamp, value) for stamp in past.stamps(600)])
    return past


@pytest.fixture(scope="module")
def prometheus(module_rig, past):
    return past.in_prometheus(module_rig)


def with_files(rig, source, *slos):
    return reading(source, *slos, defaults={}, slo_files=[f"{rig.folder}/slos/*.yaml"])


@pytest.fixture(scope="module", params=["prometheus", "victoria"])
def server(request, module_rig, past, prometheus):
    source = prometheus if request.param == "prometheus" else past.in_victoria(module_rig)
    module_rig.write("slos/all.yaml", yaml.safe_dump_all(DOCUMENTS))
    server = Sloprobe(module_rig, with_files(module_rig, source))
    wait_until_filled(server, *EXACT, "cart-gauges", "cart-ratio", "pyrra-latency/pay")
    return server


def test_sums_of_counters_are_exact_in_every_format(server):
    for name, (objective, window) in EXACT.items():
        [slo] = target_of(server, name)["slos"]
        assert (events_of(slo), slo["estimated"]) == (CART, False), name
        assert (slo["objective"], slo["window"]) == (pytest.approx(objective), window), name
    assert window_events(server, "pyrra-latency/pay") == (95 * 600, 5 * 600)


def test_labels_runbooks_and_disabled_alerts_carry_over(rig):
    burning = Past()
    burning.add("http_requests_total", [(at, at) for at in burning.stamps(120)],
                job="cart", code="500")
    rig.write("slos/all.yaml", yaml.safe_dump(DOCUMENTS[0]))
    server = Sloprobe(rig, with_files(rig, burning.in_prometheus(rig)))
    wait_until_equal(lambda: [target_of(server, name)["slos"][0]["alert"]
                              for name in ("cart-counted", "cart-quiet")], ["page", "ticket"])
    target = target_of(server, "cart-counted")
    assert (target["labels"]["team"], target["runbook"]) == ("shop", RUNBOOK)


def test_any_other_query_is_estimated_by_the_minute(server, past):
    span = past.ago(501), past.ago(100)
    wait_until_equal(lambda: events_of(reported(server, "cart-gauges", *span)),
                     pytest.approx((401 * 60 * 49.875, 401 * 60 * 0.125)))
    ratio = reported(server, "cart-ratio", *span)
    assert (events_of(ratio), ratio["estimated"], ratio["coverage"]) == ((None, None), True, 1)
    assert ratio["availability"] == pytest.approx(0.98)
    metrics = server.metrics()
    assert [metrics.value("sloprobe_slo_estimated", target=f"cart-{name}")
            for name in ("counted", "gauges", "ratio")] == [0, 1, 1]
    assert window_events(server, "cart-ratio") == (None, None)
    assert metrics.value("sloprobe_slo_burn_rate", target="cart-ratio",
                         window="1h") == pytest.approx(20)


def test_what_cannot_run_is_named_and_leaves_the_rest_alone(server):
    assert "cart-plugged" not in listed(server) and "plugged" in server.log()
    assert server.metrics().value("sloprobe_slo_files_skipped_slos") == 1
    wait_until_equal(lambda: problem_of(server, "cart-unrunnable"), "refused")
    assert target_of(server, "cart-unrunnable")["slos"][0]["budget_remaining"] == 1


def test_the_check_counts_them_and_warns_of_each_that_it_skips(rig, prometheus):
    rig.write("slos/all.yaml", yaml.safe_dump_all(DOCUMENTS))
    rig.write("sloprobe.yml", yaml.safe_dump(with_files(rig, prometheus, request_slo("cart"))))
    done = run_sloprobe("--config.check", cwd=rig.folder)
    assert done.returncode == 0, done.stderr
    assert "Request SLOs: 11." in done.stdout
    assert "plugged" in done.stderr and "all.yaml" in done.stderr


def test_files_are_followed_and_a_bad_one_keeps_its_slos(rig, prometheus):
    def objectives():
        return {name: round(100 * target["slos"][0]["objective"], 6)
                for name, target in listed(server).items()}

    def invalid():
        return server.metrics().value("sloprobe_slo_files_invalid")

    first = rig.write("slos/first.yaml", yaml.safe_dump(sloth(sloth_slo("one"))))
    server = Sloprobe(rig, with_files(rig, prometheus))
    wait_until_filled(server, "cart-one")

    rig.write("slos/first.yaml", yaml.safe_dump(sloth(sloth_slo("one", objective=95))))
    rig.write("slos/second.yaml", yaml.safe_dump(sloth(sloth_slo("two"))))
    wait_until_equal(objectives, {"cart-one": 95, "cart-two": 99.9})
    wait_until_equal(lambda: window_events(server, "cart-two"), CART)

    broken = yaml.safe_dump(sloth(sloth_slo("one", objective=101)))
    line = broken[:broken.index("objective")].count("\n") + 1
    rig.write("slos/first.yaml", broken)
    wait_until_equal(invalid, 1)
    assert f"first.yaml:{line}" in server.log()
    assert objectives() == {"cart-one": 95, "cart-two": 99.9}
    assert window_events(server, "cart-one") == CART
    assert "slo_files" in [each["kind"] for each in target_of(server, "cart-one")["notices"]]

    first.unlink()
    wait_until_equal(lambda: (objectives(), invalid()), ({"cart-two": 99.9}, 0))


def test_a_bad_selector_is_refused_with_its_line_and_the_running_slos_stay(rig, prometheus):
    server = Sloprobe(rig, reading(prometheus, request_slo("cart")))
    wait_until_filled(server, "cart")
    broken = yaml.safe_dump(reading(prometheus, request_slo("cart", total='unclosed{job="cart"')))
    line = broken[:broken.index("unclosed")].count("\n") + 1
    reply = server.reload(broken)
    assert reply.status != 200 and f"sloprobe.yml:{line}" in reply.text
    assert window_events(server, "cart") == CART
