"""Everything that adds to the log: setting up, importing, playing, forking and naming."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import IO, Any

from msgspec.structs import replace

from ...errors import Conflict, MalformedInput, Refusal, quote
from ...events import limits
from ...events.inputs import REFEREE, SPECTATOR
from ...store import derived, ledgers
from ...store.ledgers import IMPORTS, NAMES
from ..decider.registry import get_ruleset
from ..formats import jsonl
from ..notation.duelfile import DuelFile, read_duel_file, read_setup
from ..notation.roster import Entrant, sheet_of
from ..notation.text import decode, opened, split_lines, storable
from ..queries.position import Position, position
from ..queries.seat_view import Sight, read_seat
from ..repository import lookup
from ..repository.codec import encode
from ..repository.repository import Shelf
from ..repository.stream import Line
from ..repository.unit_of_work import Draft
from . import forking, import_jsonl, submit
from .expected_step import check_expected

_LONGEST_KEY = 200
_SHARED_SEED = (
    "An unfinished duel of this family has the same seed, so its dice are now known too. "
    "'referee: commit' there draws a new one."
)


def _numbered(lines: Iterable[str]) -> list[tuple[int | None, str]]:
    split = split_lines(decode("\n".join(map(storable, lines))))
    if len(split) > limits.STEPS:
        raise MalformedInput(f"That is {len(split):,} lines; a duel's limit is {limits.STEPS:,} steps.")
    return [(number if len(split) > 1 else None, line) for number, line in enumerate(split, 1)]


class Writing(Shelf):
    def new(
        self,
        ruleset: str,
        fighters: Sequence[Entrant],
        *,
        name: str | None = None,
        title: str = "",
        house_rules: Mapping[str, Any] | None = None,
        dice: str = "seeded",
        words: bool = False,
        seed: str | None = None,
    ) -> Position:
        """Set a duel up. A fighter is a sheet's keys, a ready-made fighter's name, or a sheet file's `Path`.

        Whoever chooses the `seed` knows the dice, so it is for tests and demonstrations.
        """
        sheets = [sheet_of(get_ruleset(ruleset), each) for each in fighters]
        head = {"ruleset": ruleset, "title": title, "dice": dice, "words": words, "fighters": sheets}
        head |= {"house_rules": house_rules or {}, "seed": seed or ""}
        return self._store_file(DuelFile(head, read_setup(head), []), name)

    def import_file(self, path: str | os.PathLike[str], *, name: str | None = None) -> Position:
        """Store a `.duel` file or a jsonl export, whole or not at all."""
        with opened(path) as file:
            return self._import(file, name, os.fspath(path))

    def import_text(self, text: str | bytes, *, name: str | None = None) -> Position:
        """The same, from a file's contents."""
        return self._import(
            io.BytesIO(storable(text).encode() if isinstance(text, str) else text), name, None
        )

    def _import(self, file: IO[bytes], name: str | None, source: str | None) -> Position:
        try:
            start = file.read(400)
            if not jsonl.is_jsonl(start):
                return self._store_file(read_duel_file(start + file.read(limits.FILE_BYTES), source), name)
            file.seek(0)
            return self._store_copy(jsonl.read(file), name)
        except Refusal as refusal:
            raise refusal.at(source) from None

    def _store_file(self, file: DuelFile, name: str | None) -> Position:
        with self._store.writing(IMPORTS, NAMES) as tx:
            draft = Draft.opening(tx, file.setup)
            submit.record(draft, submit.read_script(draft, file.lines), {file.setup.seed or ""})
            return self._finish(draft, name, REFEREE)

    def _store_copy(self, copy: jsonl.Copy, name: str | None) -> Position:
        import_jsonl.check(copy)
        duel = copy.records[-1].duel_id
        with self._store.writing(IMPORTS, NAMES, *{record.duel_id for record in copy.records}) as tx:
            if name is not None:
                copy.names.pop(duel, None)
            notices = import_jsonl.take_in(tx, copy, self._recent)
            if name is not None:
                old = ledgers.label(tx, duel).name
                lookup.rename(tx, duel, name)
                if old not in (None, ledgers.label(tx, duel).name):
                    notices.append(f"It was here already as {quote(old)}, and has been renamed.")
            line = Line(tx, duel, self._recent)
            shown = position(Sight(line, REFEREE), line.now)
            return replace(shown, notice=" ".join(notices)) if notices else shown

    def _finish(self, draft: Draft, name: str | None, seat: str) -> Position:
        draft.settle()
        draft.save(self._recent)
        if name is not None:
            lookup.rename(draft.tx, draft.duel, name)
        line = Line(draft.tx, draft.duel, self._recent)
        return position(Sight(line, seat), line.now)

    def do(
        self,
        duel: str,
        *lines: str,
        seat: str = SPECTATOR,
        by: str | None = None,
        key: str | None = None,
        expect: int | None = None,
    ) -> Position:
        """Submit lines of the notation, all or none, and return the position as `seat` sees it.

        `by` is who sends them: a fighter, who may then act for nobody else, or the referee. Without it each
        line is its own speaker's. A `key` makes a retry safe, and `expect` is the step that the sender saw.
        """
        numbered = _numbered(lines)
        if key is not None and not 1 <= len(storable(key)) <= _LONGEST_KEY:
            raise MalformedInput(f"A retry key has 1 to {_LONGEST_KEY} characters.")
        with self._writing(duel) as line:
            sight = Sight(line, seat)
            by = None if by is None else read_seat(by, line.now.state.names)
            fingerprint = sha256(encode([text for _, text in numbered]).encode()).hexdigest() if key else ""
            if key and (first := ledgers.retried(line.tx, line.duel, by or "", key)):
                if first[0] != fingerprint:
                    raise Conflict(f"The key {quote(key)} was already used, for other lines.")
                return position(sight, line.at(first[1]))
            draft = Draft.continuing(line)
            draft.seat = sight.seat
            script = submit.read_script(draft, numbered)
            if not script:
                raise MalformedInput("There is no input to submit.", "A line looks like 'NAME: MOVE'.")
            if expect is not None:
                speaker = submit.speaker(script[0][1]) or ("" if by in (None, REFEREE) else by)
                check_expected(line, expect, speaker or "")
            before = line.head.step
            submit.play(draft, script, by)
            shown = self._finish(draft, None, sight.seat)
            if draft.standing.revealed_at > before and derived.seed_in_play(
                line.tx, draft.standing.commitment, count_known=True
            ):
                shown = replace(shown, notice=_SHARED_SEED)
            if key:
                ledgers.keep_retry(line.tx, line.duel, by or "", key, fingerprint, shown.step)
            return shown

    def fork(
        self,
        duel: str,
        at: int,
        *,
        name: str | None = None,
        dice: str = "same",
        then: Iterable[str] | str = (),
        rules: Mapping[str, Any] | None = None,
        set: Mapping[str, Mapping[str, Any]] | None = None,
        follow: bool = False,
        by: str = REFEREE,
    ) -> Position:
        """Start a new line of play from after step `at`. `set` has each fighter's changed keys.

        `then` is played first; `follow` goes on with the parent's later inputs while they still fit.
        """
        numbered = _numbered([then] if isinstance(then, str) else then)
        with self._writing(duel, *([] if name is None else [NAMES])) as line:
            by = read_seat(by, line.now.state.names)
            draft = forking.start(line, at, dice, rules or {}, set or {}, by)
            submit.record(draft, submit.read_script(draft, numbered), {""})
            followed = forking.follow(draft, line, dice.strip().lower(), by) if follow else None
            shown = self._finish(draft, name, REFEREE)
            return shown if followed is None else replace(shown, followed=followed)

    def rename(self, duel: str, name: str) -> lookup.Listing:
        with self._writing(duel, NAMES) as line:
            lookup.rename(line.tx, line.duel, name)
            return lookup.listing_of(line.tx, line.duel)

    def archive(self, duel: str, archived: bool = True) -> lookup.Listing:
        """Hide a duel from `list`, or bring it back. Nothing else about it changes."""
        with self._writing(duel, NAMES) as line:
            label = ledgers.label(line.tx, line.duel)
            if label.archived != archived:
                ledgers.keep_label(line.tx, line.duel, replace(label, archived=archived))
            return lookup.listing_of(line.tx, line.duel)
