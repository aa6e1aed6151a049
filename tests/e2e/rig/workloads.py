"""Deployments, StatefulSets and DaemonSets in a RunningCluster."""

import time
from pathlib import Path

import yaml

from rig.kubernetes import annotated, path_of
from rig.process import wait_for

NOWHERE = {"pool": "absent"}  # A nodeSelector that leaves pods Unschedulable.


def http_probe(path="/healthz", port="http", **more):
    return {"httpGet": {"path": path, "port": port, **more}, "timeoutSeconds": 10}


def container(name="app", image="app:1", port=8080, **fields):
    """With no `fields` it has a readiness probe over HTTP."""
    return {"name": name, "image": image, "ports": [{"name": "http", "containerPort": port}],
            **(fields or {"readinessProbe": http_probe()})}


def put_workload(namespace, name, *containers, kind="Deployment", annotations=None, labels=None,
                 pod_annotations=None, pod=None, **spec):
    """Its pods have the label app=NAME. `pod` adds to their spec, and `spec` to its own."""
    return Workload(namespace, {
        "apiVersion": "apps/v1", "kind": kind,
        "metadata": {"name": name, "annotations": annotated(annotations), "labels": labels or {}},
        "spec": {"selector": {"matchLabels": {"app": name}}, **spec, "template": {
            "metadata": {"labels": {"app": name}, "annotations": annotated(pod_annotations)},
            "spec": {"containers": list(containers) or [container()], **(pod or {})}}}})


def install(namespace, name):
    """Applies a file of rig/manifests, and returns the workload with which it starts."""
    text = (Path(__file__).with_name("manifests") / f"{name}.yaml").read_text()
    workload, *others = yaml.safe_load_all(text)
    for manifest in others:
        namespace.put(manifest)
    return Workload(namespace, workload)


class Workload:
    def __init__(self, namespace, manifest):
        self.namespace, self._cluster = namespace, namespace.cluster
        created = namespace.put(manifest)
        self.name, self._path = created["metadata"]["name"], path_of(created)
        self.target = f"{namespace.name}/{created['kind'].lower()}/{self.name}"
        self._labels = created["spec"]["selector"]["matchLabels"]

    def get(self):
        return self._cluster.must("GET", self._path)

    def delete(self):
        """Its pods stay, since no garbage collector runs."""
        self._cluster.must("DELETE", self._path)

    def annotate(self, annotations):
        """None removes one."""
        self._cluster.patch(self._path, {"metadata": {"annotations": annotated(annotations)}})

    def change(self, **spec):
        self._cluster.patch(self._path, {"spec": spec})

    def scale(self, replicas):
        self.change(replicas=replicas)

    def roll_out(self, **pod):
        """As `kubectl rollout restart`, with these changes to the pods' spec."""
        self.change(template={"spec": pod, "metadata": {
            "annotations": {"kubectl.kubernetes.io/restartedAt": str(time.time())}}})

    def pods(self):
        return self._cluster.kubelet.pods(self.namespace.name, self._labels)

    def wait_for_pods(self, count):
        """Returns them once so many are on a node, ready or not."""
        return wait_for(lambda: len(pods := self.pods()) == count and pods, f"{count} pods")

    def crash(self):
        for pod in self.pods():
            pod.crash()

    def settle(self):
        """As `kubectl rollout status`. Returns the pods."""
        def settled():
            current = self.get()
            status = current["status"]
            if current["kind"] == "DaemonSet":
                wanted = status["desiredNumberScheduled"]
                counts = ("currentNumberScheduled", "updatedNumberScheduled", "numberReady")
            else:
                wanted = current["spec"]["replicas"]
                counts = ("replicas", "updatedReplicas", "readyReplicas")
            return (status.get("observedGeneration") == current["metadata"]["generation"]
                    and all(status.get(count, 0) == wanted for count in counts)
                    and len(self.pods()) == wanted)
        wait_for(settled, f"{self.target} to settle")
        return self.pods()
