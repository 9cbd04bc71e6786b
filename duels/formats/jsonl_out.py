"""Writes a duel with its ancestors as JSON lines."""

from collections.abc import Iterator

from msgspec import json
from msgspec.structs import asdict, replace

from ...events.inputs import REFEREE
from ...events.table import Hidden
from ...store import comments, ledgers, log
from ...store.comments import CommentRow
from ..queries.comments import in_force
from ..repository.codec import encode
from ..secrecy.seat_view import SeatView, Seen, is_sealed_with
from .jsonl import Remark, Row


class Remarks:
    """Comments, each under the record of its step, which may be in an ancestor of the comment's duel."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, int], list[CommentRow]] = {}

    def gather(self, view: SeatView, duel: str, last: int = log.END) -> None:
        """Only a duel's referee gets its private comments, and the texts that were replaced or retracted."""
        if not (rows := [each for each in comments.of_duel(view.stream.tx, duel) if each.step <= last]):
            return
        if duel not in view.refereed:
            rows = [row for row, _ in in_force(rows) if row.kind != "private"]
        forks = {fork.duel_id: fork for fork in view.stream.ancestry}
        for row in rows:
            owner = duel
            while owner in forks and row.step <= forks[owner].step:
                owner = str(forks[owner].parent)
            self._rows.setdefault((owner, row.step), []).append(row)

    def on(self, seen: Seen) -> tuple[Remark, ...]:
        rows = () if seen.record.parent else self._rows.get((seen.record.duel_id, seen.record.step), ())
        return tuple(Remark.of(row) for row in rows if not is_sealed_with(row, seen))


def as_row(view: SeatView, seen: Seen, remarks: Remarks, with_secrets: bool) -> Row:
    fields = asdict(seen.record)
    del fields["parent"]
    fields |= {key: json.decode(fields[key]) for key in ("input", "events")}
    if seen.sealed:
        # The rest stay as they were stored, not as they were upcast.
        pairs = zip(seen.events, fields["events"], strict=True)
        events = [shown if type(shown) is Hidden else stored for shown, stored in pairs]
        fields |= {"input": None, "salt": None, "events": events, "sealed": True}
    return Row(**fields, seed=view.seed(seen, with_secrets=with_secrets), comments=remarks.on(seen))


def write(view: SeatView, *, with_secrets: bool, whole_ancestors: bool) -> Iterator[str]:
    """Oldest ancestor first. Each is whole, or else only as far as this duel shares it."""
    stream, remarks = view.stream, Remarks()
    whole = whole_ancestors and view.seat == REFEREE
    for duel, last in reversed(stream.reach.items()):
        remarks.gather(view, duel, log.END if whole else last)
    ancestors = stream.ancestors()
    for index, each in enumerate(view.stored_records()):
        record = each.record
        if record.parent is not None and whole:
            ancestor = SeatView(next(ancestors), REFEREE)
            with ancestor.stream.blaming_damage():
                for later in ancestor.stored_records(record.step + 1):
                    yield encode(as_row(ancestor, later, remarks, with_secrets)) + "\n"
        row = as_row(view, each, remarks, with_secrets)
        if (index == 0 or record.parent is not None) and (whole or record.duel_id == stream.duel):
            row = replace(row, name=ledgers.label(stream.tx, record.duel_id).name)
        yield encode(row) + "\n"
