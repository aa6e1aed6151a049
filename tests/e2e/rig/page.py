"""A server with a past, and its status page as a reader sees it."""

from urllib.parse import urlencode

from rig.mocks import HttpMock
from rig.process import wait_for
from rig.sloprobe import Sloprobe
from rig.store import Store

HOSTILE = "<img src=x onerror=alert(1)>/\"'&#?%2F é"


def minutes(target, start, end, down=(), slow=(), gaps=()):
    """A probe a minute, which takes 50 ms, or 800 if slow. Spells are (start, seconds)."""
    def within(spells, moment):
        return any(begin <= moment < begin + length for begin, length in spells)
    return [(moment, target, not within(down, moment), 0.8 if within(slow, moment) else 0.05)
            for moment in range(start, end, 60) if not within(gaps, moment)]


def start_with_history(rig, config, probes, **options):
    store = Store(rig, config)
    store.import_timed(probes)
    return Sloprobe(rig, config, [f"--storage.path={store.path}"], **options)


def proxy_for(rig, server):
    """Passes requests on, until a test replaces its `answer`. `forward` is the first one."""
    def forward(request):
        reply = server.get(request.path, method=request.method, body=request.body or None)
        kept = ("Content-Type", "Content-Security-Policy", "Sloprobe-Error")
        return reply.status, {name: reply.headers[name] for name in kept
                              if name in reply.headers}, reply.body

    mock = HttpMock(rig, forward)
    mock.forward = forward
    return mock


def target_page(server, name):
    return f"{server.url}/?{urlencode({'target': name})}"


def open_unread(browser, url):
    """With the pointer away from the list, wherever the last test left it."""
    browser.open(url)
    browser.point_at(".brand")


def row(name):
    """The selector of a target's row in the list."""
    return f'li.row[data-key="{name}"]'


def cards(browser):
    """The text of each card below its title."""
    return {title.strip(): text.removeprefix(title)
            for title, text in zip(browser.texts(".card > h2"), browser.texts(".card:has(> h2)"))}


def table(browser, title):
    """The rows of a card's tables, each a list of its cells' texts."""
    return browser.evaluate(f"""[...document.querySelectorAll('[data-key="{title}"] tbody tr')]
        .map((row) => [...row.cells].map((cell) => cell.textContent))""")


def choose(browser, period):
    browser.find(f"[name=period][value={period}]").click()


def fill(browser, name, text):
    browser.find(f"#{name}-field").clear()
    browser.find(f"#{name}-field").send_keys(text)


def download(browser):
    def finished():
        return {path for path in browser.downloads.iterdir()
                if path.suffix != ".crdownload" and not path.name.startswith(".")
                and path.stat().st_size}
    before = finished()
    browser.find("button[value=download]").click()
    [path] = wait_for(lambda: finished() - before, "the download")
    return path


def leave(browser):
    """Leaves a page on which requests have failed, but nothing else has."""
    browser.driver.get("about:blank")
    assert all("Failed to load resource" in message for message in browser.console())


def hurry(browser):
    """Makes the page refresh now, rather than within five seconds."""
    browser.evaluate("dispatchEvent(new Event('online'))")


def pass_time(browser, seconds):
    """As when the machine sleeps: the wall clock moves on, and no timer runs."""
    browser.evaluate(f"((now) => {{ Date.now = () => now() + {seconds * 1000}; }})(Date.now)")
