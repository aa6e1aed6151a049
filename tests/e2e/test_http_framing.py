"""The same bytes get the same verdict over HTTP and HTTPS, with any libcurl, and pass exactly when
they pass blackbox_exporter."""

import concurrent.futures
import socket
import struct
import threading
import types

import pytest

from rig.certificates import Authority
from rig.check import check, verdict
from rig.mocks import HttpMock, TcpMock, replies, stall
from rig.modules import http_modules
from rig.on_demand import passes, probe
from rig.parity import Pair
from rig.sloprobe import Sloprobe

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
SIZED = b"Content-Length: 4\r\n\r\nbody"

# The verdict, and a script whose body, if it passes, is "body".
RESPONSES = {
    "sized": ("success", replies(OK + SIZED)),
    "to the end": ("success", replies(OK + b"\r\nbo", b"dy")),
    "bare line ends": ("success", replies(b"HTTP/1.0 200\n\nbody")),
    "no reason": ("success", replies(b"HTTP/1.1 200\r\n" + SIZED)),
    "a byte at a time": ("success", replies(*(bytes([byte]) for byte in OK + SIZED))),
    "hints": ("success", replies(b"HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n", OK + SIZED)),
    "folded header": ("success", replies(OK + b"A: 1\r\n 2\r\n" + SIZED)),
    "empty fold": ("success", replies(OK + b"A:\r\n \r\n\t2\r\n" + SIZED)),
    "latin-1 header": ("success", replies(OK + b"A: \xe9\r\nEmpty:\r\n" + SIZED)),
    "long header": ("success", replies(OK + b"A: " + b"a" * 90_000 + b"\r\n" + SIZED)),
    "more than its length": ("success", replies(OK + SIZED + b" and more")),
    "empty length": ("success", replies(OK + b"Content-Length:\r\n\r\nbody")),
    "its length twice": ("success", replies(OK + b"content-length:4\r\n" + SIZED)),
    "chunks": ("success", replies(CHUNKED + b"01;x=y\r\nb\r\n3\r\nody\r\n0\r\n\r\n")),
    "trailers": ("success", replies(CHUNKED + b"4\r\nbody\r\n0\r\nA: 1\r\n\r\n")),
    "a coding in 1.0": ("success", replies(b"HTTP/1.0 200\r\nTransfer-Encoding: none\r\n" + SIZED)),
    "chunks beat a length": ("success", replies(
        OK + b"Content-Length: 2\r\nTransfer-Encoding: Chunked\r\n\r\n4\r\nbody\r\n0\r\n\r\n")),

    "nothing": ("protocol", replies()),
    "ssh": ("protocol", replies(b"SSH-2.0-OpenSSH\r\n")),
    "half a head": ("protocol", replies(OK + b"Half: a head")),
    "only hints": ("protocol", replies(b"HTTP/1.1 103 Early Hints\r\n\r\n")),
    "short status": ("protocol", replies(b"HTTP/1.1 20 OK\r\n" + SIZED)),
    "long status": ("protocol", replies(b"HTTP/1.1 2000 OK\r\n" + SIZED)),
    "no version": ("protocol", replies(b"HTTP/ 200 OK\r\n" + SIZED)),
    "half a version": ("protocol", replies(b"HTTP/1 200 OK\r\n" + SIZED)),
    "no colon": ("protocol", replies(OK + b"nonsense\r\n" + SIZED)),
    "folded first": ("protocol", replies(OK + b" A: 1\r\n" + SIZED)),
    "endless headers": ("protocol", replies(OK, forever=b"X-Again: 1\r\n" * 100)),
    "endless line": ("protocol", replies(OK + b"X-Long: ", forever=b"a" * 4096)),
    "endless hints": ("protocol", replies(forever=b"HTTP/1.1 100 Continue\r\n\r\n" * 100)),
    "two lengths": ("protocol", replies(OK + b"Content-Length: 2\r\n" + SIZED)),
    "length in words": ("protocol", replies(OK + b"Content-Length: 4x\r\n\r\nbody")),
    "negative length": ("protocol", replies(OK + b"Content-Length: -4\r\n\r\nbody")),
    "negative zero": ("protocol", replies(OK + b"Content-Length: -0\r\n\r\nbody")),
    "unknown coding": ("protocol", replies(OK + b"Transfer-Encoding: rot13\r\n" + SIZED)),

    "short body": ("body", replies(OK + b"Content-Length: 9\r\n\r\nbody")),
    "short and identity": ("body", replies(
        OK + b"Transfer-Encoding: identity\r\nContent-Length: 9\r\n\r\nbody")),
    "no last chunk": ("body", replies(CHUNKED + b"4\r\nbody\r\n")),
    "half a trailer": ("body", replies(CHUNKED + b"4\r\nbody\r\n0\r\nA: 1")),
    "size in words": ("body", replies(CHUNKED + b"4\r\nbody\r\nzero\r\n\r\n")),
    "vast size": ("body", replies(CHUNKED + b"10000000000000004\r\nbody\r\n0\r\n\r\n")),
}


@pytest.fixture(scope="module")
def lab(module_rig):
    ca = Authority(module_rig)
    modules = http_modules(it={"fail_if_body_not_matches_regexp": ["^body$"],
                               "tls_config": {"ca_file": str(ca.path)}})["modules"]
    return types.SimpleNamespace(pair=Pair(module_rig, modules),
                                 tls=ca.issue("127.0.0.1").server_context())


@pytest.mark.parametrize("name", RESPONSES)
def test_http_https_and_blackbox_exporter_agree(rig, lab, name):
    expected, script = RESPONSES[name]

    def then_close_tls(peer):
        script(peer)
        peer.unwrap()
    plain = f"http://{TcpMock(rig, script).address}"
    secure = f"https://{TcpMock(rig, then_close_tls, tls=lab.tls).address}"
    verdicts = [probe(lab.pair.sloprobe, url, "it").verdict for url in (plain, secure)]
    assert verdicts == [expected, expected]
    assert passes(lab.pair.blackbox, plain, "it") == (expected == "success")


def test_a_body_may_end_with_the_connection_and_no_tls_goodbye(rig, lab):
    secure = f"https://{TcpMock(rig, RESPONSES['to the end'][1], tls=lab.tls).address}"
    assert passes(lab.pair.sloprobe, secure, "it") and passes(lab.pair.blackbox, secure, "it")


def test_a_folded_first_header_does_not_reach_into_the_response_before(rig, lab):
    """It would on a libcurl handle that is used twice, and corrupt the heap."""
    server = Sloprobe(rig, http_modules(http_2xx={"tls_config": {"insecure_skip_verify": True}}),
                      ["--probe.threads=1"])
    sound, folded = (f"https://{TcpMock(rig, RESPONSES[name][1], tls=lab.tls).address}"
                     for name in ("sized", "folded first"))
    verdicts = [probe(server, url).verdict for url in (sound, folded) * 5]
    assert verdicts == ["success", "protocol"] * 5


@pytest.mark.parametrize("response, keys", [
    (OK + SIZED, {}), (CHUNKED + b"0\r\n\r\n", {}), (b"HTTP/1.1 204 No Content\r\n\r\n", {}),
    (OK + b"Content-Length: 0\r\n\r\n", {}), (CHUNKED, {"method": "HEAD"})])
def test_a_whole_response_ends_the_probe_though_the_connection_stays_open(rig, response, keys):
    def serve(peer):
        replies(response)(peer)
        stall(peer)
    assert verdict(check(rig, TcpMock(rig, serve).address, **keys)) == "success"


def test_another_protocol_is_recognised_before_it_ends_a_line(rig):
    def serve(peer):
        peer.sendall(b"\x00\x00\x06\x04")
        stall(peer)
    assert check(rig, TcpMock(rig, serve).address)["error"] == "no valid response: it is not HTTP"


@pytest.mark.parametrize("upload", [0, 8 << 20])
def test_a_reset_does_not_pass_for_the_end_of_the_body(rig, upload):
    def serve(peer):
        replies(OK + b"\r\nbo")(peer)
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    body_file = str(rig.write("body", bytes(upload)))
    site = TcpMock(rig, serve)
    assert verdict(check(rig, site.address, method="PUT", body_file=body_file)) == "body"


def test_a_large_body_is_sent_whole_and_an_early_answer_is_heard(rig):
    body = bytes(range(256)) * (32 << 10)
    server = Sloprobe(rig, http_modules(
        it={"method": "PUT", "body_file": str(rig.write("body", body))}))
    site = HttpMock(rig)
    assert passes(server, site.url, "it")
    assert site.requests[0].body == body

    # It reads no further, but stays: libcurl may meet a reset before it has read the answer.
    def refuse(peer):
        replies(b"HTTP/1.1 413 Too Large\r\n" + SIZED)(peer)
        over.wait()
    over = threading.Event()
    refusing = TcpMock(rig, refuse)
    rig.callback(over.set)
    assert probe(server, refusing.address, "it").value("probe_http_status_code") == 413


def test_a_connection_that_takes_time_is_awaited_and_timed(rig):
    """A full backlog drops the first SYN, and the second comes a second later."""
    with socket.create_server(("127.0.0.1", 0), backlog=0) as listener:
        address = "127.0.0.1:%d" % listener.getsockname()[1]
        with socket.create_connection(listener.getsockname()):
            result = check(rig, address, timeout="500ms")
            assert result["error"] == "timed out after 500ms while connecting"

            server = Sloprobe(rig)
            answer = rig.enter_context(concurrent.futures.ThreadPoolExecutor()).submit(
                probe, server, address)
            server.wait_for_metrics(lambda m: m.sum("sloprobe_probes_in_flight") == 1)
            listener.accept()[0].close()
        with listener.accept()[0] as peer:
            replies(OK + SIZED)(peer)
    metrics = answer.result()
    assert metrics.verdict == "success"
    assert metrics.value("probe_http_duration_seconds", phase="connect") > 0.9
