"""The main journey in Firefox, directly and behind nginx with TLS. It runs only when this file is named.

Two friends with no referee set a gladiator duel up, play it out, replay it, audit it, export it and fork it.
"""

import os
import re
from contextlib import ExitStack, closing

import pytest

from duellog import DuelLog
from support import nginx, ports
from support.firefox import Firefox
from support.server import Server


@pytest.fixture
def stack():
    with ExitStack() as held:
        yield held


def test_in_firefox(db, tmp_path, stack):
    server = stack.enter_context(Server(db))
    journey(stack, server, server.url, tmp_path)


@pytest.mark.parametrize("path", ["", "/duels"], ids=["at_the_root", "under_a_path"])
def test_behind_nginx(db, tmp_path, stack, path):
    port = ports.reserved()
    server = stack.enter_context(Server(db, "--url", url := f"https://{nginx.HOST}:{port}{path}"))
    stack.enter_context(nginx.in_front(tmp_path, port, server.port, path))
    journey(stack, server, url, tmp_path)
    assert re.search(
        rf'"POST {path}/api/duels/\w+/inputs\S* HTTP/2.0" 200', (tmp_path / "access.log").read_text()
    )


def journey(stack, server, url, folder):
    (downloads := folder / "downloads").mkdir()
    ana, bo = (stack.enter_context(closing(Firefox(downloads, nginx.HOST))) for _ in range(2))
    log = stack.enter_context(DuelLog(server.db))
    ana.driver.get(f"{url}/#token={server.owner}")
    link = set_up(ana)
    assert link.startswith(f"{url}/#")
    bo.driver.get(link)
    last = play(log, {"Ana": ana, "Bo": bo})
    replay(bo, log, last)
    audit_and_export(ana, downloads, log.audit("tonight").head)
    fork(bo, log)
    assert ana.errors == bo.errors == [] and "Traceback" not in server.log


def set_up(host):
    """Gives the other fighter's link."""
    host.press("New duel", role="link")
    host.press("(?i).*gladiator", role="radio")
    for number, name in enumerate(("Ana", "Bo"), 1):
        host.type("name", name, ("region", f"Fighter {number}"))
    host.press("Change a house rule")
    host.choose("What changes", "round_limit")
    host.type("Its new value", "2")
    host.type("Short name", "tonight")
    host.press("Begin")
    host.press("Ana", ("group", "Seats"))
    link = host.find("textbox", "Link for Bo").get_property("value")
    host.press("Close", ("dialog", "Links"))
    return link


def play(log, seats):
    """No page is loaded again, so each learns of the other's moves from its feed."""
    for browser in seats.values():
        browser.sees("This browser made your word")
    while True:
        position = log.show("tonight")
        for browser in seats.values():
            browser.sees(rf"Step\s+{position.step}\s+of {position.step}\b")
        if position.outcome:
            break
        mover = next(iter(position.waiting))
        seats[mover].press("", ("region", f"{mover} to act"))
        seats[mover].until(lambda before=position.step: log.show("tonight").step > before, "the move to land")
    assert {step.fighter for step in log.replay("tonight") if step.origin == "typed"} >= set(seats)
    for browser in seats.values():
        browser.sees(re.escape(position.outcome.reason))
    return position.step


def replay(browser, log, last):
    browser.press("First step")
    for step in log.replay("tonight", last=2):
        browser.sees(rf"Step\s+{step.step}\s+of {last}\b")
        browser.press("Next step")
    browser.sees(rf"Step\s+3\s+of {last}\b")


def audit_and_export(browser, downloads, head):
    browser.press("Audit$", role="tab")
    browser.sees(head)
    browser.find("button", "Audit passed")
    browser.press("Export$")
    browser.choose("Format", "jsonl")
    browser.press("Download", ("dialog", "Export"))
    # Firefox makes the file empty, and then moves the whole download over it.
    (file,) = browser.until(
        lambda: [each for each in downloads.glob("*.jsonl") if os.path.getsize(each)], "the file"
    )
    assert DuelLog.audit_file(file, head=head).ok


def fork(browser, log):
    browser.press("Fork here")
    browser.type("Name", "what if", ("dialog", "Fork"))
    browser.press("Fork$", ("dialog", "Fork"))
    browser.find("region", "(Ana|Bo) to act")
    assert log.replay("what if")[3].forks and log.show("what if").outcome is None
