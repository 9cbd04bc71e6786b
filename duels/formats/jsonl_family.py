"""A whole family as JSON lines, in an order that the format's verifier follows."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from ...store import log
from ..repository.codec import encode
from ..repository.jsonl import Row
from ..secrecy.family import Variation
from ..secrecy.seat_view import SeatView
from .jsonl_out import Remarks, as_row, with_secrecy


class _Part(Struct):
    """One duel's own records, up to `last`. An ancestor of a line may be there only for that line's sake."""

    duel: str
    parent: str | None
    forked_at: int
    last: int
    seen_from: Variation


def _parts(lines: Sequence[Variation]) -> list[_Part]:
    parts: dict[str, _Part] = {}
    for line in lines:
        duel, last = line.listing.id, log.END
        for fork in (*line.ancestry, None):
            if duel in parts and parts[duel].last >= last:
                break
            parts[duel] = _Part(duel, *((fork.parent, fork.step) if fork else (None, 0)), last, line)
            duel, last = (str(fork.parent), fork.step) if fork else (duel, last)
    return list(parts.values())


def _in_order(parts: Sequence[_Part]) -> Iterator[tuple[_Part, bool]]:
    """Depth first, and the latest fork first, since a reader drops the steps that a fork leaves behind.

    That leaves it no way back to a second fork at the same step. Those, with their own forks, are marked.
    """
    children: dict[str | None, list[_Part]] = {}
    for part in parts:
        children.setdefault(part.parent, []).append(part)
    waiting = [(root, False) for root in children.pop(None)]
    while waiting:
        part, aside = waiting.pop()
        yield part, aside
        steps: set[int] = set()
        for child in sorted(children.pop(part.duel, []), key=lambda each: each.forked_at):
            waiting.append((child, aside or child.forked_at in steps))
            steps.add(child.forked_at)


def write(view: SeatView, lines: Sequence[Variation], *, with_secrets: bool) -> Iterator[str]:
    parts, remarks = _parts(lines), Remarks()
    for part in parts:
        remarks.gather(part.seen_from.view(view.stream), part.duel, part.last)
    held: list[Row] = []
    for part, aside in _in_order(parts):
        for row in _rows(part, part.seen_from.view(view.stream), remarks, with_secrets, view.stream.duel):
            if aside:
                held.append(row)
            else:
                yield encode(replace(row, variations=tuple(held)) if held else row) + "\n"
                held = []


def _rows(part: _Part, view: SeatView, remarks: Remarks, with_secrets: bool, asked: str) -> Iterator[Row]:
    listing, first = part.seen_from.listing, True
    with view.stream.blaming_damage():
        records = view.stored_records(part.forked_at)
        for seen in takewhile(lambda each: each.record.step <= min(part.last, listing.step), records):
            if seen.record.duel_id == part.duel:
                row = as_row(view, seen, remarks, with_secrets)
                if first:
                    row = with_secrecy(row, view, part.last)
                if first and part.last == log.END:
                    row = replace(row, name=listing.name, archived=listing.archived, main=part.duel == asked)
                yield row
                first = False
    view.stream.end()
