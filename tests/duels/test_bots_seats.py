"""A bot with a seat moves by itself, on what that seat knows."""

from dataclasses import replace

import pytest

from duellog import Conflict, IllegalMove, MalformedInput, OutOfTurn, get_ruleset
from duellog.analysis import seated_bots
from duellog.duels.decider.registry import registered
from duellog.duels.handlers.messages import Inputs
from support.cli import ok
from support.duels import PAIRS
from support.refusals import refusal
from support.stores import repository_of


def start(log, **more):
    return log.new("heroic", ["Koll", "Ogre"], **{"seed": "seats", "bots": {"Ogre": "greedy"}} | more)


def lines(log, duel):
    return [(step.line, step.origin) for step in log.replay(duel, first=1)]


@pytest.mark.parametrize("ruleset", PAIRS)
def test_somebody_alone_is_only_ever_asked_for_their_own_moves(log, ruleset):
    person, bot = PAIRS[ruleset]
    now = log.new(ruleset, [person, bot], bots={bot: "greedy"})
    while now.outcome is None:
        assert list(now.waiting) == [person]
        now = log.bot_move(now.id, person, seed=now.step)
    assert now.bots == {bot: "greedy"} and log.audit(now.id).ok


def test_two_bots_play_to_the_end_and_give_their_own_words(log):
    made = ok(
        "new", "heroic", "Koll", "Ogre", "--bot", "koll=Random", "--bot", "O=greedy", "--words", "--json"
    )
    assert made.json["outcome"] and log.audit(made.json["id"]).ok


def test_the_referee_seats_a_bot_and_no_undo_takes_that_back(log):
    duel = start(log, bots={}).id
    assert list(log.do(duel, "referee: bot Ogre search").waiting) == ["Koll"]
    log.do(duel, "referee: bot Ogre none")
    now = log.do(duel, "referee: undo 0")
    assert (now.bots, list(now.waiting)) == ({}, ["Koll", "Ogre"])
    assert "random, greedy, search or none" in refusal(
        MalformedInput, log.do, duel, "referee: bot Ogre clever"
    )


def test_a_plain_undo_returns_to_the_persons_turn_and_one_into_the_bots_lets_it_move_again(log):
    before = start(log)
    log.do(before.id, "Koll: push 0")
    undone = log.do(before.id, "referee: undo", seat="referee")
    assert (undone.waiting, undone.scene) == (before.waiting, before.scene)
    again = log.do(before.id, "referee: undo 0")
    assert (again.step, list(again.waiting)) == (undone.step + 2, ["Koll"])


def test_at_table_dice_people_roll_for_the_bot(log):
    duel = log.do(start(log, dice="table").id, "Koll: push 0")
    assert {name: asked["for"] for name, asked in duel.waiting.items()}.keys() == {"Koll", "Ogre"}
    log.do(duel.id, "Koll: roll 1", "Ogre: roll 6")
    assert lines(log, duel.id)[-1][1] == "bot"


@pytest.mark.parametrize("kind", ["random", "greedy", "search"])
def test_a_bot_chooses_the_same_whatever_its_opponent_has_chosen_in_secret(log, kind):
    duels = [start(log, bots={}).id for _ in range(4)]
    for push, duel in enumerate(duels):
        log.do(duel, f"Koll: push {push}", f"referee: bot Ogre {kind}")
    assert len({lines(log, duel)[2] for duel in duels}) == 1


def test_no_bot_moves_between_a_requests_lines_so_a_refusal_tells_nothing(log):
    duel = start(log, bots={}, dice="table").id
    log.do(duel, "Koll: push 0", "Ogre: push 0", "Koll: roll 6", "Ogre: roll 1", "referee: bot Ogre greedy")
    told = refusal(OutOfTurn, log.do, duel, "Koll: pass", "Koll: block", by="Koll")
    assert "not waiting for a move from Koll" in told and log.show(duel).step == 5


def test_a_retry_gets_the_answer_that_the_bots_moves_led_to(log):
    duel = start(log).id
    first = log.do(duel, "Koll: push 0", key="k")
    log.do(duel, "referee: note later")
    assert log.do(duel, "Koll: push 0", key="k") == first


def test_a_move_lands_once_and_a_bot_that_was_left_waiting_moves_at_the_next_do(log):
    repository, duel = repository_of(log), start(log, bots={}).id
    log.send(Inputs(lines=["Koll: push 0", "referee: bot Ogre greedy"]), duel)
    one, other = (seated_bots.seated_command(repository, duel) for _ in range(2))
    log.send(one[1], duel, one[0])
    with pytest.raises(Conflict):
        log.send(other[1], duel, other[0])
    log.send(Inputs(lines=["referee: undo 2"]), duel)
    with pytest.raises((IllegalMove, OutOfTurn)):
        log.do(duel, "Koll: push 1")
    assert list(log.show(duel).waiting) == ["Koll"]


@pytest.mark.parametrize(
    ("policy", "cause"), [(lambda *_: "push 99", "chose 'push 99'"), (lambda *_: {}["push 99"], "KeyError")]
)
def test_a_bot_that_fails_is_a_notice_since_the_persons_lines_are_stored(log, policy, cause):
    with registered(replace(get_ruleset("heroic"), name="faulty", policy=policy)):
        made = log.new("faulty", ["Koll", "Ogre"], bots={"Ogre": "greedy"})
        moved = log.do(made.id, "Koll: push 0", seat="Koll")
    assert cause in made.notice
    assert (moved.step, moved.notice) == (1, "A bot cannot go on. Only the referee is told why.")


def test_seats_go_with_a_rematch_a_fork_and_an_export_but_not_a_sweep(log, other_log):
    duel = log.do(start(log).id, "referee: bot Ogre random").id
    copy = other_log.import_text(log.export(duel, seat="referee"))
    assert log.new(rematch=duel).bots == copy.bots == {"Ogre": "random"}
    assert log.new(rematch=duel, bots={"Ogre": "none"}).bots == log.store_simulated(duel).bots == {}
    assert list(log.fork(duel, 0).waiting) == ["Koll"]


def test_play_sits_in_the_persons_seat_and_shows_no_card_of_the_bots(log):
    made = log.new("gladiator", ["Maximus", "Spartacus"], bots={"Spartacus": "greedy"})
    duel = log.show(made.id, seat="referee")
    shown = ok("play", duel.id, stdin="quit\n").out
    own, bots = ([pretty(card) for card in duel.fighters[name]["hand"]] for name in duel.fighters)
    assert own and bots and all(card in shown for card in own) and not any(card in shown for card in bots)


def pretty(card):
    return card[:-1] + dict(zip("shdc", "♠♥♦♣", strict=True))[card[-1]]
