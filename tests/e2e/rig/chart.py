"""The Helm chart: rendered, deployed, and run as its pod would be."""

import base64
import re
import shutil
import subprocess

import yaml

from rig.kubelet import NODES, Kubelet
from rig.kubernetes import need_programs
from rig.pod import Pod, State
from rig.process import REPOSITORY, free_port, write_atomically
from rig.sloprobe import Sloprobe, as_yaml, run_sloprobe
from rig.web import fetch

CHART = REPOSITORY / "deploy" / "helm" / "sloprobe"

ACCOUNT_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"

# Gives one process a pod's /var/run/secrets, from the folder in $0.
_MOUNT_ACCOUNT = f"""\
account={ACCOUNT_PATH}
mount -t tmpfs none /var/run && mkdir -p $account && mount --bind "$0" $account && exec "$@"
"""


def helm(rig, *args, values=None):
    """Returns the subprocess.CompletedProcess. It sees none of the user's settings or clusters."""
    need_programs("helm")
    home = rig.subfolder("helm")
    if values is not None:
        (home / "values.yaml").write_text(as_yaml(values))
        args += ("--values", home / "values.yaml")
    return subprocess.run([shutil.which("helm"), *map(str, args)], env={"HOME": str(home)},
                          capture_output=True, text=True, timeout=120)


def render_chart(rig, values=None, *args):
    rendered = helm(rig, "template", "sloprobe", CHART, *args, values=values)
    assert rendered.returncode == 0, rendered.stderr
    return [document for document in yaml.safe_load_all(rendered.stdout) if document]


def render_notes(rig, values=None):
    done = helm(rig, "install", "sloprobe", CHART, "--dry-run=client", values=values)
    assert done.returncode == 0, done.stderr
    return done.stdout.partition("NOTES:\n")[2]


def values_of_the_manual(word):
    """The one sample in docs/chart.md that has this word."""
    samples = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/chart.md").read_text(), re.S)
    [sample] = [each for each in samples if word in each]
    return yaml.safe_load(sample)


def of_kind(objects, kind):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == kind}


def deploy(rig, namespace, command, values=None, *args):
    """Installs or upgrades the chart, as the release "sloprobe". Returns what Helm printed."""
    done = helm(rig, command, "sloprobe", CHART, "--no-hooks", "--namespace", namespace.name,
                "--kubeconfig", namespace.cluster.admin_kubeconfig, *args, values=values)
    assert done.returncode == 0, done.stderr
    return done.stdout


def put_secret(namespace, name, files):
    namespace.put({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": {
        key: base64.b64encode(text.encode()).decode() for key, text in files.items()}})


def pod_template(namespace, shard=0):
    path = f"/apis/apps/v1/namespaces/{namespace.name}/statefulsets/sloprobe-shard-{shard}"
    return namespace.cluster.must("GET", path)["spec"]["template"]


def mount_config_map(folder, config_map):
    """Lays the files out as the kubelet does: links into a hidden folder."""
    (folder / "..2026_01_01").mkdir()
    (folder / "..data").symlink_to("..2026_01_01")
    for name, content in config_map["data"].items():
        (folder / "..data" / name).write_text(content)
        (folder / name).symlink_to(f"..data/{name}")


def mount_account(rig, namespace, name, **token_spec):
    """Returns a folder with what a pod of this service account finds at ACCOUNT_PATH."""
    folder = rig.subfolder("account")
    shutil.copy(namespace.cluster.authority.path, folder / "ca.crt")
    (folder / "namespace").write_text(namespace.name)
    (folder / "token").write_text(namespace.token(name, **token_spec))
    return folder


def container_environment(rig, container, config_map, store=None):
    """The container's variables, with its two folders moved into the rig."""
    folders = {"/etc/sloprobe": rig.subfolder("config"),
               "/var/lib/sloprobe": store or rig.subfolder("store")}
    mount_config_map(folders["/etc/sloprobe"], config_map)
    assert folders.keys() <= {mount["mountPath"] for mount in container["volumeMounts"]}
    return {variable["name"]: str(folders.get(variable["value"], variable["value"]))
            for variable in container["env"]}


class ChartPod(Sloprobe):
    """sloprobe as the chart's pod would run it: its variables, ConfigMap and service account."""

    def __init__(self, rig, namespace, shard=0, **token_spec):
        cluster, pod = namespace.cluster, pod_template(namespace, shard)["spec"]
        self._namespace, self._account_name = namespace, pod["serviceAccountName"]
        self._account = mount_account(rig, namespace, self._account_name, **token_spec)

        config_map = cluster.must("GET", f"{namespace.core}/configmaps/sloprobe")
        self.health_address = f"127.0.0.1:{free_port()}"
        environment = container_environment(rig, pod["containers"][0], config_map) | {
            "SLOPROBE_WEB_HEALTH_ADDRESS": self.health_address,
            "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(cluster.port)}
        super().__init__(rig, env=environment,
                         launcher=["unshare", "-m", "sh", "-c", _MOUNT_ACCOUNT, self._account])

    def rotate_token(self, **spec):
        write_atomically(self._account / "token", self._namespace.token(self._account_name, **spec))


def mount_volumes(rig, namespace, spec, claims):
    """Returns the variables of the pod's container, with each of its volumes moved into the rig.

    `claims` gives the folder of each claim, and gains those that it lacks.
    """
    [container] = spec["containers"]
    folders = {}
    for volume in spec["volumes"]:
        claim = volume.get("persistentVolumeClaim", {}).get("claimName")
        folder = rig.subfolder(volume["name"])
        folders[volume["name"]] = claims.setdefault(claim, folder) if claim else folder
    paths = {mount["mountPath"]: folders[mount["name"]] for mount in container["volumeMounts"]}

    def moved(text):
        return re.sub(f"(?<!\\S)({'|'.join(paths)})(?![\\w-])", lambda at: str(paths[at[0]]), text)

    def data(collection, name):
        return namespace.cluster.must("GET", f"{namespace.core}/{collection}/{name}")["data"]

    for volume in spec["volumes"]:
        folder = folders[volume["name"]]
        if "configMap" in volume:
            files = data("configmaps", volume["configMap"]["name"])
            mount_config_map(folder, {"data": {name: moved(text) for name, text in files.items()}})
        for source in volume.get("projected", {}).get("sources", [volume]):
            if secret := source.get("secret"):
                files = data("secrets", secret.get("name") or secret["secretName"])
                for item in secret.get("items") or [{"key": key, "path": key} for key in files]:
                    (folder / item["path"]).write_bytes(base64.b64decode(files[item["key"]]))
    return {variable["name"]: moved(variable["value"]) for variable in container["env"]}


def run_check_job(rig, namespace, values):
    """Runs the chart's check as its Job would, but on the ConfigMap that is deployed."""
    spec = of_kind(render_chart(rig, values), "Job")["sloprobe-check"]["spec"]["template"]["spec"]
    spec["volumes"][0]["configMap"]["name"] = "sloprobe"
    return run_sloprobe("--config.check", env=mount_volumes(rig, namespace, spec, {}))


class _ServerPod(Pod):
    """Runs sloprobe on the pod's address, and is ready while its readiness probe passes."""

    def __init__(self, rig, manifest, address, environment):
        super().__init__(rig, manifest, NODES[manifest["spec"]["nodeName"]], address, {})
        [container] = manifest["spec"]["containers"]
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        probe = container["readinessProbe"]["httpGet"]
        self._readiness = f"http://{address}:{ports[probe['port']]}{probe['path']}"
        health = address + environment["SLOPROBE_WEB_HEALTH_ADDRESS"]
        self.server = Sloprobe(
            self.rig, host=address, port=ports["web"], ready=False,
            env=environment | {"SLOPROBE_WEB_HEALTH_ADDRESS": health},
            launcher=["unshare", "-u", "sh", "-c", 'hostname "$0" && exec "$@"', self.name])

    def advance(self):
        if self.deleted:
            return self.end()
        try:
            ready = fetch(self._readiness).status == 200
        except OSError:
            ready = False
        self._enter(State.READY if ready else State.UNREADY)


class ChartKubelet(Kubelet):
    """Runs the chart's pods in one namespace as real processes. `claims` holds their stores."""

    def __init__(self, rig, namespace):
        self.claims, self.namespace = {}, namespace
        super().__init__(rig, namespace.cluster)

    def servers(self):
        return {pod.name: pod.server for pod in self.pods(self.namespace.name, {})}

    def _run(self, uid, manifest):
        if uid not in self._pods:
            environment = mount_volumes(self._rig, self.namespace, manifest["spec"], self.claims)
            self._pods[uid] = _ServerPod(self._rig, manifest, self._free_address(), environment)
        super()._run(uid, manifest)
