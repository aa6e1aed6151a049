"""One probe through `sloprobe check`, or through a running server."""

import json

from rig.metrics import Metrics
from rig.sloprobe import as_yaml, run_sloprobe


def http_modules(timeout="30s", **blocks):
    """A configuration with one HTTP module for each keyword."""
    return {"modules": {name: {"prober": "http", "timeout": timeout, "http": block}
                        for name, block in blocks.items()},
            "defaults": {"interval": "1m"}}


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


def probe(server, target, module="http_2xx", **params):
    reply = server.get("/probe", {"target": target, "module": module, **params})
    assert reply.status == 200, reply.text
    return Metrics(reply.text)


def passes(server, target, module="http_2xx", **params):
    return probe(server, target, module, **params).value("probe_success") == 1


def redirects(routes):
    """An HttpMock's answer: a 302 for each path in `routes`, and 200 for any other."""
    def answer(request):
        return (302, {"Location": routes[request.path]}, "") if request.path in routes else 200
    return answer


def replies(*pieces, forever=None):
    """A TcpMock's script: reads a request, sends `pieces`, and then repeats `forever`."""
    def serve(peer):
        peer.recv(65536)
        for piece in pieces:
            peer.sendall(piece)
        while forever:
            peer.sendall(forever)
    return serve
