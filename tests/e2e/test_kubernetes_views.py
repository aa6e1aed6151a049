"""What the status page, the dashboards and the rules make of workloads in a real cluster."""

import time
import types
from urllib.parse import urlencode

import pytest

from rig.chart import ChartPod, deploy
from rig.dashboards import Viewer
from rig.election import Election
from rig.kubelet import RunningCluster
from rig.pod import serve_every_port
from rig.process import REPOSITORY, wait_for
from rig.servers import Prometheus
from rig.store import rfc3339
from rig.workloads import NOWHERE, container, put_workload

HOSTILE = "<img src=x onerror=alert(1)>"


def put_controller(rig, namespace, name):
    """Two pods that elect a leader. Returns the election."""
    election = Election(rig, namespace, f"{name}-leader")

    def program(pod, spec):
        serve_every_port(pod, spec)
        election.join(pod)

    namespace.cluster.kubelet.programs[name] = program
    put_workload(namespace, name, container(image=f"{name}:1"), replicas=2).settle()
    election.wait_for_leader()
    return election


def described(server, name):
    reply = server.get("/api/v1/target", {"name": f"ops/deployment/{name}"})
    return reply.json() if reply.status == 200 else {}


def wait_for_state(server, name, state):
    wait_for(lambda: described(server, name).get("state") == state, f"{name} to be {state}")


@pytest.fixture(scope="module")
def scene(module_rig):
    """The chart with `auto`, in a namespace that has a workload in each condition."""
    rig, cluster = module_rig, RunningCluster(module_rig)
    ops, home = cluster.namespace("ops"), cluster.namespace("monitoring")
    deploy(rig, home, "install", {"auto": {"namespaces": ["ops"]}, "replicas": 0,
                                  "config": {"defaults": {"interval": "1s"}}})
    led, leaderless = (put_controller(rig, ops, name) for name in ("led", "leaderless"))
    workloads = {name: put_workload(ops, name, replicas=replicas) for name, replicas in {
        "crashed": 5, "idle": 1, "misspelt": 1, "patched": 1, "deleted": 1}.items()}
    for workload in workloads.values():
        workload.settle()
    put_workload(ops, "starting", container(image="app:slow"))
    put_workload(ops, "unscheduled", pod={"nodeSelector": NOWHERE})
    ops.put_service("refused", {"probe": "true", "objective": HOSTILE})

    server = ChartPod(rig, home)
    # `pod` is sloprobe's own under the chart's ServiceMonitor, and not in a plain job.
    prometheus = Prometheus(rig, [
        {"job_name": job, "static_configs": [{"targets": [server.address], "labels": labels}]}
        for job, labels in {"operator": {"pod": "sloprobe-shard-0-0"}, "plain": {}}.items()],
        {"rule_files": [str(REPOSITORY / "deploy/rules/sloprobe.yml")]})
    prometheus.wait_for_rows('count(sloprobe_target_up{job="plain"} == 1) == 7')
    prometheus.wait_for_rows("count(sloprobe_leader_info) == 4")

    leaderless.stuck = True
    for pod in workloads["crashed"].pods()[1:]:
        pod.crash()
    workloads["idle"].scale(0)
    workloads["misspelt"].annotate({"objectve": "99.5"})
    workloads["patched"].annotate({"maintenance-until": rfc3339(time.time() + 3600)})
    workloads["deleted"].delete()
    for name, state in {"leaderless": "down", "unscheduled": "down", "idle": "excluded",
                        "starting": "excluded", "patched": "excluded", "deleted": None}.items():
        wait_for_state(server, name, state)
    return types.SimpleNamespace(cluster=cluster, server=server, prometheus=prometheus,
                                 leader=led.leader.name, last_leader=leaderless.leader.name)


def page_of(scene, name):
    return f"{scene.server.url}/?{urlencode({'target': f'ops/deployment/{name}'})}"


def cards(browser):
    """The text of each card below its title."""
    return {title: text.removeprefix(title)
            for title, text in zip(browser.texts(".card > h2"), browser.texts(".card:has(> h2)"))}


def test_the_list_says_who_leads_how_many_pods_pass_and_why_a_workload_is_idle(scene, browser):
    browser.open(scene.server.url)
    rows = {name.rpartition("/")[2]: text
            for name, text in zip(browser.texts(".name"), browser.texts("li.row"))}
    assert "2 of 2 pods passing" in rows["led"] and f"Led by {scene.leader}" in rows["led"]
    assert "No leader" in rows["leaderless"] and "(no_leader)" in rows["leaderless"]
    assert sorted(browser.texts(".who .short")) == ["1 of 5 pods passing", "Misconfigured"]
    assert "Misconfigured" in rows["misspelt"]
    assert "0 of 1 pod passing" in rows["unscheduled"]
    assert "Scaled to zero." in rows["idle"] and "Starting its first pods." in rows["starting"]
    assert [name for name, text in rows.items() if "maintenance" in text] == ["patched"]
    assert {name for name, text in rows.items() if "passing" not in text} == {"idle", "starting"}


def test_mistakes_come_first_and_say_whether_the_target_is_still_probed(scene, browser):
    browser.open(scene.server.url)
    assert browser.texts(".card > h2") == ["Misconfigured: 2 objects"]
    assert browser.find(".mistakes").location["y"] < browser.find(".list").location["y"]
    cells = browser.texts(".mistakes td")
    assert cells[:2] == ["ops/refused", "Not probed"] and HOSTILE in cells[2]
    assert cells[3:5] == ["ops/deployment/misspelt", "Last good settings still run"]
    assert "objectve" in cells[5] and browser.texts("main img") == []

    browser.open(page_of(scene, "misspelt"))
    [note] = browser.texts(".trouble.mistake")
    assert "Last good settings still run" in note and "objectve" in note
    browser.open(page_of(scene, "led"))
    assert browser.texts(".trouble") == []


def test_a_mistake_concerns_the_targets_of_its_own_object_only(scene, browser):
    browser.open(scene.server.url)
    assert browser.evaluate("""import("./static/parts.js").then(({ concerns }) =>
        ["a/ingress/web", "a/ingress/we", "a/ingress", "a/ingress/web/shop.test"]
            .filter((name) => concerns({ name }, { name: "a/ingress/web/shop.test/cart" })))
        """) == ["a/ingress/web"]


def test_a_workloads_page_has_its_leader_and_no_link_to_its_url(scene, browser):
    browser.open(page_of(scene, "led"))
    assert cards(browser)["Leader"].startswith(f"{scene.leader} has held the Lease ops/led-leader")
    assert browser.find(".prose time").get_attribute("datetime") == described(
        scene.server, "led")["leader"]["since"]
    assert browser.texts("td div:has(.tag)") == [f"{scene.leader} leader"]
    assert browser.texts(".facts a") == []

    browser.open(page_of(scene, "leaderless"))
    assert cards(browser)["Leader"].startswith(
        f"Nobody renews the Lease ops/leaderless-leader. Its last holder was {scene.last_leader}")
    assert "no_leader" in cards(browser)["Outages"]
    assert browser.texts("td div:has(.tag)") == []


def test_a_workloads_page_has_failing_pods_first_and_those_without_an_address(scene, browser):
    browser.open(page_of(scene, "crashed"))
    assert cards(browser)["Pods"].startswith("1 of 5 pods passing; at least 1 must pass")
    assert browser.texts("td .state") == ["Down"] * 4 + ["Up"]
    assert "CrashLoopBackOff" in cards(browser)["Pods"] and "Leader" not in cards(browser)

    browser.open(page_of(scene, "unscheduled"))
    assert "no address yet" in cards(browser)["Pods"]
    assert "0/3 nodes are available" in cards(browser)["Pods"]


def test_idle_time_is_not_called_maintenance(scene, browser):
    for name, words in {"idle": "Scaled to zero", "starting": "Starting its first pods"}.items():
        browser.open(page_of(scene, name))
        assert f"so farnow {words}" in cards(browser)["Excluded time"]
        assert "maintenance" not in browser.texts("main")[0].lower()
    browser.open(page_of(scene, "patched"))
    assert "announced by sloprobe.io/maintenance-until" in cards(browser)["Maintenance"]


def test_the_pages_fit_a_phone(scene, browser):
    browser.emulate(width=340)
    for url in (scene.server.url, *(page_of(scene, name) for name in (
            "led", "leaderless", "unscheduled", "misspelt", "patched"))):
        browser.open(url)
        assert browser.evaluate("document.documentElement.scrollWidth") <= 340, url


@pytest.mark.parametrize("job", ["operator", "plain"])
def test_the_dashboards_show_pods_the_leader_and_mistakes(scene, job):
    def viewer(name):
        return Viewer(scene.prometheus, "sloprobe-target", job=job, target=f"ops/deployment/{name}")

    crashed, led = viewer("crashed"), viewer("led")
    assert [crashed.values("Pods", index) for index in range(3)] == [[1], [1], [5]]
    assert sorted(crashed.values("Each pod")) == [0, 0, 0, 0, 1]
    assert led.run(led.panels["Leader"]["targets"][1]) == [({"pod": scene.leader}, 1)]
    assert [viewer(name).values("Leader") for name in ("leaderless", "led", "crashed", "idle")] == [
        [0], [1], [2], [2]]
    assert viewer("idle").values("State") == [2]

    itself = Viewer(scene.prometheus, "sloprobe-self", job=job)
    assert sorted(labels["target"] for labels, _ in itself.run(
        itself.panels["Misconfigured targets"]["targets"][0])) == [
            "ops/deployment/misspelt", "ops/refused"]


@pytest.mark.parametrize("alert, targets", [
    ("SloprobePodsFailing", ["ops/deployment/crashed"]),
    ("SloprobeTargetMisconfigured", ["ops/deployment/misspelt", "ops/refused"]),
    ("SloprobeTargetGone", ["ops/deployment/deleted"]),
    ("SloprobeTargetDown", ["ops/deployment/leaderless", "ops/deployment/unscheduled"])])
def test_each_fault_starts_one_alert_in_each_job(scene, alert, targets):
    def active():
        rows = scene.prometheus.query(f'ALERTS{{alertname="{alert}"}}')
        return sorted((labels["job"], labels["target"]) for labels, _ in rows)

    wanted = [(job, target) for job in ("operator", "plain") for target in targets]
    wait_for(lambda: active() == wanted, f"{alert} for {targets} alone")


def test_the_page_says_when_the_api_cannot_tell_who_leads(scene, browser):
    browser.open(page_of(scene, "led"))
    with scene.cluster.stopped():
        browser.wait_for_text(".facts", "Leader not known")
        assert "cannot tell" in cards(browser)["Leader"] and browser.texts("h1 .state") == ["Up"]
