"""Journeys as a configuration has them, and one run through `sloprobe check`."""

import json

from rig.mocks import HttpMock
from rig.sloprobe import as_yaml, run_sloprobe


def step(name, url=None, capture=None, always=False, **http):
    """Its URL is /NAME unless one is given."""
    return {"name": name, "url": url or f"/{name}", "always": always, "capture": capture or {},
            "http": http}


def journey(*steps, **variables):
    return {"variables": variables, "steps": list(steps)}


def journey_module(block, **keys):
    return {"prober": "journey", "timeout": "30s", "journey": block, **keys}


def site_of(rig, options=None, **pages):
    """An HttpMock whose answer for /NAME is pages[NAME], or what that returns, and else 200."""
    def answer(request):
        page = site.pages.get(request.path[1:].partition("?")[0], 200)
        return page(request) if callable(page) else page
    site = HttpMock(rig, answer, **(options or {}))
    site.pages = pages
    return site


def paths(site):
    return [request.path for request in site.requests]


def check_journey(rig, url, block, *args, **keys):
    """The subprocess.CompletedProcess of one run. `keys` are the target's."""
    folder = rig.subfolder("check")
    target = {"name": "shop", "url": url, "interval": "1m", "timeout": "30s", "journey": block}
    (folder / "sloprobe.yml").write_text(as_yaml({"targets": [{**target, **keys}]}))
    done = run_sloprobe("check", "shop", *args, cwd=folder)
    assert done.stdout and "Sanitizer" not in done.stderr, done.stderr
    return done


def run(rig, url, block, **keys):
    """The JSON of one run."""
    done = check_journey(rig, url, block, "--format=json", **keys)
    result = json.loads(done.stdout)
    assert (done.returncode == 0) == (result["result"] == "success")
    return result


def results(checked):
    """The result of each step, from the JSON of `check` or of /api/v1/target."""
    return [entry["result"] for entry in checked["steps"]]
