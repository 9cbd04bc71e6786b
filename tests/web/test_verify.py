"""/verify, and the html export's check of itself."""

import json
import re
from hashlib import sha256

import pytest

from duellog.duels.formats.html import verify_page
from support.duels import OPENING, as_jsonl, example, play_on, rehashed, rows_of, start
from support.page import NO_SUBTLE, press

BLOCK = "12 +4 to hit +4 medium shield = 20"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (file := tmp_path / f"{len([*tmp_path.iterdir()])}.html").write_text(text, encoding="utf-8")
        return file.as_uri()

    return save


@pytest.fixture
def page(visit, saved):
    return visit(saved(verify_page()[0]), phone=True, script=NO_SUBTLE)


@pytest.fixture
def give(page, expect):
    """Chooses a file, and returns the report on it."""

    def give(content, name):
        data = content.encode() if isinstance(content, str) else content
        page.get_by_label("The export").set_input_files({"name": name, "mimeType": "", "buffer": data})
        expect(page.locator(".outcomes h2")).to_have_text(name)
        return page.locator(".outcomes")

    return give


def give_head(page, head):
    page.get_by_label("A head from elsewhere").fill(head)
    page.get_by_role("button", name="Check", exact=True).click()


def summed_again(html):
    records, duel, old = re.findall(r'<script type="text/plain" id="\w+">(.*?)</script>', html, re.DOTALL)
    return html.replace(old, sha256((records + duel).encode()).hexdigest())


def test_the_served_page_leads_to_it_and_a_saved_copy_needs_no_server(server, visit, expect, tmp_path):
    duel = server.example("koll")
    text, head = (
        duel.get("spectator", "/export", format="jsonl").text,
        duel.get("spectator", "/audit").json()["head"],
    )
    served = visit(duel.links["spectator"], phone=True, script=NO_SUBTLE)
    press(served, "Audit passed")
    with served.expect_popup() as popup:
        served.get_by_role("link", name="check an export in your own browser").click()
    with popup.value.expect_download() as download:
        popup.value.get_by_role("link", name="Save this page").click()
    download.value.save_as(file := tmp_path / "saved.html")

    for url in (f"{server.url}/verify", file.as_uri()):
        page, asked = visit(f"{url}#head={head}", phone=True, script=NO_SUBTLE), []
        page.on("request", lambda request, asked=asked: asked.append(request.url))
        page.get_by_label("The export").set_input_files(
            {"name": "k", "mimeType": "", "buffer": text.encode()}
        )
        expect(page.locator(".seal.good")).to_contain_text("Check passed")
        expect(page.locator(".vouched")).to_contain_text("vouches for steps 0 to 50")
        expect(page.locator(".step").nth(8)).to_contain_text(f"Koll rolls 1d20 for block: {BLOCK}")
        expect(page.locator(".step").last).to_contain_text("Koll wins: Fell Beast fell.")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert [each for each in asked if not each.startswith("data:")] == []
    give_head(page, "ab" * 32)
    expect(page.locator(".seal.bad")).to_have_text("Check failed")
    expect(page.locator(".step")).to_have_count(0)


def test_the_served_page_is_green_only_for_a_pass(server, log, visit, expect):
    log.do(duel := start(log), *OPENING[:2], "Koll: yield")
    rows = [{key: value for key, value in row.items() if key != "seed"} for row in rows_of(log, duel)]
    page = visit(server.imported(as_jsonl(rows)).links["spectator"])
    page.get_by_role("button", name="Audit incomplete").click()
    expect(page.locator(".reasons")).to_contain_text("seed")
    expect(page.locator(".verdict.warn, .seal.warn")).to_have_count(2)


def test_a_file_that_a_tool_has_been_at_still_passes(log, stored_koll, give, expect):
    log.do("koll", "referee: note <img src=x onerror=alert(1)> é 🗡")
    text, html = log.export("koll", "jsonl"), log.export("koll", "html")
    copies = {
        "windows": "\ufeff" + text.replace("\n", "\r\n\r\n") + "\x1a",
        "utf-16": text.encode("utf-16"),
        "big end first": ("\ufeff" + text).encode("utf-16-be"),
        "fenced": f"```json\n{text}```\n",
        "joined": f"\ufeff{text}\ufeff{text}",
        "escaped": "\n".join(json.dumps(row) for row in rows_of(log, "koll")),
        "html": html,
        "windows html": html.replace("\n", "\r\n"),
    }
    for name, content in copies.items():
        report = give(content, name)
        expect(report.locator(".seal.good")).to_be_visible()
        expect(report.locator(".hash")).to_have_text(log.audit("koll").head)
    expect(report.page.locator(".step").last).to_contain_text("<img src=x onerror=alert(1)> é 🗡")


def test_a_bad_file_gets_its_cause_and_no_green_mark(log, stored_koll, page, give, expect):
    text, html = log.export("koll", "jsonl"), log.export("koll", "html")
    rows = rows_of(log, "koll")
    rows[8]["events"][0]["dice"] = rows[8]["input"]["dice"] = [99]
    for cause, content in {
        "It is empty": "",
        "Line 51 is not a step of a duel: it is cut short": text[:-30],
        "It is not text": bytes(range(128, 256)),
        "A .duel file": example("koll"),
        "It is in format 3": text.replace('"format":2', '"format":3,"novelty":1'),
        "it is over 1 MB": "[" * 2_000_000,
        "Step 8: Its hash does not match": text.replace('"dice":[12]', '"dice":[19]'),
        "Step 8: A d20 cannot show 99": as_jsonl(rehashed(rows)),
        "Step 1: It is missing": "\n".join(text.split("\n")[::2]),
        "This html export is cut short": html[:-2000],
        "its checksum is wrong": html.replace(BLOCK, "19" + BLOCK[2:]),
        "This page has no records": "<script>alert(1)</script>",
    }.items():
        expect(give(content, f"{len(content)} {len(cause)}").locator(".error")).to_contain_text(cause)
        assert page.locator(".good, .step").count() == 0

    report = give("\n".join(text.split("\n")[:41]), "cut between lines")
    expect(report).to_contain_text("or the copy is cut short")
    assert page.locator(".good").count() == 0

    # Only its size is looked at, so it need not have the bytes.
    page.evaluate("""() => {
      const file = Object.defineProperty(new File([""], "huge"), "size", {value: 300_000_001});
      dispatchEvent(Object.assign(new Event("drop"), {dataTransfer: {files: [file]}}));
    }""")
    expect(report.locator(".error")).to_contain_text("limit of 300 MB")


def test_a_pasted_duel_is_told_in_pages_with_its_undos(log, page, expect):
    play_on(log, duel := start(log, seed="example"), 8)
    log.do(duel, "referee: undo 3", "referee: commit", "referee: undo 5", *["referee: note More"] * 200)
    page.get_by_label("Or paste it here").evaluate(
        """(box, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          box.dispatchEvent(new ClipboardEvent("paste", {clipboardData}));
        }""",
        log.export(duel, "jsonl"),
    )
    expect(page.locator(".seal:not(.good)")).to_contain_text("Check open")
    expect(page.locator(".reasons")).to_contain_text("A seed is still secret")
    expect(page.locator(".outcomes")).to_contain_text("The referee could have chosen the dice")
    steps = log.replay(duel)
    expect(page.locator(".undone .number")).to_have_text([str(each.step) for each in steps if each.undone])
    page.get_by_label("Steps to show").select_option("1")
    expect(page.locator(".number")).to_have_text([str(each.step) for each in steps[200:]])


def test_a_die_changed_anywhere_in_an_html_export_is_never_shown(log, stored_koll, visit, saved, expect):
    html = log.export("koll", "html")
    recorded, worded = html.replace('"dice":[12]', '"dice":[19]'), html.replace(BLOCK, "19" + BLOCK[2:])
    page = visit("about:blank", script=NO_SUBTLE)
    for changed, cause in (
        (recorded, "Step 8: Its hash does not match"),
        (summed_again(recorded), "Step 8: Its hash does not match"),
        (worded, "checksum is wrong"),
        (html.replace("Koll: roll 12", "Koll: roll 19"), "checksum is wrong"),
        (html[:-2000], "cut short"),
    ):
        page.goto(saved(changed) + "#step=8")
        expect(page.locator(".error")).to_contain_text(cause)
        assert page.locator(".good, .step, .board").count() == 0

    bare = next(step for step in log.replay("koll") if re.search(r": \d\.$", step.story[0]))
    (die,) = bare.events[0]["dice"]
    forged = saved(summed_again(worded.replace(bare.story[0], f"Koll has {die} and rolls: {die + 1}.")))
    page.goto(f"{forged}#step=8")
    expect(page.locator(".told")).to_contain_text(f"Koll rolls 1d20 for block: {BLOCK}")
    page.goto(f"{forged}#step={bare.step}")
    expect(page.locator(".told")).to_contain_text(f"for {bare.events[0]['purpose']}: {die}.")


def test_an_html_export_takes_a_head_and_is_no_better_than_its_audit(log, stored_koll, visit, saved, expect):
    html = log.export("koll", "html")
    page = visit(saved(html), phone=True, script=NO_SUBTLE)
    expect(page.locator(".step .text")).to_contain_text(
        [" ".join(each.story[:1]) for each in log.replay("koll")]
    )
    press(page, "Check passed")
    expect(page.locator(".exported")).to_contain_text("“passed” at export")
    assert page.locator(".report .good").count() == 1
    give_head(page, "ab" * 32)
    expect(page.locator(".error")).to_contain_text("cut short or rewritten")
    assert page.locator(".good, .step").count() == 0
    give_head(page, log.posts("koll")[0].split("\n")[-1])
    expect(page.locator(".vouched")).to_be_visible()
    expect(page.locator(".vouched")).to_contain_text("vouches for steps 0 to 50")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.goto(saved(summed_again(html.replace('"verdict":"passed"', '"verdict":"incomplete"'))))
    expect(page.locator(".verdict.warn")).to_have_text("Check incomplete")
    log.do(live := start(log), *OPENING[:2])
    page.goto(saved(log.export(live, "html")))
    expect(page.locator(".verdict:not(.good)")).to_have_text("Check open")


def test_steps_that_a_head_does_not_reach_get_no_green_mark(
    log, stored_koll, page, give, visit, saved, expect
):
    head = log.audit("koll").head
    for line, verdict in (("referee: note more", "passed"), ("referee: undo 49", "incomplete")):
        log.do("koll", line)
        give_head(page, head)
        expect(give(log.export("koll", "jsonl"), verdict).locator(".seal:not(.good)")).to_contain_text(
            verdict
        )
        export = visit(f"{saved(log.export('koll', 'html'))}#head={head}")
        expect(export.locator(".verdict:not(.good)")).to_have_text(f"Check {verdict}")


def test_an_html_export_tells_the_ending_that_its_records_have(log, stored_koll, visit, saved, expect):
    html = log.export("koll", "html").replace("Koll wins", "Koll loses")
    records, duel, _ = re.findall(r'<script type="text/plain" id="\w+">(.*?)</script>', html, re.DOTALL)
    assert '"winners":["Koll"]' in records and '"winners":["Koll"]' in duel
    html = summed_again(html.replace(duel, duel.replace('"winners":["Koll"]', '"winners":["Fell Beast"]')))
    page = visit(f"{saved(html)}#step=50")
    expect(page.locator(".step").last).to_contain_text("Koll wins: Fell Beast fell.")
    assert not re.search("Koll loses|Fell Beast wins", page.locator("body").inner_text())
