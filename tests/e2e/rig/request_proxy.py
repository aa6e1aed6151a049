"""Stands between sloprobe and a real Prometheus, to count its queries and to spoil the answers."""

import collections
import json
import re
import socket
import threading
import urllib.parse

from rig.mocks import HttpMock
from rig.web import fetch

Asked = collections.namedtuple("Asked", "params headers samples")

JSON = {"Content-Type": "application/json"}


class PrometheusProxy(HttpMock):
    """Records in `answered` what it has passed on. Each of these may be replaced at any time:

    `upstream`; `refuse(request)`, an HttpMock's answer or None; `rewrite(query)`; and `extra`,
    which are fields to add to every answer.
    """

    def __init__(self, rig, upstream, **options):
        self.upstream = upstream
        self.refuse = lambda request: None
        self.rewrite = lambda query: query
        self.extra = {}
        self.answered = []
        self._released = threading.Event()
        super().__init__(rig, self._pass_on, **options)
        # Or each body waits for the acknowledgement of its headers.
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        rig.callback(self.release)

    def hang(self, request):
        """As `refuse`, it holds each request until release()."""
        self._released.wait()

    def release(self):
        self._released.set()

    def _pass_on(self, request):
        if refusal := self.refuse(request):
            return refusal
        url = urllib.parse.urlsplit(request.path)
        params = dict(urllib.parse.parse_qsl(f"{url.query}&{request.body.decode()}"))
        params["query"] = self.rewrite(params["query"])
        reply = fetch(self.upstream.url + url.path, method="POST",
                      headers={"Content-Type": "application/x-www-form-urlencoded"},
                      body=urllib.parse.urlencode(params))
        if reply.status != 200:
            return reply.status, JSON, reply.body
        answer = reply.json()
        samples = sum(len(row.get("values", [0])) for row in answer["data"]["result"])
        self.answered.append(Asked(params, request.headers, samples))
        return 200, JSON, json.dumps(answer | self.extra)


def left_open(query):
    """Makes Prometheus 2 leave out the sample at the very start of a range, as 3 does."""
    rewritten, ranges = re.subn(r"\[(\d+)s\]", lambda it: f"[{int(it[1]) * 1000 - 1}ms]", query)
    assert ranges == len(re.findall(r"\[\d\w*\]", query)), query
    return rewritten
