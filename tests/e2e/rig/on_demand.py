"""One probe through /probe."""

from rig.metrics import Metrics
from rig.process import wait_for

TIMEOUT_HEADER = "X-Prometheus-Scrape-Timeout-Seconds"
# Less the default offset, this leaves half a second.
HURRY = {TIMEOUT_HEADER: "1"}


class ProbeMetrics(Metrics):
    def __init__(self, reply):
        assert reply.status == 200, reply.text
        super().__init__(reply.text)

    @property
    def verdict(self):
        """`success`, or the reason of the failure, which only sloprobe gives."""
        if self.value("probe_success") == 1:
            return "success"
        return self.all("probe_failure_info")[0].labels["reason"]


def call(server, target, module="http_2xx", headers=None, **params):
    """The reply, whatever its status."""
    return server.get("/probe", {"target": target, "module": module, **params}, headers=headers)


def probe(server, target, module="http_2xx", headers=None, **params):
    return ProbeMetrics(call(server, target, module, headers, **params))


def probe_until_known(server, target, module, headers=None, **params):
    """Asks again if a busy machine left the outcome unknown, which is a 503."""
    def ask():
        reply = call(server, target, module, headers, **params)
        return reply.status != 503 and ProbeMetrics(reply)
    return wait_for(ask, f"a verdict on {target}", timeout=30)


def passes(server, target, module="http_2xx", **params):
    return probe(server, target, module, **params).value("probe_success") == 1


def debug_text(server, target, module):
    return call(server, target, module, debug="true").text
