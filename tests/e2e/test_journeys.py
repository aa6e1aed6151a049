"""Journeys on a schedule, through /probe and in `check`."""

import re
import threading
import time
import uuid

import pytest

from rig.certificates import Authority
from rig.check import verdict
from rig.journey_runs import (check_journey, journey, journey_module, paths, results, run, site_of,
                              step)
from rig.mocks import TcpMock, stall
from rig.on_demand import TIMEOUT_HEADER, call, probe, probe_until_known
from rig.sloprobe import Sloprobe
from rig.tracking import Target

ELSEWHERE = {"host": "127.0.0.2"}
SHOPPING = journey(
    step("login", method="POST", capture={"token": {"json": "body.token"}}),
    step("search", "/search?q=${term}", headers={"Authorization": "Bearer ${token}"}),
    step("pay"),
    step("logout", always=True, bearer_token="${token}"),
    term="wool socks")


@pytest.fixture
def shop(rig):
    def with_token(request):
        return 200 if request.headers["Authorization"] == "Bearer t0ken" else 401
    return site_of(rig, login=(200, {}, '{"token": "t0ken"}'), search=with_token, logout=with_token)


def scheduled(url, block, **keys):
    return {"targets": [{"name": "shop", "url": url, "interval": "1s", "journey": block, **keys}]}


def test_a_schedule_counts_one_verdict_a_run_and_names_the_step_that_fails(rig, shop):
    server = Sloprobe(rig, scheduled(shop.url, SHOPPING))
    target = Target(server, "shop")
    target.wait_for_probes("success")
    assert paths(shop)[:4] == ["/login", "/search?q=wool%20socks", "/pay", "/logout"]
    assert target.by("step", "sloprobe_step_failures_total") == {
        "login": 0, "search": 0, "pay": 0, "logout": 0}
    assert min(target.by("step", "sloprobe_step_duration_seconds").values()) > 0

    shop.pages["search"] = 500
    assert target.wait_for_failure("status") == "search: status 500, expected 2xx"
    assert results(target.details()) == ["success", "failure", "skipped", "success"]
    assert set(target.by("step", "sloprobe_step_duration_seconds")) == {"login", "search", "logout"}
    metrics = server.metrics()
    assert (metrics.sum("sloprobe_step_failures_total")
            == metrics.value("sloprobe_step_failures_total", step="search")
            == metrics.value("sloprobe_probes_total", result="failure"))


def test_a_reload_keeps_the_counts_of_steps_by_name(rig):
    site = site_of(rig, pay=500)
    server = Sloprobe(rig, scheduled(site.url, journey(step("old"), step("pay"))))
    target = Target(server, "shop")
    target.wait_for_failure("status")
    site.pages["pay"] = 200
    target.wait_for_probes("success")
    failures = target.value("sloprobe_step_failures_total", step="pay")
    assert server.reload(scheduled(site.url, journey(step("pay"), step("new")))).status == 200
    assert failures > 0
    assert target.by("step", "sloprobe_step_failures_total") == {"pay": failures, "new": 0}


def test_the_latency_slo_judges_all_steps_but_the_clean_up(rig):
    def after(seconds):
        return lambda request: time.sleep(seconds) or 200
    site = site_of(rig, slow=after(0.4), slower=after(1))
    common = {"url": site.url, "interval": "2s", "slo": {"latency": "700ms"}}
    server = Sloprobe(rig, {"targets": [
        {"name": "two", "journey": journey(step("a", "/slow"), step("b", "/slow")), **common},
        {"name": "tidy", "journey": journey(step("a"), step("slower", always=True)), **common}]})

    def seconds(metrics, target, kind):
        return metrics.sum("sloprobe_slo_time_seconds_total", target=target, slo="latency",
                           verdict=kind)
    metrics = server.wait_for_metrics(
        lambda m: seconds(m, "two", "bad") and seconds(m, "tidy", "good"))
    assert seconds(metrics, "two", "good") == 0
    assert metrics.value("sloprobe_step_duration_seconds", target="tidy", step="slower") >= 1


def test_check_prints_each_step(rig, shop):
    shop.pages["search"] = 503
    done = check_journey(rig, shop.url, SHOPPING)
    assert done.returncode == 1
    lines = [" ".join(re.sub(r"in [\d.,]+ ?ms", "in T", line).split())
             for line in done.stdout.splitlines() if line]
    assert lines[1] == "status: search: status 503, expected 2xx"
    first = lines.index("step 1 OK login in T")
    assert lines[first + 1:first + 10] == [
        f"200 {shop.url}/login at 127.0.0.1",
        "captured token",
        "step 2 FAILED search in T",
        "503 /search?q= at 127.0.0.1",
        "status 503, expected 2xx",
        "step 3 SKIPPED pay",
        "an earlier step did not pass",
        "step 4 OK logout in T, clean-up",
        f"200 {shop.url}/logout at 127.0.0.1"]


def test_check_gives_each_step_as_json(rig, shop):
    checked = run(rig, shop.url, SHOPPING)
    assert [(s["name"], s["always"], s["result"], s["captured"]) for s in checked["steps"]] == [
        ("login", False, "success", ["token"]), ("search", False, "success", []),
        ("pay", False, "success", []), ("logout", True, "success", [])]
    assert checked["steps"][0]["hops"][0]["status_code"] == 200
    assert checked["duration_seconds"] == pytest.approx(
        sum(entry["duration_seconds"] for entry in checked["steps"][:3]), abs=1e-5)


def test_probe_has_series_for_the_steps_that_ran(rig, shop):
    server = Sloprobe(rig, {"modules": {"shop": journey_module(SHOPPING)}})

    def by_step(metrics, name):
        return {sample.labels["step"]: sample.value for sample in metrics.all(name)}
    assert probe(server, shop.url, "shop").verdict == "success"
    shop.pages["search"] = 500
    metrics = probe(server, shop.url, "shop")
    assert metrics.verdict == "status"
    assert by_step(metrics, "probe_step_success") == {"login": 1, "search": 0, "logout": 1}
    times = by_step(metrics, "probe_step_duration_seconds")
    assert metrics.value("probe_duration_seconds") == pytest.approx(
        times["login"] + times["search"], abs=1e-5)


def test_probe_adopts_a_journey(rig, shop):
    server = Sloprobe(rig, {"modules": {"shop": journey_module(SHOPPING)},
                            "defaults": {"interval": "1s"}})
    assert probe(server, shop.url, "shop", objective="99").verdict == "success"

    def details():
        reply = server.get("/api/v1/target", {"name": f"{shop.url}#shop"})
        return reply.status == 200 and results(reply.json()) == ["success"] * 4
    assert server.process.wait_for(details, "a scheduled run")


@pytest.mark.parametrize("route", ["step", "clean-up", "redirect", "link"])
def test_the_guards_of_probe_bind_every_step(rig, route):
    denied = site_of(rig, ELSEWHERE)
    site = site_of(rig, away=(302, {"Location": denied.url}, ""),
                   first=(200, {"Link": denied.url}, ""))
    steps = {"step": [step("second", denied.url)],
             "clean-up": [step("second", denied.url, always=True)],
             "redirect": [step("second", "/away")],
             "link": [step("second", "${link}"), step("names it", denied.url)]}[route]
    block = journey(step("first", capture={"link": {"header": "Link"}}), *steps)
    config = {"modules": {"it": journey_module(block)}}
    server = Sloprobe(rig, {**config, "on_demand": {"deny": ["127.0.0.2"]}})
    reply = call(server, site.url, "it")
    assert reply.status == 403 and reply.text.startswith("second: "), reply.text
    assert denied.connections == 0

    assert server.reload(config).status == 200
    assert probe(server, site.url, "it").verdict == "success" and denied.connections > 0


def test_the_hostname_parameter_names_only_the_target(rig):
    site, other = site_of(rig), site_of(rig, ELSEWHERE)
    block = journey(step("home"), step("other", other.url))
    server = Sloprobe(rig, {"modules": {
        "it": journey_module(block),
        "fixed": journey_module(block, http={"headers": {"Host": "own.test"}})}})
    assert probe(server, site.url, "it", hostname="shop.test").verdict == "success"
    assert site.requests[0].headers["Host"] == "shop.test"
    assert other.requests[0].headers["Host"] == other.address
    assert call(server, site.url, "fixed", hostname="shop.test").status == 400


def test_cookies_last_for_one_run_and_stay_with_their_host(rig):
    other = site_of(rig, ELSEWHERE)
    site = site_of(
        rig, login=(302, [("Set-Cookie", "session=1"), ("Location", "/home")], ""),
        home=(200, [("Set-Cookie", "theme=dark"), ("Set-Cookie", "deep=1; Path=/x")], ""),
        logout=(200, {"Set-Cookie": "session=; Max-Age=0"}, ""))
    server = Sloprobe(rig, {"modules": {"it": journey_module(journey(
        step("login"), step("cart"), step("other", other.url), step("logout"), step("after")))}})
    for _ in range(2):
        assert probe(server, site.url, "it").verdict == "success"
    assert [request.headers["Cookie"] for request in site.requests] == 2 * [
        None, "session=1", "session=1; theme=dark", "session=1; theme=dark", "theme=dark"]
    assert [request.headers["Cookie"] for request in other.requests] == [None, None]


def test_uuid_is_one_for_a_run_and_new_for_the_next(rig):
    site = site_of(rig)
    server = Sloprobe(rig, {"modules": {"it": journey_module(journey(
        step("make", "/${uuid}"), step("drop", "/${uuid}", always=True)))}})
    for _ in range(2):
        probe(server, site.url, "it")
    first, again, second, _ = (uuid.UUID(path[1:]) for path in paths(site))
    assert first == again != second and first.version == 4


def test_the_http_block_lies_under_every_step(rig):
    site = site_of(rig, teapot=418)
    block = journey(step("plain"), step("teapot", valid_status_codes=[418], basic_auth=None,
                                        bearer_token="own", headers={"X-Module": "step"}))
    server = Sloprobe(rig, {
        "modules": {"it": journey_module(block, http={"headers": {"X-Module": "module"}})},
        "defaults": {"interval": "1s", "http": {"headers": {"X-Defaults": "defaults"}}},
        "targets": [{"name": "shop", "url": site.url, "module": "it",
                     "http": {"basic_auth": {"username": "a", "password": "b"}}}]})
    Target(server, "shop").wait_for_probes("success")
    assert [[request.headers[name] for name in ("X-Module", "X-Defaults", "Authorization")]
            for request in site.requests[:2]] == [
        ["module", "defaults", "Basic YTpi"], ["step", "defaults", "Bearer own"]]


def test_a_url_is_relative_to_the_target_as_a_link_is(rig):
    site = site_of(rig)
    steps = [{"name": "same"}, step("near", "cart"), step("root", "/cart"), step("query", "?a=1")]
    assert verdict(run(rig, f"{site.url}/shop/", journey(*steps))) == "success"
    assert paths(site) == ["/shop/", "/shop/cart", "/cart", "/shop/?a=1"]


def test_each_endpoint_gets_a_whole_run(rig, system_file):
    sound = site_of(rig)
    broken = site_of(rig, {**ELSEWHERE, "port": sound.port}, pay=500)
    system_file("hosts", "127.0.0.1 shop.test\n127.0.0.2 shop.test\n")
    checked = run(rig, f"http://shop.test:{sound.port}", journey(step("cart"), step("pay")),
                  endpoints="all")
    assert verdict(checked) == "status" and results(checked) == ["success", "failure"]
    assert paths(sound) == paths(broken) == ["/cart", "/pay"]


def test_the_certificate_that_expires_first_is_the_run_s(rig):
    ca = Authority(rig)
    late, soon = (site_of(rig, {"tls": ca.issue("localhost", "127.0.0.1", days=days)
                                .server_context()}) for days in (30, 3))
    server = Sloprobe(rig, {"modules": {"it": journey_module(
        journey(step("a"), step("b", soon.url), step("c")),
        http={"tls_config": {"ca_file": str(ca.path)}})}})
    expiry = probe(server, late.url, "it").value("probe_ssl_earliest_cert_expiry")
    assert round((expiry - time.time()) / 86400) == 3


def test_clean_up_is_skipped_without_its_variable(rig, shop):
    shop.pages["login"] = (200, {}, "{}")
    checked = run(rig, shop.url, SHOPPING)
    assert checked["error"] == "login: cannot capture token: no such key: token"
    assert results(checked) == ["failure", "skipped", "skipped", "skipped"]
    assert checked["steps"][3]["error"] == "token is not set" and paths(shop) == ["/login"]


def test_a_failed_clean_up_fails_the_run_but_hides_no_earlier_failure(rig):
    site = site_of(rig, drop=500)
    block = journey(step("make"), step("drop", always=True), step("logout", always=True))
    checked = run(rig, site.url, block)
    assert checked["error"].startswith("drop: ")
    assert results(checked) == ["success", "failure", "success"]
    site.pages["make"] = 409
    assert run(rig, site.url, block)["error"].startswith("make: ")


def test_the_steps_share_the_timeout_and_clean_up_has_its_own(rig):
    released = threading.Event()
    rig.callback(released.set)
    site = site_of(rig, slow=lambda request: time.sleep(0.3) or 200,
                   hang=lambda request: released.wait() and 200)
    checked = run(rig, site.url, journey(
        step("slow"), step("hang"), step("stuck", "/hang", always=True),
        step("logout", always=True)), timeout="1s")
    assert verdict(checked) == "timeout"
    assert results(checked) == ["success", "failure", "failure", "success"]
    left = re.fullmatch(r"hang: timed out after (\d+)ms .*; earlier steps took the rest of 1s",
                        checked["error"])
    assert left and int(left[1]) <= 700, checked["error"]
    assert checked["steps"][2]["error"].startswith("timed out after 1s ")


def test_clean_up_has_five_seconds_at_most_and_at_least_a_fifth_of_a_scrape(rig):
    silent = f"http://{TcpMock(rig, stall).address}"
    site = site_of(rig)
    server = Sloprobe(rig, {"modules": {"it": journey_module(
        journey(step("make"), step("drop", silent, always=True)), timeout="1m")}})
    # Less the offset, this leaves 3 s.
    scrape = {TIMEOUT_HEADER: "3.5"}
    assert probe_until_known(server, site.url, "it", scrape).value("probe_timeout_seconds") == 2.4
    after_a_quick_step = call(server, site.url, "it", scrape, debug="true").text
    assert re.search(r"drop: timed out after (2\.4s|2s400ms|[12]s|[12]\.\d+s)", after_a_quick_step)
    assert "drop: timed out after 600ms" in call(server, silent, "it", scrape, debug="true").text
    assert "drop: timed out after 5s" in call(server, site.url, "it", debug="true").text
