"""Only a duel's own ending or reveal makes its hands and seeds public, and they stay so."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest

from duellog import Forbidden
from duellog.store import log as steps
from support.duels import as_jsonl, play_on, rows_of, start
from support.races import overtake
from support.refusals import refusal
from support.stores import KINDS, Database

END = "referee: end draw"


def seeds_of(log, duel):
    return [row["seed"] for row in rows_of(log, duel) if "seed" in row]


def sealed(log, duel):
    return [row["step"] for row in rows_of(log, duel) if row.get("sealed")]


def finished(log, ruleset="gladiator", **options):
    return log.do(play_on(log, start(log, ruleset, **options), 4).id, END).id


def assert_public(log, duel, *seeds):
    assert (sealed(log, duel), seeds_of(log, duel)) == ([], list(seeds))
    assert log.show(duel, at=2, seat="spectator") == log.show(duel, at=2)
    assert log.audit(duel, seat="spectator").dice == "ok"
    assert log.fork(duel, 2, by="spectator").known_dice


@pytest.fixture(params=KINDS)
def database(request, tmp_path):
    return Database(request.param, tmp_path)


@pytest.mark.parametrize("by", ["referee", "Maximus", "spectator"])
@pytest.mark.parametrize("dice", [None, "same", "fresh", "table"])
def test_an_unfinished_fork_hides_nothing_of_a_public_duel_and_is_labelled(log, by, dice):
    duel = finished(log, seed="sesame")
    fork = log.fork(duel, 2, dice=dice, by=by)
    assert_public(log, duel, "sesame")
    assert (fork.private, fork.known_cards, fork.known_dice) == (False, True, dice in (None, "same"))


@pytest.mark.parametrize("dice", [None, "same", "fresh", "table"])
def test_no_ending_waits_for_a_fork(log, dice):
    duel = start(log, "gladiator", seed="sesame")
    log.fork(duel, 2, dice=dice)
    log.do(duel, END)
    assert_public(log, duel, "sesame")


@pytest.mark.parametrize("last", ["referee: note Ave.", "referee: reveal"])
def test_a_fork_that_commits_to_a_public_seed_is_labelled_and_locks_nothing(log, last):
    duel = finished(log, seed="sesame")
    for parent in (duel, finished(log)):
        fork = log.fork(parent, 0, dice="fresh", then="referee: commit sesame", by="spectator")
        assert fork.known_dice and log.do(fork.id, END).known_dice
    log.do(duel, last)
    assert_public(log, duel, "sesame")


def test_after_an_undone_ending_what_went_before_stays_public_and_the_rest_is_hidden(log):
    duel = finished(log, seed="sesame")
    end = log.show(duel).step
    assert log.do(duel, "referee: undo 0").known_dice
    assert (sealed(log, duel), seeds_of(log, duel)) == ([end + 2, end + 3], ["sesame"])
    assert log.show(duel, at=2, seat="spectator") == log.show(duel, at=2)
    refusal(Forbidden, log.fork, duel, 2, by="spectator")
    assert not log.do(duel, "referee: commit").known_dice
    assert seeds_of(log, duel) == ["sesame"]
    log.do(duel, END)
    assert (sealed(log, duel), len(seeds_of(log, duel))) == ([], 2)


def test_a_reveal_publishes_the_seeds_so_far_and_no_later_one(log):
    duel = start(log, seed="sesame")
    log.do(duel, "referee: commit", "referee: reveal", "referee: commit")
    assert len(shown := seeds_of(log, duel)) == 2 and shown[0] == "sesame"
    assert not log.show(duel).known_dice


def test_that_a_duel_is_public_is_looked_up_and_not_worked_out(database, monkeypatch):
    with database.open() as log:
        duel = log.do(start(log, "gladiator"), *["referee: note Ave."] * 1000, END).id
        log.fork(duel, 2)
    read, counts = steps.read, []
    monkeypatch.setattr(steps, "read", lambda *given: counts.append(len(found := read(*given))) or found)
    with database.open() as log:
        assert log.show(duel, seat="spectator") == log.show(duel)
    assert 0 < sum(counts) < 200


@pytest.mark.parametrize("last", [END, "referee: reveal"])
@pytest.mark.parametrize("dice", [None, "same", "fresh"])
def test_nothing_in_a_fork_publishes_its_parents_seed_or_hands(log, dice, last):
    duel = start(log, "gladiator", seed="sesame")
    fork = log.fork(duel, 2, dice=dice, then=last).id
    log.do(duel, "referee: commit")
    assert (sealed(log, duel), seeds_of(log, duel)) == ([1, 2], [])
    assert "sesame" not in log.export(fork, "jsonl", seat="referee")
    assert log.show(fork).private and not log.fork(duel, 0).known_dice


def test_a_fork_publishes_its_own_seed_and_not_the_one_that_it_left(log):
    parent = log.do(start(log, seed="sesame"), "referee: note Ave.").id
    fork = log.do(log.fork(parent, 1).id, END).id
    assert len(shown := seeds_of(log, fork)) == 1 and "sesame" not in shown
    assert not log.fork(fork, 0).known_dice
    log.do(parent, END)
    assert seeds_of(log, fork) == ["sesame", *shown]


@pytest.mark.parametrize("minutes", [-7, 0, 7])
def test_no_answer_hangs_on_a_clock(log, monkeypatch, minutes):
    duel = log.do(start(log, "gladiator", dice="table"), "referee: reveal").id
    play_on(log, duel, 2)
    with monkeypatch.context() as patch:
        wrong = datetime.now(UTC) + timedelta(minutes=minutes)
        patch.setattr("duellog.duels.repository.draft.now", lambda: f"{wrong:%Y-%m-%dT%H:%M:%S.%fZ}")
        fork = log.fork(duel, 3).id
    assert log.show(fork).private and sealed(log, duel) == [2, 3]
    log.do(duel, END)
    assert sealed(log, duel) == sealed(log, fork) == []


# Imports.


@pytest.mark.parametrize("last", [END, "referee: reveal"])
def test_an_imported_fork_of_a_spectators_copy_publishes_nothing(log, other_log, last):
    duel = start(log, seed="sesame")
    other_log.import_text(log.export(duel, "jsonl"))
    fork = other_log.fork(duel, 0, dice="same", then=last).id
    assert log.import_text(other_log.export(fork, "jsonl", seat="referee")).private
    assert "sesame" not in log.export(duel, "jsonl") + log.export(fork, "jsonl", seat="referee")
    assert not log.show(duel).known_dice


def test_a_longer_copy_that_ends_the_duel_publishes_no_seed_that_it_does_not_bring(log, other_log):
    duel = start(log, seed="sesame")
    other_log.import_text(log.export(duel, "jsonl"))
    log.import_text(other_log.export(other_log.do(duel, "referee: reveal").id, "jsonl"), extend=True)
    assert (log.show(duel).step, seeds_of(log, duel)) == (1, [])


def test_a_file_cannot_say_that_a_stored_duel_is_public(log):
    duel = start(log, "gladiator")
    first, *rest = rows_of(log, duel, seat="referee")
    log.import_text(as_jsonl([first | {"public": 2}, *rest]))
    assert (sealed(log, duel), seeds_of(log, duel)) == ([1, 2], [])


def test_an_imported_fork_that_is_unfinished_hides_nothing_of_a_duel_that_is_public_here(log, other_log):
    duel = start(log, "gladiator", seed="sesame")
    fork = log.fork(duel, 2, dice="same").id
    log.do(duel, END)
    other_log.import_text(log.export(duel, "jsonl"))
    assert other_log.import_text(log.export(fork, "jsonl", with_secrets=True)).known_dice
    assert_public(other_log, duel, "sesame")


def test_a_finished_fork_that_is_imported_with_its_unfinished_parent_is_private(log, other_log):
    fork = log.fork(duel := start(log, "gladiator"), 2, dice="fresh", then=END).id
    assert other_log.import_text(log.export(fork, "jsonl", with_secrets=True)).private
    assert (sealed(other_log, duel), seeds_of(other_log, duel)) == ([1, 2], [])


def test_a_file_that_plays_on_with_a_public_seed_is_labelled_and_hides_nothing(log):
    duel = finished(log, seed="sesame")
    assert log.import_text(log.export(duel).replace(END, "")).known_dice
    assert_public(log, duel, "sesame")


def test_a_duel_that_is_imported_with_anothers_secret_seed_is_private(log):
    duel = start(log, "gladiator")
    copy = log.import_text(log.export(duel, with_secrets=True)).id
    assert log.do(copy, END).private and seeds_of(log, duel) == []
    log.do(duel, END)
    assert seeds_of(log, copy) == seeds_of(log, duel) != []


# Races.


def test_relatives_that_end_at_the_same_time_are_all_public(database):
    with database.open() as log, ThreadPoolExecutor(4) as pool:
        duel, together = start(log, "gladiator", seed="sesame"), Barrier(4)
        family = [duel, *(log.fork(duel, 2, dice="same").id for _ in range(3))]
        list(pool.map(lambda each: (together.wait(), log.do(each, END)), family))
        for each in family:
            assert_public(log, each, "sesame")


def test_a_fork_that_is_overtaken_by_its_parents_end_is_open_and_labelled(database, monkeypatch):
    with database.open() as log:
        duel = start(log, "gladiator", seed="sesame")
        overtake(monkeypatch, lambda: log.do(duel, END))
        fork = log.fork(duel, 2, dice="same")
        assert (fork.private, fork.known_dice) == (False, True)
        assert log.do(fork.id, END).known_dice
        assert_public(log, duel, "sesame")
