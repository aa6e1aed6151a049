"""Leader election over a Lease, written as controller-runtime writes it."""

import contextlib
import datetime
import threading
import time
import uuid

from rig.kubelet import API_TROUBLE
from rig.pod import State, serve_every_port
from rig.process import wait_for

RETRY_SECONDS = 2


class Election:
    """While `stuck`, nobody renews or takes the Lease. `skew` is the leaders' clock error."""

    def __init__(self, rig, namespace, name, duration=15, skew=0):
        self.leader, self.stuck = None, False
        self._namespace, self._name, self._duration, self._skew = namespace, name, duration, skew
        self._candidates, self._spec, self._renewed = [], {"leaseTransitions": -1}, 0
        self._lock, self._stopping = threading.Lock(), threading.Event()
        worker = threading.Thread(target=self._work, daemon=True)
        worker.start()
        rig.callback(worker.join)
        rig.callback(self._stopping.set)

    def run(self, pod, container):
        """The program of an image that serves its ports and stands for election."""
        serve_every_port(pod, container)
        self.join(pod)

    def join(self, pod):
        """The pod is a candidate until it ends, and gives the Lease up unless it crashed."""
        self._candidates.append(pod)
        pod.rig.callback(self._leave, pod)

    def wait_for_leader(self):
        """Returns one that is not on its way out."""
        def lasting():
            leader = self.leader
            return leader in self._candidates and not leader.deleted and leader
        return wait_for(lasting, "a leader")

    def _leave(self, pod):
        with self._lock:
            self._candidates.remove(pod)
            if pod is self.leader and pod.state == State.ENDED and not self.stuck:
                self.leader = None
                self._write(holderIdentity="", leaseDurationSeconds=1, acquireTime=self._now())

    def _work(self):
        while not self._stopping.wait(RETRY_SECONDS if self._renewed else 0.1):
            with self._lock:
                if not self.stuck:
                    self._renew_or_acquire()

    def _renew_or_acquire(self):
        expired = not self.leader or time.monotonic() > self._renewed + self._duration
        if self.leader in self._candidates:
            self._write()
        elif self._candidates and expired:
            leader = self._candidates[0]
            self._write(holderIdentity=f"{leader.name}_{uuid.uuid4()}", acquireTime=self._now(),
                        leaseDurationSeconds=self._duration,
                        leaseTransitions=self._spec["leaseTransitions"] + 1)
            self.leader = leader

    def _now(self):
        moment = datetime.datetime.fromtimestamp(time.time() + self._skew, datetime.timezone.utc)
        return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")

    def _write(self, **changes):
        self._spec |= {"renewTime": self._now(), **changes}
        self._renewed = time.monotonic()
        # An API that is starting refuses requests for a moment.
        with contextlib.suppress(*API_TROUBLE, AssertionError):
            self._namespace.put({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
                                 "metadata": {"name": self._name}, "spec": self._spec})
