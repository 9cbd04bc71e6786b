"""Writes a store whose families share secrets in every way, with what a spectator could see of each duel.

    python -P tests/support/released_secrets.py FOLDER

Run it with a release installed, to record what that release kept secret. It uses only the public library.
"""

import gzip
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from duellog import DuelLog

END = "referee: end draw"


def spectators_view(log, duel):
    rows = map(json.loads, log.export(duel, "jsonl", seat="spectator").splitlines())
    line = [row for row in rows if row.get("sealed") or "seed" in row]
    return {
        "sealed": [[row["duel_id"], row["step"]] for row in line if row.get("sealed")],
        "seeds": [row["seed"] for row in line if "seed" in row],
    }


def fill(log):
    def cards(name, *lines):
        log.new("gladiator", ["Maximus", "Spartacus"], name=name)
        for line in lines:
            log.do(name, line)

    cards("alone", END)

    cards("studied", END)
    for dice in ("same", "fresh"):
        log.fork("studied", 2, dice=dice, name=f"studied {dice}", by="spectator")

    for dice in ("same", "fresh"):
        cards(f"waiting {dice}")
        log.fork(f"waiting {dice}", 2, dice=dice, name=f"awaited {dice}")
        log.do(f"waiting {dice}", END)

    cards("live")
    log.fork("live", 2, dice="same", name="same dice")
    log.fork("live", 2, dice="fresh", then=END, name="same hands")
    log.fork("live", 0, dice="fresh", name="nothing shared")

    log.new("gladiator", ["Maximus", "Spartacus"], dice="table", name="typed")
    log.do("typed", "Maximus: draw As 2s 3s 4s 5s", "Spartacus: draw Ah 2h 3h 4h 5h")
    log.fork("typed", 0, dice="table", follow=True, name="followed")

    cards("betrayed")
    log.fork("betrayed", 0, dice="same", then="referee: reveal", name="betraying")

    cards("revealed", "referee: reveal", "referee: commit", "referee: undo 0")
    cards("reopened", END, "referee: undo 2", "referee: commit", "referee: undo 0")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with TemporaryDirectory() as scratch, DuelLog(f"{scratch}/duels.db") as log:
        fill(log)
        seen = {each.name: spectators_view(log, each.id) for each in log.list()}
        log.backup(copy := f"{scratch}/copy.db")
        (folder / "secrets.sqlite.gz").write_bytes(gzip.compress(Path(copy).read_bytes(), mtime=0))
    lines = (f"{json.dumps(name)}: {json.dumps(view)}" for name, view in sorted(seen.items()))
    (folder / "secrets.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
