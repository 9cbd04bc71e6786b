"""The store in a PostgreSQL database, through psycopg."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Table, event, text

from ..errors import StoreError
from .backend import BUSY, EVERYTHING, READ_ONLY, REFUSAL, Backend, Row, Trespass, pooled
from .tables import OWN_NAMES, summaries

# A server that has vanished without a word is given up after about half a minute.
_OPTIONS = {
    "application_name": "duellog",
    "connect_timeout": "10",
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_LOST = "the connection was lost"
#: By SQLSTATE.
_CAUSES = {
    "25006": READ_ONLY,
    "53100": "the server's disk is full",
    "55P03": BUSY,
    "57P01": _LOST,
    "57P02": _LOST,
    "XX001": "the database is damaged; restore it from a backup",
    "XX002": "an index of the database is damaged; run REINDEX",
}
_PREPARED = "Behind a pooler, put ?prepare_threshold=none in the URL"
#: What follows the server's own words.
_HINTS = {
    "26000": _PREPARED,
    "42P05": _PREPARED,
    "42501": "The role must own the store's tables, and to make them the database or the schema, "
    "as after: createdb --owner ROLE NAME",
}
_NO_SCHEMA = (
    "its schema does not exist, or the role may not use it. Run: CREATE SCHEMA NAME AUTHORIZATION ROLE"
)
_NO_SUCH_SAVEPOINT = "3B001"
_WORTH_COPYING = 16
_PREPARE_AFTER = 5
_IN_OUR_SCHEMA = "relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
# With it off, a crash would lose steps that were acknowledged.
_DURABLE = (
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)
_NUMBER = """
    INSERT INTO duellog_sequence
    SELECT (SELECT coalesce(max(sequence), 0) FROM duellog_sequence) + row_number() OVER (ORDER BY place),
           new.duel, new.step
    FROM unnest({}::text[], {}::integer[]) WITH ORDINALITY AS new (duel, step, place)
    WHERE (SELECT 1 FROM duellog_sequence WHERE duel_id = new.duel AND step = new.step LIMIT 1) IS NULL"""
# A restored dump has new tables, and a database that was made from a template is a new one.
_IDENTITY = """
    SELECT 'oid ' || oid || ' ' || 'duellog_schema'::regclass::oid FROM pg_database
    WHERE datname = current_database()"""
_OURS = text("SELECT array_agg(to_regclass(name)::oid) FROM unnest(CAST(:names AS text[])) AS name")
_WRITTEN = text("""
    SELECT 1 FROM pg_locks WHERE pid = pg_backend_pid() AND relation = ANY(CAST(:ours AS oid[]))
        AND mode NOT IN ('AccessShareLock', 'RowShareLock')""")
# A held cursor is run to its end by a commit. This one fails then, and the commit with it.
_NO_COMMIT = "DECLARE duellog_fence CURSOR WITH HOLD FOR SELECT ('duellog_fence ' || random())::integer"

# Said here and not with the tables, where it would load this dialect on every start with SQLite.
for _index in summaries.indexes:
    _index.dialect_options["postgresql"]["where"] = _index.dialect_options["sqlite"]["where"]


def _run(driver: Any, statements: Sequence[str]) -> None:
    """In one round trip."""
    driver.execute("; ".join(statements), prepare=False)


class PostgreSQL(Backend):
    """No setting or lock outlasts a transaction, since a pooler may give the next to another session."""

    # Not information_schema, which hides the tables that the role may not read.
    catalogue = f"SELECT relname FROM pg_class WHERE {_IN_OUR_SCHEMA} AND relkind IN ('r', 'p', 'v', 'f')"
    working_triggers = (
        "SELECT tgname FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid "
        f"WHERE {_IN_OUR_SCHEMA} AND tgenabled IN ('O', 'A')"
    )
    drop_trigger = "DROP TRIGGER IF EXISTS {name} ON {table}"
    events_view = """
        CREATE VIEW events AS
        SELECT duel_id, step, each.number - 1 AS number, each.event ->> 'type' AS type,
               each.event, author, time, origin
        FROM steps, json_array_elements(steps.events::json) WITH ORDINALITY AS each (event, number)"""
    # Replaced and not dropped, so that its grants and users' views of it stay.
    _rows = """
        CREATE OR REPLACE VIEW event_rows AS
        SELECT (SELECT min(sequence) FROM duellog_sequence WHERE duel_id = r.duel_id AND step = r.step)
                   AS sequence,
               r.duel_id, r.step, each.number - 1 AS number, f.ruleset, f.round, f.undone, f.simulated,
               each.event ->> 'type' AS type, each.event ->> 'fighter' AS fighter,
               CASE WHEN json_typeof(each.event -> 'damage') = 'number'
                   THEN (each.event ->> 'damage')::numeric END AS damage,
               (made.value ->> 0)::integer AS move_step, made.value ->> 1 AS move,
               made.key AS move_by, r.author, r.time, r.origin, each.event
        FROM (SELECT duel_id, step, author, time, origin, events FROM steps
              UNION ALL SELECT duel_id, step, author, time, origin, events FROM forks) AS r
        LEFT JOIN step_facts AS f ON f.duel_id = r.duel_id AND f.step = r.step
        CROSS JOIN json_array_elements(r.events::json) WITH ORDINALITY AS each (event, number)
        LEFT JOIN json_each(f.moves::json) AS made ON (made.value ->> 2)::integer = f.round
            AND made.key = CASE WHEN json_typeof(each.event -> 'by') = 'string'
                THEN coalesce(nullif(each.event ->> 'by', ''), f.fighter) ELSE f.fighter END"""
    rows_view = (_rows,)
    shared = True

    def __init__(self, address: str, patience: float) -> None:
        try:
            import psycopg
        except ImportError:
            raise StoreError(
                'PostgreSQL needs its driver. In your clone, run: pip install ".[postgres]"'
            ) from None
        from . import conninfo

        given = conninfo.read(address)
        self.error, self.address, self.name = psycopg.Error, address, given.name
        self._quote = psycopg.sql.quote
        #: Each transaction begins with these.
        self._settings = f"SET LOCAL lock_timeout = {max(1, round(patience * 1000))}"
        if given.search_path is not None:
            path = self._quote(given.search_path)
            self._settings += f"; SELECT set_config('search_path', {path}, true)"
        self._tuning = given.tuning
        parameters = _OPTIONS | given.parameters | {"client_encoding": "utf8", "prepare_threshold": None}
        # The ping replaces a pooled connection that died with its server.
        options = {"paramstyle": "format", "use_native_hstore": False, "pool_pre_ping": True}
        engine = partial(pooled, "postgresql+psycopg://", 8, patience, connect_args=parameters)
        self.readers = engine(isolation_level="REPEATABLE READ", **options)
        self.writers = engine(isolation_level="READ COMMITTED", **options)
        event.listen(self.readers, "connect", partial(self._set_up, read_only=True))
        event.listen(self.writers, "connect", partial(self._set_up, read_only=None))

    def _set_up(self, driver: Any, _: object, read_only: bool | None) -> None:
        encoding = driver.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            driver.close()
            raise StoreError(f"{self.name} is encoded as {encoding}. A store needs a UTF8 database.")
        _run(driver, [self._settings])
        schema, process = driver.execute("SELECT current_schema(), pg_backend_pid()").fetchone()
        driver.commit()
        if schema is None:
            driver.close()
            raise StoreError(f"Cannot open the store {self.name}: {_NO_SCHEMA}.")
        self.schema, driver.read_only = schema, read_only
        # Prepared statements halve a move's cost, but belong to a session. A pooler makes up a process id.
        usual = _PREPARE_AFTER if process == driver.info.backend_pid else None
        driver.prepare_threshold = self._tuning.get("prepare_threshold", usual)

    @contextmanager
    def begin(self, connection: Connection, locks: Sequence[str] | None) -> Iterator[None]:
        statements = [self._settings]
        if locks is not None:
            shared = "" if EVERYTHING in locks else "_shared"
            whole = f"SELECT pg_advisory_xact_lock{shared}({self._key(EVERYTHING)})"
            statements += [_DURABLE, whole, *self._locking(locks)]
        with connection.begin():
            _run(connection.connection.dbapi_connection, statements)
            yield

    def lock(self, connection: Connection, locks: Sequence[str]) -> bool:
        _run(connection.connection.dbapi_connection, self._locking(locks))
        return True

    def _locking(self, locks: Sequence[str]) -> list[str]:
        # Taken in one order everywhere, so that two writers cannot deadlock.
        return [f"SELECT pg_advisory_xact_lock({key})" for key in sorted(map(self._key, locks))]

    def _key(self, lock: str) -> int:
        # Advisory locks are the whole database's, and each of its schemas may hold a store.
        return int.from_bytes(sha256(f"duellog {self.schema} {lock}".encode()).digest()[:7])

    def insert_many(self, cursor: Any, table: Table, sql: str, rows: Sequence[Row]) -> None:
        if len(rows) < _WORTH_COPYING:
            cursor.executemany(sql, rows)
            return
        columns = ", ".join(f'"{column.name}"' for column in table.columns)
        with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def guards(self, tables: Sequence[Table]) -> Iterator[str]:
        yield (
            "CREATE OR REPLACE FUNCTION duellog_refuse() RETURNS trigger LANGUAGE plpgsql "
            f"AS $$ BEGIN RAISE EXCEPTION '{REFUSAL}'; END $$"
        )
        for table in tables:
            yield (
                f"CREATE TRIGGER {table.name}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE "
                f"ON {table.name} FOR EACH STATEMENT EXECUTE FUNCTION duellog_refuse()"
            )

    def number(self, driver: Any, records: Sequence[tuple[str, int]]) -> None:
        insert = _NUMBER.format(*(self._quote(list(each)) for each in zip(*records, strict=True)))
        # The lock is held until the commit is visible, so nobody sees a number before all the lower ones.
        # They are sent together, so that a writer who stalls is never the one who holds it.
        _run(driver, [*self._locking(["\0sequence"]), insert, "COMMIT"])

    def identity(self, connection: Connection) -> str:
        return str(connection.exec_driver_sql(_IDENTITY).scalar_one())

    @contextmanager
    def fenced(self, connection: Connection) -> Iterator[None]:
        ours = connection.scalar(_OURS, {"names": sorted(OWN_NAMES)})
        driver = connection.connection.dbapi_connection
        _run(driver, [_NO_COMMIT, "SAVEPOINT duellog_fence"])
        try:
            yield
            connection.exec_driver_sql("CLOSE duellog_fence")
        except Exception as error:
            said = str(getattr(error, "orig", ""))
            if REFUSAL in said or "duellog_fence" in said or self._was_ended(driver):
                raise Trespass from error
            raise
        # Every kind of change takes a lock, which is held to the end of the transaction.
        if connection.scalar(_WRITTEN, {"ours": ours}):
            raise Trespass

    def _was_ended(self, driver: Any) -> bool:
        """The search path ends with the transaction, so what fails next would hide the real cause."""
        try:
            _run(driver, ["ROLLBACK TO duellog_fence"])
        except self.error as error:
            return getattr(error, "sqlstate", None) == _NO_SUCH_SAVEPOINT
        return False

    def outage(self, driver: Any, error: BaseException) -> str | None:
        # `fenced` has just tried the connection, so a dead one is known to be.
        return _LOST if driver.closed else _CAUSES.get(getattr(error, "sqlstate", None) or "")

    def is_read_only(self, error: BaseException) -> bool:
        return getattr(error, "sqlstate", None) in ("25006", "42501")

    def explain(self, error: BaseException) -> str:
        state, said = getattr(error, "sqlstate", None), str(error).partition("\n")[0].rstrip(".")
        if state is None and ("closed" in said or "lost" in said) and "connection failed" not in said:
            return _LOST
        return f"{said}. {_HINTS[state]}" if state in _HINTS else _CAUSES.get(state or "", said)
