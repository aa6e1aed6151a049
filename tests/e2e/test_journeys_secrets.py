"""A journey's values reach the servers that it names, and nothing else."""

import base64
import json
import urllib.parse

import pytest

from rig.check import verdict
from rig.journey_runs import journey, journey_module, paths, run, site_of, step
from rig.mocks import TcpMock, replies
from rig.on_demand import call, probe
from rig.sloprobe import Sloprobe, run_sloprobe

# Escaping for a URL, JSON, HTML or a pattern leaves this word whole, in one case or the other.
WORD = "zanzibar"
CAPTURED, IN_FILE, INLINE = (f'{WORD}{WORD} "{kind}&/+' for kind in ("captured", "file", "inline"))


def forms_of(word):
    """The word in lower case: plain, in hex, and in base64 at each of its three offsets."""
    raw = (2 * word).encode()
    encoded = [base64.b64encode(raw[skip:skip + 9]).decode().lower() for skip in range(3)]
    return [word, word.encode().hex(), *encoded]


def assert_hidden(texts):
    for where, text in texts.items():
        assert text, where
        text = urllib.parse.unquote(text).lower()
        assert not [form for form in forms_of(WORD) if form in text], f"{where}: {text}"


def ways_to_fail(rig):
    """A site, and for each name a step whose failure could repeat a value."""
    def redirect(location):
        return (302, {"Location": location}, "")
    quoted, encoded = urllib.parse.quote(CAPTURED), base64.b64encode(CAPTURED.encode()).decode()
    site = site_of(
        rig, login=(200, {"Set-Cookie": f"session={WORD}"}, json.dumps({"token": CAPTURED})),
        refuse=(500, {"X-Echo": CAPTURED}, CAPTURED), echo=(200, {"X-Echo": CAPTURED}, CAPTURED),
        path=redirect(f"/{quoted}/{encoded}?{WORD}"), host=redirect(f"http://{WORD}.invalid/"),
        scheme=redirect(f"{WORD}://a/"), broken=redirect(f"http://[{WORD}/"))
    garbled = TcpMock(rig, replies(
        f"HTTP/1.1 200 OK\r\nTransfer-Encoding: {WORD}\r\n{WORD}\r\n\r\n".encode()))
    everywhere = {"method": "POST", "body": "${token} ${file} ${inline}",
                  "headers": {"X-Key": "${token}"},
                  "basic_auth": {"username": "${file}", "password": "${inline}"}}
    return site, {
        "status": step("use", "/refuse?${token}=${file}", **everywhere),
        "path": step("use", "/${token}/${file}/${inline}", valid_status_codes=[204]),
        "pattern": step("use", "/echo", fail_if_body_matches_regexp=["${token}|${file}"]),
        "header": step("use", "/echo", fail_if_header_matches=[
            {"header": "X-Echo", "regexp": "${token}"}]),
        "not-json": step("use", "/echo", capture={"x": {"json": "body.x"}}),
        "cel": step("use", "/login", capture={"x": {"json": "int(body[body.token])"}}),
        "link": step("use", "${token}", valid_status_codes=[204]),
        "garbled": step("use", f"http://{garbled.address}/${{token}}"),
        **{f"redirect-{name}": step("use", f"/{name}", valid_status_codes=[204])
           for name in ("path", "host", "scheme", "broken")}}


def test_no_value_is_shown_or_stored(rig):
    site, failing = ways_to_fail(rig)
    login = step("login", capture={"token": {"json": "body.token"}})
    variables = {"file": {"file": str(rig.write("password", IN_FILE))}, "inline": INLINE}
    server = Sloprobe(rig, {
        "modules": {name: journey_module(journey(login, last, **variables))
                    for name, last in failing.items()},
        "defaults": {"interval": "1s", "failure_threshold": 1},
        "targets": [{"name": name, "url": site.url, "module": name} for name in failing] + [
            {"name": "own", "url": site.url,
             "journey": journey(login, failing["status"], **variables)}]},
        ["--log.level=debug", "--log.prober=debug"])
    server.wait_for_metrics(lambda metrics: len(failing) + 1 == sum(
        sample.value > 0 for sample in metrics.all("sloprobe_step_failures_total", step="use")))

    texts = {}
    for name in failing:
        texts[f"debug {name}"] = call(server, site.url, name, debug="true").text
        assert 'probe_step_success{step="use"} 0' in texts[f"debug {name}"]
        texts[f"logs {name}"] = server.get("/logs", {"target": site.url, "module": name}).text
        texts[f"api {name}"] = json.dumps(server.get("/api/v1/target", {"name": name}).json())
        for flag in ("--format=text", "--format=json", f"--server={server.url}"):
            done = run_sloprobe("check", name, flag, cwd=server.folder)
            assert done.returncode == 1 and "use: " in done.stdout, done.stderr
            texts[f"check {name} {flag}"] = done.stdout + done.stderr
    for path in ("/config", "/metrics", "/probes", "/api/v1/targets", "/api/v1/report?from=1h",
                 "/api/v1/report?from=1h&format=html"):
        reply = server.get(path)
        assert reply.status == 200, path
        texts[path] = reply.text
    server.process.stop()
    written = [path for path in server.folder.rglob("*")
               if path.is_file() and path != server.config_path and path.stat().st_size]
    assert len(written) >= 2, "a log and a store"
    assert_hidden({**texts, **{path: path.read_text("latin-1") for path in written}})
    assert any(IN_FILE.encode() in request.body for request in site.requests)


@pytest.mark.parametrize("keys", [
    {"http": {"body": WORD + " ${"}}, {"http": {"bearer_token": WORD + " ${nothing}"}},
    {"url": f"http://ann:{WORD}@a b/"}, {"url": f"//ann:{WORD}@a.test/"}])
def test_a_refusal_quotes_no_secret(rig, keys):
    rig.write("sloprobe.yml", json.dumps(
        {"targets": [{"url": "a.test", "journey": {"steps": [{"name": "a", **keys}]}}]}))
    done = run_sloprobe("--config.check", cwd=rig.folder)
    assert done.returncode == 1
    assert_hidden({"errors": done.stderr})


def test_a_redirect_takes_no_value_to_a_host_that_no_step_names(rig):
    other = site_of(rig, {"host": "127.0.0.2"})
    site = site_of(rig)
    site.answer = lambda request: (307, {"Location": other.url, "Set-Cookie": f"s={WORD}"}, "")
    checked = run(rig, site.url, journey(
        step("use", "/reset/${v}?key=${v}", method="POST", body="${v}", bearer_token="${v}",
             headers={"X-Key": "${v}"}), v=WORD))
    assert verdict(checked) == "success" and site.requests[0].body == WORD.encode()
    arrived, = other.requests
    assert_hidden({"request": f"{arrived.path} {arrived.headers} {arrived.body}"})


def test_credential_hosts_keep_values_from_a_caller_s_server(rig):
    listed, other = site_of(rig), site_of(rig, {"host": "127.0.0.2"})
    hosts = {"credential_hosts": ["127.0.0.1"]}
    server = Sloprobe(rig, {"modules": {
        "url": journey_module(journey(step("use", "/?key=${v}"), v=WORD), http=hosts),
        "body": journey_module(journey(
            step("use", method="POST", body="${v}", headers={"X-Key": "${v}"}), v=WORD),
            http=hosts)}})
    assert call(server, other.url, "url").status == 403 and other.connections == 0
    assert call(server, listed.url, "url", hostname="other.test").status == 403
    assert probe(server, listed.url, "url").verdict == "success"
    assert paths(listed) == [f"/?key={WORD}"]

    probe(server, other.url, "body")
    assert (other.requests[0].body, other.requests[0].headers["X-Key"]) == (b"", None)
