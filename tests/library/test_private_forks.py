"""A fork that holds an unfinished duel's secret is private, and any other has dice of its own."""

import pytest

from duellog import Forbidden
from support.cli import ok
from support.duels import OPENING, play_on, start
from support.refusals import refusal

END = "referee: end draw"
FORMATS = ("duel", "jsonl", "markdown", "bbcode", "csv", "html")


def its_seed(log):
    duel = start(log)
    return duel, log.fork(duel, 0, dice="same")


def its_hands(log):
    duel = start(log, "gladiator")
    return duel, log.fork(duel, 2, dice="fresh")


def a_hidden_push(log):
    duel = log.do(start(log), "Koll: push 2").id
    return duel, log.fork(duel, 1)


def followed_hands(log):
    duel = start(log, "gladiator")
    fork = log.fork(duel, 0, follow=True)
    log.do(duel, "referee: commit")
    return duel, fork


def a_siblings_hands(log):
    over = log.do(start(log, "gladiator"), END).id
    sibling = log.fork(over, 0, dice="fresh").id
    return sibling, log.fork(sibling, 0, follow=True)


def a_private_forks_secret(log):
    duel, fork = its_hands(log)
    return duel, log.fork(log.do(fork.id, "referee: note Ave.").id, 3, dice="fresh")


HOLDERS = [its_seed, its_hands, a_hidden_push, followed_hands, a_siblings_hands, a_private_forks_secret]


@pytest.mark.parametrize("holding", HOLDERS)
def test_it_is_refused_to_other_seats_even_when_it_is_over_and_opens_with_its_secret(log, holding):
    duel, fork = holding(log)
    assert fork.private and log.do(fork.id, END, "referee: reveal").private
    for seat in ("spectator", next(iter(fork.fighters))):
        for read in (log.show, log.replay, log.choices, log.stats, log.export, log.audit):
            said = refusal(Forbidden, read, fork.id, seat=seat)
            assert "is private" in said and duel in said
        refusal(Forbidden, log.fork, fork.id, 0, by=seat)
        assert fork.id not in log.export(duel, "jsonl", seat=seat, tree=True)
    for format in FORMATS:
        refusal(Forbidden, log.export, fork.id, format)
    log.do(duel, END)
    assert not log.show(fork.id, seat="spectator").private
    assert fork.id in log.export(duel, "jsonl", tree=True)


@pytest.mark.parametrize(
    ("holding", "dice", "cards"),
    [(its_seed, True, False), (its_hands, False, True), (followed_hands, False, True)],
)
def test_it_opens_with_a_label(log, holding, dice, cards):
    duel, fork = holding(log)
    assert (fork.known_dice, fork.known_cards) == (False, False)
    log.do(duel, "referee: reveal")
    opened = log.show(fork.id, seat="spectator")
    assert (opened.private, opened.known_dice, opened.known_cards) == (False, dice, cards)
    assert ("known dice" if dice else "known cards") in ok("export", fork.id, "--format", "markdown").out


def test_a_push_that_the_rules_have_shown_is_no_secret(log):
    duel, fork = a_hidden_push(log)
    log.do(duel, "Fell Beast: push 0")
    assert not log.show(fork.id, seat="spectator").private


@pytest.mark.parametrize(
    "command",
    [
        *(["show"], ["replay"], ["sheets"], ["stats"], ["audit"], ["tree"], ["do", "referee: note Ave."]),
        *(["odds", "-n", "2"], ["review", "-n", "1"]),
        *(["export", "--as", "referee", "--format", format] for format in FORMATS),
    ],
    ids=" ".join,
)
def test_every_output_says_that_it_is_private(log, command):
    _, fork = its_seed(log)
    ran = ok(command[0], fork.id, *command[1:])
    assert ("(private)" if command == ["tree"] else "This duel is private") in ran.out + ran.err


def test_the_usual_view_of_it_is_the_referees(log):
    _, fork = its_hands(log)
    assert log.do(fork.id, "referee: note Ave.") == log.show(fork.id, seat="referee")
    assert ok("show", fork.id, "--json").json["private"] is True
    assert [each.id for each in log.list() if each.private] == [fork.id]


def test_a_fork_of_a_live_duel_foretells_none_of_its_rolls(log):
    def rolls(duel):
        return [step.line for step in log.replay(play_on(log, duel, 12).id) if step.origin == "seeded"]

    duel = start(log)
    fork = log.fork(duel, 0)
    assert (fork.private, fork.known_dice) == (False, False)
    assert rolls(log.fork(duel, 0, dice="same").id) == rolls(duel) != rolls(fork.id)


def test_a_fork_foretells_no_bots_secret_push(log):
    matches = 0
    for _ in range(12):
        duel = start(log, bots={"Fell Beast": "random"})
        pushes = (log.replay(each, seat="referee")[1].line for each in (duel, log.fork(duel, 0).id))
        matches += len(set(pushes)) == 1
    assert matches < 8


def test_a_new_seed_leaves_who_rolls_as_it_was(log):
    duel = log.do(start(log, dice="table"), *OPENING, "referee: dice Koll seeded")
    assert log.fork(duel.id, duel.step).seeded == duel.seeded != log.fork(duel.id, 5, dice="fresh").seeded
