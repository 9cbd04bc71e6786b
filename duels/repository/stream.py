"""A stored duel's stream of steps, through its ancestors, read within one transaction."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from msgspec import DecodeError

from ...commands.ruleset import RuleSet
from ...errors import MalformedInput, NotFound, RuleSetError, StoreError, expect_type, from_plug_in, located
from ...events.common import Event
from ...store import derived, ledgers, log
from ...store.chain import check_chain
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider.evolve import UNOPENED, History, undo_targets
from ..decider.registry import get_ruleset
from ..decider.state import DuelState
from . import snapshots
from .cache import StateCache
from .codec import UNDECODABLE, decode_opened, decode_steps, upcast

_RETREATS = 3


class Undecodable(StoreError):
    """The hashes hold, but the installed rules cannot decode what they cover."""


#: The steps are sound, but their rule set is missing, faulty or of another version.
UNPLAYABLE = (NotFound, RuleSetError, Undecodable)


class Stream:
    def __init__(
        self, tx: Transaction, duel: str, cache: StateCache | None = None, loaded: log.Loaded | None = None
    ) -> None:
        self.tx = tx
        self.duel = duel
        self.cache = cache or StateCache()
        if (loaded := loaded or log.load(tx, duel)) is None:
            raise NotFound(f"There is no duel {duel}.")
        self.loaded, self.head, self.label = loaded, loaded.head, loaded.label
        #: The most records that one state has needed folded.
        self.refolded = 0
        self._tails: dict[int, tuple[list[Record], list[list[Event]]]] = {}

    def relative(self, duel: str) -> "Stream":
        return Stream(self.tx, duel, self.cache)

    @cached_property
    def ancestry(self) -> list[Record]:
        return log.ancestry(self.tx, self.duel) if self.loaded.is_fork else []

    @cached_property
    def root(self) -> str:
        return str(self.ancestry[-1].parent) if self.ancestry else self.duel

    @cached_property
    def ruleset(self) -> RuleSet[Any]:
        if known := self.cache.get(self.head.hash):
            return known[0]
        with self.decoding():
            opened = decode_opened(log.read_events(self.tx, self.root, 0, 0)[0][1])
        return get_ruleset(opened.ruleset)

    @cached_property
    def now(self) -> DuelState:
        return self.at(self.head.step)

    def seed(self, commitment: str) -> str | None:
        return self.loaded.seed if commitment == self.loaded.commitment else ledgers.seed(self.tx, commitment)

    def seed_revealed(self, commitment: str) -> bool:
        """In any duel: a relative's reveal gives away these dice too, though this log cannot show it."""
        same = commitment == self.loaded.commitment
        return self.loaded.revealed if same else derived.uses_seed(self.tx, commitment, revealed=1)

    def check_step(self, step: int) -> int:
        if not isinstance(self.head.step, int):
            raise StoreError(f"Duel {self.duel} is damaged. Run duellog audit on it.")
        expect_type(step, int, "a step")
        if not 0 <= step <= self.head.step:
            raise NotFound(f"There is no step {step}.", f"This duel has steps 0 to {self.head.step}.")
        return step

    def check_range(self, first: int, last: int | None) -> tuple[int, int]:
        last = self.head.step if last is None else self.check_step(last)
        if self.check_step(first) > last:
            raise MalformedInput(f"Step {first} comes after step {last}.")
        return first, last

    def records(self, first: int = 0, last: int = log.END) -> list[Record]:
        last = min(last, self.check_step(self.head.step))
        records = log.read(self.tx, self.duel, first, last)
        self._check_whole({record.step for record in records}, first, last)
        return records

    def record_at(self, step: int) -> Record:
        """The record that play goes on from: a fork's own, where one leaves at this step."""
        if self.check_step(step) == self.head.step:
            return self.head
        return self.records(step, step)[-1]

    def tail(self, first: int = 0) -> tuple[list[Record], list[list[Event]]]:
        """The records from step `first` on, and each one's events. They are read and decoded once."""
        if first not in self._tails:
            records = self.records(first)
            self._tails[first] = records, self.decode(records)
        return self._tails[first]

    def at(self, step: int | None) -> DuelState:
        """The state after this step; with None, now."""
        if step is None:
            return self.now
        hash = self.record_at(step).hash
        if known := self.cache.get(hash):
            return known[1]
        state = self._history(step).now
        self.cache.keep(hash, self.ruleset, state)
        return state

    def walk(self, first: int = 0, last: int = log.END) -> Iterator[tuple[Record, DuelState, DuelState]]:
        """Every record from step `first` to `last`, with the state before and after it."""
        records, steps = self.tail(first)
        history = self._history(first - 1, undo_targets(steps))
        for record, events in zip(records, steps, strict=True):
            if record.step > last:
                return
            yield record, history.now, self._evolve(history, record.step, events)
        self.cache.keep(self.head.hash, self.ruleset, history.now)

    def _history(self, last: int, returns: Collection[int] = ()) -> History:
        """Folded as far as step `last`, from a state that is no later than any undo's target."""
        before = min([last, *returns])
        for retreat in range(_RETREATS + 1):
            start, steps = self._start(before if retreat < _RETREATS else -1)
            steps += self._steps(start.step + 1, last) if start.step < last else []
            targets = undo_targets(events for _, events in steps)
            if (before := min(targets, default=start.step)) >= start.step:
                break
        self.refolded = max(self.refolded, len(steps))
        history = History(self.ruleset, start, targets.union(returns))
        for step, events in steps:
            self._evolve(history, step, events)
        return history

    def _start(self, step: int) -> tuple[DuelState, list[tuple[int, list[Event]]]]:
        """The latest state at hand up to this step, with the fork records that follow it at its own step."""
        # A follower asks for the steps after one that this process has just written.
        if step >= 0 and (known := self.cache.get(self.record_at(step).hash)):
            return known[1], []
        snapshot = self._latest_snapshot(step) if step >= snapshots.EVERY else None
        if snapshot and (state := snapshots.restore(self.ruleset, snapshot)):
            there = self.records(snapshot.step, snapshot.step)
            for index, record in enumerate(there):
                if record.hash == snapshot.hash:
                    return state, [(record.step, events) for events in self.decode(there[index + 1 :])]
        return UNOPENED, []

    def _latest_snapshot(self, step: int) -> derived.Snapshot | None:
        code, owner, forks = snapshots.code_version(self.ruleset), self.duel, iter(self.ancestry)
        while (snapshot := derived.latest_snapshot(self.tx, owner, step, code)) is None:
            if (fork := next(forks, None)) is None:
                return None
            owner, step = str(fork.parent), min(step, fork.step)
        return snapshot

    def _steps(self, first: int, last: int) -> list[tuple[int, list[Event]]]:
        """A fold needs only each step's number and events, unless they may have to be upcast."""
        if self.ruleset.upcast:
            records = self.records(first, last)
            return list(zip([record.step for record in records], self.decode(records), strict=True))
        rows = log.read_events(self.tx, self.duel, first, last)
        self._check_whole({step for step, _ in rows}, first, last)
        with self.decoding():
            steps = decode_steps(self.ruleset, [text for _, text in rows])
        return list(zip([step for step, _ in rows], steps, strict=True))

    def decode(self, records: Sequence[Record]) -> list[list[Event]]:
        with self.decoding():
            return decode_steps(self.ruleset, [upcast(self.ruleset, each) for each in records])

    # Who is to blame: the store only where a hash or a decoding fails.

    def check_chain(self) -> None:
        if problem := check_chain(log.read(self.tx, self.duel), may_be_sealed=False).problem:
            raise StoreError(f"Duel {problem.duel} is damaged at step {problem.step}. {problem.message}")

    @contextmanager
    def blaming_damage(self) -> Iterator[None]:
        """Damage can trip any code up. Where there is none, a bug keeps its traceback."""
        try:
            yield
        except (ValueError, TypeError, LookupError, AttributeError, AssertionError, ArithmeticError) as error:
            self.check_chain()
            if isinstance(error, DecodeError) and not from_plug_in(error):
                raise StoreError(f"Duel {self.duel} cannot be read. Run duellog audit on it.") from error
            raise

    def _check_whole(self, steps: Collection[int], first: int, last: int) -> None:
        # A fold that went over a gap would show a position that never was.
        if len(steps) < last - first + 1:
            raise StoreError(f"Duel {self.duel} is damaged: a step is missing. duellog audit will name it.")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        try:
            yield
        except UNDECODABLE as error:
            self.check_chain()
            versions = sorted({record.rules_version for record in self.records()})
            raise Undecodable(
                f"Duel {self.duel} cannot be decoded ({error}), though its hashes hold. It was written by "
                f"version {' and '.join(map(str, versions))} of its rules, and needs those, or later ones "
                "that upcast their events."
            ) from error

    def _evolve(self, history: History, step: int, events: Sequence[Event]) -> DuelState:
        try:
            return history.evolve(step, events)
        except Exception as error:
            self.check_chain()
            raise RuleSetError(
                f"The {self.ruleset.name} rules fail at step {step} of duel {self.duel}, whose hashes hold: "
                f"{located(error)}."
            ) from error
