"""sloprobe import --prometheus, from a real Prometheus with 30 days of backfilled samples."""

import base64
import random
import time

import pytest

from rig.mocks import HttpMock
from rig.request_past import make_blocks, serve_blocks
from rig.store import DAY, Store, seconds_of
from rig.web import fetch

END = int(time.time()) // DAY * DAY - DAY
START = END - 30 * DAY
SHOP = "https://shop.test/healthz"
ODD = 'odd "name" \\ café'
CONFIG = {"targets": [
    {"name": "shop", "url": SHOP, "slo": {"latency": {"threshold": "250ms", "objective": 99}}},
    {"name": "replicated", "url": "replicated.test"}]}


def series(metric, labels, samples):
    return "".join(f"{metric}{{{labels}}} {value} {at:.3f}\n" for at, value in samples)


def openmetrics():
    chance = random.Random(1)
    # Scrapes jitter, and Prometheus was down for a day.
    times = [at + chance.randrange(40) / 1000 for at in range(START + 7, END, 120)
             if not 5 * DAY <= at - START < 6 * DAY]
    results = [int(chance.random() > 0.002 and not 9000 <= i < 9040) for i in range(len(times))]
    durations = [0.3 if i % 50 == 0 else 0.1 for i in range(len(times))]

    def last_day(offset, skip=(), down=range(600, 610)):
        return [(END - DAY + offset + 60 * i, int(i not in down))
                for i in range(1440) if i not in skip]

    shop = f'job="web",instance="{SHOP}"'
    replica = 'job="web",instance="replicated.test",replica='
    return [
        series("probe_success", shop, zip(times, results)),
        series("probe_success", replica + '"a"', last_day(0, skip=range(100, 200))),
        series("probe_success", replica + '"b"', last_day(20, skip=range(900, 1100))),
        series("probe_success", r'job="web",instance="odd \"name\" \\ café"', last_day(0)),
        series("probe_success", 'job="dns",instance="two.test"', last_day(0)),
        series("probe_success", 'job="ping",instance="two.test"', last_day(0, down=())),
        series("probe_duration_seconds", shop, zip(times, durations))]


@pytest.fixture(scope="module")
def blocks(module_rig):
    return make_blocks(module_rig, openmetrics())


@pytest.fixture(scope="module")
def prometheus(module_rig, blocks):
    """It refuses any query for more than about three days of one series."""
    return serve_blocks(module_rig, blocks, "--query.max-samples=2500")


def test_gives_the_availability_of_avg_over_time(rig, blocks, prometheus):
    store = Store(rig, CONFIG)
    done = store.run("import", "--prometheus", prometheus.url, '--selector={job="web"}')
    assert "Reading 2 of 2" in done.stderr
    assert ODD in done.stdout.split("NOT IMPORTED")[1]

    unlimited = serve_blocks(rig, blocks)

    def ask(expression):
        return unlimited.query(expression % {"it": f'{{instance="{SHOP}"}}'}, time=END)[0][1]

    slos = store.report(START, END)
    slo = slos["shop", "availability"]
    average = ask("avg_over_time(probe_success%(it)s[30d])")
    assert slo["availability"] == pytest.approx(average, rel=1e-12)
    assert 0.99 < slo["availability"] < 0.999 and slo["unknown_seconds"] == DAY
    quick = "probe_success%(it)s * (probe_duration_seconds%(it)s <= bool 0.25)"
    assert slos["shop", "latency"]["availability"] == pytest.approx(
        ask(f"avg_over_time(({quick})[30d:2m])"), abs=2e-4)

    # Each replica fills the other's gap, but for less than a minute where their grids meet.
    assert seconds_of(store.availability("replicated", END - DAY, END)) == (DAY - 660, 600, 0, 60)

    before = store.files()
    again = store.run("import", "--prometheus", prometheus.url, '--selector=replica!=""')
    assert "Added nothing" in again.stdout and store.files() == before


def test_different_probes_of_one_instance_are_not_merged(rig, prometheus):
    store = Store(rig)
    command = ("import", "--prometheus", prometheus.url, f"--from={END - DAY}")
    done = store.run(*command, code=1)
    assert 'job="dns" and job="ping" disagree' in done.stderr and "--selector" in done.stderr
    assert not store.path.exists()

    store.run(*command, '--selector={job!="ping"}')
    assert store.availability(ODD, START, END)["bad_seconds"] == 600
    store.run(*command, '--selector={instance="two.test"}', "--label=job")
    assert store.availability("ping", START, END)["availability"] == 1


def test_sends_credentials_and_survives_a_failure_midway(rig, prometheus):
    allowed = {"Bearer token-1", "Basic " + base64.b64encode(b"ann:pass word").decode()}
    broken = "replicated"

    def guard(request):
        if request.headers["Authorization"] not in allowed:
            return 401
        if broken in request.path:
            return 503
        reply = fetch(prometheus.url + request.path.removeprefix("/prefix"))
        return reply.status, {}, reply.body

    proxy = HttpMock(rig, guard)
    store = Store(rig, CONFIG)
    command = ("import", f"--prometheus={proxy.url}/prefix/", f"--from={END - DAY}")
    bearer = ("--prometheus.bearer-token-file", rig.write("token", "token-1\n"))
    assert "HTTP 401: give credentials" in store.run(*command, code=1).stderr
    assert "HTTP 503" in store.run(*command, *bearer, code=1).stderr
    assert sum(broken in request.path for request in proxy.requests) == 3
    assert not store.path.exists()

    broken = "nothing"
    store.run(*command, "--prometheus.username=ann", "--prometheus.header=X-Scope-OrgID: shop",
              "--prometheus.password-file", rig.write("password", "pass word\n"))
    assert proxy.requests[-1].headers["X-Scope-OrgID"] == "shop"
    assert store.availability("shop", START, END)["good_seconds"] > 0


def test_mistakes_are_named(rig, prometheus):
    store = Store(rig)
    for args, text in [([prometheus.url, '--selector={job="none"}'], "it has no probe_success"),
                       ([prometheus.url, "--selector={job=web}"], "parse error"),
                       ([prometheus.url + "/graph"], "give the server's base URL"),
                       (["http://ann:hunter2@127.0.0.1:1"], "connect")]:
        error = store.run("import", "--prometheus", *args, code=1).stderr
        assert text in error and "hunter2" not in error
