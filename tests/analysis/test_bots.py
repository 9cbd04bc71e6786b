from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from duellog import DuelLog, DuellogError, MalformedInput, MoveQuestion, OutOfTurn, get_ruleset
from duellog.analysis.bots.simple import greedy_bot, random_bot
from duellog.analysis.playout import Luck
from duellog.analysis.simulation.intervals import wilson, z_for
from duellog.analysis.simulation.trials import Trial
from duellog.analysis.sweep.sweep import inputs_of
from duellog.commands.decide import decide
from duellog.commands.questions import DrawQuestion, RollQuestion
from support.analysis import BRAWL, brawl, opening, twins
from support.duels import PAIRS, example, head_of, lines_of, start
from support.refusals import refusal

FILES = ["koll", "zenda", "maximus"]


def is_even(counts, kinds):
    n = counts.total()
    intervals = (wilson(count, n, z_for(0.9999)) for count in counts.values())
    return len(counts) == kinds and all(low < 1 / kinds < high for low, high in intervals)


@pytest.mark.parametrize("bot", ["random", "greedy"])
@pytest.mark.parametrize("file", FILES)
def test_a_playout_is_a_duel_that_decide_accepts_and_ends_the_same(file, bot):
    ruleset, first = opening(example(file))
    trial = Trial(first, False, dict.fromkeys(first.names, bot), 0)
    for number in range(1, 6):
        state, inputs = first, inputs_of(ruleset, trial, number)
        for given in inputs:
            state = decide(ruleset, state, given).state
        assert state.outcome and (state, len(inputs)) == trial.play(ruleset, number)


def test_simulated_dice_and_cards_are_fair():
    luck = Luck(1)
    luck.begin_round(1)
    for count, sides in ((1, 20), (2, 4), (3, 2)):
        rolls = Counter(luck.roll(RollQuestion("A", "", count, sides)) for _ in range(6000))
        assert is_even(rolls, sides**count) and {die for roll in rolls for die in roll} == {
            *range(1, sides + 1)
        }
    assert is_even(Counter(luck.draw(DrawQuestion("A", 2, tuple("abcd"))) for _ in range(6000)), 12)


@pytest.mark.parametrize(
    ("ruleset", "moves"),
    [
        ("swashbuckler", ("attack", "flee", "wait")),
        ("gladiator", ("break", "keep As 2s 3s", "keep As 2s 4s")),
    ],
)
def test_random_is_uniform_over_the_moves_that_do_not_quit(ruleset, moves):
    bot, random = random_bot(get_ruleset(ruleset)), Random(0)
    picks = Counter(bot(None, MoveQuestion("A", moves), random) for _ in range(4000))
    assert is_even(picks, 2) and not {"flee", "break"} & set(picks)


def test_a_policy_is_handed_only_its_own_view():
    ruleset, state = opening(head_of("maximus"))
    hands = set()

    def spy(view, question, random):
        hands.update(card for each in view.fighters if each.name != question.fighter for card in each.hand)
        return ruleset.policy(view, question, random)

    Trial(state, False, dict.fromkeys(state.names, "greedy"), 0).play(replace(ruleset, policy=spy), 1)
    assert len(hands) == 1 and not hands & set(ruleset.deck)


@pytest.mark.parametrize("kind", ["random", "greedy", "search"])
@pytest.mark.parametrize("ruleset", ["heroic", "gladiator"])
def test_a_bots_move_does_not_depend_on_anothers_secret(log, ruleset, kind):
    for seed in range(3):
        moves = set()
        for duel in twins(log, ruleset):
            step = log.show(duel).step
            log.bot_move(duel, PAIRS[ruleset][0], kind, seed=seed)
            moves.add(lines_of(log, duel)[step + 1])
        assert len(moves) == 1


def test_a_plug_ins_illegal_choice_is_named():
    bot = greedy_bot(replace(BRAWL, policy=lambda *_: "bite"))
    _, state = opening(brawl())
    assert "chose 'bite'" in refusal(DuellogError, bot, state, BRAWL.questions(state)[0], Random(0))


def test_search_plays_a_plug_in_that_has_no_policy(log):
    # A jab fells him on 3 or more, and a haymaker only on 5 or more.
    duel = log.import_text(brawl(cook="grit = 1", sailor="grit = 1")).id
    for seed in range(5):
        fork = log.fork(duel, 0).id
        log.bot_move(fork, "Cook", "search", seed=seed)
        assert lines_of(log, fork)[-1] == "Cook: jab"


def test_search_is_stronger_than_the_policy_that_it_starts_from():
    bots = {"Cook": "random", "Sailor": "search"}
    (cell,) = DuelLog.sweep(brawl(rules="round_limit = 20"), bot=bots, n=200).cells
    assert cell.interval["Sailor"][0] > 0.5


@pytest.mark.parametrize("ruleset", PAIRS)
def test_bots_can_finish_a_stored_duel_that_then_passes_its_audit(log, ruleset):
    position = log.show(start(log, ruleset, words=True, house_rules={"round_limit": 3}))
    while not position.outcome:
        position = log.bot_move(position.id, next(iter(position.waiting)))
    assert {step.origin for step in log.replay(position.id)[1:]} == {"bot", "seeded"}
    assert log.audit(position.id).ok
    assert refusal(OutOfTurn, log.bot_move, position.id, PAIRS[ruleset][0]) == "The duel is over."


def test_a_bot_shows_a_spectator_no_cards(log):
    position = log.bot_move(start(log, "gladiator"), "max")
    assert not set(position.fighters["Maximus"]["hand"]) & set(get_ruleset("gladiator").deck)
    assert position.waiting == {"Spartacus": {"moves": []}}


def test_a_bot_moves_only_when_its_fighter_is_to_choose(log):
    duel = log.import_text(brawl("Cook: jab")).id
    assert "Cook must roll 1d6" in refusal(OutOfTurn, log.bot_move, duel, "Cook")
    assert "not waiting for a move from Sailor" in refusal(OutOfTurn, log.bot_move, duel, "Sailor")
    assert "random, greedy or search" in refusal(MalformedInput, log.bot_move, duel, "Cook", "clever")
    assert log.show(duel).step == 1
