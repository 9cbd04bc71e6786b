"""Shows and replays a `.duel` file or a jsonl export, with no store."""

import os
from functools import partial

from ...errors import MalformedInput, NotFound, placed
from ...events import limits
from ..audit.exported import audit_export, chain_of
from ..handlers.answers import with_notices
from ..handlers.playing_files import play_file
from ..notation.duelfile import DuelFile, read_duel_file
from ..notation.text import opened
from ..queries.position import Position, position
from ..queries.replay import Step, replay
from ..repository import jsonl
from ..repository.codec import decode_table_events
from ..repository.draft import Draft
from ..repository.outline import commitment_in
from ..repository.unstored import Unstored
from ..secrecy.seat_view import SeatView


class OpenFile:
    def __init__(self, path: str | os.PathLike[str], seat: str | None) -> None:
        self._notices: list[str] = []
        with placed(source := os.fspath(path)), opened(path) as file:
            start = file.read(400)
            if jsonl.is_jsonl(start):
                file.seek(0)
                self.stream = self._exported(jsonl.read(file))
            else:
                self.stream = self._played(read_duel_file(start + file.read(limits.FILE_BYTES), source))
        self._view = SeatView.of_host(self.stream, seat)

    def _exported(self, copy: jsonl.Copy) -> Unstored:
        if (report := audit_export(copy, stored=copy.all_seeds.get)).verdict == "failed":
            where = "" if report.bad_step is None else f" at step {report.bad_step}"
            raise MalformedInput(f"It fails the audit{where}. {report.problems[0].message}")
        if not report.ok:
            self._notices += ["Its audit is incomplete.", *report.reasons]
        if copy.earlier:
            self._notices.append(f"This is the last of the file's {len(copy.every):,} exports.")
        line = chain_of(copy).line
        made = (
            set() if report.ok else {commitment_in(decode_table_events(each.events)) or "" for each in line}
        )
        return Unstored(line, copy.names.get(copy.duel), copy.comments, made - copy.by_commitment.keys())

    def _played(self, read: DuelFile) -> Unstored:
        opening = partial(Draft.opening, duel="file")
        draft, self._notices = play_file(read, opening, going_on=False)
        return Unstored(draft.records, None, draft.comments)

    def show(self, at: int | None) -> Position:
        """With None, as far as the position is known."""
        known, last = self.stream.known_until, self.stream.head.step
        why = f"Step {known + 1} is sealed in this copy, so the position is known only up to step {known}."
        if at is not None and self.stream.check_step(at) > known:
            raise NotFound(why, "replay tells the later steps.")
        shown = position(self._view, self.stream.at(known if at is None else at))
        return with_notices(shown, [*self._notices, why * (at is None and known < last)])

    def replay(self, first: int, last: int | None) -> list[Step]:
        return [*replay(self._view, *self.stream.check_range(first, last))]
