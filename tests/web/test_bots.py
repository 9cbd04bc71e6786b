"""What follows a first duel with a bot: table dice, a fork, and many stored fighters."""

import re

from support.page import press, take_seat


def as_owner(server, visit, expect):
    page = visit(f"{server.url}/#token={server.owner}")
    expect(page.get_by_role("button", name="Play against a bot")).to_be_visible()
    return page


def test_a_fork_of_a_duel_with_a_bot_keeps_the_persons_seat(server, visit, expect):
    duel = server.new(bots={"Bo": "random"})
    assert duel.do("Ana", "yield").status_code == 200
    page = visit(f"{duel.links['Ana']}&step=0")
    press(page, "Fork here")
    page.get_by_role("dialog").get_by_label("Dice").select_option("fresh")
    with page.expect_response("**/fork") as made:
        press(page.get_by_role("dialog"), "Fork")
    page.wait_for_url(re.compile(made.value.json()["id"]))
    expect(page.locator(".move").first).to_be_visible()
    expect(page.get_by_label("Your seat")).to_have_value("Ana")
    expect(page.get_by_role("region", name="Bo").get_by_label("a card face down").first).to_be_visible()


def test_the_form_offers_every_page_of_fighters_and_duellog_rolls_for_a_bot(server, visit, expect):
    server.new("heroic", [{"from": "Koll@ready-made", "name": "Zzz"}, {"from": "Ogre", "name": "Zzzz"}])
    page = as_owner(server, visit, expect)

    def short_first_page(route):
        route.fulfill(json={"fighters": [], "next": "Zzz@heroic"})

    page.route("**/api/fighters?*", short_first_page, times=1)
    page.goto(f"{server.url}/#new=1")
    page.get_by_role("radio", name="Heroic Dueling").first.check()
    own, other = (page.get_by_role("region", name=f"Fighter {n}") for n in (1, 2))
    own.get_by_label("Start from").select_option("stored Zzzz")
    other.get_by_label("Played by").select_option("random")
    page.get_by_role("combobox", name="Dice").last.select_option("table")
    with page.expect_response("**/api/duels") as made:
        press(page, "Begin")
    assert made.value.json()["seeded"] == ["Fell Beast"]


def test_the_form_opens_though_the_stored_fighters_cannot_be_listed(server, visit, expect):
    page = as_owner(server, visit, expect)
    page.route(
        "**/api/fighters?*", lambda route: route.fulfill(status=503, json={"detail": "It is damaged."})
    )
    page.goto(f"{server.url}/#new=1")
    expect(page.get_by_text("No stored fighter can be offered. It is damaged.")).to_be_visible()
    expect(page.get_by_role("button", name="Begin")).to_be_visible()


def test_the_owner_is_asked_before_a_bots_hand_is_shown(server, visit, expect):
    duel = server.new(bots={"Bo": "random"})
    page = visit(f"{server.url}/#token={server.owner}&duel={duel.id}&step=0")
    take_seat(page, "spectator")
    assert duel.do("Ana", "yield").is_success
    press(page, "Fork here")
    press(page.get_by_role("dialog"), "Fork")
    expect(page.locator("h1")).to_have_text("Which seat is yours?")
