"""sloprobe report and /api/v1/report."""

import csv
import io
import time

import pytest

from rig.mocks import HttpMock
from rig.sloprobe import Sloprobe
from rig.store import DAY, Store, csv_rows, rfc3339, seconds_of

START = int(time.time()) // DAY * DAY - 10 * DAY
OCTOBER_2025_IN_BERLIN = 1759269600


def test_a_month_follows_the_zone_and_its_change_of_clocks(rig):
    store = Store(rig)
    store.import_csv(csv_rows("=1+1", OCTOBER_2025_IN_BERLIN - DAY, 33 * 24, 3600, down={23, 24}))
    done = store.run("report", "--month=2025-10", "--timezone=Europe/Berlin", "--format=csv")
    (row,) = csv.DictReader(io.StringIO(done.stdout))
    assert (row["target"], row["met"], row["partial"]) == ("'=1+1", "false", "false")
    assert tuple(map(float, seconds_of(row))) == (744 * 3600, 3600, 0, 0)
    assert float(row["budget_seconds"]) == pytest.approx(745 * 3.6)


def test_alerts_and_maintenance_are_those_of_the_current_configuration(rig):
    config = {"targets": [{"name": "api", "url": "127.0.0.1:1"}]}
    store = Store(rig, config)
    down, span = START + 3 * DAY, (START, START + 4 * DAY)
    store.import_csv(csv_rows("api", START, 4 * 2880, 30, down=range(8640, 8760)))
    assert store.availability("api", *span)["alerts"] == [
        {"severity": "page", "start": rfc3339(down + 60), "end": rfc3339(down + 3870)},
        {"severity": "ticket", "start": rfc3339(down + 240), "end": rfc3339(down + 10770)}]
    lenient = store.availability("api", *span, "--objective=90")
    assert lenient["met"] and not lenient["alerts"]

    window = {"reason": "move", "from": rfc3339(down), "to": rfc3339(down + 3600)}
    store = Store(rig, {**config, "maintenance": [window]}, store.folder)
    slo = store.availability("api", *span)
    assert (slo["availability"], slo["excluded_seconds"], slo["alerts"]) == (1, 3600, [])
    assert slo["maintenance"] == [{"reason": "move", "start": window["from"], "end": window["to"],
                                   "id": None, "created_at": None, "created_by": None}]

    store = Store(rig, {"targets": [{"name": "v2", "url": "127.0.0.1:1", "renamed_from": "api"}]},
                  store.folder)
    assert [(key, slo["bad_seconds"]) for key, slo in store.report(*span).items()] == [
        (("v2", "availability"), 3600)]


def test_the_command_and_the_api_agree_while_the_server_runs(rig):
    service = HttpMock(rig, lambda request: 503)
    window = {"reason": "drill", "from": rfc3339(START), "to": rfc3339(START + 60)}
    server = Sloprobe(rig, {"defaults": {"interval": "500ms"}, "maintenance": [window], "targets": [
        {"name": "api", "url": service.url, "slo": {"objective": 99.5}}]})
    server.wait_for_probes("api", "failure", 3)
    end = int(time.time()) + 1
    server.wait_for_probes("api", "failure", 5)

    assert server.reload({"maintenance": [window]}).status == 200
    query = {"from": START, "to": end}
    (served,) = server.get("/api/v1/report", query).json()["slos"]
    assert (served["objective"], served["met"]) == (0.995, False)
    assert [(outage["reason"], outage["end"]) for outage in served["outages"]] == [("status", None)]
    store = Store(rig, folder=server.folder)
    server.process.wait_for(lambda: list(store.report(START, end).values()) == [served], "a write")
    table = server.get("/api/v1/report", {**query, "format": "table", "target": "api"})
    assert table.text == store.run("report", f"--from={START}", f"--to={end}",
                                   "--target=api").stdout

    elsewhere = Store(rig).run("report", f"--storage.path={store.path}", f"--from={START}")
    assert "drill" in elsewhere.stderr and "--config.file" in elsewhere.stderr


def test_mistakes_are_named(rig):
    server = Sloprobe(rig, {})
    assert server.get("/api/v1/report").json()["slos"] == []
    for query, status, text in [({"month": "13"}, 400, "not a month"),
                                ({"mnoth": "last"}, 400, "unknown parameter"),
                                ({"timezone": "../../etc/localtime"}, 400, "not a time zone"),
                                ({"format": "xml"}, 400, "format"),
                                ({"target": "nobody"}, 404, "no target is called")]:
        reply = server.get("/api/v1/report", query)
        assert reply.status == status and text in reply.text
    store = Store(rig)
    assert "there is no store in data" in store.run("report", code=1).stderr
    assert "not a month" in store.run("report", "--month=November", code=2).stderr
    assert not store.path.exists()


def test_own_windows_leave_an_adopted_target_its_objective(rig):
    url = HttpMock(rig).url
    server = Sloprobe(rig, {"defaults": {"interval": "1s"}, "targets": [
        {"name": "api", "url": url + "/api"}]}, ["--objective=99.95"])
    server.process.wait_for(lambda: "sloprobe_slo_availability_ratio{" in server.get(
        "/probe", {"target": url, "objective": "99"}).text, "a verdict")
    server.process.stop()
    done = Store(rig, folder=server.folder).run(
        "report", "--window", "--objective=99.95", "--format=csv")
    rows = csv.DictReader(io.StringIO(done.stdout))
    assert {row["target"]: row["objective"] for row in rows} == {"api": "0.9995", url: "0.99"}
