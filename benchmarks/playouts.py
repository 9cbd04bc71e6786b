"""Random playouts: their speed beside OpenSpiel's, on two cores, and their memory.

    pip install -e ".[bench]"
    python benchmarks/playouts.py [speed] [cores] [memory] [--rounds N]

A step is one move, roll or draw; for OpenSpiel, one action, a player's or chance's. It exits 1 if a target
is missed. It needs a Unix, for the memory figures.
"""

import argparse
import random
import subprocess
import sys
import time
from functools import partial
from itertools import count
from statistics import median

import open_spiel.python.games  # noqa: F401  (importing it registers the games that are written in Python)
import pyspiel
from mirrors import EXAMPLES, FILES, mirror

from duellog import DuelLog
from duellog.analysis.simulation.trials import Trial
from duellog.commands.setup import begin
from duellog.duels.notation.duelfile import read_duel_file

SECONDS = 1.0
BASELINES = ("python_block_dominoes", "backgammon")
# A process's peak memory counts its parent's at the fork, so the sweep is started from a small one.
PEAK = """
import resource, subprocess, sys
sweep = [sys.executable, "-c", "from duellog.cli import main; main()", "sweep", *sys.argv[1:]]
subprocess.run(sweep, check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def duel_player(name):
    setup = read_duel_file(mirror(name)).setup
    state, numbers = begin(setup.ruleset, setup.sheets, setup.rules).state, count(1)
    trial = Trial(state, False, dict.fromkeys(state.names, "random"), 0)
    return lambda: trial.play(setup.ruleset, next(numbers))[1]


def play_game(game):
    state, steps = game.new_initial_state(), 0
    while not state.is_terminal():
        if state.is_chance_node():
            actions, weights = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(random.choices(actions, weights)[0])
        else:
            state.apply_action(random.choice(state.legal_actions()))
        steps += 1
    return steps


def rate(play):
    started, steps = time.process_time(), 0
    while (spent := time.process_time() - started) < SECONDS:
        steps += play()
    return steps / spent


def one_core(rounds):
    players = {name: partial(play_game, pyspiel.load_game(name)) for name in BASELINES}
    players |= {name: duel_player(name) for name in FILES}
    rates = [{name: rate(play) for name, play in players.items()} for _ in range(rounds)]
    print(f"{'one core':22} {'steps a second':>14} {'× dominoes':>11} {'× backgammon':>13}")
    for name in players:
        dominoes, backgammon = (median(each[name] / each[other] for each in rates) for other in BASELINES)
        print(f"{name:22} {median(each[name] for each in rates):14,.0f} {dominoes:11.2f} {backgammon:13.2f}")
        yield name in BASELINES or dominoes >= 1


def sweep_seconds(name, workers):
    started = time.perf_counter()
    DuelLog.sweep(mirror(name), bot="random", n=15_000, workers=workers)
    return time.perf_counter() - started


def two_cores(rounds):
    print(f"\n{'15,000 duels':22} {'1 worker':>14} {'2 workers':>11} {'speed-up':>13}")
    for name in FILES:
        times = [(sweep_seconds(name, 1), sweep_seconds(name, 2)) for _ in range(rounds)]
        one, two = map(median, zip(*times, strict=True))
        gain = median(a / b for a, b in times)
        print(f"{name:22} {one:12.2f} s {two:9.2f} s {gain:13.2f}", flush=True)
        yield gain >= 1.7


def peak_megabytes(name, n):
    sweep = [EXAMPLES / FILES[name], "-n", str(n), "--bot", "random", "--workers", "2"]
    return float(subprocess.run([sys.executable, "-c", PEAK, *sweep], capture_output=True, check=True).stdout)


def memory():
    print(f"\n{'the largest process':22} {'3,000 duels':>14} {'30,000':>11}")
    for name in FILES:
        few, many = peak_megabytes(name, 3_000), peak_megabytes(name, 30_000)
        print(f"{name:22} {few:11.1f} MB {many:8.1f} MB", flush=True)
        yield many < 1.1 * few


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["speed", "cores", "memory"])
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    parts = {"speed": one_core(options.rounds), "cores": two_cores(options.rounds), "memory": memory()}
    missed = [part for part in options.parts if not all(list(parts[part]))]
    sys.exit(f"Missed: {', '.join(missed)}." if missed else 0)
