"""What record format 2 costs: the same duels in both formats, through DuelLog, on SQLite.

    python benchmarks/record_format.py [--duels N] [--rounds N]

The two stores take turns, and each one's best pass counts.
"""

import argparse
import json
import tempfile
import time
from hashlib import sha256
from itertools import cycle, islice
from pathlib import Path

from duellog import DuelLog

HASHED = "format prev duel_id step input author time origin rules_version salt events"


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def in_format_1(text):
    prev, lines = "0" * 64, []
    for row in map(json.loads, text.splitlines()):
        row.pop("covers", None)
        row |= {"format": 1, "prev": prev}
        texts = row | {"input": compact(row["input"]), "events": compact(row["events"])}
        prev = row["hash"] = sha256("\n".join(str(texts[key]) for key in HASHED.split()).encode()).hexdigest()
        lines.append(compact(row))
    return "\n".join(lines) + "\n"


def played(log, ruleset, number):
    names = [each["name"] for each in log.rules(ruleset).ready_made]
    now = log.new(ruleset, list(islice(cycle(names), number, number + 2)), seed=f"{ruleset} {number}")
    while now.outcome is None:
        now = log.bot_move(now.id, next(iter(now.waiting)), seed=now.step)
    return now.id


def seconds(log, duels):
    started = time.process_time()
    assert all(log.audit(duel).verdict == "passed" for duel in duels)
    return time.process_time() - started


def measure(folder, ruleset, options):
    with DuelLog(folder / f"{ruleset}-1.db") as old, DuelLog(folder / f"{ruleset}-2.db") as new:
        duels = [played(new, ruleset, number) for number in range(options.duels)]
        sizes = []
        for duel in duels:
            text = new.export(duel, "jsonl")
            old.import_text(older := in_format_1(text))
            sizes += zip(*(map(len, each.encode().splitlines()) for each in (older, text)), strict=True)
        passes = [[seconds(log, duels) for log in (old, new)] for _ in range(options.rounds)]
    then, now = map(min, zip(*passes, strict=True))
    whole, most = sum(b for _, b in sizes) / sum(a for a, _ in sizes), max(b / a for a, b in sizes)
    print(f"| {ruleset} | {len(sizes):,} | {whole - 1:+.1%} | {most - 1:+.1%} | {now / then - 1:+.1%} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--duels", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    print("| rule set | records | size | the record that grows most | audit's time |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for ruleset in ("heroic", "swashbuckler", "gladiator"):
            measure(Path(folder), ruleset, options)


if __name__ == "__main__":
    main()
