"""do, replay and audit through DuelLog, on SQLite.

    python benchmarks/speed.py [--rounds N] [--duels N] [--dir FOLDER]

Each round runs each task in a new process. A rate is the median of the rounds.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from duellog import DuelLog

PLAYED = 30
# A task of a second or two is at the mercy of other work on the machine, so its best pass counts.
PASSES = 4


def prepare(folder, duels):
    """Whole duels of ready-made fighters, with seeded dice and greedy moves, and then copies of them."""
    scripts, texts = [], []
    with DuelLog(folder / "read.db") as log:
        for number, ruleset in enumerate(islice(cycle(("heroic", "swashbuckler", "gladiator")), PLAYED)):
            names = [each["name"] for each in log.rules(ruleset).ready_made]
            fighters = list(islice(cycle(names), number // 3, number // 3 + 2))
            now = log.new(ruleset, fighters, seed=f"seed {number}")
            while now.outcome is None:
                now = log.bot_move(now.id, next(iter(now.waiting)), seed=now.step)
            scripts.append((ruleset, fighters, [s.line for s in log.replay(now.id) if s.origin == "bot"]))
            texts.append(log.export(now.id))
        for text in islice(cycle(texts), duels - PLAYED):
            log.import_text(text)
    (folder / "scripts.json").write_text(json.dumps(scripts))


def do(folder, by_name):
    """Each move is one durable call, with the dice that follow it. The duels take turns, as on a server."""
    scripts = json.loads((folder / "scripts.json").read_text())
    with tempfile.TemporaryDirectory(dir=folder) as own, DuelLog(f"{own}/do.db") as log:
        calls = []
        for number, (ruleset, fighters, lines) in enumerate(scripts):
            made = log.new(ruleset, fighters, seed=f"seed {number}", name=f"duel {number}")
            calls += [(turn, made.name if by_name else made.id, line) for turn, line in enumerate(lines)]
        calls.sort(key=lambda call: call[0])
        started = time.perf_counter()
        for _, duel, line in calls:
            log.do(duel, line)
        seconds = time.perf_counter() - started
        assert len(log.list(status="over")) == PLAYED
    return len(calls) / seconds


def replay(folder):
    with DuelLog(folder / "read.db") as log:
        duels = [each.id for each in log.list(limit=300)]
        started = time.perf_counter()
        steps = sum(len(log.replay(duel)) for duel in duels)
        return steps / (time.perf_counter() - started)


def audit(folder):
    with DuelLog(folder / "read.db") as log:
        duels = [each.id for each in log.list(limit=150)]
        return audited(log.audit(duel) for duel in duels)


def audit_all(folder):
    with DuelLog(folder / "read.db") as log:
        return audited(log.audit_all())


def audited(reports):
    started, steps = time.perf_counter(), 0
    for report in reports:
        assert (report.ok, report.rules, report.dice) == (True, "ok", "ok"), report
        steps += report.step + 1
    return steps / (time.perf_counter() - started)


TASKS = {
    "do by name, calls/s": lambda folder: do(folder, by_name=True),
    "do by id, calls/s": lambda folder: do(folder, by_name=False),
    "replay, steps/s": replay,
    "audit, steps/s": audit,
    "audit --all, steps/s": audit_all,
}


def run(folder, task):
    """The rate, and the most MB that any one process held."""
    command = [sys.executable, __file__, "--task", task, "--dir", folder]
    # With compiled bytecode, as an installed package has.
    python = {"PYTHONPYCACHEPREFIX": str(folder / "pyc"), "PYTHONDONTWRITEBYTECODE": ""}
    return json.loads(subprocess.check_output(command, env=os.environ | python))


def measure(folder, options):
    run(folder, str(options.duels))
    print("| | median | least to most | MB a process |\n|---|--:|--:|--:|")
    for task in TASKS:
        run(folder, task)  # to warm up
        rates, memory = zip(*(run(folder, task) for _ in range(options.rounds)), strict=True)
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        print(f"| {task} | {median(rates):,.0f} | {spread} | {max(memory):.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--duels", type=int, default=2_000)
    parser.add_argument(
        "--dir", type=Path, help="a folder on the disk to measure; by default, the temporary one"
    )
    parser.add_argument("--task", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.task is None:
        with tempfile.TemporaryDirectory(dir=options.dir) as folder:
            return measure(Path(folder), options)
    task, folder = options.task, options.dir
    passes = 1 if "--all" in task else PASSES
    rate = max(TASKS[task](folder) for _ in range(passes)) if task in TASKS else prepare(folder, int(task))
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return print(json.dumps([rate, peak / (2**20 if sys.platform == "darwin" else 2**10)]))


if __name__ == "__main__":
    main()
