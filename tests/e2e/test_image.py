"""The container image's files, run as the chart's pod would run them.

They are gathered from the program under test, unless SLOPROBE_IMAGE names the folder into which
umoci has unpacked a built image.
"""

import json
import os
import stat
import subprocess
import types
from pathlib import Path

import pytest

from rig.certificates import Authority
from rig.chart import ACCOUNT_PATH, deploy, mount_account, mount_config_map, pod_template
from rig.kubernetes import Cluster
from rig.main_job import TARGET, assert_an_outage_burns_the_budget, start_karpenter
from rig.mocks import HttpMock
from rig.process import REPOSITORY, free_port
from rig.roots import assert_reads_windows_1252, bundle, in_root, run_in_root, volume
from rig.sloprobe import Sloprobe
from rig.web import fetch


def built_image(folder):
    process = json.loads((folder / "config.json").read_text())["process"]
    return types.SimpleNamespace(
        files=folder / "rootfs", entry_point=process["args"], cwd=process["cwd"],
        user=f"{process['user']['uid']}:{process['user']['gid']}",
        env=dict(pair.split("=", 1) for pair in process["env"]))


def image_as_the_dockerfile_says(files):
    bundle("image", files)
    last_stage = (REPOSITORY / "deploy" / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    steps = [line.split(" ", 1) for line in last_stage.splitlines() if " " in line]
    last = dict(steps)
    return types.SimpleNamespace(
        files=files, entry_point=json.loads(last["ENTRYPOINT"]), cwd=last["WORKDIR"],
        user=last["USER"], env=dict(rest.split("=", 1) for step, rest in steps if step == "ENV"))


@pytest.fixture(scope="module")
def image(module_rig):
    if "SLOPROBE_IMAGE" in os.environ:
        return built_image(Path(os.environ["SLOPROBE_IMAGE"]))
    return image_as_the_dockerfile_says(module_rig.folder / "image")


@pytest.fixture
def root(rig, image):
    """A copy, since a runtime adds its mount points."""
    subprocess.run(["cp", "--archive", image.files, rig.folder / "root"], check=True)
    return rig.folder / "root"


def test_its_settings_are_as_released(image):
    assert (image.entry_point, image.user, image.cwd) == (
        ["/usr/local/bin/sloprobe"], "65532:65532", "/etc/sloprobe")
    assert image.env["SLOPROBE_STORAGE_PATH"] == "/var/lib/sloprobe"
    assert "/usr/local/bin" in image.env["PATH"].split(":")  # For `kubectl exec POD -- sloprobe`.


@pytest.mark.optimised
def test_it_is_small_and_holds_no_other_program(image):
    files = {path: path.lstat() for path in image.files.rglob("*")}
    assert sum(facts.st_size for facts in files.values()) <= 50_000_000
    programs = [path.relative_to(image.files) for path, facts in files.items()
                if stat.S_ISREG(facts.st_mode) and facts.st_mode & 0o111 and ".so" not in path.name]
    assert programs == [Path("usr/local/bin/sloprobe")]


def test_it_has_the_licence_of_each_package_that_it_lists(image):
    packages = {path.name for path in (image.files / "var/lib/dpkg/status.d").iterdir()}
    assert {"libc6", "ca-certificates", "tzdata", "nlohmann-json3-dev"} <= packages
    licences = image.files / "usr/share/doc"
    assert {path.parent.name for path in licences.glob("*/copyright")} == packages
    assert (licences / "sloprobe/LICENSE").read_text() == (REPOSITORY / "LICENSE").read_text()


def test_it_has_public_roots_and_trusts_one_that_is_mounted_beside_them(rig, image, root):
    assert "BEGIN CERTIFICATE" in (root / "etc/ssl/certs/ca-certificates.crt").read_text()
    authority = Authority(rig)
    site = HttpMock(rig, tls=authority.issue("127.0.0.1").server_context())
    command = [*image.entry_point, "check", site.url, "--format=json"]
    assert json.loads(run_in_root(root, *command).stdout)["reason"] == "tls"
    done = run_in_root(root, *command, mounts={"/etc/ssl/certs/own.pem": (authority.path, False)})
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_imports_a_spreadsheet_that_excel_saved(rig, image, root):
    assert_reads_windows_1252(rig, root, image.entry_point[0])


def pod_settings(rig, image, namespace, pod):
    """The arguments of in_root that stand for the pod's specification."""
    [container] = pod["containers"]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    sources = {each["name"]: volume(rig) for each in pod["volumes"]} | {"store": volume(rig)}
    mount_config_map(sources["config"],
                     namespace.cluster.must("GET", f"{namespace.core}/configmaps/sloprobe"))
    mounts = {mount["mountPath"]: (sources[mount["name"]], not mount.get("readOnly"))
              for mount in container["volumeMounts"]}
    mounts[ACCOUNT_PATH] = (mount_account(rig, namespace, pod["serviceAccountName"]), False)
    env = {**image.env, **{variable["name"]: variable["value"] for variable in container["env"]},
           "KUBERNETES_SERVICE_HOST": "127.0.0.1",
           "KUBERNETES_SERVICE_PORT": str(namespace.cluster.port)}
    return {"mounts": mounts, "env": env, "cwd": image.cwd,
            "user": pod["securityContext"]["runAsUser"],
            "group": pod["securityContext"]["runAsGroup"]}


def test_the_charts_pod_does_the_main_job(rig, image, root):
    karpenter, health_port = start_karpenter(rig), free_port()
    namespace = Cluster(rig).namespace("dev")
    deploy(rig, namespace, "install", {
        "ports": {"health": health_port},
        "config": {"defaults": {"interval": "1s"}, "targets": [TARGET]}})
    settings = pod_settings(rig, image, namespace, pod_template(namespace)["spec"])
    sloprobe = Sloprobe(rig, launcher=in_root(root, **settings), program=image.entry_point[0])

    status = Path(f"/proc/{sloprobe.process.pid}/status").read_text()
    assert "CapBnd:\t0000000000000000" in status and "CapEff:\t0000000000000000" in status
    with pytest.raises(OSError, match="Read-only"):
        Path(f"/proc/{sloprobe.process.pid}/root/trace").touch()
    sloprobe.process.wait_for(lambda: fetch(f"http://127.0.0.1:{health_port}/readyz").status == 200,
                              "the health port to be ready")
    sloprobe.wait_for_metrics(lambda m: m.value("sloprobe_discovery_healthy") == 1)
    assert_an_outage_burns_the_budget(sloprobe, karpenter)

    assert sloprobe.process.stop() == 0
    report = run_in_root(root, *image.entry_point, "report", "--from=1h",
                         "--timezone=Asia/Calcutta", **settings)
    assert TARGET in report.stdout and "Asia/Calcutta" in report.stdout, report.stderr
