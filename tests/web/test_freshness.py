"""What comes from the server is loading, current, stale or failed, says which, and can be asked for again."""

import re

from support.page import Cut, press, tamper

CLIPBOARD = "navigator.clipboard.writeText = async (text) => void (window.copied = text);"


def test_the_audit_says_when_it_was_made_and_is_made_again_when_it_is_opened(server, visit, expect):
    duel = server.new()
    page = visit(duel.links["Ana"], phone=True)
    badge, said = page.locator(".verdict"), page.get_by_role("tabpanel", name="Audit").locator(".freshness")
    expect(badge).to_contain_text("Audit passed")
    assert duel.do("referee", "referee: note true").is_success
    expect(badge).to_have_text("Audited to 2")

    slow = Cut(page, "audit", delay=True)
    badge.tap()
    expect(said).to_contain_text("Loading the audit…")
    slow.mend()
    expect(said).to_contain_text(re.compile(r"As of \d+:\d\d"))

    cut = Cut(page, "audit")
    press(said, "Refresh")
    expect(said).to_contain_text("Could not load the audit. The server cannot be reached.")
    expect(page.get_by_text("Audit passed")).to_have_count(0)
    cut.mend()
    expect(page.locator(".seal")).to_contain_text("steps 0 to 3")

    page.get_by_role("tab", name="Story").tap()
    tamper(server, "UPDATE steps SET author = 'Bo' WHERE duel_id = ? AND step = 1", duel.id)
    page.get_by_role("tab", name="Audit").tap()
    expect(badge).to_contain_text("Audit failed")


def test_the_counter_stays_with_the_board_through_a_network_cut(server, visit, expect):
    duel = server.new()
    assert duel.do("referee", *(f"referee: note number {step}" for step in range(3, 402))).is_success
    page = visit(duel.links["spectator"], phone=True)
    expect(page.locator(".place b")).to_have_text("401")
    expect(page.locator(".step")).to_have_count(2)
    cut = Cut(page, "steps")
    press(page, "Earlier steps")
    expect(page.get_by_text("Could not load step 399")).to_be_visible()
    expect(page.locator(".count")).to_have_text("Step 401 of 401")
    cut.mend()
    expect(page.locator(".step[aria-current]")).to_contain_text("number 399")
    expect(page.locator(".count")).to_have_text("Step 399 of 401")
    expect(page.get_by_text("cannot be reached")).to_have_count(0)


def test_a_link_that_was_replaced_is_neither_copied_nor_offered(server, visit, expect):
    duel = server.new()
    page = visit(duel.links["spectator"], phone=True, script=CLIPBOARD)
    press(page, "Copy a link to this step")
    expect(page.locator(".toast")).to_contain_text("a spectator's link")
    assert page.evaluate("copied") == duel.links["spectator"] + "&step=2"
    page.goto(duel.links["referee"])
    expect(page.get_by_role("button", name="Ruling")).to_be_visible()
    assert duel.post("referee", "/links", seats=["spectator"]).is_success
    press(page, "Copy a link to this step")
    expect(page.locator(".toast")).to_contain_text("those who have a link")
    assert page.evaluate("copied") == f"{server.url}/#duel={duel.id}&step=2"
    press(page, "Links")
    expect(page.locator(".links li", has_text="spectator")).to_contain_text("Not in this browser.")
