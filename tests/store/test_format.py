"""What any released version wrote still opens, replays, audits and continues; and a stranger can check it."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from msgspec import to_builtins

from duellog import DuelLog
from duellog.store import orders, tokens
from duellog.store.record import checksum
from support.duels import OPENING, as_jsonl, hash_of, next_line, rehashed, rows_of, start
from support.stores import Database, problems
from support.verifying import verify_export, verify_store

HERE = Path(__file__).parent
VERSIONS = sorted((HERE / "fixtures").glob("v*"))
EXPORTS = [path for folder in VERSIONS for path in sorted(folder.glob("*.jsonl"))]
each_version = pytest.mark.parametrize("folder", VERSIONS, ids=lambda path: path.name)
COLUMNS = "SELECT m.type, m.name, c.* FROM sqlite_master m LEFT JOIN pragma_{}_info(m.name) c"
SHAPES = {
    "sqlite": [*map(COLUMNS.format, ("table", "index")), "SELECT sql FROM sqlite_master WHERE type = 'view'"],
    "postgresql": [
        """SELECT table_name, column_name, data_type, is_nullable FROM information_schema.columns
           WHERE table_schema = current_schema()""",
        "SELECT indexname FROM pg_indexes WHERE schemaname = current_schema()",
        "SELECT definition FROM pg_views WHERE schemaname = current_schema()",
        "SELECT proname FROM pg_proc WHERE pronamespace = current_schema()::regnamespace",
        """SELECT tgname FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
           WHERE relnamespace = current_schema()::regnamespace""",
    ],
}


def each_of(paths):
    return pytest.mark.parametrize("export", paths, ids=lambda path: f"{path.parent.name}/{path.stem}")


def expected_in(folder):
    return {each["position"]["id"]: each for each in json.loads((folder / "expected.json").read_text())}


def rows_in(export):
    return [json.loads(line) for line in export.read_bytes().split(b"\n") if line]


def holds(now, then):
    """A later version may add keys."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], then[key]) for key in then)
    return now == then


def check_and_continue(log, duel, expected):
    position, steps = log.show(duel), log.replay(duel, positions=True)
    if position.name == "heroic":
        # These releases gave a con that was raised past the sheet's as its own maximum.
        for sheet in log.sheets(duel).sheets:
            expected["position"]["fighters"][sheet["name"]]["max_con"] = sheet["con"]
    assert holds(json.loads(json.dumps(to_builtins(position))), expected["position"])
    assert [step.step for step in steps] == [*range(position.step + 1)]
    assert steps[-1].position == position
    audit = log.audit(duel, head=expected["head"])
    assert (audit.ok, audit.head, audit.dice) == (True, expected["head"], "ok")
    line = "referee: undo" if position.outcome else next_line(position, Random(0))
    if position.outcome and (steps[-1].forks or steps[-1].origin == "bot"):
        line = "referee: note more"
    assert log.do(duel, line).step > position.step
    assert log.audit(duel, head=expected["head"]).ok


@each_version
def test_a_kept_store_opens_replays_audits_and_continues(database, folder):
    with database.as_released(folder.name).open() as log:
        expected = expected_in(folder)
        assert [each.id for each in log.list(archived=True)] == list(expected)
        assert {each.ruleset for each in log.list()} == {"heroic", "swashbuckler", "gladiator"}
        assert log.show("zenda").id not in [each.id for each in log.list()]
        heroic = log.show("heroic").id
        note = next(step for step in log.replay(heroic) if "Zoë" in (step.line or ""))
        assert log.do(heroic, note.line, key="the first note").step == note.step
        with log._repository.store.reading() as tx:
            assert tokens.present_holder(tx, "d" * 64) == (heroic, "Koll")
            assert orders.standing_orders(tx, heroic, "Koll").moves == ("block", "take")
        order = [f"{each.sequence} {each.duel} {each.step} {int(each.simulated)}" for each in log.follow()]
        assert len(order) == sum(database.sql(f"SELECT count(*) FROM {t}")[0][0] for t in ("steps", "forks"))
        assert folder.name == "v0.1" or order == (folder / "sequence.txt").read_text().splitlines()
        for duel, each in expected.items():
            log.archive(duel, False)
            check_and_continue(log, duel, each)
        assert (problems(log), log.rebuild().ok) == ([], True)


@each_version
def test_a_kept_store_ends_up_with_the_schema_of_a_new_one(database, folder, tmp_path):
    shapes = []
    for each in (
        database.as_released(folder.name),
        Database(database.kind, tmp_path, "new", database.server),
    ):
        each.open().close()
        shapes.append([set(each.sql(query)) for query in SHAPES[database.kind]])
    assert shapes[0] == shapes[1]


@each_of([path for path in EXPORTS if path.stem != "sealed"])
def test_a_kept_export_audits_imports_and_continues(log, export):
    assert DuelLog.audit_file(export).ok
    duel = log.import_file(export).id
    assert log.export(duel, "jsonl", with_secrets=True).encode() == export.read_bytes()
    check_and_continue(log, duel, expected_in(export.parent)[duel])


@each_of([path for path in EXPORTS if path.stem == "sealed"])
def test_a_kept_export_of_one_seat_audits_as_far_as_it_can(export):
    audit = DuelLog.audit_file(export)
    assert (audit.ok, audit.chain) == (True, "partial") and audit.unchecked


def verifier(*arguments):
    """Its exit status, its verdict and its other lines."""
    # Isolated, and without site-packages, so that it cannot import duellog.
    command = [sys.executable, "-I", "-S", HERE / "verifier.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert not done.stderr
    verdict, *lines = done.stdout.splitlines()
    return done.returncode, verdict, lines


@each_of(EXPORTS)
def test_a_stranger_verifies_an_export(export):
    status, verdict, lines = verifier(export)
    duel, step, head, rolls = lines[-1].split()
    expected, sealed = expected_in(export.parent)[duel], export.stem == "sealed"
    assert (status, verdict, int(rolls) > 0) == (0, "open" if sealed else "passed", not sealed)
    assert (int(step), head) == (expected["position"]["step"], expected["head"])
    assert verifier(export, head)[:2] == ((3, "incomplete") if sealed else (0, "passed"))
    assert verify_export(export.read_bytes().decode(), head[::-1])[0] == "failed"


@each_version
def test_a_stranger_verifies_a_store_as_released_and_as_continued(folder, tmp_path):
    path = shutil.copy(folder / "store.sqlite", tmp_path)
    heads = {duel: each["head"] for duel, each in expected_in(folder).items()}
    status, verdict, lines = verifier(path)
    assert (status, verdict, {line.split()[0]: line.split()[2] for line in lines}) == (0, "passed", heads)
    with DuelLog(tmp_path / "other.db") as other, DuelLog(path) as log:
        other.do(noted := start(other), "referee: secret A trap", "Koll: push 1", "Koll: yield")
        log.import_text(other.export(noted, "jsonl"))
        log.do("heroic", "referee: secret A trap")
        heads = {each.id: each.head for each in log.audit_all()}
    verdict, lines = verify_store(path, heads[noted])
    assert (verdict, {line.split()[0]: line.split()[2] for line in lines}) == ("passed", heads)
    with closing(sqlite3.connect(path)) as store, store:
        for (trigger,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            store.execute(f"DROP TRIGGER {trigger}")
        store.execute("UPDATE steps SET input = replace(input, 'A trap', 'A gift')")
    assert verify_store(path)[0] == "failed"


def test_a_stranger_verifies_variations_and_joined_files(log, tmp_path):
    log.do(duel := start(log, dice="table"), *OPENING)
    for die in (2, 3):
        log.fork(duel, 3, then=f"Fell Beast: roll {die}")
    rows, other = rows_of(log, duel, tree=True), rows_in(VERSIONS[0] / "heroic.jsonl")
    assert verify_export(as_jsonl(other + rows), log.audit(duel).head)[0] == "passed"
    rolled = next(row for row in rows if "variations" in row)["variations"][-1]
    rolled["input"]["dice"] = rolled["events"][0]["dice"] = [7]
    (path := tmp_path / "forged.jsonl").write_text(as_jsonl(rows))
    assert verifier(path) == (1, "failed", [f"duel {rolled['duel_id']}, step 4: its hash is wrong"])
    rolled["hash"] = hash_of(rolled)
    assert verify_export(as_jsonl(rows))[1] == [f"duel {rolled['duel_id']}, step 4: a die is impossible"]


def change_a_die(rows):
    row = next(row for row in rows if row["origin"] == "seeded")
    roll = row["events"][0]
    was, now = roll["dice"][0], roll["dice"][0] % 2 + 1
    roll["dice"][0], row["input"]["dice"][0], roll["total"] = now, now, roll["total"] + now - was
    return rows


@pytest.mark.parametrize(
    ("forge", "said"),
    [
        (change_a_die, "its hash is wrong"),
        (lambda rows: rehashed(change_a_die(rows)), "the seed gives other dice"),
        (lambda rows: rows[:9] + rows[10:], "step 10: it is out of place"),
        (lambda rows: rehashed([rows[0] | {"salt": "0"}]) + rows[1:], "step 1: its link is broken"),
        (lambda rows: [rows[0] | {"seed": "another"}, *rows[1:]], "step 0: the seed is not its own"),
    ],
)
def test_a_stranger_catches_a_forgery(tmp_path, forge, said):
    (path := tmp_path / "forged.jsonl").write_text(as_jsonl(forge(rows_in(VERSIONS[0] / "heroic.jsonl"))))
    status, verdict, (why,) = verifier(path)
    assert (status, verdict) == (1, "failed") and said in why
    assert not DuelLog.audit_file(path).ok


def test_a_checksum_is_as_documented():
    # printf 'k3f9q2xw\n0\n\nKóll' | sha256sum
    assert checksum("k3f9q2xw", 0, None, "Kóll") == "44d25be5db9f23def69da80b13775c5b"
