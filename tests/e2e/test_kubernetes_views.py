"""What the status page, the dashboards and the rules make of workloads in a real cluster."""

import time
import types
from urllib.parse import urlencode

import pytest

from rig.certificates import Authority
from rig.chart import ChartPod, deploy
from rig.dashboards import Viewer
from rig.election import Election
from rig.kubelet import RunningCluster
from rig.page import cards
from rig.kubernetes import ca_bundle
from rig.mocks import HttpMock
from rig.pod import serve_every_port
from rig.process import REPOSITORY, wait_for
from rig.servers import Prometheus, scrape_job
from rig.store import rfc3339
from rig.tracking import auto, start_as_admin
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


def test_the_list_says_who_leads_how_many_pods_pass_and_why_a_workload_is_idle(scene, browser):
    browser.open(scene.server.url)
    rows = {name.rpartition("/")[2]: text
            for name, text in zip(browser.texts(".name"), browser.texts("li.row"))}
    assert "2 of 2 pods passing" in rows["led"] and f"Led by {scene.leader}" in rows["led"]
    assert "No leader" in rows["leaderless"] and " no_leader " in rows["leaderless"]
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
    assert browser.evaluate("""import("./static/problems.js").then(({ concerns }) =>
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
        assert "maintenance" not in "".join(browser.texts("#headline, #content")).lower()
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

    scene.prometheus.wait_for_rows(f'sloprobe_pods_passing{{job="{job}",target=~".*crashed"}} == 1')
    crashed = viewer("crashed")
    assert {name: seen.text for name, seen in crashed.values("Pods").items()} == {
        "passing": "1", "needed": "1", "wanted": "5"}
    assert sorted(crashed.values("Each pod").values()) == [("Down", "red")] * 4 + [("Up", "green")]
    assert viewer("led").values("Leader") == dict.fromkeys(
        ["Lease", scene.leader], ("Leading", "green"))
    assert [viewer(name).values("Leader")["Lease"] for name in ("leaderless", "idle")] == [
        ("No leader", "red"), ("Not judged", "gray")]
    assert viewer("leaderless").values("State") == {"no_leader": ("Down", "red")}
    assert viewer("idle").value("State") == ("Excluded", "blue")

    fleet = Viewer(scene.prometheus, "sloprobe-fleet", job=job)
    workloads = {target.text.rpartition("/")[2]: (*pods, passing.text, wanted.text)
                 for target, pods, passing, wanted
                 in fleet.rows("Workloads", "Target", "Pods", "Passing", "Wanted")}
    assert list(workloads)[:2] == ["unscheduled", "crashed"]
    assert [workloads[name] for name in ("unscheduled", "crashed", "led", "idle")] == [
        ("Too few", "red", "0", "1"), ("Fewer than wanted", "orange", "1", "5"),
        ("All passing", "green", "2", "2"), ("Excluded", "blue", "0", "0")]
    assert [(target.text, lease, pod.text) for target, lease, pod in fleet.rows(
        "Leaders", "Target", "Lease", "Led by")] == [
            ("ops/deployment/leaderless", ("No leader", "red"), "–"),
            ("ops/deployment/led", ("Leading", "green"), scene.leader)]

    itself = Viewer(scene.prometheus, "sloprobe-self", job=job)
    assert itself.rows("Misconfigured targets", "Target", "Settings") == [
        ((name, "text"), ("Mistaken", "orange"))
        for name in ("ops/deployment/misspelt", "ops/refused")]


def test_the_dashboards_show_webhooks(scene, rig):
    hooks, authority = scene.cluster.namespace("hooks"), Authority(rig)
    pods = {"stale": {"192.0.2.201": -1}, "policy": {"192.0.2.202": 90, "192.0.2.203": None}}
    for service, days_by_address in pods.items():
        for address, days in days_by_address.items():
            if days:
                certificate = authority.issue(f"{service}.hooks.svc", days=days)
                HttpMock(rig, host=address, port=9443, tls=certificate.server_context())
        hooks.put_service(service, ports=[{"name": "http", "port": 443, "targetPort": 9443}])
        hooks.put_pods(service, {f"{service}-{index}": address
                                 for index, address in enumerate(days_by_address)}, port=9443)
    scene.cluster.put({
        "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "hooks"},
        "webhooks": [{"name": f"{service}.hooks.test", "sideEffects": "None",
                      "admissionReviewVersions": ["v1"],
                      "clientConfig": {"service": {"namespace": "hooks", "name": service},
                                       "caBundle": ca_bundle(authority)}} for service in pods]})
    prometheus = Prometheus(
        rig, [scrape_job(start_as_admin(rig, scene.cluster, auto(hooks, "webhook")))])
    prometheus.wait_for_rows("count(sloprobe_target_up) == 2 and count(sloprobe_endpoint_up) == 3")

    assert [(target.text, *rest) for target, *rest in Viewer(prometheus, "sloprobe-fleet").rows(
        "Webhooks", "Target", "State", "Cause", "Pods passing", "Pods probed", "Certificate")] == [
            ("webhook/hooks/stale", ("Down", "red"), ("tls", "text"), ("0", "text"), ("1", "text"),
             ("Expired", "red")),
            ("webhook/hooks/policy", ("Up", "green"), ("–", "text"), ("1", "text"), ("2", "text"),
             ("89 days", "green"))]
    policy = Viewer(prometheus, "sloprobe-target", target="webhook/hooks/policy")
    assert {name.split()[0]: seen for name, seen in policy.values("Each pod").items()} == {
        "policy-0": ("Up", "green"), "policy-1": ("Down", "red")}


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
