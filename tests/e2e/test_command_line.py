"""The manual, the man page, completion and the installed files agree with the program."""

import re
import subprocess
from pathlib import Path

import pytest

from rig.process import REPOSITORY
from rig.sloprobe import BINARY, run_sloprobe


def flags_in(text):
    return set(re.findall(r"--(?:\[no-\])?([a-z][a-z.-]*[a-z])", text))


def complete(*words):
    script = run_sloprobe("--completion-script-bash").stdout
    script += 'COMP_WORDS=(sloprobe "$@"); COMP_CWORD=$#; _sloprobe; echo "${COMPREPLY[@]}"'
    return subprocess.run(["bash", "-c", script, "bash", *words], cwd=REPOSITORY, check=True,
                          capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("command", [
    [], ["check"], ["report"], ["import"], ["rules"], ["gate"], ["suggest"], ["maintenance"]])
def test_every_flag_is_documented_and_completed(command):
    flags = flags_in(run_sloprobe(*command, "--help").stdout)
    assert "log.level" in flags
    manual = "".join((REPOSITORY / "docs" / page).read_text()
                     for page in ("command-line.md", "import.md", "gate.md", "maintenance.md"))
    assert flags <= flags_in(manual)
    flags -= {"help", "version"}
    assert flags <= flags_in(run_sloprobe("--help-man").stdout.replace("\\-", "-"))
    assert flags == flags_in(" ".join(complete(*command, "--"))) - {"help", "version"}


def test_completion_knows_commands_choices_and_files():
    assert complete("re") == ["report"]
    assert complete("report", "--format", "m") == ["markdown"]
    assert complete("rules", "--format", "=") == ["prometheus", "operator"]
    assert complete("import", "--csv", "=", "examples/import/p") == ["examples/import/probes.csv"]


def test_exit_codes_and_streams():
    assert run_sloprobe("--version").stdout.startswith("sloprobe, version ")
    for args, code in [(["--confg.file=x"], 1), (["report", "--mnth=last"], 2), (["reprot"], 2)]:
        done = run_sloprobe(*args)
        assert (done.returncode, done.stdout) == (code, "") and "did you mean" in done.stderr


def test_cmake_installs_a_working_program_and_nothing_outside_the_prefix(tmp_path):
    subprocess.run(["env", f"DESTDIR={tmp_path}", "cmake", "--install", Path(BINARY).parent,
                    "--prefix=/opt"], check=True, capture_output=True)
    assert [path.name for path in tmp_path.iterdir()] == ["opt"]
    for name in ("share/man/man1/sloprobe.1.gz", "share/bash-completion/completions/sloprobe",
                 "lib/systemd/system/sloprobe.service", "share/sloprobe/rules/sloprobe.yml",
                 "share/sloprobe/dashboards/sloprobe-fleet.json",
                 "share/doc/sloprobe/README.md", "share/doc/sloprobe/examples/minimal.yml"):
        assert (tmp_path / "opt" / name).stat().st_size > 0
    subprocess.run([tmp_path / "opt/bin/sloprobe", "--config.check", "--config.file",
                    REPOSITORY / "deploy/debian/etc/sloprobe/sloprobe.yml"], check=True)


def test_cmake_names_every_library_that_is_missing(tmp_path):
    done = subprocess.run(
        ["env", f"PKG_CONFIG_LIBDIR={tmp_path}", "cmake", "-S", REPOSITORY, "-B", tmp_path,
         "-GNinja", "-DCMAKE_DISABLE_FIND_PACKAGE_absl=ON",
         "-DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON"], capture_output=True, text=True)
    assert done.returncode != 0 and "SQLite" not in done.stderr
    for library in ("Abseil", "Boost 1.81 or later", "c-ares", "RE2", "yaml-cpp"):
        assert library in done.stderr
