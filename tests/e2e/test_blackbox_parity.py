"""HTTP probes by sloprobe and by the real blackbox_exporter: same series, same requests."""

import dataclasses
import gzip
import json
import urllib.parse
import zlib

import brotli
import pytest

from rig.certificates import Authority
from rig.mocks import HttpMock, TcpMock, stall
from rig.parity import Pair
from rig.servers import Dnsmasq, Nginx

WEB, OTHER, TLS, MUTUAL, EXPIRED, H2, PROXY, RAW, STALL, TOKENS, CLOSED = range(8100, 8111)
SITE = f"http://web.test:{WEB}"
TEXT = b"all is well\n" * 10
RAW_ANSWERS = {
    "/http10": b"HTTP/1.0 200 OK\r\n\r\nold",
    "/chunked": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n",
    "/truncated": b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nabc",
    "/hints": b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n",
    "/garbage": b"SSH-2.0-OpenSSH\r\n\r\n",
    "/nothing": b"",
}
PAGES = {
    "/gzip": ({"Content-Encoding": "gzip"}, gzip.compress(TEXT)),
    "/br": ({"Content-Encoding": "br"}, brotli.compress(TEXT)),
    "/deflate": ({"Content-Encoding": "deflate"}, zlib.compress(TEXT)[2:-4]),
    "/modified": ({"Last-Modified": "Wed, 21 Oct 2015 07:28:00 GMT"}, TEXT),
    "/undated": ({"Last-Modified": "yesterday"}, TEXT),
    "/tagged": ([("X-Tag", "red"), ("X-Tag", "blue")], TEXT),
}


def answer(request):
    """The query may choose `status`, a redirect `to` somewhere, and a `cookie`."""
    url = urllib.parse.urlsplit(request.path)
    query = dict(urllib.parse.parse_qsl(url.query))
    if url.path == "/loop":
        return 302, {"Location": "/loop"}, ""
    if "to" in query:
        cookie = {"Set-Cookie": query["cookie"]} if "cookie" in query else {}
        return int(query.get("status", 302)), {"Location": query["to"], **cookie}, "moved"
    status = int(query.get("status", 200))
    headers, body = PAGES.get(url.path, ({}, TEXT))
    return status, headers, b"" if status == 204 else body


def answer_raw(peer):
    peer.sendall(RAW_ANSWERS[peer.recv(65536).split()[1].decode()])


def issue_token(request):
    token = {"access_token": "issued", "token_type": "Bearer", "expires_in": 3600}
    return 200, {"Content-Type": "application/json"}, json.dumps(token)


@dataclasses.dataclass
class Case:
    target: str
    success: int
    http: dict = dataclasses.field(default_factory=dict)
    params: dict = dataclasses.field(default_factory=dict)
    # The names that differ on purpose. docs/blackbox.md explains each.
    differs: tuple = ()
    timeout: str = "30s"


def header_rule(regexp, header="x-tag", **more):
    return [{"header": header, "regexp": regexp, **more}]


def trusting(**more):
    return {"tls_config": {"ca_file": "../ca.pem", **more}}


BASIC = {"basic_auth": {"username": "ann", "password": "p:w"}}
POST = {"method": "POST", "body": "a=1", "headers": {"Content-Type": "text/plain"}}
VIA_PROXY = {"proxy_url": f"http://127.0.0.1:{PROXY}"}
PHASES = ("probe_http_duration_seconds",)
CERTIFICATE = ("probe_ssl_earliest_cert_expiry", "probe_ssl_last_chain_info")

CASES = {
    # Targets and addresses.
    "plain": Case(SITE, 1),
    "no scheme": Case(f"web.test:{WEB}/healthz", 1),
    "ip literal": Case(f"127.0.0.1:{WEB}", 1),
    "ipv6 literal": Case(f"http://[::1]:{WEB}/", 1),
    "query and escapes": Case(f"{SITE}/a%2Fb/../c?x=1+2&y=%26#part", 1),
    "search list": Case(f"karpenter.dev.svc:{WEB}/healthz", 1),
    "prefers ipv6": Case(f"dual.test:{WEB}", 1),
    "prefers ipv4": Case(f"dual.test:{WEB}", 1, {"preferred_ip_protocol": "ip4"}),
    "no fallback": Case(SITE, 0, {"ip_protocol_fallback": False}),
    "no fallback for a literal": Case(f"127.0.0.1:{WEB}", 0, {"ip_protocol_fallback": False}),
    "unknown name": Case("nowhere.test", 0),
    "refused": Case(f"web.test:{CLOSED}", 0),
    "unparsable": Case("http://web.test:port/", 0),
    "stalls": Case(f"127.0.0.1:{STALL}", 0, timeout="1s"),
    # Statuses and framing.
    "204": Case(f"{SITE}/?status=204", 1),
    "404": Case(f"{SITE}/?status=404", 0),
    "503": Case(f"{SITE}/?status=503", 0),
    "listed status": Case(f"{SITE}/?status=401", 1, {"valid_status_codes": [401]}),
    "unlisted status": Case(SITE, 0, {"valid_status_codes": [201]}),
    "http 1.0": Case(f"web.test:{RAW}/http10", 1),
    "chunked": Case(f"web.test:{RAW}/chunked", 1),
    "truncated": Case(f"web.test:{RAW}/truncated", 0),
    "truncated with a rule": Case(f"web.test:{RAW}/truncated", 0,
                                  {"fail_if_body_matches_regexp": ["x"]}),
    "early hints": Case(f"web.test:{RAW}/hints", 1),
    "not http": Case(f"web.test:{RAW}/garbage", 0, differs=PHASES),
    "no answer": Case(f"web.test:{RAW}/nothing", 0),
    "listed version": Case(SITE, 1, {"valid_http_versions": ["HTTP/1.1"]}),
    "unlisted version": Case(SITE, 0, {"valid_http_versions": ["HTTP/2.0"]}),
    "last modified": Case(f"{SITE}/modified", 1),
    "bad last modified": Case(f"{SITE}/undated", 1),
    # Requests.
    "head": Case(SITE, 1, {"method": "HEAD"}),
    "post": Case(SITE, 1, POST),
    "empty post": Case(SITE, 1, {"method": "POST"}),
    "large put": Case(SITE, 1, {"method": "PUT", "body": "x" * 5000}),
    "get with a body": Case(SITE, 1, {"body": "hello"}),
    "delete": Case(SITE, 1, {"method": "DELETE"}),
    "headers": Case(SITE, 1, {"headers": {"accept": "a/b", "User-Agent": "me", "X-Empty": ""}}),
    "host header": Case(SITE, 1, {"headers": {"Host": "virtual.test"}}),
    "hostname": Case(SITE, 1, params={"hostname": "virtual.test"}),
    "basic auth": Case(SITE, 1, BASIC),
    "password file": Case(SITE, 1, {"basic_auth": {"username": "a", "password_file": "../secret"}}),
    "url credentials": Case(f"http://ann:p%40w@web.test:{WEB}/", 1),
    "bearer token": Case(SITE, 1, {"bearer_token": "abc"}),
    "bearer token file": Case(SITE, 1, {"bearer_token_file": "../secret"}),
    "authorization": Case(SITE, 1, {"authorization": {"type": "Token", "credentials": "abc"}}),
    "missing token file": Case(SITE, 0, {"bearer_token_file": "../missing"}, differs=PHASES),
    "oauth2": Case(SITE, 1, {"oauth2": {"client_id": "id", "client_secret": "s", "scopes": ["a"],
                                        "token_url": f"http://127.0.0.1:{TOKENS}/"}}),
    # Rules.
    "required body": Case(SITE, 1, {"fail_if_body_not_matches_regexp": ["is w.ll"]}),
    "missing body": Case(SITE, 0, {"fail_if_body_not_matches_regexp": ["well", "absent"]}),
    "forbidden body": Case(SITE, 0, {"fail_if_body_matches_regexp": ["(?i)WELL"]}),
    "rule after a bad status": Case(f"{SITE}/?status=500", 0,
                                    {"fail_if_body_matches_regexp": ["well"]}),
    "required header": Case(f"{SITE}/tagged", 1,
                            {"fail_if_header_not_matches": header_rule("^blue$")}),
    "forbidden header": Case(f"{SITE}/tagged", 0, {"fail_if_header_matches": header_rule("red")}),
    "missing header": Case(SITE, 0, {"fail_if_header_matches": header_rule("red")}),
    "optional header": Case(SITE, 1, {"fail_if_header_not_matches":
                                      header_rule("red", allow_missing=True)}),
    "gzip": Case(f"{SITE}/gzip", 1, {"compression": "gzip",
                                     "fail_if_body_not_matches_regexp": ["well"]}),
    "brotli": Case(f"{SITE}/br", 1, {"compression": "br"}),
    "deflate": Case(f"{SITE}/deflate", 1, {"compression": "deflate"}),
    "undecoded": Case(f"{SITE}/gzip", 1, {"headers": {"Accept-Encoding": "gzip"}}),
    "not gzip": Case(SITE, 0, {"compression": "gzip"}),
    "at the size limit": Case(SITE, 1, {"body_size_limit": f"{len(TEXT)}B"}),
    "over the size limit": Case(SITE, 0, {"body_size_limit": "100B"}),
    "over it once decoded": Case(f"{SITE}/gzip", 0,
                                 {"body_size_limit": "100B", "compression": "gzip"}),
    # Redirects.
    "relative redirect": Case(f"{SITE}/?to=/next", 1),
    "redirect keeps the host": Case(f"{SITE}/?to=/next", 1, {"headers": {"Host": "virtual.test"}}),
    "redirect elsewhere": Case(f"{SITE}/?to=http://other.test:{OTHER}/", 1,
                               {"headers": {"X-Kept": "1", "Authorization": "dropped"}}),
    "unfollowed redirect": Case(f"{SITE}/?to=/next", 0, {"follow_redirects": False}),
    "expected redirect": Case(f"{SITE}/?to=/next", 1,
                              {"no_follow_redirects": True, "valid_status_codes": [302]}),
    "redirect loop": Case(f"{SITE}/loop", 0),
    "303 after a post": Case(f"{SITE}/?to=/next&status=303", 1, POST),
    "307 after a post": Case(f"{SITE}/?to=/next&status=307", 1, POST),
    "redirect with a cookie": Case(f"{SITE}/?to=/next&cookie=a%3D1", 1),
    "redirect to a closed port": Case(f"{SITE}/?to=http://other.test:{CLOSED}/", 0),
    "redirect to an unknown name": Case(f"{SITE}/?to=http://nowhere.test/", 0),
    "redirect with credentials": Case(f"{SITE}/?to=/next", 1, BASIC),
    "credentials stay home": Case(f"{SITE}/?to=http://other.test:{OTHER}/", 1, BASIC,
                                  differs=("request 1 authorization",)),
    "redirect to tls": Case(f"{SITE}/?to=https://web.test:{TLS}/", 1, trusting()),
    "redirect from tls": Case(f"https://web.test:{TLS}/?to=http://other.test:{OTHER}/", 1,
                              trusting()),
    # TLS.
    "tls": Case(f"https://web.test:{TLS}/", 1, trusting()),
    "tls 1.2": Case(f"https://web.test:{TLS}/", 1, trusting(max_version="TLS12")),
    "server name": Case(f"https://127.0.0.1:{TLS}/", 1, trusting(server_name="web.test")),
    "hostname as server name": Case(f"https://127.0.0.1:{TLS}/", 1, trusting(),
                                    {"hostname": "web.test"}),
    "wrong name": Case(f"https://other.test:{TLS}/", 0, trusting(), differs=CERTIFICATE),
    "unknown authority": Case(f"https://web.test:{TLS}/", 0, differs=CERTIFICATE),
    "expired": Case(f"https://web.test:{EXPIRED}/", 0, trusting(), differs=CERTIFICATE),
    "unverified": Case(f"https://web.test:{EXPIRED}/", 1,
                       {"tls_config": {"insecure_skip_verify": True}},
                       differs=("probe_ssl_last_chain_expiry_timestamp_seconds",)),
    "tls to a plain port": Case(f"https://web.test:{WEB}/", 0, trusting(), timeout="5s"),
    "forbidden tls": Case(f"https://web.test:{TLS}/", 0, {"fail_if_ssl": True, **trusting()}),
    "required tls": Case(SITE, 0, {"fail_if_not_ssl": True}),
    "client certificate": Case(f"https://web.test:{MUTUAL}/", 1,
                               trusting(cert_file="../cert.pem", key_file="../key.pem")),
    "no client certificate": Case(f"https://web.test:{MUTUAL}/", 0, trusting()),
    "http2": Case(f"https://web.test:{H2}/", 1,
                  {"valid_http_versions": ["HTTP/2.0"], **trusting()}),
    "http2 off": Case(f"https://web.test:{H2}/", 1, {"enable_http2": False, **trusting()}),
    # Proxies.
    "proxy": Case(SITE, 1, VIA_PROXY),
    "proxy resolves": Case(SITE, 1, {"skip_resolve_phase_with_proxy": True, **VIA_PROXY}),
    "proxy tunnel": Case(f"https://web.test:{TLS}/", 1, {**VIA_PROXY, **trusting()}),
    "dead proxy": Case(SITE, 0, {"proxy_url": f"http://127.0.0.1:{CLOSED}"}),
}


@pytest.fixture(scope="module")
def mocks(module_rig):
    rig = module_rig
    authority = Authority(rig)
    identity, client = authority.issue("web.test", "alias.test"), authority.issue("client.test")
    for name, path in (("ca", authority.path), ("cert", client.cert), ("key", client.key)):
        rig.write(f"{name}.pem", path.read_text())
    rig.write("secret", "from-a-file\n")

    Dnsmasq(rig, {"web.test": "127.0.0.1", "other.test": "127.0.0.1", "dual.test": "127.0.0.1,::1",
                  "karpenter.dev.svc.cluster.local": "127.0.0.1"})
    Nginx(rig, f"""
        {identity.nginx_directives()} ssl_protocols TLSv1.2 TLSv1.3;
        server {{ listen {H2} ssl http2; return 200 "ok"; }}
        server {{ listen {MUTUAL} ssl; return 200 "ok";
                  ssl_verify_client on; ssl_client_certificate {authority.path}; }}""")
    proxy_config = rig.write("tinyproxy.conf", f"Port {PROXY}\nListen 127.0.0.1\nTimeout 60\n")
    rig.start(["tinyproxy", "-d", "-c", proxy_config]).wait_for_port(PROXY)
    TcpMock(rig, answer_raw, port=RAW)
    TcpMock(rig, stall, port=STALL)
    HttpMock(rig, issue_token, port=TOKENS)
    expired = authority.issue("web.test", days=-1)
    return [HttpMock(rig, answer, port=WEB),
            HttpMock(rig, answer, port=WEB, host="::1"),
            HttpMock(rig, answer, port=TLS, tls=identity.server_context()),
            HttpMock(rig, answer, port=EXPIRED, tls=expired.server_context()),
            HttpMock(rig, answer, port=OTHER)]


@pytest.fixture(scope="module")
def pair(module_rig, mocks):
    return Pair(module_rig, {name: {"prober": "http", "timeout": case.timeout, "http": case.http}
                             for name, case in CASES.items()})


def is_same_page(theirs, ours):
    """sloprobe's Referer has the target's name for its address, and keeps the query at home."""
    named = (theirs or "").replace("//127.0.0.1:", "//web.test:", 1)
    return ours in (named, named.partition("?")[0])


@pytest.mark.parametrize("name", CASES)
def test_probe(pair, mocks, name):
    case = CASES[name]
    outcome = pair.probe(case.target, name, mocks, **case.params)
    assert outcome.theirs.value("probe_success") == case.success
    differing = {key.partition("{")[0] for key, values in outcome.differences.items()
                 if not (key.endswith(" referer") and is_same_page(*values))}
    assert differing == set(case.differs), outcome.differences


@pytest.mark.parametrize("method, path", [
    ("GET", "/probe?target=x"),
    ("GET", "/probe?module=no%22pe&target=x"),
    ("POST", "/probe?module=plain"),
    ("GET", "/probe?module=host+header&target=x&hostname=y"),
    ("GET", "/-/healthy"),
    ("GET", "/-/reload"),
    ("POST", "/-/reload"),
    ("GET", "/logs?id=99999"),
])
def test_other_answers_are_word_for_word(pair, method, path):
    theirs, ours = (server.get(path, method=method)
                    for server in (pair.blackbox, pair.sloprobe))
    assert (ours.status, ours.text) == (theirs.status, theirs.text)


def test_own_metrics_that_alerts_use(pair):
    def blackbox_series(server):
        server.get("/probe", {"module": "nope"})
        lines = server.get("/metrics").text.splitlines()
        return {line.split()[0].partition("{")[0] for line in lines if line.startswith("blackbox_")}
    assert blackbox_series(pair.sloprobe) == blackbox_series(pair.blackbox)
