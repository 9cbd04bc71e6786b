"""Looks over a whole store for damage that needs no rule set to be seen."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from sqlalchemy import Table, or_, select

from . import checksums, guards, log
from .backend import Backend
from .chain import is_linked
from .record import NO_HASH, Record
from .tables import forks, published_seeds, seeds, steps, summaries
from .transaction import Transaction

_COMMITMENT = re.compile(r'"commitment":"([0-9a-f]{64})"')
_UNUSED = select(seeds.c.commitment).where(
    ~select(summaries).filter_by(commitment=seeds.c.commitment).exists()
)
_PAGE = 1_000


def broken_chains(tx: Transaction) -> Iterator[str]:
    """Each duel whose own records do not give their hashes, or end before its other rows say."""
    pages = log.every(partial(log.mentioned, tx, _PAGE))
    return (duel for page in pages for duel in page if not _is_whole(tx, duel))


def broken_hashes(tx: Transaction) -> list[str]:
    """Only the former, for a store of any schema, or one that lacks some of the other tables."""
    leaving = (Record.of_fork(row) for page in tx.pages(forks) for row in page)
    own = (Record(*row) for page in tx.pages(steps, *tx.columns(steps)) for row in page)
    broken, last = set(), dict[str, str]()
    for record in chain(leaving, own):
        if not is_linked([record], None if record.parent else last.get(record.duel_id, NO_HASH)):
            broken.add(record.duel_id)
        last[record.duel_id] = record.hash
    return sorted(broken, key=str)


def _is_whole(tx: Transaction, duel: str) -> bool:
    records = _linked_records(tx, duel)
    return bool(records) and not log.lost(tx, duel, records)


def _linked_records(tx: Transaction, duel: str) -> list[Record]:
    """The duel's own records, or none if they do not give their hashes."""
    fork = log.fork_of(tx, duel)
    if fork and not isinstance(fork.step, int):
        return []
    records: list[Record] = [fork] if fork else []
    records += log.read(tx, duel, fork.step + 1 if fork else 0, forks=())
    return records if records and is_linked(records, None if fork else NO_HASH) else []


def stray_seeds(tx: Transaction) -> int:
    """How many seeds no record commits to. Each is what a deleted duel, or step, has left behind."""
    unused = {commitment for (commitment,) in tx.rows(_UNUSED)}
    for table in (steps, forks) if unused else ():
        for events in _committing(tx, table):
            unused.difference_update(_COMMITMENT.findall(str(events)))
    return len(unused)


def _committing(tx: Transaction, table: Table) -> Iterator[object]:
    commits = or_(table.c.step == 0, table.c.events.contains('{"type":"Committed"'))
    query = select(table.c.events).where(commits).execution_options(yield_per=_PAGE)
    return iter(tx.connection.scalars(query))


def altered_rows(tx: Transaction) -> list[str]:
    """The kinds of row that are not as they were written, and that belong to no stored duel."""
    kinds = {what for what, duel in checksums.all_damaged(tx) if log.head(tx, duel) is None}
    if not all(checksums.is_sound(row) for page in tx.pages(published_seeds) for row in page):
        kinds.add("published seed")
    return sorted(kinds)


def unguarded(tx: Transaction, backend: Backend) -> str:
    """In words, or empty."""
    names = sorted(set(guards.missing(tx, backend).values()))
    return f"the triggers that guard {', '.join(names)} were dropped or switched off" if names else ""
