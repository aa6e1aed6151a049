"""Journeys that are refused, and those at the limits."""

import pytest

from rig.check import verdict
from rig.journey_runs import journey, paths, run, site_of, step
from rig.sloprobe import Sloprobe, run_sloprobe
from rig.tracking import Target

START = """\
targets:
  - name: shop
    url: {url}
    interval: 500ms
    journey:
      variables: {{term: socks}}
      steps:
        - {{name: login, capture: {{token: {{header: Content-Length}}}}}}
"""
CAPTURES = ", ".join(f"v{number}: {{header: A}}" for number in range(21))
BAD_STEPS = {
    "{name: b, url: '/${tokn}'}": "url: ${tokn} is not in `variables`, and no step before "
                                  '"b" captures it; did you mean token?',
    "{name: b, http: {fail_if_body_matches_regexp: ['[${term}]']}}": "has a variable where no",
    "{name: b, http: {fail_if_header_matches: [{header: A, regexp: '\\Q${term}\\E'}]}}":
        "regexp: has a variable where no group can stand",
    "{name: b, url: '/${own}', capture: {own: {header: A}}}": "url: ${own} is not in",
    "{name: b, http: {headers: {A: '${no}'}}}": "A: ${no} is not in",
    "{name: b, http: {body: '${a b}'}}": "body: ${ must begin a variable",
    "{name: login}": 'name: "login" is also the name of the step at sloprobe.yml:8',
    "{url: /}": "name: is required",
    f"{{name: {'n' * 101}}}": "name: must be one line of at most 100 bytes",
    "{name: b, method: POST}": "method: unknown key",
    "{name: b, http: POST}": "http: expected lines",
    "{name: b, url: 'http://${term}.test/'}": "url: has a variable in its host",
    "{name: b, url: '//a.test:${term}/'}": "url: has a variable in its host",
    "{name: b, url: 'ftp://a.test/'}": "url: ",
    "{name: b, url: 'a.test:8080/cart'}": "url: is neither a path nor a whole URL",
    "{name: b, http: {headers: {host: '${term}'}}}": "host: takes no variable",
    "{name: b, http: {body_file: '/${term}'}}": "body_file: takes no variable",
    "{name: b, http: {fail_if_body_json_matches_cel: 'body.a == \"${term}\"'}}":
        "fail_if_body_json_matches_cel: takes no variable",
    "{name: b, capture: {v: {regexp: '${term}=(.)'}}}": "regexp: takes no variable",
    "{name: b, capture: {v: {json: 'body[\"${term}\"]'}}}": "json: takes no variable",
    "{name: b, capture: {v: {}}}": "v: needs one of json, header or regexp",
    "{name: b, capture: {v: {regexp: ''}}}": "regexp: is empty",
    "{name: b, capture: {v: {regexp: '(a)(b)'}}}": "regexp: has several groups",
    "{name: b, capture: {v: {json: body.a, header: A}}}": "header: ",
    "{name: b, capture: {v: {json: 'body.'}}}": "json: column ",
    "{name: b, capture: {uuid: {header: A}}}": "uuid: is built in",
    f"{{name: b, capture: {{{'v' * 101}: {{header: A}}}}}}": "is longer than 100 bytes",
    f"{{name: b, capture: {{{CAPTURES}}}}}": "capture: holds more than 20",
}


def check_config(rig, text):
    rig.write("sloprobe.yml", text)
    return run_sloprobe("--config.check", cwd=rig.folder)


@pytest.mark.parametrize("bad", BAD_STEPS, ids=lambda text: text[:60])
def test_a_bad_step_is_refused_with_its_line(rig, bad):
    done = check_config(rig, START.format(url="a.test") + f"        - {bad}\n")
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1, done.stderr
    assert done.stderr.startswith("sloprobe: sloprobe.yml:9: ") and BAD_STEPS[bad] in done.stderr


@pytest.mark.parametrize("keys, complaint", [
    ("journey: {steps: []}", "steps: needs a step that is not clean-up"),
    ("journey: {steps: [{name: a, always: true}]}", "steps: needs a step that is not clean-up"),
    ("journey: {steps: [%s]}" % ", ".join(f"{{name: s{n}}}" for n in range(51)),
     "steps: holds more than 50"),
    ("journey: {variables: {a: {file: ' '}}, steps: [{name: a}]}", "file: is required"),
    ("journey: {variables: {a: }, steps: [{name: a}]}", "a: needs a value"),
    ("journey: {steps: [{name: a}]}, labels: {step: a}", "labels: the series of a journey"),
    ("journey: {steps: [{name: a}]}, module: icmp", "journey: has no effect"),
], ids=lambda text: text[:50])
def test_a_bad_journey_is_refused_with_its_line(rig, keys, complaint):
    done = check_config(rig, f"targets:\n- {{url: a.test, {keys}}}\n")
    assert done.returncode == 1 and f"sloprobe.yml:2: {complaint}" in done.stderr, done.stderr


def test_only_a_journey_loses_the_label_step(rig):
    assert check_config(rig, "targets: [{url: a.test, labels: {step: a}}]").returncode == 0


def test_a_variable_within_a_value_is_a_warning(rig):
    done = check_config(rig, START.format(url="a.test").replace("socks", "'${PASSWORD}'"))
    assert done.returncode == 0
    assert "sloprobe.yml:6: term: is sent as it is written" in done.stderr


def test_a_refused_reload_leaves_the_journey_running(rig):
    site = site_of(rig)
    sound = START.format(url=site.url) + "        - {name: search, url: '/search?q=${term}'}\n"
    server = Sloprobe(rig, sound)
    target = Target(server, "shop")
    reply = server.reload(sound.replace("/search?q=${term}", "/find?q=${trem}"))
    assert reply.status == 500 and "sloprobe.yml:9: url: ${trem}" in reply.text
    target.wait_for_probes("success", 2)
    assert set(paths(site)) == {"/", "/search?q=socks"}
    assert server.metrics().value("sloprobe_config_last_reload_successful") == 0


def test_a_target_gives_a_module_s_steps_its_own_variables(rig):
    site = site_of(rig)
    block = journey(step("a", "/${one}/${two}/${three}"),
                    one="module", two="module", three="module")
    rig.write("sloprobe.yml", f"""
        modules: {{it: {{prober: journey, journey: {block}}}}}
        defaults: {{journey: {{variables: {{two: defaults, three: defaults}}}}}}
        targets:
        - {{name: shop, url: "{site.url}", module: it, journey: {{variables: {{three: own}}}}}}
        - {{name: plain, url: "{site.url}/plain"}}""")
    for name in ("shop", "plain"):
        assert run_sloprobe("check", name, cwd=rig.folder).returncode == 0
    assert paths(site) == ["/module/defaults/own", "/plain"]


def test_a_journey_at_the_limits_runs(rig):
    site = site_of(rig)
    captures = {f"{number:v>100}": {"header": "Content-Length"} for number in range(20)}
    steps = [step(f"{number:s>100}", "/", capture=captures) for number in range(50)]
    assert verdict(run(rig, site.url, journey(*steps))) == "success"
    assert len(site.requests) == 50
