"""The chart's RBAC, its `auto` value and the commands in its NOTES."""

import os
import re
import shutil
import subprocess

import pytest
import yaml

from rig.chart import CHART, ChartPod, deploy, helm, pod_template, render_chart, render_notes
from rig.process import REPOSITORY, wait_for

# The files of chart 0.1.0 that decide its rights, unchanged.
RELEASED_CHART = REPOSITORY / "tests/released_chart"

EVERYWHERE = "*"
SERVICES = ("/services", "discovery.k8s.io/endpointslices")
WORKLOADS = ("/pods", "apps/deployments", "apps/statefulsets", "apps/daemonsets")
LEASES = ("coordination.k8s.io/leases",)
INGRESSES = ("networking.k8s.io/ingresses",)
ROUTES = ("gateway.networking.k8s.io/httproutes",)
GATEWAYS = ("gateway.networking.k8s.io/gateways",)
PROBES = ("monitoring.coreos.com/probes",)
WEBHOOKS = ("admissionregistration.k8s.io/validatingwebhookconfigurations",
            "admissionregistration.k8s.io/mutatingwebhookconfigurations",
            "apiregistration.k8s.io/apiservices", "apiextensions.k8s.io/customresourcedefinitions")
KINDS = ["service", "workload", "ingress", "httproute", "probe", "webhook"]


def settings(targets=(), **kubernetes):
    return {"config": {"kubernetes": kubernetes, "targets": list(targets)}}


# Values, and the namespaces in which they allow each set of resources.
CASES = {
    "auto alone": (
        {"auto": {"namespaces": ["a", "b"]}},
        {SERVICES: "*", WORKLOADS: "a b", LEASES: "*", WEBHOOKS: "*"}),
    "auto without discover": (
        {"auto": {"namespaces": ["a"]}} | settings(discover=False, namespaces=["s"]),
        {SERVICES: "a s", WORKLOADS: "a", LEASES: "a s", WEBHOOKS: "*"}),
    "auto without kubernetes": (
        {"auto": {"namespaces": ["a"], "kinds": ["ingress"]}, "config": {"kubernetes": None}},
        {SERVICES: "*", INGRESSES: "a"}),
    "auto with no cluster-wide right": (
        {"auto": {"namespaces": ["a"], "kinds": ["workload"]}} | settings(namespaces=["a"]),
        {SERVICES: "a", WORKLOADS: "a", LEASES: "a"}),
    "auto kinds without namespaces": ({"auto": {"kinds": KINDS}}, {SERVICES: "*"}),
    "every kind everywhere": (
        settings(kinds=KINDS),
        dict.fromkeys([SERVICES, WORKLOADS, LEASES, INGRESSES, ROUTES, GATEWAYS, PROBES, WEBHOOKS],
                      "*")),
    "kinds in some namespaces": (
        settings(kinds=["workload", "probe"], namespaces=["s", "t"]),
        dict.fromkeys([SERVICES, WORKLOADS, LEASES, PROBES], "s t")),
    "rules with and without namespaces": (
        settings(namespaces=["s"], auto=[
            {"kind": "service", "namespaces": ["a"]}, {"kind": "httproute", "namespaces": ["b"]},
            {"kind": "ingress"}, {"kind": "ingress", "namespaces": ["c"], "selector": "x=y"}]),
        {SERVICES: "a s", ROUTES: "b", GATEWAYS: "b s", INGRESSES: "c s"}),
    "a cluster-wide right needs no Role": (
        {"auto": {"namespaces": ["a"], "kinds": ["probe"]}} | settings(kinds=["probe"]),
        {SERVICES: "*", PROBES: "*"}),
    "a configured workload": (
        settings(["shop.test", {"workload": "a/deployment/x"}]), {SERVICES: "*", WORKLOADS: "a"}),
    "configured Leases": (
        settings(namespaces=["s"], targets=[
            {"workload": "a/deployment/x", "lease": "short"},
            {"workload": "b/daemonset/x", "lease": "c/long"},
            {"url": "x.d.svc:8081/a.e.svc", "lease": "short"},
            {"url": "https://me:pw@x.f.svc.cluster.local/", "lease": "short"},
            {"url": "x.g.svc"}]),
        {SERVICES: "s", WORKLOADS: "a b", LEASES: "a c d f s"}),
    "settings split over files": (
        settings(namespaces=["s"]) | {"configFiles": {
            "kinds.yml": "kubernetes: {kinds: Ingress, auto: [{kind: probe, namespaces: a}]}",
            "targets.yml": "x-base: &base {lease: l}\n"
                           "targets: [{<<: *base, workload: b/statefulset/x}]",
            "more.yml": "targets: shop.test", "empty.yml": "# Nothing yet."}},
        {SERVICES: "s", INGRESSES: "s", PROBES: "a", WORKLOADS: "b", LEASES: "b s"}),
    "all settings in a file": (
        {"config": {"kubernetes": None}, "configFiles": {
            "own.yml": "kubernetes: {discover: yes, namespaces: s, kinds: [workload]}"}},
        dict.fromkeys([SERVICES, WORKLOADS, LEASES], "s")),
}


def rights(objects):
    """Each (namespace, GROUP/RESOURCE, verb) that the roles among `objects` allow."""
    return sorted((role["metadata"].get("namespace", EVERYWHERE), f"{group}/{resource}", verb)
                  for role in objects if role["kind"] in ("Role", "ClusterRole")
                  for rule in role["rules"] for group in rule["apiGroups"]
                  for resource in rule["resources"] for verb in rule["verbs"])


def named(objects, kind, name="sloprobe"):
    [found] = [each for each in objects if (each["kind"], each["metadata"]["name"]) == (kind, name)]
    return found


@pytest.mark.parametrize("name", CASES)
def test_rights_follow_the_configuration(rig, name):
    values, allowed = CASES[name]
    objects = render_chart(rig, values)
    assert rights(objects) == sorted(
        (namespace, resource, verb) for resources, namespaces in allowed.items()
        for resource in resources for namespace in namespaces.split() for verb in ("list", "watch"))
    pod = named(objects, "StatefulSet", "sloprobe-shard-0")["spec"]["template"]["spec"]
    assert pod["automountServiceAccountToken"] is True


@pytest.mark.parametrize("name", CASES)
def test_sloprobe_uses_every_right_and_lacks_none(rig, cluster, name):
    values = CASES[name][0]
    granted = {right[:2] for right in rights(render_chart(rig, values))}
    for namespace in {namespace for namespace, _ in granted} - {EVERYWHERE}:
        cluster.namespace(namespace)
    home = cluster.namespace(f"home-{list(CASES).index(name)}")
    deploy(rig, home, "install", values)
    server = ChartPod(rig, home)
    server.wait_for_metrics(lambda metrics: metrics.sum("sloprobe_discovery_healthy") == 1)

    def listed():
        events = cluster.audit_of(f"system:serviceaccount:{home.name}:sloprobe")
        return {(asked.get("namespace", EVERYWHERE),
                 f"{asked.get('apiGroup', '')}/{asked['resource']}")
                for asked in (event["objectRef"] for event in events)}

    wait_for(lambda: listed() >= granted, "a use of each right")
    assert listed() == granted


@pytest.mark.parametrize("values", [
    None,
    settings(discover=False),
    settings(namespaces=["b", "a", "b"], selector="tier=control"),
    settings([{"url": "karpenter.kube-system.svc:8081", "endpoints": "any"}], namespaces=["a"]),
    {"config": {"kubernetes": None}},
    {"config": None},
    {"configFiles": {"more.yml": "kubernetes: {namespaces: [a]}"}},
    {"config": {"kubernetes": None}, "configFiles": {"own.yml": "kubernetes: {discover: true}"}},
    {"rbac": {"create": False}},
    {"fullnameOverride": "prober", "serviceAccount": {"create": False, "name": "mine"}}])
def test_released_values_keep_their_rights_names_and_configuration(rig, values):
    def comparable(chart):
        done = helm(rig, "template", "sloprobe", chart, "--no-hooks", values=values)
        assert done.returncode == 0, done.stderr
        return {(each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]):
                {key: value for key, value in each.items() if key != "metadata"}
                for each in yaml.safe_load_all(done.stdout)
                if each and re.search("Role|ServiceAccount|ConfigMap", each["kind"])}

    assert comparable(CHART) == comparable(RELEASED_CHART) != {}


def test_auto_adds_to_the_rules_of_the_configuration(rig):
    own = {"kind": "ingress", "selector": "tier=edge"}
    objects = render_chart(rig, settings(auto=[own]), "--set", "auto.namespaces={a,b}")
    assert yaml.safe_load(named(objects, "ConfigMap")["data"]["sloprobe.yml"])["kubernetes"] == {
        "discover": True, "auto": [own, {"kind": "workload", "namespaces": ["a", "b"]},
                                   {"kind": "webhook", "namespaces": ["a", "b"]}]}


@pytest.mark.parametrize("values, words", [
    ({"auto": {"namespaces": "a"}}, "namespaces"),
    ({"auto": {"namespaces": ["*"]}}, "namespaces"),
    ({"auto": {"namespace": ["a"]}}, "namespace"),
    ({"auto": {"kinds": ["deployment"]}}, "workload"),
    ({"auto": {"kinds": []}}, "kinds"),
    ({"auto": {"namespaces": ["a"]},
      "configFiles": {"own.yml": "kubernetes: {auto: [{kind: probe}]}"}}, "one file only")])
def test_a_mistake_in_auto_is_refused(rig, values, words):
    done = helm(rig, "template", CHART, values=values)
    assert done.returncode != 0 and words in done.stderr.partition("Error")[2]


@pytest.mark.parametrize("text", [
    "kubernetes: [", "- a list", "kubernetes: yes", "kubernetes: {auto: [workload], kinds: {a: b}}",
    "targets: {workload: a/deployment/x}", "targets: [{workload: 5}, {lease: short}, ~]"])
def test_a_malformed_file_is_left_for_sloprobe_to_report_and_gains_no_right(rig, text):
    assert rights(render_chart(rig, {"configFiles": {"own.yml": text}})) == rights(
        render_chart(rig))


def paste(rig, cluster, notes, words, **variables):
    """Runs the `helm upgrade` of the NOTES that has `words`, and returns the new NOTES."""
    [command] = [each for each in re.findall(r"^  helm upgrade (?:.*\\\n)*.*", notes, re.M)
                 if words in each]
    # No Job controller runs, so the configuration check would never end.
    done = subprocess.run(
        [shutil.which("bash"), "-c", f"{command} --no-hooks"], cwd=REPOSITORY, text=True,
        capture_output=True, timeout=120,
        env={"PATH": os.environ["PATH"], "HOME": str(rig.subfolder("home")),
             "KUBECONFIG": str(cluster.admin_kubeconfig), **variables})
    assert done.returncode == 0, done.stderr
    return done.stdout.partition("NOTES:\n")[2]


def add_operator_kind(cluster, kind):
    """Returns its plural, once the API offers it."""
    plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    cluster.apply("/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
                  "apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}", spec={
                      "group": group, "scope": "Namespaced",
                      "names": {"kind": kind, "plural": plural},
                      "versions": [{"name": "v1", "served": True, "storage": True,
                                    "schema": {"openAPIV3Schema": schema}}]})
    wait_for(lambda: plural in cluster.call("GET", f"/apis/{group}/v1").text, kind)
    return plural


def may_list(namespace, path):
    return namespace.cluster.call("GET", path, token=namespace.token("sloprobe")).status == 200


def test_following_the_notes_tracks_a_namespace_and_satisfies_kube_prometheus_stack(rig, cluster):
    plurals = [add_operator_kind(cluster, kind) for kind in ("ServiceMonitor", "PrometheusRule")]
    home = cluster.namespace("noted")
    notes = deploy(rig, home, "install").partition("NOTES:\n")[2]
    assert notes.index("sloprobe discover") < notes.index("auto.") < notes.index("annotate")
    before = pod_template(home)

    notes = paste(rig, cluster, notes, "auto.namespaces")
    assert "each workload in kube-system" in notes and pod_template(home) != before
    wait_for(lambda: may_list(home, "/api/v1/namespaces/kube-system/pods"), "the Role")
    for path in ("/api/v1/pods", f"{home.core}/pods", "/api/v1/namespaces/kube-system/secrets"):
        assert not may_list(home, path)

    notes = paste(rig, cluster, notes, "labels.release", stack="2026")
    for plural in plurals:
        path = f"/apis/monitoring.coreos.com/v1/namespaces/noted/{plural}/sloprobe"
        assert cluster.must("GET", path)["metadata"]["labels"]["release"] == "2026"
    assert "each workload in kube-system" in notes and "helm upgrade" not in notes


@pytest.mark.parametrize("values, keys", [
    ({"serviceMonitor": {"enabled": True}}, ["prometheusRule", "serviceMonitor"]),
    ({"serviceMonitor": {"enabled": True, "labels": {"release": "x"}}}, ["prometheusRule"]),
    ({"probe": {"enabled": True, "targets": ["shop.test"]}},
     ["probe", "prometheusRule", "serviceMonitor"]),
    ({"serviceMonitor": {"enabled": True}, "prometheusRule": {"enabled": True},
      "additionalLabels": {"release": "x"}}, [])])
def test_the_notes_name_each_object_that_the_stack_would_miss(rig, values, keys):
    notes = render_notes(rig, values)
    assert notes and ("`release: NAME`" in notes) == bool(keys)
    assert sorted(re.findall(r"(\w+)\.labels\.release=\$stack", notes)) == keys


def test_a_released_installation_upgrades_with_its_values_and_then_turns_auto_on(rig, cluster):
    home = cluster.namespace("upgraded")
    where = ["--namespace=upgraded", f"--kubeconfig={cluster.admin_kubeconfig}", "--no-hooks"]
    done = helm(rig, "install", "sloprobe", RELEASED_CHART, *where,
                values=settings(namespaces=["upgraded"]) | {"shards": 2})
    assert done.returncode == 0, done.stderr
    done = helm(rig, "upgrade", "sloprobe", CHART, "--reuse-values", *where)
    assert done.returncode == 0, done.stderr
    assert may_list(home, f"{home.core}/services") and not may_list(home, "/api/v1/services")
    assert "sloprobe-pods.upgraded.svc" in cluster.call("GET", f"{home.core}/configmaps").text

    paste(rig, cluster, done.stdout, "auto.namespaces")
    for path in ("/apis/apps/v1/namespaces/kube-system/deployments",
                 "/apis/apiregistration.k8s.io/v1/apiservices"):
        wait_for(lambda: may_list(home, path), path)
    assert may_list(home, f"{home.core}/services") and not may_list(home, "/api/v1/services")
