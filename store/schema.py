"""Creates the schema, and brings an older one up to date."""

from collections.abc import Callable

from sqlalchemy import func, select

from ..errors import StoreError
from . import tables
from .backend import Progress
from .ddl import create, execute
from .migrations import schema_2, schema_3
from .transaction import Transaction

#: The part of an upgrade that needs the rule sets. It is told the schema that the store had.
Upgrade = Callable[[Transaction, int, Progress], object]


#: The one at index N takes version N + 1 to N + 2. None may change a byte that was hashed.
MIGRATIONS: list[Callable[[Transaction, Progress], object]] = [schema_2.migrate, schema_3.migrate]

# A store that lacks one of these has lost it, so no migration may make it anew.
_FROM_THE_START = ("steps", "forks", "seeds", "retry_keys", "labels", "tokens", "orders")
_SINCE_2 = (
    tables.charges,
    tables.comments,
    tables.published_duels,
    tables.published_seeds,
    tables.repairs,
    tables.sequence,
)
_NEEDED = {1: _FROM_THE_START, 2: (*_FROM_THE_START, *(table.name for table in _SINCE_2))}
_VERSION = select(func.max(tables.schema_versions.c.version))


def current_version() -> int:
    return len(MIGRATIONS) + 1


def _inspect(tx: Transaction) -> tuple[int, set[str]]:
    """The schema's version, which is 0 for an empty database, and the tables that are there."""
    backend, present = tx.backend, tx.tables()
    if tables.schema_versions.name not in present:
        if present & tables.OWN_NAMES if backend.shared else present:
            raise StoreError(f"{backend.name} is not a duellog store: it holds another program's tables.")
        return 0, present
    version = tx.rows(_VERSION)[0][0]
    if not isinstance(version, int) or version < 1:
        raise StoreError(f"{backend.name} is damaged: it has no schema version.")
    if version > current_version():
        raise StoreError(
            f"{backend.name} was written by a newer duellog (schema {version}; this one knows "
            f"{current_version()}). Upgrade duellog."
        )
    needed = _NEEDED.get(version, [table.name for table in tables.PRIMARY])
    if lost := [name for name in needed if name not in present]:
        raise StoreError(f"{backend.name} is damaged: it has no table {lost[0]}. Restore it from a backup.")
    return version, present


def version_of(tx: Transaction) -> int:
    return _inspect(tx)[0]


def is_older(tx: Transaction) -> bool:
    return 0 < version_of(tx) < current_version()


def is_ready(tx: Transaction) -> bool:
    version, present = _inspect(tx)
    wanted = {"event_rows", *(each.name for each in tables.REPLACEABLE)}
    return version == current_version() and present >= wanted


# These two run under the writers' lock and look again, since another process may have got there first.


def complete(tx: Transaction) -> None:
    """Make a store in an empty database, or what has been dropped from one with the current schema."""
    version, present = _inspect(tx)
    create(tx, (*tables.PRIMARY, *tables.REPLACEABLE))
    if version == 0:
        execute(tx, tx.backend.events_view)
        tx.insert(tables.schema_versions, [(current_version(),)])
    if "event_rows" not in present:
        execute(tx, *tx.backend.rows_view)


def migrate(tx: Transaction, progress: Progress, upgrade: Upgrade) -> None:
    version = version_of(tx)
    for reached, migration in enumerate(MIGRATIONS[version - 1 :], version + 1):
        migration(tx, progress)
        tx.insert(tables.schema_versions, [(reached,)])
    complete(tx)
    if version < current_version():
        upgrade(tx, version, progress)
