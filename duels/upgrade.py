"""The part of an upgrade that needs more than the store knows. It is all one transaction."""

from contextlib import suppress
from functools import partial

from ..errors import DuellogError
from ..events.table import BotChanged, Opened
from ..store import derived, log, simulated
from ..store.backend import Progress
from ..store.transaction import Transaction
from .repository import rebuild, step_facts
from .repository.codec import UNDECODABLE
from .repository.older_sweeps import is_older_sweep
from .repository.stream import Stream
from .secrecy.upgrade import record_secrets

_PAGE = 500


def upgrade(tx: Transaction, schema: int, progress: Progress) -> None:
    rebuild.fill(tx)
    for page in log.every(partial(log.ids, tx, _PAGE)):
        for duel in page:
            with suppress(DuellogError, *UNDECODABLE):
                _record_facts(tx, duel)
    record_secrets(tx, schema, progress)
    step_facts.fill(tx, progress)


def _record_facts(tx: Transaction, duel: str) -> None:
    if is_older_sweep(log.read(tx, duel, 0, 1, forks=())):
        simulated.add(tx, duel)
    if not derived.is_over(tx, duel) and _has_a_bot(Stream(tx, duel)):
        derived.restate(tx, duel, {"bots": 1})


def _has_a_bot(stream: Stream) -> bool:
    """Its rule set may not be installed."""
    kinds: dict[str, str | None] = {}
    for _, events in stream.table_steps():
        for event in events:
            if isinstance(event, Opened):
                kinds = {**event.bots}
            elif isinstance(event, BotChanged):
                kinds[event.fighter] = event.kind
    return any(kinds.values())
