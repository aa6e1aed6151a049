"""What an HTTP probe sends, where it follows, and how it judges what comes back."""

import base64
import gzip
import pathlib
import zlib

import brotli
import pytest

from rig.certificates import Authority
from rig.check import check, verdict
from rig.mocks import HttpMock, TcpMock, redirects, replies, stall
from rig.modules import http_modules
from rig.on_demand import passes, probe
from rig.process import free_port
from rig.servers import Dnsmasq, Nginx
from rig.sloprobe import Sloprobe

OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture(scope="module", autouse=True)
def dns(module_rig):
    return Dnsmasq(module_rig, {
        "a.test": "127.0.0.1", "b.test": "127.0.0.1", "both.test": ["127.0.0.1", "::1"],
        "two.test": ["192.0.2.10", "192.0.2.11"], "www.shop.test": "127.0.0.1",
        "api.shop.test": "127.0.0.1", "forbidden.test": "192.0.2.66"})


def basic(user_and_password):
    return "Basic " + base64.b64encode(user_and_password.encode()).decode()


def sent(site, header):
    return [request.headers[header] for request in site.requests]


def test_a_plain_request_has_only_the_headers_of_blackbox_exporter(rig):
    site = HttpMock(rig)
    result = check(rig, f"a.test:{site.port}/a%20b/../é?q=1#part")
    assert verdict(result) == "success"
    assert set(result["phase_seconds"]) == {"resolve", "connect", "processing", "transfer"}
    [request] = site.requests
    assert request.path == "/a%20b/../%C3%A9?q=1"
    assert sorted(request.headers) == ["Connection", "Host", "User-Agent"]
    assert request.headers["Host"] == f"a.test:{site.port}"


@pytest.mark.parametrize("secure", [False, True])
def test_methods_and_bodies(rig, secure):
    ca = Authority(rig)
    site = HttpMock(rig, tls=ca.issue("127.0.0.1").server_context() if secure else None)
    server = Sloprobe(rig, http_modules(
        put={"method": "PUT", "body": "x" * 200_000, "bearer_token": "t"}, head={"method": "HEAD"},
        get={}, file={"method": "POST", "body_file": str(rig.write("body", " text\n"))},
        post={"method": "POST"}, get_with_body={"body": "b"}),
        env={"SSL_CERT_FILE": str(ca.path)})
    for module in ("put", "get", "head", "get", "file", "post", "get_with_body", "get"):
        assert passes(server, site.url, module)
    assert [(request.method, request.body) for request in site.requests] == [
        ("PUT", b"x" * 200_000), ("GET", b""), ("HEAD", b""), ("GET", b""), ("POST", b" text\n"),
        ("POST", b""), ("GET", b"b"), ("GET", b"")]
    assert sent(site, "Authorization") == ["Bearer t"] + [None] * 7
    assert set(sent(site, "Expect") + sent(site, "Content-Type")) == {None}


def test_each_probe_has_a_connection_of_its_own_and_no_second_try(rig):
    script = iter([replies(OK + b"Content-Length: 0\r\n\r\n"), replies()])

    def answer_then_keep_open(peer):
        next(script)(peer)
        if site.connections == 1:
            peer.recv(65536)
    site = TcpMock(rig, answer_then_keep_open)
    server = Sloprobe(rig)
    assert [passes(server, site.address) for _ in range(2)] == [True, False]
    assert site.connections == 2


def test_a_refusing_address_is_not_hidden_by_the_next(rig):
    site = HttpMock(rig, host="192.0.2.10")
    server = Sloprobe(rig)
    # dnsmasq rotates its answers.
    assert {passes(server, f"two.test:{site.port}") for _ in range(6)} == {True, False}


def test_a_proxy_in_the_environment_does_not_answer_for_a_dead_target(rig):
    proxy = HttpMock(rig)
    env = {name: proxy.url for name in ("http_proxy", "HTTP_PROXY", "all_proxy")}
    assert verdict(check(rig, f"192.0.2.9:{free_port()}", env=env)) == "connect"
    assert proxy.connections == 0


@pytest.mark.parametrize("scheme", ["ftp", "file", "gopher"])
def test_a_redirect_leads_only_to_http(rig, scheme):
    other = TcpMock(rig, stall)
    place = rig.write("page", "text") if scheme == "file" else other.address
    site = HttpMock(rig, redirects({"/": f"{scheme}://{place}"}))
    assert verdict(check(rig, site.url)) == "redirect"
    assert other.connections == 0


def test_a_virtual_host_stays_through_redirects_within_it(rig):
    site = HttpMock(rig)
    site.answer = redirects({"/": "/graph", "/graph": f"{site.url}/end"})
    result = check(rig, site.url, headers={"Host": "prometheus.example"})
    assert [hop["status_code"] for hop in result["hops"]] == [302, 302, 200]
    assert sent(site, "Host") == ["prometheus.example"] * 3


@pytest.mark.parametrize("userinfo, keys, header, value", [
    ("", {"basic_auth": {"username": "u", "password": "p"}}, "Authorization", basic("u:p")),
    ("u:p%2F@", {}, "Authorization", basic("u:p/")),
    ("", {"authorization": {"type": "Key", "credentials": "k"}}, "Authorization", "Key k"),
    ("", {"headers": {"Cookie": "a=b"}}, "Cookie", "a=b"),
    ("", {"http_headers": {"X-Key": {"secrets": ["k"]}}}, "X-Key", "k"),
])
def test_credentials_are_kept_within_the_origin_only(rig, userinfo, keys, header, value):
    site, other_port = HttpMock(rig), HttpMock(rig)
    site.answer = redirects({"/": f"http://A.test:{site.port}/same",
                             "/same": f"http://b.test:{site.port}/other",
                             "/other": f"http://a.test:{other_port.port}/"})
    assert verdict(check(rig, f"http://{userinfo}a.test:{site.port}/", **keys)) == "success"
    assert sent(site, header) + sent(other_port, header) == [value, value, None, None]


def test_credentials_go_only_to_the_hosts_that_a_module_names(rig):
    site = HttpMock(rig)
    server = Sloprobe(rig, http_modules(it={
        "bearer_token": "t", "headers": {"X-Key": "k"}, "body": "password=p",
        "credential_hosts": ["*.shop.test"]}))
    assert passes(server, f"api.shop.test:{site.port}", "it")
    assert passes(server, f"a.test:{site.port}", "it")
    assert passes(server, f"a.test:{site.port}", "it", hostname="api.shop.test")
    assert passes(server, f"api.shop.test:{site.port}", "it", hostname="a.test")
    assert [(r.headers["Authorization"], r.headers["X-Key"], r.body) for r in site.requests] == [
        ("Bearer t", "k", b"password=p")] + [(None, None, b"")] * 3


def test_a_token_file_is_read_again_when_it_changes(rig):
    site, token = HttpMock(rig), rig.write("token", "one\n")
    server = Sloprobe(rig, http_modules(it={"bearer_token_file": str(token)}))
    assert passes(server, site.url, "it")
    token.write_text("two\n")
    assert passes(server, site.url, "it")
    assert sent(site, "Authorization") == ["Bearer one", "Bearer two"]


@pytest.mark.parametrize("content", [None, "secret\r\nX-Added: 1"])
def test_an_unusable_token_file_is_not_the_targets_fault(rig, content):
    site = HttpMock(rig)
    token = rig.write("token", content) if content else rig.folder / "missing"
    result = check(rig, site.url, bearer_token_file=str(token))
    assert (verdict(result), site.connections) == ("unknown", 0)
    assert "secret" not in result["error"]


def test_neither_target_nor_hostname_can_add_a_header(rig):
    site = HttpMock(rig)
    server = Sloprobe(rig)
    for params in ({"target": f"{site.url}/ HTTP/1.1\r\nX-Added: 1"},
                   {"target": f"{site.url}/\0"},
                   {"target": site.url, "hostname": "a\r\nX-Added: 1"}):
        assert "\nprobe_success 1" not in server.get("/probe", params).text
    assert site.connections == 0


@pytest.mark.parametrize("family, address", [("ip4", "127.0.0.1"), ("ip6", "::1")])
def test_the_address_preference_holds_on_every_hop(rig, family, address):
    last = HttpMock(rig, host=address)
    first = HttpMock(rig, redirects({"/": f"http://both.test:{last.port}/"}))
    result = check(rig, first.url, preferred_ip_protocol=family)
    assert (verdict(result), result["hops"][1]["address"]) == ("success", address)


def test_cookies_follow_their_domain(rig):
    def answer(request):
        if request.path != "/":
            return redirects({"/api": f"http://b.test:{site.port}/end"})(request)
        cookies = ["own=1", "shared=2; Domain=shop.test", "everyone=3; Domain=test"]
        return 302, [("Location", f"http://api.shop.test:{site.port}/api"),
                     *(("Set-Cookie", cookie) for cookie in cookies)], ""
    site = HttpMock(rig, answer)
    assert verdict(check(rig, f"www.shop.test:{site.port}")) == "success"
    assert sent(site, "Cookie") == [None, "shared=2", None]


def test_the_eleventh_redirect_is_final(rig):
    site = HttpMock(rig, redirects({"/": "/"}))
    result = check(rig, site.url)
    assert (verdict(result), result["details"]["redirects"]) == ("redirect", 11)
    assert len(site.requests) == 11


def test_no_connection_reaches_a_denied_address_behind_a_redirect(rig):
    denied = HttpMock(rig, host="192.0.2.66")
    spellings = ["forbidden.test", "192.0.2.66", "[::ffff:192.0.2.66]", "0xc0000242"]
    site = HttpMock(rig, redirects(
        {f"/{index}": f"http://{host}:{denied.port}/" for index, host in enumerate(spellings)}))
    server = Sloprobe(rig, {"on_demand": {"deny": ["192.0.2.66/32"]}})
    for index in range(len(spellings)):
        assert server.get("/probe", {"target": f"{site.url}/{index}"}).status == 403
    assert denied.connections == 0


def test_a_stalled_server_times_out_with_the_phases_that_finished(rig):
    result = check(rig, TcpMock(rig, stall).address, timeout="2s")
    assert verdict(result) == "timeout"
    assert set(result["phase_seconds"]) == {"resolve", "connect"}
    assert result["error"] == "timed out after 2s while waiting for the response"


@pytest.mark.parametrize("name, compress", [
    ("gzip", gzip.compress), ("br", brotli.compress),
    ("deflate", lambda text: zlib.compress(text)[2:-4])])
def test_rules_see_the_decoded_body(rig, name, compress):
    text = b'{"health": "OK", "padding": "%s"}' % (b"a" * 100_000)
    site = HttpMock(rig, lambda request: (200, {}, compress(text)[:int(request.path[1:])]))
    rules = {"compression": name, "fail_if_body_not_matches_regexp": ['"}$'],
             "fail_if_body_json_not_matches_cel": 'body.health == "OK"'}
    result = check(rig, site.url + "/999999", **rules)
    assert (verdict(result), result["details"]["body_bytes"]) == ("success", len(text))
    assert verdict(check(rig, site.url + "/20", **rules)) == "body"


def test_endless_bodies_and_bombs_cost_bounded_memory(rig):
    endless = TcpMock(rig, replies(OK + b"\r\nready", forever=b"." * 65536))
    bomb = TcpMock(rig, replies(OK + b"\r\n", forever=gzip.compress(bytes(8 << 20))))
    rule = {"fail_if_body_not_matches_regexp": ["^ready"]}
    server = Sloprobe(rig, http_modules(
        plain={}, held=rule, bomb={"compression": "gzip", "body_size_limit": 0},
        first={**rule, "body_size_limit": "1KiB", "truncate_body": True}))
    before = server.process.memory("VmHWM")
    for site, module, success, length in ((endless, "plain", 0, 16 << 20),
                                          (endless, "first", 1, 1024),
                                          (bomb, "bomb", 0, 128 << 20),
                                          (endless, "held", 0, 16 << 20)):
        metrics = probe(server, site.address, module)
        assert metrics.value("probe_success") == success
        assert metrics.value("probe_http_uncompressed_body_length") == length
    assert server.process.memory("VmHWM") - before < 100 << 20


def test_no_secret_shows_in_a_result(rig):
    site = HttpMock(rig, lambda request: (
        302, {"Location": f"http://ann:hush@a.test:{free_port()}/?key=hush"}, ""))
    result = check(rig, f"http://ann:hush@{site.address}/?key=hush", body="hush",
                   headers={"X-Key": "hush"})
    assert (verdict(result), len(result["hops"])) == ("connect", 2)
    assert "hush" not in str(result)


def test_many_probes_at_once_do_not_mix_up_their_answers(rig):
    port = free_port()
    Nginx(rig, f"server {{ listen {port}; location / {{ return 200 $uri; }} }}")
    server = Sloprobe(rig, {"defaults": {"interval": "2s"}, "targets": [
        {"url": f"a.test:{port}/{index}", "name": str(index),
         "http": {"fail_if_body_not_matches_regexp": [f"^/{index}$"]}} for index in range(200)]})
    metrics = server.wait_for_metrics(lambda m: m.sum("sloprobe_target_up") == 200)
    assert metrics.sum("sloprobe_probe_failures_total", reason="body") == 0


def test_patterns_match_across_bytes_that_are_not_utf8(rig):
    latin1 = HttpMock(rig, lambda request: (200, {}, b"Erreur: donn\xe9es indisponibles"))
    pattern = ["Erreur.*indisponibles"]
    assert verdict(check(rig, latin1.url, fail_if_body_matches_regexp=pattern)) == "body"
    assert verdict(check(rig, latin1.url, fail_if_body_not_matches_regexp=pattern)) == "success"


def test_a_password_in_the_url_may_hold_an_at_sign(rig):
    site = HttpMock(rig)
    assert verdict(check(rig, f"ann:p@s@s@{site.address}/@me")) == "success"
    assert site.requests[0].headers["Authorization"] == basic("ann:p@s@s")
    assert site.requests[0].path == "/@me"


def test_preferring_ipv6_on_a_machine_without_it_still_gives_probe_success(rig):
    switch = pathlib.Path("/proc/sys/net/ipv6/conf/lo/disable_ipv6")  # Of this file's network.
    switch.write_text("1")
    rig.callback(switch.write_text, "0")
    metrics = probe(Sloprobe(rig, http_modules(http_2xx={})), f"both.test:{free_port()}")
    assert metrics.value("probe_success") == 0
    assert metrics.value("probe_failure_info", reason="config") == 1
