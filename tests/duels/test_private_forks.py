"""A fork that holds an unfinished duel's secret is private, and any other has dice of its own."""

import re

import pytest

from duellog import Forbidden
from support.cli import ok
from support.duels import OPENING, as_jsonl, play_on, rows_of, start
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


def test_finished_followers_stay_private_when_their_family_moves(log, other_log):
    duel = start(log, "gladiator")
    forks = [log.do(log.fork(duel, 0, follow=True).id, END).id for _ in range(2)]
    text = log.export(duel, "jsonl", with_secrets=True, tree=True)
    # As the last release wrote it, which did not say what a fork holds.
    other_log.import_text(re.sub(r',"holds":\[\[.*?\]\]', "", text))
    assert '"holds"' in text and {each.id for each in other_log.list() if each.private} == set(forks)
    assert "includes private forks" in log.left_out(duel, "jsonl", with_secrets=True, tree=True)


def test_a_copy_of_a_siblings_hands_stays_private_in_a_store_that_lacks_the_sibling(log, other_log):
    sibling, fork = a_siblings_hands(log)
    assert other_log.import_text(log.export(log.do(fork.id, END).id, "jsonl", with_secrets=True)).private
    other_log.import_text(log.export(log.do(sibling, END).id, "jsonl"), extend=True)
    assert not other_log.show(fork.id).private


def test_whether_an_imported_fork_is_private_tells_nothing_of_a_stored_push(log, other_log):
    duel = start(log, dice="table")
    other_log.import_text(log.export(duel, "jsonl"))
    log.do(duel, "Koll: push 1")
    guesses = (other_log.fork(duel, 0, then=f"Koll: push {push}").id for push in range(3))
    assert not any(log.import_text(other_log.export(e, "jsonl", seat="referee")).private for e in guesses)


def test_duels_that_share_a_made_up_seed_stay_open_when_they_move(log, other_log):
    for duel in (start(log, seed="sesame"), start(log, seed="sesame")):
        assert not other_log.import_text(log.export(duel, "jsonl", with_secrets=True)).private


def test_a_copy_stays_private_if_its_parent_came_only_as_far_as_the_fork(log, other_log):
    duel, fork = followed_hands(log)
    rows = rows_of(log, log.do(fork.id, END).id, with_secrets=True)
    assert other_log.import_text(as_jsonl(e for e in rows if e["duel_id"] != duel or not e["step"])).private


@pytest.mark.parametrize("followed_from", [0, 1])
def test_a_fork_that_moves_to_another_store_is_not_taken_for_a_copy_of_its_own_follower(
    log, other_log, followed_from
):
    root = start(log, "gladiator", dice="table")
    log.do(root, "referee: note The gates open.", "referee: end draw")
    played = log.fork(root, 1, then="Maximus: draw As 2s 3s 4s 5s").id
    follower = log.fork(played, followed_from, follow=True).id

    other_log.import_text(log.export(root, "jsonl", with_secrets=True, tree=True))

    assert other_log.show(played, seat="Spartacus") == log.show(played, seat="Spartacus")
    with pytest.raises(Forbidden, match=f"private.*{played}"):
        other_log.export(follower)
