"""Plays the scheduler, and the kubelets of three Nodes, beside the real controllers."""

import contextlib
import http.client
import itertools
import threading
import time

from rig.kubernetes import Cluster
from rig.pod import Pod, State
from rig.process import wait_for

NODES = {f"node-{number}": f"192.0.2.{240 + number}" for number in (1, 2, 3)}
# Those below are left to tests. All clusters take from one cycle, so that two can run side by side.
_POD_ADDRESSES = [f"192.0.2.{number}" for number in range(60, 240)]
_addresses = itertools.cycle(_POD_ADDRESSES)

_UNSCHEDULABLE = {"phase": "Pending", "conditions": [{
    "type": "PodScheduled", "status": "False", "reason": "Unschedulable",
    "message": "0/3 nodes are available: 3 node(s) didn't match Pod's node affinity/selector."}]}
API_TROUBLE = (OSError, http.client.HTTPException)


class RunningCluster(Cluster):
    """A cluster whose workloads get pods that serve."""

    def __init__(self, rig):
        super().__init__(rig)
        self.start_controllers()
        self.kubelet = Kubelet(rig, self)

    def namespace(self, name, labels=None):
        """Returns once it admits pods."""
        namespace = super().namespace(name, labels)
        account = f"{namespace.core}/serviceaccounts/default"
        wait_for(lambda: self.call("GET", account).status == 200, "the default account")
        return namespace


def _labels_of(node):
    return {"kubernetes.io/hostname": node, "kubernetes.io/os": "linux"}


def _fits(spec, node):
    """By its nodeSelector, and by the affinity with which a DaemonSet names a node."""
    terms = spec.get("affinity", {}).get("nodeAffinity", {}).get(
        "requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", [])
    return spec.get("nodeSelector", {}).items() <= _labels_of(node).items() and all(
        node in field["values"] for term in terms for field in term.get("matchFields", []))


class Kubelet:
    """Runs every pod of a cluster. `programs` is as for Pod, and tests add to it."""

    def __init__(self, rig, cluster):
        self.programs = {}
        self._rig, self._cluster = rig, cluster
        self._manifests, self._pods, self._reported = {}, {}, {}  # Each by the pod's UID.
        self._nodes = itertools.cycle(NODES)
        self._stopping = threading.Event()
        for name, address in NODES.items():
            self._register(name, address)
        threading.Thread(target=self._follow_pods, daemon=True).start()
        self._worker = threading.Thread(target=self._work, daemon=True)
        self._worker.start()
        rig.callback(self._stop)

    def pods(self, namespace, labels):
        """Those with these labels that are on a node and not deleted, by name."""
        def matches(metadata):
            return (metadata["namespace"] == namespace
                    and labels.items() <= metadata.get("labels", {}).items())
        return sorted((pod for pod in list(self._pods.values())
                       if matches(pod.manifest["metadata"]) and not pod.deleted),
                      key=lambda pod: pod.name)

    def _register(self, name, address):
        self._cluster.must("POST", "/api/v1/nodes", {
            "metadata": {"name": name, "labels": _labels_of(name)},
            "status": {"addresses": [{"type": "InternalIP", "address": address}],
                       "conditions": [{"type": "Ready", "status": "True"}]}})
        self._cluster.patch(f"/api/v1/nodes/{name}", {"spec": {"taints": None}})

    def _stop(self):
        survived = self._worker.is_alive()
        self._stopping.set()
        self._worker.join()
        for pod in self._pods.values():
            pod.rig.close()
        assert survived, "the kubelet ended early"

    def _follow_pods(self):
        while not self._stopping.wait(0.2):
            # A watch that is cut off can end in half an event.
            with contextlib.suppress(*API_TROUBLE, ValueError):
                if (reply := self._cluster.call("GET", "/api/v1/pods")).status == 200:
                    self._follow_from(reply.json())

    def _follow_from(self, listing):
        self._manifests = {pod["metadata"]["uid"]: pod for pod in listing["items"]}
        for event in self._cluster.watch("/api/v1/pods", listing["metadata"]["resourceVersion"]):
            if event.get("type") in ("ADDED", "MODIFIED"):
                self._manifests[event["object"]["metadata"]["uid"]] = event["object"]
            elif event.get("type") == "DELETED":
                del self._manifests[event["object"]["metadata"]["uid"]]

    def _work(self):
        while not self._stopping.wait(0.1):
            manifests = self._manifests.copy()
            for uid in self._pods.keys() - manifests.keys():
                self._pods.pop(uid).end()
            for uid, manifest in manifests.items():
                if "nodeName" in manifest["spec"]:
                    self._run(uid, manifest)
                else:
                    self._schedule(manifest)

    def _schedule(self, manifest):
        in_turn = itertools.islice(self._nodes, len(NODES))
        if node := next((each for each in in_turn if _fits(manifest["spec"], each)), None):
            self._write("POST", manifest, "/binding", {
                "metadata": {"name": manifest["metadata"]["name"]}, "target": {"name": node}})
        else:
            self._report(manifest, _UNSCHEDULABLE)

    def _run(self, uid, manifest):
        if uid not in self._pods:
            node = NODES[manifest["spec"]["nodeName"]]
            address = node if manifest["spec"].get("hostNetwork") else self._free_address()
            self._pods[uid] = Pod(self._rig, manifest, node, address, self.programs)
        pod = self._pods[uid]
        if "deletionTimestamp" in manifest["metadata"]:
            pod.deleted = pod.deleted or time.monotonic()
        pod.advance()
        self._report(manifest, pod.status())
        if pod.state == State.ENDED:
            self._write("DELETE", manifest, "",
                        {"gracePeriodSeconds": 0, "preconditions": {"uid": uid}})

    def _free_address(self):
        taken = {pod.address for pod in self._pods.values()}
        in_turn = itertools.islice(_addresses, len(_POD_ADDRESSES))
        return next(address for address in in_turn if address not in taken)

    def _report(self, manifest, status):
        uid = manifest["metadata"]["uid"]
        if self._reported.get(uid) != status and self._write(
                "PATCH", manifest, "/status", {"metadata": {"uid": uid}, "status": status},
                content_type="application/merge-patch+json"):
            self._reported[uid] = status

    def _write(self, method, manifest, part, body, **options):
        """False if the pod has moved on or the API is away; the next turn tries again."""
        path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**manifest["metadata"])
        try:
            reply = self._cluster.call(method, path + part, body, **options)
        except API_TROUBLE:
            return False
        assert reply.status not in (400, 422) or "metadata.uid" in reply.text, reply.text
        return reply.status < 300
