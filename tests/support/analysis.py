"""Small duels whose true odds can be worked out, and pairs that differ only in a secret."""

from fractions import Fraction
from functools import cache
from runpy import run_path

import msgspec

from duellog import MoveQuestion
from duellog.commands.decide import decide
from duellog.commands.setup import begin
from duellog.duels.notation.duelfile import read_duel_file
from duellog.events.inputs import Move, Roll

from .duels import EXAMPLES, head_of

BRAWL = run_path(str(EXAMPLES / "plugin" / "duellog_brawl.py"))["RULESET"]
HOSTILE = ("<script>&", "=1+1 [red]")


def brawl(*lines, cook="grit = 4", sailor="grit = 4", rules="round_limit = 3"):
    head = f'ruleset = "brawl"\ndice = "table"\n[house_rules]\n{rules}\n'
    sheets = f'[[fighters]]\nname = "Cook"\n{cook}\n[[fighters]]\nname = "Sailor"\n{sailor}\n'
    return (head + sheets + "---\n" + "\n".join(lines)).encode()


def opening(text):
    setup = read_duel_file(text).setup
    return setup.ruleset, begin(setup.ruleset, setup.sheets, setup.rules).state


@cache
def true_chance(state, name):
    """In a brawl between random bots, by putting every move and every die to `decide`."""
    if state.outcome:
        return Fraction(name in state.outcome.winners)
    (asked,) = BRAWL.questions(state)
    if isinstance(asked, MoveQuestion):
        inputs = [Move(asked.fighter, move) for move in asked.moves]
    else:
        inputs = [Roll(asked.fighter, (die,)) for die in range(1, 7)]
    return sum(true_chance(decide(BRAWL, state, each).state, name) for each in inputs) / len(inputs)


def twins(log, ruleset):
    """Two duels in which the first fighter is to move, and only the second's secret differs."""
    if ruleset == "heroic":
        return [log.import_text(f"{head_of('koll')}Fell Beast: push {push}").id for push in (0, 3)]
    lines = "Maximus: draw 6h 2s Ad\nSpartacus: draw {}\nMaximus: roll 6\nSpartacus: roll 1\n"
    return [log.import_text(head_of("maximus") + lines.format(hand)).id for hand in ("6c 6d 5h", "2h 2c 3d")]


def nameless(result):
    return msgspec.json.encode(result).decode().replace(result.duel, "DUEL")
