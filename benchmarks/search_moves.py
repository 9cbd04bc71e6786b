"""What the search bot's moves are worth, beside greedy's or those of another checkout's search bot.

    python benchmarks/search_moves.py [RULESET…] [--positions N] [--against FOLDER]

Both choose at the same positions, from greedy bots' mirror matches, with the same seeds. Where they differ,
plain playouts with the same luck follow each move. The gain is in points of the chance to win, with a draw
as half a win, over as many choices as a duel has. That is far sharper than counting wins, but overstates
large gains, which do not quite add up. FOLDER holds the other checkout, under the name duellog.
It exits 1 if search is the weaker, with 95% confidence.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from math import sqrt
from random import Random
from statistics import fmean, stdev

from mirrors import FILES, mirror

from duellog.analysis.bots.search import make_bots
from duellog.analysis.bots.simple import options
from duellog.analysis.simulation.intervals import Z
from duellog.analysis.simulation.trials import Trial
from duellog.commands.questions import MoveQuestion
from duellog.commands.setup import begin
from duellog.duels.notation.duelfile import read_duel_file

PLAYOUTS, SAMPLED = 60, 0.25
GREEDY = {"First": "greedy", "Second": "greedy"}


def positions(name, count):
    """The rule set, some of the states and questions at which First had a choice, and how many a duel has."""
    setup = read_duel_file(mirror(name)).setup
    ruleset, found, duels = setup.ruleset, [], 0
    opening = state = begin(ruleset, setup.sheets, setup.rules).state

    def watch(question, answer, events):
        nonlocal state
        asked = type(question) is MoveQuestion and question.fighter == "First"
        if asked and len(options(ruleset, question.moves)) > 1:
            found.append((state, question))
        for event in events:
            state = ruleset.evolve(state, event)

    while len(found) * SAMPLED < count:
        state, duels = opening, duels + 1
        Trial(opening, False, GREEDY, "positions").play(ruleset, duels, watch=watch)
    return ruleset, Random(0).sample(found, count), len(found) / duels


def choices(name, count, kind):
    """The bot's move at each position, and its CPU seconds a move."""
    ruleset, asked, _ = positions(name, count)
    started, kinds = time.process_time(), GREEDY | {"First": kind}
    moves = [make_bots(ruleset, kinds, {})["First"](*each, Random(seed)) for seed, each in enumerate(asked)]
    return moves, (time.process_time() - started) / count


def choices_in(folder, name, count):
    program = f"import json, search_moves as s; print(json.dumps(s.choices({name!r}, {count}, 'search')))"
    env = os.environ | {"PYTHONPATH": os.path.abspath(folder)}
    return json.loads(subprocess.check_output([sys.executable, "-c", program], env=env, cwd=sys.path[0]))


def worth(ruleset, state, move, seed):
    trial = Trial(state, False, GREEDY, seed)
    outcomes = (trial.play(ruleset, number, ("First", move))[0].outcome for number in range(PLAYOUTS))
    return fmean("First" in each.winners if each and each.winners else 0.5 for each in outcomes)


def measure(name, count, against):
    ours, our_time = choices(name, count, "search")
    theirs, their_time = choices_in(against, name, count) if against else choices(name, count, "greedy")
    ruleset, asked, a_duel = positions(name, count)
    gains = [
        0 if our == their else worth(ruleset, state, our, seed) - worth(ruleset, state, their, seed)
        for seed, ((state, _), our, their) in enumerate(zip(asked, ours, theirs, strict=True))
    ]
    gain, margin = 100 * a_duel * fmean(gains), 100 * a_duel * Z * stdev(gains) / sqrt(count)
    differ = fmean(our != their for our, their in zip(ours, theirs, strict=True))
    times = f"{our_time:.3f} ({their_time:.3f})"
    print(f"| {name} | {gain:+.1f} ±{margin:.1f} | {differ:.0%} | {times} |", flush=True)
    return gain + margin >= 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rulesets", nargs="*", default=list(FILES))
    parser.add_argument("--positions", type=int, default=600)
    parser.add_argument("--against", metavar="FOLDER")
    given = parser.parse_args()
    print("| | gain, 95% | moves that differ | CPU s a move (theirs) |")
    results = [measure(name, given.positions, given.against) for name in given.rulesets]
    sys.exit(not all(results))
