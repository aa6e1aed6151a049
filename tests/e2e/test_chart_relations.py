"""Journeys, composites and dependencies in the chart's values."""

import json

import pytest
import yaml

from rig.chart import (deploy, of_kind, put_secret, render_chart, render_notes, run_check_job,
                       values_of_the_manual)
from rig.mocks import HttpMock
from rig.process import wait_for
from rig.sloprobe import as_yaml

COMPOSITE = {"composites": [{"name": "shop", "all_of": ["cart"]}]}
NO_PEERS = {"shards": 2, "peers": {"enabled": False}}


def test_what_looks_like_a_template_reaches_sloprobe_as_written(rig):
    body = '{"a": "${password}", "b": "$${kept}", "c": "{{ .Values.shards }}", "d": "$(HOME)"}'
    config = {"targets": [{"url": "shop.test", "journey": {
        "steps": [{"name": "login", "url": "/${uuid}", "http": {"body": body * 3}}]}}]}
    values = {"config": config | {"kubernetes": None}, "configFiles": {"more.yml": as_yaml(config)}}
    files = of_kind(render_chart(rig, values), "ConfigMap")["sloprobe"]["data"]
    assert [yaml.safe_load(text) for text in files.values()] == [config, config]


@pytest.mark.parametrize("values, warned", [
    (NO_PEERS | {"config": COMPOSITE}, True),
    (NO_PEERS | {"config": {"defaults": {"depends_on": ["dns"]}}}, True),
    (NO_PEERS | {"configFiles": {"a.yml": "targets: [{url: a, depends_on: {targets: [b]}}]"}},
     True),
    (NO_PEERS | {"configFiles": {"a.yml": "composites: []  # depends_on: [dns]"}}, False),
    (NO_PEERS | {"shards": 1, "replicas": 2, "config": COMPOSITE}, False),
    ({"shards": 2, "config": COMPOSITE}, False)])
def test_the_notes_warn_of_shards_that_cannot_see_each_others_targets(rig, values, warned):
    assert ("on another shard is unknown" in render_notes(rig, values)) == warned


def test_the_manuals_values_log_in_with_a_secret_and_relate_targets_across_shards(
        rig, chart_kubelet):
    kubelet, namespace = chart_kubelet, chart_kubelet.namespace
    put_secret(namespace, "shop-login", {"password": 'se"cret'})

    site, values = HttpMock(rig), values_of_the_manual("composites")
    config = values["config"]
    config |= {"kubernetes": None, "defaults": {"interval": "1s"}}
    config["targets"] += [{"name": f"child-{n}", "depends_on": ["db"]} for n in range(6)]
    for target in config["targets"]:
        target["url"] = f"{site.url}/{target['name']}"
    config["composites"].append(
        {"name": "everything", "all_of": [target["name"] for target in config["targets"]]})
    deploy(rig, namespace, "install", values, "--wait")
    shards = list(kubelet.servers().values())

    def total(series, **labels):
        return sum(shard.metrics().sum(series, **labels) for shard in shards)

    assert all(shard.metrics().sum("sloprobe_targets") > 1 for shard in shards)
    wait_for(lambda: total("sloprobe_member_up", target="everything") == 8, "every member's vote")
    wait_for(lambda: total("sloprobe_target_up", target="shop") == 1, "the composite")
    logins = [json.loads(each.body) for each in site.requests if each.path == "/login"]
    assert logins[0] == {"password": 'se"cret'}

    site.answer = lambda request: 503
    wait_for(lambda: total("sloprobe_target_blocked") == 7, "the children of both shards")

    done = run_check_job(rig, namespace, values)
    assert done.returncode == 0, done.stderr
