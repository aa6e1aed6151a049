"""Request SLOs and SLO files in the chart's values."""

import pytest
import yaml

from rig.chart import (deploy, mount_volumes, of_kind, render_chart, render_notes,
                       values_of_the_manual)
from rig.process import write_atomically
from rig.request_figures import listed, wait_until_equal
from rig.request_past import Past
from rig.sloprobe import run_sloprobe

MANUAL = values_of_the_manual("sloFiles")
PAY = MANUAL["sloFiles"]["pay.yaml"]
EGRESS = {"networkPolicy": {"enabled": True, "egress": [{"ports": [{"port": 53}]}]}}
OWN_CONFIG = {"env": [{"name": "SLOPROBE_CONFIG_FILE", "value": "/etc/own/sloprobe.yml"}]}


def put_config_map(namespace, name, files):
    namespace.put({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name},
                   "data": files})


def test_a_changed_slo_file_does_not_roll_the_pods(rig):
    before, after = (render_chart(rig, MANUAL | {"sloFiles": {"pay.yaml": text}})
                     for text in (PAY, PAY.replace("99.9", "99")))
    assert of_kind(before, "StatefulSet") == of_kind(after, "StatefulSet")
    assert of_kind(before, "ConfigMap")["sloprobe-slos"]["data"] == {"pay.yaml": PAY}


def test_the_charts_slo_files_add_to_the_users(rig):
    values = {"config": {"slo_files": "/etc/own/*.yaml"}, "sloConfigMaps": ["a"]}
    files = of_kind(render_chart(rig, values), "ConfigMap")["sloprobe"]["data"]
    assert yaml.safe_load(files["sloprobe.yml"])["slo_files"] == [
        "/etc/own/*.yaml", "/etc/sloprobe-slos/configmaps/a/*.y*ml"]


@pytest.mark.parametrize("values, words, said", [
    ({"sloConfigMaps": ["a"]}, "need config.prometheus", True),
    ({"sloConfigMaps": ["a"], "configFiles": {"a.yml": "prometheus: {url: 'http://p.test'}"}},
     "need config.prometheus", False),
    ({"sloConfigMaps": ["a"]} | OWN_CONFIG, "- /etc/sloprobe-slos/configmaps/a/*.y*ml", True),
    (MANUAL | EGRESS, "must let the pods reach Prometheus", True),
    (EGRESS, "must let the pods reach Prometheus", False)])
def test_the_notes_say_what_is_missing(rig, values, words, said):
    assert (words in render_notes(rig, values)) == said


def test_the_manuals_values_count_requests_follow_their_files_and_are_checked(rig, chart_kubelet):
    namespace, past = chart_kubelet.namespace, Past()
    for job, bad in {"cart": 1, "pay": 2, "search": 3}.items():
        past.service(job, 10, 100, bad)
    values = MANUAL | {"config": MANUAL["config"] | {
        "kubernetes": None, "prometheus": {"url": past.in_prometheus(rig).url}}}
    put_config_map(namespace, "search-slos", {
        "pay.yaml": PAY.replace("pay", "search"), "README": "Not an SLO."})
    deploy(rig, namespace, "install", values, "--wait")
    [server] = chart_kubelet.servers().values()

    def figures(field):
        return {name: each["slos"][0][field] for name, each in listed(server).items()}

    wait_until_equal(lambda: figures("bad_events"),
                     {"cart-requests": 10, "pay-requests": 20, "search-requests": 30})
    [mounted] = [path for path in rig.folder.rglob("..2026_01_01/pay.yaml")
                 if path.read_text() == PAY]
    write_atomically(mounted, PAY.replace("99.9", "50"))
    wait_until_equal(lambda: figures("objective")["pay-requests"], 0.5)

    def check(text):
        objects = render_chart(rig, values | {"sloFiles": {"pay.yaml": text}})
        for name, config_map in of_kind(objects, "ConfigMap").items():
            if "helm.sh/hook" in config_map["metadata"].get("annotations", {}):
                put_config_map(namespace, name, config_map["data"])
        pod = of_kind(objects, "Job")["sloprobe-check"]["spec"]["template"]["spec"]
        return run_sloprobe("--config.check", env=mount_volumes(rig, namespace, pod, {}))

    assert "Request SLOs: 3" in check(PAY).stdout
    refused = check(PAY.replace("99.9", "most"))
    assert refused.returncode == 1 and "pay.yaml:5" in refused.stderr
