"""Positions, stories, lists and statistics."""

import builtins

from ..duels.decider.registry import get_ruleset, ruleset_names
from ..duels.game import Game
from ..duels.notation.text import storable
from ..duels.queries import position, stats
from ..duels.queries.diff import Diff, diff
from ..duels.queries.fighters import StoredFighter, stored_fighters
from ..duels.queries.position import Choice, Position, Sheets
from ..duels.queries.reference import Rules, rules_of
from ..duels.queries.replay import Step, replay
from ..duels.queries.stats import Stats
from ..duels.repository import lookup
from ..duels.repository.draft import Orders
from ..duels.repository.lookup import Listing
from ..duels.secrecy.holdings import marked
from ..duels.secrecy.seat_view import SeatView
from ..events.inputs import REFEREE, SPECTATOR
from ..store import log
from .opened import Opened


class Looking(Opened):
    def show(self, duel: str, *, at: int | None = None, seat: str | None = None) -> Position:
        """The position after step `at`, or now.

        With no `seat` it is the referee's view. Where a bot plays, it is the one person's or a spectator's.
        """
        with self._repository.reading(duel) as stream:
            return position.position(SeatView.of_host(stream, seat), stream.at(at))

    def game(self, duel: str, *, at: int | None = None) -> Game:
        """The same as a `Game`, to play on in memory. It holds every secret."""
        with self._repository.reading(duel) as stream:
            return position.game(stream, at)

    def choices(
        self, duel: str, *, at: int | None = None, seat: str | None = None
    ) -> dict[str, builtins.list[Choice]]:
        """Each awaited fighter's legal moves, with their cost and a line of help."""
        with self._repository.reading(duel) as stream:
            return position.choices(SeatView.of_host(stream, seat), stream.at(at))

    def orders(self, duel: str, *, seat: str | None = None) -> dict[str, Orders]:
        """The standing orders that this seat may know of: a fighter's own, or all for the referee."""
        with self._repository.reading(duel) as stream:
            return SeatView.of_host(stream, seat).orders()

    def sheets(self, duel: str, *, at: int | None = None) -> Sheets:
        """The sheets and house rules in force."""
        with self._repository.reading(duel) as stream:
            return position.sheets(stream.at(at))

    def replay(
        self,
        duel: str,
        *,
        first: int = 0,
        last: int | None = None,
        seat: str | None = None,
        positions: bool = False,
    ) -> builtins.list[Step]:
        """The story of steps `first` to `last`; with `positions`, each has the position after it."""
        with self._repository.reading(duel) as stream:
            return [
                *replay(SeatView.of_host(stream, seat), *stream.check_range(first, last), positions=positions)
            ]

    def diff(self, a: str, b: str, *, seat: str | None = None) -> Diff:
        """Where two lines part, and how they end."""
        with self._repository.reading(a) as stream:
            other = stream.relative(lookup.resolve(stream.tx, b))
            if seat is None:
                views = [SeatView.of_host(each, None) for each in (stream, other)]
                private, alike = any(each.private for each in views), views[0].seat == views[1].seat
                seat = REFEREE if private else views[0].seat if alike else SPECTATOR
            return diff(SeatView(stream, seat), SeatView(other, seat))

    def tree(self, duel: str) -> builtins.list[Listing]:
        """The duel's whole family: the root first, and each fork after its parent."""
        with self._repository.store.reading() as tx:
            return marked(tx, lookup.tree(tx, lookup.resolve(tx, duel)))

    def list(
        self,
        *,
        ruleset: str | None = None,
        fighter: str | None = None,
        status: str | None = None,
        archived: bool = False,
        limit: int = 50,
        after: str | None = None,
        search: str | None = None,
    ) -> builtins.list[Listing]:
        """A page of duels, newest first. `status` is live or over; `after` is the last of the page before.

        Each word of `search` must be part of the duel's name, its title or a fighter's name.
        """
        with self._repository.store.reading() as tx:
            return marked(tx, lookup.page(tx, ruleset, fighter, status, archived, limit, after, search))

    def fighters(
        self, ruleset: str | None = None, *, limit: int | None = None, after: str | None = None
    ) -> builtins.list[StoredFighter]:
        """The stored fighters by name, with their records. `after` is `NAME@RULESET` of the last one seen."""
        with self._repository.store.reading() as tx:
            return stored_fighters(tx, ruleset, limit, after)

    def count(self) -> int:
        """How many duels are stored, forks and archived ones included."""
        with self._repository.store.reading() as tx:
            return log.count(tx)

    def stats(self, duel: str, *, seat: str | None = None) -> Stats:
        """Each fighter's rolls, moves and damage in one duel."""
        with self._repository.reading(duel) as stream:
            return stats.of_duel(SeatView.of_host(stream, seat))

    def career(
        self, fighter: str, *, ruleset: str | None = None, forks: bool = False, simulated: bool = False
    ) -> Stats:
        """The same, summed over every stored duel that has a fighter of this name."""
        with self._repository.store.reading() as tx:
            return stats.of_fighter(tx, storable(fighter), ruleset or None, forks=forks, simulated=simulated)

    @staticmethod
    def rulesets() -> builtins.list[str]:
        """The names of the installed rule sets."""
        return ruleset_names()

    @staticmethod
    def rules(ruleset: str) -> Rules:
        """A rule set's moves, sheet keys, house rules and ready-made fighters."""
        return rules_of(get_ruleset(ruleset))
