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
from ..decider.state import DuelState
from . import snapshots
from .codec import encode
from .stream import Stream


def status(state: DuelState) -> tuple[str | None, str, int, int]:
    outcome = state.game.outcome
    return outcome and encode(outcome), state.commitment, int(state.revealed), int(state.known)


def summary_of(ruleset: RuleSet[Any], first: Record, last: Record, state: DuelState) -> Summary:
    """`first` and `last` are the duel's own records."""
    names = encode(state.game.names)
    return Summary(
        last.duel_id, ruleset.name, state.title, names, first.time, last.step, last.hash, last.time,
        *status(state),
    )  # fmt: skip


def add_summary(tx: Transaction, summary: Summary, state: DuelState) -> None:
    derived.add_summary(tx, summary, map(name_key, state.game.names))


class Derived(Struct, frozen=True):
    """All of one duel's derived rows."""

    summary: Summary
    name_keys: list[str]
    snapshots: list[Snapshot]


def derive(stream: Stream, also_at: Collection[object] = ()) -> Derived:
    """From step 0, trusting no snapshot. `also_at` are steps that get one out of turn."""
    taken: dict[int, Snapshot] = {}
    first = None
    for entry in stream.walk():
        record = entry.record
        if record.duel_id == stream.duel:
            first = first or record
            in_turn = record.step % snapshots.EVERY == 0 and record.step > 0
            if (in_turn or record.step in also_at) and (
                each := snapshots.take(stream.ruleset, record, entry.after)
            ):
                taken[each.step] = each
    assert first is not None
    summary = summary_of(stream.ruleset, first, stream.head, entry.after)
    return Derived(summary, [*map(name_key, entry.after.game.names)], [*taken.values()])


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


def remake(stream: Stream) -> None:
    """Write the duel's derived rows afresh, once steps have been appended to it."""
    made = derive(stream)
    derived.forget(stream.tx, stream.duel)
    keep(stream.tx, made)
