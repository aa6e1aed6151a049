"""The status page on SLOs that count requests."""

import re

import pytest

from rig.mocks import HttpMock
from rig.page import HOSTILE, cards, row, table, target_page
from rig.process import wait_for
from rig.request_figures import problem_of, reading, target_of
from rig.request_past import Past, request_slo, wait_until_filled
from rig.request_proxy import PrometheusProxy
from rig.sloprobe import Sloprobe

SHOP = {"service": "shop"}
VALUE = f"api/{HOSTILE}"
MARKUP = 'http_requests_total{job="<img src=x onerror=alert(1)>' + "_" * 80 + '"}'
RATIO = """\
version: prometheus/v1
service: queue
slos:
  - name: ratio
    objective: 99
    sli: {raw: {error_ratio_query: "max(avg_over_time(late_ratio[{{.window}}]))"}}
"""


@pytest.fixture(scope="module")
def prometheus(module_rig):
    past = Past()
    past.service("cart", 60, 900, lambda age: 400 if age <= 30 else 0)
    past.service("search", 60, 999, 1)
    past.service("idle", 60, 0, 0)
    past.service("api", 60, 10, 0, handler=HOSTILE)
    past.add("late_ratio", [(at, 0.0025) for at in past.stamps(60)])
    return past.in_prometheus(module_rig)


@pytest.fixture(scope="module")
def server(module_rig, prometheus):
    server = Sloprobe(module_rig, reading(
        prometheus, request_slo("cart", labels=SHOP), request_slo("search"), request_slo("idle"),
        request_slo("api", by=["handler"]),
        {"name": "mistyped", "bad": "errors_total", "total": MARKUP},
        slo_files=[str(module_rig.write("ratio.yaml", RATIO))],
        targets=[{"name": "front", "url": HttpMock(module_rig).url, "interval": "1s",
                  "labels": SHOP}]))
    wait_until_filled(server, "cart", "search", "idle", VALUE, "queue-ratio")
    wait_for(lambda: problem_of(server, "mistyped"), "the selector's problem")
    wait_for(lambda: target_of(server, "cart")["slos"][0]["alert"] == "page", "the page")
    return server


def test_a_label_puts_a_services_probes_beside_its_requests(server, browser):
    browser.open(target_page(server, "cart"))
    browser.click_link("service=shop")
    browser.wait_for_texts("li.row .name", ["cart", "front"])
    assert browser.texts("h1") == ["1 of 2 matching targets is paging"]
    assert browser.texts("li.row .scope") == ["Requests, last 1d", "Availability, last 1d"]
    assert browser.texts("li.row .achieved") == ["81.818%", "100%"]
    [trouble] = browser.texts(f"{row('cart')} .trouble")
    assert trouble.startswith("Paging on requests for ")
    assert "12,000 bad requests, or 1818.2% of the 1d budget" in trouble


def test_its_page_counts_in_requests_and_has_nothing_of_probes(server, browser):
    browser.open(target_page(server, "search"))
    assert list(cards(browser)) == ["Requests, last 1d", "What is counted", "Last 30 days"]
    assert browser.texts(".figures dd")[:3] == [
        "99.9%objective 99%", "90% left60 bad of 600 allowed", "60,000counted"]
    given = target_of(server, "search")["requests"]
    assert browser.texts(".queries code") == [given["total"], given["bad"]]
    assert 'job="search"' in given["total"]
    assert browser.texts(".strip .day.few") and not browser.texts(".strip .day.dented")
    # Midnight may fall within the hour.
    days = re.findall(r"(\d+) bad of ([\d,]+)", str(table(browser, "Last 30 days")))
    assert sum(int(bad) for bad, _ in days) == 60
    assert sum(int(total.replace(",", "")) for _, total in days) == 60000


def test_a_raw_ratio_is_estimated_and_has_no_counts(server, browser):
    browser.open(target_page(server, "queue-ratio"))
    shown = cards(browser)
    assert "all minutes weigh the same" in shown["What is counted"]
    assert browser.texts(".figures dt") == ["Achieved", "Error budget", "Coverage"]
    assert "99.75%" in shown["Requests, estimated, last 30d"]
    assert "bad of" not in str(shown)


def test_an_estimate_that_is_shown_as_one_request_is_singular(server, browser):
    browser.open(server.url)
    assert browser.evaluate("""import("./static/slo.js").then(({ costInWindow }) =>
        [1.02, 1.2].map((bad) =>
            costInWindow(bad, { slo: "requests", window: "1d", estimated: true })))
        """) == ["about 1 bad request", "about 1.2 bad requests"]


def test_no_traffic_is_told_from_no_series(server, browser):
    browser.open(server.url)
    assert browser.texts(f"{row('idle')} :is(.state, .achieved, .trouble)") == ["Up", "No requests"]
    state, achieved, trouble = browser.texts(f"{row('mistyped')} :is(.state, .achieved, .trouble)")
    assert (state, achieved) == ("Unknown", "No data")
    assert trouble.startswith("No series matches.")


def test_a_value_links_to_its_siblings(server, browser):
    browser.open(target_page(server, VALUE))
    assert f"Only the series of {HOSTILE} count" in cards(browser)["What is counted"]
    browser.click_link("All of api")
    browser.wait_for_texts("li.row .name", [VALUE])


def test_a_fill_shows_its_progress_and_a_failing_prometheus_its_error(rig, prometheus, browser):
    proxy = PrometheusProxy(rig, prometheus)
    proxy.refuse = lambda request: 503
    server = Sloprobe(rig, reading(proxy, request_slo("search")))
    wait_for(lambda: problem_of(server, "search"), "the failed read")
    browser.open(target_page(server, "search"))
    [trouble] = browser.texts(".trouble.unread")
    assert trouble.startswith("Prometheus cannot be read.") and "503" in trouble
    assert "0% of its past read" in browser.texts(".facts span")
    assert browser.texts('[data-key="What is counted"] .share') == ["0%"]


@pytest.mark.parametrize("name", [None, "cart", "idle", "mistyped", "queue-ratio", VALUE])
def test_all_stays_text_fits_a_phone_and_is_worded_for_requests(server, browser, name):
    browser.emulate(width=340)
    browser.open(target_page(server, name) if name else server.url)
    assert browser.evaluate("document.documentElement.scrollWidth") <= 340
    assert browser.texts("main img") == []
    [words] = browser.texts("#content")
    assert not re.search(r"NaN|null|undefined|Infinity|\bDown|[Oo]utage|\b[Pp]robe", words), words
