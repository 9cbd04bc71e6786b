"""Swashbuckler fighters and openings for tests."""

from itertools import product

from duellog.commands.questions import RollQuestion
from duellog.events.common import DiceRolled
from duellog.rulesets.swashbuckler import RULESET
from support.table import Table

RUDOLF, RUPERT = RULESET.ready_made[:2]


def fighter(name, **keys):
    """777777 with Melee 0, so 3 AP and no modifier on any roll, unless `keys` say otherwise."""
    return {"name": name, "melee": 0, "weapon": "blade"} | keys


def duel(*fighters, rules=None):
    return Table("swashbuckler", *fighters, rules=rules)


def opened(*fighters, rules=None):
    """Past the initiative, which adds nothing. Of those level on AP, the earlier sheet goes first."""
    table = duel(*fighters, rules=rules)
    table.play(*(f"{name}: roll 1 1" for name in table.state.names))
    return break_ties(table)


def break_ties(table):
    while isinstance(first := table.waiting[0], RollQuestion):
        table.play(*(f"{each.fighter}: roll {6 if each == first else 1}" for each in table.waiting))
    return table


def ann_and_bob(ann=(), bob=(), rules=None):
    return opened(fighter("Ann", **dict(ann)), fighter("Bob", **dict(bob)), rules=rules)


def attacked(ann=(), rules=None, **bob):
    """Ann has made a good attack on Bob. She has 6 AP to spend, so that she goes first."""
    return ann_and_bob({"int": 20} | dict(ann), bob, rules).play("Ann: attack @ 4 4")


def asked(table):
    question = table.waiting_for
    return question.fighter, getattr(question, "purpose", None) or question.moves


def successes(table):
    """On how many of the 36 rolls the awaited check succeeds."""
    state, count = table.state, 0
    for first, second in product(range(1, 7), repeat=2):
        count += table.play(f"roll {first} {second}").last(DiceRolled).success
        table.state = state
    return count
