import sqlite3
from contextlib import closing

import pytest

from duellog import Forbidden, IllegalMove, MalformedInput
from support.duels import EXAMPLES, PAIRS, lines_of, play_on, start
from support.refusals import refusal


def test_with_a_15_at_step_36_the_block_holds_and_the_parent_is_untouched(log, stored_koll):
    before = log.export("koll", "jsonl")
    fork = log.fork("koll", 35, then="Koll: roll 15")
    assert (fork.step, fork.fighters["Koll"]["con"], list(fork.waiting)) == (36, 16, ["Koll"])
    assert log.export("koll", "jsonl") == before


def test_a_fork_works_at_every_step_and_so_does_a_fork_of_it(log, stored_koll):
    end = log.show("koll")
    for step in range(51):
        fork, there = log.fork("koll", step), log.show("koll", at=step)
        assert (fork.step, fork.fighters, fork.waiting) == (step, there.fighters, there.waiting)
        log.do(fork.id, *lines_of(log, "koll")[step + 1 :], "referee: note Done.")
        second = log.fork(fork.id, min(step + 1, 51), follow=True)
        assert (second.step, second.fighters) == (51, end.fighters)
        assert log.audit(second.id).ok


def test_a_fork_copies_no_step(log, db, stored_koll):
    fork = log.fork("koll", 40).id
    with closing(sqlite3.connect(db)) as raw:
        assert raw.execute("SELECT count(*) FROM steps").fetchone() == (51,)
    assert {step.duel for step in log.replay(fork)} == {stored_koll}


def test_a_fork_with_a_bad_line_is_not_stored(log, stored_koll):
    refusal(IllegalMove, log.fork, "koll", 35, then=["Koll: roll 15", "Koll: block"])
    refusal(MalformedInput, log.fork, "koll", 35, rules={"no_such_rule": 1})
    refusal(MalformedInput, log.fork, "koll", 35, dice="loaded")
    assert log.count() == 1


def test_the_shield_strike_penalty_finds_the_slip_in_the_published_sample(log):
    duel = log.import_file(EXAMPLES / "maximus.duel").id
    fork = log.fork(duel, 0, rules={"shield_strike_penalty": 1}, follow=True)
    assert (fork.step, fork.followed.stopped_at, fork.outcome.winners) == (85, None, ("Spartacus",))
    assert log.diff(duel, fork.id).fighters == {
        "Maximus": {"wounds.torso": [3, 2], "wounds.right_leg": [7, 6], "wounds.left_leg": [7, 6]}
    }


def test_follow_says_where_the_parents_inputs_stop_fitting(log, stored_koll):
    fork = log.fork("koll", 35, then="Koll: roll 15", follow=True)
    assert (fork.step, fork.followed.inputs, fork.followed.stopped_at) == (36, 0, 37)


def test_a_ruling_stands_in_for_none_of_the_parents_inputs(log, stored_koll):
    assert log.fork("koll", 4, then="referee: note What if?", follow=True).followed.inputs == 46
    held = log.fork("koll", 35, then="referee: bonus Koll 12", follow=True)
    assert (held.followed.inputs, held.fighters["Koll"]["con"], list(held.waiting)) == (1, 16, ["Koll"])


def test_a_bonus_comes_before_the_seeded_roll_that_the_fork_is_waiting_for(log):
    duel = log.do(start(log, "swashbuckler"), "referee: note The initiative is rolled.").id
    fork = log.fork(duel, 0, then="referee: bonus Rudolf 20").id
    assert "+20 referee" in log.replay(fork)[2].story[0]


def test_a_roll_fits_only_the_same_purpose(log, stored_koll):
    fork = log.fork("koll", 34, then="Koll: parry", follow=True)
    assert fork.followed.stopped_at == 36
    assert "not for block" in fork.followed.why


@pytest.mark.parametrize("step", [0, 30])
def test_a_changed_sheet_counts_from_the_fork_on(log, stored_koll, step):
    fork = log.fork("koll", step, set={"koll": {"armour": 5}}, follow=True)
    assert fork.fighters["Koll"]["con"] == 9
    assert log.audit(fork.id).ok


def test_diff_gives_the_shared_start_the_parting_and_the_endings(log, stored_koll):
    fork = log.fork("koll", 30, then=["Fell Beast: block @ 20", "Fell Beast: attack lunge @ 1"]).id
    diff = log.diff("koll", fork)
    assert (diff.shared, diff.parts_at, diff.same_outcome) == (30, 34, False)
    assert (diff.a.parting.line, diff.b.parting.line) == ("Fell Beast: roll 17", "Fell Beast: roll 1")
    assert diff.fighters["Koll"]["con"] == [7, 16]


def test_two_imports_of_one_file_share_nothing_and_never_part(log, stored_koll):
    diff = log.diff("koll", log.import_file(EXAMPLES / "koll.duel").id)
    assert (diff.shared, diff.parts_at, diff.fighters, diff.same_outcome) == (None, None, {}, True)


def test_the_tree_is_the_same_from_any_member(log, stored_koll):
    late, early = log.fork("koll", 35, then="Koll: roll 15").id, log.fork("koll", 3).id
    grandchild = log.fork(late, 36).id
    expected = [(stored_koll, None), (early, stored_koll), (late, stored_koll), (grandchild, late)]
    for member, _ in expected:
        assert [(each.id, each.parent) for each in log.tree(member)] == expected


@pytest.mark.parametrize("ruleset", PAIRS)
def test_with_the_same_dice_and_the_same_moves_a_fork_repeats_its_parent(log, ruleset):
    duel = start(log, ruleset, seed="one")
    end, fork = play_on(log, duel), log.fork(duel, 0).id
    log.do(fork, *(step.line for step in log.replay(duel, first=1) if step.origin == "typed"))
    assert lines_of(log, fork) == lines_of(log, duel)
    assert log.show(fork).fighters == end.fighters


def test_fresh_dice_have_a_seed_of_their_own_and_table_dice_are_typed(log):
    duel = start(log, "gladiator")
    hands = {str(log.fork(duel, 0, dice=dice).fighters) for dice in ("same", "same", "fresh", "fresh")}
    assert len(hands) == 3
    table = log.fork(duel, 0, dice="table")
    assert (table.seeded, table.waiting["Maximus"]) == ((), {"draw": 5})


def test_only_the_referee_forks_an_unfinished_duel(log):
    duel = start(log)
    refusal(Forbidden, log.fork, duel, 0, by="Koll")
    log.do(duel, "Koll: yield")
    assert log.fork(duel, 0, by="Koll").known_dice
