"""Starting, playing and forking duels."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..analysis.seated_bots import play_seats, played_on, submit_and_play
from ..duels.handlers import create, entering, forking, naming
from ..duels.notation.roster import Entrant
from ..duels.notation.text import opened, storable
from ..duels.queries.position import Position
from ..duels.repository.lookup import Listing
from ..duels.repository.repository import Repository
from ..duels.secrecy.seat_view import host_seat
from ..errors import DuellogError
from ..events.inputs import REFEREE
from .opened import Opened


def _played_on(repository: Repository, made: Position) -> Position:
    return played_on(repository, made, host_seat(made.fighters, made.bots, made.private), host=True)


class Recording(Opened):
    def new(
        self,
        ruleset: str | None = None,
        fighters: Sequence[Entrant] = (),
        *,
        name: str | None = None,
        title: str | None = None,
        house_rules: Mapping[str, Any] | None = None,
        dice: str | None = None,
        words: bool | None = None,
        seed: str | None = None,
        rematch: str | None = None,
        wounded: bool = False,
        wounds: Mapping[str, Mapping[str, Any]] | None = None,
        bots: Mapping[str, str] | None = None,
    ) -> Position:
        """Set a duel up. A fighter is a sheet's keys, a sheet file's `Path`, a name or `NAME@DUEL`.

        A `rematch` takes a duel's whole set-up, but for its seed and what is given here. Otherwise `dice` are
        `seeded` by default. With `wounded`, stored fighters bring their wounds; `wounds` gives some outright.
        `bots` has a kind for each fighter that one is to play.
        Whoever chooses the `seed` knows the dice, so it is for tests and demonstrations.
        """
        given = {key: value for key, value in locals().items() if key != "self"}
        return _played_on(self._repository, entering.new(self._repository, **given))

    def import_file(
        self, path: str | os.PathLike[str], *, name: str | None = None, extend: bool = False
    ) -> Position:
        """Store a `.duel` file or a jsonl export, whole or not at all.

        Only with `extend` does an export add steps or comments to a duel that is stored already.
        """
        with opened(path) as file:
            return create.import_file(self._repository, file, name, os.fspath(path), extend)

    def import_text(self, text: str | bytes, *, name: str | None = None, extend: bool = False) -> Position:
        """The same, from a file's contents."""
        file = io.BytesIO(storable(text).encode() if isinstance(text, str) else text)
        return create.import_file(self._repository, file, name, None, extend)

    def do(
        self,
        duel: str,
        *lines: str,
        seat: str | None = None,
        by: str | None = None,
        key: str | None = None,
        expect: int | None = None,
    ) -> Position:
        """Submit lines of the notation, all or none, and return the position as `seat` sees it.

        With no `seat` that is the spectator's view, or the referee's of a private fork.
        `by` is who sends them: a fighter, who may then act for nobody else, or the referee. Without it each
        line is its own speaker's. A `key` makes a retry safe, and `expect` is the step that the sender saw.
        Any bots that have seats then move, until a person is awaited.
        """
        return submit_and_play(self._repository, duel, lines, seat, by, key, expect).position

    def fork(
        self,
        duel: str,
        at: int,
        *,
        name: str | None = None,
        dice: str | None = None,
        then: Iterable[str] | str = (),
        rules: Mapping[str, Any] | None = None,
        set: Mapping[str, Mapping[str, Any]] | None = None,
        follow: bool = False,
        by: str = REFEREE,
    ) -> Position:
        """Start a new line of play from after step `at`. `set` has each fighter's changed keys.

        `then` is played first; `follow` goes on with the parent's later inputs while they still fit.
        `dice` is same, fresh or table. Without it the fork keeps a public seed, and else takes a new one.
        """
        made = forking.fork(self._repository, duel, at, name, dice, then, rules or {}, set or {}, follow, by)
        return _played_on(self._repository, made)

    def rename(self, duel: str, name: str | None) -> Listing:
        """With None, the duel is left with no name."""
        return naming.rename(self._repository, duel, name)

    def archive(self, duel: str, archived: bool = True) -> Listing:
        """Hide a duel from `list`, or bring it back. While it is archived, it takes no new steps."""
        listing = naming.archive(self._repository, duel, archived)
        # A bot may have been awaited all the while. One that cannot go on says so at the next move.
        with suppress(DuellogError):
            if not archived and play_seats(self._repository, listing.id):
                return naming.archive(self._repository, listing.id, archived)
        return listing
