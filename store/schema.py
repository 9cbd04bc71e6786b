"""Creates the schema, and brings an older one up to date."""

from collections.abc import Callable

from sqlalchemy import func, select

from ..errors import StoreError
from . import tables
from .backend import Backend
from .transaction import Transaction

#: The one at index N takes version N + 1 to N + 2. None may change a byte that was hashed.
MIGRATIONS: list[Callable[[Transaction], None]] = []

_VERSION = select(func.max(tables.schema_versions.c.version))


def current_version() -> int:
    return len(MIGRATIONS) + 1


def _inspect(tx: Transaction, backend: Backend) -> tuple[int, set[str]]:
    """The schema's version, which is 0 for an empty database, and the tables that are there."""
    present = set(tx.connection.exec_driver_sql(backend.catalogue).scalars())
    if tables.schema_versions.name not in present:
        if present & {*tables.metadata.tables, "events"} if backend.shared else present:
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
    lost = [table.name for table in tables.PRIMARY if table.name not in present]
    if lost and version == current_version():
        raise StoreError(f"{backend.name} is damaged: it has no table {lost[0]}. Restore it from a backup.")
    return version, present


def is_ready(tx: Transaction, backend: Backend) -> bool:
    version, present = _inspect(tx, backend)
    return version == current_version() and all(table.name in present for table in tables.DERIVED)


def prepare(tx: Transaction, backend: Backend) -> None:
    """Runs under the writers' lock and looks again, since another process may have got there first."""
    version, _ = _inspect(tx, backend)
    if version == 0:
        tables.metadata.create_all(tx.connection, tables.PRIMARY, checkfirst=False)
        for statement in (backend.events_view, *backend.guards(tables.PRIMARY)):
            tx.connection.exec_driver_sql(statement)
        tx.insert(tables.schema_versions, [(current_version(),)])
    else:
        for reached, migrate in enumerate(MIGRATIONS[version - 1 :], version + 1):
            migrate(tx)
            tx.insert(tables.schema_versions, [(reached,)])
    tables.metadata.create_all(tx.connection, tables.DERIVED)
