"""Targets that fail on demand, and what a server says of them and of its composites."""

from rig.mocks import HttpMock
from rig.process import wait_for


class Site(HttpMock):
    """A path answers 503 while its name is in `failing`."""

    def __init__(self, rig):
        self.failing = set()
        super().__init__(rig, lambda request: 503 if request.path[1:] in self.failing else 200)

    def targets(self, *names, **keys):
        return [{"name": name, "url": f"{self.url}/{name}", **keys} for name in names]


def details(server, name):
    return server.get("/api/v1/target", {"name": name}).json()


def wait_until(server, name, condition, what):
    def holds():
        found = details(server, name)
        return found if "state" in found and condition(found) else None
    return wait_for(holds, f"{name} {what}")


def wait_for_state(server, name, state):
    return wait_until(server, name, lambda found: found["state"] == state, f"to be {state}")


def bad_seconds(found):
    return found["slos"][0]["bad_seconds"]
