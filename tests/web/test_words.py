"""Each player's own page gives their word for the dice, and nobody else's does."""

import re

from support.page import Cut, lose_answers, press, take_seat

FAIR = "The referee could not have chosen the dice"


def words_of(server, duel):
    steps = server.get(f"/api/duels/{duel}/steps", server.owner).json()["steps"]
    given = (step for step in steps if step["events"][0]["type"] == "WordGiven")
    return [(step["fighter"], step["author"], step["events"][0]["text"]) for step in given]


def givers(server, duel):
    return [each[:2] for each in words_of(server, duel)]


def remarks(server, duel):
    return " ".join(server.get(f"/api/duels/{duel}/audit", server.owner).json()["remarks"])


def begin(page, name="Begin"):
    with page.expect_response("**/api/duels") as made:
        press(page, name)
    return made.value.json()


def test_two_friends_type_nothing_for_a_duel_a_new_seed_and_a_rematch(server, visit, expect):
    host = visit(f"{server.url}/#token={server.owner}&new=1", phone=True)
    host.locator("[value=gladiator]").check()
    made = begin(host)
    take_seat(host, "Maximus")
    press(host, "Close")
    expect(host.locator(".play h2")).to_have_text("Waiting for Spartacus to open their link")
    friend = visit(made["links"]["Spartacus"]["url"], phone=True)
    expect(friend.locator(".play h2")).to_have_text("Your move")
    assert givers(server, made["id"]) == [("Maximus", "Maximus"), ("Spartacus", "Spartacus")]
    expect(friend.locator(".extras")).to_contain_text(f"“{words_of(server, made['id'])[1][2]}”, at step 2")
    assert FAIR in remarks(server, made["id"])

    path = f"/api/duels/{made['id']}"
    step = server.get(path, server.owner).json()["step"]
    assert server.post(f"{path}/links", server.owner, seats=["referee"]).is_success
    for page in (host, friend):
        expect(page.locator(".extras")).to_contain_text(re.compile(rf"at step ({step + 2}|{step + 3})\."))
        expect(page.locator(".play :is(.notice, .error):visible")).to_have_count(0)
    assert len({word for *_, word in words_of(server, made["id"])}) == 4

    assert server.post(f"{path}/inputs", server.owner, lines=["Spartacus: yield"]).is_success
    again = begin(host, "Rematch")
    take_seat(host, "Maximus")
    expect(host.locator(".play h2")).to_have_text("Waiting for Spartacus to open their link")
    assert givers(server, again["id"]) == [("Maximus", "Maximus")]


def test_one_screen_a_bot_and_table_dice_need_no_further_step(server, visit, expect):
    page = visit(f"{server.url}/#token={server.owner}&new=1")
    made = begin(page)
    take_seat(page, "One screen")
    expect(page.locator(".move").first).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert givers(server, made["id"]) == [("Koll", "referee"), ("Fell Beast", "referee")]

    page.goto(f"{server.url}/#new=1")
    page.get_by_label("Played by").last.select_option("random")
    assert "moves" in begin(page)["waiting"]["Koll"]
    expect(page.locator(".move").first).to_be_visible()
    page.goto(f"{server.url}/#new=1")
    page.get_by_role("combobox", name="Dice").select_option("table")
    assert "moves" in begin(page)["waiting"]["Koll"]


def test_a_word_counts_once_through_a_ruling_a_reload_a_second_tab_and_a_lost_answer(server, visit, expect):
    duel = server.new(words=True)
    page = visit(f"{server.url}/")
    cut = Cut(page, "inputs")
    with page.expect_request("**/inputs?*") as first:
        page.goto(duel.links["Ana"])
    page.reload()
    expect(page.locator(".play h2")).to_have_text("Mixing your word into the dice…")
    tab = page.context.new_page()
    tab.goto(page.url)
    expect(tab.locator(".play h2")).to_have_text("Waiting for Bo to open their link")
    with page.expect_response("**/inputs?*") as late:
        cut.mend()
        page.evaluate("dispatchEvent(new Event('reached'))")
    assert late.value.status == 409
    ((_, _, word),) = words_of(server, duel.id)
    assert first.value.post_data_json["lines"] == [f"Ana: word {word}"]
    for each in (page, tab):
        expect(each.locator(".extras")).to_contain_text(word)
        expect(each.locator(":is(.notice, .error, .sending):visible")).to_have_count(0)
    tab.close()

    # The ruling makes the first try stale, and the second one's answer is lost.
    def rule_first(route):
        assert duel.do("referee", "referee: dice Bo table").is_success
        route.continue_()

    lost = lose_answers(page, "inputs")
    page.route("**/inputs?*", rule_first, times=1)
    with page.expect_response(lambda answer: "/inputs" in answer.url and answer.ok):
        assert duel.do("referee", "referee: commit").is_success
    expect(page.locator(".extras")).to_contain_text("at step 4")
    assert (len(lost), givers(server, duel.id)) == (1, [("Ana", "Ana")] * 2)
    expect(page.locator(":is(.notice, .error):visible")).to_have_count(0)


def test_the_referee_gives_a_word_only_on_purpose_and_the_player_is_told(server, visit, expect):
    duel = server.new(words=True)
    page = visit(duel.links["referee"])
    expect(page.locator(".play h2")).to_have_text("Waiting for Ana and Bo to open their links")
    page.get_by_label("Your seat").select_option("Ana")
    expect(page.get_by_text("gives no word for the dice in Ana's name")).to_be_visible()
    assert words_of(server, duel.id) == []
    page.get_by_label("Your seat").select_option("referee")
    press(page, "Change seat")
    ana = visit(duel.links["Ana"])
    expect(page.locator(".play h2")).to_have_text("Waiting for Bo to open their link")
    press(page, "Go on without them")
    press(page, "Go on")
    expect(ana.locator(".play h2")).to_have_text("Your move")
    assert givers(server, duel.id) == [("Ana", "Ana"), ("Bo", "referee")]
    assert FAIR not in remarks(server, duel.id)

    # The warning outlasts the duel, until it is dismissed.
    assert duel.do("Ana", "yield").is_success
    bo = visit(duel.links["Bo"])
    expect(bo.locator(".words .notice")).to_contain_text(
        "The referee gave the word for the dice in your name"
    )
    press(bo, "Dismiss")
    expect(bo.locator(".play")).to_be_hidden()


def test_an_old_word_that_is_given_again_for_a_new_seed_is_not_taken_for_the_players(server, visit, expect):
    duel = server.new(words=True)
    page = visit(duel.links["Ana"])
    expect(page.locator(".extras")).to_contain_text("at step 1")
    ((_, _, word),) = words_of(server, duel.id)
    Cut(page, "inputs")
    assert duel.do("referee", "referee: commit").is_success
    assert duel.do("Ana", f"word {word}").is_success
    warning = page.locator(".words .notice")
    expect(warning).to_contain_text(f"at step 3, “{word}”, was not made by this browser")
    expect(warning).to_contain_text("another device")
    expect(page.locator(".extras")).not_to_contain_text(word)
