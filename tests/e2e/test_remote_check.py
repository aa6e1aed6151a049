"""`sloprobe check --server`, which probes from a pod, and the flags that reach a locked one."""

import json
import os
import re

import pytest

from rig.certificates import Authority
from rig.fleet import name_in_shard
from rig.locked_fleet import PASSWORDS, LockedFleet
from rig.mocks import HttpMock, redirects
from rig.sloprobe import Sloprobe, as_yaml, run_sloprobe

NAMES = [name_in_shard("site", index, 2) for index in (0, 1)]
TEAPOT = name_in_shard("teapot", 1, 2)
BROKEN = name_in_shard("broken", 1, 2)
GUARDED = name_in_shard("guarded", 1, 2)


@pytest.fixture(scope="module")
def site(module_rig):
    statuses = {"/teapot": 418, "/broken": 500}
    return HttpMock(module_rig, lambda request: statuses.get(request.path, 200))


@pytest.fixture(scope="module")
def denied(module_rig):
    return HttpMock(module_rig, host="127.0.0.2")


@pytest.fixture(scope="module")
def fleet(module_rig, site, denied):
    """Each pod's probes say which it is. They are a day apart, so nearly all are a check's."""
    fleet = LockedFleet(module_rig, {"on_demand": {"deny": ["127.0.0.2"]}, "targets": [
        *({"name": name, "url": f"{site.url}/{name}?token=hush"} for name in NAMES),
        {"name": TEAPOT, "url": f"{site.url}/teapot", "http": {"valid_status_codes": [418]}},
        {"name": BROKEN, "url": f"{site.url}/broken"},
        {"name": GUARDED, "url": f"{denied.url}/configured"}]})
    for index in (0, 1):
        says = {"headers": {"X-Pod": str(index)}}
        fleet.start(index, 2, config={
            "defaults": {"interval": "1d", "http": says},
            "modules": {"http_2xx": {"prober": "http", "http": says},
                        "tea": {"prober": "http", "http": {"valid_status_codes": [418]}}}})
    fleet.wait_until_settled()
    return fleet


def check(fleet, *args, pod=0, **changed):
    return run_sloprobe("check", *args, *fleet.client_flags(fleet.pods[pod], **changed))


def pods_that_asked(site, path):
    return [request.headers["X-Pod"] for request in site.requests if request.path.startswith(path)]


def test_a_name_is_probed_by_its_owner_whichever_pod_is_asked(fleet, site):
    for owner, name in enumerate(NAMES):
        for pod in (0, 1):
            done = check(fleet, name, pod=pod)
            assert done.returncode == 0 and done.stdout.startswith(f"OK  {name}  "), done.stderr
            assert "hush" not in done.stdout + done.stderr
        asked = pods_that_asked(site, f"/{name}")
        assert len(asked) >= 2 and set(asked) == {str(owner)}
    assert check(fleet, TEAPOT).returncode == 0


def test_a_url_is_probed_by_the_pod_that_is_asked_with_its_modules(fleet, site):
    for pod in (1, 0):
        assert check(fleet, f"{site.url}/by-url", pod=pod).returncode == 0
    assert pods_that_asked(site, "/by-url") == ["1", "0"]
    assert check(fleet, f"{site.url}/teapot").returncode == 1
    assert check(fleet, f"{site.url}/teapot", "--module=tea").returncode == 0


def test_a_failure_reads_as_a_local_one_and_leaves_no_trace(fleet, rig):
    owner = fleet.pods[1]
    remote = check(fleet, BROKEN, "--format=json")
    local = run_sloprobe("check", BROKEN, "--format=json", cwd=owner.folder)
    assert remote.returncode == local.returncode == 1
    there, here = json.loads(remote.stdout), json.loads(local.stdout)
    assert there.keys() >= here.keys() and there["reason"] == "status"
    for key in ("target", "url", "module", "result", "reason", "error", "address", "details"):
        assert there[key] == here[key]
    assert check(fleet, BROKEN).stdout.splitlines()[1] == f"status: {here['error']}"
    # The one that its schedule may have made.
    assert owner.metrics().sum("sloprobe_probes_total", target=BROKEN) <= 1


def test_a_url_is_under_the_guards_of_probe_and_a_configured_name_is_not(rig, fleet, denied):
    detour = HttpMock(rig, redirects({"/": f"{denied.url}/by-redirect"}))
    for url in (f"{denied.url}/directly", detour.url):
        done = check(fleet, url)
        assert done.returncode != 0 and "on_demand" in done.stdout + done.stderr
    assert check(fleet, GUARDED).returncode == 0
    assert {request.path for request in denied.requests} == {"/configured"}


def test_misuse_exits_with_2_and_probes_nothing(fleet, site):
    for args, complaint in (([f"{site.url}/misuse", "--module=tee"], "tee"),
                            ([f"{site.url}/misuse", "--module=tcp_connect"], "tcp_connect"),
                            ([TEAPOT, "--module=http_2xx"], "module"), (["http://"], "url")):
        done = check(fleet, *args)
        assert (done.returncode, done.stdout) == (2, "") and complaint in done.stderr, args
    assert pods_that_asked(site, "/misuse") == []


def test_every_command_logs_in_and_none_gets_by_with_wrong_credentials(rig, fleet):
    pod = fleet.pods[0]
    wrong = rig.write("wrong", "not-the-secret\n")
    faults = [({"password_file": wrong}, "password"),
              ({"username": None, "password_file": None}, "password"),
              ({"ca_file": Authority(rig, "Stranger").path}, "certificate"),
              ({"ca_file": None}, "certificate"), ({"tls_name": None}, "certificate")]
    for command, refused in ((["check", TEAPOT], 1), (["report"], 1), (["maintenance", "list"], 1),
                             (["suggest", TEAPOT], 1), (["gate", TEAPOT], 3)):
        done = run_sloprobe(*command, *fleet.client_flags(pod))
        assert not any(complaint in done.stdout + done.stderr for _, complaint in faults)
        assert done.returncode == 0 or command[0] in ("gate", "suggest")
        # Those two have too little history to pass, but only the server knows the target.
        assert done.returncode == 0 or re.search(f'{TEAPOT}"? has ', done.stdout + done.stderr)
        for changed, complaint in faults:
            done = run_sloprobe(*command, *fleet.client_flags(pod, **changed))
            said = done.stdout + done.stderr
            assert done.returncode == refused and complaint in said, (command, changed, said)
            assert "not-the-secret" not in said and PASSWORDS["ann"] not in said
    done = check(fleet, TEAPOT, password_file=rig.folder / "absent")
    assert done.returncode != 0 and "absent" in done.stderr


def test_a_password_file_may_be_utf_16_but_no_pipe_and_a_tls_error_names_its_flags(rig, fleet):
    saved = rig.write("notepad", f"{PASSWORDS['ann']}\r\n".encode("utf-16"))
    assert check(fleet, TEAPOT, password_file=saved).returncode == 0
    os.mkfifo(rig.folder / "pipe")
    assert "not a regular file" in check(fleet, TEAPOT, password_file=rig.folder / "pipe").stderr
    assert "--server.ca-file" in check(fleet, TEAPOT, ca_file=None).stderr


def test_a_client_certificate_and_a_route_prefix(rig, site):
    authority = Authority(rig)
    own, client = authority.issue("127.0.0.1"), authority.issue("pipeline")
    web = rig.write("web.yml", as_yaml({"tls_server_config": {
        "cert_file": str(own.cert), "key_file": str(own.key), "client_ca_file": str(authority.path),
        "client_auth_type": "RequireAndVerifyClientCert"}}))
    server = Sloprobe(rig, {"targets": [{"name": "a", "url": site.url}]},
                      [f"--web.config.file={web}"], prefix="/slo", ready=False)
    server.process.wait_for_port(server.port)
    flags = [f"--server=https://{server.address}/slo/", f"--server.ca-file={authority.path}"]
    assert run_sloprobe("check", "a", *flags).returncode == 1
    done = run_sloprobe("check", "a", *flags, f"--server.cert-file={client.cert}",
                        f"--server.key-file={client.key}")
    assert done.returncode == 0, done.stderr


def test_a_bearer_token_goes_to_the_server_and_not_where_it_redirects(rig):
    elsewhere = HttpMock(rig, host="127.0.0.3")
    proxy = HttpMock(rig, lambda request: (302, {"Location": elsewhere.url}, ""))
    done = run_sloprobe("check", "a", f"--server={proxy.url}",
                        f"--server.bearer-token-file={rig.write('token', 'hush')}")
    assert done.returncode == 1 and "hush" not in done.stdout + done.stderr
    assert {request.headers["Authorization"] for request in proxy.requests} == {"Bearer hush"}
    assert not any("Authorization" in request.headers for request in elsewhere.requests)


def test_a_name_whose_shard_is_missing_is_not_probed_as_a_url(rig, site):
    server = Sloprobe(rig, {"targets": [{"name": name, "url": site.url} for name in NAMES]},
                      ["--shard.count=2"])
    done = run_sloprobe("check", NAMES[1], f"--server={server.url}")
    assert (done.returncode, done.stdout) == (1, "") and "shard 1 of 2" in done.stderr
