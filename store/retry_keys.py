"""What was first sent under each retry key."""

from sqlalchemy import select

from ..errors import StoreError
from .checksums import is_sound, keep, matching
from .tables import retry_keys
from .transaction import Transaction

_RETRY = select(retry_keys).where(*matching(retry_keys, "duel_id", "seat", "key"))


def retried(tx: Transaction, duel: str, seat: str, key: str) -> tuple[str, int] | None:
    """The fingerprint of what was first sent under this key, and the step that it led to."""
    row = tx.direct(_RETRY, duel_id=duel, seat=seat, key=key).fetchone()
    if row and not is_sound(row):
        raise StoreError(f"That retry key's record is damaged. Look at duel {duel} before sending again.")
    return (row[3], row[4]) if row else None


def keep_retry(tx: Transaction, duel: str, seat: str, key: str, fingerprint: str, step: int) -> None:
    keep(tx, retry_keys, duel, seat, key, fingerprint, step)
