"""Stat blocks and derived keys in the form."""

from support.blocks import HEROIC, UNCLEAR
from support.page import press, take_seat


def new_duel(server, visit):
    page = visit(f"{server.url}/#token={server.owner}")
    page.get_by_role("link", name="New duel").click()
    return page, page.get_by_role("region", name="Fighter 1")


def begin(server, page, name):
    page.get_by_label("Short name").fill(name)
    page.get_by_role("button", name="Begin").click()
    take_seat(page, "referee")
    return server.get(f"/api/duels/{name}/sheets", server.owner).json()["sheets"]


def test_pasted_blocks_are_shown_asked_about_and_fill_the_form(server, visit, expect):
    page, first = new_duel(server, visit)
    press(first, "Paste a stat block")
    box = page.get_by_role("textbox", name="Stat blocks")
    box.fill("A troll")
    expect(page.get_by_role("dialog")).to_contain_text("No heroic stat block was found")
    box.fill("\n\n".join([UNCLEAR, *HEROIC.split("\n\n")[1:3]]))
    lurker = page.get_by_role("region", name="Reed Lurker")
    expect(page.get_by_role("region", name="Captain Orsolya")).to_contain_text("less 1 for the shield")
    press(page, "Use")
    expect(page.get_by_role("dialog")).to_contain_text("First answer this: AC '7' could be")
    press(lurker, "descending")
    expect(lurker).to_contain_text("19 less dac 7")
    lurker.get_by_label("Type the damage").fill("2-7")
    page.keyboard.press("Tab")
    expect(lurker).to_contain_text("1d6+1")
    press(page, "Use")
    expect(first.get_by_label("name", exact=True)).to_have_value("Reed Lurker")
    page.reload()
    assert [
        (each["name"], each["ac"], each["damage"], each["natural"]) for each in begin(server, page, "pasted")
    ] == [
        ("Reed Lurker", 12, "1d6+1", False),
        ("Marsh Stalker", 15, "1d8", True),
        ("Captain Orsolya", 14, "1d8+2", False),
    ]


def test_derived_keys_follow_a_change_unless_they_were_typed(server, visit, expect):
    page, first = new_duel(server, visit)
    first.get_by_label("con", exact=True).fill("30")
    first.get_by_label("level").fill("9")
    page.keyboard.press("Tab")
    expect(first).to_contain_text("To keep in step: to hit 5.")
    first.get_by_text("More of the sheet").click()
    first.get_by_label("dac").fill("1")
    koll = begin(server, page, "in-step")[0]
    assert [koll[key] for key in ("level", "to_hit", "con", "ac", "hit_on")] == [9, 5, 30, 18, 13]
