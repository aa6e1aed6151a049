"""`endpoints` and shards without Kubernetes."""

import json

from rig.mocks import HttpMock
from rig.servers import Dnsmasq, Nginx
from rig.sloprobe import Sloprobe, run_sloprobe


def test_a_headless_name_with_one_dead_address_of_two(rig):
    Dnsmasq(rig, {"db.dev.svc.cluster.local": ["192.0.2.11", "192.0.2.12"]})
    alive = HttpMock(rig, host="192.0.2.11", port=8080)
    sloprobe = Sloprobe(rig, {"defaults": {"interval": "1s"}, "targets": [
        {"name": rule, "url": "db.dev.svc:8080", "endpoints": rule}
        for rule in ("any", "majority", "all")]})

    for rule, result in (("any", "success"), ("majority", "failure"), ("all", "failure")):
        metrics = sloprobe.wait_for_metrics(lambda metrics: metrics.value(
            "sloprobe_probes_total", target=rule, result=result), f"a {result} of {rule}")
        assert {sample.labels["address"]: sample.value
                for sample in metrics.all("sloprobe_endpoint_up", target=rule)} == {
                    "192.0.2.11": 1, "192.0.2.12": 0}
    assert metrics.value("sloprobe_probes_total", target="majority", result="success") == 0
    assert metrics.value("sloprobe_probe_failures_total", target="all", reason="connect") > 0
    assert {request.headers["Host"] for request in alive.requests} == {"db.dev.svc:8080"}

    HttpMock(rig, host="192.0.2.12", port=8080)
    sloprobe.wait_for_probes("all", "success")


def test_shards_cover_every_target_once_and_a_new_one_takes_only_its_share(rig):
    nginx = Nginx(rig)
    names = [f"target-{number}" for number in range(400)]
    config = {"defaults": {"interval": "1h"},
              "targets": [{"name": name, "url": nginx.url} for name in names]}

    def owners(count):
        owner = {}
        for index in range(count):
            shard = Sloprobe(rig, config, [f"--shard.count={count}", f"--shard.index={index}"])
            for sample in shard.metrics().all("sloprobe_target_info"):
                assert owner.setdefault(sample.labels["target"], index) == index
        assert owner.keys() == set(names)
        return owner

    three, four = owners(3), owners(4)
    moved = [name for name in names if three[name] != four[name]]
    assert {four[name] for name in moved} == {3}
    assert 70 < len(moved) < 130


def test_history_follows_its_targets_to_a_new_shard(rig):
    nginx = Nginx(rig)
    config = {"defaults": {"interval": "1s"},
              "targets": [{"name": f"target-{number}", "url": nginx.url} for number in range(12)]}
    old = Sloprobe(rig, config)
    old.wait_for_metrics(lambda metrics: 12 == sum(
        sample.value > 0 for sample in metrics.all("sloprobe_probes_total", result="success")))
    old.process.stop()

    def good_seconds(*flags):
        done = run_sloprobe("report", "--from=1d", "--format=json", *flags, cwd=old.folder)
        return {slo["target"]: slo["good_seconds"] for slo in json.loads(done.stdout)["slos"]}

    new = ["--shard.count=2", "--shard.index=1", "--storage.path=new"]
    done = run_sloprobe("import", "--store=data", *new, cwd=old.folder)
    assert done.returncode == 0, done.stderr
    moved = good_seconds(*new)
    assert 0 < len(moved) < 12 and moved.items() <= good_seconds().items()
