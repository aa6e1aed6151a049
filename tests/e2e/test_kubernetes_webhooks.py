"""Webhooks and APIServices are verified against their caBundle, as the API server would."""

import base64
import itertools

import pytest

from rig.certificates import Authority
from rig.kubernetes import annotated, ca_bundle
from rig.mocks import HttpMock
from rig.tracking import Target, auto, start_as_admin, wait_for_targets

EXPIRY = "sloprobe_tls_cert_expiry_timestamp_seconds"

_numbers = itertools.count(10)


class Hooks:
    """A namespace of Services that serve certificates from `authority`."""

    def __init__(self, rig, cluster):
        self._rig, self.cluster, self.authority = rig, cluster, Authority(rig)
        self.namespace = cluster.namespace(f"hooks-{next(_numbers)}")
        self.pods = {}

    def serve(self, name, *certificates):
        """One pod for each certificate, by default one that is right. Returns the first."""
        certificates = certificates or [self.certificate(name)]
        addresses = {f"{name}-{index}": f"192.0.2.{next(_numbers)}"
                     for index in range(len(certificates))}
        for (pod, address), certificate in zip(addresses.items(), certificates):
            self.pods[pod] = HttpMock(self._rig, lambda request: 404, host=address, port=9443,
                                      tls=certificate.server_context())
        self.namespace.put_service(name, ports=[{"name": "http", "port": 443, "targetPort": 9443}])
        self.namespace.put_pods(name, addresses, port=9443)
        return certificates[0]

    def certificate(self, name, authority=None, **options):
        return (authority or self.authority).issue(f"{name}.{self.namespace.name}.svc", **options)

    def client(self, name, bundle=None, **service):
        return {"service": {"namespace": self.namespace.name, "name": name, **service},
                "caBundle": ca_bundle(self.authority) if bundle is None else bundle}

    def admit(self, name, *clients, annotations=None):
        """An admission webhook with no rules, which the API server itself never calls."""
        self.cluster.put({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": f"{name}.{self.namespace.name}",
                         "annotations": annotated(annotations)},
            "webhooks": [{"name": f"hook-{index}.hooks.test", "clientConfig": client,
                          "sideEffects": "None", "admissionReviewVersions": ["v1"]}
                         for index, client in enumerate(clients or [self.client(name)])]})

    def extend(self, name, annotations=None, **spec):
        group = f"{name}.{self.namespace.name}.test"
        self.cluster.put({
            "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService",
            "metadata": {"name": f"v1.{group}", "annotations": annotated(annotations)},
            "spec": {"group": group, "version": "v1", "groupPriorityMinimum": 1,
                     "versionPriority": 1, **spec}})

    def start(self, config=None):
        self.sloprobe = start_as_admin(
            self._rig, self.cluster, config or auto(self.namespace, "webhook"))

    def name(self, service):
        return f"webhook/{self.namespace.name}/{service}"

    def target(self, service):
        return Target(self.sloprobe, self.name(service))

    def assert_verdicts(self, **verdicts):
        """Each is "success", or the reason of a failure."""
        wait_for_targets(self.sloprobe, *map(self.name, verdicts))
        for service, verdict in verdicts.items():
            target = self.target(service)
            target.wait_for("sloprobe_target_up", int(verdict == "success"))
            assert target.reasons() == {verdict} - {"success"}, service


@pytest.fixture
def hooks(rig, cluster):
    return Hooks(rig, cluster)


def test_conversion_webhooks_and_api_services_are_verified_and_followed(rig, hooks):
    stale = ca_bundle(Authority(rig, "Old CA"))

    def convert(bundle):
        hooks.cluster.define("widgets.test", "Widget", conversion={
            "strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"],
                                               "clientConfig": hooks.client("convert", bundle)}})

    certificate = hooks.serve("convert")
    hooks.serve("verified")
    hooks.serve("insecure", Authority(rig, "Self").issue("localhost", days=-1))
    convert(None)
    hooks.extend("verified", **hooks.client("verified"))
    hooks.extend("insecure", insecureSkipTLSVerify=True, **hooks.client("insecure", ""))
    hooks.start()
    hooks.assert_verdicts(convert="success", verified="success", insecure="success")
    details = hooks.target("convert").details()
    assert (details["module"], details["labels"]) == (
        "webhook", {"target_namespace": hooks.namespace.name, "target_service": "convert"})
    assert hooks.target("convert").value(EXPIRY) == certificate.expiry
    assert hooks.target("insecure").value(EXPIRY) is None
    assert hooks.pods["convert-0"].requests == []

    convert(stale)
    hooks.extend("verified", **hooks.client("verified", stale))
    hooks.assert_verdicts(convert="tls", verified="tls", insecure="success")
    convert(None)
    hooks.target("convert").wait_for("sloprobe_target_up", 1)
    hooks.cluster.must("DELETE", "/apis/apiregistration.k8s.io/v1/apiservices/"
                                 f"v1.verified.{hooks.namespace.name}.test")
    wait_for_targets(hooks.sloprobe, hooks.name("convert"), hooks.name("insecure"))


def test_a_certificate_passes_only_where_the_api_server_would_take_it(rig, hooks):
    other, expired = Authority(rig, "Other CA"), Authority(rig, "Expired CA", days=-1)
    intermediate = Authority(rig, "Intermediate", parent=hooks.authority)
    garbage = base64.b64encode(b"not a certificate").decode()
    cases = {  # The certificates of its pods, its bundle, and the verdict.
        "misnamed": ([hooks.authority.issue("misnamed")], None, "tls"),
        "expired": ([hooks.certificate("expired", days=-1)], None, "tls"),
        "oldroot": ([hooks.certificate("oldroot", expired)], ca_bundle(expired), "tls"),
        "garbage": ([], garbage, "tls"),
        "uninjected": ([], "", "tls"),
        "rotating": ([], ca_bundle(expired, other, hooks.authority), "success"),
        "chain": ([hooks.certificate("chain", intermediate)], None, "success"),
        "pinned": ([hooks.certificate("pinned", intermediate)], ca_bundle(intermediate), "success"),
        "mixed": ([hooks.certificate("mixed", other), hooks.certificate("mixed")], None, "success")}
    for name, (certificates, bundle, _) in cases.items():
        hooks.serve(name, *certificates)
        hooks.admit(name, hooks.client(name, bundle))
    hooks.start()
    hooks.assert_verdicts(**{name: verdict for name, (*_, verdict) in cases.items()})
    assert hooks.target("mixed").by("pod", "sloprobe_endpoint_up") == {"mixed-0": 0, "mixed-1": 1}
    # A root that has ended, and that nothing relies on, is no reason for an alert.
    assert hooks.target("rotating").value(EXPIRY) == pytest.approx(
        hooks.certificate("rotating").expiry, abs=600)


def test_a_service_is_one_target_and_each_of_its_ports_and_bundles_must_pass(rig, hooks):
    for name in ("same", "bundles", "ports", "empty"):
        hooks.serve(name)
        hooks.admit(name)
    hooks.admit("same-again", hooks.client("same", path="/a"), hooks.client("same", path="/b"))
    hooks.admit("bundles-again", hooks.client("bundles", ca_bundle(Authority(rig, "Old CA"))))
    hooks.admit("ports-again", hooks.client("ports", port=8443))
    hooks.namespace.put_service("ports", ports=[
        {"name": "http", "port": 443, "targetPort": 9443}, {"name": "other", "port": 8443}])
    hooks.cluster.patch(
        f"/apis/discovery.k8s.io/v1/namespaces/{hooks.namespace.name}/endpointslices/ports-ipv4",
        {"ports": [{"name": "http", "port": 9443}, {"name": "other", "port": 8443}]})
    hooks.namespace.put_pods("empty", {})
    hooks.admit("absent")
    outside = HttpMock(rig)
    hooks.admit("by-url", {"url": f"https://{outside.address}/"})
    hooks.start()
    hooks.assert_verdicts(
        same="success", bundles="tls", ports="connect", empty="no_endpoints", absent="no_endpoints")

    handshakes = hooks.pods["same-0"].connections
    probes = hooks.target("same").by("result", "sloprobe_probes_total")
    assert handshakes <= sum(probes.values()) + 1
    assert outside.connections == 0


def test_annotations_are_read_on_the_object_that_names_the_service(hooks):
    for name in ("admission", "api", "plain"):
        hooks.serve(name)
    hooks.admit("admission", annotations={"probe": "true", "objective": "99.5"})
    hooks.extend("api", {"probe": "true", "label.team": "metrics"}, **hooks.client("api"))
    hooks.admit("plain")
    hooks.start(auto(hooks.namespace, discover=True, kinds=["webhook"]))
    wait_for_targets(hooks.sloprobe, hooks.name("admission"), hooks.name("api"))
    assert hooks.target("admission").value("sloprobe_slo_objective_ratio") == 0.995
    assert hooks.target("api").details()["labels"]["team"] == "metrics"

    assert hooks.sloprobe.reload(auto(hooks.namespace, "webhook")).status == 200
    hooks.admit("admission", annotations={"probe": "false"})
    wait_for_targets(hooks.sloprobe, hooks.name("api"), hooks.name("plain"))


def test_a_certificate_of_a_few_days_is_due_for_renewal_with_a_sixth_of_them_left(hooks):
    brief = hooks.serve("brief", hooks.certificate("brief", days=5))  # And from a day ago.
    hooks.serve("lasting")
    for name in ("brief", "lasting"):
        hooks.admit(name)
    hooks.start()
    hooks.assert_verdicts(brief="success", lasting="success")
    due = "sloprobe_tls_cert_renewal_due_timestamp_seconds"
    assert hooks.target("brief").value(due) == brief.expiry - 86400
    assert hooks.target("lasting").value(due) is None
