"""Reads a duel's stream of records through its ancestors."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import starmap
from typing import Any

from msgspec import Struct
from sqlalchemy import CTE, Select, Table, bindparam, func, literal, or_, select, text, union

from ..errors import StoreError
from ..events import limits
from . import checksums, derived, labels, sequence
from .record import Record
from .tables import entrants, forks, published_duels, snapshots, steps, summaries
from .transaction import Transaction

#: Beyond every step.
END = 2**31 - 1

_DUEL = bindparam("duel", type_=steps.c.duel_id.type)
_RANGE = (steps.c.duel_id == _DUEL) & steps.c.step.between(bindparam("first"), bindparam("last"))
_PAGE = 2_000
_STEPS = select(steps).where(_RANGE).order_by(steps.c.step).limit(_PAGE)
_LAST_STEP = select(steps).where(steps.c.duel_id == _DUEL).order_by(steps.c.step.desc()).limit(1)
_ABOUT_SEEDS = (
    select(steps)
    .where(steps.c.duel_id == _DUEL)
    .where(or_(*(steps.c.input.startswith(f'{{"type":"{kind}"') for kind in ("open", "commit", "reveal"))))
    .order_by(steps.c.step)
)
_FORK = select(forks).where(forks.c.duel_id == _DUEL)
_ANY_TRACE = union(*(select(t.c.duel_id).where(t.c.duel_id == _DUEL) for t in (steps, forks, summaries)))
_LOAD = text("""
    SELECT id, summaries.head, summaries.commitment, seed,
           EXISTS (SELECT 1 FROM published_seeds WHERE commitment = summaries.commitment),
           EXISTS (SELECT 1 FROM duellog_holdings WHERE duel_id = id),
           (SELECT count(*) FROM orders WHERE duel_id = id), EXISTS (SELECT 1 FROM forks WHERE duel_id = id),
           (SELECT max(serial) FROM duellog_comments WHERE duel_id = found.id),
           published_duels.*, labels.*, steps.*
    FROM (SELECT coalesce(
        (SELECT duel_id FROM steps WHERE duel_id = :duel ORDER BY step LIMIT 1),
        (SELECT duel_id FROM forks WHERE duel_id = :duel),
        (SELECT min(duel_id) FROM labels AS named WHERE name_key = :duel
            AND serial = (SELECT max(serial) FROM labels WHERE duel_id = named.duel_id))) AS id) AS found
    LEFT JOIN published_duels ON published_duels.duel_id = id
        AND published_duels.step = (SELECT max(step) FROM published_duels WHERE duel_id = id)
    LEFT JOIN labels ON labels.duel_id = id AND serial = (SELECT max(serial) FROM labels WHERE duel_id = id)
    LEFT JOIN steps ON steps.duel_id = id AND steps.step = (SELECT max(step) FROM steps WHERE duel_id = id)
    LEFT JOIN summaries ON summaries.duel_id = id
    LEFT JOIN seeds ON seeds.commitment = summaries.commitment
""")
_PUBLISHED, _STEP = len(published_duels.c), len(steps.c)


def _ancestry() -> Select[Any]:
    # The count ends the climb even if damage has made a loop of parents.
    line = _FORK.add_columns(literal(1).label("height")).cte("line", recursive=True)
    above = select(forks, line.c.height + 1).where(
        forks.c.duel_id == line.c.parent, line.c.height <= limits.FORK_DEPTH
    )
    line = line.union_all(above)
    return select(*(line.c[each.name] for each in forks.columns)).order_by(line.c.height)


def _below() -> CTE:
    below = select(forks.c.duel_id).where(forks.c.parent == _DUEL).cte("below", recursive=True)
    return below.union(select(forks.c.duel_id).where(forks.c.parent == below.c.duel_id))


def _ids(*tables: Table) -> Select[Any]:
    def page(id: Any) -> Select[Any]:
        found = select(id).where(id > bindparam("after"), id < bindparam("before"))
        return select(found.group_by(id).order_by(id).limit(bindparam("most")).subquery())

    every = union(*(page(table.c.duel_id) for table in tables)).subquery()
    return select(every).order_by(every.c.duel_id).limit(bindparam("most"))


_DESCENDANTS = select(forks).where(forks.c.duel_id.in_(select(_below())))
_ANCESTRY, _IDS = _ancestry(), _ids(steps, forks, summaries)


class LostSteps(StoreError):
    """A duel's end has been cut off, so nothing was added to it."""


class Loaded(Struct, frozen=True):
    """All that a move usually reads. It comes in one statement, since each costs more than the rules do."""

    head: Record
    label: labels.Label
    #: The last step that has been published, or -1.
    published: int
    #: The commitment that the summary notes, with its seed, and whether that has been published.
    commitment: str | None
    seed: str | None
    seed_published: bool
    #: It has, or had, a secret of another duel's.
    holds_any: bool
    orders_given: int
    is_fork: bool
    #: The serial of the duel's own last comment.
    last_comment: int | None
    #: The summary has another last step than the log.
    end_in_doubt: bool


def load(tx: Transaction, key: str) -> Loaded | None:
    """The duel whose id this is, or else whose name has this key."""
    row = tx.direct(_LOAD, duel=key).fetchone()
    duel, noted, commitment, seed, seed_published, holds_any, orders, is_fork, comment, *rest = row
    if duel is None:
        return None
    published, named, step = rest[:_PUBLISHED], rest[_PUBLISHED:-_STEP], rest[-_STEP:]
    label = labels.read_label(named if named[0] else None)
    if key not in (duel, label.name_key):
        raise StoreError("That name's record is damaged. Use the duel's id, and run duellog audit --all.")
    if (last := Record(*step) if step[0] else head(tx, duel)) is None:
        return None
    dice = commitment, seed and str(seed), bool(seed_published)
    return Loaded(
        last,
        label,
        checksums.read_published(published),
        *dice,
        bool(holds_any),
        orders,
        bool(is_fork),
        comment,
        noted != last.step,
    )


def head(tx: Transaction, duel: str) -> Record | None:
    """The duel's last record, or None if there is no such duel."""
    row = tx.direct(_LAST_STEP, duel=duel).fetchone()
    return Record(*row) if row else fork_of(tx, duel)


def has_trace(tx: Transaction, duel: str) -> bool:
    return tx.row(_ANY_TRACE, duel=duel) is not None


class Loss(Struct, frozen=True):
    #: The first step that is missing. None if steps were replaced instead.
    step: int | None
    #: Goes on from "The duel".
    what: str


def lost(tx: Transaction, duel: str, stream: Sequence[Record], stored: int | None = None) -> Loss | None:
    """What the duel's other rows remember that its stream no longer has. A chain cannot show its own end.

    `stored` is the last step in the store, if `stream` runs on with records that are about to be added.
    """
    last = stream[-1].step if stream else -1
    stored = last if stored is None else stored
    marks = [noted] if (noted := derived.noted_head(tx, duel)) else []
    if (snapshot := derived.last_snapshot(tx, duel)) and snapshot.checksum == snapshot.true_checksum():
        marks.append((snapshot.step, snapshot.hash))
    hashes = {record.hash for record in stream} if marks else set()
    gone = [step for step, hash in marks if hash not in hashes]
    # Keys, orders and numbers name no hash: only a summary or a snapshot can vouch for steps that come back.
    spoken_of = max(checksums.last_step_noted(tx, duel), sequence.last_step(tx, duel))
    if spoken_of > (last if any(step >= spoken_of for step, _ in marks) else stored):
        gone.append(spoken_of)
    if gone and max(gone) > stored:
        return Loss(stored + 1, f"had reached step {max(gone)}")
    return Loss(None, f"had another step {min(gone)} than it has now") if gone else None


def fork_of(tx: Transaction, duel: str) -> Record | None:
    row = tx.row(_FORK, duel=duel)
    return Record.of_fork(row) if row else None


def ancestry(tx: Transaction, duel: str) -> list[Record]:
    """The fork records from this duel's own up to the root's child's. A root has none."""
    return list(map(Record.of_fork, tx.rows(_ANCESTRY, duel=duel)))


def descendants(tx: Transaction, duel: str) -> list[Record]:
    """The record of every fork below this duel."""
    return list(map(Record.of_fork, tx.rows(_DESCENDANTS, duel=duel)))


def about_seeds(tx: Transaction, duel: str) -> list[Record]:
    """The duel's own steps that open it, commit to a seed or reveal one."""
    return list(starmap(Record, tx.rows(_ABOUT_SEEDS, duel=duel)))


def _own_steps(tx: Transaction, duel: str, first: int, last: int) -> list[Record]:
    rows = tx.direct(_STEPS, duel=duel, first=first, last=last).fetchall()
    records = list(starmap(Record, rows))
    while len(rows) == _PAGE:
        rows = tx.direct(_STEPS, duel=duel, first=int(records[-1].step) + 1, last=last).fetchall()
        # A long duel says the same things over and over. One copy of each halves the memory that it takes.
        share: Callable[[Any, Any], Any] = {}.setdefault
        records += [Record(*map(share, row, row)) for row in rows]
    return records


def read(
    tx: Transaction, duel: str, first: int = 0, last: int = END, forks: Sequence[Record] | None = None
) -> list[Record]:
    """The duel's stream from step `first` to `last`, with each fork's record after the step it leaves.

    `forks` is its ancestry, if that is at hand.
    """
    own = _own_steps(tx, duel, first, last)
    if own and own[0].step == first:
        return own
    parts = [own]
    for fork in ancestry(tx, duel) if forks is None else forks:
        if not isinstance(fork.step, int) or fork.step < first:
            break
        if fork.step <= last:
            parts.append([fork])
            last = fork.step
        parts.append(_own_steps(tx, str(fork.parent), first, last))
    return [record for part in reversed(parts) for record in part]


def ids(tx: Transaction, most: int, after: str = "", before: str = "\U0010ffff") -> list[str]:
    """Duels' ids in order. One that has lost its steps or its summary is still among them."""
    return [duel for (duel,) in tx.rows(_IDS, most=most, after=after, before=before)]


def recorded(tx: Transaction) -> list[str]:
    """Every duel that has a record. It needs no other table, and so works on a store of any schema."""
    return sorted(
        (duel for (duel,) in tx.rows(union(select(steps.c.duel_id), select(forks.c.duel_id)))), key=str
    )


@cache
def _mentioned() -> Select[Any]:
    return _ids(steps, forks, *checksums.KINDS, summaries, entrants, snapshots)


def mentioned(tx: Transaction, most: int, after: str = "") -> list[str]:
    """The same, with every id that any row speaks of, even if that row is all that is left."""
    return [duel for (duel,) in tx.rows(_mentioned(), most=most, after=after, before="\U0010ffff")]


def every(page: Callable[[str], Sequence[str]]) -> Iterator[Sequence[str]]:
    """Pages through ids. `page` gives the next ones after its argument, or none."""
    after = ""
    while found := page(after):
        yield found
        after = found[-1]


def has_more_steps_than(tx: Transaction, most: int) -> bool:
    return tx.row(select(steps.c.step).offset(most).limit(1)) is not None


def count(tx: Transaction) -> int:
    return tx.connection.execute(select(func.count()).select_from(summaries)).scalar_one()
