"""Playing in the browser."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from support.page import moves_on
from support.server import Server

# Keeps a copy of all that the page is sent, the feed included.
RECORDER = """
window.received = [];
const original = window.fetch;
window.fetch = async (...request) => {
  const response = await original(...request);
  const entry = {url: response.url, text: ""};
  const reader = response.clone().body.pipeThrough(new TextDecoderStream()).getReader();
  received.push(entry);
  (async () => {
    for (let part; !(part = await reader.read()).done; ) entry.text += part.value;
    entry.whole = true;
  })().catch(() => {});
  return response;
};
"""
# Once the page is at this step, it keeps what has come so far: the duel's end makes every card public.
KEEP_AT = """(step) => document.querySelector(".place b").textContent === step
  && Boolean(window.kept = received.map((entry) => ({...entry})))"""
CARD = re.compile(r"\b([2-6A])([hscd]\b|[♥♠♣♦])")
SUITS = dict(zip("♥♠♣♦", "hscd", strict=True))


def cards_in(value):
    return {
        rank + SUITS.get(suit, suit) for rank, suit in CARD.findall(json.dumps(value, ensure_ascii=False))
    }


def cards_by_step(received):
    """Each step's number, with the cards that one answer about it names."""
    for entry in received:
        url, text = urlsplit(entry["url"]), entry["text"]
        route = url.path.rpartition("/")[2]
        if route == "feed":
            steps = [json.loads(line[6:]) for line in text.split("\n")[:-1] if line.startswith("data: ")]
            yield from ((step["step"], cards_in(step)) for step in steps)
        elif not entry.get("whole") or route in ("gladiator", "sheets"):
            # The rules name cards of their own, and are the same for every duel.
            continue
        elif route == "choices":
            moves = [choice["move"] for choices in json.loads(text).values() for choice in choices]
            yield int(parse_qs(url.query)["at"][0]), cards_in(moves)
        elif cards_in(body := json.loads(text)):
            yield from ((each["step"], cards_in(each)) for each in body.get("steps", [body]))


def test_two_gladiators_fight_to_the_end_and_nobody_is_sent_anothers_cards(server, visit, expect):
    frail = {f"capacity.{part}": 3 for part in ("head", "torso", "right_arm", "left_arm")}
    duel = server.new(house_rules=frail | {"round_limit": 2})
    pages = {seat: visit(duel.links[seat], script=RECORDER) for seat in ("Ana", "Bo", "spectator")}
    expect(pages["Ana"].get_by_role("region", name="Bo").get_by_label("a card face down")).to_have_count(5)
    expect(pages["Ana"].locator(".move")).to_have_count(11)
    expect(pages["spectator"].locator(".play h2")).to_have_text("Waiting for Ana and Bo")
    expect(pages["spectator"].locator(".move")).to_have_count(0)

    position = duel.position
    while not position["outcome"]:
        for page in pages.values():
            page.wait_for_function(KEEP_AT, arg=str(position["step"]))
        page = pages[next(iter(position["waiting"]))]
        expect(page.locator(".working")).to_be_empty()
        with page.expect_response("**/inputs?*") as answer:
            moves_on(page).first.dispatch_event("click")
        position = answer.value.json()

    for page in pages.values():
        expect(page.locator(".outcome")).to_contain_text(position["outcome"]["reason"])
    truth = duel.get("referee", "/steps", positions=True, limit=1000).json()["steps"]
    for seat, page in pages.items():
        own = set()
        for step, named in cards_by_step(json.loads(page.evaluate("JSON.stringify(kept)"))):
            for name, values in truth[step]["position"]["fighters"].items():
                unplayed = named & {*values["hand"], *values["discards"]}
                assert name == seat or not unplayed, (seat, step)
                own |= unplayed
        assert len(own) >= 5 or seat == "spectator"


def test_typed_dice_refusals_and_rulings(server, visit, expect):
    duel = server.example("koll").fork("referee", 4)
    beast, referee = visit(duel.links["Fell Beast"], phone=True), visit(duel.links["referee"])
    beast.get_by_role("button", name="Show each move's odds").click()
    expect(beast.locator('[data-move="attack"]')).to_contain_text(re.compile(r"the free strike\d+%"))
    beast.locator('[data-move="attack"]').click()
    roll = beast.get_by_label("Roll 1d20 for attack")
    expect(beast.locator(".question")).to_contain_text("It succeeds 75% of the time.")
    roll.fill("one")
    roll.press("Enter")
    expect(beast.locator(".question .error")).to_contain_text("one number from 1 to 20")
    expect(beast.locator("form[aria-busy]")).to_have_count(0)
    roll.fill("21")
    roll.press("Enter")
    expect(beast.locator(".question .error")).to_contain_text("21")
    roll.fill("14")
    roll.press("Enter")
    expect(referee.locator(".told")).to_contain_text("14 +5 to hit = 19")
    expect(beast.locator(".play h2")).to_have_text("Waiting for Koll")

    referee.get_by_role("button", name="Ruling").click()
    form = referee.get_by_role("dialog")
    form.get_by_label("Ruling").select_option("set")
    form.get_by_label("Value", exact=True).fill("5")
    form.get_by_role("button", name="Rule").click()
    con = beast.get_by_role("region", name="Koll", exact=True).get_by_role("meter")
    expect(con).to_have_attribute("aria-valuenow", "5")
    expect(referee.locator(".place b")).to_have_text("7")
    expect(form).to_have_count(0)
    referee.get_by_role("button", name="Ruling").click()
    form.get_by_label("Ruling").select_option("undo")
    form.get_by_role("button", name="Rule").click()
    expect(con).to_have_attribute("aria-valuenow", "16")
    expect(beast.locator(".step.undone .number")).to_have_text(["7"])

    beast.get_by_role("button", name="Yield").click()
    beast.get_by_role("dialog").get_by_role("button", name="Yield").click()
    expect(referee.locator(".outcome strong")).to_have_text("Koll wins")


def test_steps_that_come_together_are_shown_in_turn_until_the_watcher_steps_back(server, visit, expect):
    duel = server.new()
    page = visit(duel.links["referee"])
    page.emulate_media(reduced_motion="no-preference")
    expect(page.locator(".connection")).to_have_text("live")
    page.evaluate(
        """() => {
          const number = document.querySelector(".place");
          window.shown = new Set();
          const note = () => shown.add(number.firstChild.textContent);
          new MutationObserver(note).observe(number, {childList: true});
        }"""
    )
    assert duel.do("referee", "referee: note a", "referee: note b", "referee: note c").is_success
    expect(page.locator(".place b")).to_have_text("5")
    assert page.evaluate("[...shown]")[-3:] == ["3", "4", "5"]
    page.get_by_role("button", name="Let a bot choose").first.click()
    expect(page.locator(".step[aria-current] .mark")).to_have_text("bot")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".place b")).to_have_text("5")
    assert duel.do("referee", "referee: note d").is_success
    expect(page.locator(".play h2")).to_have_text("Play is at step 7")
    expect(page.locator(".place b")).to_have_text("5")


def test_the_page_catches_up_after_the_server_restarts_and_stops_when_its_link_is_replaced(
    db, log, visit, expect
):
    with Server(db) as first:
        duel = first.new()
        page = visit(duel.links["Ana"])
        expect(page.locator(".connection")).to_have_text("live")
    expect(page.locator(".connection")).to_have_text("reconnecting…")
    expect(page.get_by_text("Not connected")).to_be_visible()
    page.locator(".move").first.click()
    expect(page.locator(".sending")).to_contain_text("No answer yet")
    log.do(duel.id, "referee: note while it was away")
    with Server(db, port=first.port) as second:
        expect(page.locator(".step .number")).to_have_text(["0", "1", "2", "3", "4"])
        expect(page.locator(".play h2")).to_have_text("Waiting for Bo")
        expect(page.locator(".sending")).to_have_count(0)
        assert duel.through(second).post("referee", "/links", seats=["Ana"]).is_success
        expect(page.locator("body > .notice")).to_contain_text("has been replaced")
