"""The samples and links of the README and docs/, and the examples."""

import re

import pytest
import yaml

from rig.mocks import HttpMock
from rig.on_demand import passes
from rig.process import REPOSITORY, wait_for
from rig.sloprobe import Sloprobe, run_sloprobe

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# The top-level keys of samples that are for Prometheus, Kubernetes, Helm or --web.config.file.
FOREIGN_KEYS = {"scrape_configs", "params", "spec", "metadata", "config", "auto",
                "tls_server_config"}
SAMPLES = {f"{page.stem}-{number}": sample for page in PAGES
           for number, sample in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S))
           if not FOREIGN_KEYS & yaml.safe_load(sample).keys()}
EXAMPLES = ["minimal.yml", "full.yml", "protocols.yml", "demo/sloprobe.yml", "import/sloprobe.yml"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_configuration_loads(rig, name):
    rig.write("sloprobe.yml", SAMPLES[name])
    done = run_sloprobe("--config.check", cwd=rig.folder)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_loads_without_a_warning(name):
    done = run_sloprobe("--config.check", "--config.file", REPOSITORY / "examples" / name)
    assert (done.returncode, done.stderr) == (0, "")


def test_each_cel_recipe_tells_a_sound_service_from_a_broken_one(rig):
    recipes = re.findall(r"^\| [^|]+ \| `(!?(?:has\()?body.*)` \|$",
                         (REPOSITORY / "docs/cel.md").read_text(), re.M)
    sound = HttpMock(rig, lambda request: (200, {}, """{
        "status": "UP", "checks": [{"up": true}], "nodes": [{"ready": true}, {"ready": true}],
        "ready": 9, "wanted": 10, "api-version": "v2.1"}"""))
    broken = HttpMock(rig, lambda request: (200, {}, """{
        "status": "DOWN", "checks": [{"up": false}], "nodes": [{"ready": true}, {"ready": false}],
        "lag": 30, "ready": 8, "wanted": 10, "api-version": "v1.1"}"""))
    server = Sloprobe(rig, {"modules": {
        str(number): {"prober": "http", "http": {
            "fail_if_body_json_not_matches_cel": recipe.replace("\\|", "|")}}
        for number, recipe in enumerate(recipes)}})
    assert recipes
    for number, recipe in enumerate(recipes):
        assert passes(server, sound.url, number) and not passes(server, broken.url, number), recipe


def test_the_objective_is_a_map_for_a_scrape_job_and_a_list_for_a_probe_object(rig):
    manual = (REPOSITORY / "docs/blackbox.md").read_text()
    job, probe, *_ = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", manual, re.S))
    example = yaml.safe_load((REPOSITORY / "examples/blackbox/probe.yaml").read_text())
    assert probe["spec"]["params"] == example["spec"]["params"] == [
        {"name": name, "values": values} for name, values in job["params"].items()]

    server, query = Sloprobe(rig, {}), {"target": HttpMock(rig).url, **job["params"]}
    wait_for(lambda: re.search(r"^sloprobe_slo_objective_ratio{.*} 0\.999$",
                               server.get("/probe", query).text, re.M), "the objective")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            destination = page.parent / path if path else page
            assert destination.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(destination), f"{page.name}: {path}#{anchor}"
