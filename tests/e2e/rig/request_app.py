"""A web server that is instrumented with Prometheus's own client. Arguments: PORT LOG.

It answers /HANDLER/STATUS with that status, and adds `TIME HANDLER STATUS` to the log.
"""

import http.server
import sys
import time

import prometheus_client

REQUESTS = prometheus_client.Counter("http_requests", "Answers sent.", ["handler", "code"])
DURATIONS = prometheus_client.Histogram(
    "http_request_duration_seconds", "Time to answer.", ["handler"], buckets=(0.1, 1, 10))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/metrics":
            status, body = 200, prometheus_client.generate_latest()
        else:
            _, handler, code = self.path.split("/")
            status, body = int(code), b""
            with DURATIONS.labels(handler).time(), open(sys.argv[2], "a") as log:
                REQUESTS.labels(handler, code).inc()
                print(time.time(), handler, code, file=log)
        self.send_response_only(status)
        self.send_header("Content-Type", prometheus_client.CONTENT_TYPE_LATEST)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
