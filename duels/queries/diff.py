"""Where two lines of play part, and how they end."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from msgspec import Struct

from ...commands.settings import flatten
from ...events.table import Opened
from ..secrecy.seat_view import SeatView, Seen
from .position import Position, position
from .replay import Step, replay


class Branch(Struct, frozen=True):
    """One of the two lines."""

    #: What its forks changed, after the shared start.
    changes: list[str]
    #: Its step where the two part, if it has one.
    parting: Step | None
    end: Position


class Diff(Struct, frozen=True, kw_only=True):
    #: The last step that both have from one record; None if they are not related.
    shared: int | None
    #: The first step whose input or events differ, or that only one has; None if there is none.
    parts_at: int | None
    a: Branch
    b: Branch
    #: For each fighter, the final values that differ, as [in a, in b].
    fighters: dict[str, dict[str, list[Any]]]
    same_outcome: bool


def _content(seen: Seen, view: SeatView) -> object:
    if seen.record.step == 0 and isinstance(opened := seen.events[0], Opened):
        rules = {**view.stream.ruleset.older_values, **opened.house_rules}
        return opened.ruleset, rules, opened.sheets, opened.wounds
    return None if seen.sealed else seen.record.input, seen.events


def _common(a: SeatView, b: SeatView) -> tuple[int, int | None]:
    """How many records the two lines share, and the step of the last of those."""
    count, step = 0, None
    for ours, theirs in zip(a.stream.records(), b.stream.records(), strict=False):
        if ours.hash != theirs.hash:
            break
        count, step = count + 1, ours.step
    return count, step


def _parting(a: SeatView, b: SeatView, first: int) -> int | None:
    def steps(view: SeatView) -> Iterator[object]:
        later = view.records(first) if first <= view.stream.head.step else ()
        return (_content(seen, view) for seen in later if seen.record.parent is None)

    pairs = enumerate(zip_longest(steps(a), steps(b)), first)
    return next((step for step, (ours, theirs) in pairs if ours != theirs), None)


def _branch(view: SeatView, common: int, parts_at: int | None) -> Branch:
    stream = view.stream
    own = islice(stream.records(), common, None)
    forks = {record.hash: record.step for record in own if record.parent is not None}
    told = replay(view, min(forks.values()), max(forks.values())) if forks else ()
    changes = [text for step in told for fork in step.forks if fork.hash in forks for text in fork.story]
    has_step = parts_at is not None and parts_at <= stream.head.step
    parting = next(replay(view, parts_at, parts_at)) if parts_at is not None and has_step else None
    return Branch(changes, parting, position(view, stream.now))


def diff(a: SeatView, b: SeatView) -> Diff:
    common, shared = _common(a, b)
    parts_at = _parting(a, b, 0 if shared is None else shared + 1)
    left, right = _branch(a, common, parts_at), _branch(b, common, parts_at)
    fighters = {}
    for name in left.end.fighters | right.end.fighters:
        was, now = (flatten(side.end.fighters.get(name, {})) for side in (left, right))
        fighters[name] = {
            key: [was.get(key), now.get(key)] for key in was | now if was.get(key) != now.get(key)
        }
    return Diff(
        shared=shared,
        parts_at=parts_at,
        a=left,
        b=right,
        fighters={name: values for name, values in fighters.items() if values},
        same_outcome=left.end.outcome == right.end.outcome,
    )
