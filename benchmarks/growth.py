"""How the store grows: with the number of duels, with one duel's length, and with a fork's depth.

    python benchmarks/growth.py [--duels N] [--postgres] [--only TABLE] [--dir FOLDER]

Each table sets one size beside ten times that size, in interleaved rounds. Times are medians, on a DuelLog
that has not seen the duel before. `--duels 100000` needs 8 GB of disk, and over 25 minutes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from random import Random
from statistics import median

from store_duels import add_copies, corpus, play_long

from duellog import DuelLog
from duellog.duels.formats.export import FORMATS
from duellog.events import limits
from duellog.store.database import Store

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support import postgres
from support.server import Server

# The peak that the kernel reports to a parent would include the parent's own size at the fork.
PEAK = """
import resource, sys
from duellog.cli import main
try:
    main(["--db", *sys.argv[1:]])
finally:
    own = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
    print(max(int(own), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss), file=sys.stderr)
"""


def timed(action, *arguments, clock=time.perf_counter, **keywords):
    started = clock()
    action(*arguments, **keywords)
    return (clock() - started) * 1000


def cpu_times(log, duel, *names):
    return {f"{name}, CPU ms": timed(getattr(log, name), duel, clock=time.process_time) for name in names}


def table(title, sizes, rows):
    print(f"\n| {title} | {' | '.join(f'{size:,}' for size in sizes)} | last ratio |")
    print(f"|---|{'--:|' * (len(sizes) + 1)}")
    for name, values in rows.items():
        shown = " | ".join(f"{value:,.2f}" if value < 100 else f"{value:,.0f}" for value in values)
        print(f"| {name} | {shown} | {values[-1] / values[-2]:.2f} |", flush=True)


def interleaved(rounds, subjects, measure):
    """`measure` gives named figures for one subject; this gives each one's medians, by subject."""
    taken = [[measure(subject) for subject in subjects] for _ in range(rounds)]
    return {
        name: [median(each[index][name] for each in taken) for index in range(len(subjects))]
        for name in taken[0][0]
    }


def command(where, *arguments):
    """Its CPU seconds, and the peak of its largest process in MB."""
    before, program = os.times(), [sys.executable, "-c", PEAK, where, *arguments]
    ran = subprocess.run(program, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), int(ran.stderr.split()[-1]) * 1024 / 10**6


def audit_all(where):
    return command(where, "audit", "--all")


def first_move(position):
    name, asked = next(iter(position.waiting.items()))
    return f"{name}: {asked['moves'][0]}"


def by_duels(new_store, largest):
    with closing(Store(new_store())) as source:
        duels = corpus(source, 90)
    sizes, stores, random = (largest // 10, largest), [], Random(0)
    for size in sizes:
        with closing(Store(where := new_store())) as store:
            ids = add_copies(store, duels, size, random)
        # Copies of the same duels in each store, from all over it.
        places = [random.randrange(size // len(duels)) * len(duels) + n % len(duels) for n in range(200)]
        stores.append((where, iter([ids[place] for place in places])))

    def measure(store):
        where, ids = store
        duel = next(ids)
        figures = {"open, ms": timed(lambda: DuelLog(where).close())}
        with DuelLog(where) as log:
            # Another duel first, so that no statement is still to be compiled.
            log.do(log.fork(other := next(ids), 0).id, "referee: note warm")
            log.show(other), log.list(), log.list(fighter="Koll"), log.list(status="live")
            figures["show, ms"] = timed(log.show, duel)
            figures["fork, ms"] = timed(log.fork, duel, min(10, log.show(duel).step))
            fork = log.fork(duel, 0)
            figures["do, ms"] = timed(log.do, fork.id, first_move(fork))
            figures["list, first page, ms"] = timed(log.list)
            figures["list by fighter, ms"] = timed(log.list, fighter="Koll")
        return figures

    table("duels in the store", sizes, interleaved(100, stores, measure))
    seconds, peaks = zip(*(audit_all(where) for where, _ in stores), strict=True)
    rows = {"audit --all, CPU s": seconds, "audit --all, peak MB": peaks}
    if os.path.isfile(stores[0][0]):
        rows["file, MB"] = [os.path.getsize(where) / 10**6 for where, _ in stores]
    table("duels in the store", sizes, rows)


def fork_bytes(log, duel, step):
    """Every byte of every row that a fork at this step adds to the log."""
    fork = log.fork(duel, step, dice="table").id
    with log._repository.store.reading() as tx:
        tables = ("steps", "forks", "snapshots")
        rows = [
            tx.connection.exec_driver_sql(f"SELECT * FROM {name} WHERE duel_id = '{fork}'").fetchall()
            for name in tables
        ]
    return sum(len(str(value)) for each in rows for row in each for value in row)


def by_length(new_store):
    # Room is left for the moves that are timed.
    sizes, where = (1_000, 10_000, limits.STEPS - 200), new_store()
    with closing(Store(where)) as store:
        duels = [play_long(store, size) for size in sizes]

    def moves(duel):
        with DuelLog(where) as log:
            line = first_move(log.show(duel))
        with DuelLog(where) as log:
            figures = {"do, in a new process, ms": timed(log.do, duel, line)}
            figures["do again, ms"] = timed(log.do, duel, first_move(log.show(duel)))
            return figures

    def whole(duel):
        with DuelLog(where) as log:
            return cpu_times(log, duel, "replay", "audit")

    rows = interleaved(3, duels, whole)
    peak = audit_all(where)[1]
    rows |= interleaved(15, duels, moves)
    with DuelLog(where) as log:
        rows["a fork near the end, bytes"] = [
            fork_bytes(log, duel, size - 1) for duel, size in zip(duels, sizes, strict=True)
        ]
    table("steps in the duel", sizes, rows)
    print(f"\naudit --all of these three peaks at {peak:.0f} MB.")


def by_depth(new_store):
    sizes, where, roots, tips = (100, limits.FORK_DEPTH), new_store(), [], []
    with DuelLog(where) as log:
        for size in sizes:
            roots.append((position := log.new("heroic", ["Koll", "Fell Beast"])).id)
            for _ in range(size):
                position = log.fork(position.id, position.step, then="referee: note deeper")
            tips.append(position.id)

    def measure(duel):
        with DuelLog(where) as log:
            figures = cpu_times(log, duel, "show", "replay", "audit")
            assert log.audit(duel).ok
        for format in ("jsonl", "duel"):
            with DuelLog(where) as log:
                figures[f"export as {format}, CPU ms"] = timed(
                    log.export, duel, format, clock=time.process_time
                )
        path, token = f"/api/duels/{duel}/tree", tokens[duel]
        figures["tree over HTTP, ms"] = timed(lambda: server.get(path, token, limit=1000).raise_for_status())
        return figures

    with Server(where) as server:
        made = (server.post(f"/api/duels/{root}/links", server.owner, seats=["referee"]) for root in roots)
        tokens = {tip: each.json()["referee"]["token"] for tip, each in zip(tips, made, strict=True)}
        table("forks deep", sizes, interleaved(5, tips, measure))


def by_undos(new_store):
    sizes, where = (500, 5_000, 50_000), new_store()
    with closing(Store(where)) as store:
        duels = [play_long(store, size) for size in sizes]

    def measure(duel):
        with DuelLog(where) as log:
            fork = log.fork(duel, log.show(duel).step, dice="fresh", then=["referee: note x"] * 100).id
            log.do(fork, "referee: end draw")
        with DuelLog(where) as log:
            undos = timed(log.do, fork, *["referee: undo"] * 100, clock=time.process_time)
        return {"100 undos in one do, CPU ms": undos}

    table("steps in a finished duel", sizes, interleaved(3, duels, measure))


def memory(new_store):
    sizes, where = (10_000, limits.STEPS - 200), new_store()
    with closing(Store(where)) as store:
        duels = [play_long(store, size) for size in sizes]
    jobs = [["replay"], ["replay", "--json"], *(["export", "--format", each] for each in FORMATS)]
    rows = {}
    for job in jobs:
        seconds, peaks = zip(*(command(where, *job, duel) for duel in duels), strict=True)
        rows |= {f"{' '.join(job)}, CPU s": seconds, f"{' '.join(job)}, MB": peaks}
    table("steps, on the command line", sizes, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--duels", type=int, default=10_000, help="in the larger store; at least 900")
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--only", choices=["duels", "length", "depth", "undos", "memory"])
    parser.add_argument("--dir", help="a folder on the disk to measure; by default, the temporary one")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.dir) as folder, ExitStack() as stack:
        new_store = map(f"{folder}/{{}}.db".format, count()).__next__
        if options.postgres:
            new_store = stack.enter_context(postgres.Server(durable=True)).fresh_url
        if options.only in (None, "duels"):
            by_duels(new_store, max(options.duels, 900))
        if options.only in (None, "length"):
            by_length(new_store)
        if options.only in (None, "depth"):
            by_depth(new_store)
        if options.only in (None, "undos"):
            by_undos(new_store)
        if options.only in (None, "memory"):
            memory(new_store)


if __name__ == "__main__":
    main()
