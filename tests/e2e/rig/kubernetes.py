"""A real Kubernetes control plane. It has no scheduler and no kubelet: see rig.kubelet."""

import base64
import contextlib
import http.client
import json
import shutil
from signal import SIGCONT, SIGKILL

import pytest

from rig.certificates import Authority
from rig.process import free_port, wait_for
from rig.sloprobe import as_yaml
from rig.web import fetch

ADMIN_TOKEN = "admin-token"

_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1", "kind": "Policy",
    "omitStages": ["ResponseStarted", "ResponseComplete"],
    "rules": [{"level": "Metadata", "userGroups": ["system:serviceaccounts"]}]}

_CONTROLLERS = "deployment,replicaset,statefulset,daemonset,endpointslice,serviceaccount"
_CLUSTER_WIDE = {"APIService", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition",
                 "MutatingWebhookConfiguration", "Node", "ValidatingWebhookConfiguration"}


def annotated(annotations):
    """Gives each key its "sloprobe.io/"."""
    return {f"sloprobe.io/{key}": value for key, value in (annotations or {}).items()}


def ca_bundle(*authorities):
    return base64.b64encode(b"".join(each.path.read_bytes() for each in authorities)).decode()


def path_of(manifest):
    version, kind, metadata = manifest["apiVersion"], manifest["kind"], manifest["metadata"]
    group = "/api/v1" if version == "v1" else f"/apis/{version}"
    scope = "" if kind in _CLUSTER_WIDE else f"/namespaces/{metadata['namespace']}"
    plural = kind.lower() + ("es" if kind.endswith("s") else "s")
    return f"{group}{scope}/{plural}/{metadata['name']}"


def need_programs(*names):
    missing = [name for name in names if not shutil.which(name)]
    if missing:
        pytest.skip(f"not on PATH: {', '.join(missing)} (scripts/test installs with micromamba)")


class Cluster:
    def __init__(self, rig):
        need_programs("etcd", "kube-apiserver", "helm")
        self._rig = rig
        self.folder = rig.subfolder("cluster")
        self.authority = Authority(rig)
        self._tls = self.authority.client_context()
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self._apiserver = self._start_apiserver(self._start_etcd())
        rig.callback(self.stop)
        self._wait_until_ready()
        self.admin_kubeconfig = self.kubeconfig({"token": ADMIN_TOKEN})

    def _start_etcd(self):
        url = f"http://127.0.0.1:{free_port()}"
        self._rig.start(["etcd", "--unsafe-no-fsync", f"--listen-client-urls={url}",
                         f"--advertise-client-urls={url}",
                         f"--listen-peer-urls=http://127.0.0.1:{free_port()}"])
        return url

    def _start_apiserver(self, etcd):
        serving = self.authority.issue("127.0.0.1", "kubernetes.test")
        signing = self.authority.issue("accounts")
        (self.folder / "tokens.csv").write_text(f"{ADMIN_TOKEN},admin,1,system:masters\n")
        (self.folder / "audit.yaml").write_text(as_yaml(_AUDIT_POLICY))
        return self._rig.start([
            "kube-apiserver", f"--etcd-servers={etcd}", "--bind-address=127.0.0.1",
            f"--secure-port={self.port}", "--advertise-address=192.0.2.1",
            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=198.51.100.0/24",
            f"--tls-cert-file={serving.cert}", f"--tls-private-key-file={serving.key}",
            f"--client-ca-file={self.authority.path}", "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC", f"--service-account-key-file={signing.cert}",
            f"--service-account-signing-key-file={signing.key}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--audit-policy-file=audit.yaml", "--audit-log-path=audit.log"], self.folder)

    def _wait_until_ready(self):
        self._apiserver.wait_for(lambda: self.call("GET", "/readyz").status == 200, "the API")

    def stop(self):
        self._apiserver.stop(SIGKILL)

    def start(self):
        self._apiserver.start()
        self._wait_until_ready()

    @contextlib.contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextlib.contextmanager
    def frozen(self):
        """The API keeps its connections, and answers nothing."""
        self._apiserver.suspend()
        try:
            yield
        finally:
            self._apiserver.signal(SIGCONT)

    def start_controllers(self):
        """From now on, workloads get pods and Services with a selector get EndpointSlices."""
        need_programs("kube-controller-manager")
        manager = self._rig.start([
            "kube-controller-manager", f"--kubeconfig={self.admin_kubeconfig}", "--secure-port=0",
            "--leader-elect=false", f"--controllers={_CONTROLLERS}", "--kube-api-qps=500",
            "--kube-api-burst=500"])
        account = "/api/v1/namespaces/default/serviceaccounts/default"
        manager.wait_for(lambda: self.call("GET", account).status == 200, "the controllers")

    def start_dns(self):
        need_programs("coredns")
        (self.folder / "Corefile").write_text(
            ".:53 {\n bind 127.0.0.1\n kubernetes cluster.local {\n"
            f"  kubeconfig {self.admin_kubeconfig} test\n  ttl 0\n }}\n}}\n")
        self._rig.start(["coredns", "-conf", self.folder / "Corefile"]).wait_for_port(53)

    def call(self, method, path, body=None, token=ADMIN_TOKEN, content_type="application/json"):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type}
        return fetch(self.url + path, method=method, headers=headers, tls=self._tls,
                     body=None if body is None else json.dumps(body))

    def must(self, *args, **options):
        reply = self.call(*args, **options)
        assert reply.status < 300, reply.text
        return json.loads(reply.body)

    def apply(self, collection, api_version, kind, name, metadata=None, **fields):
        body = {"apiVersion": api_version, "kind": kind,
                "metadata": {"name": name, **(metadata or {})}, **fields}
        return self.must("PATCH", f"{collection}/{name}?fieldManager=test&force=true", body,
                         content_type="application/apply-patch+yaml")

    def put(self, manifest):
        """Creates or replaces an object, and returns it."""
        return self.must("PATCH", f"{path_of(manifest)}?fieldManager=test&force=true", manifest,
                         content_type="application/apply-patch+yaml")

    def patch(self, path, changes):
        return self.must("PATCH", path, changes, content_type="application/merge-patch+json")

    def define(self, group, kind, annotations=None, **spec):
        """Installs a CRD whose objects may hold anything, and returns it once it is served."""
        plural = f"{kind.lower()}s"
        approval = {"api-approved.kubernetes.io": "unapproved, for tests"}
        definition = self.put({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}",
                         "annotations": approval | annotated(annotations)},
            "spec": {"group": group, "scope": "Namespaced", **spec,
                     "names": {"kind": kind, "plural": plural},
                     "versions": [{"name": "v1", "served": True, "storage": True, "schema": {
                         "openAPIV3Schema": {"type": "object",
                                             "x-kubernetes-preserve-unknown-fields": True}}}]}})
        wait_for(lambda: self.call("GET", f"/apis/{group}/v1/{plural}").status == 200, plural)
        return definition

    def watch(self, collection, version):
        """Yields each event after this resource version, until the API ends the watch."""
        with contextlib.closing(http.client.HTTPSConnection(
                "127.0.0.1", self.port, context=self._tls)) as connection:
            connection.request("GET", f"{collection}?watch=true&resourceVersion={version}",
                               headers={"Authorization": f"Bearer {ADMIN_TOKEN}"})
            yield from map(json.loads, connection.getresponse())

    def namespace(self, name, labels=None):
        self.apply("/api/v1/namespaces", "v1", "Namespace", name, {"labels": labels or {}})
        return Namespace(self, name)

    def kubeconfig(self, user, **cluster):
        authority = ca_bundle(self.authority)
        path = self._rig.subfolder("kubeconfig") / "config"
        path.write_text(as_yaml({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": {
                "server": self.url, "certificate-authority-data": authority, **cluster}}],
            "users": [{"name": "test", "user": user}]}))
        return path

    def audit_of(self, user):
        """The audit event of each request that a service account has made."""
        events = []
        for line in (self.folder / "audit.log").read_text().splitlines():
            with contextlib.suppress(json.JSONDecodeError):  # A kill can cut a line short.
                events.append(json.loads(line))
        return [event for event in events if event["user"]["username"] == user]

    def requests_by(self, user):
        return [event["requestURI"] for event in self.audit_of(user)]


class Namespace:
    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name
        self.core = f"/api/v1/namespaces/{name}"

    def put(self, manifest):
        if manifest["kind"] not in _CLUSTER_WIDE:
            manifest = manifest | {"metadata": manifest["metadata"] | {"namespace": self.name}}
        return self.cluster.put(manifest)

    def put_service(self, name, annotations=None, labels=None, ports=None, **spec):
        """`annotations` lack their "sloprobe.io/". Returns the Service."""
        metadata = {"labels": labels or {}, "annotations": annotated(annotations)}
        return self.cluster.apply(f"{self.core}/services", "v1", "Service", name, metadata,
                                  spec={"ports": ports or [{"name": "http", "port": 80}], **spec})

    def delete_service(self, name):
        self.cluster.must("DELETE", f"{self.core}/services/{name}")

    def put_pods(self, service, pods, unready=(), port=8080, family="IPv4"):
        """`pods` maps names to addresses. `port` is the target of the Service's port "http"."""
        self.cluster.apply(
            f"/apis/discovery.k8s.io/v1/namespaces/{self.name}/endpointslices",
            "discovery.k8s.io/v1", "EndpointSlice", f"{service}-{family.lower()}",
            {"labels": {"kubernetes.io/service-name": service}},
            addressType=family, ports=[{"name": "http", "port": port}],
            endpoints=[{"addresses": [address], "conditions": {"ready": pod not in unready},
                        "targetRef": {"kind": "Pod", "name": pod}}
                       for pod, address in pods.items()])

    def wait_for_endpoints(self, service, count):
        """Waits until the controller has published so many serving pods."""
        path = (f"/apis/discovery.k8s.io/v1/namespaces/{self.name}/endpointslices"
                f"?labelSelector=kubernetes.io/service-name={service}")
        wait_for(lambda: count == sum(
            endpoint["conditions"]["serving"] for each in self.cluster.must("GET", path)["items"]
            for endpoint in each["endpoints"] or []), f"the endpoints of {service}")

    def token(self, account, **spec):
        path = f"{self.core}/serviceaccounts/{account}/token"
        return self.cluster.must("POST", path, {"spec": spec})["status"]["token"]


def kubeconfig_for(rig, api):
    """For a mock that stands in for the API server."""
    return rig.write("kubeconfig", as_yaml({
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": {"server": api.url}}],
        "users": [{"name": "test", "user": {"token": "test"}}]}))
