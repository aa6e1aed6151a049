"""What can be known of the dashboards without running their queries."""

import itertools
import re
import subprocess

import pytest

from rig.dashboards import DASHBOARDS, PATHS
from rig.process import REPOSITORY

# Grafana's schema takes any string for these.
PANEL_TYPES = {"stat", "state-timeline", "table", "timeseries"}
TRANSFORMATIONS = {"convertFieldType", "merge", "organize"}
UNITS = {"bytes", "locale", "none", "ops", "percent", "s", "suffix:days", "suffix:×",
         "time:YYYY-MM-DD HH:mm Z"}
FIELD_OPTIONS = {"color", "custom", "custom.cellOptions", "custom.minWidth", "decimals", "links",
                 "mappings", "max", "min", "noValue", "thresholds", "unit"}
COLOURS = {"blue", "dark-red", "gray", "green", "orange", "red", "text", "yellow"}

each_dashboard = pytest.mark.parametrize("dashboard", DASHBOARDS.values(), ids=DASHBOARDS.keys())


def node(script, *args):
    return subprocess.run(["node", REPOSITORY / script, *args], capture_output=True, text=True)


def overrides(panel):
    return {override["matcher"]["options"]: {p["id"]: p["value"] for p in override["properties"]}
            for override in panel["fieldConfig"]["overrides"]}


def queries_with_fields(panel):
    """Each query, with the options by which its values are shown."""
    for query in panel["targets"]:
        if panel["type"] != "table":
            yield query["expr"], panel["fieldConfig"]["defaults"]
            continue
        column = "Value" if len(panel["targets"]) == 1 else f"Value #{query['refId']}"
        if heading := panel["transformations"][-1]["options"]["renameByName"].get(column):
            yield query["expr"], overrides(panel)[heading]


def test_the_json_is_what_the_generator_writes(tmp_path):
    assert node("dashboards/source/generate.js", tmp_path).returncode == 0
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_text() for path in PATHS}, "run `npm run dashboards`"


def test_the_json_fits_grafanas_schema():
    checked = node("tests/dashboards/check_schema.js", *PATHS)
    assert checked.returncode == 0, checked.stderr


def test_the_schema_check_sees_wrong_options(tmp_path):
    wrong = tmp_path / "wrong.json"
    wrong.write_text(PATHS[0].read_text().replace('"graphMode": "none"', '"graphMode": "nope"')
                     .replace('"lineWidth"', '"lineWidht"').replace('"gridPos"', '"gridPoss"'))
    checked = node("tests/dashboards/check_schema.js", wrong)
    assert checked.returncode == 1
    assert all(word in checked.stderr for word in ("nope", "lineWidht", "gridPoss"))


@each_dashboard
def test_panels_use_known_types_units_and_options(dashboard):
    for panel in dashboard["panels"]:
        assert panel["type"] in PANEL_TYPES
        assert panel["title"] and panel["description"]
        assert {each["id"] for each in panel.get("transformations", [])} <= TRANSFORMATIONS
        assert {query["datasource"]["uid"] for query in panel["targets"]} == {"${datasource}"}
        for _, field in queries_with_fields(panel):
            assert set(field) <= FIELD_OPTIONS
            assert field["unit"] in UNITS if "unit" in field else "mappings" in field
            assert set(re.findall(r"'color': '([^']*)'", str(field))) <= COLOURS


@each_dashboard
def test_panels_fit_the_grid_and_do_not_overlap(dashboard):
    cells = [cell for box in (panel["gridPos"] for panel in dashboard["panels"])
             for cell in itertools.product(range(box["x"], box["x"] + box["w"]),
                                           range(box["y"], box["y"] + box["h"]))]
    assert len(cells) == len(set(cells))
    assert {x for x, _ in cells} == set(range(24))


@each_dashboard
def test_no_percentage_is_left_for_grafana_to_round(dashboard):
    for panel in dashboard["panels"]:
        for expr, field in queries_with_fields(panel):
            if field.get("unit") == "percent":
                assert "floor(" in expr or "round(" in expr and field["decimals"] == 7


def test_released_variables_stay():
    released = {"sloprobe-fleet": {"datasource", "job", "search", "labels"},
                "sloprobe-self": {"datasource", "job", "instance"},
                "sloprobe-target": {"datasource", "job", "target"}}
    for uid, names in released.items():
        assert names <= {each["name"] for each in DASHBOARDS[uid]["templating"]["list"]}


def test_links_lead_to_these_dashboards():
    assert [each["uid"] for each in DASHBOARDS.values()] == list(DASHBOARDS) == [
        "sloprobe-fleet", "sloprobe-self", "sloprobe-target"]
    assert set(re.findall(r"/d/([\w-]+)", str(DASHBOARDS))) == {"sloprobe-target"}
    assert all(each["links"][0]["tags"] == each["tags"] for each in DASHBOARDS.values())
