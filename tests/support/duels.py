"""Stored duels, for tests of the library and the command line."""

import json
from hashlib import sha256
from pathlib import Path
from random import Random

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PAIRS = {
    "heroic": ["Koll", "Fell Beast"],
    "swashbuckler": ["Rudolf", "Rupert"],
    "gladiator": ["Maximus", "Spartacus"],
}
#: Koll has the momentum, with no dice rolled by duellog yet.
OPENING = ("Koll: push 0", "Fell Beast: push 0", "Koll: roll 6", "Fell Beast: roll 1")


def example(name):
    return (EXAMPLES / f"{name}.duel").read_text(encoding="utf-8")


def head_of(name):
    return example(name).partition("\n---\n")[0] + "\n---\n"


def start(log, ruleset="heroic", **options):
    return log.new(ruleset, PAIRS[ruleset], **options).id


def play_on(log, duel, inputs=10_000, seed=0):
    """Random legal moves and table dice, until the end or for so many inputs."""
    random, position = Random(seed), log.show(duel)
    for _ in range(inputs):
        if position.outcome:
            break
        position = log.do(duel, next_line(position, random), seat="referee")
    return position


def next_line(position, random):
    name, asked = next(iter(position.waiting.items()))
    if "roll" in asked:
        count, sides = map(int, asked["roll"].split("d"))
        return f"{name}: roll {' '.join(str(random.randint(1, sides)) for _ in range(count))}"
    if "draw" in asked:
        held = {card for fighter in position.fighters.values() for card in fighter["hand"]}
        deck = [rank + suit for rank in "A23456" for suit in "shdc" if rank + suit not in held]
        return f"{name}: draw {' '.join(random.sample(deck, asked['draw']))}"
    moves = [move for move in asked["moves"] if move not in ("flee", "break")]
    fighting = [move for move in moves if "attack" in move]
    return f"{name}: {random.choice(fighting or moves)}"


def lines_of(log, duel, **options):
    return [step.line for step in log.replay(duel, **options)]


def rows_of(log, duel, **options):
    return [json.loads(line) for line in log.export(duel, "jsonl", **options).split("\n") if line]


def as_jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _sha(*lines):
    return sha256("\n".join(map(str, lines)).encode()).hexdigest()


def sealed(row):
    """As a seat that may not see it gets it. A forger may name any of its events in `covers`."""
    events = list(row["events"])
    for index, owner, cover in row["covers"]:
        events[index] = {"type": "Hidden", "owner": owner, "cover": cover}
    digest = {"digest": _sha(row["salt"], _compact(row["input"]), _compact(row["events"]))}
    hidden = {"input": None, "salt": None, "events": events, "sealed": True}
    return {k: v for k, v in row.items() if k != "covers"} | hidden | (digest if row["format"] > 1 else {})


def hash_of(row):
    row = sealed(row) if row.get("covers") else row
    texts = {key: _compact(row[key]) for key in ("input", "events")} | {
        "salt": row["salt"] or row.get("digest")
    }
    fields = "format prev duel_id step input author time origin rules_version salt events"
    return _sha(*((row | texts)[key] for key in fields.split()))


def rehashed(rows):
    """What a forger who knows the format would do."""
    for before, row in zip([None, *rows], rows, strict=False):
        row["prev"] = before["hash"] if before else row["prev"]
        row["hash"] = hash_of(row)
    return rows
