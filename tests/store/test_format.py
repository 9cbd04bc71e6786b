"""What any released version wrote still opens, replays, audits and continues; and a stranger can check it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from msgspec import to_builtins

from duellog import DuelLog
from duellog.store import ledgers
from duellog.store.record import checksum
from support.duels import as_jsonl, next_line, rehashed
from support.stores import Database, problems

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
            assert ledgers.holder(tx, "d" * 64) == (heroic, "Koll")
            assert ledgers.standing_orders(tx, heroic, "Koll").moves == ("block", "take")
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


def verifier(path):
    # Isolated, and without site-packages, so that it cannot import duellog.
    command = [sys.executable, "-I", "-S", HERE / "verifier.py", path]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@each_of(EXPORTS)
def test_a_stranger_verifies_an_export(export):
    duel, step, head, rolls = verifier(export).stdout.split()
    expected = expected_in(export.parent)[duel]
    assert (int(step), head) == (expected["position"]["step"], expected["head"])
    assert (int(rolls) > 0) == (export.stem != "sealed")


@each_version
def test_a_stranger_verifies_a_store(folder, tmp_path):
    said = verifier(shutil.copy(folder / "store.sqlite", tmp_path)).stdout.splitlines()
    heads = {duel: each["head"] for duel, each in expected_in(folder).items()}
    assert {line.split()[0]: line.split()[2] for line in said} == heads


def change_a_die(rows):
    row = next(row for row in rows if row["origin"] == "seeded")
    row["events"][0]["dice"][0] = row["events"][0]["dice"][0] % 2 + 1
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
    done = verifier(path)
    assert done.returncode == 1 and said in done.stderr
    assert not DuelLog.audit_file(path).ok


def test_a_checksum_is_as_documented():
    # printf 'k3f9q2xw\n0\n\nKóll' | sha256sum
    assert checksum("k3f9q2xw", 0, None, "Kóll") == "44d25be5db9f23def69da80b13775c5b"
