"""A `.duel` export says if it is of a fork, of a simulated duel, or of play on known dice."""

import pytest

from duellog.errors import MalformedInput, NotFound
from support.cli import ok
from support.duels import EXAMPLES, head_of, play_on, start


def exported(log, duel):
    return log.export(duel, "duel", seat="referee")


def facts(text):
    return [line for line in text.splitlines() if line.startswith(("fork_of", "simulated", "known_dice"))]


def assert_left_out(log, name, **asking):
    for _ in range(2):
        assert log.fighters() == []
        with pytest.raises(NotFound):
            log.career(name)
        assert log.career(name, **asking).duels == 1
        assert log.rebuild().mended == 0


def test_a_fork_stays_one(log, other_log, stored_koll):
    text = exported(log, log.fork(stored_koll, 35, then="Koll: roll 15").id)
    assert facts(text) == [f'fork_of = "{stored_koll}"']
    duel = other_log.import_text(text).id
    assert_left_out(other_log, "Koll", forks=True)
    assert {each.parent for each in other_log.follow()} == {stored_koll}
    assert other_log.audit(duel).ok and facts(exported(other_log, duel)) == facts(text)
    log.import_text(other_log.export(duel, "jsonl", with_secrets=True))
    assert [each.duels for each in log.fighters()] == [1, 1]


def test_a_simulated_duel_stays_one_whatever_its_title(log, other_log):
    text = exported(log, log.store_simulated(EXAMPLES / "zenda.duel", cell=1, number=1).id)
    assert facts(text) == ["simulated = true"]
    duel = other_log.import_text(text.replace("Simulated duel", "Bout")).id
    assert_left_out(other_log, "Rudolf", simulated=True)
    assert all(row["simulated"] for row in other_log.rows(duel))
    assert facts(exported(other_log, duel)) == facts(text)


def known_remarks(log, duel):
    return [each for each in log.audit(duel).remarks if each.startswith("Played with known dice: ")]


@pytest.mark.parametrize("how", ["an undone ending", "another choice", "a fork"])
def test_known_dice_stay_known(log, other_log, how):
    duel = log.do(start(log, seed="facts"), "Koll: push 0", "Fell Beast: push 0").id
    if how == "another choice":
        log.do(duel, "referee: undo 0", "Koll: push 1", "Fell Beast: push 0")
    else:
        step = log.do(duel, "Koll: yield").step - 1
        duel = (log.fork(duel, step) if how == "a fork" else log.do(duel, f"referee: undo {step}")).id
    play_on(log, duel, 5)
    copy = other_log.import_text(text := exported(log, duel))
    assert copy.known_dice and other_log.audit(copy.id).ok
    assert known_remarks(other_log, copy.id) == known_remarks(log, duel) != []
    assert facts(exported(other_log, copy.id)) == facts(text) != []
    assert not other_log.do(copy.id, "referee: commit").known_dice


@pytest.mark.parametrize("words", [False, True])
def test_a_fork_with_new_dice_leaves_its_parents_public_seed(log, other_log, words):
    duel = start(log, words=words)
    if words:
        log.do(duel, "Koll: word owl", "Fell Beast: word ash")
    play_on(log, duel, 2)
    step = log.do(duel, "Koll: yield").step - 1
    play_on(log, fork := log.fork(log.fork(duel, step).id, step, dice="fresh").id, 1)
    copy = other_log.import_text(text := exported(log, fork))
    assert "referee: commit\n" in text and not copy.known_dice
    assert copy.fighters == log.show(fork).fighters


def test_a_fork_of_the_copy_is_not_labelled_by_steps_that_it_left(log):
    head = "known_dice = [3]\n" + head_of("koll").replace('"table"', '"seeded"')
    duel = log.import_text(head + "referee: note a\n" * 3).id
    assert [log.show(duel, at=step).known_dice for step in (2, 3)] == [False, True]
    assert not log.fork(duel, 1, dice="fresh", then=["referee: note b"] * 3).known_dice


def test_a_new_duel_takes_only_the_set_up(db, tmp_path):
    head = 'fork_of = "abc"\nsimulated = true\nknown_dice = [0]\n' + head_of("koll")
    (path := tmp_path / "copy.duel").write_text(head.replace('"table"', '"seeded"'), encoding="utf-8")
    shown = ok("new", path, "--json").json
    assert not shown["known_dice"] and facts(ok("export", shown["id"]).out) == []


@pytest.mark.parametrize(
    "line", ["fork_of = 5", 'fork_of = "a b"', "simulated = 7", "known_dice = true", "known_dice = [1]"]
)
def test_a_bad_fact_is_refused_by_name(log, line):
    with pytest.raises(MalformedInput, match=line.split()[0]):
        log.import_text(f"{line}\n{head_of('koll')}")


def test_a_duel_that_opens_on_a_public_seed_says_so_in_its_record(log, other_log):
    log.do(start(log, seed="sesame"), "Koll: yield")
    again = start(log, seed="sesame")
    assert other_log.import_text(log.export(again, "jsonl")).known_dice


def test_a_fork_with_words_new_dice_and_a_change_comes_back_from_its_file(log):
    duel = start(log, words=True)
    log.do(
        duel, "Koll: word a", "Fell Beast: word b", "Koll: push 0", "Fell Beast: push 0", "referee: end draw"
    )
    fork = log.do(log.fork(duel, 4, dice="fresh", set={"Koll": {"armor": 5}}).id, "Koll: yield").id
    assert log.game(log.import_text(log.export(fork)).id) == log.game(fork)


def test_a_fork_that_follows_does_not_part_at_a_reveal_or_a_new_seed(log):
    duel = log.do(start(log), "referee: commit", "Koll: push 0", "referee: reveal", "Fell Beast: push 0").id
    assert log.diff(duel, log.fork(duel, 0, dice="table", follow=True).id).parts_at is None
