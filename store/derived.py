"""What can be thrown away and made again from the steps: summaries for lists, and snapshots."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import starmap
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import Select, bindparam, delete, select, tuple_, update

from .ledgers import in_force
from .record import Record, checksum
from .tables import DERIVED, entrants, forks, labels, snapshots, summaries
from .transaction import Transaction


class Summary(Struct, frozen=True):
    """`fighters` and `outcome` are JSON; an unfinished duel has no outcome."""

    duel_id: str
    ruleset: str
    title: str
    fighters: str
    created: str
    head: int
    hash: str
    updated: str
    outcome: str | None
    commitment: str
    revealed: int
    known: int


class Listed(Summary, frozen=True):
    name: str | None
    archived: int | None
    parent: str | None
    forked_at: int | None


class Snapshot(Struct, frozen=True):
    duel_id: str
    step: int
    #: Of the record that it stands after.
    hash: str
    #: The version of the code that folded it.
    code: str
    standing: str
    checksum: str = ""

    def true_checksum(self) -> str:
        return checksum(*astuple(self)[:-1])


_DUEL = bindparam("duel", type_=summaries.c.duel_id.type)
_STATUS = ("outcome", "commitment", "revealed", "known")
_FIELDS = [summaries.c[name] for name in Summary.__struct_fields__]
_SUMMARY = select(*_FIELDS).where(summaries.c.duel_id == _DUEL)
_HEAD = select(summaries.c.head, summaries.c.hash, summaries.c.checksum).where(summaries.c.duel_id == _DUEL)
_MOVE_HEAD = (
    update(summaries)
    .where(summaries.c.duel_id == _DUEL)
    .values({name: bindparam(f"new_{name}") for name in ("head", "hash", "updated", "checksum")})
)
_ADVANCE = _MOVE_HEAD.where(summaries.c.head == bindparam("step"), summaries.c.hash == bindparam("prev"))
_RESTATE = (
    update(summaries)
    .where(summaries.c.duel_id == _DUEL)
    .values({name: bindparam(f"new_{name}") for name in _STATUS})
)
_SAME_SEED = summaries.c.commitment == bindparam("commitment")
_PLAYING_ON = (
    select(summaries.c.known)
    .where(_SAME_SEED, summaries.c.outcome.is_(None), summaries.c.revealed == 0)
    .order_by(summaries.c.known)
    .limit(1)
)
_USING = select(summaries.c.duel_id).where(_SAME_SEED).limit(1)
_REVEALED = _USING.where(summaries.c.revealed == 1)
_KNOWN = _USING.where(summaries.c.known == 1)
_LISTED = (
    select(*_FIELDS, labels.c.name, labels.c.archived, forks.c.parent, forks.c.step)
    .select_from(summaries)
    .outerjoin(labels, (labels.c.duel_id == summaries.c.duel_id) & in_force(labels))
    .outerjoin(forks, forks.c.duel_id == summaries.c.duel_id)
)
_ONE_LISTED = _LISTED.where(summaries.c.duel_id == _DUEL)
_ENTRANTS = select(entrants.c.name_key, entrants.c.created).where(entrants.c.duel_id == _DUEL)
_DROP_ENTRANTS = delete(entrants).where(entrants.c.duel_id == _DUEL)
_ANY = [select(table.c.duel_id).limit(1) for table in (summaries, entrants)]
_SNAPSHOTS = select(snapshots).where(snapshots.c.duel_id == _DUEL)
_LATEST_SNAPSHOT = (
    _SNAPSHOTS.where(snapshots.c.step <= bindparam("step"), snapshots.c.code == bindparam("code"))
    .order_by(snapshots.c.step.desc())
    .limit(1)
)
_LAST_SNAPSHOT = _SNAPSHOTS.order_by(snapshots.c.step.desc()).limit(1)
_DROP_SNAPSHOT = delete(snapshots).where(snapshots.c.duel_id == _DUEL, snapshots.c.step == bindparam("step"))
_FORGET = [delete(table).where(table.c.duel_id == _DUEL) for table in DERIVED]


def summary(tx: Transaction, duel: str) -> Summary | None:
    row = tx.row(_SUMMARY, duel=duel)
    return Summary(*row) if row else None


def add_summary(tx: Transaction, new: Summary, name_keys: Iterable[str]) -> None:
    tx.insert(summaries, [(*astuple(new), checksum(new.duel_id, new.head, new.hash))])
    tx.change(_DROP_ENTRANTS, duel=new.duel_id)
    tx.insert(entrants, [(key, new.created, new.duel_id) for key in name_keys])


def entered(tx: Transaction, duel: str) -> set[tuple[str, str]]:
    """The name key and the time of each row by which a list finds this duel from a fighter."""
    return {(key, created) for key, created in tx.rows(_ENTRANTS, duel=duel)}


def is_empty(tx: Transaction) -> bool:
    """Whether a table that has rows for every duel has none."""
    return not all(tx.row(query) for query in _ANY)


def move_head(tx: Transaction, last: Record, *, only_from: tuple[int, str] | None = None) -> bool:
    """Note a duel's new last record. False if its summary was not at the step and hash `only_from`."""
    values = {"new_head": last.step, "new_hash": last.hash, "new_updated": last.time}
    values |= {"duel": last.duel_id, "new_checksum": checksum(last.duel_id, last.step, last.hash)}
    step, prev = only_from or (None, None)
    return bool(tx.direct(_ADVANCE if only_from else _MOVE_HEAD, step=step, prev=prev, **values).rowcount)


def noted_head(tx: Transaction, duel: str) -> tuple[int, str] | None:
    """The last step and hash that the duel's summary noted, unless that is damaged."""
    row = tx.row(_HEAD, duel=duel)
    return (row[0], row[1]) if row and row[2] == checksum(duel, row[0], row[1]) else None


def restate(tx: Transaction, duel: str, status: Sequence[object]) -> None:
    """Appending moves a summary's head; this changes the rest, which seldom does."""
    tx.change(_RESTATE, duel=duel, **{f"new_{name}": new for name, new in zip(_STATUS, status, strict=True)})


def seed_in_play(tx: Transaction, commitment: str, *, count_known: bool) -> bool:
    """Whether an unfinished, unrevealed duel uses this seed."""
    row = tx.row(_PLAYING_ON, commitment=commitment)
    return row is not None and (count_known or not row[0])


def uses_seed(tx: Transaction, commitment: str) -> bool:
    return tx.row(_USING, commitment=commitment) is not None


def seed_known(tx: Transaction, commitment: str) -> bool:
    return tx.row(_KNOWN, commitment=commitment) is not None


def seed_revealed(tx: Transaction, commitment: str) -> bool:
    return tx.row(_REVEALED, commitment=commitment) is not None


def listed(tx: Transaction, duel: str) -> Listed | None:
    row = tx.row(_ONE_LISTED, duel=duel)
    return Listed(*row) if row else None


@cache
def _page(ruleset: bool, fighter: bool, over: bool | None, archived: bool) -> Select[Any]:
    query, order = _LISTED, summaries.c
    if fighter:
        order = entrants.c
        query = query.join(entrants, entrants.c.duel_id == summaries.c.duel_id)
        query = query.where(entrants.c.name_key == bindparam("fighter"))
    if ruleset:
        query = query.where(summaries.c.ruleset == bindparam("ruleset"))
    if over is not None:
        query = query.where(summaries.c.outcome.is_not(None) if over else summaries.c.outcome.is_(None))
    if not archived:
        # Spelt so that PostgreSQL expects most rows to pass. Otherwise it sorts the whole table for one page.
        query = query.where(labels.c.archived.is_distinct_from(1))
    query = query.where(tuple_(order.created, order.duel_id) < tuple_(bindparam("created"), _DUEL))
    return query.order_by(order.created.desc(), order.duel_id.desc()).limit(bindparam("most"))


def page(
    tx: Transaction,
    most: int,
    after: Summary | None = None,
    *,
    ruleset: str | None = None,
    fighter_key: str | None = None,
    over: bool | None = None,
    archived: bool = False,
) -> list[Listed]:
    """The newest duels that are older than `after`."""
    rows = tx.rows(
        _page(ruleset is not None, fighter_key is not None, over, archived),
        most=most,
        created=after.created if after else "~",
        duel=after.duel_id if after else "",
        ruleset=ruleset,
        fighter=fighter_key,
    )
    return list(starmap(Listed, rows))


def latest_snapshot(tx: Transaction, duel: str, step: int, code: str) -> Snapshot | None:
    row = tx.row(_LATEST_SNAPSHOT, duel=duel, step=step, code=code)
    return Snapshot(*row) if row else None


def last_snapshot(tx: Transaction, duel: str) -> Snapshot | None:
    row = tx.row(_LAST_SNAPSHOT, duel=duel)
    return Snapshot(*row) if row else None


def all_snapshots(tx: Transaction, duel: str) -> list[Snapshot]:
    return list(starmap(Snapshot, tx.rows(_SNAPSHOTS, duel=duel)))


def keep_snapshots(tx: Transaction, taken: Sequence[Snapshot]) -> None:
    for each in taken:
        tx.change(_DROP_SNAPSHOT, duel=each.duel_id, step=each.step)
    tx.insert(snapshots, [(*astuple(each)[:-1], each.true_checksum()) for each in taken])


def forget(tx: Transaction, duel: str) -> None:
    for statement in _FORGET:
        tx.change(statement, duel=duel)
