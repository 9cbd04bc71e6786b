"""Steps that are decided but not yet stored. They are saved together, or not at all."""

import secrets
from collections.abc import Container, Sequence
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from ...commands.decide import Sees, sees_all
from ...errors import Conflict, IllegalMove, MalformedInput, StoreError
from ...events import inputs, limits
from ...events.common import Event
from ...events.inputs import REFEREE, Input
from ...store import comments, derived, log, publications, retry_keys, seeds
from ...store.comments import CommentRow
from ...store.derived import Snapshot
from ...store.orders import StandingOrders, keep_orders, orders_given, standing_orders
from ...store.publications import Holding
from ...store.record import NO_HASH, Record, new_record, now
from ...store.transaction import Transaction
from ..decider import dice
from ..decider.decide import decide, decide_fork, decide_opening
from ..decider.evolve import History
from ..decider.registry import get_ruleset
from ..decider.setup import SetUp
from ..decider.state import DuelState
from . import budget, snapshots, step_facts, summaries
from .allowance import Allowance
from .cache import StateCache
from .codec import decode_input, decode_opened, decode_steps, encode, encode_covers, upcast
from .stream import Stream
from .summaries import add_summary, status, summary_of

# No vowels, so an id spells no word; no letter that reads as a digit.
_ID_LETTERS = "23456789bcdfghjkmnpqrstvwxyz"
_EVERY_STEP = range(log.END)
#: A move with its dice makes fewer steps than this.
_ONE_MOVE = 64
_ENVELOPE_BYTES = 300


class Overtaken(Exception):
    """Somebody else wrote to the duel after it was read. Nothing is stored."""


class Full(MalformedInput):
    """The duel has all the steps that one may have."""


class Orders(Struct, frozen=True):
    """A fighter's standing orders."""

    moves: tuple[str, ...]
    #: By an undo, until their owner next acts.
    suspended: bool


def _random_id() -> str:
    return "".join(secrets.choice(_ID_LETTERS) for _ in range(8))


def id_from(hash: str) -> str:
    """For a duel that must get the same id each time."""
    return "v" + "".join(_ID_LETTERS[byte % len(_ID_LETTERS)] for byte in sha256(hash.encode()).digest()[:7])


def _new_id(tx: Transaction) -> str:
    while True:
        duel = _random_id()
        # With no letter, a spreadsheet would take it for a number.
        if not duel.isdigit() and log.head(tx, duel) is None:
            return duel


def _check_version(stream: Stream, step: int) -> None:
    """Rules may go on from an older version's steps, never from a newer one's."""
    if (version := stream.record_at(step).rules_version) > stream.ruleset.version:
        stream.check_chain()
        rules = f"version {version} of the {stream.ruleset.name} rules, and version {stream.ruleset.version}"
        raise Conflict(f"Duel {stream.duel} was played by {rules} is installed.", "Upgrade them to play on.")


class Draft:
    """Make one with a class method, and `finish` it in the same transaction.

    It writes nothing before `save`, which may be in another.
    """

    def __init__(
        self,
        tx: Transaction,
        cache: StateCache,
        duel: str,
        history: History,
        base: Stream | None = None,
        allowance: Allowance | None = None,
    ) -> None:
        self.duel = duel
        self.ruleset = history.ruleset
        #: The stored stream that it goes on from.
        self.base = base
        #: Which moves its refusals may list.
        self.sees: Sees = sees_all
        self.records: list[Record] = []
        self.comments: list[CommentRow] = []
        #: The seat, key and fingerprint under which it may be sent again.
        self.retry: tuple[str, str, str] | None = None
        #: Each commitment that it takes up, with the step; and the seeds that it brings, by theirs.
        self.commitments: dict[str, int] = {}
        self.new_seeds: dict[str, str] = {}
        #: What a new duel has of other duels' secrets.
        self.holdings: list[Holding] = []
        #: For an import: the step up to which it is public already, and the only seeds that it may publish.
        self.public = -1
        self.brought: Container[str] | None = None
        self._tx, self._cache, self._allowance = tx, cache, allowance
        self._history, self._start = history, history.now
        self._prev = base.record_at(self._start.step).hash if base else NO_HASH
        self._continued = base if base and base.duel == duel else None
        self._time, self._size = now(), 0
        self._seeds: dict[str, str | None] = {}
        self._orders: dict[str, StandingOrders] = {}
        self._new_orders: list[tuple[str, StandingOrders, str]] = []
        self._snapshots: list[Snapshot] = []
        self._facts = step_facts.Change()
        #: It brings back steps that the store has lost, whose derived rows may still be there.
        self._restores = False

    @classmethod
    def opening(cls, tx: Transaction, cache: StateCache, set_up: SetUp, duel: str = "") -> "Draft":
        draft = cls(tx, cache, duel or _new_id(tx), History(set_up.ruleset, returns=_EVERY_STEP))
        events = decide_opening(set_up, draft.keep_seed(set_up.seed), supplied=bool(set_up.seed))
        draft._record(inputs.Open(), events, draft._history.after(0, events), REFEREE, "typed")
        return draft

    @classmethod
    def continuing(cls, stream: Stream, allowance: Allowance | None = None) -> "Draft":
        history = History(stream.ruleset, stream.now, _EVERY_STEP, stream.at)
        return cls(stream.tx, stream.cache, stream.duel, history, stream, allowance)

    @classmethod
    def forking(cls, stream: Stream, step: int, allowance: Allowance | None) -> "Draft":
        """Its first record must be made by `leave`."""
        history = History(stream.ruleset, stream.at(step), _EVERY_STEP, stream.at)
        return cls(stream.tx, stream.cache, _new_id(stream.tx), history, stream, allowance)

    @classmethod
    def arriving(cls, tx: Transaction, cache: StateCache, records: Sequence[Record]) -> "Draft":
        """One duel's audited records, made elsewhere. They open it, or follow a stored record."""
        first, base = records[0], None
        if first.prev == NO_HASH:
            history = History(get_ruleset(decode_opened(first.events).ruleset), returns=_EVERY_STEP)
        else:
            base = Stream(tx, first.parent or first.duel_id, cache)
            start = base.at(first.step if first.parent else first.step - 1)
            history = History(base.ruleset, start, _EVERY_STEP, base.at)
        draft = cls(tx, cache, first.duel_id, history, base)
        if stored := draft._continued:
            stored.check_not_archived()
        draft._restores = stored.loaded.end_in_doubt if stored else bool(derived.summary(tx, draft.duel))
        for record in records:
            (events,) = decode_steps(draft.ruleset, [upcast(draft.ruleset, record)])
            draft._take(record, events, history.after(record.step, events))
        return draft

    def leave(self, fork: inputs.Fork, author: str) -> None:
        events = decide_fork(self.ruleset, self.state, fork)
        self._record(fork, events, self._history.after(self.state.step, events), author, "typed")

    @property
    def state(self) -> DuelState:
        return self._history.now

    @property
    def is_full(self) -> bool:
        return self.state.step >= limits.STEPS

    @property
    def is_empty(self) -> bool:
        return not (self.records or self._new_orders or self.comments or self.retry)

    @property
    def is_charged(self) -> bool:
        """A fighter's plain moves in their own duel are not, so no limit ever stops real play."""
        if self._allowance is None:
            return False
        no_steps = bool(self._new_orders or self.comments)
        return self._allowance.account[0] != self.duel or no_steps or len(self.records) > _ONE_MOVE

    @property
    def premises(self) -> object:
        """What it was decided on. If it is overtaken, these have changed."""
        return self._continued and self._continued.loaded

    @property
    def publishes(self) -> int | None:
        """The step up to which saving it makes the duel's own secrets public."""
        state, start, stored = self.state, self._start, self._continued
        # A duel that ended before schema 3, and was still secret then, stays so until its reveal.
        waits = stored and start.game.outcome and stored.loaded.published < start.step
        if state.game.outcome and self.records and not waits:
            return state.step
        step = max(self.public, state.revealed_at if state.revealed_at > start.step else -1)
        return step if step >= 0 else None

    def decide(self, given: Input, author: str, origin: str = "typed") -> Sequence[Event]:
        """Add a step, or raise its refusal."""
        # A seed that has leaked must go at once, or the duel would play on it when it is restored.
        if self._continued and not isinstance(given, inputs.Commit):
            self._continued.check_not_archived()
        closing = isinstance(given, inputs.End | inputs.Yield) or (
            isinstance(given, inputs.Reveal) and not self.state.revealed
        )
        if self.state.step >= limits.STEPS + limits.CLOSING_STEPS * closing:
            raise Full(
                f"The duel has reached the limit of {limits.STEPS:,} steps.",
                "It takes only 'NAME: yield', 'referee: end NAME|draw' and 'referee: reveal'."
                * (self._start.step >= limits.STEPS),
            )
        events, state = decide(self._history, given, self.sees)
        self._record(given, events, state, author, origin)
        return events

    def _record(self, given: Input, events: list[Event], state: DuelState, by: str, origin: str) -> None:
        version, text = self.ruleset.version, encode(events)
        if self.base and not self.records:
            _check_version(self.base, self._start.step)
        # Room is left for the input and the envelope, so that every stored step can be exported.
        if len(text.encode()) > limits.JSONL_LINE_BYTES * 0.9:
            raise IllegalMove("Under these rules that one step would be too large to store.")
        parent, covers = (
            (given.parent, "") if isinstance(given, inputs.Fork) else (None, encode_covers(events))
        )
        place = self._prev, self.duel, state.step
        record = new_record(*place, encode(given), by, self._time, origin, version, text, covers, parent)
        self._take(record, events, state)

    def _take(self, record: Record, events: Sequence[Event], state: DuelState) -> None:
        self._grow(len(self.records) + 1, len(f"{record.input}{record.events}".encode()) + _ENVELOPE_BYTES)
        self.records.append(record)
        if not self._continued or state.commitment != self._start.commitment:
            self.commitments.setdefault(state.commitment, state.step)
        self._history.take(record, events, state)
        self._prev = record.hash

    def _grow(self, steps: int, size: int) -> None:
        budget.spend(1)
        budget.pause(self._tx)
        if self._allowance:
            self._allowance.check_request(steps, self._size + size)
        self._size += size

    def check_room(self, size: int) -> None:
        if self._allowance:
            self._allowance.check_request(len(self.records) + 1, self._size + size)

    def step_at(self, step: int) -> Record:
        """The step itself, never a fork's record."""
        if self.base is None or step > self._start.step:
            return self.records[step - self.state.step - 1]
        return self.base.records_at(step)[0]

    def keep_seed(self, chosen: str | None = None) -> str:
        """The commitment to this seed, or to a new one."""
        seed = chosen or dice.new_seed()
        commitment = dice.commitment_of(seed)
        self._seeds[commitment] = self.new_seeds[commitment] = seed
        return commitment

    def seed(self) -> str | None:
        """None for a duel that was moved here without it."""
        commitment = self.state.commitment
        if commitment not in self._seeds:
            seed = self.base.seed(commitment) if self.base else None
            # Dice rolled from it would fail the audit for ever.
            if seed is not None and dice.commitment_of(seed) != commitment:
                raise StoreError(
                    f"The seed of duel {self.duel} is damaged. 'referee: commit' draws a new one."
                )
            self._seeds[commitment] = seed
        return self._seeds[commitment]

    def change_seed(self, seed: str | None = None) -> Sequence[Event]:
        commitment = self.keep_seed(seed)
        known = bool(seed and self.base and self.base.seed_published(commitment))
        return self.decide(inputs.Commit(commitment, known, supplied=bool(seed)), REFEREE)

    def give_orders(self, fighter: str, moves: tuple[str, ...], author: str) -> None:
        if self._continued:
            self._continued.check_not_archived()
        self._grow(len(self.records), len("".join(moves).encode()) + _ENVELOPE_BYTES)
        self._orders[fighter] = StandingOrders(moves, self.state.step)
        self._new_orders.append((fighter, self._orders[fighter], author))

    def comment(
        self,
        step: int,
        author: str,
        text: str,
        kind: str,
        fighter: str | None = None,
        *,
        replaces: str | None = None,
        id: str | None = None,
    ) -> CommentRow:
        self._grow(len(self.records), len(text.encode()) + _ENVELOPE_BYTES)
        row = CommentRow(
            self.duel, id or _random_id(), step, author, self._time, kind, fighter, text, replaces
        )
        self.comments.append(row)
        return row

    def orders_of(self, name: str) -> Orders:
        if name not in self._orders:
            stored = self._continued and self._continued.loaded.orders_given
            self._orders[name] = standing_orders(self._tx, self.duel, name) if stored else StandingOrders()
        given = self._orders[name]
        undone = bool(given.moves) and given.step < self.state.undone_at
        return Orders(given.moves, suspended=undone and not self._acted_since_undo(name))

    def _acted_since_undo(self, name: str) -> bool:
        for step in range(self.state.step, self.state.undone_at, -1):
            record = self.step_at(step)
            given = decode_input(record.input)
            if record.origin != "seeded" and isinstance(given, inputs.FighterInput) and given.fighter == name:
                return True
        return False

    def finish(self) -> None:
        """Do all the reading and folding that `save` needs, so that it holds the lock only to write."""
        state, start = self.state, self._start
        due = {each.step: each for each in self.records if each.step % snapshots.EVERY == 0 and each.step}
        # After an undo, or a long refold, the next reader should not have to go back as far.
        far = state.undone_at > start.step or (self.base and self.base.refolded > snapshots.EVERY)
        if far and self.records and state.step >= snapshots.EVERY:
            due[state.step] = self.records[-1]
        taken = (snapshots.take(self.ruleset, each, self._history.at(step)) for step, each in due.items())
        self._snapshots = list(filter(None, taken))
        if self.records:
            states = [start, *(self._history.at(each.step) for each in self.records[:-1])]
            self._facts = step_facts.prepare(
                self._tx, self._cache, self.ruleset, self.base, self.records, states
            )

    def as_stream(self) -> Stream:
        """A duel that is continued, as it will be once this is saved. Only its position can be read."""
        assert self._continued
        loaded = replace(
            self._continued.loaded, head=self.records[-1] if self.records else self._continued.head
        )
        stream = Stream(self._tx, self.duel, self._cache, loaded)
        stream.ruleset, stream.now = self.ruleset, self.state
        return stream

    def save(self, tx: Transaction) -> None:
        """The writer must hold the duel's lock, or for a new one `IMPORTS`."""
        self._append(tx)
        for commitment, seed in self.new_seeds.items():
            seeds.keep_seed(tx, commitment, seed)
        for orders in self._new_orders:
            keep_orders(tx, self.duel, *orders)
        comments.add(tx, self.duel, self.comments)
        if self.retry:
            retry_keys.keep_retry(tx, self.duel, *self.retry, self.state.step)
        self._project(tx)
        if self._allowance and self.is_charged:
            self._allowance.charge(tx, self._size, None if self._continued else self.duel)
        for taken in self.commitments.items():
            publications.claim(tx, self.duel, *taken)
        publications.hold(tx, self.duel, self.holdings)
        if (step := self.publishes) is not None:
            publications.publish(tx, self.duel, step, only=self.brought)
        self._cache.keep(self._prev, self.ruleset, self.state)

    def _project(self, tx: Transaction) -> None:
        if self._restores:
            return summaries.keep(tx, self.duel, summaries.derive(Stream(tx, self.duel)))
        if self._continued is None:
            add_summary(tx, summary_of(self.ruleset, self.records[0], self.records[-1], self.state))
        elif status(self.state) != status(self._start):
            derived.restate(tx, self.duel, status(self.state))
        derived.keep_snapshots(tx, self._snapshots)
        return step_facts.add(tx, self.duel, self._facts)

    def _append(self, tx: Transaction) -> None:
        if (read := self._continued) is None:
            return log.append(tx, self.duel, None, self.records)
        # Orders move no head, and may have come under this very key.
        if (self._orders or self.retry) and orders_given(tx, self.duel) != read.loaded.orders_given:
            raise Overtaken
        # Nor do comments.
        if self.comments and self.retry and retry_keys.retried(tx, self.duel, *self.retry[:2]):
            raise Overtaken
        if not self.records and log.head(tx, self.duel) != read.head:
            raise Overtaken
        try:
            log.append(tx, self.duel, read.head.step, self.records)
        except Conflict:
            raise Overtaken from None
