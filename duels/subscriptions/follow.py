"""Every record of the store, once and in order. It hides nothing, so it is for the store's owner."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from cachetools import FIFOCache
from msgspec import Struct, json
from msgspec.structs import replace

from ...commands.ruleset import RuleSet
from ...errors import DuellogError, MalformedInput, NotFound, StoreError, expect_type
from ...events.common import Event
from ...store import log, sequence
from ...store.database import Store
from ...store.record import SEALED, Record
from ...store.transaction import Transaction
from ..decider.registry import get_ruleset
from ..repository import undos
from ..repository.codec import UNDECODABLE, decode_input, decode_opened, decode_steps, encode, upcast
from ..repository.provenance import provenance
from .tail import Tail

PAGE = 500
_REMEMBERED = 10_000
_INPUTS = json.Decoder(list[dict[str, Any]])
_SEALED_NOTE = encode(decode_input(SEALED))


class Recorded(Struct, frozen=True, gc=False):
    """A step, or a fork's own record, with its place in the whole store."""

    sequence: int
    duel: str
    #: In a fork's own record, the step that it goes on from.
    step: int
    ruleset: str
    fighters: tuple[str, ...]
    #: The duel that this one is a fork of. If this came as a `.duel` file, that may be in another store.
    parent: str | None
    simulated: bool
    input: dict[str, Any]
    events: list[Event]
    author: str
    time: str
    origin: str
    hash: str
    #: Of an undo or an amendment: the steps that no longer stand in this duel, and any that stand again.
    takes_back: tuple[int, ...] = ()
    brings_back: tuple[int, ...] = ()


class _Duel(Struct, frozen=True):
    """What never changes."""

    ruleset: RuleSet[Any]
    fighters: tuple[str, ...]
    parent: str | None
    simulated: bool


class Follower:
    """Reads pages of records, and remembers what it has learnt of their duels."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._duels = FIFOCache[str, _Duel](_REMEMBERED)

    def check(self, after: int) -> int:
        expect_type(after, int, "a sequence number")
        if after < 0:
            raise MalformedInput(f"{after} is not a sequence number.", "0 is before the first record.")
        # Waiting for the store to get there would skip records in silence.
        if after > (last := self.last()):
            raise NotFound(f"There is no record {after}.", f"This store's last is {last}.")
        return after

    def last(self) -> int:
        with self._store.reading() as tx:
            return sequence.last(tx)

    def page(self, after: int) -> list[Recorded]:
        """The next records, if there are any. One that cannot be read ends its page, and fails the next."""
        page: list[Recorded] = []
        with self._store.reading() as tx:
            if (last := min(sequence.last(tx), after + PAGE)) <= after:
                return page
            records = sequence.read(tx, after, last)
            try:
                return self._decoded(tx, records, after)
            except (DuellogError, *UNDECODABLE):
                pass
            for number, record in enumerate(records, after + 1):
                try:
                    page += self._decoded(tx, [record], number - 1)
                except (DuellogError, *UNDECODABLE) as error:
                    if page:
                        break
                    where = f"Record {number}, step {record.step} of duel {record.duel_id},"
                    raise StoreError(f"{where} cannot be read. {error}") from error
        return page

    def _decoded(self, tx: Transaction, records: Sequence[Record], after: int) -> list[Recorded]:
        """Each rule set's events are decoded in one call, which is much quicker than one call a record."""
        duels = [self._duels.get(each.duel_id) or self._learn(tx, each) for each in records]
        texts: defaultdict[RuleSet[Any], list[str]] = defaultdict(list)
        for each, duel in zip(records, duels, strict=True):
            texts[duel.ruleset].append(upcast(duel.ruleset, each) if duel.ruleset.upcast else each.events)
        events = {ruleset: iter(decode_steps(ruleset, own)) for ruleset, own in texts.items()}
        typed = [_SEALED_NOTE if each.input == SEALED else each.input for each in records]
        inputs = _INPUTS.decode(f"[{','.join(typed)}]")
        page = [
            Recorded(
                number,
                each.duel_id,
                each.step,
                duel.ruleset.name,
                duel.fighters,
                duel.parent,
                duel.simulated,
                given,
                next(events[duel.ruleset]),
                each.author,
                each.time,
                each.origin,
                each.hash,
            )
            for number, each, duel, given in zip(count(after + 1), records, duels, inputs)
        ]
        for index in [index for index, given in enumerate(inputs) if given["type"] in ("undo", "amend")]:
            taken, brought = _changes(tx, records[index])
            page[index] = replace(page[index], takes_back=taken, brings_back=brought)
        return page

    def _learn(self, tx: Transaction, record: Record) -> _Duel:
        opening, line = record, []
        if record.step or record.parent is not None:
            line = log.ancestry(tx, record.duel_id)
            opening = log.read(tx, str(line[-1].parent) if line else record.duel_id, 0, 0)[0]
            if not opening.is_sound:
                raise StoreError(f"Duel {opening.duel_id} is damaged at step 0. Run duellog audit on it.")
        opened = decode_opened(opening.events)
        self._duels[record.duel_id] = duel = _Duel(
            get_ruleset(opened.ruleset),
            tuple(sheet["name"] for sheet in opened.sheets),
            line[0].parent if line else opened.fork_of,
            provenance(tx, opening.duel_id).simulated,
        )
        return duel


def _changes(tx: Transaction, undo: Record) -> Sequence[tuple[int, ...]]:
    sides = undos.changes(tx, undo.duel_id, undo.step - 1, undos.returns_to(undo) or 0)
    return [tuple(each.step for each in side if not undos.lasts(each)) for side in sides]


def follow(store: Store, tail: Tail, after: int, wait: bool) -> Iterator[Recorded]:
    """No transaction is held while the caller has a record."""

    def records(after: int) -> Iterator[Recorded]:
        while (page := follower.page(after)) or wait:
            after += len(page)
            yield from page
            if not page:
                tail.wait(after)

    follower = Follower(store)
    return records(follower.check(after))
