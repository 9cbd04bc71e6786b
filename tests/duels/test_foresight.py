"""Dice that an undo took back are known, once play goes another way."""

import pytest

from support.duels import play_on, start

KNOWN = "Seeded play goes on with known dice."


def labelled(log, duel):
    """Every output must agree, and so must a state that is folded anew."""
    report, story = log.audit(duel), [text for step in log.replay(duel) for text in step.story]
    known = log.show(duel, seat="spectator").known_dice
    assert report.ok and log.rebuild().ok and log.show(duel).known_dice == known
    assert ("known dice" in log.export(duel, "markdown")) == (KNOWN in story) == known
    assert known or not any("known dice" in remark for remark in report.remarks)
    return known


def to_act(log):
    """A seeded duel, the step at which somebody is first to act, and who."""
    shown = log.do(start(log, seed="foresight"), "Koll: push 0", "Fell Beast: push 0")
    return shown.id, shown.step, next(iter(shown.waiting))


def typed_lines(log, duel, after):
    return [step.line for step in log.replay(duel, first=after + 1) if step.origin == "typed"]


def test_another_choice_before_the_same_dice_is_labelled_until_a_commit(log):
    duel, step, name = to_act(log)
    log.do(duel, f"{name}: attack")
    log.do(duel, "referee: undo")
    assert not labelled(log, duel)
    rolled = log.do(duel, f"{name}: knock").step
    assert labelled(log, duel) and not log.show(duel, at=step).known_dice
    play_on(log, duel, 2)
    assert any(each.startswith("Played with known dice") for each in log.audit(duel).remarks)
    assert log.show(duel, at=rolled).known_dice
    assert "seed" not in log.export(duel, "duel", seat="referee").replace("seeded", "")
    assert not log.do(duel, "referee: commit").known_dice


@pytest.mark.parametrize("ruleset", ["heroic", "swashbuckler", "gladiator"])
def test_the_same_choices_again_are_never_labelled(log, ruleset):
    first = log.show(duel := start(log, ruleset, seed="foresight")).step
    assert not play_on(log, duel, 6).outcome
    lines = typed_lines(log, duel, first)
    log.do(duel, f"referee: undo {first}", "referee: note Once more.")
    for line in lines:
        assert not log.do(duel, line).known_dice
    play_on(log, duel, 1)
    assert not labelled(log, duel)


def test_a_new_seed_with_the_undo_is_not_labelled(log):
    duel, _, name = to_act(log)
    log.do(duel, f"{name}: attack")
    log.do(duel, "referee: undo", "referee: commit", f"{name}: knock")
    assert not labelled(log, duel)


def test_a_choice_after_the_last_die_that_was_seen_is_free(log):
    duel, step, name = to_act(log)
    log.do(duel, f"{name}: attack")
    log.do(duel, "referee: momentum Koll")
    log.do(duel, f"referee: undo {step}", f"{name}: attack", "referee: momentum Fell Beast")
    assert not labelled(log, duel)


def test_typed_dice_are_not_foreseen(log):
    duel = start(log, dice="table")
    log.do(duel, "Koll: push 0", "Fell Beast: push 0 @ 6 @ 1", "Koll: attack @ 2")
    log.do(duel, "referee: undo 4", "referee: dice Koll seeded", "Koll: knock")
    assert not labelled(log, duel)


def test_an_amendment_is_labelled_only_if_it_changes_play(log):
    sheets = [{"from": "Koll", "name": name, "con": 300} for name in ("Ana", "Bo")]
    duel = log.new("heroic", sheets, seed="long").id
    log.do(duel, "referee: note Dawn.")
    play_on(log, duel, 70)
    assert log.amend(duel, 1, "referee: note Dusk.").followed.stopped_at is None
    assert not labelled(log, duel)
    duel, step, name = to_act(log)
    log.do(duel, f"{name}: attack")
    assert log.amend(duel, step + 1, f"{name}: knock").known_dice and labelled(log, duel)


def test_play_that_changes_before_a_deal_that_was_seen_is_labelled(log):
    play_on(log, duel := start(log, "gladiator", seed="foresight"), 8)
    last, *deals = log.replay(duel, first=13)
    assert [" draw " in each.line for each in deals] == [True, True]
    log.do(duel, "referee: undo 12", last.line)
    assert not labelled(log, duel)
    log.do(duel, "referee: undo 12", "referee: set Maximus head 1")
    assert labelled(log, duel)


@pytest.mark.parametrize("push", [0, 1])
def test_the_label_waits_until_a_secret_choice_is_shown(log, push):
    duel, _, _ = to_act(log)
    assert not log.do(duel, "referee: undo 0", "Fell Beast: push " + str(push)).known_dice
    log.do(duel, "Koll: push 0")
    assert labelled(log, duel) == bool(push)
