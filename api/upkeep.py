"""Audits, checks, and looking after the store."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ..duels.audit import exported, stored, whole_store
from ..duels.audit.report import Audit
from ..duels.notation.text import opened
from ..duels.repository import lookup
from ..duels.repository.rebuild import Rebuilt
from ..duels.repository.repository import existing_store, with_derived_rows
from ..duels.secrecy.upgrade import record_secrets
from ..errors import placed
from ..events.inputs import REFEREE
from ..store.backup import Backup, back_up
from .opened import Opened, with_log

# Hypothesis is imported on first use, so that the other commands start without it.
if TYPE_CHECKING:
    from ..testing.audit import Auditor
    from ..testing.laws.claims import Claims
    from ..testing.report import Report
    from ..testing.targets import Target
    from . import DuelLog


class Upkeep(Opened):
    def audit(
        self, duel: str, *, head: str | None = None, seat: str = REFEREE, invariants: "Claims" = ()
    ) -> Audit:
        """Check a stored duel through its ancestors. `head` is a hash that was noted earlier."""
        with self._repository.store.reading() as tx:
            found = stored.audit_stored(tx, lookup.resolve(tx, duel), head, seat)
        return _auditor(invariants, seat).stored(self._repository, found) if invariants else found

    def audit_all(self, *, workers: int | None = None, invariants: "Claims" = ()) -> Iterator[Audit]:
        """Every stored duel's audit, in the order of their ids. A large store takes a process a core."""
        found = whole_store.audit_all(self._repository.store, workers)
        return _auditor(invariants).every(self._repository, found) if invariants else found

    @staticmethod
    def audit_file(
        path: str | os.PathLike[str], *, head: str | None = None, invariants: "Claims" = ()
    ) -> Audit:
        """Check a jsonl export. It needs no store."""
        with placed(os.fspath(path)), opened(path) as file:
            copy = exported.read_copy(file)
        found = exported.audit_copy(copy, head)
        return _auditor(invariants).file(path, found) if invariants else found

    def backup(
        self, to: str | os.PathLike[str], *, progress: Callable[[int, int], object] | None = None
    ) -> Backup:
        """Copy the whole store, secrets included, while play goes on. It never replaces anything.

        `to` is a new SQLite file, a folder to make one in, or the URL of an empty PostgreSQL database.
        `progress` is told how much is done, and of how much.
        """
        return self.backup_of(self._repository.store.original.address, to, progress=progress)

    @staticmethod
    def backup_of(
        db: str | os.PathLike[str] | None,
        to: str | os.PathLike[str],
        *,
        progress: Callable[[int, int], object] | None = None,
    ) -> Backup:
        """`backup`, of a store that is not open. It only reads, so an older one is not upgraded."""
        return back_up(existing_store(db), to, with_derived_rows(record_secrets), progress)

    def rebuild(self, *, progress: Callable[[int, int], object] | None = None) -> Rebuilt:
        """Remake every derived table from the steps, while play goes on, and name the damaged duels."""
        return self._repository.rebuild(progress)

    @with_log
    def check(
        target: "Target",  # noqa: N805
        *,
        rules: Mapping[str, Any] | None = None,
        invariants: "Claims" = (),
        examples: int | None = None,
        seed: int | None = None,
        progress: Callable[[int], object] | None = None,
        seconds: float | None = None,
        vary_rules: bool = False,
        rulings: bool = False,
        at: int | None = None,
        log: "DuelLog | None" = None,
        guided: bool = True,
        keep: bool = True,
        workers: int | None = 1,
    ) -> "Report":
        """`duellog.testing.check`. Called on a log, it also takes one of that log's duels."""
        given = dict(locals())
        from ..testing.check import check

        return check(**given)


def _auditor(invariants: "Claims", seat: str = REFEREE) -> "Auditor":
    from ..testing.audit import Auditor

    return Auditor(invariants, seat)
