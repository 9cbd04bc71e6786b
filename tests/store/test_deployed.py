"""PostgreSQL as it is deployed: as a plain role, through PgBouncer, beside another store, by any address.

With DUELLOG_DEPLOYED=1, the other tests of this folder take the first two routes too.
"""

import os
from urllib.parse import quote

import pytest
from sqlalchemy import Column, Enum, MetaData, Table

from duellog import DuelLog, Projection, StoreError
from duellog.store import tables
from support import cli, deployed
from support.deployed import PASSWORD, ROUTES
from support.needs import need
from support.refusals import refusal
from support.stores import RELEASES, Database, fill, live, notes, pad, problems


@pytest.fixture
def site():
    return deployed.shared()


def moods(*values, version=1):
    class Moods(Projection):
        name, tables = "moods", (Table("moods", MetaData(), Column("mood", Enum(*values, name="mood"))),)

        def handle(self, record, connection):
            connection.execute(self.tables[0].insert().values(mood=values[-1]))

    Moods.version = version
    return Moods()


@pytest.mark.parametrize("route", ROUTES)
def test_a_store_is_filled_followed_rebuilt_and_backed_up(route, tmp_path):
    database, copy = Database(route, tmp_path), Database(route, tmp_path)
    with database.open() as log:
        fill(log)
        assert log.project(moods("calm")) == len(list(log.follow())) == len(database.sql("TABLE moods"))
        database.drop_guards()
        assert log.rebuild().ok and problems(log) == []
        assert log.backup(copy.where).duels == 5
    assert copy.dump() == database.dump()


@pytest.mark.parametrize("release", RELEASES)
def test_an_older_store_is_upgraded_through_pgbouncer(tmp_path, release):
    with Database("via_pgbouncer", tmp_path).as_released(release).open() as log:
        assert list(log.follow()) and problems(log) == []


def test_a_role_that_may_only_read_an_older_store_reads_it(site, tmp_path):
    database = Database("postgresql", tmp_path, server=site.server).as_released("v0.2")
    schema = database.where.rpartition("%3D")[2]
    database.sql(f"GRANT USAGE ON SCHEMA {schema} TO duellog")
    database.sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO duellog")
    with DuelLog(database.where.replace("postgres@", "duellog@")) as log:
        assert log.replay("koll") and problems(log) == []
        assert refusal(StoreError, pad, log, "koll", 1).endswith("it is read-only.")
    assert database.version() == 2


def test_nothing_is_left_in_a_session_that_others_share(site):
    shared = site.url("via_pgbouncer", "one_session")
    traces = """SELECT current_setting('lock_timeout'), current_setting('search_path'),
        (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_cursors WHERE name <> ''),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())"""
    url = f"{shared}?options=-csearch_path%3D{site.fresh_schema()}"
    for query in ("", "&prepare_threshold=None"):
        with DuelLog(url + query) as log:
            pad(log, live(log), 10)
            log.project(moods("calm"))
    with site.server.connect(shared) as other:
        assert other.execute(traces).fetchone() == ("0", '"$user", public', 0, 0, 0)


@pytest.mark.parametrize(("query", "prepared"), [("", True), ("&prepare_threshold=None", False)])
def test_a_direct_connection_prepares_statements_unless_told_not_to(tmp_path, query, prepared):
    with DuelLog(Database("as_role", tmp_path).where + query) as log:
        duel = live(log)
        for _ in range(8):
            log.show(duel)
        with log._repository.store.reading() as tx:
            assert bool(tx.connection.exec_driver_sql("TABLE pg_prepared_statements").all()) == prepared


@pytest.mark.parametrize("route", ROUTES)
def test_a_store_shares_nothing_with_one_further_along_the_search_path(site, route, tmp_path):
    first, schema = Database(route, tmp_path), site.fresh_schema()
    with first.open() as log:
        live(log)
        log.project(moods("calm"))
    before = first.dump(), first.sql("TABLE moods")
    with DuelLog(first.where.replace("%3D", f"%3D{schema},")) as log:
        duel = live(log)
        assert log.project(moods("grim")) == log.project(moods("grim", version=2)) > 0
        assert ([each.id for each in log.list()], problems(log)) == ([duel], [])
        first.sql(f"DROP TRIGGER steps_append_only ON {schema}.steps")
        assert ["steps were dropped" in each.message for each in problems(log)] == [True]
    assert (first.dump(), first.sql("TABLE moods")) == before
    made = first.sql("SELECT tablename FROM pg_tables WHERE schemaname = ?", schema)
    assert {name for (name,) in made} == {*tables.metadata.tables, "moods"}


def test_a_projections_enum_changes_with_its_version(database, log):
    live(log)
    log.project(moods("calm"))
    log.project(moods("calm", "grim", version=2))
    assert set(database.sql("SELECT mood FROM moods")) == {("grim",)}


def test_a_role_that_may_make_no_table_is_told_what_it_needs(site):
    with site.server.connect() as connection:
        connection.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    said = refusal(StoreError, DuelLog, site.url("as_role", "postgres"))
    assert "permission denied for schema public" in said and "createdb --owner" in said
    absent = f"{site.url('as_role')}?options=-csearch_path%3Dabsent"
    assert "its schema does not exist" in refusal(StoreError, DuelLog, absent)


def test_every_form_of_address_reaches_the_same_store_and_shows_no_password(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    port, pooled, folder = site.server.port, site.ports["via_pgbouncer"], str(site.server.folder)
    role, nowhere = f"duellog:{PASSWORD}", quote(str(tmp_path), safe="")
    keywords = f"host=127.0.0.1 port={pooled} user=duellog password={PASSWORD} dbname=duels"
    addresses = [
        site.url("as_role"),
        keywords,
        f"dbname = 'duels' user=duellog host={folder} port={port}",
        f"postgresql://duellog@{quote(folder, safe='')}:{port}/duels",
        f"postgresql://{role}@{nowhere}:1,127.0.0.1:{port}/duels?target_session_attrs=read-write",
        f"postgresql://duellog:a%2F{PASSWORD}?%40#@/duels?host={folder}&port={port}&prepare_threshold=5",
    ]
    with DuelLog(addresses[0]) as log:
        duel = live(log)
        for address in addresses:
            with DuelLog(address) as other:
                pad(other, duel, 1)
                assert PASSWORD not in other._repository.store.backend.name
        assert len(notes(log, duel)) == len(addresses)
    assert "duellog --db URL play" in cli.ok("--db", keywords, "new", "heroic", "Koll", "Ogre").out
    assert cli.ok("--db", keywords, "rebuild").out.startswith("Rebuilt 2 duels") and os.listdir() == []


@pytest.mark.parametrize(
    ("address", "said"),
    [
        ("postgresql://a:{password}@/b?host={folder}&prepare_threshold=soon", "a whole number or none"),
        ("postgresql://a:{password}@/b?host={folder}&sslmod=require", "'sslmod' is no parameter"),
        ("postgresql://a:{password}@[{folder}/b", "not a database URL"),
        ("postgresql://a:{password}?x=y@/b?host={folder}", "a:***@/b?host="),
        ("postgresql://a:b@{password}@/b?host={folder}", "as %20, %40"),
        ("postgresql://a:1/{password}@/b?host={folder}", "as %20, %40"),
        ("postgresql://a:1/b?{password}=c@/b?host={folder}", "as %20, %40"),
        ("postgresql://a:{password}@/b?host={folder}:1", "give the port apart"),
        ("host={folder} password={password} prepare_threshold=5", "not a connection string"),
        ("postgresql://a:{password}/b?host={folder}", "not a database URL"),
        ("postgresql:/a:{password}@/b", "not a database URL"),
        ("ana:{password}@localhost/b", "not a database URL"),
        ("postgresql:///b?host={folder}&Password={password}", "'Password' is no parameter"),
        ("postgresql:///b?host={folder}&password=a&{password}=b", "what follows the password is no"),
        ("postgresql:///b?host={folder}?password={password}", "not a database URL"),
        ("host={folder};password={password}", "not a connection string"),
        ("Server={folder};Pwd={password}", "not a connection string"),
        ("host={folder} password=my {password}", "not a connection string"),
        ("Host={folder};Password={password}", "not a connection string"),
        ("host={folder} password={password}", "connection"),
    ],
)
def test_a_bad_address_says_why_and_makes_no_file(tmp_path, monkeypatch, address, said):
    need("psycopg")
    monkeypatch.chdir(tmp_path)
    message = refusal(StoreError, DuelLog, address.format(password=PASSWORD, folder=tmp_path))
    assert said in message and PASSWORD not in message and os.listdir() == []
