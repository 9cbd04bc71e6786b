"""Numbers the records that have none, such as an older store's, in the order in which they were made."""

from collections.abc import Iterator
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Exists,
    Integer,
    MetaData,
    Table,
    bindparam,
    cast,
    func,
    select,
)

from . import log
from .backend import Progress, Row
from .sequence import last as last_number
from .tables import NUMBERED, forks, sequence, steps, summaries
from .transaction import Transaction

_PAGE = 20
_ROWS = 10_000

# Steps of one duel that were written together. The database sorts them, so memory does not grow with it.
_runs = Table(
    "duellog_runs",
    MetaData(),
    Column("time", steps.c.time.type, primary_key=True),
    # Where the times are equal, a parent comes before its forks.
    Column("depth", Integer, primary_key=True),
    Column("duel_id", steps.c.duel_id.type, primary_key=True),
    Column("first", Integer, primary_key=True),
    Column("last", Integer),
    prefixes=["TEMPORARY"],
    sqlite_with_rowid=False,
)


def _same_record(table: Table) -> list[ColumnElement[bool]]:
    return [sequence.c.duel_id == table.c.duel_id, sequence.c.step == table.c.step]


def _is_numbered(table: Table) -> Exists:
    return select(sequence).where(*_same_record(table)).exists()


_IS_FORK = select(forks).where(forks.c.duel_id == steps.c.duel_id).exists()
_LATEST = select(func.max(steps.c.time)).where(
    steps.c.duel_id == bindparam("duel"), steps.c.step <= bindparam("step")
)
_NUMBER = sequence.c.sequence
# SQLite would take a fraction in a number's place.
_COUNTS = select(
    func.count().filter(cast(_NUMBER, BigInteger) == _NUMBER), func.min(_NUMBER), func.max(_NUMBER)
)


def _beginning(tx: Transaction, fork: str) -> tuple[str, int]:
    """The latest time on a fork's line as far as its own record, and how deep it lies."""
    line = log.ancestry(tx, fork)
    shared = (tx.rows(_LATEST, duel=each.parent, step=each.step)[0][0] or "" for each in line)
    return max(map(str, [*shared, *(each.time for each in line)])), len(line)


def _unnumbered(tx: Transaction, table: Table, *columns: ColumnElement[Any]) -> Iterator[Row]:
    for page in tx.pages(table, table.c.duel_id, table.c.step, *columns, _is_numbered(table)):
        yield from (row[:-1] for row in page if not row[-1] and isinstance(row[1], int))


def _runs_of_each_duel(tx: Transaction) -> Iterator[list[Row]]:
    """Clocks can be wrong, so a record counts as no earlier than any before it on its line."""
    for duel, step in _unnumbered(tx, forks):
        yield [(*_beginning(tx, duel), duel, step, step)]
    for (duel, is_fork), own in groupby(_unnumbered(tx, steps, steps.c.time, _IS_FORK), itemgetter(0, 3)):
        latest, depth = _beginning(tx, duel) if is_fork else ("", 0)
        runs: list[Row] = []
        for _, step, time, _ in own:
            latest = max(latest, str(time))
            goes_on = runs and runs[-1][0] == latest and runs[-1][-1] == step - 1
            runs.append((latest, depth, duel, runs.pop()[-2] if goes_on else step, step))
        yield runs


def number_the_rest(tx: Transaction, progress: Progress) -> None:
    """The writer holds every lock. `progress` counts the duels that are read, and then the records."""
    _runs.create(tx.connection)
    duels, each_duel, read, total = log.count(tx), _runs_of_each_duel(tx), 0, 0
    while batch := list(islice(each_duel, _PAGE)):
        runs = list(chain(*batch))
        tx.bulk_insert(_runs, runs)
        total += sum(last - first + 1 for *_, first, last in runs)
        progress(min(read := read + len(batch), duels), duels)
    start, done, rows = last_number(tx), 0, list[Row]()
    for *_, duel, first, last in (run for runs_page in tx.pages(_runs) for run in runs_page):
        for step in range(first, last + 1):
            rows.append((start + (done := done + 1), duel, step))
        if len(rows) >= _ROWS or done == total:
            tx.bulk_insert(sequence, rows)
            progress(done, total)
            rows = []
    _runs.drop(tx.connection)


def has_unnumbered(tx: Transaction) -> bool:
    """Only where another program has written to the store."""
    return any(tx.row(select(table.c.step).where(~_is_numbered(table)).limit(1)) for table in NUMBERED)


def _has_lost_a_record(tx: Transaction) -> bool:
    """Of which no summary tells. Where one does, the duel's own audit says so."""
    noted = select(summaries).where(
        summaries.c.duel_id == sequence.c.duel_id, summaries.c.head >= sequence.c.step
    )
    stored = (select(table).where(*_same_record(table)).exists() for table in NUMBERED)
    return tx.row(select(sequence).where(~noted.exists(), *(~each for each in stored)).limit(1)) is not None


def faults(tx: Transaction) -> list[str]:
    """Numbers run from 1 with no gap, every record has one, and every number has its record."""
    count, first, last = tx.rows(_COUNTS)[0]
    found = {
        "The sequence numbers have a gap.": count and (first, last) != (1, count),
        "A record has no sequence number. Run duellog rebuild.": has_unnumbered(tx),
        "A record that was given a sequence number is missing.": _has_lost_a_record(tx),
    }
    return [fault for fault, is_so in found.items() if is_so]
