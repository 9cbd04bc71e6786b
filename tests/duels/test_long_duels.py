"""Duels that are longer than a page, or as long as a duel may be."""

import pytest
from msgspec import json

from duellog import DuelLog, MalformedInput, Refusal
from duellog.duels.formats.export import FORMATS
from duellog.duels.repository import stream
from duellog.events import limits
from support.duels import play_on, rows_of, start
from support.refusals import refusal


@pytest.mark.parametrize("ruleset", ["heroic", "gladiator"])
def test_the_size_of_a_page_changes_nothing(log, db, monkeypatch, ruleset):
    duel = play_on(log, start(log, ruleset, seed="pages")).id
    log.do(duel, "referee: undo 9", "referee: secret x", "referee: commit", "referee: undo 14")
    duel = log.fork(log.fork(duel, 12, dice="fresh", follow=True).id, 13, then="referee: note x").id

    def everything():
        with DuelLog(db) as fresh:
            exports = [
                fresh.export(duel, each, seat=seat) for each in FORMATS for seat in ("referee", "spectator")
            ]
            return exports, json.encode(fresh.replay(duel, first=4, seat="spectator", positions=True))

    whole = everything()
    for size in (1, 4):
        monkeypatch.setattr(stream, "PAGE", size)
        assert everything() == whole


@pytest.mark.parametrize("ending", ["Koll: yield", "referee: end draw"])
def test_a_duel_at_the_limit_can_still_be_ended_revealed_and_moved(log, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(limits, "STEPS", 3)
    duel = log.do(start(log, seed="sesame"), "referee: note x", "Koll: push 0", by="referee").id
    # Its dice no longer fit. A refusal would have told the fighter how many there are.
    assert log.do(duel, "push 0", by="Fell Beast").step == 3
    for line in ("referee: note x", "referee: undo", "referee: commit"):
        assert "limit of 3 steps" in refusal(MalformedInput, log.do, duel, line)
    assert log.do(duel, "referee: reveal", ending).outcome
    assert "It takes only" in refusal(MalformedInput, log.do, duel, "referee: reveal")
    assert rows_of(log, duel, seat="spectator")[0]["seed"] == "sesame"
    with DuelLog(tmp_path / "other.db") as other:
        assert other.audit(other.import_text(log.export(duel, "jsonl")).id).step == 5


def test_a_fighter_can_move_in_a_duel_that_was_imported_before_a_seeded_roll(log, tmp_path):
    duel = log.do(start(log, seed="one"), "Koll: push 0", "Fell Beast: push 0", seat="referee")
    cut = "".join(log.export(duel.id, "jsonl", with_secrets=True).splitlines(keepends=True)[:3])
    ((mover, asked),) = duel.waiting.items()
    with DuelLog(tmp_path / "other.db") as other:
        assert "roll" in other.import_text(cut).waiting["Koll"]
        # The dice that were due are rolled for all to see, so the refusal foretells nothing.
        refusal(Refusal, other.do, duel.id, "word x", by=mover)
        assert other.show(duel.id).step == duel.step
    with DuelLog(tmp_path / "third.db") as other:
        other.import_text(cut)
        assert other.do(duel.id, asked["moves"][0], by=mover, expect=2).step > duel.step


def test_a_fork_says_when_it_plays_on_with_what_is_public(log):
    duel = play_on(log, start(log, "gladiator")).id
    assert "known dice" in log.fork(duel, 2, by="spectator").notice
    assert log.fork(duel, 2, dice="fresh").known_cards
    assert not log.fork(duel, 0, dice="fresh").known_cards
    assert not log.fork(start(log, "gladiator"), 2).notice


def test_undos_to_steps_that_are_undos_do_not_each_fold_the_whole_duel(log, db, monkeypatch):
    duel = play_on(log, start(log, seed="undos")).id
    head = log.do(duel, *["referee: note x"] * 600).step
    log.do(duel, *(f"referee: undo {step % 20}" for step in range(200)))
    folded, evolve = [], stream.Stream._evolve
    monkeypatch.setattr(stream.Stream, "_evolve", lambda *given: folded.append(1) or evolve(*given))
    with DuelLog(db) as fresh:
        fresh.do(duel, *(f"referee: undo {head + step}" for step in range(3, 200, 4)))
        assert len(folded) < 10 * head
        assert fresh.audit(duel).ok
        for step in fresh.replay(duel, first=head + 200, positions=True)[::10]:
            assert fresh.show(duel, at=step.step).fighters == step.position.fighters
