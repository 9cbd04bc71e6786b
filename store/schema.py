"""Creates the schema, and brings an older one up to date."""

from collections.abc import Callable, Sequence

from sqlalchemy import Table, func, select

from ..errors import StoreError
from . import addresses, facts, numbering, tables, token_issuers
from .backend import Backend, Progress
from .transaction import Transaction

#: The part of an upgrade that needs the rule sets. It is told the schema that the store had.
Upgrade = Callable[[Transaction, int, Progress], object]


def _present(tx: Transaction, backend: Backend) -> set[str]:
    return set(tx.connection.exec_driver_sql(backend.catalogue).scalars())


def _add_missing(tx: Transaction, backend: Backend, wanted: Sequence[Table]) -> list[Table]:
    present = _present(tx, backend)
    missing = [table for table in wanted if table.name not in present]
    # SQLAlchemy's own check would count the tables of every schema on the search path.
    tables.metadata.create_all(tx.connection, missing, checkfirst=False)
    return missing


def _add_primary_tables(tx: Transaction, backend: Backend) -> None:
    """Those that are missing, with their guards, and the triggers that number new records."""
    missing = _add_missing(tx, backend, tables.PRIMARY)
    for statement in (*backend.guards(missing), *backend.numbering(tables.NUMBERED)):
        tx.connection.exec_driver_sql(statement)


def _to_2(tx: Transaction, backend: Backend, progress: Progress) -> None:
    _add_primary_tables(tx, backend)
    numbering.number_the_rest(tx, progress)
    addresses.note_older_imports(tx)


def _to_3(tx: Transaction, backend: Backend, progress: Progress) -> None:
    for statement in backend.guards(_add_missing(tx, backend, tables.PRIMARY)):
        tx.connection.exec_driver_sql(statement)
    token_issuers.guess_older(tx)
    facts.unmark_lasting(tx)


#: The one at index N takes version N + 1 to N + 2. None may change a byte that was hashed.
MIGRATIONS: list[Callable[[Transaction, Backend, Progress], object]] = [_to_2, _to_3]

# A store that lacks one of these has lost it, so no migration may make it anew.
_FROM_THE_START = ("steps", "forks", "seeds", "retry_keys", "labels", "tokens", "orders")
_REPLACEABLE = (*tables.DERIVED, *tables.NOTIFYING, tables.checkpoints)
_VERSION = select(func.max(tables.schema_versions.c.version))


def current_version() -> int:
    return len(MIGRATIONS) + 1


def _inspect(tx: Transaction, backend: Backend) -> tuple[int, set[str]]:
    """The schema's version, which is 0 for an empty database, and the tables that are there."""
    present = _present(tx, backend)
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
    needed = [table.name for table in tables.PRIMARY] if version == current_version() else _FROM_THE_START
    if lost := [name for name in needed if name not in present]:
        raise StoreError(f"{backend.name} is damaged: it has no table {lost[0]}. Restore it from a backup.")
    return version, present


def version_of(tx: Transaction, backend: Backend) -> int:
    return _inspect(tx, backend)[0]


def is_ready(tx: Transaction, backend: Backend) -> bool:
    version, present = _inspect(tx, backend)
    return version == current_version() and present >= {"event_rows", *(each.name for each in _REPLACEABLE)}


def prepare(tx: Transaction, backend: Backend, progress: Progress, upgrade: Upgrade) -> None:
    """Runs under the writers' lock and looks again, since another process may have got there first."""
    version, present = _inspect(tx, backend)
    _add_missing(tx, backend, _REPLACEABLE)
    if version == 0:
        _add_primary_tables(tx, backend)
        tx.connection.exec_driver_sql(backend.events_view)
        tx.insert(tables.schema_versions, [(current_version(),)])
    else:
        for reached, migrate in enumerate(MIGRATIONS[version - 1 :], version + 1):
            migrate(tx, backend, progress)
            tx.insert(tables.schema_versions, [(reached,)])
        if version < current_version():
            upgrade(tx, version, progress)
    if "event_rows" not in present:
        tx.connection.exec_driver_sql(backend.rows_view)
