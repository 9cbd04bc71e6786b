"""Writes a store and some jsonl exports in today's format, with what they must always read as.

    python tests/store/write_fixtures.py NAME [--replace]

They go in tests/store/fixtures/vNAME. A released version's fixtures are never written again: when the format
or a rule set's version changes, add a folder beside them.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from msgspec import to_builtins

from duellog import DuelLog
from duellog.duels.repository.allowance import Allowance, LinkLimits
from duellog.store import tokens

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from support.duels import EXAMPLES
from support.stores import example, play, set_up

NOTE = 'Zoë said "100% ♠", 𝄞 \\ /\t\x7f\u2028 and left'


def heroic(log):
    koll = example(log)
    log.comment(koll, 36, NOTE, by="Koll")
    block = log.fork(koll, 35, then="Koll: roll 15", name="the block holds").id
    log.fork(block, 36, dice="fresh", rules={"disabled_moves": ["trip"]}, name="heroic fork")
    play(log, "heroic fork", 4)

    duel = log.import_text("words = true\n" + set_up("koll", "heroic fixture"), name="heroic").id
    log.do(duel, "Koll: word steel", "Fell Beast: word grrr ♠")
    log.do(duel, "Koll: orders block, take")
    log.do(duel, "referee: set Koll con 60", "referee: set Fell Beast con 60", "referee: bonus Koll -2")
    log.do(duel, f"referee: note {NOTE}", key="the first note")
    log.do(duel, "referee: secret the floor is weak", "referee: rule disabled_moves=bind")
    play(log, duel, 12)
    log.do(duel, "referee: undo")
    seed = 0
    # Long enough for a snapshot, and for the standing orders to have been obeyed.
    while log.show(duel).step < 70 or not any(step.origin == "order" for step in log.replay(duel)):
        assert play(log, duel, 1, seed := seed + 1).outcome is None
    with log._repository.store.writing(duel) as tx:
        tokens.keep_token(tx, duel, "Koll", "d" * 64)
        Allowance((duel, "Koll"), LinkLimits()).charge(tx, 100)


def swashbuckler(log):
    log.archive(example(log, "zenda"))
    duel = log.import_text(set_up("zenda", "swashbuckler fixture"), name="swashbuckler").id
    log.do(duel, "referee: momentum Rudolf")
    play(log, duel, 2)
    log.do(duel, "referee: reveal", "referee: commit")
    play(log, duel, 1)
    log.do(duel, "Rupert: yield")
    log.fork(duel, 0, set={"Rudolf": {"melee": 1}}, dice="fresh", name="swashbuckler fork")
    play(log, "swashbuckler fork", 2)
    log.store_simulated(EXAMPLES / "zenda.duel", name="simulated")


def gladiator(log):
    example(log, "maximus")
    duel = log.import_text(set_up("maximus", "gladiator fixture"), name="gladiator").id
    step = play(log, duel, 4).step
    log.fork(duel, step - 1, name="gladiator fork")
    play(log, "gladiator fork", 2, seed=1)
    log.fork(duel, step, dice="table", then="referee: end draw", name="a draw")


def expected(log, listing):
    position, audit = log.show(listing.id), log.audit(listing.id)
    assert audit.ok
    kept = ("id", "name", "ruleset", "step", "round", "fighters", "waiting", "outcome")
    return {"head": audit.head, "position": {key: to_builtins(position)[key] for key in kept}}


def write(folder):
    with tempfile.TemporaryDirectory() as scratch, DuelLog(f"{scratch}/duels.db") as log:
        for fill in (heroic, swashbuckler, gladiator):
            fill(log)
        folder.mkdir(parents=True)
        log.backup(folder / "store.sqlite")
        exports = {
            name.replace(" ", "-"): log.export(name, "jsonl", with_secrets=True)
            for name in ("heroic", "heroic fork", "swashbuckler fork", "gladiator fork")
        }
        exports["sealed"] = log.export("gladiator", "jsonl", seat="Maximus")
        for name, text in exports.items():
            (folder / f"{name}.jsonl").write_bytes(text.encode())
        duels = [expected(log, listing) for listing in log.list(archived=True)]
        order = [f"{each.sequence} {each.duel} {each.step} {int(each.simulated)}\n" for each in log.follow()]
        (folder / "sequence.txt").write_text("".join(order))
        (folder / "expected.json").write_text("[\n" + ",\n".join(map(json.dumps, duels)) + "\n]\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("name", help="the version of duellog, such as 0.1")
    parser.add_argument("--replace", action="store_true", help="only for a version that is not released")
    options = parser.parse_args()
    target = Path(__file__).parent / "fixtures" / f"v{options.name}"
    if target.exists() and not options.replace:
        parser.error(f"{target} exists")
    shutil.rmtree(target, ignore_errors=True)
    write(target)
