"""A stored duel's line of steps, read within one transaction."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from msgspec import MsgspecError, Struct

from ...commands.ruleset import RuleSet
from ...errors import NotFound, StoreError, expect_type
from ...events.common import Event
from ...store import derived, ledgers, log
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider.registry import get_ruleset
from ..decider.state import Standing, fold, opening, undo_targets
from . import snapshots
from .codec import decode_opened, decode_steps

#: What folding raises when stored events are not what was written.
DAMAGE = (
    MsgspecError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    AssertionError,
    ArithmeticError,
    RecursionError,
)
_REMEMBERED = 1024
_RETREATS = 3


class Recent:
    """Standings that this process has just had, by the hash of their record. Audit never looks here."""

    def __init__(self) -> None:
        self._kept: OrderedDict[str, tuple[RuleSet[Any], Standing[Any]]] = OrderedDict()

    def get(self, hash: str) -> tuple[RuleSet[Any], Standing[Any]] | None:
        return self._kept.get(hash)

    def keep(self, hash: str, ruleset: RuleSet[Any], standing: Standing[Any]) -> None:
        self._kept[hash] = ruleset, standing
        if len(self._kept) > _REMEMBERED:
            with suppress(KeyError):
                self._kept.popitem(last=False)


class Entry(Struct, frozen=True, gc=False):
    """A record with its events, and the standing after it."""

    record: Record
    events: Sequence[Event]
    standing: Standing[Any]


class Line:
    def __init__(self, tx: Transaction, duel: str, recent: Recent | None = None) -> None:
        self.tx = tx
        self.duel = duel
        self.recent = recent or Recent()
        head = log.head(tx, duel)
        if head is None:
            raise NotFound(f"There is no duel {duel}.")
        self.head = head
        #: The most records that one standing has needed folded.
        self.refolded = 0

    @contextmanager
    def _undamaged(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            raise StoreError(
                f"Duel {self.duel} cannot be read ({error}). It is damaged, or needs a newer duellog; "
                "duellog audit will name the step."
            ) from error

    @cached_property
    def _opened(self) -> Any:
        root = self.ancestry[-1].parent if self.ancestry else self.duel
        with self._undamaged():
            return decode_opened(log.read_events(self.tx, str(root), 0, 0)[0][1])

    @cached_property
    def ruleset(self) -> RuleSet[Any]:
        known = self.recent.get(self.head.hash)
        return known[0] if known else get_ruleset(self._opened.ruleset)

    @cached_property
    def ancestry(self) -> list[Record]:
        return log.ancestry(self.tx, self.duel)

    @cached_property
    def name(self) -> str | None:
        return ledgers.label(self.tx, self.duel).name

    @cached_property
    def now(self) -> Standing[Any]:
        return self.at(self.head.step)

    def check_step(self, step: int) -> int:
        if not isinstance(self.head.step, int):
            raise StoreError(f"Duel {self.duel} is damaged. Run duellog audit on it.")
        expect_type(step, int, "a step")
        if not 0 <= step <= self.head.step:
            raise NotFound(f"There is no step {step}.", f"This duel has steps 0 to {self.head.step}.")
        return step

    def records(self, first: int = 0, last: int = log.END) -> list[Record]:
        return log.read(self.tx, self.duel, first, last)

    def decoded(self, records: Sequence[Record]) -> list[list[Event]]:
        with self._undamaged():
            return decode_steps(self.ruleset, [record.events for record in records])

    def record_at(self, step: int) -> Record:
        """The record that play goes on from: a fork's own, where one leaves at this step."""
        if self.check_step(step) == self.head.step:
            return self.head
        with self._undamaged():
            return self.records(step, step)[-1]

    def at(self, step: int) -> Standing[Any]:
        hash = self.record_at(step).hash
        if known := self.recent.get(hash):
            return known[1]
        with self._undamaged():
            standing, rows, steps = self._from_snapshot(step, step)
            self.refolded = max(self.refolded, len(rows))
            standing = self._fold(standing, list(zip([row[0] for row in rows], steps, strict=True)))
        self.recent.keep(hash, self.ruleset, standing)
        return standing

    def _fold(self, standing: Standing[Any], steps: list[tuple[int, list[Event]]]) -> Standing[Any]:
        targets = undo_targets([events for _, events in steps])
        kept = {standing.step: standing}
        start = 0
        for end in [index + 1 for index, (step, _) in enumerate(steps) if step in targets] if targets else ():
            standing = fold(self.ruleset, standing, steps[start:end], kept.__getitem__)
            kept[standing.step], start = standing, end
        return fold(self.ruleset, standing, steps[start:], kept.__getitem__)

    def walk(self, first: int = 0, last: int | None = None) -> Iterator[Entry]:
        """Every record from step `first` to `last`. Finish it before the transaction ends."""
        last = self.head.step if last is None else last
        with self._undamaged():
            standing, rows, steps = self._from_snapshot(first - 1, last)
            targets, kept = undo_targets(steps), {standing.step: standing}
            records = iter(self.records(first, last))
            for (step, _), events in zip(rows, steps, strict=True):
                standing = fold(self.ruleset, standing, [(step, events)], kept.__getitem__)
                if step in targets:
                    kept[step] = standing
                if step >= first:
                    yield Entry(next(records), events, standing)

    def _from_snapshot(
        self, before: int, last: int
    ) -> tuple[Standing[Any], list[tuple[int, str]], list[list[Event]]]:
        """A standing no later than step `before` or than any undo's target, and what follows it."""
        for _ in range(_RETREATS):
            found = self._remembered(before) or self._snapshot(before)
            if found is None:
                break
            standing, rest = found
            rows = [*rest, *self._events(standing.step + 1, last)]
            steps = decode_steps(self.ruleset, [text for _, text in rows])
            before = min(undo_targets(steps), default=standing.step)
            if before >= standing.step:
                return standing, rows, steps
        rows = self._events(0, last)
        steps = decode_steps(self.ruleset, [text for _, text in rows])
        # Step 0 opens the duel again, so this standing is only something to fold onto.
        return opening(self.ruleset, self._opened), rows, steps

    def _events(self, first: int, last: int) -> list[tuple[int, str]]:
        rows = log.read_events(self.tx, self.duel, first, last)
        # A fold that went over a gap would show a position that never was.
        if len({step for step, _ in rows}) != last - first + 1:
            raise LookupError("a step is missing")
        return rows

    def _remembered(self, step: int) -> tuple[Standing[Any], list[tuple[int, str]]] | None:
        """A follower asks for the steps after one that this process has just written."""
        known = self.recent.get(self.record_at(step).hash) if step >= 0 else None
        return (known[1], []) if known else None

    def _snapshot(self, step: int) -> tuple[Standing[Any], list[tuple[int, str]]] | None:
        """The latest sound one, with the fork records that follow it at its own step."""
        if step < snapshots.EVERY:
            return None
        code, owner, forks = snapshots.code_version(self.ruleset), self.duel, iter(self.ancestry)
        while (snapshot := derived.latest_snapshot(self.tx, owner, step, code)) is None:
            fork = next(forks, None)
            if fork is None:
                return None
            owner, step = str(fork.parent), min(step, fork.step)
        standing = snapshots.restore(self.ruleset, snapshot)
        there = self.records(snapshot.step, snapshot.step) if standing else []
        for index, record in enumerate(there):
            if standing and record.hash == snapshot.hash:
                return standing, [(each.step, each.events) for each in there[index + 1 :]]
        return None
