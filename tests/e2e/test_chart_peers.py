"""The chart's peers, retiring shards and maintenance API."""

import json

import bcrypt
import pytest
import yaml

from rig.certificates import Authority
from rig.chart import (CHART, deploy, helm, of_kind, put_secret, render_chart, render_notes,
                       run_check_job)
from rig.mocks import HttpMock
from rig.process import wait_for
from rig.sloprobe import as_yaml, run_sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339

PLAIN = {"addresses": ["sloprobe-pods.default.svc:9115"]}
OWN = {"addresses": ["own.test:9115"]}
WEB_CONFIG = {"name": "SLOPROBE_WEB_CONFIG_FILE", "value": "/etc/web/web.yml"}
FLAGS = {"configMapRef": {"name": "flags"}}
REFERENCE = {"valueFrom": {"configMapKeyRef": {"name": "flags", "key": "path"}}}
PROMETHEUS = {"namespaceSelector": {"matchLabels": {"team": "monitoring"}}}
DNS = {"ports": [{"port": 53, "protocol": "UDP"}]}
POLICY = {"networkPolicy": {"enabled": True, "from": [PROMETHEUS], "egress": [DNS]}}


def reading(paths):
    return {"shards": 2, "env": [{"name": "SLOPROBE_CONFIG_FILE", "value": paths}]}


def peers_of(objects):
    return yaml.safe_load(of_kind(objects, "ConfigMap")["sloprobe"]["data"]["sloprobe.yml"]).get(
        "peers")


# Values, the `peers` of sloprobe.yml, and whether the NetworkPolicy admits the release's pods.
@pytest.mark.parametrize("values, peers, admitted", [
    ({}, None, False),
    ({"shards": 2}, PLAIN, True),
    ({"replicas": 2, "config": None, "peers": None}, PLAIN, True),
    ({"retiringShards": 1}, PLAIN, True),
    ({"shards": 2, "peers": {"enabled": False}}, None, False),
    ({"shards": 2, "config": {"peers": OWN}, "peers": {"scheme": "https"}}, OWN, True),
    ({"shards": 2, "configFiles": {"own.yml": as_yaml({"peers": OWN})}, "env": [WEB_CONFIG]},
     None, True),
    ({"shards": 2, "env": [WEB_CONFIG]}, None, False),
    ({"shards": 2, "env": [{"name": WEB_CONFIG["name"], **REFERENCE}]}, None, False),
    ({"shards": 2, "env": [WEB_CONFIG], "peers": {"scheme": "https"}},
     PLAIN | {"scheme": "https"}, True),
    ({"shards": 2, "envFrom": [FLAGS]}, None, False),
    ({"shards": 2, "envFrom": [FLAGS], "peers": {"scheme": "http"}}, PLAIN, True),
    ({"shards": 2, "envFrom": [FLAGS | {"prefix": "OTHER_"}]}, PLAIN, True),
    ({"shards": 2, "envFrom": [FLAGS], "env": [WEB_CONFIG | {"value": ""}]}, PLAIN, True),
    (reading("/etc/own\n/etc/sloprobe/"), PLAIN, True),
    (reading("/etc/sloprobe/blackbox.yml"), None, True)])
def test_which_releases_get_peers(rig, values, peers, admitted):
    objects = render_chart(rig, values | POLICY)
    assert peers_of(objects) == peers
    policy = of_kind(objects, "NetworkPolicy")["sloprobe"]["spec"]
    own = [{"podSelector": policy["podSelector"]}] * admitted
    assert policy["ingress"][1] == {"ports": [{"port": "web"}], "from": [PROMETHEUS, *own]}
    assert policy["egress"] == [DNS] + [{"ports": [{"port": 9115}], "to": own}] * admitted


def test_peers_do_not_restrict_an_egress_that_was_open(rig):
    objects = render_chart(rig, {"shards": 2, "networkPolicy": {"enabled": True}})
    policy = of_kind(objects, "NetworkPolicy")["sloprobe"]["spec"]
    assert policy["policyTypes"] == ["Ingress"] and "egress" not in policy


@pytest.mark.parametrize("values, said, unsaid", [
    ({"shards": 2, "externalUrl": "https://ops.test"}, "the whole fleet", "{shard}"),
    ({"shards": 2, "externalUrl": "https://ops.test", "peers": {"enabled": False}},
     "{shard}", "WARNING"),
    ({"env": [WEB_CONFIG]}, "status page", "peers"),
    ({"shards": 2, "env": [WEB_CONFIG]}, "They have a web configuration", "the whole fleet"),
    ({"shards": 2, "envFrom": [FLAGS]}, "set peers.scheme=http.", "the whole fleet"),
    (reading("/etc/own"), PLAIN["addresses"][0], "the whole fleet"),
    ({"maintenanceApi": {"enabled": True}}, "no password", "WARNING"),
    ({"maintenanceApi": {"enabled": True}, "replicas": 2, "env": [WEB_CONFIG]},
     "only on the pod", "no password"),
    ({"shards": 2, "retiringShards": 1}, "statefulset/sloprobe-shard-2\n", "WARNING"),
    ({"retiringShards": 1, "persistence": {"enabled": False}}, "lost its store", "shard-2")])
def test_the_notes_say_what_the_fleet_has_and_lacks(rig, values, said, unsaid):
    notes = render_notes(rig, values)
    assert said in notes and unsaid not in notes


@pytest.mark.parametrize("values, words", [
    ({"retiringShards": 1, "peers": {"enabled": False}}, "needs peers"),
    ({"retiringShards": 1, "env": [WEB_CONFIG]}, "needs peers"),
    ({"retiringShards": 1, "shards": 1000}, "1000 at most"),
    ({"shards": 2, "peers": {"scheme": "http", "caSecret": "ca"}}, "are for https")])
def test_values_that_cannot_work_together_are_refused(rig, values, words):
    done = helm(rig, "template", CHART, values=values)
    assert done.returncode != 0 and words in done.stderr


def test_a_retiring_shard_imports_nothing_and_blocks_no_drain(rig):
    objects = render_chart(rig, {"retiringShards": 1, "podDisruptionBudget": {"enabled": True},
                                 "import": {"enabled": True, "args": ["--csv=past.csv"]}})
    assert list(of_kind(objects, "PodDisruptionBudget")) == ["sloprobe-shard-0"]
    assert ["initContainers" in each["spec"]["template"]["spec"]
            for each in of_kind(objects, "StatefulSet").values()] == [True, False]


def lock(rig, namespace):
    """Returns values for TLS, client certificates and a password, and a command's flags to pass."""
    authority = Authority(rig)
    serving, client = authority.issue("sloprobe.test"), authority.issue("client")
    put_secret(namespace, "web", {
        "tls.crt": serving.cert.read_text(), "tls.key": serving.key.read_text(),
        "ca.crt": authority.path.read_text(),
        "web.yml": as_yaml({
            "tls_server_config": {
                "cert_file": "tls.crt", "key_file": "tls.key", "client_ca_file": "ca.crt",
                "client_auth_type": "RequireAndVerifyClientCert"},
            "basic_auth_users": {"peer": bcrypt.hashpw(b"pw", bcrypt.gensalt(4)).decode()}})})
    put_secret(namespace, "client", {"tls.crt": client.cert.read_text(),
                                     "tls.key": client.key.read_text()})
    put_secret(namespace, "login", {"username": "peer", "password": "pw"})
    values = {"env": [WEB_CONFIG],
              "extraVolumes": [{"name": "web", "secret": {"secretName": "web"}}],
              "extraVolumeMounts": [{"name": "web", "mountPath": "/etc/web"}],
              "peers": {"caSecret": "web", "serverName": "sloprobe.test",
                        "clientCertSecret": "client", "passwordSecret": "login"}}
    return values, [
        f"--server.ca-file={authority.path}", "--server.tls-name=sloprobe.test",
        f"--server.cert-file={client.cert}", f"--server.key-file={client.key}",
        "--server.username=peer", f"--server.password-file={rig.write('password', 'pw')}"]


def test_a_locked_fleet_scales_down_by_helm_and_loses_nothing(rig, chart_kubelet):
    """With Kubernetes's own controllers and DNS, which decide the order of the rollout."""
    kubelet, namespace = chart_kubelet, chart_kubelet.namespace
    locked, credentials = lock(rig, namespace)

    names, url = [f"shop-{number}" for number in range(8)], HttpMock(rig).url
    config = {"targets": [{"name": name, "url": url} for name in names]}
    start = int(rig.folder.stat().st_mtime) - DAY
    past = [f"--from={rfc3339(start)}", f"--to={rfc3339(start + 3600)}"]
    # Each replica has half of the hour, so neither may be left out.
    for shard in range(2):
        for replica in range(2):
            store = Store(rig, config)
            rows = "".join(csv_rows(name, start + 1800 * replica, 30, down=[5]) for name in names)
            store.import_csv(rows, "--shard.count=2", f"--shard.index={shard}")
            kubelet.claims[f"store-sloprobe-shard-{shard}-{replica}"] = store.path

    def ask(pod, *args):
        address = kubelet.servers()[f"sloprobe-shard-{pod}"].address
        return run_sloprobe(*args, f"--server=https://{address}", *credentials)

    def is_whole(pod):
        done = ask(pod, "report", "--format=json", *past)
        return done.returncode == 0 and {
            slo["target"]: (slo["good_seconds"], slo["bad_seconds"])
            for slo in json.loads(done.stdout)["slos"]} == dict.fromkeys(names, (3480, 120))

    values = locked | {"shards": 2, "replicas": 2, "maintenanceApi": {"enabled": True},
                       "config": config | {"kubernetes": None}}
    deploy(rig, namespace, "install", values, "--wait")
    wait_for(lambda: is_whole("1-1"), "one pod to report on the fleet")
    added = ask("1-1", "maintenance", "add", *names, "--for=1h", "--reason=moving", "--id=move")
    assert added.returncode == 0, added.stderr

    done = run_check_job(rig, namespace, values)
    assert done.returncode == 0, done.stderr

    notes = deploy(rig, namespace, "upgrade", None, "--reuse-values", "--set=shards=1",
                   "--set=retiringShards=1", "--wait")
    assert "--set retiringShards=0" in notes and "WARNING" not in notes
    staying = list(kubelet.servers().values())[:2]
    notes = deploy(rig, namespace, "upgrade", None, "--reuse-values", "--set=retiringShards=0")
    assert "WARNING" not in notes

    # The rig's cluster has no garbage collector, to delete the pods of a StatefulSet that is gone.
    namespace.cluster.must("DELETE", f"{namespace.core}/pods?labelSelector=sloprobe.io/shard=1")
    wait_for(lambda: list(kubelet.servers().values()) == staying, "the retired pods to go")
    for pod in ("0-0", "0-1"):
        wait_for(lambda: is_whole(pod), "the whole past")
        assert "moving" in ask(pod, "maintenance", "list").stdout
