"""One probe through `sloprobe check`."""

import json

from rig.modules import http_modules
from rig.sloprobe import as_yaml, run_sloprobe


def check(rig, target, timeout="30s", env=None, **http):
    """The JSON of one probe, with `http` as the module's block."""
    folder = rig.subfolder("check")
    (folder / "sloprobe.yml").write_text(as_yaml(http_modules(timeout, it=http)))
    done = run_sloprobe("check", target, "--module=it", "--format=json", cwd=folder, env=env)
    assert done.stdout and "Sanitizer" not in done.stderr, done.stderr
    result = json.loads(done.stdout)
    assert (done.returncode == 0) == (result["result"] == "success")
    return result


def verdict(result):
    """`success`, `unknown`, or the reason of a failure."""
    return result["reason"] or result["result"]
