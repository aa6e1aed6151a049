"""The status page never shows stale figures as live, whatever stands between it and sloprobe."""

import threading

import bcrypt
import pytest

from rig.page import hurry, leave, pass_time, proxy_for, target_page
from rig.process import wait_for
from rig.servers import Nginx
from rig.sloprobe import Sloprobe, as_yaml

LIVE_TITLE = "1 target is up · sloprobe"


def one_target(rig):
    return {"targets": [{"name": "shop", "url": Nginx(rig).url}]}


@pytest.fixture(scope="module")
def server(module_rig):
    started = Sloprobe(module_rig, one_target(module_rig))
    wait_for(lambda: started.get("/api/v1/targets").json()["states"]["up"], "it to be up")
    return started


@pytest.fixture
def proxy(rig, server, browser):
    mock = proxy_for(rig, server)
    yield mock
    leave(browser)


def assert_stale(browser, title, words):
    browser.wait_for_text("#lost", words)
    assert browser.find("#lost").is_displayed()
    assert "What you see is from" in browser.find("#lost").text
    assert browser.driver.title == f"{title} · sloprobe"
    assert browser.find("main").value_of_css_property("filter") == "grayscale(1)"


def wait_until_live(browser):
    wait_for(lambda: not browser.find("#lost").is_displayed(), "live figures")
    assert browser.find("main").value_of_css_property("filter") == "none"


def test_a_stopped_server_is_lost_contact_until_it_is_back(rig, browser):
    server = Sloprobe(rig, one_target(rig))
    browser.open(server.url)
    server.process.stop()
    assert_stale(browser, "Lost contact", "Lost contact with sloprobe.")
    assert browser.texts(".name") == ["shop"]
    server.process.start()
    wait_until_live(browser)
    leave(browser)


@pytest.mark.parametrize("answer", [
    (404, {}, "404 page not found"), (404, {}, ""), (400, {}, "no route"), (502, {}, "Bad Gateway"),
    (200, {"Content-Type": "text/html"}, "<h1>We will be back</h1>"),
    (200, {"Content-Type": "application/json"}, '{"message": "no upstream"}')], ids=str)
def test_a_proxys_own_answer_is_lost_contact(proxy, browser, answer):
    for url in (proxy.url, target_page(proxy, "shop")):
        browser.open(url)
        proxy.answer = lambda request: answer
        hurry(browser)
        assert_stale(browser, "Lost contact", "Lost contact with sloprobe.")
        proxy.answer = proxy.forward
        hurry(browser)
        wait_until_live(browser)


def test_sloprobes_own_error_is_shown_over_the_last_figures(proxy, browser):
    browser.open(proxy.url)
    proxy.answer = lambda request: (503, {"Sloprobe-Error": "request"}, "<b>disk I/O error\n")
    hurry(browser)
    assert_stale(browser, "Not live", "sloprobe cannot answer: <b>disk I/O error.")


@pytest.mark.parametrize("answer", [401, 403, (302, {"Location": "/login"}, "")], ids=str)
def test_a_sign_on_proxys_refusal_is_a_prompt_to_sign_in(proxy, browser, answer):
    browser.open(proxy.url)
    proxy.answer = lambda request: answer
    hurry(browser)
    assert_stale(browser, "Sign in", "Sign in again")
    proxy.answer = proxy.forward
    browser.click_link("Sign in")
    wait_for(lambda: browser.driver.title == LIVE_TITLE, "live figures")


def test_a_changed_password_is_a_prompt_to_sign_in(rig, browser):
    def set_password(password):
        hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(4)).decode()
        return rig.write("web.yml", as_yaml({"basic_auth_users": {"ann": hashed}}))

    server = Sloprobe(rig, one_target(rig), [f"--web.config.file={set_password('old')}"],
                      ready=False)
    server.process.wait_for_port(server.port)
    browser.open(f"http://ann:old@{server.address}/")
    set_password("new")
    assert_stale(browser, "Sign in", "Sign in again")
    leave(browser)


@pytest.fixture
def hang(proxy):
    """An answer for the proxy that does not come before the test ends."""
    ended = threading.Event()
    yield lambda request: ended.wait() and 504
    ended.set()


def test_a_request_that_hangs_is_lost_contact(proxy, hang, browser):
    browser.open(proxy.url)
    proxy.answer = hang
    hurry(browser)
    assert_stale(browser, "Lost contact", "Lost contact with sloprobe.")


def test_figures_are_stale_from_the_moment_that_an_old_tab_is_shown(proxy, hang, browser):
    browser.open(proxy.url)
    proxy.answer = hang
    pass_time(browser, 3600)
    assert browser.evaluate("""(document.dispatchEvent(new Event("visibilitychange")),
        document.body.classList.contains("stale"))""")


def test_a_cached_answer_does_not_pass_for_a_new_one_after_a_sleep(proxy, browser):
    copies = {}
    proxy.answer = lambda request: copies.setdefault(request.path, proxy.forward(request))
    browser.open(proxy.url)
    pass_time(browser, 3600)
    asked = len(proxy.requests)
    wait_for(lambda: len(proxy.requests) > asked + 1, "an answer, and the request after it")
    assert_stale(browser, "Not live", "Not live.")
    proxy.answer = proxy.forward
    hurry(browser)
    wait_until_live(browser)
    assert browser.driver.title == LIVE_TITLE
