"""How even the mirror matches are, and how strong the bots.

    python benchmarks/bots.py [RULESET…] [--duels N] [--seed N] [--workers N]

Each bot plays half of its duels from each seat. It exits 1 if a target is missed.
"""

import argparse
import sys
import time
from random import Random

from mirrors import FILES, mirror

from duellog import DuelLog
from duellog.analysis.bots.search import make_bots
from duellog.analysis.playout import Luck, play_on
from duellog.analysis.simulation.intervals import wilson, z_for
from duellog.commands.setup import begin
from duellog.duels.notation.duelfile import read_duel_file

# The share of its duels that search must win. Elsewhere it must only be no worse than greedy.
SEARCH_TARGETS = {"heroic": 0.55, "gladiator": 0.55}
CHEAP = 10  # How many more duels the quick bots play than search does.


def play(ruleset, first, second, n, seed, workers):
    bots = {"First": first, "Second": second}
    (cell,) = DuelLog.sweep(mirror(ruleset), bot=bots, n=n, seed=seed, workers=workers).cells
    return [round(cell.win[name] * cell.n) for name in bots]


def match(ruleset, bot, rival, n, options):
    """The bot's wins and losses."""
    won, lost = play(ruleset, bot, rival, n // 2, options.seed, options.workers)
    lost_too, won_too = play(ruleset, rival, bot, n - n // 2, options.seed + 1, options.workers)
    return won + won_too, lost + lost_too


def thinking_times(name):
    """Search's CPU seconds for each move of a few duels. The first includes its study of the set-up."""
    setup = read_duel_file(mirror(name)).setup
    ruleset, times = setup.ruleset, []
    for seed in range(3):
        bots = make_bots(ruleset, {"First": "search", "Second": "greedy"}, {})

        def timed(*arguments, search=bots["First"]):
            started = time.process_time()
            move = search(*arguments)
            times.append(time.process_time() - started)
            return move

        opening = begin(ruleset, setup.sheets, setup.rules).state
        play_on(ruleset, opening, bots | {"First": timed}, Luck(seed), Random(seed))
    return times


def row(name, what, result, target, met):
    print(f"{name:13} {what:17} {result:58} {target:22} {'met' if met else 'MISSED'}", flush=True)
    return met


def record(won, lost, n):
    low, high = wilson(won, n)
    return f"won {won / n:.1%} ({low:.1%} to {high:.1%}), lost {lost / n:.1%} of {n:,}"


def measure(name, options):
    times = thinking_times(name)
    result = f"{sum(times) / len(times):.3f} s on average, {max(times):.2f} s at most, of {len(times)}"
    yield row(name, "a search move", result, "under 1 s", max(times) < 1)
    many = options.duels * CHEAP
    for bot in ("random", "greedy"):
        won, lost = play(name, bot, bot, many, options.seed, options.workers)
        low, high = wilson(won, won + lost, z_for(0.999))
        result = f"First won {won / (won + lost):.1%} ({low:.1%} to {high:.1%}) of {won + lost:,} decided"
        yield row(name, f"mirror, {bot}", result, "50% within 99.9%", low <= 0.5 <= high)
    won, lost = match(name, "greedy", "random", many, options)
    yield row(name, "greedy v random", record(won, lost, many), "80%", won / many >= 0.8)
    won, lost = match(name, "search", "greedy", options.duels, options)
    if name in SEARCH_TARGETS:
        target, met = f"{SEARCH_TARGETS[name]:.0%}", won / options.duels >= SEARCH_TARGETS[name]
    else:
        target, met = "not worse, within 95%", wilson(won, won + lost)[1] >= 0.5
    yield row(name, "search v greedy", record(won, lost, options.duels), target, met)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rulesets", nargs="*", default=list(FILES))
    parser.add_argument("--duels", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    results = [met for name in options.rulesets for met in measure(name, options)]
    sys.exit(not all(results))
