"""Opening a store: making it, migrating it, and refusing what is not one."""

import sys

import pytest

from duellog import DuelLog, StoreError
from duellog.store import schema, tables
from support import postgres
from support.refusals import refusal
from support.stores import example, live, problems


def table_names(database):
    if database.kind == "sqlite":
        return {name for (name,) in database.sql("SELECT name FROM sqlite_master WHERE type = 'table'")}
    return {
        name
        for (name,) in database.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    }


def test_schema_creation_is_atomic(database, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        # The first row is the version's, which is written once the tables and their guards are made.
        patch.setattr("duellog.store.transaction.Transaction.insert", interrupt)
        database.open()
    assert table_names(database) == set()
    database.open().close()
    assert table_names(database) == set(tables.metadata.tables)


def test_migrations_run_once_in_order_and_keep_every_hash(database, monkeypatch):
    with database.open() as log:
        before = log.audit(example(log))
    monkeypatch.setattr(
        schema,
        "MIGRATIONS",
        [
            *schema.MIGRATIONS,
            lambda tx, *_: tx.connection.exec_driver_sql("CREATE TABLE arenas (name TEXT)"),
            lambda tx, *_: tx.connection.exec_driver_sql("INSERT INTO arenas VALUES ('Ostia')"),
        ],
    )
    for _ in range(2):
        with database.open() as log:
            assert log.audit("koll") == before
    assert database.sql("SELECT * FROM arenas") == [("Ostia",)]
    assert database.sql("SELECT version FROM duellog_schema ORDER BY 1") == [(3,), (4,), (5,)]


def test_a_migration_that_fails_changes_nothing(database, monkeypatch):
    with database.open() as log:
        live(log)
    before = database.dump(), table_names(database)
    statements = ("CREATE TABLE arenas (name TEXT)", "SELECT * FROM nowhere")
    failing = [lambda tx, *_, s=s: tx.connection.exec_driver_sql(s) for s in statements]
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, *failing])
    assert "nowhere" in refusal(StoreError, database.open)
    assert (database.dump(), table_names(database)) == before


def test_a_store_from_a_newer_version_is_refused_and_untouched(database):
    with database.open() as log:
        live(log)
    database.sql("INSERT INTO duellog_schema VALUES (99)")
    before = database.dump()
    assert "newer duellog (schema 99; this one knows 3). Upgrade" in refusal(StoreError, database.open)
    assert database.dump() == before


def test_a_foreign_database_is_refused_and_untouched(database):
    database.sql("CREATE TABLE steps (dance TEXT)")
    assert "not a duellog store" in refusal(StoreError, database.open)
    assert table_names(database) == {"steps"}


def test_a_store_that_has_lost_a_primary_table_is_refused(database):
    database.open().close()
    database.sql("DROP TABLE seeds")
    assert "damaged: it has no table seeds" in refusal(StoreError, database.open)


def test_postgresql_may_hold_other_programs_tables_beside_ours():
    server = postgres.shared()
    url = server.fresh_url()
    with server.connect(url) as connection:
        connection.execute("CREATE TABLE invoices (total INTEGER)")
    with DuelLog(url) as log:
        example(log)
        assert problems(log) == []


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("{}", "it is a folder"),
        ("{}/nowhere/duels.db", "its folder does not exist"),
        ("", "the name of neither"),
        ("a\0b", "the name of neither"),
        ("sqlite://", "is sqlite:///PATH"),
        ("sqlite:///:memory:", "is sqlite:///PATH"),
        ("sqlite://localhost/{}/a.db", "is sqlite:///PATH"),
        ("sqlite+pysqlite:///{}/a.db", "is sqlite:///PATH"),
        ("sqlite:///{}/a.db?immutable=1", "nothing after it but ?mode=ro"),
        ("sqlite:///file:{}/a.db?mode=ro&uri=true", "nothing after it but ?mode=ro"),
        ("postgres://a:hunter2@/b?host={}", "Write postgresql:// in place of postgres://"),
        ("postgresql+psycopg://a:hunter2@/b?host={}", "in place of postgresql+psycopg://"),
        ("mysql://someone:hunter2@/duels", "mysql URL is neither"),
        ("://hunter2", "not a database URL"),
    ],
)
def test_a_place_that_can_hold_no_store_is_named(tmp_path, where, said):
    message = refusal(StoreError, DuelLog, where.format(tmp_path))
    assert said in message and "hunter2" not in message
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["a?mode=memory.db", "50% #1 ♠.db", "file:duels.db", ":memory:"])
def test_a_file_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with DuelLog(name) as log:
        duel = live(log)
    with DuelLog(tmp_path / name) as log:
        assert log.show(duel).step == 0


def test_a_sqlite_url_names_a_file(tmp_path):
    with DuelLog(f"sqlite:///{tmp_path}/duels.db") as log:
        duel = live(log)
    with DuelLog(tmp_path / "duels.db") as log:
        assert log.show(duel).step == 0


def test_a_database_that_could_not_hold_every_name_is_refused():
    url = postgres.shared().fresh_url("ENCODING 'LATIN1' TEMPLATE template0")
    assert "encoded as LATIN1. A store needs a UTF8 database" in refusal(StoreError, DuelLog, url)


def test_no_message_shows_a_password():
    absent = postgres.shared().url("absent", "postgres:hunter2")
    for url in (absent, f"{absent}&password=hunter2"):
        message = refusal(StoreError, DuelLog, url)
        assert 'database "absent" does not exist' in message and "hunter2" not in message


def test_postgresql_without_its_driver_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert 'pip install ".[postgres]"' in refusal(StoreError, DuelLog, f"postgresql:///duels?host={tmp_path}")
