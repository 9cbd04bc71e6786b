"""Makes a duel's derived rows from its steps."""

from collections.abc import Collection, Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands.names import name_key
from ...commands.ruleset import RuleSet
from ...store import derived
from ...store.derived import Snapshot, Summary
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider.state import Standing
from . import snapshots
from .codec import encode
from .stream import Line


def status(standing: Standing[Any]) -> tuple[str | None, str, int, int]:
    outcome = standing.state.outcome
    return outcome and encode(outcome), standing.commitment, int(standing.revealed), int(standing.known)


def summary_of(ruleset: RuleSet[Any], first: Record, last: Record, standing: Standing[Any]) -> Summary:
    """`first` and `last` are the duel's own records."""
    names = encode(standing.state.names)
    return Summary(
        last.duel_id, ruleset.name, standing.title, names, first.time, last.step, last.hash, last.time,
        *status(standing),
    )  # fmt: skip


def add_summary(tx: Transaction, summary: Summary, standing: Standing[Any]) -> None:
    derived.add_summary(tx, summary, map(name_key, standing.state.names))


class Derived(Struct, frozen=True):
    """All of one duel's derived rows."""

    summary: Summary
    name_keys: list[str]
    snapshots: list[Snapshot]


def derive(line: Line, also_at: Collection[object] = ()) -> Derived:
    """From step 0, trusting no snapshot. `also_at` are steps that get one out of turn."""
    taken: dict[int, Snapshot] = {}
    first = None
    for entry in line.walk():
        record = entry.record
        if record.duel_id == line.duel:
            first = first or record
            in_turn = record.step % snapshots.EVERY == 0 and record.step > 0
            if in_turn or record.step in also_at:
                taken |= {each.step: each for each in snapshots.take(line.ruleset, record, entry.standing)}
    assert first is not None
    summary = summary_of(line.ruleset, first, line.head, entry.standing)
    return Derived(summary, [*map(name_key, entry.standing.state.names)], [*taken.values()])


def keep(tx: Transaction, made: Derived) -> None:
    derived.add_summary(tx, made.summary, made.name_keys)
    derived.keep_snapshots(tx, made.snapshots)


def is_listed(tx: Transaction, summary: Summary, names: Iterable[str]) -> bool:
    """Whether the rows that lists are made from say just this."""
    entered = {(name_key(name), summary.created) for name in names}
    return derived.summary(tx, summary.duel_id) == summary and derived.entered(tx, summary.duel_id) == entered


def is_stored(tx: Transaction, made: Derived) -> bool:
    duel = made.summary.duel_id
    return (
        is_listed(tx, made.summary, made.name_keys)
        and derived.noted_head(tx, duel) is not None
        and set(derived.all_snapshots(tx, duel))
        == {replace(each, checksum=each.true_checksum()) for each in made.snapshots}
    )


def remake(line: Line) -> None:
    """Write the duel's derived rows afresh, once steps have been appended to it."""
    made = derive(line)
    derived.forget(line.tx, line.duel)
    keep(line.tx, made)
