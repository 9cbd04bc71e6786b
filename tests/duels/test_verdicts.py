"""The four verdicts, and forgeries that a careless audit would pass."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from duellog import DuelLog, MalformedInput, get_ruleset
from duellog.duels.decider.registry import registered
from support import cli
from support.duels import OPENING, as_jsonl, head_of, play_on, rehashed, rows_of, sealed, start
from support.refusals import refusal
from support.verifying import verify_export

NOTE = {"type": "Hidden", "owner": "referee", "cover": "makes a private note"}
COULD, COULD_NOT = "The referee could have chosen the dice", "The referee could not have chosen the dice"


@pytest.fixture
def audit(tmp_path):
    def of(rows, **options):
        (file := tmp_path / "copy.jsonl").write_text(as_jsonl(rows))
        return DuelLog.audit_file(file, **options)

    return of


def in_format_1(rows):
    return rehashed([{k: v for k, v in row.items() if k != "covers"} | {"format": 1} for row in rows])


def said(report):
    return " ".join([*report.remarks, *(each.message for each in report.problems)])


def first_roll(rows, after=0):
    return next(row for row in rows[after:] if row["events"][0]["type"] == "DiceRolled")


def test_each_verdict_has_its_exit_and_the_same_word_everywhere(log, tmp_path):
    duel = log.do(start(log), *OPENING[:2]).id
    live = rows_of(log, duel)
    over = rows_of(log, log.do(duel, "Koll: yield").id)
    seedless = [{k: v for k, v in row.items() if k != "seed"} for row in over]
    copies = {"passed": over, "open": live, "incomplete": seedless, "failed": over[:2] + over[3:]}
    for (verdict, rows), status in zip(copies.items(), (0, 0, 3, 1), strict=True):
        (file := tmp_path / f"{verdict}.jsonl").write_text(as_jsonl(rows))
        report, ran = DuelLog.audit_file(file), cli.run("audit", file)
        assert (report.verdict, report.ok, ran.status) == (verdict, not status, status)
        assert ["verdict", verdict] in [line.split() for line in ran.out.splitlines()]
        assert ("passes" in ran.out) == (verdict == "passed")
        assert f'"verdict":"{verdict}"' in cli.run("audit", file, "--json").out
    files = [tmp_path / f"{verdict}.jsonl" for verdict in copies]
    assert [cli.run("audit", *files[:count]).status for count in (2, 3, 4)] == [0, 3, 1]
    (joined := tmp_path / "joined.jsonl").write_text(as_jsonl(seedless + rows_of(log, start(log))))
    assert DuelLog.audit_file(joined).verdict == "incomplete"


def test_a_head_vouches_for_a_spectators_copy_with_its_private_notes_sealed(log, audit):
    duel = log.do(start(log), "referee: secret the floor is weak", *OPENING[:2], "Koll: yield").id
    rows, head = rows_of(log, duel), log.audit(duel).head
    assert rows[1]["sealed"] and "floor" not in as_jsonl(rows)
    assert (audit(rows, head=head).verdict, audit(rows).unchecked) == ("passed", [])
    rows[1]["time"] = rows[1]["time"].replace("20", "19", 1)
    assert audit(rows, head=head).bad_step == 1
    assert audit(rehashed(rows), head=head).verdict == "failed"


@pytest.mark.parametrize(("format", "verdict"), [(1, "incomplete"), (2, "failed")])
def test_a_sealed_note_cannot_lend_another_duel_the_real_head(log, stored_koll, audit, format, verdict):
    head, other = log.audit("koll").head, log.do(start(log, dice="table"), "Koll: yield").id
    rows = rows_of(log, other)
    rows = in_format_1(rows) if format == 1 else rows
    note = rows[-1] | {
        "step": 2,
        "prev": rows[-1]["hash"],
        "author": "referee",
        "events": [NOTE],
        "hash": head,
    }
    forged = [*rows, sealed(note | {"covers": []})]
    assert audit(forged, head=head).verdict == audit(forged).verdict == verdict
    assert format == 2 or (audit(forged).head == "" and "vouches for nothing" in said(audit(forged)))


def test_a_head_vouches_for_nothing_behind_a_sealed_move_of_format_1(log, audit):
    whole = rows_of(
        log, log.do(start(log), "referee: note a", "Koll: push 1", "referee: note b").id, seat="Koll"
    )
    rows = in_format_1(whole)
    rows[2] = sealed(rows[2] | {"covers": whole[2]["covers"]})
    assert audit(rows).verdict == audit(rows, head=rows[1]["hash"]).verdict == "open"
    assert audit(rows, head=rows[3]["hash"]).verdict == "incomplete"


def test_a_duel_of_format_1_goes_on_in_format_2_and_never_back(log, audit):
    duel = log.import_file(Path(__file__).parents[1] / "store/fixtures/v0.2/heroic.jsonl").id
    log.do(duel, "referee: note on", "referee: note and on")
    rows = rows_of(log, duel, with_secrets=True)
    assert [row["format"] for row in rows[-3:]] == [1, 2, 2] and audit(rows).verdict == "passed"
    rows[-1]["format"] = 1
    assert audit(rehashed(rows)).bad_step == rows[-1]["step"]


@pytest.fixture
def blinded(log):
    """A finished duel's copy, in which the first push is sealed again."""
    rows = rows_of(log, log.do(play_on(log, start(log), 4).id, "referee: note so", "Koll: yield").id)
    rows[1] = sealed(rows[1])
    return rows


def test_a_move_that_should_be_public_and_is_sealed_makes_it_incomplete(log, audit, blinded):
    assert (audit(blinded).verdict, audit(blinded).dice) == ("incomplete", "ok")
    live = rows_of(log, log.do(start(log, dice="table"), *OPENING).id)
    live[1] = sealed(live[1])
    assert audit(live).verdict == "incomplete"


def with_die(row, die):
    roll = row["events"][0]
    roll["total"] += die - roll["dice"][0]
    row["input"]["dice"][0] = roll["dice"][0] = die


@pytest.mark.parametrize(
    ("forge", "cause"),
    [
        (lambda row: with_die(row, 99), "cannot show 99"),
        (lambda row: with_die(row, row["input"]["dice"][0] % 6 + 1), "the seed gives"),
        (lambda row: row["events"][0].update(total=40), "adds up to"),
        (lambda row: row["events"][0].update(sides=2**70), "no real dice"),
        (lambda row: row["input"].update(dice=[99]), "do not record its input"),
        (lambda row: row["events"].append({"type": "Revealed"}), "where the rules give nothing more"),
        (lambda row: row.update(author="Fell Beast"), "cannot be its author"),
    ],
)
def test_a_sealed_step_switches_off_no_check_that_needs_no_hidden_state(audit, blinded, forge, cause):
    forge(row := first_roll(blinded))
    report = audit(rehashed(blinded))
    assert (report.verdict, report.bad_step) == ("failed", row["step"]) and cause in said(report)


def test_nor_can_a_larger_die_be_slipped_into_a_live_card_duel(log, audit):
    rows = rows_of(log, play_on(log, start(log, "gladiator"), 6).id)
    assert audit(rows).verdict == "open"
    (row := first_roll(rows))["events"][0]["sides"] = 100
    with_die(row, 99)
    assert "where the rules have a d6" in said(audit(rehashed(rows)))


def test_nor_that_of_a_note_or_of_play_after_the_end(audit, blinded):
    after_the_end = [*blinded, blinded[-1] | {"step": blinded[-1]["step"] + 1}]
    assert "The duel is over" in said(audit(rehashed(after_the_end)))
    blinded[-2]["events"][0]["text"] = "otherwise"
    assert audit(rehashed(blinded)).bad_step == blinded[-2]["step"]


def test_an_undo_past_a_sealed_move_brings_the_rules_back(log, audit):
    duel = log.do(start(log, dice="table"), "Koll: push 1", "referee: undo", *OPENING, "Koll: wait").id
    rows = rows_of(log, duel)
    assert rows[1]["sealed"] and audit(rows).verdict == "open"
    rows[-1]["input"]["move"] = "fly"
    assert "The rules refuse it" in said(audit(rehashed(rows)))


def test_a_step_cannot_hide_what_the_rules_show_or_show_what_they_hide(log, stored_koll, audit):
    rows = rows_of(log, "koll")
    del rows[1]["covers"]
    assert audit(rehashed(rows)).bad_step == 1
    zenda = rows_of(log, play_on(log, start(log, "swashbuckler"), 4).id)
    zenda[1] = sealed(zenda[1] | {"covers": [[0, "Rudolf", "thinks"]]})
    assert audit(rehashed(zenda)).bad_step == 1


def test_typed_rolls_relabelled_as_seeded_stay_unverified_in_a_store_too(log, other_log, stored_koll, audit):
    rows = rows_of(log, "koll")
    del rows[0]["seed"]
    rows[0]["events"][0]["seeded"] = ["Koll", "Fell Beast"]
    for row in rows:
        row["origin"] = "seeded" if row["input"]["type"] == "roll" else row["origin"]
    assert audit(rehashed(rows)).verdict == "incomplete"
    stored = other_log.import_text(as_jsonl(rows))
    assert "incomplete" in stored.notice and "unverified" in stored.notice
    fork = other_log.fork(stored.id, 20)
    for duel in (stored.id, fork.id):
        report = other_log.audit(duel)
        assert (report.verdict, {each.origin for each in report.rolls}) == ("incomplete", {"unverified"})
        assert audit(rows_of(other_log, duel)).verdict == "incomplete"
    assert [s.unverified for s in other_log.replay(stored.id)] == [row["origin"] == "seeded" for row in rows]
    assert "(unverified)" in other_log.export(stored.id, "markdown")


def test_a_finished_fork_is_open_until_its_parents_seed_is_public(log, audit):
    parent = log.do(start(log), *OPENING[:2]).id
    fork = log.fork(parent, 4, then="Koll: yield").id
    assert audit(rows_of(log, fork)).verdict == "open"
    log.do(parent, "referee: reveal")
    assert audit(rows_of(log, fork)).verdict == "passed"


def test_a_seed_on_the_wrong_row_fails(log, audit):
    rows = rows_of(log, log.do(start(log), *OPENING[:2]).id, with_secrets=True)
    rows[2]["seed"] = rows[0].pop("seed")
    assert (audit(rows).verdict, audit(rows).bad_step) == ("failed", 2)


@pytest.mark.parametrize(
    ("options", "lines", "by", "remark"),
    [
        ({}, [], None, "no player had the last word"),
        ({"words": True}, ["Koll: word a", "Fell Beast: word b"], None, COULD_NOT),
        ({"words": True}, ["Koll: word a", "Fell Beast: word b"], "referee", "no player had the last word"),
        ({"words": True, "seed": "7" * 64}, ["Koll: word a", "Fell Beast: word b"], None, "was supplied"),
    ],
)
def test_the_report_says_whether_the_referee_could_have_chosen_the_dice(
    log, audit, options, lines, by, remark
):
    duel = log.do(start(log, **options), *lines, *OPENING[:2], "Koll: yield", by=by).id
    for report in (log.audit(duel), log.audit(duel, seat="Koll"), audit(rows_of(log, duel))):
        assert remark in said(report) and (COULD in said(report)) == (remark != COULD_NOT)


def test_so_could_one_who_put_a_seed_in_a_file_or_forked_past_the_words(log):
    lines = "\n".join(OPENING[:2])
    head = head_of("koll").replace('dice = "table"', "")
    assert "was supplied" in said(log.audit(log.import_text(f'seed = "{"7" * 64}"\n{head}{lines}').id))
    assert "was supplied" in said(log.audit(log.import_text(f"{head}referee: commit {'8' * 64}\n{lines}").id))
    worded = log.do(start(log, words=True), "Koll: word a", "Fell Beast: word b").id
    assert COULD in said(log.audit(log.fork(worded, 2, then=OPENING[:2]).id))


def test_the_rules_version_never_goes_down(db, audit):
    with registered(replace(get_ruleset("heroic"), version=2)), DuelLog(db) as log:
        rows = rows_of(log, log.import_text(head_of("koll") + "\n".join(OPENING)).id)
        rows[3]["rules_version"] = 1
        report = audit(rehashed(rows))
    assert (report.verdict, report.bad_step) == ("failed", 3) and "never goes back" in said(report)


def test_what_a_head_does_not_cover_is_called_unverified(log, stored_koll, audit):
    head = log.audit("koll").head
    assert "unverified" not in said(audit(rows_of(log, "koll"), head=head))
    assert "Give the whole head" in said(audit(rows_of(log, "koll"), head=head[:12]))
    log.fork("koll", 5, then="referee: note aside")
    assert "other lines of play are unverified" in said(audit(rows_of(log, "koll", tree=True), head=head))
    log.do("koll", "referee: note Well fought.")
    report = audit(rows_of(log, "koll"), head=head)
    assert (report.verdict, report.vouched) == ("passed", 50) and "What follows it is unverified" in said(
        report
    )
    log.comment("koll", 3, "Bold.", by="Koll")
    assert all("Comments are not hashed" in said(e) for e in (audit(rows_of(log, "koll")), log.audit("koll")))


@pytest.mark.parametrize("digest", [None, "0"])
def test_a_sealed_row_needs_a_digest(log, audit, digest):
    rows = rows_of(log, log.do(start(log), "Koll: push 1").id)
    rows[1]["digest"] = digest
    assert "line 2" in refusal(MalformedInput, audit, rows)


def test_a_copy_that_undoes_the_ending_at_its_head_is_incomplete(log, stored_koll, audit):
    head = log.audit("koll").head
    log.do("koll", "referee: undo 49", "Koll: yield")
    rows = rows_of(log, "koll")
    assert audit(rows, head=head).verdict == verify_export(as_jsonl(rows), head)[0] == "incomplete"
    assert audit(rows, head=rows[-1]["hash"]).verdict == log.audit("koll", head=head).verdict == "passed"


def test_a_seed_counts_for_every_export_in_its_file(log, other_log, audit):
    rows = rows_of(log, log.do(start(log), *OPENING[:2]).id, with_secrets=True)
    twin = [{k: v for k, v in row.items() if k != "seed"} | {"duel_id": "twin"} for row in deepcopy(rows[:4])]
    with_die(twin[3], twin[3]["input"]["dice"][0] % 6 + 1)
    joined = as_jsonl(rows + rehashed(twin))
    assert audit(twin).verdict == "open"
    assert audit(rows + twin).verdict == verify_export(joined)[0] == "failed"
    assert "the seed gives" in refusal(MalformedInput, other_log.import_text, joined)


def test_a_referee_who_replaces_a_seed_after_its_words_could_have_chosen(log):
    words = "Koll: word a", "Fell Beast: word b"
    duel = log.do(start(log, words=True), *words, "referee: commit", *words, *OPENING[:2]).id
    assert "a seed was replaced" in said(log.audit(duel))
