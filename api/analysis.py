"""Odds, reviews, sweeps and bots."""

import builtins
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..analysis.reports.results import Odds, Progress, Review, Sweep
from ..analysis.seated_bots import played_on
from ..duels.handlers.entering import opening_of
from ..duels.queries.position import Position
from ..errors import NotFound, quote
from .opened import Opened, with_log

# Analysis is imported on first use, so that the other commands start without it.
if TYPE_CHECKING:
    from ..analysis.sweep.grid import File


def set_up_of(log: Opened | None, file: "File") -> "File":
    """Text that names no file is a stored duel, whose set-up is taken."""
    if log is None or not isinstance(file, str) or os.path.exists(file):
        return file
    try:
        return opening_of(log._repository, file)
    except NotFound as missing:
        raise NotFound(f"There is no file {quote(file)}. {missing.cause}", missing.allowed) from None


class Analysis(Opened):
    def odds(
        self,
        duel: str,
        *,
        at: int | None = None,
        seat: str | None = None,
        bot: str = "greedy",
        n: int | None = None,
        seed: int = 0,
        moves: bool = False,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Odds:
        """Each fighter's chance to win, from `n` duels that `bot` plays on from what `seat` knows.

        With `moves`, the same after each legal move. `workers` is a number of processes, or None for one a
        core; `scheduler` is a Dask cluster's address. Neither changes the result.
        """
        from ..analysis.simulation.odds import odds
        from ..analysis.workers import Run

        return odds(self._repository, duel, at, seat, bot, moves, Run(n, seed, workers, scheduler, progress))

    def review(
        self,
        duel: str,
        *,
        seat: str | None = None,
        bot: str = "greedy",
        n: int | None = None,
        seed: int = 0,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Review:
        """The chances at every step, each swing put down to luck or choice, and the mistakes.

        `n` is the rollouts from each position, 385 unless given. All the other work is in proportion to it.
        """
        from ..analysis.review.review import review
        from ..analysis.workers import Run

        return review(self._repository, duel, seat, bot, Run(n, seed, workers, scheduler, progress))

    @with_log
    def sweep(
        file: "File",  # noqa: N805
        *,
        vary: Mapping[str, Any] | None = None,
        forbid: Mapping[str, str | Sequence[str]] | None = None,
        rules: Mapping[str, Any] | None = None,
        set: Mapping[str, Mapping[str, Any]] | None = None,
        bot: str | Mapping[str, str] = "greedy",
        n: int | None = None,
        seed: int = 0,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
        log: Opened | None = None,
    ) -> Sweep:
        """Play `n` duels from a file's set-up for each combination of the values in `vary`.

        `vary` maps NAME.KEY or rules.KEY to values. `forbid` plays each cell again without some fighters'
        moves. `rules` and `set` hold in every cell. `bot` is one kind, or some fighters' own.
        Called on a log, it also takes one of that log's duels.
        """
        from ..analysis.sweep.grid import read_grid
        from ..analysis.sweep.sweep import sweep
        from ..analysis.workers import Run

        settings, kinds = read_grid(set_up_of(log, file), bot, vary, forbid, rules, set)
        return sweep(settings, kinds, Run(n, seed, workers, scheduler, progress))

    def store_simulated(
        self,
        file: "File",
        *,
        cell: int = 1,
        number: int = 1,
        name: str | None = None,
        vary: Mapping[str, Any] | None = None,
        forbid: Mapping[str, str | Sequence[str]] | None = None,
        rules: Mapping[str, Any] | None = None,
        set: Mapping[str, Mapping[str, Any]] | None = None,
        bot: str | Mapping[str, str] = "greedy",
        seed: int = 0,
    ) -> Position:
        """Store duel `number` of this `cell` of the sweep that the other arguments describe."""
        from ..analysis.handlers import store_simulated
        from ..analysis.sweep.grid import read_grid

        settings, kinds = read_grid(set_up_of(self, file), bot, vary, forbid, rules, set)
        return store_simulated(self._repository, settings, kinds, seed, cell, number, name)

    def store_sweep(
        self,
        file: "File",
        *,
        vary: Mapping[str, Any] | None = None,
        forbid: Mapping[str, str | Sequence[str]] | None = None,
        rules: Mapping[str, Any] | None = None,
        set: Mapping[str, Mapping[str, Any]] | None = None,
        bot: str | Mapping[str, str] = "greedy",
        n: int | None = None,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> builtins.list[builtins.list[str]]:
        """Store every duel of the sweep that these arguments describe, and return each cell's ids."""
        from ..analysis.handlers import store_sweep
        from ..analysis.sweep.grid import read_grid

        settings, kinds = read_grid(set_up_of(self, file), bot, vary, forbid, rules, set)
        return store_sweep(self._repository, settings, kinds, seed, n, progress)

    def chance(self, duel: str, *, at: int | None = None, seat: str | None = None) -> dict[str, float]:
        """For each fighter who is to roll, the exact chance that the roll succeeds.

        A roll that cannot fail or succeed, such as damage, is left out; so is one that hangs on a secret.
        """
        from ..analysis.simulation.chance import chances_of

        return chances_of(self._repository, duel, at, seat)

    def bot_move(
        self,
        duel: str,
        fighter: str,
        kind: str = "greedy",
        *,
        seat: str | None = None,
        seed: int | None = None,
    ) -> Position:
        """Let a bot make this fighter's awaited move, or give their word. Returns what `seat` then sees."""
        from ..analysis.handlers import bot_move

        return played_on(self._repository, bot_move(self._repository, duel, fighter, kind, seat, seed), seat)
