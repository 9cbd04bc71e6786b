"""An action is for what the user saw, lands once, and asks first if it cannot be taken back."""

import re
import time

import pytest

from support.duels import OPENING
from support.page import Cut, lines_of, lose_answers, press, take_seat

# Taps the Ogre's first button as soon as the page is no longer sending, as half of a double tap may.
# Between the taps the page's timers stand still, or a slow machine would leave time to read the question.
SECOND_TAP = """() => {
  const questions = document.querySelector(".questions");
  const timer = setTimeout;
  const standStill = () => ([window.wary, window.setTimeout] = [true, (then) => timer(then, 1e9)]);
  addEventListener("click", standStill, {capture: true, once: true});
  const watcher = new MutationObserver(() => {
    const button = questions.querySelector("[aria-label^=Ogre] .move");
    if (!button || questions.ariaDisabled === "true") return;
    watcher.disconnect();
    button.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 1}));
    [window.wary, window.setTimeout, window.tappedTwice] = [false, timer, true];
  });
  watcher.observe(questions, {childList: true, attributes: true});
}"""


@pytest.fixture
def duel(server):
    """Koll is to move."""
    made = server.post("/api/duels", server.owner, ruleset="heroic", fighters=["Koll", "Ogre"], dice="table")
    duel = server.duel(made)
    assert duel.do("referee", *(line.replace("Fell Beast", "Ogre") for line in OPENING)).is_success
    return duel


def test_a_double_tap_plays_one_move_and_undo_takes_back_only_what_it_names(duel, visit, expect):
    page = visit(duel.links["referee"], phone=True)
    expect(page.locator(".connection")).to_have_text("live")
    page.evaluate(SECOND_TAP)
    page.locator('[data-move="pass"]').tap()
    page.wait_for_function("() => window.tappedTwice")
    expect(page.locator(".working")).to_be_empty()
    assert lines_of(duel)[-1] == "Koll: pass"

    # An undo does not take back who plays a seat.
    assert duel.do("referee", "referee: bot Koll random", "referee: bot Koll none").is_success
    expect(page.locator(".step")).to_have_count(len(lines_of(duel)))
    press(page, "Ruling")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Ruling").select_option("undo")
    expect(dialog.locator(".preview li")).to_have_text([re.compile("Koll passes")])
    assert duel.do("referee", "Ogre: wait").is_success
    expect(page.locator(".told")).to_contain_text("Ogre is waiting")
    expect(dialog.locator(".preview li")).to_contain_text(["Koll passes"])
    press(dialog, "Rule")
    expect(dialog.locator(".error")).to_contain_text("Play has moved on")
    assert lines_of(duel)[-1] == "Ogre: wait"
    expect(dialog.locator(".preview li")).to_contain_text(["Ogre declares wait"])
    press(dialog, "Rule")
    expect(page.locator(".step.undone")).to_contain_text(["Ogre is waiting"])


def test_a_move_lands_once_through_lost_answers_a_reload_and_a_private_note(duel, visit, expect):
    page = visit(duel.links["Koll"], phone=True)
    cut = Cut(page, "inputs")
    page.locator('[data-move="attack"]').tap()
    expect(page.locator(".sending")).to_contain_text("No answer yet to “Koll: attack”")
    assert duel.do("referee", "referee: secret he is bluffing").is_success
    page.reload()
    expect(page.locator(".sending")).to_be_visible()
    lost = lose_answers(page, "inputs")
    cut.mend()
    expect(page.get_by_label("Roll 1d20")).to_be_visible()
    expect(page.locator(".working")).to_be_empty()
    expect(page.locator(".sending, .error:not(:empty)")).to_have_count(0)
    assert len(lost) == 1
    assert lines_of(duel)[-2:] == ["referee: secret he is bluffing", "Koll: attack"]


def test_a_die_for_a_question_that_closed_on_its_way_is_refused_and_the_page_says_so(duel, visit, expect):
    assert duel.do("referee", "Koll: attack").is_success
    page = visit(duel.links["Koll"], phone=True)
    slow = Cut(page, "inputs", delay=True)
    page.get_by_label("Roll 1d20").fill("20")
    press(page, "Enter")
    assert duel.do("referee", "referee: undo").is_success
    expect(page.locator('[data-move="pass"]')).to_be_visible()
    slow.mend()
    expect(page.locator(".pinned .error")).to_contain_text("no longer open")
    assert "Koll: roll 20" not in lines_of(duel)


def test_begin_makes_one_duel_and_only_when_it_is_pressed(server, visit, expect):
    page = visit(f"{server.url}/#token={server.owner}&new=1", phone=True)
    name = page.get_by_label("name", exact=True).first
    name.fill("Onceling")
    name.press("Enter")
    expect(page.get_by_label("level").first).to_be_focused()
    lose_answers(page, "duels")
    cut = Cut(page, "duels")
    press(page, "Begin")
    press(page, "Stop trying")
    expect(page.locator(".error")).to_contain_text("may or may not be stored")
    cut.mend()
    press(page, "Begin")
    take_seat(page, "Onceling")
    link = page.get_by_label("Link for Onceling").input_value()
    (made,) = server.get("/api/duels", server.owner, fighter="Onceling").json()["duels"]
    assert server.get("/api/me", link.partition("token=")[2]).json()["duel"] == made["id"]


def test_links_are_replaced_and_forgotten_only_on_a_yes_and_a_lost_answer_loses_none(server, visit, expect):
    duel = server.new()
    assert duel.post("referee", "/links", seats=["Ana"]).is_success
    page = visit(duel.links["referee"], phone=True)
    press(page, "Links")
    row, link = page.locator(".links li").last, page.get_by_label("Link for referee")
    press(row, "Replace")
    press(page, "Cancel")
    assert duel.get("referee").is_success
    lost = lose_answers(page, "links")
    press(row, "Replace")
    press(page, "Make a new link")
    expect(row.get_by_role("alert")).to_contain_text("need replacing too: Ana.")
    expect(link).not_to_have_value(duel.links["referee"])
    assert (len(lost), duel.get("referee").status_code) == (1, 401)
    assert server.get(duel.path, link.input_value().partition("token=")[2]).is_success
    expect(page.locator(".told")).to_contain_text("commit")

    press(page, "Close")
    page.get_by_role("link", name="All duels").click()
    press(page, "Forget my links on this device")
    press(page, "Cancel")
    assert duel.id in page.evaluate("JSON.stringify(localStorage)")
    press(page, "Forget my links on this device")
    press(page, "Forget them")
    expect(page.locator("h1")).to_have_text("Come in by a link")


def test_the_name_dialog_waits_for_the_present_values_and_the_heading_follows_it(server, visit, expect):
    duel = server.new(name="old name")
    assert duel.post("referee", "/archive").is_success
    page = visit(duel.links["referee"], phone=True)
    expect(page.locator(".heading")).to_contain_text("archived")
    slow = Cut(page, "tree", delay=True)
    press(page, "Name and archive")
    press(page, "Save")
    expect(page.get_by_role("dialog")).to_contain_text("Loading its name…")
    slow.mend()
    page.get_by_role("textbox", name="Name").fill("")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Ana against Bo")
    (listing,) = duel.get("owner", "/tree").json()["duels"]
    assert (listing["name"], listing["archived"]) == (None, True)


def test_scrolling_from_the_strip_of_rounds_seeks_nowhere_and_a_tap_on_it_does(duel, visit, expect):
    page = visit(duel.links["Koll"], phone=True)
    track = page.locator(".track")
    expect(page.locator(".move .cost").first).not_to_be_empty()
    track.evaluate("track => track.scrollIntoView({block: 'center'})")
    box, touch = track.bounding_box(), page.context.new_cdp_session(page)
    swipe, began = (
        (("touchStart", 0), ("touchMove", 40), ("touchMove", 90), ("touchEnd", None)),
        time.time() - 4,
    )
    # A second apart, or the page would coast on, and the next tap would only stop it.
    for second, (kind, down) in enumerate(swipe):
        points = [] if down is None else [{"x": box["x"] + 5, "y": box["y"] + 20 + down}]
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": points, "timestamp": began + second}
        )
    expect(page.locator(".play h2")).to_have_text("Your move")
    track.tap(position={"x": 2, "y": 20})
    expect(page.locator(".play h2")).to_contain_text("Your move, at step")
