"""What the play panel shows, and that it is where the player is looking."""

import pytest

from support.page import Cut, press

SMALL_PHONE, LAPTOP = (375, 667), (1280, 800)
# Its top and its bottom are on the screen, and nothing lies over either.
IN_SIGHT = """element => {
  const box = element.getBoundingClientRect();
  const at = (y) => document.elementFromPoint(box.left + box.width / 2, y);
  return [box.top + 2, box.bottom - 2].every((y) => element.contains(at(y)));
}"""
# The moves on its buttons, under every setting of the switches, which are left off.
REACHABLE = """group => {
  const parts = [...group.querySelectorAll(".part")];
  const set = (bits) => parts.forEach((part, n) =>
    (part.ariaPressed === "true") != (bits >> n & 1) && part.click());
  return [...Array(2 ** parts.length).keys()].reverse().flatMap(
    (wanted) => (set(wanted), [...group.querySelectorAll(".move")].map((each) => each.dataset.move)));
}"""
COLOUR = "element => getComputedStyle(element).color"


def sees(locator):
    """What is drawn again meanwhile is looked for again."""
    settled = f"element => element.isConnected ? ({IN_SIGHT})(element) : 'gone'"
    while locator.page.wait_for_function(settled, arg=locator.element_handle()).json_value() == "gone":
        pass


@pytest.fixture
def melee(server):
    """Koll has the momentum, and two opponents."""
    ready = {
        sheet["name"]: sheet for sheet in server.get("/api/rules/heroic", server.owner).json()["ready_made"]
    }
    names = ("Koll", "Knight", "Fencer")
    duel = server.new("heroic", [ready[name] for name in names], dice="table")
    rolls = ("Koll: roll 6", "Knight: roll 1", "Fencer: roll 1")
    assert duel.do("referee", *(f"{name}: push 0" for name in names), *rolls).is_success
    return duel


def test_on_a_phone_each_question_result_and_refusal_comes_into_sight(melee, visit, expect):
    page = visit(melee.links["Koll"], phone=True, size=SMALL_PHONE)
    sees(page.locator('[data-move="pass"]'))
    sees(page.locator('[data-move="attack at Knight"]'))
    expect(page.locator(".ticker")).to_contain_text("Koll has the momentum")
    sees(page.locator(".ticker"))

    does = page.locator('[data-move="pass"]').get_by_text("Do nothing.")
    expect(does).to_be_hidden()
    page.get_by_role("button", name="Explain").tap()
    sees(does)

    page.locator('[data-move="trip at Fencer"]').tap()
    roll = page.get_by_label("Roll 1d20 for trip")
    sees(page.get_by_text("It succeeds"))
    sees(roll)
    roll.fill("44")
    roll.press("Enter")
    sees(page.get_by_text("A d20 cannot show 44."))
    roll.fill("19")
    roll.press("Enter")
    sees(page.get_by_role("heading", name="Waiting for Fencer"))
    sees(page.locator(".told", has_text="success"))

    page.evaluate("scrollTo(0, 9999)")
    assert melee.do("referee", "referee: end Koll").is_success
    sees(page.locator(".outcome"))


def test_moves_are_grouped_by_target_with_their_help_pinned_and_a_wait_is_shown(melee, visit, expect):
    page = visit(melee.links["referee"], size=LAPTOP)
    legal = melee.moves("Koll")
    expect(page.locator(".builder")).to_have_count(2)
    for name in ("Knight", "Fencer"):
        group = page.get_by_role("group", name=f"at {name}")
        shown = group.evaluate(REACHABLE)
        assert set(shown) == {move for move in legal if move.endswith(f" at {name}")}
        own = page.get_by_role("region", name=name, exact=True).locator("h2")
        assert group.locator("h3").evaluate(COLOUR) == own.evaluate(COLOUR)
    expect(page.locator('[data-move="pass"] .cost')).to_have_text("free")
    sees(page.locator('[data-move="pass"]'))
    page.locator('[data-move="pass"]').hover()
    sees(page.locator(".help", has_text="Do nothing."))
    page.locator(".jumps").get_by_role("button", name="Fencer").click()
    sees(page.locator('[data-move="attack at Fencer"]'))
    for part in ("distract", "lunge", "knock"):
        press(page.get_by_role("group", name="at Fencer"), part)
    expect(page.locator('[data-move="knock attack lunge at Fencer"]')).to_contain_text(
        "the free strike and 5 CP"
    )

    page.route("**/bot", lambda route: route.fulfill(status=429, json={"detail": "Too many bots."}))
    slow = Cut(page, "bot", delay=True)
    page.get_by_role("button", name="Let a bot choose").click()
    sees(page.get_by_text("A bot is choosing for Koll…"))
    expect(page.locator('[data-move="pass"]')).to_be_disabled()
    slow.mend()
    sees(page.get_by_text("Too many bots."))
    expect(page.locator('[data-move="pass"]')).to_be_enabled()


def test_who_has_yielded_has_no_buttons_and_a_long_name_fits_a_phone(server, visit, expect):
    long = "W" * 56
    fighters = ["Koll", f"{long}=Knight", "Fencer"]
    duel = server.duel(
        server.post("/api/duels", server.owner, ruleset="heroic", fighters=fighters, dice="table")
    )
    rolls = ("Koll: roll 6", f"{long}: roll 1", "Fencer: roll 1")
    assert duel.do("referee", *(f"{name}: push 0" for name in ("Koll", long, "Fencer")), *rolls).is_success
    page = visit(duel.links["Fencer"], phone=True)
    expect(page.get_by_role("button", name="Yield")).to_be_visible()
    assert duel.do("Fencer", "yield").is_success
    expect(page.locator(".extras")).to_be_hidden()

    page.goto(duel.links["referee"])
    press(page, "Fork here")
    expect(page.locator("dialog option").first).to_have_text("As they were: people type them")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.goto(f"{server.url}/#duel={duel.id}&compare={duel.fork('referee', 3).id}")
    expect(page.locator(".column .step").first).to_be_visible()
    assert page.get_by_label("Next step").bounding_box()["width"] >= 44
    page.evaluate("scrollTo(0, 99999)")
    sees(page.locator(".parting tr").last)


def test_orders_are_shown_and_filled_in_and_a_ruling_gives_its_notice(server, visit, expect):
    duel = server.new()
    ana = visit(duel.links["Ana"])
    field, orders = ana.get_by_label("Your answers"), ana.locator(".orders")
    expect(ana.locator(".connection")).to_have_text("live")
    ana.get_by_role("button", name="Standing orders").click()
    field.fill(suggested := field.get_attribute("placeholder"))
    field.press("Enter")
    expect(orders).to_have_text(f"Your orders: {suggested}")
    assert duel.do("referee", "Ana: orders play 5h", "Bo: orders play 2c").is_success
    ana.get_by_role("button", name="Standing orders").click()
    expect(field).to_have_value("play 5h")
    assert duel.do("referee", "referee: note a", "referee: undo 2").is_success
    expect(orders).to_have_text("Your orders: play 5hAn undo has suspended them until you next act.")

    referee = visit(duel.links["referee"], phone=True, size=SMALL_PHONE)
    expect(referee.locator(".orders li")).to_contain_text(["Ana's orders: play 5h", "Bo's orders: play 2c"])
    referee.get_by_role("button", name="Ruling").tap()
    referee.get_by_role("dialog").get_by_label("Ruling").select_option("reveal")
    referee.get_by_role("button", name="Rule", exact=True).tap()
    press(referee, "Reveal")
    expect(ana.get_by_role("region", name="Bo", exact=True).locator(".card:not(.down)")).to_have_count(5)

    referee.goto(server.new("heroic", [{"from": "Knight", "name": "Kay"}, {"from": "Ogre"}]).links["referee"])
    expect(referee.locator("h1")).to_contain_text("Kay")
    referee.get_by_role("button", name="Ruling").tap()
    referee.get_by_role("dialog").get_by_label("Ruling").select_option("line")
    referee.get_by_role("textbox", name="Line").fill("referee: set Kay damage 3")
    referee.get_by_role("button", name="Rule", exact=True).tap()
    sees(referee.get_by_text("damage 3 is flat"))
