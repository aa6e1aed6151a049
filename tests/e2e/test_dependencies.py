"""Blocked time in a running server, in reports, and across shards."""

import csv
import time

from rig.fleet import Fleet, name_in_shard
from rig.page import minutes
from rig.relations import Site, bad_seconds, details, wait_for_state, wait_until
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.store import DAY, Store, rfc3339, seconds_of

PAGES_AT_ONCE = {"interval": "500ms", "slo": {"alerts": {"tiers": [
    {"severity": "page", "short": "5s", "long": "1m", "factor": 14.4}]}}}


def test_reports_show_what_a_dependency_cost_excused_or_not(rig):
    site = Site(rig)
    store = Store(rig, {"defaults": {"interval": "1m", "depends_on": ["bank"]}, "targets": [
        *site.targets("bank", "cart"), *site.targets("alone", depends_on=[]),
        *site.targets("pay", depends_on={"targets": ["bank"], "excuse": True})]})
    start = int(time.time()) // 60 * 60 - DAY
    store.import_timed([
        *minutes("bank", start, start + 7200, down=[(start + 600, 600)]),
        *(probe for name in ("cart", "pay", "alone") for probe in minutes(
            name, start, start + 7200, down=[(start + 540, 720), (start + 6000, 60)]))])
    span = rfc3339(start), rfc3339(start + 7200)
    slos = {name: slo for (name, _), slo in store.report(*span).items()}

    assert {name: (seconds_of(slo), slo["dependency_seconds"], bool(slo["alerts"]))
            for name, slo in slos.items()} == {
        "bank": ((6600, 600, 0, 0), 0, True), "alone": ((6420, 780, 0, 0), 0, True),
        "cart": ((6420, 780, 0, 0), 720, False), "pay": ((6420, 60, 720, 0), 720, False)}
    assert slos["pay"]["dependencies"] == [{"name": "bank", "cost_seconds": 720}]
    assert slos["pay"]["dependencies_excused"] and not slos["cart"]["dependencies_excused"]

    def printed(form):
        return store.run("report", "--target=pay", f"--from={span[0]}", f"--to={span[1]}",
                         f"--format={form}").stdout
    assert next(csv.DictReader(printed("csv").splitlines()))["dependency_seconds"] == "720"
    assert ["pay", "availability", "bank", "12m", "excused"] in map(
        str.split, printed("table").splitlines())
    assert "<section id=dependencies>" in printed("html")


def test_a_parent_on_another_shard_blocks_and_a_child_that_stays_down_pages(rig):
    site = Site(rig)
    parent, child = name_in_shard("dns", 0, 2), name_in_shard("cart", 1, 2)
    fleet = Fleet(rig, {"defaults": {**PAGES_AT_ONCE, "depends_on": parent},
                        "targets": site.targets(parent, child)})
    there, here = fleet.start_all(2)
    wait_for_state(here, child, "up")

    site.failing = {parent, child}
    there.wait_for_metrics(lambda metrics: metrics.sum("sloprobe_slo_alert") == 1, "its page")
    metrics = here.wait_for_probes(child, "failure", 6)
    assert [metrics.value(f"sloprobe_target_{name}", target=child)
            for name in ("up", "blocked", "down_by_itself")] == [0, 1, 0]
    assert metrics.sum("sloprobe_process_targets_down") == 0
    listed = there.get("/api/v1/targets", {"scope": "fleet", "blocked_by": parent}).json()
    assert (listed["blocked"], [row["name"] for row in listed["targets"]]) == ({parent: 1}, [child])
    assert f"blocked by {parent}" in run_sloprobe("gate", child, f"--server={there.url}").stdout
    assert "alert is firing" not in here.log()
    assert not there.metrics().all("sloprobe_target_blocked")

    site.failing = {child}
    found = wait_until(here, child, lambda found: found["slos"][0]["alert"] == "page", "to page")
    assert found["down_by_itself"] and found["blocked_by"] == []
    assert 0 < found["dependencies"][0]["cost_seconds"] < bad_seconds(found)
    done = run_sloprobe("gate", child, f"--server={there.url}")
    assert done.returncode == 1 and "is paging" in done.stdout


def test_a_restart_in_a_parents_outage_sets_off_no_child(rig):
    site = Site(rig)
    site.failing = {"dns", "cart"}
    server = Sloprobe(rig, {"defaults": PAGES_AT_ONCE, "targets": [
        *site.targets("dns"), *site.targets("cart", depends_on=["dns"])]})
    server.wait_for_probes("cart", "failure", 5)
    server.restart()
    server.wait_for_probes("cart", "failure", 5)
    site.failing = set()
    wait_until(server, "cart", lambda found: found["blocked_by"] == [], "to be free")
    server.wait_for_probes("cart", "success", 3)
    assert [line for line in server.log().splitlines()
            if "alert is firing" in line and "target=dns" not in line] == []
    assert details(server, "cart")["slos"][0]["dependency_seconds"] > 0
