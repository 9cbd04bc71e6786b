"""Added moves and variants on the page."""

from support.added import CALLED_SHOT, move
from support.duels import OPENING, PAIRS


def opened(server, ruleset, rules):
    ready = {
        sheet["name"]: sheet for sheet in server.get("/api/rules/heroic", server.owner).json()["ready_made"]
    }
    duel = server.new(ruleset, [ready[name] for name in PAIRS["heroic"]], dice="table", house_rules=rules)
    assert duel.do("referee", *OPENING).is_success
    return duel


def test_a_variant_has_its_bases_artwork_and_an_added_move_its_button(server, visit, expect):
    duel = opened(server, "shatter", CALLED_SHOT | move("block", "brace", help="<b>Lean</b> in."))
    page = visit(duel.links["referee"])
    expect(page.locator('[data-move="called shot"]')).to_contain_text("the free strike and 1 CP")
    page.locator('[data-move="called shot"]').click()
    expect(page.get_by_label("Roll 1d20 for attack")).to_be_visible()
    assert duel.do("referee", "Koll: roll 15").is_success
    expect(page.locator('[data-move="brace"]')).to_have_attribute("title", "<b>Lean</b> in.")
    assert duel.do("referee", "brace @ 19").is_success
    beast = page.get_by_role("region", name="Fell Beast").first
    expect(beast).to_contain_text("dents 1")
    expect(beast).to_contain_text("Constitution")

    page.goto(duel.links["Koll"])
    page.get_by_role("button", name="orders").click()
    expect(page.get_by_role("dialog")).to_contain_text("hold, brace.")


def test_the_fork_dialog_adds_a_move(server, visit, expect):
    page = visit(opened(server, "heroic", {}).links["referee"])
    page.get_by_role("button", name="Fork").first.click()
    for key, value in (("like", "trip"), ("extra_cost", "2")):
        page.get_by_role("button", name="Change a rule or a sheet").click()
        page.get_by_label("What changes").last.select_option(label=f"moves.NAME.{key}")
        page.get_by_label("Its new value").last.fill(value)
        if key == "like":
            page.get_by_label("The move's name").fill("leg sweep")
    page.get_by_role("dialog").get_by_role("button", name="Fork").click()
    expect(page.locator('[data-move="leg sweep"]')).to_contain_text("4 CP")
