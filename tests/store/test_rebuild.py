"""`rebuild` remakes what is derived, and never hides what has happened to the steps."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from duellog import Rebuilt, StoreError, get_ruleset
from duellog.duels.decider import registry
from duellog.duels.repository import rebuild, snapshots
from duellog.store import tables
from support import cli
from support.refusals import refusal
from support.stores import example, fill, live, notes, pad, problems, set_up


def cut(database, duel, step):
    database.unguard()
    assert database.sql("DELETE FROM steps WHERE duel_id = ? AND step >= ?", duel, step)


def named(rebuilt):
    return [(each.duel, each.step) for each in rebuilt.damaged]


ALL_BUT_REPAIRS = [each for each in (*tables.PRIMARY, *tables.DERIVED) if each is not tables.repairs]


def test_every_kind_of_damage_to_derived_rows_is_mended(database, log):
    duel, fork, *_ = fill(log)
    assert log.rebuild() == Rebuilt(ok=True, duels=5, mended=0, damaged=[])
    # An undo leaves a snapshot out of turn, which is only a convenience.
    database.sql("DELETE FROM snapshots WHERE step != 64")
    before = database.dump(ALL_BUT_REPAIRS)
    for damage in (
        "DELETE FROM summaries",
        "DELETE FROM entrants",
        "DELETE FROM snapshots",
        "UPDATE summaries SET head = head + 5",
        "UPDATE summaries SET hash = 'x', title = 'x', outcome = '{'",
        "UPDATE summaries SET checksum = 'x'",
        f"UPDATE summaries SET duel_id = 'ghost' WHERE duel_id = '{fork}'",
        f"INSERT INTO entrants VALUES ('nobody', 'never', '{duel}'), ('koll', 'never', 'ghost')",
        "UPDATE snapshots SET standing = '{}'",
        "UPDATE snapshots SET step = 5000",
    ):
        assert database.sql(damage)
        rebuilt = log.rebuild()
        assert rebuilt.ok and rebuilt.mended and rebuilt.duels == 5, damage
        assert database.dump(ALL_BUT_REPAIRS) == before, damage


@pytest.mark.parametrize("table", ["summaries", "entrants"])
def test_a_dropped_table_comes_back_when_the_store_is_opened(database, table):
    with database.open() as log:
        fill(log)
    before = database.dump(ALL_BUT_REPAIRS)
    database.sql(f"DROP TABLE {table}")
    database.open().close()
    assert database.dump(ALL_BUT_REPAIRS) == before


def test_snapshots_are_remade_for_new_code(database, log, monkeypatch):
    pad(log, live(log), 130)
    monkeypatch.setattr(snapshots, "code_version", lambda _: "newer")
    assert log.rebuild().mended == 1
    assert database.sql("SELECT step, code FROM snapshots ORDER BY 1") == [(64, "newer"), (128, "newer")]


@pytest.mark.parametrize("step", [0, 48])
def test_a_log_cut_short_is_named_and_stays_cut_short_until_its_steps_come_back(database, log, step):
    duel = example(log)
    live(log)
    exported, whole = log.export(duel, "jsonl"), database.dump()
    cut(database, duel, step)
    before = database.dump()
    for _ in range(2):
        rebuilt = log.rebuild()
        assert (rebuilt.ok, named(rebuilt)) == (False, [(duel, step)])
        assert "had reached step 50" in rebuilt.damaged[0].message
        assert log.audit(duel).bad_step == step
    if step:
        assert "had reached step 50" in refusal(StoreError, log.do, duel, *["referee: note on"] * 5)
    most_of_it = "".join(exported.splitlines(keepends=True)[:-1])
    assert "had reached step 50" in refusal(StoreError, log.import_text, most_of_it, extend=True)
    assert database.dump() == before
    log.import_text(exported, extend=True)
    assert (database.dump(), problems(log)) == (whole, [])


def test_what_is_left_of_a_log_cut_short_can_be_forked(database, log):
    cut(database, duel := example(log), 36)
    assert log.audit(log.fork(duel, 35, then="Koll: roll 15").id).ok


@pytest.mark.parametrize("witness", ["snapshot", "retry key", "orders"])
def test_other_rows_show_a_cut_even_with_the_summaries_gone(database, witness):
    with database.open() as log:
        pad(log, duel := live(log), 64 if witness == "snapshot" else 9)
        if witness == "orders":
            log.do(duel, "Koll: orders take")
        if witness == "retry key":
            log.do(duel, "referee: note last", key="k")
    cut(database, duel, 5)
    database.sql("DROP TABLE summaries")
    with database.open() as log:
        assert named(log.rebuild()) == [(duel, 5)]
        assert "had reached" in refusal(StoreError, log.do, duel, "referee: note on")
        assert log.audit(duel).bad_step == 5


def test_a_log_rewritten_with_true_hashes_is_named_and_not_played_on(database, log):
    pad(log, duel := live(log), 3)
    database.rewrite(duel, 2, input='{"type":"note","text":"lie"}', events='[{"type":"Noted","text":"lie"}]')
    assert named(log.rebuild()) == [(duel, None)]
    assert "another step 3" in refusal(StoreError, log.do, duel, "referee: note on")
    assert ["rewritten" in each.message for each in problems(log)] == [True]


def test_a_changed_step_is_named_with_its_forks_and_the_rest_is_mended(database, log):
    duel = example(log)
    late, early = log.fork(duel, 40).id, log.fork(duel, 10).id
    database.unguard()
    database.sql("UPDATE steps SET author = 'nobody' WHERE step = 20")
    database.sql("DELETE FROM summaries")
    rebuilt = log.rebuild()
    assert (sorted(named(rebuilt)), rebuilt.mended) == (sorted([(duel, 20), (late, 20)]), 1)
    assert {each.id for each in log.list()} == {duel, late, early}


def test_a_duel_whose_plug_in_is_gone_is_named_and_stops_nothing(database):
    with registry.registered(replace(get_ruleset("heroic"), name="visiting")), database.open() as log:
        visitor, duel = log.import_text(set_up().replace('"heroic"', '"visiting"')).id, live(log)
    database.sql("DELETE FROM summaries")
    with database.open() as log:
        assert [each.id for each in log.list()] == [duel]
        (problem,) = log.rebuild().damaged
        assert problem.duel == visitor and "no rule set 'visiting'" in problem.message


def test_a_step_that_lands_between_reading_and_mending_is_in_the_summary(database, log, monkeypatch):
    duel, mend = live(log), rebuild._mend
    database.sql("UPDATE summaries SET title = 'wrong'")
    monkeypatch.setattr(rebuild, "_mend", lambda *given: (pad(log, duel, 70), mend(*given)))
    assert log.rebuild().mended == 1
    assert (log.list()[0].step, problems(log)) == (70, [])


def test_it_runs_beside_writers(database, log, monkeypatch):
    monkeypatch.setattr(rebuild, "_PAGE", 2)
    duels = [live(log) for _ in range(3)]

    def write(duel):
        with database.open() as own:
            for number in range(70):
                own.do(duel, f"referee: note {number}")

    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, duel) for duel in duels]
        while not all(each.done() for each in writers):
            database.sql("UPDATE summaries SET title = 'wrong' WHERE duel_id = ?", duels[0])
            assert log.rebuild().ok
    assert [each.result() for each in writers] == [None] * 3
    assert problems(log) == []
    assert all(notes(log, duel) == [*map(str, range(70))] for duel in duels)


def test_the_command_says_what_it_did(database, log):
    duel, _ = example(log), live(log)
    assert cli.ok("--db", database.where, "rebuild").out == "Rebuilt 2 duels: none needed mending.\n"
    database.sql("UPDATE summaries SET title = 'wrong'")
    cut(database, duel, 50)
    primary = database.dump(tables.PRIMARY)
    ran = cli.run("--db", database.where, "rebuild")
    assert ran.status == 1
    assert f"DAMAGED {duel}, step 50: The duel had reached step 50.\nRebuilt 1 duel: 1 mended." in ran.out
    assert cli.run("--db", database.where, "rebuild", "--json").json["damaged"][0]["duel"] == duel
    assert database.dump(tables.PRIMARY) == primary
