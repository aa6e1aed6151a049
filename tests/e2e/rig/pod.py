"""One pod on a node: what its containers serve, and the status that a kubelet gives it."""

import enum
import threading
import time

from rig.mocks import HttpMock
from rig.process import Rig
from rig.store import rfc3339

STARTUP_SECONDS = 0.3  # In each state on the way to READY.
SHUTDOWN_SECONDS = 1  # It still serves for so long after its deletion, as with a preStop hook.


class State(enum.Enum):
    CREATING = "ContainerCreating"
    UNPULLABLE = "ImagePullBackOff"
    CRASHED = "CrashLoopBackOff"
    STARTING = "running, but not yet listening"
    READY = "ready"
    UNREADY = "listening, but not ready"
    ENDED = "ended"


# A pod with an image of such a tag goes no further than this state, until a test calls start().
_STUCK_BY_TAG = {"missing": State.UNPULLABLE, "crashing": State.CRASHED, "slow": State.STARTING}


def serve_every_port(pod, container):
    """The program of an image that has no other: 200 on each of the container's ports."""
    for port in container.get("ports", []):
        pod.serve_http(port["containerPort"])


class Pod:
    """`programs` maps an image, less its tag, to program(pod, container), which starts its servers.

    A program ties what it starts to `pod.rig`, which closes when the pod crashes or ends.
    """

    def __init__(self, rig, manifest, node_address, address, programs):
        self.manifest, self.address = manifest, address
        self.name = manifest["metadata"]["name"]
        self.rig = Rig(rig.subfolder("pod"))
        self.servers = {}  # By port.
        self.deleted = None  # When the kubelet learnt of it.
        self._node_address, self._programs = node_address, programs
        self._lock = threading.RLock()
        self._started, self._restarts, self._transitions = rfc3339(time.time()), 0, {}
        self._containers = manifest["spec"].get("initContainers", []) + manifest["spec"][
            "containers"]
        tags = [container["image"].rpartition(":")[2] for container in self._containers]
        self._stuck = next((_STUCK_BY_TAG[tag] for tag in tags if tag in _STUCK_BY_TAG), None)
        self._enter(State.CREATING)

    def serve_http(self, port, answer=lambda request: 200, tls=None):
        self.servers[port] = HttpMock(self.rig, answer, host=self.address, port=port, tls=tls)

    def answer(self, status):
        """From now on each port answers this, and the kubelet has not noticed."""
        for server in self.servers.values():
            server.answer = lambda request: status

    def start(self):
        """Makes a pod that is slow or has crashed ready."""
        with self._lock:
            self.rig.close()
            self._stuck = None
            for container in self._containers:
                image = container["image"].rpartition(":")[0]
                self._programs.get(image, serve_every_port)(self, container)
            self._enter(State.READY)

    def turn_unready(self):
        with self._lock:
            self._enter(State.UNREADY)

    def crash(self):
        self._stop(State.CRASHED)

    def end(self):
        self._stop(State.ENDED)

    def advance(self):
        """Takes the next step of its life, if that is due."""
        with self._lock:
            if self.deleted:
                if self.state != State.ENDED and time.monotonic() > self.deleted + SHUTDOWN_SECONDS:
                    self.end()
            elif time.monotonic() > self._entered + STARTUP_SECONDS:
                if self.state == State.CREATING:
                    self._enter(self._stuck or State.STARTING)
                elif self.state == State.STARTING and not self._stuck:
                    self.start()

    def _stop(self, state):
        with self._lock:
            self._enter(state)
            self.rig.close()

    def _enter(self, state):
        self._restarts += state == State.CRASHED
        self.state, self._entered = state, time.monotonic()

    def status(self):
        with self._lock:
            ready, sandboxed = self.state == State.READY, self.state != State.CREATING
            conditions = {"PodReadyToStartContainers": sandboxed, "Initialized": True,
                          "Ready": ready, "ContainersReady": ready, "PodScheduled": True}
            phases = {State.CREATING: "Pending", State.UNPULLABLE: "Pending",
                      State.ENDED: "Succeeded"}
            spec = self.manifest["spec"]
            status = {
                "phase": phases.get(self.state, "Running"), "startTime": self._started,
                "hostIP": self._node_address, "hostIPs": [{"ip": self._node_address}],
                "conditions": [self._condition(*each) for each in conditions.items()],
                "initContainerStatuses": [
                    self._container_status(each, runs_once="restartPolicy" not in each)
                    for each in spec.get("initContainers", [])],
                "containerStatuses": [self._container_status(each) for each in spec["containers"]]}
            if sandboxed:
                status |= {"podIP": self.address, "podIPs": [{"ip": self.address}]}
            return status

    def _condition(self, name, holds):
        if self._transitions.get(name, (None,))[0] != holds:
            self._transitions[name] = holds, rfc3339(time.time())
        reason = {"reason": "ContainersNotReady"} if name.endswith("Ready") and not holds else {}
        return {"type": name, "status": str(holds),
                "lastTransitionTime": self._transitions[name][1], **reason}

    def _container_status(self, container, runs_once=False):
        def exit_with(code, reason):
            return {"terminated": {"exitCode": code, "reason": reason,
                                   "startedAt": self._started, "finishedAt": self._started}}

        if runs_once or self.state == State.ENDED:
            state = exit_with(0, "Completed")
        elif self.state in (State.CREATING, State.UNPULLABLE, State.CRASHED):
            state = {"waiting": {"reason": self.state.value}}
        else:
            state = {"running": {"startedAt": self._started}}
        restarts = 0 if runs_once else self._restarts
        return {"name": container["name"], "image": container["image"], "imageID": "",
                "ready": runs_once or self.state == State.READY, "started": "running" in state,
                "restartCount": restarts, "state": state,
                "lastState": exit_with(1, "Error") if restarts else {}}
