"""`sloprobe gate`, which says "go ahead" only when it knows."""

import json
import time

import pytest

from rig.fleet import Fleet, name_in_shard
from rig.kubernetes import kubeconfig_for
from rig.mocks import HttpMock
from rig.process import wait_for
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import Store, csv_rows

GO, STOP, MISUSE, CANNOT_TELL = 0, 1, 2, 3
RESULTS = {GO: ("go", "Go ahead"), STOP: ("stop", "Stop"),
           CANNOT_TELL: ("cannot_tell", "Cannot tell")}
NEAR, FAR = (name_in_shard("fine", index, 2) for index in (0, 1))
# A budget of 1,000 s in 100,000.
SLO = {"objective": 99, "window": "100000s", "alerts": {"tiers": []}}
PAGES = {"tiers": [{"severity": "page", "short": "5m", "long": "1h", "factor": 1}]}


def minutes_ago(count):
    return int(time.time()) // 60 * 60 - 60 * count


def history(name, minutes=1500, down=(), gap=1):
    return csv_rows(name, minutes_ago(minutes + gap), minutes, down=down)


def wait_until_probed(*pods):
    def is_probed(pod):
        metrics = pod.metrics("sloprobe_probes_total{")
        return all(metrics.sum("sloprobe_probes_total", target=name) for name in metrics.targets())
    wait_for(lambda: all(map(is_probed, pods)), "a probe of each")


@pytest.fixture(scope="module")
def pods(module_rig, urls):
    passing, failing = urls
    targets = {
        NEAR: {"labels": {"team": "shop", "tier": "front"}}, FAR: {"labels": {"team": "shop"}},
        "spent": {"labels": {"team": "data"}}, "dented": {"labels": {"team": "data"}},
        "slow": {"slo": {"latency": "900ms"}}, "young": {},
        "down": {"url": failing, "failure_threshold": 1, "slo": {"objective": 50}},
        "paging": {"url": failing, "failure_threshold": 1000,
                   "slo": {"objective": 95, "alerts": PAGES}}}
    fleet = Fleet(module_rig, {"defaults": {"interval": "1s", "slo": SLO}, "targets": [
        {"name": name, "url": passing, **settings} for name, settings in targets.items()]})
    seed = fleet.new_store()
    seed.import_csv(history(NEAR) + history(FAR) + history("down") + history("young", 500)
                    + history("spent", down=range(500, 515))
                    + history("dented", down=range(500, 510))
                    + history("paging", down=range(1490, 1500)))
    seed.import_timed((stamp, "slow", True, 2 if 500 <= row < 515 else 0.1)
                      for row, stamp in enumerate(range(minutes_ago(1501), minutes_ago(1), 60)))
    for index in (0, 1):
        store = fleet.new_store()
        store.run("import", f"--store={seed.path}", "--shard.count=2", f"--shard.index={index}")
        fleet.start(index, 2, store)
    fleet.wait_until_settled()
    wait_until_probed(*fleet.pods)
    return fleet.pods


def gate(code, *args, **options):
    """Checks the result in both formats, and returns the JSON."""
    result, last_line = RESULTS[code]
    done = run_sloprobe("gate", *args, **options)
    assert done.returncode == code, done.stdout + done.stderr
    assert done.stdout.splitlines()[-1].startswith(last_line)
    done = run_sloprobe("gate", *args, "--format=json", **options)
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["result"]) == (code, result)
    return answer


def reasons(answer):
    return " ".join([*answer["reasons"], *(f"{each['name']} {reason}" for each in answer["targets"]
                                           for reason in each["reasons"])])


@pytest.mark.parametrize("code, args, why", [
    (GO, [NEAR, FAR], ""), (GO, ["--label=team=shop"], ""), (GO, ["dented"], ""),
    (STOP, ["down"], "is down"), (STOP, ["paging"], "is paging"),
    (STOP, ["spent"], "budget"),
    (STOP, ["slow"], "latency"), (STOP, [NEAR, "--label=team=data"], "budget"),
    (GO, ["spent", "--min-budget=10%"], ""), (STOP, ["spent", "--min-budget=10.1%"], "budget"),
    (STOP, ["dented", "--min-budget=41%"], "budget"), (GO, [FAR, "--min-budget=100%"], ""),
    (STOP, ["down", "--min-budget=0%"], "is down"),
    (CANNOT_TELL, ["young"], "under 50%"), (GO, ["young", "--min-coverage=25%"], ""),
    (CANNOT_TELL, [NEAR, "--min-coverage=95%"], "under 95%"),
    (CANNOT_TELL, [NEAR, "nobody"], "nobody"), (CANNOT_TELL, ["fine"], "fine"),
    (CANNOT_TELL, [NEAR, "--label=team=none"], "label"),
    (STOP, ["nobody", "young", "down"], "is down"),
], ids=str)
def test_every_pod_gives_the_same_answer_and_says_why(pods, code, args, why):
    for pod in pods:
        assert why in reasons(gate(code, *args, f"--server={pod.url}"))


def test_names_and_labels_add_up_and_each_target_has_its_figures(pods):
    answer = gate(STOP, "spent", "dented", "young", NEAR, "--label=team=shop",
                  env={"SLOPROBE_SERVER": pods[0].url})
    figures = [(each["name"], each["result"], round(each["budget_remaining"], 9),
                round(each["coverage"], 1)) for each in answer["targets"]]
    assert figures == sorted([(NEAR, "go", 1, 0.9), (FAR, "go", 1, 0.9), ("dented", "go", 0.4, 0.9),
                              ("spent", "stop", 0.1, 0.9), ("young", "cannot_tell", 1, 0.3)])
    assert answer["missing"] == []
    both = gate(GO, "--label=team=shop", "--label=tier=front", f"--server={pods[1].url}")
    assert [each["name"] for each in both["targets"]] == [NEAR]


@pytest.mark.parametrize("args", [
    [], [NEAR, "--min-budget=lots"], [NEAR, "--min-budget=120%"], [NEAR, "--min-coverage=-1%"],
    ["--label=team"], [NEAR, "--format=xml"], [NEAR, "--no-such-flag"]], ids=str)
def test_misuse_exits_with_2(pods, args):
    done = run_sloprobe("gate", *args, f"--server={pods[0].url}")
    assert (done.returncode, done.stdout) == (MISUSE, "") and done.stderr


def test_one_replica_is_enough_to_stop_and_a_missing_shard_is_never_go_ahead(rig, urls):
    split = name_in_shard("split", 1, 2)

    def targets(url):
        return {"targets": [{"name": name, "url": url if name == split else urls[0],
                             "labels": {"team": "shop"} if name != split else {}}
                            for name in (NEAR, FAR, split)]}
    fleet = Fleet(rig, {"defaults": {"interval": "1s", "failure_threshold": 1, "slo": SLO},
                        **targets(urls[0])})
    asked, content = fleet.start(0, 2), fleet.start(1, 2)
    troubled = fleet.start(1, 2, config=targets(urls[1]))
    fleet.wait_until_settled()
    wait_until_probed(*fleet.pods)

    def ask(code, *args, pod=asked):
        return gate(code, *args, "--min-coverage=0%", f"--server={pod.url}")
    for pod in fleet.pods:
        assert "is down" in reasons(ask(STOP, split, pod=pod))

    troubled.process.stop()
    assert ask(GO, "--label=team=shop")["missing"] == [troubled.address]
    content.process.stop()
    for args in ([FAR], [NEAR, FAR], ["--label=team=shop"]):
        assert "shard 1 of 2" in ask(CANNOT_TELL, *args)["missing"]
    asked.process.stop()
    assert asked.address in reasons(ask(CANNOT_TELL, NEAR))


def test_labels_cannot_be_judged_while_kubernetes_may_have_more_targets(rig, urls):
    api = HttpMock(rig, lambda request: 503)
    server = Sloprobe(rig, {"kubernetes": {"namespaces": ["shop"]}, "targets": [
        {"name": NEAR, "url": urls[0], "interval": "1s", "labels": {"team": "shop"}}]},
        [f"--kubeconfig={kubeconfig_for(rig, api)}"])
    wait_until_probed(server)
    args = ["--min-coverage=0%", f"--server={server.url}"]
    gate(GO, NEAR, *args)
    assert "Kubernetes" in reasons(gate(CANNOT_TELL, "--label=team=shop", *args))


@pytest.mark.parametrize("answer", [
    404, 401, 503, 200, (200, {}, "<h1>Log in</h1>"), (200, {}, "{}"),
    (200, {}, '{"targets": [], "missing": [], "complete": true}')], ids=str)
def test_a_server_that_is_no_sloprobe_cannot_tell(rig, answer):
    gate(CANNOT_TELL, NEAR, f"--server={HttpMock(rig, lambda request: answer).url}")


def test_without_a_server_it_reads_the_store_and_wants_a_recent_verdict(rig, urls):
    store = Store(rig, {"defaults": {"interval": "1s", "slo": SLO}, "targets": [
        {"name": name, "url": urls[0]} for name in ("fine", "spent")]})
    gate(CANNOT_TELL, "fine", cwd=store.folder)
    store.import_csv(history("fine", gap=10) + history("spent", down=range(500, 515), gap=10))
    assert "verdict" in reasons(gate(CANNOT_TELL, "fine", cwd=store.folder))
    gate(STOP, "spent", cwd=store.folder)

    Sloprobe(rig, folder=store.folder)
    wait_for(lambda: run_sloprobe("gate", "fine", cwd=store.folder).returncode == GO, "a verdict")
    gate(CANNOT_TELL, "nobody", cwd=store.folder)
