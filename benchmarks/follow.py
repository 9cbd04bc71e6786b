"""The store's order: catching up, waiting, what numbering costs a move, and the upgrade of an older store.

    python benchmarks/follow.py [TASK ...] [--only sqlite|postgresql] [--duels N] [--rounds N] [--dir FOLDER]

It needs the `bench` extra. The tasks are catch-up, wait, do and large. The last fills a store with --duels
copies of real duels, which takes some gigabytes and several minutes for 100,000.
"""

import argparse
import gc
import multiprocessing
import resource
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from itertools import count, cycle, islice
from pathlib import Path
from random import Random
from statistics import median
from unittest import mock

from store_duels import add_copies, corpus
from store_sides import Duellog, Duels, Tuned

from duellog import DuelLog
from duellog.duels.notation.lines import write_line
from duellog.duels.repository import step_facts
from duellog.store.database import Store

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from support import postgres
from support.stores import KINDS, Database

SPAWN = multiprocessing.get_context("spawn")


def timed(action):
    gc.collect()
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def spread(values, form):
    return f"{median(values):{form}} ({min(values):{form}} to {max(values):{form}})"


class TunedOnPostgres(Tuned):
    def __init__(self, database):
        schema = database.where.rpartition("%3D")[2]
        env = {"PERSISTENCE_MODULE": "eventsourcing.postgres", "ORIGINATOR_ID_TYPE": "text"}
        where = {"DBNAME": "postgres", "HOST": str(database.server.folder), "PORT": "5432", "SCHEMA": schema}
        where |= {"USER": "postgres", "PASSWORD": "unused"}
        self.app, self.versions = Duels(env=env | {f"POSTGRES_{k}": v for k, v in where.items()}), {}


def notifications(app):
    """In pages far longer than its usual ten, each event decoded by the tuned mapper."""
    app.notification_log.section_size = 1_000
    start, events, decode = 1, 0, app.mapper.to_domain_event
    while page := app.notification_log.select(start, 1_000):
        events += len([decode(each) for each in page])
        start = page[-1].id + 1
    return events


def catch_up(new, duels, options):
    """Both sides hold the same events in the same order: whole duels, or two steps of each in turn."""
    copies = [(f"{number:08}", duel) for number, duel in enumerate(duels * 4)]
    longest = max(len(duel.steps) for duel in duels)
    for name, size in (("whole duels", longest), ("interleaved", 2)):
        spans = [
            (id, duel, first, min(first + size, len(duel.steps)))
            for first in range(0, longest, size)
            for id, duel in copies
            if first < len(duel.steps)
        ]
        ours, theirs = new(), new()
        tuned = TunedOnPostgres(theirs) if theirs.server else Tuned(theirs.where)
        with closing(Duellog(ours.where)) as side, closing(tuned), ours.open() as log:
            side.write(spans)
            tuned.write(spans)
            events = notifications(tuned.app)
            assert sum(len(record.events) for record in log.follow()) == events
            sides = (lambda: sum(len(r.events) for r in log.follow()), lambda: notifications(tuned.app))  # noqa: B023
            rounds = [[timed(each) for each in sides] for _ in range(options.rounds)]
        rate, ratios = events / median(a for a, _ in rounds), [b / a for a, b in rounds]
        yield f"catching up, {name}: {rate:,.0f} events/s, {spread(ratios, '.2f')} times eventsourcing"


def _write_notes(where, duel, notes):
    random = Random(0)
    with DuelLog(where) as log:
        for _ in range(notes):
            time.sleep(random.uniform(0.02, 0.15))
            log.do(duel, f"referee: note {time.time()}")


def wait(new, duels, options):
    """From just before another process sends a step until a waiting follower has it."""
    with (database := new()).open() as log:
        duel = log.new("heroic", ["Koll", "Ogre"]).id
        (writer := SPAWN.Process(target=_write_notes, args=(database.where, duel, 100))).start()
        records = islice(log.follow(1, wait=True), 100)
        delays = [1000 * (time.time() - float(record.input["text"])) for record in records]
        writer.join()
    yield f"a waiting follower sees a step after {spread(delays, '.0f')} ms"


def _script(duel):
    opened = duel.steps[0][3][0]
    lines = [write_line(given) for given, _, origin, _ in duel.steps if origin == "bot"]
    return opened.ruleset, list(opened.sheets), duel.seed, lines


def do(new, duels, options):
    """Each move goes to three stores in turn: as it is, without the view's facts, and without numbers too."""
    scripts, ratios = [_script(duel) for duel in duels[:30]], []
    without_facts = mock.patch.object(step_facts, "prepare", lambda *_: step_facts.Change())
    for _ in range(options.rounds):
        with ExitStack() as stack:
            databases = [new() for _ in range(3)]
            logs, seconds = [stack.enter_context(each.open()) for each in databases], [0.0] * 3
            logs[2]._repository.store.backend.number = lambda *_: None
            calls = []
            for number, (ruleset, fighters, seed, lines) in enumerate(scripts):
                for log in logs:
                    log.new(ruleset, fighters, seed=seed, name=f"duel {number}")
                calls += [(turn, f"duel {number}", line) for turn, line in enumerate(lines)]
            for (_, duel, line), first in zip(sorted(calls), cycle(range(3))):
                for side in (first, (first + 1) % 3, (first + 2) % 3):
                    with without_facts if side else ExitStack():
                        started = time.perf_counter()
                        logs[side].do(duel, line)
                        seconds[side] += time.perf_counter() - started
            assert all(len(log.list(status="over")) == len(scripts) for log in logs)
        ratios.append((seconds[1] / seconds[2] - 1, seconds[0] / seconds[2] - 1, len(calls) / seconds[0]))
    numbers, both, rates = zip(*ratios, strict=True)
    yield f"do: {median(rates):,.0f} a second; numbering adds {spread(numbers, '.1%')}"
    yield f"do: numbering and the facts of event_rows add {spread(both, '.1%')}"


def _nothing_new(log, last):
    started = time.perf_counter()
    assert not list(log.follow(last))
    return 1e6 * (time.perf_counter() - started)


def _filled(database, duels, size):
    """With the tables of schema 1, and copies of the ten shortest duels. It returns how many steps it has."""
    with closing(Store(database.where)) as store:
        add_copies(store, sorted(duels, key=lambda duel: len(duel.steps))[:10], size, Random(size))
    database.downgrade()
    return database.sql("SELECT count(*) FROM steps")[0][0]


def _open(where, results):
    told, started = [time.perf_counter()], time.perf_counter()
    DuelLog(where, progress=lambda *_: told.append(time.perf_counter())).close()
    silence = max(b - a for a, b in zip(told, [*told[1:], time.perf_counter()], strict=True))
    # Linux carries ru_maxrss over from the parent.
    status = Path("/proc/self/status")
    peak = status.read_text().partition("VmHWM:")[2].split()[0] if status.exists() else None
    megabytes = int(peak) / 1024 if peak else resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    results.put((time.perf_counter() - started, megabytes, silence))


def _upgrade(database):
    """In a process of its own, which tells its seconds, its peak megabytes and its longest silence."""
    (opener := SPAWN.Process(target=_open, args=(database.where, results := SPAWN.Queue()))).start()
    opener.join()
    return results.get(timeout=1)


def large(new, duels, options):
    """Two large stores of schema 1 are upgraded, and then asked in turn for anything new."""
    stores = {}
    for size in (options.duels // 10, options.duels):
        last = _filled(database := new(), duels, size)
        seconds, peak, silence = _upgrade(database)
        assert database.sql("SELECT max(sequence) FROM duellog_sequence") == [(last,)]
        assert database.sql("SELECT count(*) FROM step_facts") == [(last,)]
        stores[size] = database, last
        progress = f"no progress for at most {silence:.1f} s"
        yield f"upgrading {size:,} duels, {last:,} steps: {seconds:.0f} s, {peak:.0f} MB, {progress}"
    with ExitStack() as stack:
        logs = [(stack.enter_context(database.open()), last) for database, last in stores.values()]
        times = zip(*([_nothing_new(*each) for each in logs] for _ in range(2_000)), strict=True)
    for size, each in zip(stores, times, strict=True):
        yield f"nothing new at {size:,} duels: {median(each):.0f} µs"


TASKS = {"catch-up": catch_up, "wait": wait, "do": do, "large": large}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", nargs="*", metavar="TASK")
    parser.add_argument("--only", choices=KINDS)
    parser.add_argument("--duels", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--dir", help="a folder on the disk to measure; by default, the temporary one")
    options, names = parser.parse_args(), count()
    with tempfile.TemporaryDirectory(dir=options.dir) as folder, ExitStack() as stack:
        with closing(Store(f"{folder}/source.db")) as source:
            duels = corpus(source, 90)
        gc.freeze()
        for kind in [options.only] if options.only else KINDS:
            server = stack.enter_context(postgres.Server(durable=True)) if kind == "postgresql" else None

            def new(kind=kind, server=server):
                return Database(kind, Path(folder), f"store{next(names)}", server)

            for task in options.tasks or TASKS:
                for line in TASKS[task](new, duels, options):
                    print(f"{kind}: {line}", flush=True)


if __name__ == "__main__":
    main()
