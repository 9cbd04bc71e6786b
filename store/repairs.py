"""Signs of tampering that `rebuild` has mended."""

from .checksums import is_sound, keep, own
from .record import now
from .tables import repairs
from .transaction import Transaction


def keep_repair(tx: Transaction, duel: str, what: str) -> None:
    keep(tx, repairs, duel, now(), what)


def repairs_of(tx: Transaction, duel: str) -> list[str]:
    found = sorted(tuple(row) for row in own(tx, repairs, duel) if is_sound(row))
    return [f"On {time[:10]} at {time[11:16]} UTC, {what}" for _, time, what, _ in found]
