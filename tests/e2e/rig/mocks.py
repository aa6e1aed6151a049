"""Peers written in Python, for behaviour that no real server can be told to show."""

import collections
import contextlib
import http.server
import socket
import socketserver
import threading

from rig.process import free_port

ReceivedRequest = collections.namedtuple("ReceivedRequest", "method path headers body")


class TcpMock(socketserver.ThreadingTCPServer):
    """Calls serve(socket) on a thread for each connection. `tls` is a server's ssl.SSLContext."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 4096

    def __init__(self, rig, serve, host="127.0.0.1", port=None, tls=None):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.port = port or free_port()
        self.address = f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"
        self.connections = 0
        self._serve, self._tls = serve, tls
        super().__init__((host, self.port), None)
        threading.Thread(target=self.serve_forever, args=(1,), daemon=True).start()
        rig.callback(self.stop)

    def stop(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # Wakes the thread that accepts.
        self.shutdown()
        self.server_close()

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def finish_request(self, request, client_address):
        # Probers hang up whenever they have seen enough.
        with contextlib.suppress(OSError):
            with self._tls.wrap_socket(request, server_side=True) if self._tls else request as peer:
                self._serve(peer)


def stall(peer):
    """Reads until the client hangs up, and never answers."""
    while peer.recv(65536):
        pass


def replies(*pieces, forever=None):
    """A TcpMock's script: reads a request, sends `pieces`, and then repeats `forever`."""
    def serve(peer):
        peer.recv(65536)
        for piece in pieces:
            peer.sendall(piece)
        while forever:
            peer.sendall(forever)
    return serve


def endless(piece, first=b""):
    def serve(peer):
        peer.sendall(first)
        batch = piece * (65536 // len(piece) + 1)
        while True:
            peer.sendall(batch)
    return serve


def read_line(peer):
    """Reads no further than the line's end, so that a TLS handshake may follow."""
    line = b""
    while not line.endswith(b"\n") and (byte := peer.recv(1)):
        line += byte
    return line


class HttpMock(TcpMock):
    """Records `requests`, and answers each with answer(request), which may be replaced.

    An answer is a status, or (status, headers, body), where headers is a dict or a list of pairs.
    """

    def __init__(self, rig, answer=lambda request: 200, **options):
        self.answer = answer
        self.requests = []
        super().__init__(rig, lambda peer: _Handler(peer, peer.getpeername(), self), **options)
        self.url = f"{'https' if options.get('tls') else 'http'}://{self.address}"


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def _read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def _answer(self):
        request = ReceivedRequest(self.command, self.path, self.headers, self._read_body())
        self.server.requests.append(request)
        answer = self.server.answer(request)
        status, headers, body = (answer, {}, b"") if isinstance(answer, int) else answer
        body = body.encode() if isinstance(body, str) else body
        self.send_response_only(status)
        for name, value in headers.items() if isinstance(headers, dict) else headers:
            self.send_header(name, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_DELETE = do_GET = do_HEAD = do_OPTIONS = do_PATCH = do_POST = do_PUT = _answer

    def log_message(self, *args):
        pass


def redirects(routes):
    """An HttpMock's answer: a 302 for each path in `routes`, and 200 for any other."""
    def answer(request):
        return (302, {"Location": routes[request.path]}, "") if request.path in routes else 200
    return answer


def _serve_until_stopped(rig, server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    rig.callback(server.server_close)
    rig.callback(server.shutdown)


def udp_mock(rig, serve, host="127.0.0.1", port=None):
    """Calls serve(datagram, reply) for each datagram, and returns the address."""
    def handle(request, client, _):
        with contextlib.suppress(OSError):
            serve(request[0], lambda data: request[1].sendto(data, client))
    port = port or free_port()
    _serve_until_stopped(rig, socketserver.ThreadingUDPServer((host, port), handle))
    return f"{host}:{port}"


def unix_mock(rig, serve):
    """Calls serve(socket) for each connection, and returns a name in the abstract namespace."""
    def handle(peer, *_):
        with contextlib.suppress(OSError):
            serve(peer)
    name = f"mock-{free_port()}"
    _serve_until_stopped(rig, socketserver.ThreadingUnixStreamServer("\0" + name, handle))
    return "@" + name
