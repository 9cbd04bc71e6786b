"""Steps that are decided but not yet stored. They are saved together, or not at all."""

import secrets
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ...commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ...commands.ruleset import RuleSet
from ...commands.spelling import as_listed
from ...errors import IllegalMove, MalformedInput, StoreError
from ...events import inputs, limits
from ...events.common import Event
from ...events.inputs import REFEREE, Input
from ...events.table import Opened
from ...store import derived, ledgers, log
from ...store.ledgers import StandingOrders
from ...store.record import NO_HASH, Record, now, seal
from ...store.transaction import Transaction
from ..decider import dice
from ..decider.decide import fork_events, judge, opening_events
from ..decider.setup import SetUp
from ..decider.state import Standing, awaited, chance, fold, opening
from . import snapshots
from .codec import decode_input, encode
from .stream import Line, Recent
from .summaries import add_summary, status, summary_of

# No vowels, so an id spells no word; no letter that reads as a digit.
_ID_LETTERS = "23456789bcdfghjkmnpqrstvwxyz"


class Orders(Struct, frozen=True):
    """A fighter's standing orders."""

    moves: tuple[str, ...]
    #: By an undo, until their owner next acts.
    suspended: bool


def _new_id(tx: Transaction) -> str:
    while True:
        duel = "".join(secrets.choice(_ID_LETTERS) for _ in range(8))
        # With no letter, a spreadsheet would take it for a number.
        if not duel.isdigit() and log.head(tx, duel) is None:
            return duel


class Draft:
    """Make one with `opening`, `continuing` or `forking`, within a writing transaction."""

    def __init__(
        self,
        tx: Transaction,
        duel: str,
        ruleset: RuleSet[Any],
        standing: Standing[Any],
        prev: str,
        base: Line | None,
    ) -> None:
        self.tx = tx
        self.duel = duel
        self.ruleset = ruleset
        self.standing = standing
        #: The stored line that the draft goes on from.
        self.base = base
        #: Whom refusals are worded for.
        self.seat = REFEREE
        self.records: list[Record] = []
        self.last_events: Sequence[Event] = ()
        self._prev = prev
        self._time = now()
        self._start = standing
        self._steps: dict[int, tuple[Record, Standing[Any]]] = {}
        self._seeds: dict[str, str | None] = {}
        self._orders: dict[str, StandingOrders] = {}
        self._acted_at: dict[str, int] = {}

    @classmethod
    def opening(cls, tx: Transaction, set_up: SetUp) -> "Draft":
        seed = set_up.seed or dice.new_seed()
        events = opening_events(set_up, dice.commitment_of(seed))
        assert isinstance(events[0], Opened)
        draft = cls(tx, _new_id(tx), set_up.ruleset, opening(set_up.ruleset, events[0]), NO_HASH, None)
        draft.keep_seed(seed)
        draft._record(0, inputs.Open(), events, REFEREE, "typed")
        return draft

    @classmethod
    def continuing(cls, line: Line) -> "Draft":
        return cls(line.tx, line.duel, line.ruleset, line.now, line.head.hash, line)

    @classmethod
    def forking(cls, line: Line, step: int, fork: inputs.Fork, author: str) -> "Draft":
        standing = line.at(step)
        draft = cls(line.tx, _new_id(line.tx), line.ruleset, standing, line.record_at(step).hash, line)
        draft._record(step, fork, fork_events(line.ruleset, standing, fork), author, "typed", fork.parent)
        return draft

    def add(self, given: Input, author: str, origin: str = "typed") -> None:
        step = self.standing.step + 1
        if step > limits.STEPS:
            raise MalformedInput(f"The duel has reached the limit of {limits.STEPS:,} steps.")
        self._record(step, given, judge(self.ruleset, self.standing, given, self.seat), author, origin)
        if origin != "seeded" and isinstance(given, inputs.FighterInput):
            self._acted_at[given.fighter] = step

    def _record(
        self,
        step: int,
        given: Input,
        events: list[Event],
        author: str,
        origin: str,
        parent: str | None = None,
    ) -> None:
        text = encode(events)
        # Room is left for the input and the envelope, so that every stored step can be exported.
        if len(text.encode()) > limits.JSONL_LINE_BYTES * 0.9:
            raise IllegalMove("Under these rules that one step would be too large to store.")
        version = self.ruleset.version
        record = seal(
            self._prev, self.duel, step, encode(given), author, self._time, origin, version, text, parent
        )
        self.standing = fold(self.ruleset, self.standing, [(step, events)], self.standing_at)
        self.records.append(record)
        self.last_events, self._prev = events, record.hash
        self._steps[step] = record, self.standing

    def standing_at(self, step: int) -> Standing[Any]:
        if step in self._steps or self.base is None:
            return self._steps[step][1]
        return self.base.at(step)

    def step_at(self, step: int) -> Record:
        """The step itself, never a fork's record."""
        if self.base is None or step > self._start.step:
            return self._steps[step][0]
        return self.base.records(step, step)[0]

    def keep_seed(self, seed: str) -> str:
        commitment = dice.commitment_of(seed)
        ledgers.keep_seed(self.tx, commitment, seed)
        self._seeds[commitment] = seed
        return commitment

    def seed(self) -> str | None:
        """None for a duel that was moved here without it."""
        commitment = self.standing.commitment
        if commitment not in self._seeds:
            seed = ledgers.seed(self.tx, commitment)
            # Dice rolled from it would fail the audit for ever.
            if seed is not None and dice.commitment_of(seed) != commitment:
                raise StoreError(
                    f"The seed of duel {self.duel} is damaged. 'referee: commit' draws a new one."
                )
            self._seeds[commitment] = seed
        return self._seeds[commitment]

    def commit(self, seed: str | None = None) -> None:
        self.add(inputs.Commit(self.keep_seed(seed or dice.new_seed())), REFEREE)

    def give_orders(self, fighter: str, moves: tuple[str, ...], author: str) -> None:
        self._orders[fighter] = StandingOrders(moves, self.standing.step)
        ledgers.keep_orders(self.tx, self.duel, fighter, self._orders[fighter], author)

    def orders_of(self, name: str) -> Orders:
        if name not in self._orders:
            self._orders[name] = ledgers.standing_orders(self.tx, self.duel, name)
        given = self._orders[name]
        undone = bool(given.moves) and given.step < self.standing.undone_at
        return Orders(given.moves, suspended=undone and not self._acted_since_undo(name))

    def _ordered(self, question: MoveQuestion) -> str | None:
        orders = self.orders_of(question.fighter)
        if orders.suspended:
            return None
        return next(filter(None, (as_listed(move, question.moves) for move in orders.moves)), None)

    def _acted_since_undo(self, name: str) -> bool:
        if self._acted_at.get(name, -1) > self.standing.undone_at:
            return True
        for step in range(self.standing.undone_at + 1, self._start.step + 1):
            record = self.step_at(step)
            given = decode_input(record.input)
            if record.origin != "seeded" and isinstance(given, inputs.FighterInput) and given.fighter == name:
                return True
        return False

    def settle_one(self) -> bool:
        """Take one step that needs nobody: seeded dice or cards, else a standing order."""
        standing = self.standing
        questions = awaited(self.ruleset, standing)
        for question in questions:
            if isinstance(question, RollQuestion | DrawQuestion) and question.fighter in standing.seeded:
                if (seed := self.seed()) is None:
                    self.commit()
                else:
                    self.add(chance(standing, question, seed), question.fighter, "seeded")
                return True
        for question in questions:
            if isinstance(question, MoveQuestion) and question.answer and (move := self._ordered(question)):
                self.add(inputs.Move(question.fighter, move), question.fighter, "order")
                return True
        return False

    def settle(self) -> None:
        while self.settle_one():
            pass

    def save(self, recent: Recent) -> None:
        if not self.records:
            return
        first, last, standing = self.records[0], self.records[-1], self.standing
        new = self.base is None or self.base.duel != self.duel
        log.append(self.tx, self.duel, None if new else self._start.step, self.records)
        if new:
            add_summary(self.tx, summary_of(self.ruleset, first, last, standing), standing)
        elif status(standing) != status(self._start):
            derived.restate(self.tx, self.duel, *status(standing))
        if last.step >= snapshots.EVERY:
            self._take_snapshots()
        recent.keep(last.hash, self.ruleset, standing)

    def _take_snapshots(self) -> None:
        due = {step for step in self._steps if step % snapshots.EVERY == 0 and step}
        # After an undo, or a long refold, the next reader should not have to go back as far.
        if self.standing.undone_at > self._start.step or (self.base and self.base.refolded > snapshots.EVERY):
            due.add(self.standing.step)
        taken = [each for step in due for each in snapshots.take(self.ruleset, *self._steps[step])]
        derived.keep_snapshots(self.tx, taken)
