"""The log, with what only the service asks of it."""

import builtins
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import cast

from ..api import DuelLog
from ..duels.audit.report import Audit, audit_copy, failed
from ..duels.formats import jsonl
from ..duels.notation.text import storable
from ..duels.queries.position import Position
from ..duels.queries.replay import Step, tell
from ..duels.queries.seat_view import Sight, read_seat
from ..duels.repository import lookup
from ..duels.repository.lookup import Listing
from ..duels.repository.stream import Line
from ..errors import MalformedInput, StoreError
from ..events.inputs import REFEREE, SPECTATOR
from ..store import log, serving
from ..store.chain import Problem
from ..store.database import Store
from ..store.sqlite import SQLite
from ..store.transaction import Transaction
from . import tokens
from .tokens import Holder, Unauthorized

_BATCH = 200
Work = Callable[[DuelLog], Position]


class _Within:
    """Stands in for the store. Each of its transactions is a savepoint in one that is already open."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    @contextmanager
    def writing(self, *locks: str) -> Iterator[Transaction]:
        self._tx.cursor.execute("SAVEPOINT input")
        try:
            yield self._tx
        except Exception:
            if self._tx.driver.in_transaction:
                self._tx.cursor.execute("ROLLBACK TO input")
            raise
        self._tx.cursor.execute("RELEASE input")


class Served(DuelLog):
    #: Set where the server was given the owner's token.
    owners_digest: str | None = None

    @property
    def networked(self) -> bool:
        return not isinstance(self._store.backend, SQLite)

    def together(self, works: Sequence[Work]) -> builtins.list[Position | Exception]:
        """Several calls of `do` in one SQLite transaction. Each is still stored whole or not at all."""
        results: builtins.list[Position | Exception] = []
        with self._store.writing() as tx:
            joint = copy(self)
            joint._store = cast(Store, _Within(tx))
            for work in works:
                try:
                    results.append(work(joint))
                except Exception as error:
                    # A full disk, say, takes the earlier inputs with it.
                    if isinstance(error, self._store.backend.error) or not tx.driver.in_transaction:
                        raise
                    results.append(error)
        return results

    def owners_token(self, *, alone: bool = False) -> str:
        with self._store.writing(tokens.OWNER) as tx:
            return tokens.issue_to_owner(tx, alone=alone)

    def _holders(self, tx: Transaction, shown: Sequence[str]) -> builtins.list[Holder]:
        """The first token must be good. Any other that has been replaced is passed over."""
        found = [tokens.holder_of(tx, token, self.owners_digest) for token in shown]
        if found[0] is None:
            raise Unauthorized("This token is unknown, or has been replaced.", "Ask for a new link.")
        return [holder for holder in found if holder]

    def admit(self, shown: Sequence[str], duel: str | None) -> tuple[builtins.list[Holder], str, str]:
        """The holders of these tokens, with the duel's id and their seat in it if one is named."""
        with self._store.reading() as tx:
            holders = self._holders(tx, shown)
            return holders, *(("", "") if duel is None else tokens.admit(tx, holders, duel))

    def issue(self, duel: str, seats: Sequence[str] | None = None) -> dict[str, str]:
        """New tokens for these seats; with None, for those that have never had one."""
        with self._writing(duel) as line:
            names = line.now.state.names
            if seats is None:
                taken = serving.seats_with_tokens(line.tx, line.duel)
                seats = [seat for seat in (REFEREE, *names, SPECTATOR) if seat not in taken]
            wanted = dict.fromkeys(read_seat(seat, names) for seat in seats)
            return {seat: tokens.issue(line.tx, line.duel, seat) for seat in wanted}

    def seat_named(self, duel: str, typed: str) -> str:
        with self._store.reading() as tx:
            return read_seat(typed, lookup.listing_of(tx, duel).fighters)

    def tree_for(self, holders: builtins.list[Holder], duel: str) -> builtins.list[Listing]:
        """Only the lines that these tokens open: how a fork with the same dice ended would give them away."""
        with self._store.reading() as tx:
            return [each for each in lookup.tree(tx, duel) if tokens.seat_in(tx, holders, each.id)]

    def steps(
        self, duel: str, seat: str, first: int, last: int | None, most: int, positions: bool
    ) -> tuple[builtins.list[Step], int]:
        """At most `most` steps of the replay, and the last step that it would reach."""
        with self._reading(duel) as line:
            last = line.head.step if last is None else line.check_step(last)
            if line.check_step(first) > last:
                raise MalformedInput(f"Step {first} comes after step {last}.")
            return tell(Sight(line, seat), first, min(last, first + most - 1), positions=positions), last

    def news(
        self, shown: Sequence[str], duel: str, seat: str, after: int, positions: bool
    ) -> tuple[builtins.list[Step], int]:
        """A follower's next steps, and the duel's last. A token that was replaced gets no more."""
        with self._store.reading() as tx:
            tokens.admit(tx, self._holders(tx, shown), duel)
            line = Line(tx, duel, self._recent)
            # Each read runs to the duel's end, so a fixed batch would make catching up quadratic.
            last = min(line.head.step, after + max(_BATCH, (line.head.step - after) // 20))
            told = tell(Sight(line, seat), after + 1, last, positions=positions) if last > after else []
            return told, line.head.step

    def heads(self, duels: Sequence[str]) -> dict[str, int]:
        with self._store.reading() as tx:
            return serving.heads(tx, duels)

    def ids(self, most: int, after: str = "") -> builtins.list[str]:
        with self._store.reading() as tx:
            return log.ids(tx, most, storable(after))

    def audit_one(self, duel: str) -> Audit:
        """One unreadable duel must not hide the verdicts of the rest."""
        try:
            return self.audit(duel)
        except StoreError as error:
            return failed(duel, Problem("store", duel, None, str(error)))

    def edition(self, duel: str, seat: str) -> tuple[str, bool]:
        """Equal for as long as this seat sees the same of this duel."""
        with self._reading(duel) as line:
            return line.head.hash, seat == REFEREE or Sight(line, seat).public

    @staticmethod
    def audit_text(text: bytes, head: str | None) -> Audit:
        if not jsonl.is_jsonl(text):
            raise MalformedInput(
                "It is not a jsonl export, so it has no hashes to check.",
                "A .duel file is checked by importing it.",
            )
        return audit_copy(jsonl.read(io.BytesIO(text)), head)
