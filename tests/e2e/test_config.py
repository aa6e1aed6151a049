"""Where the configuration comes from, what is refused, and target files as they change."""

import json
import resource

import pytest

from rig.sloprobe import Sloprobe, run_sloprobe

UNUSED = "127.0.0.1:1"


def check(rig, *args, env=None):
    return run_sloprobe("--config.check", *args, cwd=rig.folder, env=env)


def group(*paths):
    return json.dumps([{"targets": [f"{UNUSED}/{path}" for path in paths]}])


def wait_for_targets(sloprobe, *paths, invalid=0):
    wanted = {f"{UNUSED}/{path}" for path in paths}
    return sloprobe.wait_for_metrics(
        lambda m: m.targets() == wanted and m.value("sloprobe_target_files_invalid") == invalid)


def test_a_bad_file_stops_the_start_with_every_error(rig):
    rig.write("sloprobe.yml", f"""targets:
  - url: {UNUSED}
    interval: 10
    slo:
      objectve: 99
""")
    for result in check(rig), run_sloprobe(cwd=rig.folder):
        assert result.returncode == 1
        assert "sloprobe.yml:3: interval: 10 needs a unit, such as 10s" in result.stderr
        assert "sloprobe.yml:5: objectve: unknown key; did you mean objective?" in result.stderr


def test_sloprobe_yml_comes_before_blackbox_yml_and_neither_is_needed(rig):
    assert "Targets: 0." in check(rig).stdout
    assert "Targets: 1." in check(rig, "--target", UNUSED).stdout
    rig.write("blackbox.yml", "modules: {only: {prober: tcp}}")
    assert "Modules: 1. Targets: 0." in check(rig).stdout
    rig.write("sloprobe.yml", "modules: {}\ntargets: [a.test, b.test]")
    assert "Modules: 0. Targets: 2." in check(rig).stdout


def test_variables_stand_in_for_flags_and_a_flag_wins(rig):
    env = {"SLOPROBE_CONFIG_FILE": str(rig.write("a.yml", f"targets: ['{UNUSED}/a']")),
           "SLOPROBE_TARGET": f"{UNUSED}/b", "SLOPROBE_OBJECTIVE": "90"}
    metrics = wait_for_targets(Sloprobe(rig, args=["--objective=99,5"], env=env), "a", "b")
    assert [sample.value for sample in metrics.all("sloprobe_slo_objective_ratio")] == [0.995] * 2


def test_a_folder_laid_out_as_a_mounted_config_map(rig):
    rig.write("map/..2026/blackbox.yml", "modules: {mine: {prober: http}}")
    rig.write("map/..2026/targets.yml", f"targets: [{{url: '{UNUSED}/a', module: mine}}]")
    folder = rig.folder / "map"
    (folder / "..data").symlink_to("..2026")
    for name in "blackbox.yml", "targets.yml":
        (folder / name).symlink_to(f"..data/{name}")
    metrics = wait_for_targets(Sloprobe(rig, args=[f"--config.file={folder}"]), "a")
    assert metrics.value("sloprobe_target_info", module="mine") == 1


ALIAS_BOMB = "x-0: &a0 [x]\n" + "".join(
    f"x-{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30))


@pytest.mark.parametrize("make_text, cause", [
    (lambda: "#" * (32 << 20) + "\n", "larger than the limit"),
    (lambda: "[" * (8 << 20), "nested more than 64 levels"),
    (lambda: "- " * (4 << 20), "nested more than 64 levels"),
    (lambda: "[[" + "a," * (4 << 20), "more than 500000 values"),
    (lambda: ALIAS_BOMB, "aliases expand to more than"),
    (lambda: "x-a: &a [*a]", "inside the value that it refers to"),
], ids=["size", "brackets", "dashes", "width", "alias-bomb", "alias-cycle"])
def test_a_file_past_a_limit_is_refused(rig, make_text, cause):
    rig.write("sloprobe.yml", make_text())
    result = check(rig)
    assert result.returncode == 1
    assert cause in result.stderr


def test_an_endless_file_is_refused(rig):
    assert "larger than the limit" in check(rig, "--config.file=/dev/zero").stderr


def test_target_files_are_followed(rig):
    config = {"target_files": [f"{rig.folder}/found/*.json"]}
    sloprobe = Sloprobe(rig, config)
    path = rig.write("found/one.json", group("a", "b"))
    wait_for_targets(sloprobe, "a", "b")

    rig.write("found/one.json", '[{"targets": ')
    wait_for_targets(sloprobe, "a", "b", invalid=1)
    sloprobe.process.wait_for(lambda: "one.json:1: " in sloprobe.log(), "the error in the log")
    assert sloprobe.reload(config).status == 200
    assert len(sloprobe.metrics().targets()) == 2

    rig.write("found/one.json", group("b", "c"))
    wait_for_targets(sloprobe, "b", "c")
    path.unlink()
    wait_for_targets(sloprobe)


def test_a_name_that_target_files_repeat_is_listed_as_skipped(rig):
    def skipped():
        return [target["name"] for target in sloprobe.get("/api/v1/targets").json()["skipped"]]

    for name in ("one", "two"):
        rig.write(f"found/{name}.json", group("a"))
    sloprobe = Sloprobe(rig, {"target_files": [f"{rig.folder}/found/*.json"]})
    [name] = skipped()
    assert sloprobe.metrics().value("sloprobe_targets_skipped") == 1

    rig.write("found/three.json", group("a"))
    sloprobe.process.wait_for(lambda: skipped() == [name, name], "the second repeat")


def test_target_files_outlast_a_shortage_of_descriptors(rig):
    path = rig.write("found/one.json", group("a"))
    sloprobe = Sloprobe(rig, {"target_files": [f"{rig.folder}/found/*.json"]})
    wait_for_targets(sloprobe, "a")

    usual = resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE, (0, usual[1]))
    rig.write("found/one.json", group("b"))
    sloprobe.process.wait_for(lambda: f"cannot read {path}" in sloprobe.log(), "the failed read")
    resource.prlimit(sloprobe.process.pid, resource.RLIMIT_NOFILE, usual)
    wait_for_targets(sloprobe, "b")
