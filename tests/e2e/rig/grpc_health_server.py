"""A gRPC server with the health service. Usage: [HOST:]PORT [TLS_PORT CERT KEY]

The name of the service that a client asks about chooses the answer.
"""

import concurrent.futures
import sys
import threading
from pathlib import Path

import grpc

SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


def check(request, context):
    service = request[2:].decode()
    metadata = dict(context.invocation_metadata())
    if service == "stalls":
        ended = threading.Event()
        context.add_callback(ended.set)
        ended.wait(120)
    if service == "guarded" and (metadata.get("authorization"), metadata.get("trace-bin")) != (
            "Bearer open-sesame", b"a\nb"):
        context.abort(grpc.StatusCode.UNAUTHENTICATED, f"refused {metadata}")
    answers = {"": SERVING, "guarded": SERVING, "stalls": SERVING, "down": NOT_SERVING,
               "undecided": b"", "junk": b"\xff\xff", "huge": b"\0" * (1 << 20)}
    if service not in answers:
        context.abort(grpc.StatusCode.NOT_FOUND, "unknown service")
    return answers[service]


def main(address, tls_port=None, cert=None, key=None):
    server = grpc.server(concurrent.futures.ThreadPoolExecutor(8))
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(
        "grpc.health.v1.Health", {"Check": grpc.unary_unary_rpc_method_handler(check)})])
    server.add_insecure_port(address if ":" in address else f"127.0.0.1:{address}")
    if tls_port:
        server.add_secure_port(f"127.0.0.1:{tls_port}", grpc.ssl_server_credentials(
            [(Path(key).read_bytes(), Path(cert).read_bytes())]))
    server.start()
    threading.Event().wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
