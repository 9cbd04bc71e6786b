"""The view `event_rows`, `rows()`, and the duels of a sweep."""

import json
from collections import Counter
from contextlib import nullcontext, suppress
from random import Random

import pytest

from duellog import IllegalMove, NotFound, StoreError
from duellog.store import tables
from support.cli import ok
from support.duels import EXAMPLES
from support.refusals import refusal
from support.stores import example, fill, live, pad, play, set_up

KOLL = EXAMPLES / "koll.duel"


def assert_the_view_agrees(database, log):
    rows = list(log.rows())
    columns = ", ".join(rows[0]).replace("event", "CAST(event AS TEXT)")
    viewed = database.sql(f"SELECT {columns} FROM event_rows ORDER BY duel_id, step, number")
    assert [(*row[:-1], json.loads(row[-1])) for row in viewed] == [
        (*list(row.values())[:-1], json.loads(row["event"])) for row in rows
    ]
    assert {type(value) for row in rows for value in row.values()} <= {str, int, bool, type(None)}


def test_an_event_is_joined_to_the_move_that_it_comes_of(database, log):
    koll, zenda = example(log), example(log, "zenda")

    def moves(duel, kind):
        rows = (row for row in log.rows(duel) if row["type"] == kind)
        return {r["step"]: (r["round"], r["move_by"], r["move_step"], r["move"]) for r in rows}

    assert moves(koll, "Wounded") == {
        37: (2, "Fell Beast", 33, "attack lunge"),
        40: (2, "Koll", 38, "attack"),
        50: (3, "Koll", 46, "attack feint"),
    }
    assert moves(koll, "DiceRolled")[49] == (3, "Fell Beast", 48, "avoid")
    assert moves(zenda, "Wounded")[34] == (3, "Rupert", 31, "bullfight")
    # A card that ends a round has nothing to do with the next round's draw.
    assert moves(example(log, "maximus"), "CardsDrawn")[12] == (2, None, None, None)
    assert {row["duel_id"] for row in log.rows(ruleset="Swashbuckler")} == {zenda}
    assert_the_view_agrees(database, log)


def test_what_play_keeps_is_what_the_records_give_through_undos_and_forks(database, log):
    random, duels = Random(0), [*fill(log), live(log, "zenda")]
    duels.append(log.new("heroic", ['O"Neil. $[0]=Koll', "Ogre"], seed="odd").id)
    for turn in range(24):
        head = play(log, duel := random.choice(duels), 3, turn).step
        with suppress(IllegalMove), database.open() if turn % 8 == 0 else nullcontext(log) as own:
            own.do(duel, "referee: note x", f"referee: undo {random.randint(0, head)}")
        if turn % 3 == 0:
            duels.append(log.fork(duel, random.randint(0, head), follow=turn % 2 == 0).id)
    assert_the_view_agrees(database, log)
    for duel in duels:
        told = {(s.step, s.round, s.undone) for s in log.replay(duel) if s.duel == duel}
        assert told <= {(row["step"], row["round"], row["undone"]) for row in log.rows(duel)}
    kept = database.dump([tables.step_facts])
    database.sql("UPDATE step_facts SET round = 9")
    assert log.rebuild().ok and database.dump([tables.step_facts]) == kept
    database.sql("DROP TABLE step_facts" + " CASCADE" * bool(database.server))
    with database.open() as reopened:
        assert_the_view_agrees(database, reopened)


def test_rows_are_checked_against_their_hashes(database, log):
    pad(log, duel := live(log), 3)
    database.unguard()
    database.sql("UPDATE steps SET author = 'Koll' WHERE step = 2")
    assert "damaged at step 2" in refusal(StoreError, list, log.rows(duel))


def test_statistics_tell_a_feint_from_a_plain_attack(log):
    koll = log.stats(example(log)).fighters["Koll"]
    results = {
        move: (each.played, each.hits, each.damage) for move, each in koll.declared.items() if each.hits
    }
    assert results == {"attack": (3, 1, 8), "attack feint": (1, 1, 10)}
    rolls = {move: each.attempts["attack"] for move, each in koll.declared.items() if "attack" in move}
    made = {move: (rate.tries, rate.successes) for move, rate in rolls.items()}
    assert made == {"attack": (3, 2), "knock attack": (1, 1), "attack feint": (1, 1)}
    assert {move: each.played for move, each in koll.declared.items()} == koll.moves


def test_a_sweep_stores_the_duels_that_it_counts(database, log):
    grid, told = {"vary": {"Koll.armor": [0, 5]}, "n": 21, "seed": 4}, []
    cells = log.store_sweep(KOLL, **grid, progress=lambda *each: told.append(each))
    for ids, cell in zip(cells, log.sweep(KOLL, **grid).cells, strict=True):
        won = Counter(log.show(duel).outcome.winners for duel in ids)
        assert (len(ids), won["Koll",] / 21) == (21, cell.win["Koll"])
    assert told[-1] == (42, 42) and log.audit(cells[1][20]).ok
    assert database.sql("SELECT DISTINCT simulated FROM event_rows") == [(1,)]


def test_simulated_duels_stay_out_of_a_career(database, log):
    simulated = log.store_simulated(KOLL)
    pad(log, log.fork(simulated.id, 0).id, 1)
    assert "Simulated duels have" in refusal(NotFound, log.career, "Koll")
    # Neither the title nor a bot makes a duel a simulated one.
    real = log.new("heroic", ["Koll", "Ogre"], title=simulated.title).id
    log.bot_move(real, "Koll")
    counts = [log.career("Koll", forks=f, simulated=s).duels for f in (False, True) for s in (False, True)]
    assert counts == [1, 2, 1, 3]
    assert {each.duel for each in log.follow() if not each.simulated} == {real}
    assert {row["duel_id"] for row in log.rows() if not row["simulated"]} == {real}
    assert_the_view_agrees(database, log)


@pytest.mark.parametrize(("flags", "duels"), [((), 1), (("--simulated",), 4)])
def test_the_command_line_stores_a_sweep(flags, duels):
    ok("import", "-", stdin=set_up())
    assert ok("sweep", KOLL, "-n", 3, "--store", "all").out == "Stored 3 simulated duels.\n"
    assert ok("stats", "--fighter", "Koll", *flags, "--json").json["duels"] == duels


def test_many_undos_in_one_call_leave_the_facts_that_a_rebuild_would(database, log):
    random, duels = Random(3), [live(log)]
    pad(log, duels[0], 9)
    for turn in range(40):
        head = log.show(duel := random.choice(duels)).step
        at = random.randint(1, head) if turn % 4 == 0 else head
        lines = [
            random.choice([f"referee: undo {random.randrange(at + number)}", "referee: note x"])
            for number in range(random.randint(1, 5))
        ]
        duels += [log.fork(duel, at, then=lines).id] if turn % 4 == 0 else [log.do(duel, *lines).id]
        if turn % 10 == 9:
            database.sql("DELETE FROM step_facts WHERE duel_id = ?", duel)
            with database.open() as another:
                another.do(duel, "referee: undo 1")
    kept = database.dump([tables.step_facts])
    log.rebuild()
    assert database.dump([tables.step_facts]) == kept
