"""examples/pipeline/deploy.sh, against a fleet of two shards."""

import os
import subprocess
import time
import types
from signal import SIGTERM

import pytest

from rig.fleet import WRITABLE, Fleet
from rig.mocks import HttpMock
from rig.process import REPOSITORY, wait_for
from rig.sloprobe import BINARY
from rig.store import csv_rows

SCRIPT = REPOSITORY / "examples/pipeline/deploy.sh"
SHOP = [f"shop-{number}" for number in range(6)]
OTHERS = ["steady", "broken", "new"]


@pytest.fixture(scope="module")
def scene(module_rig):
    """All but "new" have a good past, and "broken" is down. Paths in `failing` answer 503."""
    rig, failing = module_rig, {"/broken"}
    site = HttpMock(rig, lambda request: 503 if request.path in failing else 200)
    fleet = Fleet(rig, {"defaults": {"interval": "200ms", "slo": {"objective": 99, "window": "1d"}},
                        "targets": [{"name": name, "url": f"{site.url}/{name}",
                                     "labels": {"team": name.partition("-")[0]}}
                                    for name in SHOP + OTHERS]}, [WRITABLE])
    start = int(time.time()) - 23 * 3600
    rows = "".join(csv_rows(name, start, 22 * 60) for name in SHOP + OTHERS if name != "new")
    for index in range(2):
        store = fleet.new_store()
        store.import_csv(rows, "--shard.count=2", f"--shard.index={index}")
        fleet.start(index, 2, store)
    fleet.wait_until_settled()
    for pod in fleet.pods:
        assert pod.metrics().targets() & set(SHOP), "the shop must span both shards"

    programs = rig.subfolder("bin")
    (programs / "sloprobe").symlink_to(os.path.abspath(BINARY))
    scene = types.SimpleNamespace(fleet=fleet, failing=failing, env={
        "PATH": f"{programs}:{os.environ['PATH']}", "SLOPROBE_SERVER": fleet.pods[0].url})
    wait_for(lambda: states(scene, SHOP + OTHERS) == ["up"] * 7 + ["down", "up"], "verdicts")
    return scene


def states(scene, names):
    reply = scene.fleet.pods[0].get("/api/v1/targets", {"scope": "fleet"})
    state = {target["name"]: target["state"] for target in reply.json()["targets"]}
    return [state[name] for name in names]


def windows(scene, reason):
    return [window["state"]
            for window in scene.fleet.pods[-1].get("/api/v1/maintenance").json()["windows"]
            if window["reason"] == reason]


def run(scene, reason, *args, **env):
    return subprocess.run([SCRIPT, *args], env=scene.env | {"REASON": reason} | env,
                          capture_output=True, text=True, timeout=60)


def start_deploy(rig, scene, reason, *targets):
    """Returns the script, once its deploy has begun, and a function that lets that finish."""
    folder = rig.subfolder("deploy")
    script = rig.start([SCRIPT, *targets, "--", "sh", "-c",
                        "touch begun; until [ -e done ]; do sleep 0.05; done"],
                       folder, env=scene.env | {"REASON": reason})
    rig.callback((folder / "done").touch)
    script.wait_for((folder / "begun").exists, "the deploy to begin")
    return script, (folder / "done").touch


def test_go_ahead_excludes_the_downtime_and_ends_the_window(rig, scene):
    def probes(result):
        scrapes = [pod.metrics("sloprobe_probes_total") for pod in scene.fleet.pods]
        return [sum(each.sum("sloprobe_probes_total", target=name, result=result)
                    for each in scrapes) for name in SHOP]

    def wait_for_probes(result):
        before = probes(result)
        wait_for(lambda: all(now >= then + 4 for now, then in zip(probes(result), before)), result)

    script, finish = start_deploy(rig, scene, "release", "--label", "team=shop")
    assert windows(scene, "release") == ["active"]
    wait_for_probes("success")
    scene.failing.update(f"/{name}" for name in SHOP)
    wait_for_probes("failure")
    scene.failing.difference_update(f"/{name}" for name in SHOP)
    wait_for_probes("success")
    finish()
    assert script.wait() == 0 and "Go ahead" in script.log()

    assert windows(scene, "release") == ["ended"]
    wait_for(lambda: states(scene, SHOP) == ["up"] * len(SHOP), "the maintenance to end")
    report = scene.fleet.pods[1].get("/api/v1/report", {"scope": "fleet", "format": "json"}).json()
    assert {slo["target"]: slo["bad_seconds"] for slo in report["slos"]
            if slo["excluded_seconds"]} == dict.fromkeys(SHOP, 0)


@pytest.mark.parametrize("command, code", [(["sh", "-c", "exit 7"], 7), (["no-such-deploy"], 127)])
def test_a_failing_deploy_keeps_its_code_and_ends_the_window(scene, command, code):
    done = run(scene, f"exit {code}", "steady", "--", *command)
    assert done.returncode == code, done.stdout + done.stderr
    assert windows(scene, f"exit {code}") == ["ended"]


def test_a_cancelled_job_ends_the_window(rig, scene):
    script, finish = start_deploy(rig, scene, "cancelled", "steady")
    script.signal(SIGTERM)
    finish()
    assert script.wait() == 143
    assert windows(scene, "cancelled") == ["ended"]


@pytest.mark.parametrize("targets, env, code, words", [
    (["steady", "broken"], {}, 1, "Stop"),
    (["steady", "new"], {}, 3, "Cannot tell"),
    (["misspelt"], {}, 3, "Cannot tell"),
    (["steady"], {"SLOPROBE_MIN_COVERAGE": "99%"}, 3, "Cannot tell"),
    (["steady"], {"WINDOW": "soon"}, 2, "soon"),
    (["steady"], {"SLOPROBE_SERVER": ""}, 2, "Usage"),
    (["steady", "--label", "team=shop"], {}, 2, "Usage"),
    ([], {}, 2, "Usage")])
def test_without_a_go_ahead_and_a_window_nothing_is_deployed(rig, scene, targets, env, code, words):
    done = run(scene, "refused", *targets, "--", "touch", rig.folder / "deployed", **env)
    assert done.returncode == code and words in done.stdout + done.stderr, done
    assert "Could not end" not in done.stderr
    assert not (rig.folder / "deployed").exists() and not windows(scene, "refused")


def test_with_a_shard_missing_it_cannot_tell(rig, scene):
    pod = scene.fleet.pods[1]
    pod.process.stop()
    rig.callback(pod.restart)
    done = run(scene, "partial", "--label=team=shop", "--", "touch", rig.folder / "deployed")
    assert done.returncode == 3 and "Cannot tell" in done.stdout, done
    assert not (rig.folder / "deployed").exists()
