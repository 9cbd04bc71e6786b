"""Everything that looks at the log and changes nothing."""

import builtins
import os
from collections.abc import Iterator
from typing import Any

from ..commands.names import name_key
from ..errors import MalformedInput, Refusal, StoreError, quote
from ..events.inputs import REFEREE
from ..store import derived, log
from ..store.chain import Problem
from .audit.report import Audit, audit_copy, audit_stored, failed
from .decider.registry import get_ruleset, ruleset_names
from .decider.state import Standing
from .formats import jsonl
from .notation.text import opened, storable
from .queries import stats
from .queries.diff import Diff, diff
from .queries.position import Choice, Position, Sheets, choices, position, sheets
from .queries.reference import Rules, rules_of
from .queries.replay import Step, tell
from .queries.seat_view import Sight, read_seat
from .queries.stats import Stats
from .repository import lookup, rebuild
from .repository.lookup import Listing
from .repository.repository import Shelf
from .repository.stream import Line
from .repository.unit_of_work import Draft, Orders

_STATUSES = {None: None, "over": True, "finished": True, "live": False, "unfinished": False}


def _standing(line: Line, at: int | None) -> Standing[Any]:
    return line.now if at is None or at == line.head.step else line.at(at)


class Reading(Shelf):
    def show(self, duel: str, *, at: int | None = None, seat: str = REFEREE) -> Position:
        """The position after step `at`, or now."""
        with self._reading(duel) as line:
            return position(Sight(line, seat), _standing(line, at))

    def choices(
        self, duel: str, *, at: int | None = None, seat: str = REFEREE
    ) -> dict[str, builtins.list[Choice]]:
        """Each awaited fighter's legal moves, with their cost and a line of help."""
        with self._reading(duel) as line:
            return choices(Sight(line, seat), _standing(line, at))

    def orders(self, duel: str, *, seat: str = REFEREE) -> dict[str, Orders]:
        """The standing orders that this seat may know of: a fighter's own, or all for the referee."""
        with self._reading(duel) as line:
            names, draft = line.now.state.names, Draft.continuing(line)
            seat = read_seat(seat, names)
            known = {name: draft.orders_of(name) for name in names if seat in (name, REFEREE)}
        return {name: orders for name, orders in known.items() if orders.moves}

    def sheets(self, duel: str, *, at: int | None = None) -> Sheets:
        """The sheets and house rules in force."""
        with self._reading(duel) as line:
            return sheets(_standing(line, at))

    def replay(
        self,
        duel: str,
        *,
        first: int = 0,
        last: int | None = None,
        seat: str = REFEREE,
        positions: bool = False,
    ) -> builtins.list[Step]:
        """The story of steps `first` to `last`; with `positions`, each has the position after it."""
        with self._reading(duel) as line:
            last = line.head.step if last is None else line.check_step(last)
            if line.check_step(first) > last:
                raise MalformedInput(f"Step {first} comes after step {last}.")
            return tell(Sight(line, seat), first, last, positions=positions)

    def diff(self, a: str, b: str, *, seat: str = REFEREE) -> Diff:
        """Where two lines part, and how they end."""
        with self._reading(a) as line:
            other = Line(line.tx, lookup.resolve(line.tx, b), self._recent)
            return diff(Sight(line, seat), Sight(other, seat))

    def tree(self, duel: str) -> builtins.list[Listing]:
        """The duel's whole family: the root first, and each fork after its parent."""
        with self._store.reading() as tx:
            return lookup.tree(tx, lookup.resolve(tx, duel))

    def list(
        self,
        *,
        ruleset: str | None = None,
        fighter: str | None = None,
        status: str | None = None,
        archived: bool = False,
        limit: int = 50,
        after: str | None = None,
    ) -> builtins.list[Listing]:
        """A page of duels, newest first. `status` is live or over; `after` is the last of the page before."""
        status = status and status.strip().lower()
        if status not in _STATUSES:
            raise MalformedInput(f"{quote(status)} is not a status.", "A duel is live or over.")
        if not 1 <= limit < 2**31:
            raise MalformedInput(f"A page cannot hold {limit} duels.")
        with self._store.reading() as tx:
            rows = derived.page(
                tx,
                limit,
                None if after is None else derived.summary(tx, lookup.resolve(tx, after)),
                ruleset=None if ruleset is None else get_ruleset(ruleset).name,
                fighter_key=None if fighter is None else name_key(storable(fighter)),
                over=_STATUSES[status],
                archived=archived,
            )
        return [lookup.listing(row) for row in rows]

    def count(self) -> int:
        """How many duels are stored, forks and archived ones included."""
        with self._store.reading() as tx:
            return log.count(tx)

    def stats(self, duel: str, *, seat: str = REFEREE) -> Stats:
        """Each fighter's rolls, moves and damage in one duel."""
        with self._reading(duel) as line:
            return stats.of_duel(Sight(line, seat))

    def career(self, fighter: str, *, ruleset: str | None = None, forks: bool = False) -> Stats:
        """The same, summed over every stored duel that has a fighter of this name."""
        with self._store.reading() as tx:
            return stats.of_fighter(tx, storable(fighter), ruleset and get_ruleset(ruleset).name, forks=forks)

    @staticmethod
    def rulesets() -> builtins.list[str]:
        """The names of the installed rule sets."""
        return ruleset_names()

    @staticmethod
    def rules(ruleset: str) -> Rules:
        """A rule set's moves, sheet keys, house rules and ready-made fighters."""
        return rules_of(get_ruleset(ruleset))

    def audit(self, duel: str, *, head: str | None = None, seat: str = REFEREE) -> Audit:
        """Check a stored duel through its ancestors. `head` is a hash that was noted earlier."""
        with self._store.reading() as tx:
            duel = lookup.resolve(tx, duel)
            if seat != REFEREE and (summary := derived.listed(tx, duel)):
                seat = read_seat(seat, lookup.listing(summary).fighters)
            return audit_stored(tx, duel, head, seat)

    def audit_all(self) -> Iterator[Audit]:
        """Every stored duel's audit, one at a time."""
        for duel in rebuild.every_id(self._store):
            try:
                with self._store.reading() as tx:
                    report = audit_stored(tx, duel)
            except StoreError as error:
                if not self._store.is_reachable():
                    raise
                report = failed(str(duel), Problem("store", str(duel), None, str(error)))
            yield report
        if problem := rebuild.stray_damage(self._store):
            yield failed(problem.duel, problem)

    @staticmethod
    def audit_file(path: str | os.PathLike[str], *, head: str | None = None) -> Audit:
        """Check a jsonl export. It needs no store."""
        try:
            with opened(path) as file:
                if not jsonl.is_jsonl(file.read(400)):
                    raise MalformedInput(
                        "It is not a jsonl export, so it has no hashes to check.",
                        "A .duel file is checked by importing it.",
                    )
                file.seek(0)
                copy = jsonl.read(file)
        except Refusal as refusal:
            raise refusal.at(os.fspath(path)) from None
        return audit_copy(copy, head)
