"""Records, once, what stores before schema 3 left to be worked out."""

from ...store.backend import Progress
from ...store.transaction import Transaction


def record_secrets(tx: Transaction, schema: int, progress: Progress) -> None:
    """Nothing is recorded yet: readers still work it out."""
