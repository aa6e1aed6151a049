"""sloprobe import --csv and --store."""

import shutil
import time

from rig.mocks import HttpMock
from rig.process import REPOSITORY
from rig.sloprobe import Sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339, seconds_of

START = int(time.time()) // DAY * DAY - 3 * DAY
HOUR = (START, START + 3600)
SHOP = {"targets": [{"name": "checkout", "url": "http://127.0.0.1:1/healthz"}]}


def test_the_example_gives_what_the_manual_shows(rig):
    store = Store(rig, folder=shutil.copytree(REPOSITORY / "examples/import", rig.folder / "it"))
    imported = store.run("import", "--csv", "probes.csv", "--storage.retention=36500d").stdout
    assert imported in (REPOSITORY / "docs/import.md").read_text()
    span = ("2026-11-03T22:00:00Z", "2026-11-03T23:00:00Z")
    slos = store.report(*span)
    assert seconds_of(slos["checkout", "availability"]) == (3300, 300, 0, 0)
    assert seconds_of(slos["checkout", "latency"]) == (3180, 420, 0, 0)
    assert seconds_of(slos["search", "availability"]) == (2700, 0, 600, 300)
    table = store.run("report", "--from", span[0], "--to", span[1]).stdout
    assert table in (REPOSITORY / "docs/reports.md").read_text()


def test_fills_only_unknown_time_so_twice_changes_nothing(rig):
    store = Store(rig, SHOP)
    store.import_csv(csv_rows("checkout", START, 30, down={5}))
    before = store.files()
    assert "Added nothing" in store.import_csv(csv_rows("checkout", START, 30, down={5})).stdout
    assert before and store.files() == before
    store.import_csv(csv_rows("checkout", START, 240, step=15, down=range(240)))
    assert seconds_of(store.availability("checkout", *HOUR)) == (29 * 60, 31 * 60, 0, 0)


def test_one_bad_row_imports_nothing(rig):
    store = Store(rig, SHOP)
    store.import_csv(csv_rows("checkout", START, 10))
    before = store.files()
    rows = csv_rows("checkout", START, 60) + "03/11/2026 22:00,checkout,1\n"
    done = store.import_csv(rows, code=1)
    assert "probes.csv: row 62: time: \"03/11/2026 22:00\" is ambiguous" in done.stderr
    assert store.files() == before


def test_lists_what_matches_no_target(rig):
    store = Store(rig, SHOP)
    strays = csv_rows("chekout", START, 5)
    strays += csv_rows("http://ann:hunter2@x.test/?k=hunter2", START, 5)
    assert "matches no target" in store.import_csv(strays, code=1).stdout
    assert not store.path.exists()

    done = store.import_csv(strays + csv_rows("127.0.0.1:1/healthz", START, 5))
    assert 'did you mean "checkout"?' in done.stdout and "hunter2" not in done.stdout
    assert {target for target, _ in store.report(*HOUR)} == {"checkout"}
    store.import_csv(strays, "--keep-unmatched")
    assert {name for name, _ in store.report(*HOUR)} == {"checkout", "chekout", "http://x.test/?k="}


def test_a_dry_run_a_range_and_a_shard_narrow_it(rig):
    store = Store(rig)
    rows = "".join(csv_rows(f"t{i}", START, 60) for i in range(12))
    assert "would add history to 12" in store.import_csv(rows, "--dry-run").stdout
    assert not store.path.exists()
    store.import_csv(rows, "--shard.count=2", f"--from={rfc3339(START + 600)}")
    share = store.report(*HOUR)
    assert 0 < len(share) < 12
    assert {slo["good_seconds"] for slo in share.values()} == {3000}
    store.import_csv(rows, "--shard.count=2", "--shard.index=1")
    assert len(store.report(*HOUR)) == 12
    store.import_csv(csv_rows("late", START, 60), "--if-empty")
    assert len(store.report(*HOUR)) == 12


def test_finding_nothing_is_an_error_unless_it_runs_before_every_start(rig):
    strangers = csv_rows("stranger", START, 60)
    assert "found nothing" in Store(rig, SHOP).import_csv(strangers, code=1).stderr
    assert "stranger" in Store(rig, SHOP).import_csv(strangers, "--if-empty").stdout


def test_with_no_configuration_an_adopted_target_finds_its_history(rig):
    service = HttpMock(rig)
    server = Sloprobe(rig, "modules: {http_2xx: {prober: http}}")
    store = Store(rig, folder=server.folder)
    server.process.stop()
    store.import_csv(csv_rows(service.url, START, 60, down=range(30)))
    server.restart()
    reply = server.get("/probe", {"target": service.url, "objective": "99"})
    remaining = [line for line in reply.text.splitlines()
                 if line.startswith("sloprobe_slo_error_budget_remaining_ratio")]
    assert abs(float(remaining[0].split()[-1]) - (1 - 1800 / (0.01 * 30 * DAY))) < 1e-6

    refused = store.import_csv(csv_rows(service.url, START - DAY, 60), code=1)
    assert "Nothing was imported" in refused.stderr


def test_another_store_fills_a_gap_and_brings_its_targets(rig):
    ours, theirs = Store(rig, SHOP), Store(rig)
    ours.import_csv(csv_rows("checkout", START, 20) + csv_rows("checkout", START + 2400, 20))
    theirs.import_csv(csv_rows("checkout", START, 60, down=range(15, 25))
                      + csv_rows("moved", START, 9))
    before = theirs.files()
    assert "new: it matches no target" in ours.run("import", "--store", theirs.path).stdout
    slo = ours.availability("checkout", *HOUR)
    assert seconds_of(slo) == (3300, 300, 0, 0)
    assert [(o["start"], o["end"]) for o in slo["outages"]] == [
        (rfc3339(START + 1200), rfc3339(START + 1500))]
    assert ours.availability("moved", *HOUR)["good_seconds"] == 540
    assert "Added nothing" in ours.run("import", "--store", theirs.path).stdout
    assert theirs.files() == before
    assert "there is no store" in ours.run("import", "--store", "nowhere", code=1).stderr


def test_a_changed_interval_is_refused_and_imports_in_parts(rig):
    store = Store(rig, SHOP)
    rows = csv_rows("checkout", START, 40, down=range(10))
    rows += csv_rows("checkout", START + 2400, 80, step=15)
    refusal = store.import_csv(rows, code=1).stdout
    assert "checkout" in refusal and f"to {rfc3339(START + 2400)} they come every 1m" in refusal
    assert "--keep-unmatched" not in refusal
    store.import_csv(rows, f"--to={START + 2400}")
    store.import_csv(rows, f"--from={START + 2400}")
    assert seconds_of(store.availability("checkout", *HOUR)) == (3000, 600, 0, 0)
    assert "no result fits" in store.import_csv(rows, f"--to={START + 2400}").stdout


def test_maintenance_of_a_former_name_covers_what_is_imported_under_it(rig):
    config = {"targets": [{**SHOP["targets"][0], "renamed_from": "cart"}], "maintenance": [
        {"targets": ["cart"], "from": rfc3339(START), "to": rfc3339(START + 3600)}]}
    before = csv_rows("cart", START, 30, down={5})
    after = csv_rows("checkout", START + 1800, 30, down={5})
    direct, old = Store(rig, config), Store(rig)
    direct.import_csv(before + after)
    old.import_csv(before + after)
    stores = [direct]
    for backup in (direct, old):
        stores.append(Store(rig, config))
        stores[-1].run("import", "--store", backup.path)
    for store in stores:
        slo = store.availability("checkout", *HOUR)
        assert (slo["good_seconds"], slo["bad_seconds"]) == (1740, 60)


def test_a_rename_leaves_the_history_of_a_target_in_a_target_file(rig):
    store = Store(rig, {"targets": [{**SHOP["targets"][0], "renamed_from": "127.0.0.1:2"}],
                        "target_files": ["more.json"]})
    (store.folder / "more.json").write_text('[{"targets": ["127.0.0.1:2"]}]')
    done = store.import_csv(csv_rows("127.0.0.1:2", START, 60))
    assert done.stderr.count("renamed_from is ignored") == 1
    assert store.availability("127.0.0.1:2", *HOUR)["good_seconds"] == 3600
