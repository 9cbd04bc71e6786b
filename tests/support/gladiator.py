"""Gladiators and openings for tests."""

from random import Random

from duellog.commands.questions import MoveQuestion, RollQuestion
from duellog.commands.turn import Turn
from duellog.events.gladiator import DECK, LOCATIONS, BlowLanded, CardPlayed, CardsCompared
from duellog.rulesets.gladiator import RULESET
from support.table import Table

NAMES = ("Ann", "Bob", "Cy")
NET = {"off_hand": "net"}


def duel(*sheets, rules=None):
    """Ann, Bob and perhaps Cy: sword and shield, unless their sheets say otherwise."""
    named = [{"name": name} | sheet for name, sheet in zip(NAMES, sheets or ({}, {}), strict=False)]
    return Table("gladiator", *named, rules=rules)


def drawn(*sheets):
    """Ann has drawn the ace to 5 of hearts, Bob those of spades and any Cy those of clubs."""
    table = duel(*sheets)
    for name, suit in zip(table.state.names, "hsc", strict=False):
        table.play(f"{name}: draw {' '.join(rank + suit for rank in 'A2345')}")
    return table


def deal(table, *hands):
    """Each standing fighter keeps the cards given, and the lowest that are free to make up three."""
    spare = sorted((card for card in DECK if card not in " ".join(hands)), key=lambda card: card[0])
    for name, hand in zip(table.state.standing(), hands, strict=True):
        cards = hand.split()
        table.play(f"{name}: draw {' '.join(cards + [spare.pop(0) for _ in range(3 - len(cards))])}")
    return table


def dealt(*hands, ann=(), bob=(), cy=(), rules=None):
    """Round 1, with these cards kept and Ann to lead."""
    table = deal(duel(*(dict(sheet) for sheet in (ann, bob, cy)[: len(hands)]), rules=rules), *hands)
    return table.play(*(f"{name}: roll {6 if name == 'Ann' else 1}" for name in table.state.names))


def ruled(table, *values):
    """The referee sets values, each written as `Ann head 5`."""
    return table.play(*(f"referee: set {value}" for value in values))


def exchange(lead, answer, *values, **setup):
    """Ann leads one card and Bob answers with another, after the referee has set these values."""
    return ruled(dealt(lead, answer, **setup), *values).play(f"Ann: play {lead}", f"Bob: play {answer}")


def three_way(lead, blind, bobs, cys, *values, cy_holds=None, **setup):
    """Ann leads at Bob and blind at Cy. Bob answers, and so does Cy unless `cys` is None."""
    table = ruled(dealt(lead, bobs, cys or cy_holds, **setup), *values)
    lines = [f"Ann: play {lead} at Bob", f"Ann: draw {blind}", f"Bob: play {bobs}"]
    return table.play(*lines, *([f"Cy: play {cys}"] if cys else []))


def rollers(table):
    assert all(isinstance(question, RollQuestion) for question in table.waiting)
    return [question.fighter for question in table.waiting]


def played(table, name):
    return [event for event in table.events if isinstance(event, CardPlayed) and event.fighter == name][-1]


def values(table):
    compared = table.last(CardsCompared)
    return compared.lead, compared.answer


def blow(table):
    """Who has just landed a blow and by how much, if anyone has."""
    return next(((each.fighter, each.margin) for each in table.events if isinstance(each, BlowLanded)), None)


def conditions(table, name):
    return RULESET.describe(table.state, name)["conditions"]


def wounds(table, name):
    return {place: count for place in LOCATIONS if (count := getattr(table[name], place))}


def greedy(state, question, random):
    return RULESET.policy(RULESET.view(state, question.fighter), question, random)


def uniform(state, question, random):
    return random.choice([move for move in question.moves if move != "break"])


def play_out(state, bots, seed):
    """The state at the end. `bots` has a player for each fighter's name."""
    random = Random(seed)
    while state.outcome is None:
        turn, question = Turn(RULESET.evolve, state), RULESET.waiting(state)[0]
        if isinstance(question, MoveQuestion):
            RULESET.on_move(turn, question.fighter, bots[question.fighter](state, question, random))
        elif isinstance(question, RollQuestion):
            RULESET.on_roll(turn, question, (random.randint(1, 6),))
        else:
            RULESET.on_draw(turn, question, tuple(random.sample(question.deck, question.count)))
        state = turn.state
    return state
