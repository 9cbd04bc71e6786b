"""Real duels for the store's benchmarks: ready-made fighters, each rule set's own bot, and seeded dice."""

from itertools import cycle, islice
from random import Random

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from duellog.duels.decider import dice
from duellog.duels.decider.registry import get_ruleset
from duellog.duels.decider.state import awaited
from duellog.duels.handlers.requests import settle
from duellog.duels.notation.duelfile import read_setup
from duellog.duels.repository import saving, summaries
from duellog.duels.repository.cache import StateCache
from duellog.duels.repository.codec import decode_input, decode_steps, encode, encode_covers
from duellog.duels.repository.draft import Draft
from duellog.events import inputs
from duellog.store import derived, seeds
from duellog.store.append import append as append_records
from duellog.store.record import NO_HASH, new_record, now

RULESETS = ("heroic", "swashbuckler", "gladiator")


class Played(Struct):
    ruleset: object
    #: Each step's input, author, origin and events.
    steps: list
    end: object
    snapshots: list
    seed: str


def _open(name, random, **house_rules):
    fighters = to_builtins(random.sample(list(get_ruleset(name).ready_made), 2))
    head = {"ruleset": name, "fighters": fighters, "seed": random.randbytes(32).hex()}
    draft = Draft.opening(read_setup({**head, "house_rules": house_rules}))
    settle(draft)
    return draft


def _save(tx, draft):
    saving.save(tx, cache := StateCache(), saving.prepare(tx, cache, draft))


def _move(draft, random):
    ruleset = draft.ruleset
    question = awaited(ruleset, draft.state)[0]
    move = ruleset.policy(ruleset.view(draft.state.game, question.fighter), question, random)
    draft.decide(inputs.Move(question.fighter, move), question.fighter, "bot")
    settle(draft)


def corpus(store, count):
    """Whole duels, the same on every run, a third of them for each rule set."""
    random, duels = Random(0), []
    with store.writing() as tx:
        for name in islice(cycle(RULESETS), count):
            draft = _open(name, random)
            while draft.state.game.outcome is None and draft.state.step < 2_000:
                _move(draft, random)
            _save(tx, draft)
            events = decode_steps(draft.ruleset, [record.events for record in draft.records])
            steps = [
                (decode_input(record.input), record.author, record.origin, each)
                for record, each in zip(draft.records, events, strict=True)
            ]
            snapshots = derived.all_snapshots(tx, draft.duel)
            duels.append(Played(draft.ruleset, steps, draft.state, snapshots, draft.seed()))
    return duels


def play_long(store, steps):
    """A Heroic duel that is still live after so many steps, because the referee keeps healing both sides."""
    random = Random(0)
    with store.writing() as tx:
        draft = _open("heroic", random, round_limit=100_000)
        while draft.state.step < steps:
            for fighter in draft.state.game.fighters:
                if fighter.con < 200:
                    draft.decide(inputs.Set(fighter.name, "con", 500), inputs.REFEREE)
            _move(draft, random)
        _save(tx, draft)
    return draft.duel


def append(tx, id, duel, first, end, prev):
    """Encode, hash and store steps `first` to `end` - 1, by the calls that a draft makes."""
    time, version, records = now(), duel.ruleset.version, []
    for step, (given, author, origin, events) in enumerate(duel.steps[first:end], first):
        texts = encode(events), encode_covers(events)
        record = new_record(prev, id, step, encode(given), author, time, origin, version, *texts)
        records.append(record)
        prev = record.hash
    append_records(tx, id, first - 1 if first else None, records)
    if not first:
        summary = summaries.summary_of(duel.ruleset, records[0], record, duel.end)
        summaries.add_summary(tx, summary)
    return records


def add_copies(store, duels, count, random):
    """Store these duels over and over, each under a new id with hashes and snapshots of its own."""
    ids = [f"{number:09x}" for number in random.sample(range(16**9), count)]
    with store.writing() as tx:
        for seed in {duel.seed for duel in duels}:
            seeds.keep_seed(tx, dice.commitment_of(seed), seed)
    for start in range(0, count, 100):
        with store.writing() as tx:
            for number, id in enumerate(ids[start : start + 100], start):
                duel = duels[number % len(duels)]
                records = append(tx, id, duel, 0, len(duel.steps), NO_HASH)
                own = [replace(each, duel_id=id, hash=records[each.step].hash) for each in duel.snapshots]
                derived.keep_snapshots(tx, own)
    return ids
