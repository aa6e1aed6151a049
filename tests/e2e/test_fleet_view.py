"""Any pod answers for the whole fleet, and says whom it could not ask."""

import csv
import itertools
import json
import shutil
import signal
import threading
import time

import pytest

from rig.certificates import Authority
from rig.fleet import Fleet, name_in_shard, shard_of
from rig.locked_fleet import LockedFleet
from rig.mocks import HttpMock, TcpMock, replies, stall
from rig.process import wait_for
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339
from rig.web import fetch

START = int(time.time()) // DAY * DAY - 2 * DAY
COUNTS = ("tracked", "total", "states", "alerts", "paging_not_down", "failing")
NEVER = 1000
TICKETS_ONLY = [{"severity": "ticket", "short": "5m", "long": "1h", "factor": 1}]
PAGES_ONLY = [{"severity": "page", "short": "5m", "long": "1h", "factor": 1}]
# Targets that keep failing, by what they then are. Five of each.
TROUBLES = {"down": {"slo": {"alerts": {"tiers": []}}},
            "down-paging": {"slo": {"alerts": {"tiers": PAGES_ONLY}}},
            "paging": {"failure_threshold": NEVER, "slo": {"alerts": {"tiers": PAGES_ONLY}}},
            "ticketed": {"failure_threshold": NEVER, "slo": {"alerts": {"tiers": TICKETS_ONLY}}},
            "failing": {"failure_threshold": NEVER, "slo": {"alerts": {"tiers": []}}}}
HEALTHY = ["shop/cart", "cart", "a-cart-too", "Zebra", "Köln", "a b&c=d",
           *(f"web-{number}" for number in range(24))]
FEW = [f"t{number}" for number in range(12)]


def estate(passing, failing):
    """A configuration and its history. Ranks are minutes apart, so no live probe changes them."""
    targets, rows, now = [], "", int(time.time()) // 60 * 60
    for number, name in enumerate(HEALTHY):
        targets.append({"name": name, "url": passing})
        rows += csv_rows(name, START, 120, down=range(10, 10 + number % 7 * 3))
    for number, (kind, settings) in enumerate(list(TROUBLES.items()) * 5):
        name = f"{kind}-{number}"
        targets.append({"name": name, "url": failing, **settings})
        rows += csv_rows(name, now - 200 * 60, 199, down=range(190 - number * 7 % 25 * 5, 199))
    targets += [{"name": f"new-{number}", "url": passing, "success_threshold": NEVER}
                for number in range(3)]
    for number, target in enumerate(targets):
        target["labels"] = {"team": ("shop", "data", "core")[number % 3]} if number % 10 else {}
    window = {"reason": "rebuild", "targets": ["web-3", "web-4", "web-5"],
              "from": rfc3339(now - 3600), "to": rfc3339(now + DAY)}
    return {"defaults": {"interval": "2s"}, "targets": targets, "maintenance": [window]}, rows


def listing(pod, **params):
    return pod.get("/api/v1/targets", {"scope": "fleet", "days": 0, **params}).json()


def names_of(page):
    return [target["name"] for target in page["targets"]]


def outline(page):
    """What two processes must agree on, though each has made its own probes."""
    return {"rows": [(target["name"], target["state"], target["labels"], target["slos"][0]["alert"])
                     for target in page["targets"]],
            "more": page["next"] is not None, **{key: page[key] for key in COUNTS}}


@pytest.fixture(scope="module")
def twins(module_rig, urls):
    """One unsharded process, and three shards with the same history. The first has two replicas."""
    config, rows = estate(*urls)
    fleet = Fleet(module_rig, config)
    for index, prefix in ((0, ""), (0, "/slo"), (1, "/other/prefix"), (2, "")):
        store = fleet.new_store()
        store.import_csv(rows, f"--shard.index={index}", "--shard.count=3")
        fleet.start(index, 3, store, prefix=prefix)
    store = Store(module_rig, config)
    store.import_csv(rows)
    whole = Sloprobe(module_rig, folder=store.folder)
    fleet.wait_until_settled()

    def is_steady(pod):
        return all(pod_metrics.sum("sloprobe_probes_total", target=name) >= 3
                   for pod_metrics in [pod.metrics("sloprobe_probes_total{")]
                   for name in pod_metrics.targets())
    wait_for(lambda: all(map(is_steady, [whole, *fleet.pods])), "three probes of each")
    return whole, fleet.pods


def test_the_counts_are_those_of_the_configuration(twins):
    for pod in twins[1]:
        reply = pod.get("/api/v1/targets", {"scope": "fleet"})
        page = reply.json()
        assert {key: page[key] for key in COUNTS} == {
            "tracked": 58, "total": 58, "alerts": {"page": 10, "ticket": 5}, "paging_not_down": 5,
            "states": {"up": 42, "down": 10, "excluded": 3, "unknown": 3}, "failing": 15}
        assert (page["missing"], page["complete"], page["notices"]) == ([], True, [])
        assert page["maintenance_writable"] is False and "Sloprobe-Missing" not in reply.headers


@pytest.mark.parametrize("params", [
    {}, {"sort": "urgent"}, {"sort": "name"}, {"limit": 1}, {"limit": 58}, {"limit": 57},
    {"search": "cart"}, {"search": "CART", "limit": 1}, {"search": "cart", "sort": "name"},
    {"search": "web-1", "sort": "urgent"}, {"search": "b&c="}, {"search": "köln"},
    {"search": "team=shop"}, {"search": "nothing has this"},
    {"label": "team=data", "limit": 5, "offset": 5}, {"label": "team="},
    {"label": ["team=shop", "team=data"]}, {"state": "down", "sort": "urgent"},
    {"state": "up", "label": "team=core", "search": "web"}, {"state": "unknown"},
    {"alert": "page"}, {"alert": "ticket"}, {"name": ["cart", "Köln", "down-0", "nobody"]},
    {"offset": 57}, {"offset": 58}, {"offset": 5000}, {"offset": 41, "limit": 3, "sort": "urgent"},
], ids=str)
def test_every_pod_lists_what_one_process_would(twins, params):
    whole, pods = twins
    expected = outline(listing(whole, scope="local", **params))
    for pod in pods:
        assert outline(listing(pod, **params)) == expected


@pytest.mark.parametrize("sort", ["worst", "urgent", "name"])
@pytest.mark.parametrize("search", ["", "cart"])
def test_pages_from_pods_in_turn_have_each_target_once(twins, sort, search):
    whole, pods = twins
    params = {"sort": sort, "search": search, "limit": 2 if search else 7}
    expected = names_of(listing(whole, **{**params, "scope": "local", "limit": 1000}))
    # `worst` moves with each failed probe, so there the first page has all that fail.
    first = 28 if sort == "worst" and not search else params["limit"]
    pages = [listing(pods[0], **{**params, "limit": first})]
    while pages[-1]["next"]:
        pages.append(listing(pods[len(pages) % len(pods)], after=pages[-1]["next"], **params))
    assert [name for page in pages for name in names_of(page)] == expected
    for number, page in enumerate(pages[1:]):
        offset = first + number * params["limit"]
        assert (page["offset"], page["total"]) == (offset, len(expected))
        by_offset = listing(pods[number % len(pods)], offset=offset, **params)
        assert names_of(by_offset) == names_of(page)


def test_a_deep_offset_gives_the_page_that_one_process_would(rig, urls):
    """Also where each shard's targets lie together. None passes a threshold, so none moves."""
    names = [f"t{number}" for number in range(6000)]
    listed = rig.write("targets.yml", "targets:\n" + "".join(
        f"- {{name: {name}, url: '{urls[0]}', labels: {{digit: d{name[-1]}}}}}\n"
        for name in names))
    files = ["--config.file=sloprobe.yml", f"--config.file={listed}"]
    fleet = Fleet(rig, {"defaults": {"interval": "1h", "success_threshold": NEVER}}, files)
    seed = Store(rig)
    seed.import_csv("".join(csv_rows(name, START, 2, 30 * shard_of(name, 3) + number % 40 + 1, [0])
                            for number, name in enumerate(names)))
    for index in (0, 1, 1, 2):
        store = fleet.new_store()
        shutil.copytree(seed.path, store.path)
        fleet.start(index, 3, store)
    whole = Sloprobe(rig, {"defaults": fleet.config["defaults"]}, files, folder=seed.folder)
    fleet.wait_until_settled()
    pods = itertools.cycle(fleet.pods)
    for params in ({"sort": "worst"}, {"sort": "urgent"}, {"sort": "name"}, {"search": "t1"},
                   {"label": "digit=d7"}):
        for offset in (199, 201, 590, 1107, 2000, 4321, 5995, 5999, 6000, 9999):
            ask = {**params, "offset": offset, "limit": 5}
            page, expected = listing(next(pods), **ask), listing(whole, scope="local", **ask)
            assert (outline(page), page["offset"]) == (outline(expected), expected["offset"]), ask
            assert page["next"] == expected["next"]
    last = listing(next(pods), sort="name", offset=5000, limit=1000)
    assert (names_of(last), last["next"]) == (sorted(names)[5000:], None)


def test_without_the_scope_a_pod_lists_its_own_shard(twins):
    whole, pods = twins
    names = names_of(listing(whole, scope="local", sort="name"))
    for pod, index in zip(pods, (0, 0, 1, 2)):
        own = [name for name in names if shard_of(name, 3) == index]
        assert names_of(pod.get("/api/v1/targets", {"sort": "name"}).json()) == own
        assert pod.metrics().targets() == set(own)


@pytest.mark.parametrize("name, value", [
    ("scope", "world"), ("limit", "1001"), ("after", "nonsense"), ("sort", "best")])
def test_a_bad_parameter_is_the_callers_fault_and_no_peers(twins, name, value):
    reply = twins[1][0].get("/api/v1/targets", {"scope": "fleet", name: value})
    assert (reply.status, reply.headers["Sloprobe-Error"]) == (400, name)


def test_details_and_badges_of_every_shard(twins):
    whole, pods = twins

    def past(detail):
        return (detail["name"], detail["state"], detail["labels"], detail["outages"],
                detail["first_verdict"], detail["slos"][0]["bad_seconds"],
                detail["slos"][0]["budget_remaining"])
    assert {shard_of(name, 3) for name in HEALTHY[:12]} == {0, 1, 2}
    for name in HEALTHY[:12]:
        expected = past(whole.get("/api/v1/target", {"name": name}).json())
        for pod in pods:
            detail = pod.get("/api/v1/target", {"name": name}).json()
            assert past(detail) == expected
            assert (detail["missing"], detail["complete"]) == ([], True)
    for path in ("shop/cart", "K%C3%B6ln", "a%20b&c=d", "web-0", "web-1", "web-2", "web-4"):
        expected = whole.get(f"/badge/{path}.svg", {"show": "state"})
        for pod in pods:
            badge = pod.get(f"/badge/{path}.svg", {"show": "state"})
            assert (badge.status, badge.text) == (200, expected.text)
            assert badge.headers["Content-Type"] == expected.headers["Content-Type"]


def test_an_unknown_name_is_404_and_so_is_another_shards_in_the_local_scope(twins):
    pod = twins[1][0]
    elsewhere = next(name for name in HEALTHY[6:] if shard_of(name, 3) == 2)
    for name, scope in (("nobody", {}), (elsewhere, {"scope": "local"})):
        assert pod.get("/api/v1/target", {"name": name, **scope}).status == 404
        assert pod.get(f"/badge/{name}.svg", scope).status == 404
    assert pod.get("/api/v1/report", {"scope": "fleet", "target": "nobody"}).status == 404


@pytest.mark.parametrize("params", [
    {}, {"label": "team=shop"}, {"target": ["cart", "web-1", "Köln"]}, {"group_by": "team"},
    {"search": "web-1"}, {"state": "down"}, {"timezone": "Asia/Tokyo"}], ids=str)
def test_every_pod_reports_what_one_process_would(twins, params):
    whole, pods = twins
    span = {"from": START, "to": int(time.time()) - 1800}
    expected = whole.get("/api/v1/report", {**span, **params}).json()
    for pod in pods:
        report = pod.get("/api/v1/report", {**span, **params, "scope": "fleet"}).json()
        assert (report["slos"], report["groups"]) == (expected["slos"], expected["groups"])
        assert (report["missing"], report["complete"], report["quorum"]) == ([], True, "any")


def test_the_fleet_lists_its_pods(twins):
    pods = twins[1]
    state = pods[2].get("/api/v1/fleet").json()
    tracked = [len(pod.metrics().targets()) for pod in pods]
    assert {each["address"]: (each["shard"], each["shards"], each["retiring"], each["targets"])
            for each in state["pods"]} == {
        pods[0].address: (0, 3, False, tracked[0]), pods[1].address: (0, 3, False, tracked[1]),
        None: (1, 3, False, tracked[2]), pods[3].address: (2, 3, False, tracked[3])}
    assert (state["missing"], state["complete"], state["errors"]) == ([], True, {})
    metrics = wait_for_roll_call(pods[2], answering=3, missing=0)
    assert metrics.value("sloprobe_fleet_complete") == 1
    assert twins[0].metrics().value("sloprobe_fleet_complete") is None


def few_targets(urls, names=FEW):
    return {"defaults": {"interval": "1s"},
            "targets": [{"name": name, "url": urls[0]} for name in names]}


def wait_for_roll_call(pod, **peers):
    """The API calls the roll for each answer, but the metrics are of the last periodic call."""
    return pod.wait_for_metrics(lambda metrics: all(
        metrics.value("sloprobe_peers", state=state) == count for state, count in peers.items()))


def wait_for_missing(pod, *missing):
    """Returns the first list of the fleet that misses just these."""
    def page_if_so():
        page = listing(pod, sort="name")
        return page if sorted(page["missing"]) == sorted(missing) else None
    return wait_for(page_if_so, f"{missing} to be missing")


def assert_lists_once(pod, names):
    page = listing(pod, sort="name")
    assert names_of(page) == sorted(names)
    assert page["tracked"] == page["total"] == sum(page["states"].values()) == len(names)
    for offset, name in enumerate(sorted(names)):
        assert names_of(listing(pod, sort="name", offset=offset, limit=1)) == [name]
        assert pod.get("/api/v1/target", {"name": name}).json()["name"] == name
    for sort in ("worst", "urgent"):
        assert sorted(names_of(listing(pod, sort=sort))) == sorted(names)
    report = pod.get("/api/v1/report", {"scope": "fleet", "from": "1h"}).json()
    assert sorted(slo["target"] for slo in report["slos"]) == sorted(names)


def test_a_target_counts_once_whichever_pods_have_it(rig, urls):
    """As in a rollout: two shard counts, and a replica that has a newer list of targets."""
    fleet = Fleet(rig, few_targets(urls))
    added = [name_in_shard("added", 0, 2), name_in_shard("further", 0, 2)]
    dropped = next(name for name in FEW if shard_of(name, 2) == shard_of(name, 3) == 0)
    newer = few_targets(urls, [name for name in FEW + added if name != dropped])
    for index, count in ((0, 2), (1, 2), (1, 3), (2, 3)):
        fleet.start(index, count)
    fleet.start(0, 2, config=newer)
    fleet.wait_until_settled()
    for pod in fleet.pods:
        assert_lists_once(pod, FEW + added)


def test_replicas_that_disagree_about_a_target_list_it_once_on_every_page(rig, urls):
    fleet = Fleet(rig, {"defaults": {"interval": "1s", "failure_threshold": 1}})
    for side in (0, 1):
        fleet.start(config={"targets": [{"name": name, "url": urls[(number + side) % 2]}
                                        for number, name in enumerate(FEW)]})
    for pod in fleet.pods:
        wait_for(lambda: listing(pod, scope="local")["states"]["unknown"] == 0, "verdicts")
    fleet.wait_until_settled()
    for pod in fleet.pods:
        pages = [listing(pod, sort="urgent", limit=5)]
        while pages[-1]["next"]:
            pages.append(listing(pod, sort="urgent", limit=5, after=pages[-1]["next"]))
        assert sorted(name for page in pages for name in names_of(page)) == sorted(FEW)
        for state in ("up", "down"):
            assert len(listing(pod, state=state)["targets"]) == pages[0]["states"][state]


def test_a_target_is_shown_as_the_replica_that_pages_sees_it(rig, urls):
    def targets(*failing):
        return {"targets": [{"name": name, "url": urls[name in failing]} for name in FEW]}
    fleet = Fleet(rig, {"defaults": {"interval": "1s", "slo": {"alerts": {"tiers": PAGES_ONLY}}}})
    pods = [fleet.start(config=targets(*failing)) for failing in (["t1", "t2"], ["t2", "t3"], [])]
    for pod in pods:
        wait_for(lambda: listing(pod)["alerts"]["page"] == 3, "three pages")
        page = listing(pod)
        assert (page["total"], page["states"]["down"]) == (len(FEW), 3)
        assert sorted(names_of(listing(pod, state="down"))) == ["t1", "t2", "t3"]
        for name in ("t1", "t2", "t3"):
            assert pod.get("/api/v1/target", {"name": name}).json()["state"] == "down"
            assert "down" in pod.get(f"/badge/{name}.svg", {"show": "state"}).text


def assert_marked_as_partial(pod, missing, lost_name, **scope):
    """Every kind of answer names `missing`, which has the shard that owns `lost_name`."""
    for path, params in (("targets", {"scope": "fleet"}), ("fleet", {}), ("maintenance", {}),
                         ("report", {"scope": "fleet", "from": "1h"})):
        reply = pod.get(f"/api/v1/{path}", params)
        assert (sorted(reply.json()["missing"]), reply.json()["complete"]) == (missing, False)
        assert sorted(map(str.strip, reply.headers["Sloprobe-Missing"].split(","))) == missing
    for reply in (pod.get("/api/v1/target", {"name": lost_name, **scope}),
                  pod.get(f"/badge/{lost_name}.svg", scope),
                  pod.get("/api/v1/report", {"scope": "fleet", "target": lost_name})):
        assert reply.status == 503 and reply.headers["Sloprobe-Error"], reply.text


def test_frozen_and_dead_peers_are_named_and_hold_up_nothing(rig, urls):
    fleet = Fleet(rig, few_targets(urls))
    asked, first, second = fleet.start(0, 2), fleet.start(1, 2), fleet.start(1, 2)
    fleet.wait_until_settled()
    own = sorted(name for name in FEW if shard_of(name, 2) == 0)
    lost = next(name for name in FEW if name not in own)

    first.process.suspend()
    page = listing(asked, sort="name")
    assert (names_of(page), page["missing"], page["complete"]) == (
        sorted(FEW), [first.address], True)
    assert asked.get("/api/v1/target", {"name": lost}).json()["missing"] == [first.address]

    second.process.stop(signal.SIGKILL)
    missing = sorted([first.address, second.address, "shard 1 of 2"])
    page = listing(asked, sort="name")
    assert (names_of(page), page["total"]) == (own, len(own))
    [notice] = [notice["message"] for notice in page["notices"] if notice["kind"] == "peers"]
    assert first.address in notice and second.address in notice
    assert_marked_as_partial(asked, missing, lost)
    assert asked.get("/api/v1/target", {"name": name_in_shard("nobody", 0, 2)}).status == 404
    assert asked.get("/api/v1/fleet").json()["errors"].keys() == {first.address, second.address}

    def report(form):
        return asked.get("/api/v1/report", {"scope": "fleet", "from": "1h", "format": form}).text
    for form in ("table", "markdown", "html"):
        text = report(form)
        assert "Incomplete" in text and "shard 1 of 2" in text
    rows = list(csv.DictReader(report("csv").splitlines()))
    assert len(rows) == len(own) and all("shard 1 of 2" in row["missing"] for row in rows)
    done = run_sloprobe("report", f"--server={asked.url}", "--from=1h", "--format=json")
    assert done.returncode == 1 and "shard 1 of 2" in done.stderr
    assert sorted(json.loads(done.stdout)["missing"]) == missing

    asked.wait_for_probes(own[0], "success")
    metrics = wait_for_roll_call(asked, answering=0, missing=2)
    assert metrics.targets() == set(own) and metrics.value("sloprobe_fleet_complete") == 0
    assert asked.get("/readyz").status == asked.get("/healthz").status == 200

    first.process.signal(signal.SIGCONT)
    second.restart()
    assert names_of(wait_for_missing(asked)) == sorted(FEW)


def test_peers_of_an_older_release_or_that_answer_nonsense_are_named(rig, urls):
    fleet = Fleet(rig, few_targets(urls))
    as_json = {"Content-Type": "application/json"}
    answers = [(404, {}, "404 page not found\n"), 500, (302, {"Location": "/"}, ""), 200, 204,
               (200, {"Content-Type": "text/html"}, "<h1>Welcome</h1>"), (200, {}, b"\xff\0" * 999),
               *((200, as_json, text) for text in ("{}", "[]", "null", '{"a": ', "[" * 100_000))]
    scripts = [replies(b"SSH-2.0-OpenSSH_9.2\r\n"), replies(), stall,
               replies(b"HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n{")]
    mocks = [HttpMock(rig, lambda _, answer=answer: answer, host=fleet.list_address(),
                      port=fleet.port) for answer in answers]
    mocks += [TcpMock(rig, script, host=fleet.list_address(), port=fleet.port)
              for script in scripts]
    pod = fleet.start(0, 2)
    missing = sorted([*(mock.address for mock in mocks), "shard 1 of 2"])
    own = sorted(name for name in FEW if shard_of(name, 2) == 0)
    assert names_of(wait_for_missing(pod, *missing)) == own
    assert_marked_as_partial(pod, missing, name_in_shard("lost", 1, 2))
    assert pod.wait_for_probes(own[0], "success").targets() == set(own)


def test_a_peer_that_is_there_but_spoils_its_answers_is_named_too(rig, urls):
    fleet = Fleet(rig, few_targets(urls))
    hidden = Sloprobe(rig, fleet.config, ["--shard.index=1", "--shard.count=2"])
    spoil = None

    def relay(request):
        reply = fetch(hidden.url + request.path, method=request.method, body=request.body or None)
        is_roll_call = request.path.split("?")[0] == front.requests[0].path.split("?")[0]
        if spoil and not is_roll_call:
            return spoil(reply.body)
        return reply.status, {"Content-Type": reply.headers["Content-Type"]}, reply.body
    front = HttpMock(rig, relay, host=fleet.list_address(), port=fleet.port)
    pod = fleet.start(0, 2)
    assert names_of(wait_for_missing(pod)) == sorted(FEW)
    own = sorted(name for name in FEW if shard_of(name, 2) == 0)
    lost = next(name for name in FEW if name not in own)

    for spoil in (lambda body: 500, lambda body: (200, {}, body[:len(body) // 2]),
                  lambda body: (200, {}, "{}"), lambda body: 200):
        page = listing(pod, sort="name")
        assert (names_of(page), page["total"], page["complete"]) == (own, len(own), False)
        assert sorted(page["missing"]) == [front.address, "shard 1 of 2"]
        report = pod.get("/api/v1/report", {"scope": "fleet", "from": "1h"}).json()
        assert (sorted(report["missing"]), report["complete"]) == (sorted(page["missing"]), False)
        assert pod.get("/api/v1/target", {"name": lost}).status == 503

    over = threading.Event()
    rig.callback(over.set)

    def spoil(body):
        over.wait()
        return 500
    page = listing(pod, sort="name")
    assert (names_of(page), sorted(page["missing"])) == (own, [front.address, "shard 1 of 2"])


def test_peers_come_by_reload_and_a_shard_that_dns_lacks_is_missing(rig, urls):
    fleet = Fleet(rig, few_targets(urls))
    alone = few_targets(urls)
    pod = Sloprobe(rig, alone, ["--shard.index=0", "--shard.count=3"], host=fleet.list_address(),
                   port=fleet.port)
    fleet.start(1, 3)
    lost = name_in_shard("lost", 1, 3)
    assert pod.get("/api/v1/target", {"name": lost}).status == 404
    assert_marked_as_partial(pod, ["shard 1 of 3", "shard 2 of 3"], lost, scope="fleet")

    assert pod.reload(fleet.config).status == 200
    page = wait_for_missing(pod, "shard 2 of 3")
    assert names_of(page) == sorted(name for name in FEW if shard_of(name, 3) < 2)
    assert not page["complete"]

    last = fleet.start(2, 3)
    assert names_of(wait_for_missing(pod)) == sorted(FEW)
    fleet.unlist_address(last.host)
    wait_for_missing(pod, "shard 2 of 3")

    nowhere = f"nowhere.test:{fleet.port}"
    addresses = [*fleet.config["peers"]["addresses"], nowhere, last.address]
    assert pod.reload({**alone, "peers": {"addresses": addresses}}).status == 200
    assert names_of(wait_for_missing(pod, nowhere)) == sorted(FEW)

    assert pod.reload(alone).status == 200
    wait_for_missing(pod, "shard 1 of 3", "shard 2 of 3")


def test_peers_use_tls_and_a_password_and_wrong_ones_are_named(rig, urls):
    fleet = LockedFleet(rig, few_targets(urls))
    pod, other = fleet.start_all(2)
    assert_lists_once(pod, FEW)
    assert pod.get("/api/v1/fleet", login=None).status == 401

    def complaint_with(**changed):
        assert pod.reload(fleet.config | {"peers": fleet.config["peers"] | changed}).status == 200
        wait_for(lambda: other.address in listing(pod)["missing"], "the peer to refuse")
        state = pod.get("/api/v1/fleet").json()
        assert "shard 1 of 2" in state["missing"] and not state["complete"]
        assert listing(other)["missing"] == []
        assert pod.reload(fleet.config).status == 200
        wait_for_missing(pod)
        return state["errors"][other.address]

    complaint = complaint_with(basic_auth={"username": "peer", "password": "not-the-secret"})
    assert "password" in complaint and "not-the-secret" not in complaint + pod.log()
    stranger = {"ca_file": str(Authority(rig, "Stranger").path)}
    other_name = {"ca_file": str(fleet.authority.path), "server_name": "other.test"}
    for tls_config in (stranger, other_name):
        assert "certificate" in complaint_with(tls_config=tls_config)
