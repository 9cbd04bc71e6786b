"""Seats' copies of random duels, honest and forged.

    for case in islice(cases(seed=0), 500):
        check(case.text, case.head)

The same seed gives the same texts.
"""

import json
import tomllib
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from unittest.mock import patch

from duellog import DuelLog, Refusal
from duellog.duels.decider import dice
from duellog.duels.repository import draft
from duellog.store import record
from support.duels import PAIRS, as_jsonl, head_of, next_line, rehashed, rows_of
from support.forgeries import flat, forge, line_of

COPIES, FORGERIES = 4, 10  # of each family, and of each copy


@dataclass(frozen=True)
class Case:
    text: str
    #: The true hash of the duel's last record, or sometimes of an earlier one.
    head: str
    #: Whose copy of what it is.
    source: str
    #: What the forger did.
    done: tuple[str, ...]
    #: The honest copy, and the duel's true line with every secret.
    original: str = field(repr=False)
    truth: list = field(repr=False)
    #: Every duel in the honest copy has ended.
    finished: bool
    #: The store where it was played. It is closed when the next family's cases begin.
    log: DuelLog = field(repr=False)

    @property
    def honest(self):
        return not self.done


def rows_in(text):
    return [json.loads(line) for line in text.split("\n") if line]


def cases(seed=0):
    """Without end: an honest copy, then forgeries of it."""
    random, others = Random(seed), []
    for number in count():
        with TemporaryDirectory() as folder, DuelLog(Path(folder, "played.db")) as log:
            with _repeatable(random):
                duels = _Table(log, random).play([*PAIRS][number % len(PAIRS)], Path(folder))
            for honest in [*_copies(log, duels, random, others)]:
                others = [*others[-15:], honest.text]
                yield honest
                for _ in range(FORGERIES):
                    rows = rows_in(honest.text)
                    done = forge(rows, honest.head, rows_in(random.choice(others)), random)
                    if rows and rows != rows_in(honest.text):
                        yield replace(honest, text=as_jsonl(rows), done=done)


def _sheets(ruleset):
    example = {"heroic": "koll", "swashbuckler": "zenda", "gladiator": "maximus"}[ruleset]
    return tomllib.loads(head_of(example).removesuffix("---\n"))["fighters"]


def _repeatable(random):
    ticks, stack = count(), ExitStack()
    clock = SimpleNamespace(now=lambda _: datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=next(ticks)))
    stack.enter_context(patch.object(dice, "new_seed", lambda: random.randbytes(32).hex()))
    stack.enter_context(patch.object(draft, "_random_id", lambda: f"z{random.randbytes(4).hex()}"))
    stack.enter_context(patch.multiple(record, urandom=random.randbytes, datetime=clock))
    return stack


def _copies(log, duels, random, others):
    for _ in range(COPIES):
        duel = random.choice([duels[0], *duels])
        seat = random.choice(["spectator", "referee", None, *log.show(duel).fighters])
        options = {"seat": seat, "with_secrets": seat is None, "tree": random.random() < 0.4}
        try:
            text = log.export(duel, "jsonl", **options)
        except Refusal:  # a private fork
            continue
        truth = line_of(rows_of(log, duel, with_secrets=True))
        head = (truth[-1] if random.random() < 0.7 else random.choice(truth))["hash"]
        if others and random.random() < 0.08:
            text = random.choice(others) + text
        ids = {row["duel_id"] for row in flat(rows_in(text))}
        finished = ids <= {*duels} and all(log.show(each, seat="referee").outcome for each in ids)
        yield Case(text, head, f"{duel} {options}", (), text, truth, finished, log)


class _Table:
    """Plays one family of duels."""

    def __init__(self, log, random):
        self.log, self.random = log, random

    def play(self, ruleset, folder):
        random = self.random
        if random.random() < 0.25:
            with DuelLog(folder / "older.db") as older:
                rows = rows_of(older, _Table(older, random).begin(ruleset), with_secrets=True)
            rows = [{k: v for k, v in row.items() if k != "covers"} | {"format": 1} for row in rows]
            duels = [self.log.import_text(as_jsonl(rehashed(rows))).id]
        else:
            duels = [self.begin(ruleset)]
        for _ in range(random.choice([0, 1, 2, 4])):
            with suppress(Refusal):
                duels.append(self.fork(duels))
                self.go_on(duels[-1], random.randrange(6))
        self.go_on(duels[0], random.randrange(10))
        for duel in duels if random.random() < 0.5 else random.sample(duels, len(duels) // 2):
            with suppress(Refusal):
                self.log.do(duel, f"referee: end {random.choice(['draw', *self.log.show(duel).fighters])}")
        return duels

    def begin(self, ruleset):
        random = self.random
        sheets = _sheets(ruleset)
        if ruleset != "gladiator" and random.random() < 0.3:
            sheets.append(sheets[0] | {"name": "Zoë"})
        mode = random.choice(["seeded", "seeded", "table", "mixed"])
        if mode == "mixed":
            mode, sheets[0]["dice"] = "seeded", "table"
        duel = self.log.new(ruleset, sheets, dice=mode, words=mode == "seeded" and random.random() < 0.3).id
        self.go_on(duel, random.randrange(2, 20))
        return duel

    def fork(self, duels):
        random, log = self.random, self.log
        parent = random.choice(duels)
        last = log.show(parent).step
        # Forks at one step are listed as variations.
        at = random.choice([min(4, last), min(4, last), last, random.randint(0, last)])
        rules = {"round_limit": 50} if random.random() < 0.15 else None
        mode = random.choice([None, "same", "fresh", "table"])
        return log.fork(parent, at, dice=mode, rules=rules, follow=random.random() < 0.15).id

    def go_on(self, duel, inputs):
        for _ in range(inputs):
            position = self.log.show(duel, seat="referee")
            with suppress(Refusal):
                if position.waiting and self.random.random() < 0.7:
                    self.log.do(duel, self.answer(position), seat="referee")
                else:
                    self.interrupt(duel, position)

    def answer(self, position):
        name, asked = next(iter(position.waiting.items()))
        if "word" in asked:
            return f"{name}: word {self.random.choice(['heron', 'æther', 'tallow'])}"
        return next_line(position, self.random)

    def interrupt(self, duel, position):
        random, log = self.random, self.log
        name, step = random.choice([*position.fighters]), random.randint(0, position.step)
        lines = [
            *('referee: note A "torch" gutters \\ é ⚔', "referee: secret The floor is rotten") * 2,
            *("referee: undo", f"referee: undo {step}") * 2,
            random.choice(["referee: commit", "referee: commit", "referee: reveal"]),
            *(f"referee: dice {name} {random.choice(['seeded', 'table'])}", f"referee: bonus {name} 2"),
            *(f"{name}: say Have at you", f"{name}: comment A poor move"),
        ]
        kind = random.random()
        if kind < 0.2:
            before = log.show(duel, at=max(step - 1, 0), seat="referee")
            log.amend(duel, step, self.answer(before) if before.waiting else "referee: note Later")
        elif kind < 0.3:
            said = log.comment(duel, step, "Drafted", private=random.random() < 0.5)
            log.comment(duel, step, "Edited", replaces=said.id)
        else:
            log.do(duel, f"{name}: yield" if kind < 0.32 else random.choice(lines))
