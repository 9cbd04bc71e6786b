"""A private fork has no links, and only the referee's seat."""

import json

from support.page import press, take_seat


def test_a_referee_makes_a_private_fork_and_it_opens_when_its_parent_ends(server, visit, expect, tmp_path):
    duel = server.new("heroic", [{"from": "Knight", "name": "Kay"}, {"from": "Ogre"}])
    page = visit(duel.links["referee"])
    heading, dialog = page.locator(".heading"), page.get_by_role("dialog")

    def fork(dice):
        press(page, "Fork here")
        expect(dialog).to_contain_text("a fork on the same dice is private")
        if dice:
            dialog.get_by_label("Dice").select_option(dice)
        with page.expect_response("**/fork") as answer:
            press(dialog, "Fork")
        assert json.loads(answer.value.request.post_data).get("dice") == dice
        expect(heading).to_contain_text(f"Fork {answer.value.json()['id']}")
        return answer.value.json()

    assert not fork(None)["private"]
    page.goto(duel.links["referee"])
    expect(heading).not_to_contain_text("Fork")
    made = fork("same")
    expect(page.locator("body > .notice").first).to_contain_text("This duel is private")
    expect(page.locator(".seat")).to_have_text("as referee")
    expect(page.get_by_role("button", name="Links")).to_have_count(0)
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Download as referee")
    download.value.save_as(file := tmp_path / "fork.html")
    expect(visit(file.as_uri()).locator(".notice")).to_contain_text("This duel is private")

    # The owner may be one of the players, so is asked first, even for a comparison.
    owner = visit(f"{server.url}/#token={server.owner}&duel={duel.id}&compare={made['id']}")
    expect(owner.locator("h1")).to_contain_text("only from the referee's seat")
    owner.goto(f"{server.url}/#duel={made['id']}")
    expect(owner.get_by_role("group", name="Seats").get_by_role("button")).to_have_count(1)
    take_seat(owner, "referee")
    expect(owner.locator(".heading")).to_contain_text("private")

    page.get_by_role("link", name="All duels").click()
    page.locator(".duel", has_text="private").click()
    page.get_by_role("tab", name="Variations").click()
    expect(page.locator(".tree .chip", has_text="private")).to_have_count(1)
    assert duel.do("Ogre", "yield").is_success
    press(page.get_by_role("tabpanel"), "Refresh")
    expect(heading).to_contain_text("played with known dice")
    expect(page.get_by_text("This duel is private")).to_have_count(0)
    press(page, "Links")
    press(page.locator(".links li").first, "New link")
    press(page, "Make a new link")
    expect(page.get_by_label("Link for Kay")).to_be_visible()
