"""An import adds to a stored duel only what the owner has seen and agreed to."""

import pytest

from duellog import DuelLog
from support.page import lines_of, press


@pytest.fixture
def elsewhere(server, tmp_path):
    """A duel of the server's, and another store that has a copy of it."""
    duel = server.new("heroic", [{"from": "Koll@ready-made"}, {"from": "Ogre@ready-made"}], dice="table")
    with DuelLog(tmp_path / "other.db") as log:
        log.import_text(duel.get("owner", "/export", format="jsonl", with_secrets=True).text)
        yield duel, log


def upload(page, log, duel):
    text = log.export(duel, format="jsonl", with_secrets=True)
    file = {"name": "copy.jsonl", "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("[type=file]").set_input_files(file)
    return page.get_by_role("dialog")


def test_steps_are_listed_and_added_only_on_request(server, visit, expect, elsewhere):
    duel, log = elsewhere
    log.do(duel.id, "referee: note <b>bold</b>", "Ogre: yield")
    page = visit(f"{server.url}/#token={server.owner}", phone=True)
    sent = []
    page.on("request", lambda request: "/api/import" in request.url and sent.append(request.url))
    box = upload(page, log, duel.id)
    expect(box.locator(".added")).to_have_text(["1 referee: note <b>bold</b>", "2 Ogre: yield"])
    press(box, "Cancel")
    assert lines_of(duel) == [None]
    press(upload(page, log, duel.id), "Extend")
    expect(box).to_contain_text("These steps were added")
    press(box, "Open the duel")
    expect(page.locator(".step")).to_have_count(3)
    assert ["extend=true" in url for url in sent] == [False, False, True]
    assert len({url.split("&")[0] for url in sent}) == 3


def test_a_notice_waits_to_be_read_and_lists_the_steps_that_comments_would_bring(
    server, visit, expect, elsewhere
):
    duel, log = elsewhere
    fork = log.fork(duel.id, 0, dice="table").id
    log.comment(duel.id, 0, "Well met")
    log.do(duel.id, "Ogre: yield")
    box = upload(visit(f"{server.url}/#token={server.owner}"), log, fork)
    expect(box).to_contain_text("those steps are the variation")
    expect(box).to_contain_text("Left out: 1 new comment")
    expect(box.locator(".added")).to_have_text(["1 Ogre: yield"])
    assert lines_of(duel) == [None]
    press(box, "Extend")
    expect(box.last).to_contain_text("Added to")
    expect(box).to_have_count(1)
    expect(box.get_by_role("button", name="Extend")).to_have_count(0)
    assert lines_of(duel) == [None, "Ogre: yield"]


def test_a_refusal_lists_an_ancestors_steps_too(server, visit, expect, elsewhere):
    duel, log = elsewhere
    fork = log.fork(duel.id, 0, dice="table").id
    server.imported(log.export(fork, format="jsonl", with_secrets=True))
    log.do(fork, "referee: note harmless")
    log.do(duel.id, "Ogre: yield")
    box = upload(visit(f"{server.url}/#token={server.owner}"), log, fork)
    expect(box.locator(".added")).to_have_text(["1 Ogre: yield", "1 referee: note harmless"])
