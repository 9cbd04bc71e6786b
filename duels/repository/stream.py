"""A stored duel's stream of steps, through its ancestors, read within one transaction.

Every record that is read here has its hash checked, and its link to the one that was read before it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, dropwhile
from typing import Any, NoReturn

from msgspec import DecodeError
from msgspec.structs import replace

from ...commands.ruleset import RuleSet
from ...errors import (
    Damaged,
    IllegalMove,
    MalformedInput,
    NotFound,
    RuleSetError,
    StoreError,
    expect_type,
    from_plug_in,
    located,
)
from ...events.common import Event
from ...store import comments, derived, log, orders, publications, seeds
from ...store.chain import check_chain, is_linked
from ...store.comments import CommentRow
from ...store.orders import StandingOrders
from ...store.publications import Holding
from ...store.record import NO_HASH, Record
from ...store.transaction import Transaction
from ..decider.evolve import UNOPENED, History, undo_targets
from ..decider.registry import get_ruleset
from ..decider.state import DuelState
from . import snapshots
from .cache import StateCache
from .codec import UNDECODABLE, decode_opened, decode_steps, decode_table_events, upcast
from .outline import Decoded, Outline

_RETREATS = 3
#: Steps that are in memory at once.
PAGE = 500


class Undecodable(StoreError):
    """The hashes hold, but the installed rules cannot decode what they cover."""


#: The steps are sound, but their rule set is missing, faulty or of another version.
UNPLAYABLE = (NotFound, RuleSetError, Undecodable)


class Stream:
    def __init__(
        self, tx: Transaction, duel: str, cache: StateCache | None = None, loaded: log.Loaded | None = None
    ) -> None:
        if (loaded := loaded or log.load(tx, duel)) is None:
            raise NotFound(f"There is no duel {duel}.")
        self.tx = tx
        self._begin(duel, cache or StateCache(), loaded)

    def _begin(self, duel: str, cache: StateCache, loaded: log.Loaded) -> None:
        self.duel, self.cache = duel, cache
        self.loaded, self.head, self.label = loaded, loaded.head, loaded.label
        #: The most steps that one state has needed folded.
        self.refolded = 0
        self._folded_in_all = 0
        self._seeds: dict[str, bool] = {}
        self._commented: dict[int, set[int]] = {}
        self._page: tuple[int, int, list[Decoded]] = (0, -1, [])

    def relative(self, duel: str) -> "Stream":
        return Stream(self.tx, duel, self.cache)

    def up_to(self, step: int) -> "Stream":
        """As it was when this was its last step."""
        return Stream(self.tx, self.duel, self.cache, replace(self.loaded, head=self.record_at(step)))

    def ancestors(self) -> Iterator["Stream"]:
        """The root first."""
        for height in reversed(range(len(self.ancestry))):
            ancestor = self.relative(str(self.ancestry[height].parent))
            ancestor.ancestry = self.ancestry[height + 1 :]
            yield ancestor

    @cached_property
    def ancestry(self) -> list[Record]:
        forks = log.ancestry(self.tx, self.duel) if self.loaded.is_fork else []
        for fork in forks:
            self._checked([fork])
        return forks

    @cached_property
    def root(self) -> str:
        return str(self.ancestry[-1].parent) if self.ancestry else self.duel

    @cached_property
    def ruleset(self) -> RuleSet[Any]:
        if known := self.cache.get(self.head.hash):
            return known[0]
        with self._decoding():
            opened = decode_opened(self._checked(log.read(self.tx, self.root, 0, 0), NO_HASH)[0].events)
        return get_ruleset(opened.ruleset)

    @cached_property
    def now(self) -> DuelState:
        return self.at(self.head.step)

    def seed(self, commitment: str) -> str | None:
        return (
            self.loaded.seed if commitment == self.loaded.commitment else seeds.seed_of(self.tx, commitment)
        )

    def has_seed(self, commitment: str) -> bool:
        """An import may have come without it."""
        if commitment not in self._seeds:
            self._seeds[commitment] = self.seed(commitment) is not None
        return self._seeds[commitment]

    def seed_published(self, commitment: str) -> bool:
        has_no_row = commitment == self.loaded.commitment and not self.loaded.seed_published
        return not has_no_row and publications.has_seed(self.tx, commitment)

    @cached_property
    def reach(self) -> dict[str, int]:
        """The last step that it shares with each duel on its line."""
        return {self.duel: log.END} | {str(fork.parent): fork.step for fork in self.ancestry}

    @property
    def forked_at(self) -> int:
        """The last step that is an ancestor's, or -1."""
        return self.ancestry[0].step if self.ancestry else -1

    def recorded_by(self, step: int) -> str:
        return next((fork.duel_id for fork in self.ancestry if fork.step < step), self.root)

    @cached_property
    def published(self) -> Mapping[str, int]:
        """The last public step of each duel on its line that has one."""
        if self.loaded.is_fork:
            return publications.published(self.tx, [*self.reach])
        return {self.duel: self.loaded.published}

    @cached_property
    def holdings(self) -> Sequence[Holding]:
        return publications.held_by(self.tx, self.duel) if self.loaded.holds_any else ()

    def comments_on(self, step: int) -> list[CommentRow]:
        """Its own, and those of each ancestor that it shares the step with."""
        if not self.loaded.is_fork and self.loaded.last_comment is None:
            return []
        if (first := step - step % PAGE) not in self._commented:
            self._commented[first] = comments.steps_with_any(self.tx, [*self.reach], first, first + PAGE - 1)
        if step not in self._commented[first]:
            return []
        return comments.on_step(self.tx, [duel for duel, last in self.reach.items() if step <= last], step)

    def orders_of(self, fighter: str) -> StandingOrders:
        given = self.loaded.orders_given
        return orders.standing_orders(self.tx, self.duel, fighter) if given else StandingOrders()

    def step_at(self, step: int) -> Record:
        """The step itself, never a fork's record."""
        return self.records_at(step)[0]

    def check_not_archived(self) -> None:
        """Before a step is added: nobody would find it in a list."""
        if self.label.archived:
            raise IllegalMove(
                f"Duel {self.duel} is archived, so it takes no new steps.",
                f"Restore it on its page, or with: duellog archive {self.duel} --restore",
            )

    def check_step(self, step: int) -> int:
        if not isinstance(self.head.step, int):
            raise Damaged(f"Duel {self.duel} is damaged. Run duellog audit on it.")
        expect_type(step, int, "a step")
        if not 0 <= step <= self.head.step:
            raise NotFound(f"There is no step {step}.", f"This duel has steps 0 to {self.head.step}.")
        return step

    def end(self) -> int:
        """The last step, unless the log has been cut short: what is left must not pass for the whole duel."""
        if self.loaded.end_in_doubt and (loss := log.lost(self.tx, self.duel, [*self.records()])):
            raise Damaged(
                f"Duel {self.duel} is damaged: it {loss.what}. Run duellog audit on it. "
                f"What is left can be shown with --at {self.head.step}, and forked."
            )
        return self.head.step

    def check_range(self, first: int, last: int | None) -> tuple[int, int]:
        last = self.end() if last is None else self.check_step(last)
        if self.check_step(first) > last:
            raise MalformedInput(f"Step {first} comes after step {last}.")
        return first, last

    def pages(self, first: int = 0, last: int = log.END) -> Iterator[list[Record]]:
        last = min(last, self.check_step(self.head.step))
        prev = None if first else NO_HASH
        for start in range(first, last + 1, PAGE):
            end = min(start + PAGE - 1, last)
            page = self._checked(log.read(self.tx, self.duel, start, end, self.ancestry), prev)
            # A fold that went over a gap would show a position that never was.
            if not page or (page[0].step, page[0].parent, page[-1].step) != (start, None, end):
                self._blame_the_store()
            prev = page[-1].hash
            yield page

    def records(self, first: int = 0, last: int = log.END) -> Iterator[Record]:
        return chain.from_iterable(self.pages(first, last))

    def records_at(self, step: int) -> list[Record]:
        """The step itself, and then the record of each fork that leaves there."""
        return list(self.records(step, step))

    def record_at(self, step: int) -> Record:
        """The record that play goes on from: a fork's own, where one leaves at this step."""
        return self._sound_head if self.check_step(step) == self.head.step else self.records_at(step)[-1]

    @cached_property
    def _sound_head(self) -> Record:
        return self._checked([self.head])[0]

    def steps(self, first: int = 0, last: int = log.END) -> Iterator[Decoded]:
        """Each record with its events. The last page is kept, so a short duel is read only once."""
        last, (start, end, kept) = min(last, self.check_step(self.head.step)), self._page
        if start <= first and last <= end:
            yield from (each for each in kept if first <= each[0].step <= last)
            return
        for page in self.pages(first, last):
            with self._decoding():
                texts = [upcast(self.ruleset, each) for each in page]
                steps = decode_steps(self.ruleset, texts)
            kept = [*zip(page, steps, strict=True)]
            self._page = page[0].step, page[-1].step, kept
            yield from kept

    def table_steps(self, first: int = 0) -> Iterator[Decoded]:
        """The same with only the events around the game, which need no rule set."""
        for record in self.records(first):
            with self._decoding():
                events = decode_table_events(record.events)
            yield record, events

    def outline(self, first: int = 0) -> Outline:
        if (outline := self.cache.outline(self.head.hash, first)) is None:
            outline = Outline(self.steps(first), first)
            # A follower's short ones would crowd out those that are worth keeping.
            if not first or self.head.step - first > snapshots.EVERY:
                self.cache.keep_outline(self.head.hash, outline)
        return outline

    def at(self, step: int | None) -> DuelState:
        """The state after this step; with None, now."""
        if step is None:
            self.end()
            return self.now
        hash = self.record_at(step).hash
        if known := self.cache.get(hash):
            return known[1]
        state = self._fold(step)
        self.cache.keep(hash, self.ruleset, state)
        return state

    def walk(
        self, first: int = 0, last: int = log.END, outline: Outline | None = None
    ) -> Iterator[tuple[Record, Sequence[Event], DuelState, DuelState]]:
        """Each record from step `first` to `last`, with its events and the state before and after it."""
        returns = set((outline or self.outline(first)).undos.values())
        history = History(self.ruleset, self._before(first), returns, self.at)
        for record, events in self.steps(first, last):
            yield record, events, history.now, self._evolve(history, record, events)
        # The next page, or a follower's next look, goes on from here.
        self.cache.keep(record.hash, self.ruleset, history.now)

    def _before(self, step: int) -> DuelState:
        known = self.cache.get(next(self.steps(step, step))[0].prev) if step else (None, UNOPENED)
        return known[1] if known else self.at(step - 1)

    def _fold(self, last: int) -> DuelState:
        """From a state that is no later than any undo's target, until that has cost a whole fold."""
        before, earlier = last, None
        for retreat in range(_RETREATS + 1):
            start, hash = self._snapshot(before if retreat < _RETREATS else -1)
            targets = undo_targets(events for _, events in self._after(start.step, hash, last))
            if (before := min(targets, default=start.step)) >= start.step:
                break
            if self._folded_in_all > self.head.step:
                earlier = self._undo_targets.__getitem__
                break
        self.refolded = max(self.refolded, last - start.step)
        self._folded_in_all += last - start.step
        history = History(self.ruleset, start, targets, earlier)
        for record, events in self._after(start.step, hash, last):
            self._evolve(history, record, events)
        return history.now

    @cached_property
    def _undo_targets(self) -> dict[int, DuelState]:
        """The state at each step that an undo returns to."""
        targets = set(self.outline().undos.values())
        return {record.step: state for record, _, _, state in self.walk() if record.step in targets}

    def _after(self, step: int, hash: str, last: int) -> Iterator[Decoded]:
        """The records that follow the one with this hash. A fork's may do so at the same step."""
        return dropwhile(lambda each: each[0].prev != hash, self.steps(max(step, 0), last))

    def _snapshot(self, step: int) -> tuple[DuelState, str]:
        """The latest sound one up to this step, with the hash of the record that it comes after."""
        snapshot = self._latest_snapshot(step) if step >= snapshots.EVERY else None
        ours = snapshot and any(record.hash == snapshot.hash for record in self.records_at(snapshot.step))
        if snapshot and ours and (state := snapshots.restore(self.ruleset, snapshot)):
            return state, snapshot.hash
        return UNOPENED, NO_HASH

    def _latest_snapshot(self, step: int) -> derived.Snapshot | None:
        code, owner, forks = snapshots.code_version(self.ruleset), self.duel, iter(self.ancestry)
        while (snapshot := derived.latest_snapshot(self.tx, owner, step, code)) is None:
            if (fork := next(forks, None)) is None:
                return None
            owner, step = str(fork.parent), min(step, fork.step)
        return snapshot

    # Who is to blame: the store only where a hash or a decoding fails.

    def _checked(self, records: list[Record], prev: str | None = None) -> list[Record]:
        if not is_linked(records, prev):
            self._blame_the_store()
        return records

    def _blame_the_store(self) -> NoReturn:
        self.check_chain()
        raise Damaged(f"Duel {self.duel} is damaged. duellog audit on it tells more.")

    def check_chain(self) -> None:
        if problem := check_chain(log.read(self.tx, self.duel), may_be_sealed=False).problem:
            raise Damaged(f"Duel {problem.duel} is damaged at step {problem.step}. {problem.message}")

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

    @contextmanager
    def _decoding(self) -> Iterator[None]:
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

    def _evolve(self, history: History, record: Record, events: Sequence[Event]) -> DuelState:
        try:
            return history.evolve(record, events)
        except Exception as error:
            self.check_chain()
            raise RuleSetError(
                f"The {self.ruleset.name} rules fail at step {record.step} of duel {self.duel}, "
                f"whose hashes hold: {located(error)}."
            ) from error
