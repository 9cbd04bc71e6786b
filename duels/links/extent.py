"""How large a duel is, found without reading its steps."""

from contextlib import suppress

from msgspec import Struct

from ...errors import DuellogError
from ...events.inputs import REFEREE
from ...store import checksums, comments, derived, log, quotas
from ...store.quotas import Account
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider.registry import get_ruleset
from ..repository import snapshots
from ..repository.cache import StateCache


class Lineage(Struct, frozen=True):
    """It never changes."""

    #: The number of its ancestors.
    depth: int = 0
    #: The fighter's or spectator's link that it, or an ancestor, was forked through.
    guest: Account | None = None


class Extent(Lineage, frozen=True):
    last_step: int = 0
    comments: int = 0
    #: The steps that this process must fold to have the present state, at most.
    unfolded: int = 0


def lineage_of(tx: Transaction, duel: str) -> Lineage:
    forks = log.ancestry(tx, duel)
    # A guest's fork from before there were charges, or from another store, has no maker.
    guests = [(str(fork.parent), fork.author) for fork in reversed(forks) if fork.author != REFEREE]
    return Lineage(len(forks), quotas.maker_of(tx, duel) or next(iter(guests), None))


def extent_of(tx: Transaction, cache: StateCache, head: Record | None, lineage: Lineage) -> Extent:
    """`head` is the duel's last record. Damage is left for whatever reads the duel to report."""
    last = said = unfolded = 0
    with suppress(DuellogError):
        if head:
            last, said = checksums.number(head.step), comments.count(tx, head.duel_id)
            unfolded = 0 if cache.get(head.hash) else last - _last_snapshot(tx, head.duel_id, last)
    return Extent(lineage.depth, lineage.guest, last, said, unfolded)


def _last_snapshot(tx: Transaction, duel: str, last: int) -> int:
    if last < snapshots.EVERY or (summary := derived.summary(tx, duel)) is None:
        return 0
    found = derived.latest_snapshot(tx, duel, last, snapshots.code_version(get_ruleset(summary.ruleset)))
    return checksums.number(found.step) if found else 0
