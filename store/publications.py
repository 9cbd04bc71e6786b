"""Whose each seed is, which steps and seeds are public, and what each duel holds of another's secrets."""

from collections.abc import Container, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import bindparam, exists, select

from . import checksums
from .tables import holdings, published_duels, published_seeds, seed_owners
from .transaction import Transaction

_PUBLISHED = select(published_duels).where(published_duels.c.duel_id.in_(bindparam("duels", expanding=True)))
_STEP = select(published_duels).filter_by(duel_id=bindparam("duel"), step=bindparam("step"))
_SEED = select(published_seeds).filter_by(commitment=bindparam("commitment"))
# Before schema 3, any duel could publish a seed. Such a row counts once the seed's own duel has done so.
_TOLD = exists().where(
    published_duels.c.duel_id == seed_owners.c.duel_id, published_duels.c.step >= seed_owners.c.step
)
_PUBLIC_SEED = _SEED.where(~exists().where(seed_owners.c.commitment == published_seeds.c.commitment, ~_TOLD))
_OWNER = select(seed_owners).filter_by(commitment=bindparam("commitment"))
_OWNED = select(seed_owners).filter_by(duel_id=bindparam("duel"))
_HELD = select(holdings).filter_by(duel_id=bindparam("duel"))


class Holding(Struct, frozen=True):
    """Another duel's secret: a seed, taken up at step `first`, or else what its steps so numbered hide."""

    owner: str
    commitment: str
    first: int
    last: int
    #: It makes its holder private, for as long as it is secret.
    private: bool = True


def published(tx: Transaction, duels: Sequence[str]) -> dict[str, int]:
    """The last public step of each that has one."""
    return dict(sorted((row[0], checksums.read_published(row)) for row in tx.rows(_PUBLISHED, duels=duels)))


def has_seed(tx: Transaction, commitment: str) -> bool:
    row = tx.direct(_PUBLIC_SEED, commitment=commitment).fetchone()
    return row is not None and checksums.is_sound(row)


def publish(tx: Transaction, duel: str, step: int, only: Container[str] | None = None) -> None:
    """Its own steps and seeds up to this step, or `only` some of those seeds. The writer holds its lock."""
    if not tx.direct(_STEP, duel=duel, step=step).fetchone():
        checksums.keep(tx, published_duels, duel, step)
    for row in filter(checksums.is_sound, tx.direct(_OWNED, duel=duel).fetchall()):
        commitment = row[1]
        is_due = row[2] <= step and (only is None or commitment in only)
        if is_due and not tx.direct(_SEED, commitment=commitment).fetchone():
            checksums.keep(tx, published_seeds, commitment)


def owner_of(tx: Transaction, commitment: str) -> str | None:
    row = tx.direct(_OWNER, commitment=commitment).fetchone()
    return str(row[0]) if row else None


def claim(tx: Transaction, duel: str, commitment: str, step: int) -> None:
    """The first duel to do so owns the seed. Unless that is newly drawn, the writer holds `IMPORTS`."""
    if owner_of(tx, commitment) is None:
        checksums.keep(tx, seed_owners, duel, commitment, step)


def hold(tx: Transaction, duel: str, held: Iterable[Holding]) -> None:
    rows = {astuple(each)[:-1]: each.private for each in sorted(held, key=lambda each: each.private)}
    for key, private in rows.items():
        checksums.keep(tx, holdings, duel, *key, int(private))


def held_by(tx: Transaction, duel: str) -> list[Holding]:
    """A damaged row stands for a seed that is never published."""
    return [
        Holding(row[1], row[2], row[3], row[4], bool(row[5]))
        if checksums.is_sound(row)
        else Holding(str(row[1]), "?", 0, 0)
        for row in tx.direct(_HELD, duel=duel).fetchall()
    ]
