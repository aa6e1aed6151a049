"""`sloprobe check` as a person reads it."""

import os
import subprocess

import pytest

from rig.certificates import Authority
from rig.mocks import HttpMock, TcpMock, redirects, stall
from rig.process import free_port
from rig.sloprobe import BINARY, as_yaml, run_sloprobe


def rows(text):
    return {line[2:14].strip(): line[15:].strip() for line in text.splitlines() if line[:2] == "  "}


def test_it_shows_hops_certificate_and_phases(rig):
    ca = Authority(rig)
    secure = HttpMock(rig, tls=ca.issue("localhost", "127.0.0.1", days=3).server_context())
    site = HttpMock(rig, redirects({"/": f"{secure.url}/login?token=hush"}))
    done = run_sloprobe("check", site.address, cwd=rig.folder, env={"SSL_CERT_FILE": str(ca.path)})
    assert done.returncode == 0 and done.stdout.startswith(f"OK  {site.address}  in ")
    shown = rows(done.stdout)
    assert shown["hop 1"] == f"302  {site.url}/  at 127.0.0.1"
    assert shown["hop 2"] == f"200  {secure.url}/login?token=  at 127.0.0.1"
    assert shown["certificate"] == "CN=localhost, verified"
    assert shown["expiry"].endswith("in 3 days")
    assert all("█" in shown[phase] for phase in ("connect", "tls", "processing", "transfer"))
    assert "\x1b" not in done.stdout


def test_a_failure_exits_with_1_and_gives_its_cause_first(rig):
    address = f"127.0.0.1:{free_port()}"
    done = run_sloprobe("check", address, cwd=rig.folder)
    assert done.returncode == 1
    assert done.stdout.splitlines()[1] == (
        f"connect: cannot connect to {address}: Connection refused")


@pytest.mark.parametrize("args, complaint", [
    (["127.0.0.1:1", "--module=http_2x"], "http_2xx"),
    (["http://"], "url"),
    (["127.0.0.1:1", "--config.file=missing.yml"], "missing.yml"),
])
def test_misuse_exits_with_2(rig, args, complaint):
    done = run_sloprobe("check", *args, cwd=rig.folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_a_configured_name_brings_its_own_settings(rig):
    site = HttpMock(rig, lambda request: 418)
    rig.write("sloprobe.yml", as_yaml({"targets": [
        {"name": "teapot", "url": site.url, "http": {"valid_status_codes": [418]}}]}))
    assert run_sloprobe("check", "teapot", cwd=rig.folder).returncode == 0
    assert run_sloprobe("check", "teapot", "--module=http_2xx", cwd=rig.folder).returncode == 1


def test_other_protocols(rig):
    done = run_sloprobe("check", f"tcp://{TcpMock(rig, stall).address}", cwd=rig.folder)
    assert done.returncode == 0
    assert rows(done.stdout).items() >= {"address": "127.0.0.1", "found": "connected"}.items()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_only_on_a_terminal_that_wants_it(rig, no_color):
    reader, terminal = os.openpty()
    rig.callback(os.close, reader)
    rig.callback(os.close, terminal)
    subprocess.run([BINARY, "check", HttpMock(rig).url], stdout=terminal, cwd=rig.folder,
                   env={**os.environ, "TERM": "xterm", "NO_COLOR": no_color}, check=True)
    assert os.read(reader, 4096).startswith(b"OK" if no_color else b"\x1b[32mOK")
