"""The Helm chart and the sidecar example, against Helm and a real API server."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from rig.chart import (CHART, container_environment, deploy, helm, of_kind, pod_template,
                       render_chart)
from rig.dashboards import DASHBOARDS
from rig.process import REPOSITORY, free_port, wait_for
from rig.sloprobe import Sloprobe, run_sloprobe

OPERATOR_KINDS = ("ServiceMonitor", "PrometheusRule", "Probe")
OPERATOR = [f"--api-versions=monitoring.coreos.com/v1/{kind}" for kind in OPERATOR_KINDS]
EVERYTHING = {
    "shards": 2, "replicas": 2, "maintenanceApi": {"enabled": True},
    "peers": {"caSecret": "ca", "passwordSecret": "password", "clientCertSecret": "client"},
    "import": {"enabled": True, "args": ["--prometheus=http://prometheus.test"]},
    "sloFiles": {"cart.yaml": "version: prometheus/v1"}, "sloConfigMaps": ["team.slos"],
    "probe": {"enabled": True, "targets": ["https://shop.test"]},
    **{option: {"enabled": True} for option in (
        "serviceMonitor", "prometheusRule", "dashboards", "networkPolicy", "podDisruptionBudget")}}
SIDECAR = list(yaml.safe_load_all((REPOSITORY / "examples/kubernetes/sidecar.yaml").read_text()))


def template_of(objects, kind="StatefulSet"):
    return next(iter(of_kind(objects, kind).values()))["spec"]["template"]


def checksum(template):
    return template["metadata"]["annotations"]["checksum/config"]


def test_installs_with_no_values_and_upgrades_to_every_option_without_the_operator(rig, cluster):
    namespace = cluster.namespace("plain")
    deploy(rig, namespace, "install")
    assert "WARNING" not in deploy(rig, namespace, "upgrade", {"replicas": 2})
    before = checksum(pod_template(namespace))
    deploy(rig, namespace, "upgrade", {"replicas": 3})
    assert checksum(pod_template(namespace)) == before

    notes = deploy(rig, namespace, "upgrade", EVERYTHING | {"config": {"targets": ["shop.test"]}})
    assert checksum(pod_template(namespace, 0)) == checksum(pod_template(namespace, 1)) != before
    for kind in OPERATOR_KINDS:
        assert f"the {kind} was left out" in notes


def test_any_change_to_the_configuration_alters_the_checksum(rig):
    changes = [{}, {"logging": {"level": "debug"}}, {"logging": {"format": "json"}},
               {"replicas": 2},  # It brings peers.
               {"config": {"defaults": {"interval": "5s"}}},
               {"configFiles": {"blackbox.yml": "modules: {}"}}]
    assert len({checksum(template_of(render_chart(rig, each))) for each in changes}) == len(changes)


def test_the_restricted_level_admits_every_pod(rig, cluster):
    namespace = cluster.namespace("strict", {"pod-security.kubernetes.io/enforce": "restricted"})
    deploy(rig, namespace, "install", EVERYTHING)
    cluster.apply(f"{namespace.core}/serviceaccounts", "v1", "ServiceAccount", "default")

    def admit(spec):
        return cluster.call("POST", f"{namespace.core}/pods?dryRun=All&fieldValidation=Strict",
                            {"metadata": {"name": "pod"}, "spec": spec})

    server = pod_template(namespace)["spec"]
    server["volumes"].append({"name": "store", "persistentVolumeClaim": {"claimName": "store"}})
    check = template_of(render_chart(rig), "Job")["spec"]
    for spec in (server, check, template_of(SIDECAR, "Deployment")["spec"]):
        reply = admit(spec)
        assert reply.status == 201, reply.text
    assert "violates PodSecurity" in admit(server | {"securityContext": {}}).text

    for container in server["containers"] + server["initContainers"] + check["containers"]:
        assert container["securityContext"]["readOnlyRootFilesystem"]
        for bound in ("requests", "limits"):
            assert container["resources"][bound].keys() == {"cpu", "memory"}
    assert {"livenessProbe", "readinessProbe"} <= server["containers"][0].keys()


@pytest.mark.parametrize("values, error", [
    (None, None),
    ({"config": {"kubernetes": None}}, None),
    ({"shards": 2, "retiringShards": 1, "maintenanceApi": {"enabled": True}}, None),
    ({"shards": 2, "configFiles": {"own.yml": "peers: {addresses: ['own.test:9115']}"}}, None),
    ({"config": {"targets": [{"url": "db.test:5432", "module": "tcp"}]},
      "configFiles": {"blackbox.yml": "modules: {tcp: {prober: tcp}}"}}, None),
    ({"config": {"defaults": {"intervall": "5s"}}}, "intervall"),
    ({"config": {"kubernetes": {"selector": "tier: control"}}}, "selector"),
])
def test_the_hook_checks_the_configuration_that_the_pods_will_get(rig, values, error):
    objects = render_chart(rig, values)
    job, config_maps = of_kind(objects, "Job")["sloprobe-check"], of_kind(objects, "ConfigMap")
    pod = job["spec"]["template"]["spec"]
    config_map = config_maps[pod["volumes"][0]["configMap"]["name"]]
    assert config_map["data"] == config_maps["sloprobe"]["data"]
    for part in (job, config_map):
        assert part["metadata"]["annotations"]["helm.sh/hook"] == "pre-upgrade"

    [container] = pod["containers"]
    done = run_sloprobe(*container["args"], env=container_environment(rig, container, config_map))
    assert done.returncode == (1 if error else 0), done.stderr
    assert (error or "") in done.stderr


def test_a_failed_check_fails_the_upgrade_and_leaves_the_release_alone(rig, cluster):
    namespace = cluster.namespace("guarded")
    deploy(rig, namespace, "install")
    before = pod_template(namespace)
    job = "/apis/batch/v1/namespaces/guarded/jobs/sloprobe-check"
    with ThreadPoolExecutor() as pool:
        upgrade = pool.submit(
            helm, rig, "upgrade", "sloprobe", CHART, "--namespace=guarded", "--timeout=60s",
            f"--kubeconfig={cluster.admin_kubeconfig}", values={"config": {"mistake": 1}})
        created = wait_for(lambda: cluster.call("GET", job).status == 200
                           and cluster.must("GET", job), "the hook's Job")
        # What the Job controller would write.
        cluster.must("PATCH", f"{job}/status", content_type="application/merge-patch+json", body={
            "status": {"startTime": created["metadata"]["creationTimestamp"], "failed": 1,
                       "conditions": [{"type": condition, "status": "True"}
                                      for condition in ("FailureTarget", "Failed")]}})
    assert "pre-upgrade hooks failed" in upgrade.result().stderr
    assert "deadline" not in upgrade.result().stderr
    assert pod_template(namespace) == before
    assert "mistake" not in cluster.call("GET", f"{namespace.core}/configmaps/sloprobe").text


def test_the_notes_warn_of_a_shard_that_is_removed_before_it_has_handed_over(rig, cluster):
    namespace = cluster.namespace("shrunk")
    deploy(rig, namespace, "install", {"shards": 4})
    notes = deploy(rig, namespace, "upgrade", {"shards": 1, "retiringShards": 1})
    assert "had not handed over" in notes and "--set retiringShards=3 --wait" in notes
    # No pod runs here, so the retiring one never turned ready.
    assert "--set retiringShards=1 --wait" in deploy(rig, namespace, "upgrade", {"shards": 1})


def test_the_sidecars_configuration_is_valid(rig):
    container = template_of(SIDECAR, "Deployment")["spec"]["containers"][1]
    done = run_sloprobe("--config.check", env=container_environment(rig, container, SIDECAR[0]))
    assert done.returncode == 0, done.stderr


def test_the_import_runs_before_the_first_start_only(rig):
    rows = rig.write("past.csv", "time,target,success\n" + "".join(
        f"{int(rig.folder.stat().st_mtime) - 3600 + 10 * step},shop,1\n" for step in range(6)))
    objects = render_chart(rig, {"import": {"enabled": True, "args": [f"--csv={rows}"]},
                                 "maintenanceApi": {"enabled": True}, "replicas": 2,
                                 "config": {"targets": [{"name": "shop", "url": "shop.test"}]}})
    [container] = template_of(objects)["spec"]["initContainers"]
    env = container_environment(rig, container, of_kind(objects, "ConfigMap")["sloprobe"])
    for _ in ("first start", "later start, when the source is gone"):
        done = run_sloprobe(*container["args"], env=env)
        assert done.returncode == 0, done.stderr
        rows.unlink(missing_ok=True)
    report = json.loads(run_sloprobe("report", "--from=1d", "--format=json", env=env).stdout)
    assert report["slos"][0]["good_seconds"] == 60


def test_the_account_may_only_list_and_watch_in_its_namespaces(rig, cluster):
    home, watched = cluster.namespace("home"), cluster.namespace("watched")
    deploy(rig, home, "install", {"config": {"kubernetes": {"namespaces": ["watched"]}}})
    token = home.token("sloprobe")
    allowed = [f"{watched.core}/services"]
    forbidden = [f"{home.core}/services", "/api/v1/services", f"{watched.core}/services/one",
                 f"{watched.core}/secrets", f"{watched.core}/pods"]
    assert [path for path in allowed + forbidden
            if cluster.call("GET", path, token=token).status != 403] == allowed


def test_without_kubernetes_there_is_no_role_and_no_token(rig):
    objects = render_chart(rig, {"config": {"kubernetes": None}})
    assert not [each for each in objects if "Role" in each["kind"]]
    assert template_of(objects)["spec"]["automountServiceAccountToken"] is False


def test_service_and_pod_annotations_are_separate_and_add_to_the_common_ones(rig):
    objects = render_chart(rig, {"additionalAnnotations": {"all": "1", "own": "common"},
                                 "service": {"annotations": {"service": "1", "own": "service"}},
                                 "podAnnotations": {"pod": "1", "own": "pod"}})
    service, pod = of_kind(objects, "Service")["sloprobe"], template_of(objects)
    assert service["metadata"]["annotations"] == {"all": "1", "service": "1", "own": "service"}
    assert pod["metadata"]["annotations"] == {
        "all": "1", "pod": "1", "own": "pod", "checksum/config": checksum(pod)}
    assert template_of(objects, "Job")["metadata"]["annotations"] == {
        "all": "1", "pod": "1", "own": "pod"}
    assert all(each["metadata"]["annotations"]["all"] == "1" for each in objects)
    assert {port["name"]: port["port"] for port in service["spec"]["ports"]} == {
        "web": 9115, "health": 8081}


def test_the_operators_objects_and_the_dashboards(rig):
    objects = render_chart(rig, EVERYTHING, *OPERATOR)
    rules = yaml.safe_load((REPOSITORY / "deploy/rules/sloprobe.yml").read_text())
    assert of_kind(objects, "PrometheusRule")["sloprobe"]["spec"] == rules
    assert of_kind(objects, "Probe")["sloprobe"]["spec"]["prober"] == {
        "url": "sloprobe.default.svc:9115"}
    assert {name.removesuffix(".json"): json.loads(text)
            for each in objects if "grafana_dashboard" in each["metadata"]["labels"]
            for name, text in each["data"].items()} == DASHBOARDS

    wanted = of_kind(objects, "ServiceMonitor")["sloprobe"]["spec"]["selector"]["matchLabels"]
    [scraped] = [service for service in of_kind(objects, "Service").values()
                 if wanted.items() <= service["metadata"]["labels"].items()]
    assert [each["metadata"]["name"] for each in objects if "template" in each.get("spec", {})
            and scraped["spec"]["selector"].items()
            <= each["spec"]["template"]["metadata"]["labels"].items()] == [
                "sloprobe-shard-0", "sloprobe-shard-1"]


def start_last_shard(rig, values, prefix=""):
    objects = render_chart(rig, values | {"config": {"kubernetes": None}})
    *_, last = of_kind(objects, "StatefulSet").values()
    [container] = last["spec"]["template"]["spec"]["containers"]
    env = container_environment(rig, container, of_kind(objects, "ConfigMap")["sloprobe"])
    env["SLOPROBE_WEB_HEALTH_ADDRESS"] = f"127.0.0.1:{free_port()}"
    server = Sloprobe(rig, env=env, ready=False)
    server.url += prefix
    server.wait_until_ready()
    return server


@pytest.mark.parametrize("values, prefix, url, grafana_url", [
    ({}, "", "http://sloprobe.default.svc:9115/", ""),
    ({"shards": 2}, "", "http://sloprobe-shard-1-0.sloprobe-pods.default.svc:9115/", ""),
    ({"shards": 2, "externalUrl": "https://ops.test/slo/{shard}", "grafanaUrl": "https://g.test/"},
     "", "https://ops.test/slo/1/", "https://g.test"),
    ({"env": [{"name": "SLOPROBE_WEB_EXTERNAL_URL", "value": "https://ops.test/slo"}]},
     "/slo", "https://ops.test/slo/", ""),
])
def test_the_links_follow_the_values_which_move_no_route(rig, values, prefix, url, grafana_url):
    server = start_last_shard(rig, values, prefix)
    assert server.metrics().sum("sloprobe_process_info", url=url, grafana_url=grafana_url) == 1
    assert server.get("/probe").status == 400


def test_the_default_link_does_not_override_one_from_a_config_map(rig):
    objects = render_chart(rig, {"envFrom": [{"configMapRef": {"name": "flags"}}]})
    [container] = template_of(objects)["spec"]["containers"]
    assert "SLOPROBE_WEB_EXTERNAL_URL" not in {variable["name"] for variable in container["env"]}


@pytest.mark.parametrize("values, word", [
    ({"externalUrl": "ops.test"}, "externalUrl"), ({"grafanaUrl": "http://g/?a"}, "grafanaUrl"),
    ({"shard": 3}, "shard"), ({"shards": 0}, "shards"), ({"logging": {"level": "loud"}}, "level"),
    ({"retiringShards": -1}, "retiringShards"), ({"peers": {"scheme": "tls"}}, "scheme"),
    ({"peers": {"addresses": ["a.test:1"]}}, "addresses"),
    ({"peers": {"passwordSecret": "The password"}}, "passwordSecret"),
    ({"sloFiles": {"cart.txt": ""}}, "cart.txt"), ({"sloConfigMaps": ["../a"]}, "sloConfigMaps"),
    ({"probe": {"enabled": True}}, "targets")])
def test_the_schema_refuses_a_mistake(rig, values, word):
    done = helm(rig, "template", CHART, values=values)
    assert done.returncode != 0 and word in done.stderr.partition("schema")[2]


def test_the_chart_follows_the_program(rig):
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    version = run_sloprobe("--version")
    assert chart["appVersion"] in version.stdout + version.stderr
    assert helm(rig, "lint", "--strict", CHART).returncode == 0
