"""The store against a tuned eventsourcing and against bare sqlite3, on real duels.

    python benchmarks/store.py [--rounds N] [--no-postgres] [--dir FOLDER]

It needs the `bench` extra. Each round runs every side once, in a turning order. A rate is the median of the
rounds, and a ratio the median of the rounds' own ratios.
"""

import argparse
import gc
import platform
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from statistics import median

from store_duels import corpus
from store_sides import CoreOnly, Duellog, Floor, Tuned

from duellog.store.database import Store

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support import postgres

DUELS = 90
LIVE = 6
TASKS = (
    "bulk append, events/s",
    "read and decode, events/s",
    "replay with the real fold, events/s",
    "durable steps/s, a transaction each",
)


def tasks(duels, round):
    """For each row of the table: how much work it is, and what a side does."""
    ids = [f"{round:03}b{number:04}" for number in range(len(duels))]
    events = sum(len(step[3]) for duel in duels for step in duel.steps)
    whole = [(id, duel, 0, len(duel.steps)) for id, duel in zip(ids, duels, strict=True)]
    # Several duels at once, a step of each in turn, as in live play.
    live = [
        [(f"{round:03}d{number:04}", duel, step, step + 1)]
        for step in range(max(len(duel.steps) for duel in duels[:LIVE]))
        for number, duel in enumerate(duels[:LIVE])
        if step < len(duel.steps)
    ]
    pairs = list(zip(ids, duels, strict=True))
    actions = [
        (events, lambda side: side.write(whole)),
        (events, lambda side: [side.read(*pair) for pair in pairs]),
        (events, lambda side: [side.replay(*pair) for pair in pairs]),
        (len(live), lambda side: [side.write(spans) for spans in live]),
    ]
    return dict(zip(TASKS, actions, strict=True)), [*pairs, (live[0][0][0], duels[0])]


def measure(sides, duels, rounds):
    rates = {task: {name: [] for name in sides} for task in TASKS}
    names = list(sides)
    # Round 0 warms up, and is not counted.
    for round in range(rounds + 1):
        work, stored = tasks(duels, round)
        turn = round % len(names)
        for task, (amount, action) in work.items():
            for name in names[turn:] + names[:turn]:
                gc.collect()
                started = time.perf_counter()
                action(sides[name])
                if round:
                    rates[task][name].append(amount / (time.perf_counter() - started))
        for side in sides.values():
            assert all(side.replay(id, duel) == duel.end.game for id, duel in stored)
    return rates


def report(rates):
    print("| | duellog | against tuned | of the floor | against Core alone | on PostgreSQL |")
    print("|---|--:|--:|--:|--:|--:|")
    for task, by_side in rates.items():
        shown = {name: f"{median(each):,.0f}" for name, each in by_side.items()}
        tuned, floor, core = (
            median(ours / theirs for ours, theirs in zip(by_side["duellog"], by_side[name], strict=True))
            for name in ("tuned", "floor", "core")
        )
        ratios = f"{tuned:.2f}x | {floor:.0%} | {core:.2f}x"
        print(f"| {task} | {shown['duellog']} | {ratios} | {shown.get('postgres', 'not run')} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=24)
    parser.add_argument("--no-postgres", action="store_true")
    parser.add_argument("--dir", help="a folder on the disk to measure; by default, the temporary one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.dir) as folder, ExitStack() as stack:
        source = Store(f"{folder}/source.db")
        duels = corpus(source, DUELS)
        source.close()
        gc.freeze()
        sides = {
            "duellog": Duellog(f"{folder}/duellog.db"),
            "core": CoreOnly(f"{folder}/core.db"),
            "tuned": Tuned(f"{folder}/tuned.db"),
            "floor": Floor(f"{folder}/floor.db"),
        }
        if not options.no_postgres and not postgres.missing():
            sides["postgres"] = Duellog(stack.enter_context(postgres.Server(durable=True)).fresh_url())
        for side in sides.values():
            stack.callback(side.close)
        steps = [step for duel in duels for step in duel.steps]
        print(
            f"{DUELS} duels, {len(steps):,} steps, {sum(len(step[3]) for step in steps):,} events; "
            f"{options.rounds} rounds; Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, "
            f"eventsourcing {version('eventsourcing')}\n"
        )
        report(measure(sides, duels, options.rounds))


if __name__ == "__main__":
    main()
