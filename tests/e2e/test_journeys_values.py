"""What a journey captures, and how a value is escaped for its place."""

import base64
import email
import json
import urllib.parse
import xml.etree.ElementTree

import pytest

from rig.check import verdict
from rig.journey_runs import journey, journey_module, paths, results, run, site_of, step
from rig.on_demand import probe
from rig.sloprobe import Sloprobe
from rig.tracking import Target

AWKWARD = """a b&c=d/e?f#g%41+"h'\\<i>${uuid}é"""
DOCUMENT = '{"id": 12345678901, "part": 0.5, "ok": true, "none": null, "items": [{"sku": "a1"}]}'


def run_with(rig, value, *steps):
    """Runs the steps with ${v} captured as `value`. Returns the result, and what they sent."""
    site = site_of(rig, give=(200, {}, json.dumps({"v": value})))
    give = step("give", capture={"v": {"json": "body.v"}})
    return run(rig, site.url, journey(give, *steps)), site.requests[1:]


def sent_with(rig, value, url="/use", **http):
    checked, requests = run_with(rig, value, step("use", url, **http))
    assert verdict(checked) == "success", checked["error"]
    return requests[0]


def body_with(rig, value, content_type, body):
    return sent_with(rig, value, method="POST", body=body,
                     headers={"content-type": content_type}).body.decode()


@pytest.mark.parametrize("capture, value", [
    ({"json": "body.items[0].sku"}, "a1"),
    ({"json": "body.id"}, "12345678901"),
    ({"json": "body.part"}, "0.5"),
    ({"json": "body.ok"}, "true"),
    ({"regexp": r'"sku": "(\w+)"'}, "a1"),
    ({"regexp": r"\d{5}"}, "12345"),
    ({"header": "x-order"}, "order-7"),
    ({"header": "Location"}, "/done"),
    ({"header": "Set-Cookie", "regexp": r"csrf=(\w+)"}, "second"),
])
def test_a_capture(rig, capture, value):
    site = site_of(rig, start=(302, {"Location": "/done", "X-Order": "order-6"}, ""), done=(200, [
        ("X-Order", "order-7"), ("Set-Cookie", "a=first"), ("Set-Cookie", "csrf=second; Path=/")],
        DOCUMENT))
    checked = run(rig, site.url, journey(step("start", capture={"v": capture}),
                                         step("use", headers={"X-Value": "${v}"})))
    assert verdict(checked) == "success" and site.requests[-1].headers["X-Value"] == value


@pytest.mark.parametrize("capture, reason, why", [
    ({"json": "body.token"}, "body", "no such key: token"),
    ({"json": "body.none"}, "body", "the expression gives nothing"),
    ({"json": "body.items"}, "body", "the expression gives list, not a string, a number or a bool"),
    ({"json": "body.id * body.id"}, "body",
     "the number has more digits than CEL keeps; use regexp"),
    ({"regexp": "csrf=(.+)"}, "body", '"csrf=(.+)" finds nothing in the body'),
    ({"header": "Location"}, "header", "the Location header is missing or empty"),
    ({"header": "Content-Length", "regexp": "x"}, "header",
     '"x" finds nothing in the Content-Length header'),
])
def test_a_capture_that_finds_nothing_fails_its_step(rig, capture, reason, why):
    site = site_of(rig, start=(200, {}, DOCUMENT))
    checked = run(rig, site.url, journey(step("start", capture={"v": capture}), step("next")))
    assert (verdict(checked), checked["error"]) == (reason, f"start: cannot capture v: {why}")
    assert paths(site) == ["/start"]


def test_a_capture_holds_64_kib(rig):
    assert len(body_with(rig, "x" * 65536, "text/plain", "${v}")) == 65536
    checked, _ = run_with(rig, "x" * 65537)
    assert checked["error"] == "give: cannot capture v: it is longer than 64 KiB"


def test_a_later_capture_replaces_a_value(rig):
    site = site_of(rig, renew=(200, {"X-Token": "new"}, ""))
    run(rig, site.url, journey(step("a", "/renew?${t}", capture={"t": {"header": "X-Token"}}),
                               step("b", "/use?${t}"), t="old"))
    assert paths(site) == ["/renew?old", "/use?new"]


def test_in_a_url_a_value_is_one_segment_or_one_parameter(rig):
    url = urllib.parse.urlsplit(sent_with(rig, AWKWARD, "/a/${v}/b?q=${v}&r=1").path)
    assert [urllib.parse.unquote(part) for part in url.path.split("/")] == ["", "a", AWKWARD, "b"]
    assert urllib.parse.parse_qsl(url.query) == [("q", AWKWARD), ("r", "1")]


@pytest.mark.parametrize("content_type", ["application/json; charset=utf-8", "application/x+JSON"])
def test_in_json(rig, content_type):
    value = AWKWARD + "\n\x01"
    body = body_with(rig, value, content_type, r'{"in": "\"${v}\"", "bare": ${v}}')
    assert json.loads(body) == {"in": f'"{value}"', "bare": value}


@pytest.mark.parametrize("value, bare", [(7, 7), (True, True), ("007", "007"), ("1,2", "1,2")])
def test_outside_quotes_a_value_is_one_json_value(rig, value, bare):
    assert json.loads(body_with(rig, value, "application/json", "[${v}]")) == [bare]


def test_a_content_type_may_be_a_variable(rig):
    site = site_of(rig)
    run(rig, site.url, journey(
        step("use", method="POST", headers={"Content-Type": "${type}"}, body='["${v}"]'),
        type="application/json", v=AWKWARD))
    assert json.loads(site.requests[0].body) == [AWKWARD]


def test_in_a_form(rig):
    body = body_with(rig, AWKWARD, "application/x-www-form-urlencoded", "a=${v}&b=1")
    assert urllib.parse.parse_qsl(body) == [("a", AWKWARD), ("b", "1")]


def test_in_xml(rig):
    root = xml.etree.ElementTree.fromstring(
        body_with(rig, AWKWARD, "application/soap+xml", "<a b=\"${v}\" c='${v}'>${v}</a>"))
    assert (root.text, root.attrib) == (AWKWARD, {"b": AWKWARD, "c": AWKWARD})


def test_in_a_multipart_body(rig):
    content_type, value = "multipart/form-data; boundary=B", 'a"; role="admin'
    body = body_with(rig, value, content_type, (
        '--B\r\nContent-Disposition: form-data; name="${v}"\r\n\r\n${v}\r\n--B--\r\n'))
    part, = email.message_from_string(f"Content-Type: {content_type}\r\n\r\n{body}").get_payload()
    assert part.get_params(header="Content-Disposition")[1:] == [("name", "a%22; role=%22admin")]
    assert part.get_payload() == value


def test_any_other_body_takes_a_value_as_it_is(rig):
    assert body_with(rig, AWKWARD, "text/plain", "<${v}>") == f"<{AWKWARD}>"
    assert sent_with(rig, AWKWARD, method="POST", body="${v}").body.decode() == AWKWARD


def test_in_headers_and_credentials(rig):
    sent = sent_with(rig, 'a "b"', headers={"X-A": "<${v}>"},
                     http_headers={"X-B": {"secrets": ["${v}"]}},
                     basic_auth={"username": "${v}", "password": "${v}:"})
    assert (sent.headers["X-A"], sent.headers["X-B"]) == ('<a "b">', 'a "b"')
    assert base64.b64decode(sent.headers["Authorization"].split()[1]) == b'a "b":a "b":'


@pytest.mark.parametrize("echo, outcome", [("a.c", "success"), ("abc", "body")])
def test_in_a_pattern_a_value_matches_only_itself(rig, echo, outcome):
    site = site_of(rig, show=(200, {"X-Echo": "a.c"}, f"<{echo}>"))
    checked = run(rig, site.url, journey(step(
        "show", fail_if_body_not_matches_regexp=["<${v}>"],
        fail_if_header_not_matches=[{"header": "X-Echo", "regexp": "^${v}$"}]), v="a.c"))
    assert verdict(checked) == outcome
    assert checked["error"] in (None, 'show: the body does not match "<${v}>"')


def test_a_doubled_dollar_is_a_plain_one_and_a_body_file_is_no_template(rig):
    sent = sent_with(rig, "1", "/use?a=$${v}", method="POST", body="$${v} ${v} $v $$ {v}",
                     headers={"X-A": "$${nothing}"})
    assert (sent.path, sent.headers["X-A"]) == ("/use?a=${v}", "${nothing}")
    assert sent.body == b"${v} 1 $v $$ {v}"
    body_file = str(rig.write("body", "${v}"))
    assert sent_with(rig, "1", method="POST", body_file=body_file).body == b"${v}"


@pytest.mark.parametrize("value, keys, place", [
    ("a\r\nX-Admin: 1", {"headers": {"X-A": "${v}"}}, "a header"),
    ("a\nb", {"bearer_token": "${v}"}, "a header"),
    ("a; admin=1", {"headers": {"Cookie": "a=${v}"}}, "a cookie"),
    ("admin:guess", {"basic_auth": {"username": "${v}"}}, "a user name"),
    ("..", {"url": "/orders/${v}/x"}, "a URL's path"),
    ("a\r\n--B", {"headers": {"Content-Type": "multipart/form-data"}, "body": "${v}"},
     "a multipart body"),
])
def test_a_value_that_cannot_be_escaped_is_not_sent(rig, value, keys, place):
    checked, requests = run_with(rig, value, step("use", **keys))
    assert (verdict(checked), requests) == ("protocol", [])
    assert checked["error"].startswith(f"use: the value of v cannot stand in {place}, as it ")


def test_a_link_is_resolved_against_the_url_that_gave_it(rig):
    other = site_of(rig, {"host": "127.0.0.2"})
    other.pages["api/orders"] = (201, {"Location": "7?full=1"}, "")
    checked = run(rig, site_of(rig).url, journey(
        step("make", f"{other.url}/api/orders", capture={"order": {"header": "Location"}}),
        step("read", "${order}&lang=${lang}"), lang="a b"))
    assert verdict(checked) == "success"
    assert paths(other) == ["/api/orders", "/api/7?full=1&lang=a%20b"]


@pytest.mark.parametrize("host, link", [
    ("127.0.0.2", "http://{}/"), ("127.0.0.2", "//{}/"), ("127.0.0.1", "http://{}/")])
def test_a_link_leads_only_to_a_server_that_a_step_names(rig, host, link):
    other = site_of(rig, {"host": host})
    checked, _ = run_with(rig, link.format(other.address), step("follow", "${v}"))
    assert (checked["result"], other.connections) == ("failure", 0)
    assert checked["error"] == "follow: ${v} leads to a host or port that no step names"

    checked, _ = run_with(rig, link.format(other.address), step("follow", "${v}"),
                          step("names it", other.url))
    assert (checked["result"], other.connections) == ("success", 2)


def test_a_configured_value_that_cannot_be_used_is_no_fault_of_the_target(rig):
    site, other = site_of(rig), site_of(rig)
    for block in (journey(step("use", "${v}/a"), v=other.url),
                  journey(step("use", headers={"X-A": "${v}"}), v="two\nlines")):
        checked = run(rig, site.url, block)
        assert checked["result"] == "unknown" and checked["error"].startswith("use: ")
    assert site.connections == other.connections == 0


def from_file(path):
    return journey(step("login", method="POST", body="${password}"), password={"file": str(path)})


@pytest.mark.parametrize("content", [
    "pä ss\n".encode(), "pä ss\r\n".encode("utf-8-sig"), "pä ss\r\n".encode("utf-16")])
def test_a_file_is_read_as_it_was_typed(rig, content):
    site = site_of(rig)
    assert verdict(run(rig, site.url, from_file(rig.write("password", content)))) == "success"
    assert site.requests[0].body.decode() == "pä ss"


def test_a_rotated_file_needs_no_reload(rig):
    site = site_of(rig, login=lambda request: 200 if request.body == b"new" else 401)
    path = rig.write("password", "old")
    target = Target(Sloprobe(rig, {"targets": [
        {"name": "shop", "url": site.url, "interval": "500ms", "journey": from_file(path)}]}),
        "shop")
    assert target.wait_for_failure("status").startswith("login: status 401")
    rig.write("password", "new")
    target.wait_for_probes("success")


@pytest.mark.parametrize("size, why", [
    (None, "No such file"), (0, "is empty"), ((1 << 20) + 1, "larger than the limit")])
def test_an_unusable_file_is_a_misconfiguration(rig, size, why):
    site, path = site_of(rig), rig.folder / "password"
    if size is not None:
        path.write_text("x" * size)
    checked = run(rig, site.url, from_file(path))
    assert checked["result"] == "unknown" and results(checked) == ["skipped"]
    assert why in checked["error"] and str(path) in checked["error"]
    server = Sloprobe(rig, {"modules": {"it": journey_module(from_file(path))}})
    assert probe(server, site.url, "it").verdict == "config" and site.connections == 0

    rig.write("password", "x" * (1 << 20))
    server.process.wait_for(lambda: probe(server, site.url, "it").verdict == "success", "a pass")
    assert len(site.requests[-1].body) == 1 << 20
