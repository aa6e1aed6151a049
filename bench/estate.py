"""Thousands of Deployments in a real API server, written as controllers and kubelets write them."""

import datetime
import http.client
import ipaddress
import json
import subprocess
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lab import require
from rig.kubernetes import ADMIN_TOKEN, annotated
from rig.pod import Pod

REPLICAS = 5
POD_RANGE = ipaddress.ip_network("10.128.0.0/16")
TEMPLATE_HASH = "7b6fd48845"

Json = dict[str, Any]


def make_pod_range_local() -> None:
    subprocess.run(["ip", "route", "add", "local", str(POD_RANGE), "dev", "lo"], check=True)


def in_parallel(work: Callable[[int], object], numbers: Iterable[int]) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, numbers))


def _template(name: str, port: int) -> Json:
    probe = {"httpGet": {"path": "/healthz", "port": "http"}, "timeoutSeconds": 5}
    limits = {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "512Mi"}}
    common = {"resources": limits, "securityContext": {
        "allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]}}}
    return {
        "metadata": {
            "labels": {"app": name, "app.kubernetes.io/instance": name,
                       "app.kubernetes.io/version": "1.8.2", "helm.sh/chart": "operator-1.8.2"},
            "annotations": {"checksum/config": "5f" * 32, "prometheus.io/scrape": "true"}},
        "spec": {
            "volumes": [{"name": "config", "configMap": {"name": name}}],
            "containers": [
                {"name": "logs", "image": "registry.test/platform/log-shipper:3.1.0", **common},
                {"name": "app", "image": "registry.test/platform/operator:1.8.2", **common,
                 "args": ["--leader-elect", "--config=/etc/operator/config.yaml"],
                 "env": [{"name": f"OPERATOR_SETTING_{n}", "value": f"{name}-value-{n}"}
                         for n in range(12)],
                 "ports": [{"name": "http", "containerPort": port}],
                 "volumeMounts": [{"name": "config", "mountPath": "/etc/operator"}],
                 "readinessProbe": probe, "livenessProbe": probe}]}}


class Estate:
    """A namespace of Deployments, numbered from 0. No controller runs in its cluster."""

    _addresses = POD_RANGE.hosts()
    _lock = threading.Lock()

    def __init__(self, rig: Any, cluster: Any, name: str) -> None:
        self.name, self._cluster = name, cluster
        self.namespace = cluster.namespace(name)
        self.namespace.put({"apiVersion": "v1", "kind": "ServiceAccount",
                            "metadata": {"name": "default"}})
        self._apps = f"/apis/apps/v1/namespaces/{name}/deployments"
        self._leases = f"/apis/coordination.k8s.io/v1/namespaces/{name}/leases"
        self._thread = threading.local()
        model = _template("model", 0)
        pod = Pod(rig, model | {"metadata": {"name": "model"}}, "192.0.2.1", "", {
            "registry.test/platform/operator": lambda pod, container: None})
        pod.start()
        self._running: Json = pod.status()

    def target(self, number: int) -> str:
        return f"{self.name}/deployment/operator-{number}"

    def pod_name(self, number: int, replica: int) -> str:
        return f"operator-{number}-{TEMPLATE_HASH}-x{replica:04}"

    def add(self, number: int, port: int) -> None:
        """A settled Deployment, its pods, and a Lease that the first holds."""
        self.add_pods(number, port)
        self.add_deployment(number, port)
        counts = ("replicas", "updatedReplicas", "readyReplicas", "availableReplicas")
        self._send("PATCH", f"{self._apps}/operator-{number}/status", {
            "status": {"observedGeneration": 1, **dict.fromkeys(counts, REPLICAS)}})
        self.add_lease(f"operator-{number}", self.pod_name(number, 0))

    def add_lease(self, name: str, holder: str) -> None:
        """It lasts an hour, since few are ever renewed."""
        self._send("POST", self._leases, {"metadata": {"name": name}, "spec": {
            "holderIdentity": f"{holder}_id", "leaseDurationSeconds": 3600}})

    def add_deployment(self, number: int, port: int) -> None:
        name = f"operator-{number}"
        self._send("POST", self._apps, {"metadata": {"name": name}, "spec": {
            "replicas": REPLICAS, "selector": {"matchLabels": {"app": name}},
            "template": _template(name, port)}})

    def add_pods(self, number: int, port: int) -> None:
        pods, template = f"{self.namespace.core}/pods", _template(f"operator-{number}", port)
        template["metadata"]["labels"]["pod-template-hash"] = TEMPLATE_HASH
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "controller": True,
                 "name": f"operator-{number}-{TEMPLATE_HASH}", "uid": f"set-{number}"}
        for replica in range(REPLICAS):
            name = self.pod_name(number, replica)
            with self._lock:
                address = str(next(self._addresses))
            self._send("POST", pods, {
                "metadata": template["metadata"] | {"name": name, "ownerReferences": [owner]},
                "spec": template["spec"] | {"nodeName": f"node-{number % 100}"}})
            self._send("PATCH", f"{pods}/{name}/status", {
                "status": self._running | {"podIP": address, "podIPs": [{"ip": address}]}})

    def set_ready(self, number: int, replica: int, ready: bool) -> None:
        path = f"{self.namespace.core}/pods/{self.pod_name(number, replica)}/status"
        self._send("PATCH", path, {"status": {"conditions": [
            each | {"status": str(ready)} if each["type"].endswith("Ready") else each
            for each in self._running["conditions"]]}})

    def renew(self, lease: str) -> None:
        now = datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        self._send("PATCH", f"{self._leases}/{lease}", {"spec": {"renewTime": now}})

    def annotate(self, number: int, **annotations: str) -> None:
        self._send("PATCH", f"{self._apps}/operator-{number}",
                   {"metadata": {"annotations": annotated(annotations)}})

    def pod_bytes(self) -> int:
        path = f"{self.namespace.core}/pods/{self.pod_name(0, 0)}"
        return len(self._cluster.call("GET", path).body)

    def _send(self, method: str, path: str, body: Json) -> None:
        """Each thread keeps its connection, since a handshake costs more than a write."""
        if not hasattr(self._thread, "connection"):
            self._thread.connection = http.client.HTTPSConnection(
                "127.0.0.1", self._cluster.port, context=self._cluster.authority.client_context())
        kind = "merge-patch+json" if method == "PATCH" else "json"
        self._thread.connection.request(method, path, json.dumps(body).encode(), {
            "Authorization": f"Bearer {ADMIN_TOKEN}", "Content-Type": f"application/{kind}"})
        reply = self._thread.connection.getresponse()
        text = reply.read().decode()
        require(reply.status < 300, f"{method} {path}: {text[:500]}")
