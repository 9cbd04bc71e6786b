"""Each commitment's seed."""

from sqlalchemy import select

from .checksums import matching
from .tables import (
    seeds,
)
from .transaction import Transaction

_SEED = select(seeds.c.seed).where(*matching(seeds, "commitment"))


def seed_of(tx: Transaction, commitment: str) -> str | None:
    row = tx.row(_SEED, commitment=commitment)
    return str(row[0]) if row else None


def keep_seed(tx: Transaction, commitment: str, secret: str) -> None:
    """Unless the seed is newly drawn, the writer must hold the lock `IMPORTS`."""
    if seed_of(tx, commitment) is None:
        tx.insert(seeds, [(commitment, secret)])
