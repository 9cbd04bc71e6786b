"""A flat row an event, as in the view `event_rows`, but worked out from the hashed records themselves."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from msgspec import Raw, json

from ...projections.attribution import move_of
from ...store import log, sequence
from ...store.database import Store
from ..decider.registry import get_ruleset
from ..repository import lookup, step_facts
from ..repository.codec import decode_opened, upcast
from ..repository.stream import Stream

Row = dict[str, Any]
_PAGE = 200


def _of_stream(stream: Stream) -> list[Row]:
    facts, own = (
        step_facts.of_stream(stream),
        (each for each in stream.steps() if each[0].duel_id == stream.duel),
    )
    numbers, rows = sequence.of_duel(stream.tx, stream.duel), []
    for known, (record, events) in zip(facts, own, strict=True):
        moves = step_facts.MOVES.decode(known.moves)
        texts = json.decode(upcast(stream.ruleset, record), type=list[Raw])
        for number, (event, text) in enumerate(zip(events, texts, strict=True)):
            by, move = move_of(event, known.fighter, known.round, moves) or (None, None)
            fighter, damage = getattr(event, "fighter", None), getattr(event, "damage", None)
            rows.append(
                {
                    "sequence": numbers.get(record.step),
                    "duel_id": record.duel_id,
                    "step": record.step,
                    "number": number,
                    "ruleset": known.ruleset,
                    "round": known.round,
                    "undone": bool(known.undone),
                    "simulated": bool(known.simulated),
                    "type": event.__struct_config__.tag,
                    "fighter": fighter if isinstance(fighter, str) else None,
                    "damage": damage if isinstance(damage, int | float) else None,
                    "move_step": move and move.step,
                    "move": move and move.name,
                    "move_by": by,
                    "author": record.author,
                    "time": record.time,
                    "origin": record.origin,
                    "event": bytes(text).decode(),
                }
            )
    return rows


def _of_duel(store: Store, duel: str, ruleset: str | None) -> list[Row]:
    with store.reading() as tx, (stream := Stream(tx, duel)).blaming_damage():
        # By name, since a duel that is not wanted may be of a rule set that is not installed.
        if ruleset and decode_opened(log.read(tx, stream.root, 0, 0)[0].events).ruleset != ruleset:
            return []
        return _of_stream(stream)


def rows(store: Store, duel: str | None, ruleset: str | None) -> Iterator[Row]:
    """One duel is in memory at a time."""
    name = None if ruleset is None else get_ruleset(ruleset).name
    with store.reading() as tx:
        ids = (
            chain.from_iterable(lookup.id_pages(store, _PAGE)) if duel is None else [lookup.resolve(tx, duel)]
        )
    return (row for each in ids for row in _of_duel(store, each, name))
