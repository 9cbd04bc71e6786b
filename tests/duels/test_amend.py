"""Correcting an old input in place."""

from random import Random

import pytest

from duellog import Conflict, Forbidden, IllegalMove, MalformedInput, Refusal
from support.cli import ok, run
from support.duels import OPENING, PAIRS, as_jsonl, next_line, play_on, rehashed, rows_of, start
from support.verifying import verify_export

FIX = "Fell Beast: roll 2"


def test_one_corrected_roll_leaves_one_duel_that_koll_wins_on_con_13(log, stored_koll):
    said = ok("amend", "koll", 37, FIX).out
    assert "is on con 7" in said and "is on con 13" in said and "13 later inputs" in said

    (only,) = log.list(archived=True)
    end = log.show("koll")
    assert (only.id, end.outcome.winners, end.fighters["Koll"]["con"]) == (stored_koll, ("Koll",), 13)

    audit = log.audit("koll")
    (made,) = audit.amendments
    assert audit.ok and (made.amends, made.was, made.now, made.again) == (37, "Fell Beast: roll 5", FIX, 13)
    assert f"step 37 was 'Fell Beast: roll 5', and is '{FIX}'" in ok("audit", "koll").out

    career = log.career("Koll")
    assert (career.duels, career.fighters["Koll"].wins, career.fighters["Koll"].taken) == (1, 1, 3)
    assert verify_export(log.export("koll", "jsonl"))[0] == "passed"


def test_later_inputs_keep_their_origin_and_comments_and_are_marked(log, stored_koll):
    old = log.replay("koll")
    first = log.comment("koll", 39, "A fine blow", by="Koll")
    log.amend("koll", 37, FIX)
    log.amend("koll", 52, "Fell Beast: roll 3")
    steps = log.replay("koll")
    again = [step for step in steps if step.again and not step.undone]
    assert [(s.line, s.author, s.origin) for s in again] == [(s.line, s.author, s.origin) for s in old[38:]]
    assert [step.again for step in again] == list(range(53, 66))
    assert [step.step for step in steps if first in step.comments] == [again[1].step]
    assert log.replay("koll", first=again[1].step, last=again[1].step) == [again[1]]
    assert "step 54, entered again" in ok("replay", "koll").out
    assert log.comment("koll", again[1].step, "Finer", by="Koll", replaces=first.id).text == "Finer"


def test_it_says_where_the_later_inputs_stopped(log, stored_koll):
    made = log.amend("koll", 36, "Koll: roll 19")
    assert (made.followed.inputs, made.followed.stopped_at, made.dropped) == (0, 37, 14)
    assert made.followed.why and made.outcome is None and made.before.outcome
    assert log.audit("koll").ok
    # The amendment is itself undone like any step.
    assert log.do("koll", "referee: undo 50").outcome == made.before.outcome


def test_a_roll_after_an_at_sign_takes_the_next_rolls_place(log, stored_koll):
    made = log.amend("koll", 35, "Koll: block @ 4")
    assert (made.followed.inputs, made.followed.stopped_at) == (14, None)
    assert log.audit("koll").amendments[0].now == "Koll: block; Koll: roll 4"


def test_a_dry_run_stores_nothing_and_foretells_the_real_one(log, stored_koll):
    before = log.export("koll", "jsonl")
    assert "Nothing has been stored." in ok("amend", "koll", 37, FIX, "--dry-run").out
    dry = log.amend("koll", 37, FIX, dry_run=True)
    assert log.export("koll", "jsonl") == before and not dry.stored
    real, again = (log.amend("koll", 37, FIX, expect=dry.before.step, key="once") for _ in range(2))
    assert again == real
    assert (real.changes, real.fighters, real.step) == (dry.changes, dry.fighters, dry.step)
    with pytest.raises(Conflict):
        log.amend("koll", 52, "Fell Beast: roll 3", expect=dry.before.step)


@pytest.mark.parametrize(
    ("step", "line", "cause"),
    [
        (0, FIX, "the set-up"),
        (51, FIX, "no step 51"),
        (37, "Fell Beast: roll 5", "says that already"),
        (37, "Fell Beast: roll 9", "9"),
        (37, "Koll: attack", "Fell Beast"),
        (37, "", "one line"),
        (37, f"{FIX}\nKoll: attack", "one line"),
        *((37, each, "enters a move") for each in ("referee: undo 3", "referee: reveal", "Koll: say so")),
    ],
)
def test_a_refusal_names_its_cause_and_stores_nothing(log, stored_koll, step, line, cause):
    with pytest.raises(Refusal, match=cause):
        log.amend("koll", step, line)
    assert log.show("koll").step == 50


def test_only_the_referee_may_and_not_twice_at_one_step(log, stored_koll):
    with pytest.raises(Forbidden):
        log.amend("koll", 37, FIX, by="Koll")
    log.amend("koll", 37, FIX)
    assert "entered it again as step 54" in run("amend", "koll", 39, "Koll: roll 17").err


def seeded(steps):
    """Each standing seeded roll, by its fighter and purpose, in order."""
    rolls = {}
    for step in steps:
        for event in step.events if step.origin == "seeded" and not step.undone else ():
            if event["type"] == "DiceRolled":
                rolls.setdefault((event["fighter"], event["purpose"]), []).append(
                    (event["sides"], event["dice"])
                )
    return rolls


@pytest.mark.parametrize("ruleset", PAIRS)
def test_no_amendment_rerolls_a_seeded_die_or_shows_a_secret(log, ruleset):
    duel, random, made = start(log, ruleset), Random(1), 0
    play_on(log, duel, 12)
    for _ in range(12):
        steps = log.replay(duel)
        chosen = random.choice([s for s in steps if s.fighter and not s.undone and s.origin == "typed"])
        line = next_line(log.show(duel, at=chosen.step - 1), random)
        sealed = {s.step for s in log.replay(duel, seat="spectator") if s.line is None}
        try:
            end = log.amend(duel, chosen.step, line)
        except Refusal:
            continue
        made += 1
        was, now = seeded(steps), seeded(log.replay(duel))
        for key, rolls in now.items():
            for old, new in zip(was.get(key, ()), rolls, strict=False):
                assert old == new or (old[0], len(old[1])) != (new[0], len(new[1]))
        if end.outcome:
            break
        seen = log.replay(duel, seat="spectator")
        assert all(s.line is None for s in seen if s.step in sealed or (s.again in sealed and not s.undone))
        play_on(log, duel, 3, seed=made)
    assert made >= 3 and log.audit(duel).ok
    assert verify_export(log.export(duel, "jsonl", with_secrets=True))[0] == "passed"


def test_a_seeded_die_is_neither_amended_nor_typed_nor_taken_from_a_later_seed(log):
    duel = start(log)
    log.do(duel, "referee: note before", *OPENING[:2])
    with pytest.raises(IllegalMove, match="never rerolls"):
        log.amend(duel, 4, "Koll: roll 6")
    log.do(duel, "referee: commit")
    with pytest.raises(IllegalMove, match="no longer in use"):
        log.amend(duel, 1, "referee: note after")
    other = start(log)
    log.do(other, *OPENING[:2])
    with pytest.raises(IllegalMove, match="seeded"):
        log.amend(other, 2, "Koll: roll 6")


def test_a_dry_run_shows_no_coming_die(log):
    duel = start(log)
    log.do(duel, "referee: note x", "Koll: push 0", "Fell Beast: push 0")
    mover, last = next(iter(log.show(duel).waiting)), log.do(duel, "referee: note y").step
    assert "roll" in log.amend(duel, last, f"{mover}: attack", dry_run=True).waiting[mover]


def test_a_pending_push_stays_hidden(log):
    duel = start(log, dice="table")
    log.do(duel, "Koll: push 2", "referee: note x")
    with pytest.raises(IllegalMove, match="still secret"):
        log.amend(duel, 2, "Fell Beast: push 0", dry_run=True)
    made = log.amend(duel, 1, "Koll: push 1")
    (listed,) = log.audit(duel, seat="Fell Beast").amendments
    assert (listed.was, listed.now) == (None, None)
    assert made.changes[0].was == made.changes[0].now == log.replay(duel, seat="spectator")[1].story


def test_a_pending_push_is_not_shown_by_being_entered_again_last(log):
    duel = start(log, dice="table")
    log.do(duel, "referee: note x", "Koll: push 2")
    for dry_run in (True, False):
        with pytest.raises(IllegalMove, match="still secret"):
            log.amend(duel, 1, "Fell Beast: push 0", dry_run=dry_run)
    assert "public" in log.amend(duel, 1, "Koll: yield", dry_run=True).notice


def test_no_typed_die_takes_the_place_of_one_that_was_seeded_later(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING[:2], "referee: note x", "referee: dice Koll seeded")
    for step, line in ((3, "Koll: roll 6"), (2, "Fell Beast: push 0 @ 6")):
        with pytest.raises(IllegalMove, match="seeded, at step 5"):
            log.amend(duel, step, line)
    assert log.amend(duel, 3, "Fell Beast: roll 6").followed.stopped_at is None


def test_a_duel_file_says_which_undo_was_an_amendment(log, stored_koll):
    log.amend("koll", 37, FIX)
    text = log.export("koll", seat="referee")
    assert "referee: undo 36\n# That undo is an amendment" in text
    assert log.export(log.import_text(text).id, seat="referee") == text


def test_the_prompt_can_stay_to_amend_a_finished_duel(log, stored_koll):
    said = log.comment("koll", 50, "Too soon").id
    typed = f'retract {said}\nsay Well fought\nodds\nattack\namend 50 "Koll: roll 1"\nyes\n'
    assert "Amend" not in ok("play", "koll", stdin=typed).out and log.show("koll").step == 50
    out = run("play", "koll", "--stay", stdin=typed).out
    assert "'quit' leaves" in out and "To resume" in out and log.show("koll").outcome is None
    assert [each.text for each in log.replay("koll")[50].comments] == ["Well fought"]


def test_a_guests_amendment_brings_no_private_note_into_view(log):
    duel = start(log, dice="table")
    log.do(duel, "referee: note x", "referee: secret the floor is weak", "Koll: yield")
    fork = log.fork(duel, 2, by="Koll").id
    with pytest.raises(Forbidden):
        log.amend(fork, 2, "referee: note y", seat="referee")
    log.amend(fork, 1, "referee: note y", seat="referee")
    assert "floor" not in log.export(fork, "jsonl")


def test_a_fork_from_within_an_amendment_marks_only_what_it_shares(log, stored_koll):
    log.amend("koll", 37, FIX)
    fork = log.fork("koll", 53, then="Koll: roll 2").id
    assert [step.again for step in log.replay(fork, first=53)] == [38, None]
    assert log.audit(fork).ok


def test_the_audit_holds_an_amendment_to_what_it_claims(log, stored_koll, other_log):
    log.do("koll", "referee: note a", "referee: note b")
    log.amend("koll", 51, "referee: note c")
    rows = rows_of(log, "koll")
    rows[-1]["input"]["text"] = rows[-1]["events"][0]["text"] = "forged"
    with pytest.raises(MalformedInput, match="enters step 52 again, and it does not"):
        other_log.import_text(as_jsonl(rehashed(rows)))


def test_the_prompt_shows_the_change_and_asks_first(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING)
    declined = ok("play", duel, stdin="amend 3 Koll: roll 5\nno\n").out
    assert "was  Koll" in declined and "It is left as it was." in declined and log.show(duel).step == 4
    assert "step 4, entered again" in ok("play", duel, stdin="amend 3 Koll: roll 5\nyes\n").out
    assert "Only the referee" in run("play", duel, "--as", "Koll", stdin="amend 6 Koll: roll 4\n").out


def test_a_hand_is_dealt_again_the_same_or_not_at_all(log):
    duel = start(log, "gladiator", seed="x")
    log.do(
        duel, "Maximus: keep 4s 5h 4h", "Spartacus: keep Ac 6d Ah", "Spartacus: play Ac", "Maximus: play 4s"
    )
    note = log.do(duel, "referee: note x").step
    log.do(duel, "Spartacus: play 6d", "Maximus: play 5h", "Spartacus: play Ah", "Maximus: play 4h")
    hands = log.show(duel).fighters
    with pytest.raises(IllegalMove, match="cards that another has seen"):
        log.amend(duel, note, "referee: rule cards_drawn=6")
    assert not log.amend(duel, 3, "Maximus: keep 5h 6h 2h", dry_run=True).known_dice, "It is still secret."
    assert log.amend(duel, note, "referee: note y", seat="referee").fighters == hands


def test_a_seated_bot_plays_on_after_an_amendment(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING, "referee: bot Fell Beast greedy")
    made = log.amend(duel, 3, "Koll: roll 1 @ 6")
    assert made.amended == 3 and made.step == log.show(duel).step
    assert log.replay(duel)[-1].origin == "bot" and log.audit(duel).ok
