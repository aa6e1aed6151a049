"""Several sloprobes that find each other by one name, as the pods of a release do."""

import itertools
import json
from pathlib import Path

from rig.process import free_port, wait_for
from rig.servers import Nginx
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
        self._listed = []
        rig.callback(self._publish, [])

    def list_address(self, host=None):
        """Puts an address under the name, such as one for a mock, and returns it."""
        host = host or "127.0.{}.{}".format(*divmod(256 + next(_hosts), 256))
        self._publish([*self._listed, host])
        return host

    def unlist_address(self, host):
        self._publish([other for other in self._listed if other != host])

    def _publish(self, hosts):
        """Keeps other fleets' lines, and never empties the file, since pods keep reading it."""
        self._listed = hosts
        with Path("/etc/hosts").open("r+") as file:
            old = file.read()
            lines = [line for line in old.splitlines() if line and self.name not in line.split()]
            lines += [f"{host} {self.name}" for host in hosts]
            file.seek(0)
            file.write("".join(f"{line}\n" for line in lines).ljust(len(old), "\n"))

    def new_store(self):
        """A volume to fill before a pod starts on it."""
        return Store(self.rig, self.config)

    def start(self, index=0, count=1, store=None, args=(), config=None, **options):
        """`config` replaces keys of the fleet's for this pod."""
        config = {**self.config, **(config or {})}
        pod = Sloprobe(self.rig, config, host=self.list_address(), port=self.port,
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
        self.unlist_address(pod.host)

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


def shard_of(name, count):
    """The shard that owns a name, worked out without sloprobe."""
    def score(shard):
        value = 0xcbf29ce484222325
        for byte in name.encode():
            value = (value ^ byte) * 0x100000001b3 % 2**64
        value = (value + (shard + 1) * 0x9e3779b97f4a7c15) % 2**64
        value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9 % 2**64
        value = (value ^ value >> 27) * 0x94d049bb133111eb % 2**64
        return value ^ value >> 31
    return max(range(count), key=score)


def name_in_shard(stem, index, count):
    names = (f"{stem}-{number}" for number in itertools.count())
    return next(name for name in names if shard_of(name, count) == index)


def passing_and_failing_urls(rig):
    port = free_port()
    nginx = Nginx(rig, f"server {{ listen 127.0.0.1:{port}; return 503; }}")
    return nginx.url, f"http://127.0.0.1:{port}"


def declare(pod, window_id, headers=None, **terms):
    """Puts a maintenance window, and returns the reply. Write `for_` and `from_` for those keys."""
    body = json.dumps({key.rstrip("_"): value for key, value in terms.items()})
    return pod.get(f"/api/v1/maintenance/{window_id}", method="PUT", body=body,
                   headers={"Content-Type": "application/json", **(headers or {})})
