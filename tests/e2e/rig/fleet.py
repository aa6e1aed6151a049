"""Several sloprobes that find each other by one name, as the pods of a release do."""

import itertools
from pathlib import Path

from rig.process import free_port, wait_for
from rig.sloprobe import Sloprobe
from rig.store import Store

WRITABLE = "--web.enable-maintenance-api"

_hosts = itertools.count(2)


class Fleet:
    """Each pod has an address of its own under `name`, and all have the same port.

    `config` is a dict. `peers` holds more keys for that block, and `args` go to every pod.
    """

    def __init__(self, rig, config, args=(), peers=None):
        self.rig = rig
        self.port = free_port()
        self.name = f"pods-{self.port}.test"
        self.config = {**config, "peers": {"addresses": [f"{self.name}:{self.port}"],
                                           **(peers or {})}}
        self.args = list(args)
        self.pods = []
        self._other_hosts = Path("/etc/hosts").read_text()
        rig.callback(Path("/etc/hosts").write_text, self._other_hosts)
        self._listed = []

    def list_address(self, host=None):
        """Puts an address under the name, such as one for a mock, and returns it."""
        host = host or "127.0.{}.{}".format(*divmod(256 + next(_hosts), 256))
        self._listed.append(host)
        self._publish()
        return host

    def _publish(self):
        Path("/etc/hosts").write_text(
            self._other_hosts + "".join(f"{host} {self.name}\n" for host in self._listed))

    def new_store(self):
        """A volume to fill before a pod starts on it."""
        return Store(self.rig, self.config)

    def start(self, index=0, count=1, store=None, args=(), **options):
        pod = Sloprobe(self.rig, self.config, host=self.list_address(), port=self.port,
                       folder=store and store.folder,
                       args=[*self.args, *args, *_shard_flags(index, count)], **options)
        self.pods.append(pod)
        return pod

    def start_all(self, shards, replicas=1):
        for index in range(shards):
            for _ in range(replicas):
                self.start(index, shards)
        self.wait_until_settled()
        return self.pods

    def reshard(self, pod, index, count):
        """Restarts a pod on its volume, as a rollout does. From `count` up it is retiring."""
        kept = [word for word in pod.process.command if not word.startswith("--shard.")]
        pod.process.command = kept + _shard_flags(index, count)
        pod.restart(ready=index < count)

    def remove(self, pod):
        pod.process.stop()
        self.pods.remove(pod)
        self._listed.remove(pod.host)
        self._publish()

    def wait_until_settled(self, timeout=120):
        """Until every pod sees all the others, and has taken over all that it can."""
        def settled(pod):
            state = pod.get("/api/v1/fleet").json()
            return (not state["missing"] and len(state["pods"]) == len(self.pods)
                    and all(each["handover"]["done"] for each in state["pods"]))
        wait_for(lambda: all(map(settled, self.pods)), "the fleet to settle", timeout)


def _shard_flags(index, count):
    retiring = ["--shard.retiring"] if index >= count else []
    return [f"--shard.index={index}", f"--shard.count={count}", *retiring]
