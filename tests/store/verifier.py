"""A verifier written from docs/format.md and docs/dice.md alone. It uses only the standard library.

    python verifier.py EXPORT.jsonl|STORE.db [HEAD]

It checks all that needs no rules, and prints a verdict, then each duel's id, last step, head and how many
of its seeded rolls were recomputed.
"""

import hmac
import json
import sqlite3
import sys
from contextlib import closing
from hashlib import sha256
from itertools import count
from pathlib import Path

EXITS = {"passed": 0, "open": 0, "incomplete": 3, "failed": 1}  # from best to worst
FIELDS = "format prev duel_id step input author time origin rules_version salt events"


class Wrong(Exception):
    pass


def require(holds, record, what):
    if not holds:
        raise Wrong(f"duel {record['duel_id']}, step {record['step']}: {what}")


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def sha(*lines):
    return sha256("\n".join(map(str, lines)).encode()).hexdigest()


def hash_of(record):
    given, salt, events = record["input"], record["salt"] or record["digest"], list(record["events"])
    if record.get("covers"):
        given, salt = None, sha(salt, compact(given), compact(events))
        for index, owner, cover in record["covers"]:
            events[index] = {"type": "Hidden", "owner": owner, "cover": cover}
    texts = record | {"input": compact(given), "salt": salt, "events": compact(events)}
    return sha(*(texts[field] for field in FIELDS.split()))


def die(seed, sides, parts, words):
    for attempt in count():
        text = "\n".join(map(str, ["roll", *parts, attempt, *words]))
        number = int.from_bytes(hmac.digest(seed.encode(), text.encode(), "sha256")[:8], "big")
        if number < 2**64 - 2**64 % sides:
            return number % sides + 1
    return None


def check_link(record, last, heads):
    """`last` is the record that its `prev` names, and `heads` has each duel's last record so far."""
    duel, step, given, format = record["duel_id"], record["step"], record["input"] or {}, record["format"]
    if given.get("type") == "fork":
        placed = last and duel not in heads and (last["duel_id"], last["step"]) == (given["parent"], step)
    elif given.get("type") == "open":
        last, placed = None, duel not in heads and step == 0
    else:
        last = heads.get(duel)
        placed = last and step == last["step"] + 1
    require(placed, record, "it is out of place")
    require(record["prev"] == (last["hash"] if last else "0" * 64), record, "its link is broken")
    require(format in (1, 2), record, "its format is unknown")
    for key in ("format", "rules_version"):
        require(not last or record[key] >= last[key], record, f"its {key} goes down")
    sealed, hidden = record["input"] is None, any(each["type"] == "Hidden" for each in record["events"])
    marks = bool(record.get("sealed")), hidden, record["salt"] is None
    require(marks == (sealed,) * 3 and ("digest" in record) == (sealed and format > 1), record, "half sealed")
    require(not record.get("covers") or (format > 1 and not sealed), record, "it cannot have covers")
    require((sealed and format == 1) or record["hash"] == hash_of(record), record, "its hash is wrong")


def check_roll(record, roll, now, seed):
    dice, key, given = roll["dice"], (roll["fighter"], roll["purpose"]), record["input"]
    possible = dice and all(type(each) is int and 1 <= each <= roll["sides"] <= 2**32 for each in dice)
    require(possible, record, "a die is impossible")
    require(roll["total"] == sum(dice) + sum(n for _, n in roll["modifiers"]), record, "a total is wrong")
    typed = {"type": "roll", "fighter": roll["fighter"], "dice": dice}
    require(given in (None, typed), record, "its input has other dice")
    earlier = now["counts"].get(key, 0)
    now["counts"] = now["counts"] | {key: earlier + 1}
    if record["origin"] == "seeded" and seed:
        words = [now["words"][name] for name in now["names"] if name in now["words"]]
        true = [die(seed, roll["sides"], [*key, earlier, n], words) for n in range(len(dice))]
        require(dice == true, record, "the seed gives other dice")
        now["rolls"] += 1


def follow(record, last, seeds):
    """What is known of the line after this record. `last` is the same of the record before."""
    now = (last or {"rolls": 0}) | {"record": record, "last": last}
    for event in record["events"]:
        kind = event["type"]
        if kind == "Opened":
            names = [sheet["name"] for sheet in event["sheets"]]
            now |= {"names": names, "words": {}, "counts": {}, "ended": False}
        if kind in ("Opened", "Committed"):
            now["commitment"] = event["commitment"]
        elif kind == "WordGiven":
            now["words"] = now["words"] | {event["fighter"]: event["text"]}
        elif kind == "Undone":
            then = next((each for each in line(last) if each["record"]["step"] == event["step"]), None)
            require(then, record, "it undoes to no earlier step")
            now |= {"counts": then["counts"], "ended": then["ended"]}
        elif kind == "DuelEnded":
            now["ended"] = True
        elif kind == "DiceRolled":
            check_roll(record, event, now, seeds.get(now["commitment"]))
    if "seed" in record:
        require(sha("duellog seed", record["seed"]) == now["commitment"], record, "the seed is not its own")
    return now


def line(now):
    """Back to step 0."""
    while now:
        yield now
        now = now["last"]


def gaps(known, heads, seeds):
    """A verdict and a reason for each thing that could not be checked."""
    public, owners = {}, {}
    for now in known.values():
        record = now["record"]
        duel, step = record["duel_id"], record["step"]
        shown = (now["ended"] and record is heads[duel]) or {"type": "Revealed"} in record["events"]
        public[duel] = max(public.get(duel, -1), record.get("public", -1), step if shown else -1)
        owners.setdefault(now["commitment"], record)

    def missing(what, owner):
        due = owner["step"] <= public[owner["duel_id"]]
        return "incomplete" if due else "open", f"duel {owner['duel_id']}, step {owner['step']}: {what}"

    for now in known.values():
        record = now["record"]
        if record["origin"] == "seeded" and now["commitment"] not in seeds:
            yield missing("its seed is missing", owners[now["commitment"]])
        if record.get("sealed") and [each.get("owner") for each in record["events"]] != ["referee"]:
            yield missing("its move is sealed", record)
        elif record.get("sealed") and record["format"] == 1:
            yield "incomplete", "a private note is sealed in format 1"


def verify(records, seeds=(), head=None):
    """The verdict, and lines that say why. Each record comes after the one that its `prev` names."""
    known, heads = {}, {}
    try:
        records = list(records)
        seeds = [*seeds, *(record["seed"] for record in records if "seed" in record)]
        seeds = {sha("duellog seed", seed): seed for seed in seeds}
        for record in records:
            last = known.get(record["prev"])
            check_link(record, last and last["record"], heads)
            require(record["hash"] not in known, record, "its hash is not new")
            known[record["hash"]], heads[record["duel_id"]] = follow(record, last, seeds), record
        found = list(gaps(known, heads, seeds))
        main = heads[next((each for each in records if each.get("main")), records[-1])["duel_id"]]
        if head:
            back = [now["record"] for now in line(known[main["hash"]])]
            at = next((n for n, each in enumerate(back) if each["hash"].startswith(head)), None)
            require(at is not None, main, "no step has that head")
            if any(each.get("sealed") and each["format"] == 1 for each in back[at:]):
                found.append(("incomplete", "the head lies behind a step that is sealed in format 1"))
    except Wrong as wrong:
        return "failed", [str(wrong)]
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        return "failed", [f"it is not in the format: {error!r}"]
    verdict = max(["passed", *(each for each, _ in found)], key=list(EXITS).index)
    ends = [f"{duel} {r['step']} {r['hash']} {known[r['hash']]['rolls']}" for duel, r in heads.items()]
    return verdict, ends + sorted({why for each, why in found if each == "incomplete"})


def with_variations(rows):
    for row in rows:
        yield from with_variations(row.get("variations", ()))
        yield row


def verify_export(text, head=None):
    return verify(with_variations(json.loads(each) for each in text.split("\n") if each.strip()), head=head)


def stored(store):
    """Every record as an export would have it, with each fork after its parent."""
    forks = [*store.execute("SELECT * FROM forks")]
    duels = [row["duel_id"] for row in store.execute("SELECT duel_id FROM steps WHERE step = 0")]
    for duel in duels:
        duels += [row["duel_id"] for row in forks if row["parent"] == duel and row["duel_id"] not in duels]
    strays = {row["duel_id"] for row in (*forks, *store.execute("SELECT DISTINCT duel_id FROM steps"))}
    for duel in duels + sorted(strays - {*duels}):
        steps = store.execute("SELECT * FROM steps WHERE duel_id = ? ORDER BY step", [duel])
        for row in map(dict, [*(row for row in forks if row["duel_id"] == duel), *steps]):
            row |= {key: json.loads(row.get(key) or "null") for key in ("input", "events", "covers")}
            yield row if row["input"] else row | {"sealed": True, "salt": None, "digest": row["salt"]}


def verify_store(path, head=None):
    with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as store:
        store.row_factory = sqlite3.Row
        records, seeds = [*stored(store)], [row["seed"] for row in store.execute("SELECT seed FROM seeds")]
    # A store has no main duel, so the head may be any duel's.
    marked = [each | {"main": bool(head) and each["hash"].startswith(head)} for each in records]
    return verify(marked, seeds, head)


if __name__ == "__main__":
    path, head = Path(sys.argv[1]), (sys.argv[2:] or [None])[0]
    if path.suffix == ".jsonl":
        verdict, lines = verify_export(path.read_bytes().decode(), head)
    else:
        verdict, lines = verify_store(path, head)
    print(verdict, *lines, sep="\n")
    sys.exit(EXITS[verdict])
