"""What Debian's blackbox_exporter is too old to be compared on, and what sloprobe adds."""

import functools
import json
import types

import pytest

from rig.certificates import Authority
from rig.mocks import HttpMock, TcpMock, read_line, udp_mock, unix_mock
from rig.modules import module
from rig.on_demand import HURRY, debug_text, probe_until_known
from rig.peers import GrpcServer, WebsocketServer, mail_server, mail_steps, tls_front
from rig.process import free_port, wait_for
from rig.servers import Dnsmasq, Nginx
from rig.sloprobe import Sloprobe, run_sloprobe

SECRET = "open-sesame"
CHAT = [{"expect": r"^hello (\d+)$", "send": "number $1"}, {"expect": "^echo number 42$"}]


def modules(trust):
    mail = mail_steps("^250 .*")
    mail[0]["labels"] = [{"name": "host", "value": "${host}"}]
    mail[-1]["labels"] = [{"name": "reply", "value": "$0"}]
    return {
        "tcp": module("tcp", tls_config=trust),
        "mail": module("tcp", tls_config=trust, query_response=mail),
        "binary": module("tcp", query_response=[
            {"send": b"\0\xff"}, {"expect_bytes": b"\0\xff\n"}]),
        "login": module("tcp", query_response=[{"send": f"AUTH {SECRET}"}, {"expect": "^OK"}]),
        "unix": module("unix", query_response=[{"send": "GET /\r"}, {"expect": "^over unix$"}]),
        "unix_tls": module("unix", tls=True, tls_config={**trust, "server_name": "shop.test"}),
        "dns": module("dns", query_name="shop.test", query_type="A", tls_config=trust),
        "grpc": module("grpc", tls_config=trust),
        **{f"grpc_{name}": module("grpc", service=name) for name in ("stalls", "junk", "huge")},
        "grpc_guarded": module("grpc", service="guarded", metadata={
            "authorization": [f"Bearer {SECRET}"], "trace-bin": ["a\nb"]}),
        "grpc_refused": module("grpc", service="guarded", metadata={"authorization": [SECRET]}),
        "chat": module("websocket", http_config={"tls_config": trust}, query_response=CHAT),
        "chat_login": module(
            "websocket", http_config={"basic_auth": {"username": "ann", "password": SECRET}},
            headers={"Origin": {"values": ["https://shop.test"]}},
            query_response=[{"expect": "hello", "send": SECRET}, {"expect": "^welcome"}]),
        "healthy": module("http", fail_if_body_json_not_matches_cel='body.health == "OK"'),
        "dated": module("http", fail_if_body_json_matches_cel="timestamp(body.at) < timestamp(0)"),
    }


@pytest.fixture(scope="module")
def world(module_rig):
    rig = module_rig
    authority = Authority(rig)
    certificate = authority.issue("shop.test")
    dnsmasq = Dnsmasq(rig, {"shop.test": "127.0.0.1"})
    grpc = GrpcServer(rig, certificate)
    tls_port, proxy_port = free_port(), free_port()
    nginx = Nginx(rig, f"""
        server {{ listen {tls_port} ssl; listen unix:tls.sock ssl;
                  {certificate.nginx_directives()} }}
        server {{ listen unix:plain.sock; return 200 "over unix"; }}
        server {{ listen {proxy_port} http2; server_name grpc.test;
                  location / {{ grpc_pass {grpc.address}; }} }}
        server {{ listen {proxy_port} http2 default_server; return 503; }}""")
    all_modules = modules({"ca_file": str(authority.path)})
    server = Sloprobe(rig, {"modules": all_modules}, ["--log.prober=debug"])
    return types.SimpleNamespace(
        authority=authority, certificate=certificate, grpc=grpc, nginx=nginx, modules=all_modules,
        proxy=f"127.0.0.1:{proxy_port}",
        chat=WebsocketServer(rig),
        secure={"tcp": f"tls://127.0.0.1:{tls_port}",
                "dns": f"tls://{tls_front(rig, certificate, dnsmasq.port).address}",
                "grpc": f"grpcs://{grpc.tls_address}",
                "chat": WebsocketServer(rig, certificate.server_context()).url},
        server=server, probe=functools.partial(probe_until_known, server))


def test_labels_from_both_sides_of_starttls(rig, world):
    # The line that follows the go-ahead in the clear must not be taken for an answer.
    mail = mail_server(rig, world.certificate, after_go_ahead=b"250 forged\r\n")
    metrics = world.probe(f"shop.test:{mail.port}", "mail")
    assert metrics.verdict == "success"
    assert [sample.labels for sample in metrics.all("probe_expect_info")] == [
        {"host": "mail.test"}, {"reply": "250 ok"}]
    assert metrics.value("probe_ssl_earliest_cert_expiry") == world.certificate.expiry


def test_an_expired_certificate_fails_and_is_still_exported(rig, world):
    expired = world.authority.issue("shop.test", days=-2)
    metrics = world.probe(f"shop.test:{mail_server(rig, expired).port}", "mail")
    assert metrics.verdict == "tls"
    assert metrics.value("probe_ssl_earliest_cert_expiry") == expired.expiry


@pytest.mark.parametrize("answer, expected, due_to_bytes", [
    (lambda line: line, "success", 0),
    (lambda line: line[::-1], "body", 1), (lambda line: line[:2], "body", 0)])
def test_expect_bytes(rig, world, answer, expected, due_to_bytes):
    peer = TcpMock(rig, lambda peer: peer.sendall(answer(read_line(peer))))
    metrics = world.probe(peer.address, "binary")
    assert metrics.verdict == expected
    assert metrics.value("probe_failed_due_to_bytes") == due_to_bytes


def test_unix_sockets(world):
    link = world.server.folder / "nginx"  # A socket's path must be short.
    link.symlink_to(world.nginx.folder)
    assert world.probe("nginx/plain.sock", "unix").verdict == "success"
    assert world.probe("nginx/none.sock", "unix").verdict == "connect"
    assert world.probe("x" * 200, "unix").verdict == "protocol"
    metrics = world.probe("unix://nginx/tls.sock", "unix_tls")
    assert metrics.verdict == "success"
    assert metrics.value("probe_ssl_earliest_cert_expiry") == world.certificate.expiry


@pytest.mark.parametrize("name", ["tcp", "dns", "grpc", "chat"])
def test_a_scheme_turns_tls_on_and_hostname_names_the_peer(world, name):
    target = world.secure[name]
    assert world.probe(target, name).verdict == "tls"
    assert world.probe(target, name, hostname="shop.test:1").verdict == "success"
    assert world.probe(target.replace("127.0.0.1", "shop.test"), name).verdict == "success"


@pytest.mark.parametrize("name, target", [
    ("tcp", "shop.test"), ("tcp", "http://shop.test:80"), ("dns", "shop.test:0"),
    ("grpc", "shop test"), ("chat", "shop.test:80"), ("chat", "http://shop.test")])
def test_a_malformed_target_fails(world, name, target):
    assert world.probe(target, name).verdict == "protocol"


@pytest.mark.parametrize("name, expected, code", [
    ("grpc_guarded", "success", 0), ("grpc_refused", "status", 16), ("grpc_stalls", "timeout", 4),
    ("grpc_junk", "protocol", 13), ("grpc_huge", "protocol", 8)])
def test_grpc_status_codes(world, name, expected, code):
    metrics = world.probe(world.grpc.address, name, HURRY if code == 4 else None)
    assert (metrics.verdict, metrics.value("probe_grpc_status_code")) == (expected, code)


def test_grpc_through_nginx(world):
    assert world.probe(world.proxy, "grpc", hostname="grpc.test").verdict == "success"
    metrics = world.probe(world.proxy, "grpc")
    assert (metrics.verdict, metrics.value("probe_grpc_status_code")) == ("status", 14)


def test_websocket_conversation(rig, world):
    chat = WebsocketServer(rig)
    metrics = world.probe(chat.url + "/room?id=7", "chat", hostname="chat.test")
    assert metrics.verdict == "success"
    assert metrics.value("probe_websocket_status_code") == 101
    assert metrics.value("probe_websocket_connection_upgraded") == 1
    assert metrics.value("probe_websocket_failed_due_to_regex") == 0
    assert {s.labels["phase"] for s in metrics.all("probe_websocket_duration_seconds")} == {
        "resolve", "connect", "processing", "transfer"}
    [(path, headers)] = chat.requests
    assert (path, headers["Host"]) == ("/room?id=7", "chat.test")
    assert wait_for(lambda: chat.close_codes) == [1000]


def test_websocket_credentials_and_a_message_that_does_not_match(rig, world):
    chat = WebsocketServer(rig)
    metrics = world.probe(chat.url, "chat_login")
    assert (metrics.verdict, metrics.value("probe_websocket_failed_due_to_regex")) == ("body", 1)
    [(_, headers)] = chat.requests
    assert headers["Authorization"] == "Basic YW5uOm9wZW4tc2VzYW1l"
    assert headers["Origin"] == "https://shop.test"


def test_a_refused_upgrade_keeps_its_status(world):
    metrics = world.probe(f"ws://127.0.0.1:{world.nginx.port}", "chat")
    assert (metrics.verdict, metrics.value("probe_websocket_status_code")) == ("status", 200)
    assert metrics.value("probe_websocket_connection_upgraded") == 0


def test_a_peer_that_repeats_a_secret_does_not_reveal_it(rig, world):
    parrot = TcpMock(rig, lambda peer: peer.sendall(b"ERR " + read_line(peer)))
    for name, target in [("login", parrot.address), ("grpc_refused", world.grpc.address),
                         ("chat_login", world.chat.url)]:
        text = debug_text(world.server, target, name)
        assert "probe_success 0" in text and SECRET not in text
    assert SECRET not in world.server.log()


@pytest.mark.parametrize("body, expected", [
    ('{"health": "OK"}', "success"), ('{"health": "DOWN"}', "body"), ("{}", "body"),
    ("OK", "body")])
def test_cel_judges_a_json_body(rig, world, body, expected):
    metrics = world.probe(HttpMock(rig, lambda request: (200, {}, body)).url, "healthy")
    assert metrics.verdict == expected
    assert metrics.value("probe_failed_due_to_cel") == (expected != "success")


def test_cel_beyond_our_part_is_never_evaluated(world):
    reply = world.server.get("/probe", {"module": "dated", "target": world.nginx.url})
    assert reply.status == 501 and "`timestamp`" in reply.text


def test_host_rules_bind_every_prober(rig, world):
    reached = []
    tcp = TcpMock(rig, reached.append).address
    server = Sloprobe(rig, {"modules": {**world.modules, "icmp": module("icmp")},
                            "on_demand": {"allow": ["192.0.2.0/24", "*.svc"]}})
    for name, target in [
            ("tcp", tcp), ("grpc", tcp), ("chat", f"ws://{tcp}"), ("icmp", "127.0.0.1"),
            ("dns", udp_mock(rig, lambda query, reply: reached.append(query))),
            ("unix", unix_mock(rig, reached.append)), ("unix", rig.folder / "a.svc")]:
        assert server.get("/probe", {"module": name, "target": target}).status == 403, name
    assert probe_until_known(server, "192.0.2.7", "icmp").verdict == "success"
    assert reached == []


def test_scheduled_targets_get_a_module_and_an_slo_by_scheme(rig, world):
    urls = {"tcp": f"tcp://shop.test:{world.nginx.port}", "grpc": f"grpc://{world.grpc.address}",
            "icmp": "icmp://shop.test", "ws": world.chat.url,
            **{url.partition(":")[0]: url.replace("127.0.0.1", "shop.test")
               for name, url in world.secure.items() if name != "dns"}}
    server = Sloprobe(rig, {"defaults": {"interval": "500ms"}, "targets": [
        *({"name": name, "url": url} for name, url in urls.items()),
        {"name": "down", "url": f"tcp://127.0.0.1:{free_port()}"},
        {"name": "ours", "url": urls["tcp"], "tcp": {"source_ip_address": "203.0.113.1"}},
    ]}, env={"SSL_CERT_FILE": str(world.authority.path)})

    def good_seconds(metrics, name):
        return metrics.sum("sloprobe_slo_time_seconds_total", target=name, verdict="good")
    metrics = server.wait_for_metrics(lambda m: all(good_seconds(m, name) for name in urls))
    for name in ("tls", "grpcs", "wss"):
        assert metrics.value("sloprobe_tls_cert_expiry_timestamp_seconds",
                             target=name) == world.certificate.expiry
    metrics = server.wait_for_probes("down", "failure")
    assert metrics.value("sloprobe_probe_failures_total", target="down", reason="connect") > 0
    assert metrics.value("sloprobe_slo_availability_ratio", target="down") == 0
    metrics = server.wait_for_probes("ours", "unknown")
    assert metrics.value("sloprobe_probes_total", target="ours", result="failure") == 0


def test_each_address_of_a_name_is_probed_on_its_own(rig, world):
    """Only 127.0.0.1 has the servers, so a probe that ignored its address would be found out."""
    dnsmasq = Dnsmasq(rig, {"pods.test": ["127.0.0.1", "192.0.2.7"]}, port=free_port())
    urls = {"tcp": f"tcp://pods.test:{world.nginx.port}", "ws": f"ws://pods.test:{world.chat.port}",
            "grpc": f"grpc://pods.test:{world.grpc.port}"}
    server = Sloprobe(rig, {
        "dns": {"servers": [f"127.0.0.1:{dnsmasq.port}"]}, "modules": {"dns": world.modules["dns"]},
        "defaults": {"interval": "500ms", "endpoints": "any"},
        "targets": [*({"name": name, "url": url} for name, url in urls.items()),
                    {"name": "dns", "url": "pods.test", "module": "dns"}]})

    def endpoints(metrics, name):
        return {sample.labels["address"].partition(":")[0]: sample.value
                for sample in metrics.all("sloprobe_endpoint_up", target=name)}
    for name in [*urls, "dns"]:
        server.wait_for_metrics(lambda m: endpoints(m, name) == {"127.0.0.1": 1, "192.0.2.7": 0})


def test_check_takes_every_scheme(rig, world):
    for url in (f"tcp://shop.test:{world.nginx.port}", f"grpc://{world.grpc.address}",
                "icmp://shop.test", world.chat.url):
        done = run_sloprobe("check", url, cwd=rig.folder)
        assert done.returncode == 0 and "127.0.0.1" in done.stdout, done.stdout + done.stderr
    done = run_sloprobe("check", f"ws://127.0.0.1:{world.nginx.port}", "--format=json",
                        cwd=rig.folder)
    assert done.returncode == 1
    assert json.loads(done.stdout)["error"] == "the upgrade was refused with status 200"
