"""How counters become events. Every kind of Prometheus must give the same exact counts."""

import random

import pytest

from rig.request_figures import (events_of, listed, problem_of, reading, reported, target_of,
                                 wait_until_equal, window_events)
from rig.request_oracle import burn_rate, events_in, ledger_of_series
from rig.request_past import (HOUR, MINUTE, QUIET, Past, quoted, request_slo, serve_blocks,
                              wait_until_filled)
from rig.request_proxy import PrometheusProxy, left_open
from rig.sloprobe import Sloprobe

REQUESTS = "http_requests_total"
HOSTILE = ['say "hi"', "back\\slash", "two\nlines", ".*", "a|b", '"} or vector(1) #', "Köln",
           "<b>&amp;", "/api/v1/{id}", "{{.window}}", "%s%n"]
SPELLINGS = {"plain": ("1", "1"), "dotted": ("1.0", "1.0"), "upgraded": ("1", "1.0")}


class Cases(Past):
    """One job for each rule."""

    def __init__(self):
        super().__init__()
        self.add_first_samples()
        self.add_breaks()
        self.add_latency()
        self.add_replicas()
        self.add_handlers()
        self.ledger = self.add_random()

    def stepping(self, name, steps, /, absent=(), offset=7, **labels):
        """`steps` maps ages in minutes to the value from then on. `absent` holds ages too."""
        def age(stamp):
            return -((stamp - self.end) // MINUTE)
        return self.add(name, [
            (stamp, steps[min(at for at in steps if at >= age(stamp))])
            for stamp in self.stamps(max(steps), offset=offset) if age(stamp) not in absent],
            **labels)

    def add_first_samples(self):
        """In each job, errors appear 30 minutes ago at 21, and later reach 23."""
        long_ago, just_now = self.ago(5000), self.ago(30) - 4
        for job, up, started in (("new-series", {60: 1}, {60: long_ago}),
                                 ("new-process", {30: 1}, {30: just_now}),
                                 ("new-target", {30: 1}, {30: long_ago}),
                                 ("failed-scrapes", {60: 0, 30: 1}, {30: long_ago}),
                                 ("no-evidence", None, None)):
            self.counter(REQUESTS, 60, 100, job=job, instance="old", code="200", first=9000)
            self.stepping("up", {60: 1}, job=job, instance="old")
            self.stepping(REQUESTS, {30: 21, 20: 23}, job=job, instance="it", code="500")
            if up:
                self.stepping("up", up, job=job, instance="it")
                self.stepping("process_start_time_seconds", started, job=job, instance="it")

    def add_breaks(self):
        self.stepping(REQUESTS, {60: 500, 50: 800, 40: 7, 30: 0, 20: 90}, job="resets", code="200")
        self.stepping(REQUESTS, {60: 5, 50: 9, 40: 2}, job="resets", code="500")
        self.stepping(REQUESTS, {60: 0, 49: 10, 30: 110}, job="gaps", code="200",
                      absent=[*range(47, 51), *range(21, 41)])
        self.counter(REQUESTS, 600, 1, job="returns", instance="it", code="200")
        self.stepping("up", {601: 1}, job="returns", instance="it")
        self.stepping(REQUESTS, {601: 50, 100: 53}, job="returns", instance="it", code="500",
                      absent=range(4, 500))
        self.stepping(REQUESTS, {60: 77}, job="idle", code="200")
        self.stepping(REQUESTS, {60: 5, 30: 9}, job="orphan", code="500")
        self.add(REQUESTS, [(self.ago(age), 3 * (1200 - max(age, 0)))
                            for age in range(1200, -QUIET // MINUTE, -1)], job="sharp", code="200")

    def add_latency(self):
        """Of 100 requests a minute, 90 take up to a second. The spelling may change midway."""
        for job, (before, after) in SPELLINGS.items():
            labels = {"job": job, "instance": "it"}
            self.stepping("up", {60: 1}, **labels)
            self.counter("seconds_count", 60, 100, first=7000, **labels)
            for bound, events in (("0.1", 50), ("10", 95), ("100", 99), ("+Inf", 100)):
                self.counter("seconds_bucket", 60, events, first=70 * events, le=bound, **labels)
            quick = self.counter("seconds_bucket", 60, 90, first=6300, le=before, **labels)
            if after != before:
                self.add("seconds_bucket", quick.samples[60:], le=after, **labels)
                del quick.samples[60:]

    def add_replicas(self):
        """Each misses some scrapes. In `skewed`, one stamps later what it saw earlier."""
        def count(stamp):
            return 10_000 + min(max(stamp - self.ago(55), 0), 50 * MINUTE)
        for job, label, lag in (("twice", "prometheus_replica", 0), ("skewed", "replica", 3)):
            for replica, offset, late, gap in (("a", 7, 0, 40), ("b", 9, lag, 20)):
                for code, times in (("200", 9), ("500", 1)):
                    self.add(REQUESTS, [(stamp, times * count(stamp - late))
                                        for stamp in self.stamps(60, offset=offset)
                                        if not self.ago(gap) < stamp < self.ago(gap - 10)],
                             job=job, code=code, **{label: replica})

    def add_handlers(self):
        for number, handler in enumerate(HOSTILE):
            self.service("hostile", 10, 100 + number, number, handler=handler)
        for number, (zone, method) in enumerate((("eu", "GET"), ("eu", "PUT"), ("us", "GET"))):
            for pod in "ab":
                self.service("pairs", 10, 50, number, zone=zone, method=method, pod=pod)

    def add_random(self):
        """Twenty hours of pods that come, restart and go, with jitter and gaps of all lengths."""
        chance = random.Random(19)
        outages = [(start, start + chance.randrange(60, 1500)) for start in (
            self.ago(chance.randrange(60, 1200)) for _ in range(20))]
        series = {"200": [], "500": []}
        for pod in range(6):
            stamp = self.ago(chance.randrange(600, 1200) if pod else 1200)
            last = self.ago(chance.randrange(600)) if pod else self.end + QUIET
            stamps = []
            while (stamp := stamp + chance.choice((15, 30, 45, 44.75, 60.25))) < last:
                if not any(start < stamp < end for start, end in outages):
                    stamps.append(stamp)
            for code, most in (("200", 400), ("500", 4)):
                value, samples = chance.randrange(10**9), []
                for stamp in stamps:
                    if stamp < self.end:
                        value = value * (chance.random() > 0.01) + chance.randrange(most)
                    samples.append((stamp, value))
                series[code].append(self.add(REQUESTS, samples, job="random", code=code,
                                             instance=f"pod-{pod}"))
        return ledger_of_series(series["200"], series["500"])


PLAIN = [
    *map(request_slo, ("new-series", "new-process", "new-target", "failed-scrapes", "no-evidence",
                       "resets", "gaps", "returns", "idle", "sharp", "twice", "skewed", "random")),
    {"name": "by-good", "good": REQUESTS + '{job="random",code!~"5.."}',
     "total": REQUESTS + '{job="random"}'},
    *({"name": f"{job}-{bound}", "good": f'seconds_bucket{{job="{job}",le="{bound}"}}',
       "total": f'seconds_count{{job="{job}"}}'} for job in SPELLINGS for bound in ("1", "1.0")),
    *({"name": f"only-{number}", "bad": f'{REQUESTS}{{handler={quoted(handler)},code="500"}}',
       "total": f"{REQUESTS}{{handler={quoted(handler)}}}"}
      for number, handler in enumerate(HOSTILE))]
OTHERS = [request_slo("hostile", by=["handler"]), request_slo("pairs", by=["zone", "method"]),
          request_slo("orphan", total='misspelt_total{job="orphan"}'),
          {"name": "no-such-bound", "good": 'seconds_bucket{job="plain",le="2"}',
           "total": 'seconds_count{job="plain"}'}]


@pytest.fixture(scope="module")
def past():
    return Cases()


@pytest.fixture(scope="module")
def blocks(module_rig, past):
    return past.blocks(module_rig)


@pytest.fixture(scope="module", params=["prometheus", "left-open", "few-samples", "victoria"])
def server(request, module_rig, past, blocks):
    if request.param == "victoria":
        source = past.in_victoria(module_rig)
    elif request.param == "few-samples":
        source = serve_blocks(module_rig, blocks, "--query.max-samples=2500")
    else:
        source = serve_blocks(module_rig, blocks)
    if request.param == "left-open":
        source = PrometheusProxy(module_rig, source)
        source.rewrite = left_open
    server = Sloprobe(module_rig, reading(source, *PLAIN, *OTHERS))
    wait_until_filled(server, *(slo["name"] for slo in PLAIN), "hostile/Köln", "pairs/us/GET")
    return server


def test_the_first_errors_of_a_new_series_all_count(server):
    assert window_events(server, "new-series") == (6000, 23)
    assert window_events(server, "new-process") == (6000, 23)


def test_increase_misses_them(rig, past, blocks):
    [(_, errors)] = serve_blocks(rig, blocks).query(
        f'increase({REQUESTS}{{job="new-series",code="500"}}[1h])', time=past.end)
    assert round(errors) == 2


def test_any_other_first_sample_is_a_baseline(server):
    for name in ("new-target", "failed-scrapes", "no-evidence"):
        assert window_events(server, name) == (6000, 2), name


def test_after_a_fall_the_new_value_counts(server):
    assert window_events(server, "resets") == (300 + 7 + 90, 4 + 2)


def test_a_series_that_returns_goes_on_from_its_last_value(server):
    assert window_events(server, "returns") == (600, 3)


def test_a_short_gap_is_covered_and_a_long_one_is_unknown_but_loses_no_event(server, past):
    def between(older, newer):
        row = reported(server, "gaps", past.ago(older), past.ago(newer))
        return row["good_events"], row["unknown_seconds"] / MINUTE
    wait_until_equal(lambda: between(60, 0), (110, 20))
    assert [between(50, 46), between(46, 45)] == [(0, 0), (10, 0)]
    assert [between(41, 20), between(20, 19)] == [(0, 20), (100, 0)]


def test_a_sample_on_the_minute_counts_once_in_the_minute_that_it_ends(server, past):
    assert window_events(server, "sharp") == (3600, 0)
    wait_until_equal(lambda: events_of(reported(server, "sharp", past.ago(1200), past.end)),
                     (3600, 0))


def test_without_traffic_it_is_covered_and_has_no_figures(server, past):
    target = target_of(server, "idle")
    [slo] = target["slos"]
    assert (target["state"], slo["availability"], slo["budget_remaining"]) == ("up", None, 1)
    metrics = server.metrics('target="idle"')
    assert not metrics.all("sloprobe_slo_availability_ratio")
    assert not metrics.all("sloprobe_slo_burn_rate")
    wait_until_equal(lambda: reported(server, "idle", past.ago(60), past.end)["coverage"], 1)


@pytest.mark.parametrize("name", ["orphan", "no-such-bound"])
def test_without_a_series_of_all_events_or_of_the_bucket_it_is_unknown(server, name):
    wait_until_equal(lambda: problem_of(server, name), "no_series")
    target = target_of(server, name)
    [slo] = target["slos"]
    assert (target["state"], slo["coverage"], slo["budget_remaining"]) == ("unknown", 0, 1)


@pytest.mark.parametrize("job", SPELLINGS)
def test_a_bucket_is_found_however_its_bound_is_spelt(server, job):
    assert window_events(server, f"{job}-1") == window_events(server, f"{job}-1.0") == (5400, 600)


@pytest.mark.parametrize("job", ["twice", "skewed"])
def test_replicas_fill_each_others_gaps_and_double_nothing(server, past, job):
    assert window_events(server, job) == (27_000, 3000)
    wait_until_equal(lambda: reported(server, job, past.ago(60), past.end)["coverage"], 1)


def test_label_values_stay_text(server):
    expected = {handler: (1000 + 10 * number, 10 * number)
                for number, handler in enumerate(HOSTILE)}
    assert {handler: window_events(server, f"only-{number}")
            for number, handler in enumerate(HOSTILE)} == expected
    values = [each for each in listed(server).values() if each["requests"]["name"] == "hostile"]
    assert {each["labels"]["handler"]: events_of(each["slos"][0]) for each in values} == expected
    for each in values:
        assert window_events(server, each["name"]) == expected[each["labels"]["handler"]]
        assert target_of(server, each["name"])["labels"] == each["labels"]


def test_each_pair_of_values_is_an_slo(server):
    assert {name: (target["labels"], events_of(target["slos"][0]))
            for name, target in listed(server, search="pairs").items()} == {
        "pairs/eu/GET": ({"zone": "eu", "method": "GET"}, (1000, 0)),
        "pairs/eu/PUT": ({"zone": "eu", "method": "PUT"}, (1000, 20)),
        "pairs/us/GET": ({"zone": "us", "method": "GET"}, (1000, 40))}


@pytest.mark.parametrize("name", ["random", "by-good"])
def test_any_span_of_a_rough_past_has_the_oracles_events_and_coverage(server, past, name):
    good, bad = events_in(past.ledger, 0, past.end)
    assert window_events(server, name) == (good, bad)
    wait_until_equal(lambda: events_of(reported(server, name, past.ago(1300), past.end)),
                     (good, bad))
    chance = random.Random(1)
    for _ in range(25):
        start, end = sorted(map(past.ago, chance.sample(range(1300), 2)))
        row = reported(server, name, start, end)
        unknown = sum(MINUTE for at in range(start, end, MINUTE) if at not in past.ledger)
        assert events_of(row) == events_in(past.ledger, start, end), (start, end)
        assert row["unknown_seconds"] == unknown, (start, end)


def test_the_figures_follow_from_the_events(server, past):
    good, bad = events_in(past.ledger, 0, past.end)
    metrics = server.metrics('target="random"')
    assert metrics.value("sloprobe_slo_availability_ratio") == pytest.approx(good / (good + bad))
    assert metrics.value("sloprobe_slo_error_budget_remaining_ratio") == pytest.approx(
        1 - bad / (0.01 * (good + bad)))
    assert metrics.value("sloprobe_slo_burn_rate", window="1d") == pytest.approx(
        float(burn_rate(past.ledger, past.end, 24 * HOUR // MINUTE, 99)))
    assert metrics.value("sloprobe_slo_estimated", slo="requests") == 0
    assert metrics.sum("sloprobe_slo_events_total") == 0, "the past is not counted as live"
    assert metrics.value("sloprobe_target_info", source="prometheus", url="", module="") == 1
    assert not {sample.name for sample in metrics.samples} & {
        "sloprobe_target_up", "sloprobe_probes_total", "sloprobe_slo_error_budget_seconds",
        "sloprobe_slo_time_seconds_total"}
