"""Records that an import may not add to a stored duel, hashed again as a variation of it."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Raw, json
from msgspec.structs import replace

from ...commands.ruleset import RuleSet
from ...events import inputs
from ...events.inputs import SPECTATOR
from ...events.table import Forked
from ...store.record import FORMAT, Record, checksum
from ..repository.codec import decode_input, decode_steps, encode, encode_covers, upcast
from ..repository.draft import id_from


def as_fork(ruleset: RuleSet[Any], records: Sequence[Record], after: Record, commitment: str) -> list[Record]:
    """A fork that leaves `after` on the same dice, and then these steps. It is the same each time."""
    fork = inputs.Fork(after.duel_id, "same", commitment, False, {}, {})
    own = replace(
        records[0],
        step=after.step,
        input=encode(fork),
        # Its referee is then no reader of the stored duel's private notes.
        author=SPECTATOR,
        origin="typed",
        salt=checksum(records[0].hash),
        events=encode([Forked(after.duel_id, after.step)]),
        parent=after.duel_id,
    )
    return [*rehashed(ruleset, [own, *records], after)]


def rehashed(ruleset: RuleSet[Any], records: Sequence[Record], after: Record) -> Iterator[Record]:
    """A fork's records, under another id, as a fork that leaves `after`."""
    duel = id_from(f"{after.hash} {records[0].hash}")
    for record in records:
        if record.parent is not None:
            fork = decode_input(record.input)
            assert isinstance(fork, inputs.Fork)
            events = [Forked(after.duel_id, record.step), *json.decode(record.events, type=list[Raw])[1:]]
            given = encode(replace(fork, parent=after.duel_id))
            record = replace(record, input=given, events=encode(events), covers="", parent=after.duel_id)
        elif record.format < FORMAT:
            record = replace(record, covers=encode_covers(*decode_steps(ruleset, [upcast(ruleset, record)])))
        yield (after := replace(record, format=FORMAT, duel_id=duel, prev=after.hash).hashed())
