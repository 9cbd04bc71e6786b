"""Writes a duel with its ancestors as JSON lines."""

from collections.abc import Iterator

from msgspec import json
from msgspec.structs import asdict, replace

from ...events.inputs import REFEREE
from ...events.table import Hidden
from ...store import comments, derived, labels, log
from ...store.comments import CommentRow
from ..queries.comments import in_force
from ..repository.codec import encode
from ..repository.jsonl import Remark, Row
from ..secrecy.arrivals import unrecorded
from ..secrecy.seat_view import SeatView, Seen, is_sealed_with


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
    record = seen.record.sealed() if seen.sealed and seen.record.covers else seen.record
    fields = asdict(record)
    del fields["parent"]
    fields |= {key: json.decode(fields[key]) for key in ("input", "events")}
    fields["covers"] = json.decode(record.covers) if record.covers else ()
    if seen.sealed:
        # Format 1 has no covers. The other events stay as they were stored, not as they were upcast.
        pairs = zip(seen.events, fields["events"], strict=True)
        events = [s if type(s) is Hidden and e["type"] != "Hidden" else e for s, e in pairs]
        digest = record.salt if record.is_sealed and record.salt else None
        fields |= {"input": None, "salt": None, "events": events, "sealed": True, "digest": digest}
    return Row(**fields, seed=view.seed(seen, with_secrets=with_secrets), comments=remarks.on(seen))


def with_secrecy(row: Row, view: SeatView, last: int) -> Row:
    """A duel's first row, with what an import could not tell from its steps up to `last`."""
    if view.private:
        own = view.stream if row.duel_id == view.stream.duel else view.stream.relative(row.duel_id)
        row = replace(row, holds=tuple((e.owner, e.commitment, e.first, e.last) for e in unrecorded(own)))
    return replace(row, public=_public_until(view, row.duel_id, last))


def _public_until(view: SeatView, duel: str, last: int) -> int | None:
    if (step := view.stream.published.get(duel, -1)) < 0:
        return None
    summary = derived.summary(view.stream.tx, duel)
    return None if summary and summary.outcome and summary.head <= last else min(step, last)


def write(view: SeatView, *, with_secrets: bool, owner: bool) -> Iterator[str]:
    """Oldest ancestor first. For the `owner`, one goes on past the fork if the seat may see all of it."""
    stream, remarks = view.stream, Remarks()
    ancestors = (SeatView(each, view.seat) for each in stream.ancestors()) if owner else ()
    whole = {each.stream.duel: each for each in ancestors if view.seat == REFEREE or each.public}
    reach = stream.reach | dict.fromkeys(whole, log.END)
    for duel, last in reversed(reach.items()):
        remarks.gather(view, duel, last)
    for index, each in enumerate(view.stored_records()):
        record, duel = each.record, each.record.duel_id
        if parent := whole.get(record.parent or ""):
            with parent.stream.blaming_damage():
                for later in parent.stored_records(record.step + 1):
                    yield encode(as_row(parent, later, remarks, with_secrets)) + "\n"
        row = as_row(view, each, remarks, with_secrets)
        if index == 0 or record.parent is not None:
            name = labels.label_of(stream.tx, duel).name if reach[duel] == log.END else None
            row = with_secrecy(replace(row, name=name), view, reach[duel])
        yield encode(row) + "\n"
