"""Statements within one of SQLAlchemy's transactions. Bound parameters are given by name."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import (
    ClauseElement,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Executable,
    Insert,
    Table,
    bindparam,
    literal,
    select,
    tuple_,
)
from sqlalchemy.sql.compiler import SQLCompiler

from .backend import Backend, Row

_PAGE = 1_000


@cache
def _insert(table: Table) -> Insert:
    # With nothing to abort, SQLite keeps no journal for each statement. We roll back whole anyway.
    return table.insert().prefix_with("OR FAIL", dialect="sqlite")


@lru_cache(maxsize=64)
def _compiled(statement: ClauseElement, dialect: Dialect) -> tuple[str, list[str], dict[str, Any]]:
    """The SQL, its parameters in order, and the values of those that are literals."""
    compiled = statement.compile(dialect=dialect)
    assert isinstance(compiled, SQLCompiler)
    return compiled.string, compiled.positiontup or [], compiled.params


class Transaction:
    def __init__(self, backend: Backend, connection: Connection, writes: bool) -> None:
        self.backend, self.writes = backend, writes
        self.connection = connection
        self.driver: Any = connection.connection.dbapi_connection
        #: The duel and step of each record that is to get a sequence number, in order.
        self.appended: list[tuple[str, int]] = []

    def tables(self) -> set[str]:
        """The names of the tables and views in the database."""
        return set(self.connection.exec_driver_sql(self.backend.catalogue).scalars())

    def has_column(self, column: Column[Any]) -> bool:
        return column.name in self.connection.exec_driver_sql(f"SELECT * FROM {column.table} LIMIT 0").keys()  # noqa: SIM118

    def columns(self, table: Table) -> list[ColumnElement[Any]]:
        """To read a table of any schema. A column that a later one added is empty."""
        return [each if self.has_column(each) else literal(each.type.python_type()) for each in table.columns]

    def lock(self, *locks: str) -> bool:
        """False if they were held already. A writer names all its locks at once, or two could deadlock."""
        return self.backend.lock(self.connection, locks)

    def rows(self, statement: Executable, **values: Any) -> Sequence[Row]:
        return self.connection.execute(statement, values).all()

    def row(self, statement: Executable, **values: Any) -> Row | None:
        return self.connection.execute(statement, values).first()

    def insert(self, table: Table, rows: Sequence[Row]) -> None:
        """Each row has every column, in the table's order."""
        if rows:
            names = table.columns.keys()
            self.connection.execute(_insert(table), [dict(zip(names, row, strict=True)) for row in rows])

    def pages(self, table: Table, *columns: ColumnElement[Any]) -> Iterator[Sequence[Row]]:
        """The whole table, in the order of its key. Where `columns` are given, the key is among them."""
        first = select(*columns or table.columns).order_by(*table.primary_key).limit(_PAGE)
        last_seen = tuple_(*(bindparam(column.name, type_=column.type) for column in table.primary_key))
        later = first.where(tuple_(*table.primary_key) > last_seen)
        page = self.connection.execute(first).all()
        while page:
            yield page
            key = {each.name: page[-1]._mapping[each] for each in table.primary_key}
            page = self.connection.execute(later, key).all()

    # Ranges of steps, and what every move reads and writes, go through the driver's cursor.
    # docs/measurements.md has the gain.

    def direct(self, statement: ClauseElement, **values: Any) -> Any:
        sql, names, literals = _compiled(statement, self.connection.dialect)
        values = literals | values
        return self.driver.execute(sql, [values[name] for name in names])

    def bulk_insert(self, table: Table, rows: Sequence[Row]) -> None:
        sql = _compiled(_insert(table), self.connection.dialect)[0]
        self.backend.insert_many(self.driver.cursor(), table, sql, rows)
