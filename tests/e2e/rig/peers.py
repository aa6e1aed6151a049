"""Servers for the protocols other than HTTP."""

import asyncio
import base64
import contextlib
import hashlib
import re
import socket
import sys
import threading
from pathlib import Path

import websockets

from rig.mocks import TcpMock, read_line
from rig.process import free_port

GRPC_SERVER = Path(__file__).with_name("grpc_health_server.py")


def mail_server(rig, certificate, after_go_ahead=b""):
    """Speaks enough SMTP for STARTTLS."""
    def serve(peer):
        peer.sendall(b"220-first line\r\n220 mail.test ESMTP\r\n")
        if read_line(peer) != b"STARTTLS mail.test\n":
            return
        peer.sendall(b"220 go ahead\r\n" + after_go_ahead)
        with certificate.server_context().wrap_socket(peer, server_side=True) as secure:
            if read_line(secure) == b"NOOP\n":
                secure.sendall(b"250 ok\r\n")
    return TcpMock(rig, serve)


def mail_steps(last="^250 ok$"):
    return [{"expect": r"^220 (?P<host>\S+) ESMTP$", "send": "STARTTLS ${host}"},
            {"expect": "^220 go"}, {"starttls": True}, {"send": "NOOP"}, {"expect": last}]


def tls_front(rig, certificate, port):
    """DNS over TLS: relays one query to the name server on `port`, and its reply in two pieces."""
    def serve(peer):
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            upstream.sendall(peer.recv(4096))
            size = upstream.recv(2, socket.MSG_WAITALL)
            peer.sendall(size)
            peer.sendall(upstream.recv(int.from_bytes(size, "big"), socket.MSG_WAITALL))
    return TcpMock(rig, serve, tls=certificate.server_context())


class GrpcServer:
    """python3-grpcio, plain at `address` and with `certificate` at `tls_address`."""

    def __init__(self, rig, certificate):
        self.port, tls_port = free_port(), free_port()
        self.address, self.tls_address = f"127.0.0.1:{self.port}", f"127.0.0.1:{tls_port}"
        self.process = rig.start(
            [sys.executable, GRPC_SERVER, self.port, tls_port, certificate.cert, certificate.key])
        self.process.wait_for_port(self.port)
        self.process.wait_for_port(tls_port)


UPGRADE = (b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
           b"Sec-WebSocket-Accept: %s\r\n\r\n")


def upgraded(then, answer=UPGRADE):
    """For a TcpMock: accepts a WebSocket by hand, and gives the peer to `then`."""
    def serve(peer):
        key = re.search(rb"Sec-WebSocket-Key: (\S+)", peer.recv(4096))[1]
        accept = hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        peer.sendall(answer % base64.b64encode(accept))
        then(peer)
    return serve


class WebsocketServer:
    """python3-websockets. It greets, pings, and echoes each message in two fragments."""

    def __init__(self, rig, tls=None):
        self.port = free_port()
        self.url = f"{'wss' if tls else 'ws'}://127.0.0.1:{self.port}"
        self.requests = []  # (path, headers)
        self.close_codes = []
        listener = socket.create_server(("127.0.0.1", self.port))
        stopped = threading.Event()

        async def run():
            async with websockets.serve(self._talk, sock=listener, ssl=tls, close_timeout=0.1):
                await asyncio.to_thread(stopped.wait)
        thread = threading.Thread(target=asyncio.run, args=(run(),), daemon=True)
        thread.start()
        rig.callback(thread.join, 10)
        rig.callback(stopped.set)

    async def _talk(self, connection):
        if hasattr(connection, "request"):  # From version 14.
            self.requests.append((connection.request.path, connection.request.headers))
        else:
            self.requests.append((connection.path, connection.request_headers))
        with contextlib.suppress(websockets.ConnectionClosed):
            await connection.send("hello 42")
            async for message in connection:
                await (await connection.ping())
                await connection.send(["echo ", message])
        await connection.wait_closed()
        self.close_codes.append(connection.close_code)
