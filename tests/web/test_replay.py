"""Replaying, forking and comparing, served and offline."""

import re
import sqlite3

from msgspec.structs import replace

from duellog.store.record import Record
from support.page import take_seat, tamper
from support.server import EXAMPLES

SCRIPT = "<script>alert(1)</script>"
IMAGE = "</script><img src=x onerror=alert(2)>"


def meter(page, fighter, name="Constitution"):
    return page.get_by_role("region", name=fighter, exact=True).get_by_role("meter", name=name)


def test_kolls_duel_is_stepped_through_forked_at_35_and_compared(server, visit, expect):
    duel = server.example("koll")
    page = visit(duel.links["spectator"] + "&step=0")
    expect(page.get_by_role("button", name="Audit passed")).to_be_visible()
    for step in duel.get("spectator", "/steps").json()["steps"]:
        expect(page.locator(".told")).to_have_text(" ".join(step["story"]))
        page.keyboard.press("ArrowRight")
    expect(page.locator(".outcome strong")).to_have_text("Koll wins")
    expect(meter(page, "Koll")).to_have_attribute("aria-valuenow", "7")

    expect(page.get_by_role("img", name="The chance to win at each step")).to_be_visible()
    chart = page.locator(".plot")
    expect(page.locator(".legend")).to_contain_text("Koll100%")
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    page.mouse.click(box["x"] + box["width"] * 35 / 50, box["y"] + 20)
    expect(page).to_have_url(re.compile("&step=35$"))

    page.get_by_role("button", name="Fork here").click()
    page.get_by_label("Name", exact=True).fill(f"block {duel.id}")
    page.get_by_label("Play first").fill("Koll: roll 20")
    page.get_by_role("button", name="Change a rule or a sheet").click()
    page.get_by_label("What changes").select_option(label="Koll: armor")
    page.get_by_label("Its new value").fill("7")
    page.get_by_role("dialog").get_by_role("button", name="Fork").click()
    expect(page.locator(".told")).to_contain_text("20 +4 to hit +4 medium shield = 28")
    expect(page.locator(".gear").first).to_contain_text("armour 7")

    page.get_by_role("tab", name="Variations").click()
    expect(page.locator(".tree li")).to_have_count(2)
    page.get_by_role("link", name="Compare with Main line").click()
    expect(page.locator(".heading")).to_contain_text("part at step 36")
    expect(page.locator(".column .told")).to_contain_text(["= 28", "= 11"])
    page.keyboard.press("End")
    expect(meter(page, "Koll").first).to_have_attribute("aria-valuenow", "16")
    expect(meter(page, "Koll").last).to_have_attribute("aria-valuenow", "7")


def test_an_amended_duel_is_compared_by_the_steps_that_stand(server, visit, expect):
    duel = server.example("koll")
    assert duel.post("referee", "/amend", step=37, line="Fell Beast: roll 2").is_success
    fork = duel.fork("referee", 39)
    page = visit(f"{server.url}/#token={server.owner}&duel={duel.id}&compare={fork.id}")
    expect(page.locator(".heading")).to_contain_text("part at step 37, which is step 52 of Main line")
    expect(page.locator(".column .told")).to_contain_text(["damage: 2", "damage: 5"])


def test_names_and_notes_stay_text_everywhere(server, visit, expect, tmp_path):
    duel = server.new(fighters=[SCRIPT, "constructor"], title=IMAGE, name=f"<b>{id(tmp_path)}</b>")
    duel.do("referee", f"referee: note {IMAGE} <!--")
    fork = duel.fork("referee", 2)

    def check(page, *places):
        for place in places:
            expect(page.locator(place).first).to_contain_text(SCRIPT)
        assert page.locator("img, body script").count() == 0

    page = visit(f"{server.url}/#token={server.owner}")
    check(page, ".duels")
    page.goto(f"{server.url}/#duel={duel.id}&links=1")
    check(page, ".seats")
    take_seat(page, "referee")
    check(page, ".fighter h2", ".story", ".play h2", ".links")
    expect(page.locator("h1")).to_have_text(IMAGE)
    page.goto(f"{server.url}/#duel={duel.id}&compare={fork.id}")
    check(page, ".column")

    (file := tmp_path / "duel.html").write_bytes(duel.get("referee", "/export", format="html").content)
    offline = visit(f"{file.as_uri()}#step=3")
    check(offline, ".fighter h2")
    expect(offline.locator(".told")).to_contain_text(f"{IMAGE} <!--")
    assert offline.title() == IMAGE
    # A page is for showing around, so by default it has no secrets.
    expect(offline.get_by_label("a card face down")).to_have_count(10)


def test_the_offline_file_is_the_same_replay(log, visit, expect, tmp_path):
    parent = log.import_file(EXAMPLES / "zenda.duel").id
    duel = log.fork(parent, 15, set={"Rupert": {"weapon": "sword"}}).id
    (file := tmp_path / "duel.html").write_text(log.export(duel, "html"), encoding="utf-8")
    page = visit(f"{file.as_uri()}#step=14")
    expect(meter(page, "Rudolf", "END")).to_have_attribute("aria-valuenow", "8")
    expect(page.locator(".gear").last).to_contain_text("foil")
    page.keyboard.press("ArrowRight")
    expect(meter(page, "Rudolf", "END")).to_have_attribute("aria-valuenow", "3")
    expect(page.locator(".gear").last).to_contain_text("sword")
    expect(page).to_have_url(re.compile("#step=15$"))
    page.get_by_role("button", name="Check passed").click()
    expect(page.locator(".hash")).to_have_text(log.audit(duel).head)


def test_each_rule_set_is_drawn_and_fits_a_phone(server, visit, expect):
    page = visit(server.url, phone=True)
    for example, step, drawn in (
        ("maximus", 21, '.wounds[aria-label*="left leg 5 of 6"]'),
        ("zenda", 15, '.die[aria-label="3 on a d6"]'),
        ("plugin/brawl", 1, ".values dt"),
    ):
        page.goto(f"{server.example(example).links['referee']}&step={step}")
        expect(page.locator(".place b")).to_have_text(str(step))
        expect(page.locator(drawn).first).to_be_visible()
        for tab in ("Variations", "Audit", "Sheets"):
            page.get_by_role("tab", name=tab).tap()
            assert page.evaluate("document.documentElement.scrollWidth") == 360, (example, tab)
        page.get_by_role("button", name="Next step").tap()
        expect(page.locator(".place b")).to_have_text(str(step + 1))


def forge(server, duel, events):
    """Step 3 gets a true hash, so that only the audit can tell."""
    with sqlite3.connect(server.db) as connection:
        row = connection.execute("SELECT * FROM steps WHERE duel_id = ? AND step = 3", [duel.id]).fetchone()
    forged = replace(Record(*row), events=events)
    change = "UPDATE steps SET events = ?, hash = ? WHERE duel_id = ? AND step = 3"
    tamper(server, change, forged.events, forged.true_hash(), duel.id)
    with sqlite3.connect(server.db) as connection:
        connection.execute("UPDATE summaries SET checksum = '' WHERE duel_id = ?", [duel.id])


def test_a_forged_a_changed_and_a_malformed_step_are_each_named_to_any_seat(server, visit, expect):
    forged, changed, malformed = (server.new() for _ in range(3))
    for duel, last in ((forged, 3), (changed, 5), (malformed, 3)):
        assert duel.do("referee", *["referee: note true"] * (last - 2)).is_success

    forge(server, forged, '[{"type":"Noted","text":"false"}]')
    page = visit(forged.links["spectator"], phone=True)
    page.get_by_role("button", name="Audit failed").click()
    page.locator(".report .error").get_by_role("button", name="step 3").click()
    expect(page.locator(".place b")).to_have_text("3")

    tamper(server, "UPDATE steps SET author = 'Bo' WHERE duel_id = ? AND step = 4", changed.id)
    page.goto(changed.links["spectator"])
    expect(page.locator("h1")).to_contain_text("is damaged at step 4")

    forge(server, malformed, '[{"type":"Noted","text":7')
    page.goto(malformed.links["Ana"])
    expect(page.get_by_role("region", name="Audit").locator(".error").first).to_contain_text("step 3")
    expect(page.locator("h1")).to_contain_text("step 3")
    expect(page.locator("h1")).not_to_contain_text("Expected")
