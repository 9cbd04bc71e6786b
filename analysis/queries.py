"""Odds, reviews, sweeps and exact chances. Each lets the store go before its long work."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from ..commands.questions import RollQuestion
from ..duels.decider.state import awaited
from ..duels.notation.duelfile import DuelFile, read_duel_file
from ..duels.notation.text import read_file
from ..duels.queries.seat_view import SeatView
from ..duels.repository.repository import Repository
from .bots.simple import read_bot
from .reports.results import Odds, Progress, Review, Sweep
from .review.moments import moments
from .review.review import review
from .simulation import trials
from .simulation.chance import chance
from .simulation.odds import odds
from .sweep import grid
from .sweep.sweep import sweep
from .workers import Workers

#: A `.duel` file's path, or its contents as bytes.
File = str | os.PathLike[str] | bytes


class Run(Struct, frozen=True):
    """How many duels to play out, from which seed, and where."""

    n: int | None
    seed: int
    workers: int | None
    scheduler: str | None
    progress: Progress | None


def odds_of(
    repository: Repository, duel: str, at: int | None, seat: str, bot: str, moves: bool, run: Run
) -> Odds:
    with repository.reading(duel) as stream:
        view, ruleset, state = SeatView(stream, seat), stream.ruleset, stream.at(at)
        known, questions = view.known(state), view.known_questions(state) if moves else []
    bot = read_bot(ruleset, bot)
    n = trials.read_count(run.n, [bot], usual=1_000)
    trial = trials.Trial(known.state, known.hidden, dict.fromkeys(known.state.names, bot), run.seed)
    with Workers(run.workers, run.scheduler) as pool:
        found, ranked = odds(ruleset, trial, questions, n, pool, run.progress)
    return Odds(
        duel=stream.duel, step=state.step, seat=view.seat, bot=bot, seed=run.seed, moves=ranked, **found
    )


def review_of(repository: Repository, duel: str, seat: str, bot: str, run: Run) -> Review:
    with repository.reading(duel) as stream:
        view, ruleset, title = SeatView(stream, seat), stream.ruleset, stream.now.title
        bot = read_bot(ruleset, bot)
        n = trials.read_count(run.n, [bot], usual=385)
        story = moments(view)
    with Workers(run.workers, run.scheduler) as pool:
        found = review(ruleset, stream.duel, story, bot, n, run.seed, pool, run.progress)
    return Review(duel=stream.duel, title=title, seat=view.seat, bot=bot, seed=run.seed, n=n, **found)


def read_grid(
    file: File, bot: str | Mapping[str, str], *changes: Mapping[str, Any] | None
) -> tuple[DuelFile, Sequence[grid.Setting], dict[str, str]]:
    """The file, each cell's setting and each fighter's bot. `changes` are vary, forbid, rules and set."""
    read = (
        read_duel_file(file) if isinstance(file, bytes) else read_duel_file(read_file(file), os.fspath(file))
    )
    return read, grid.settings(read, *(each or {} for each in changes)), grid.read_bots(read.setup, bot)


def sweep_of(read: DuelFile, settings: Sequence[grid.Setting], kinds: dict[str, str], run: Run) -> Sweep:
    n = trials.read_count(run.n, kinds.values(), usual=1_000)
    with Workers(run.workers, run.scheduler) as pool:
        cells = sweep(settings, kinds, n, run.seed, pool, run.progress)
    ruleset, title, sides = (
        read.setup.ruleset.name,
        read.setup.title,
        trials.sides_of(settings[0].setup.sheets),
    )
    return Sweep(ruleset=ruleset, title=title, bots=kinds, seed=run.seed, n=n, sides=sides, cells=cells)


def chances_of(repository: Repository, duel: str, at: int | None, seat: str) -> dict[str, float]:
    with repository.reading(duel) as stream:
        ruleset, state = stream.ruleset, stream.at(at)
        known = SeatView(stream, seat).known(state)
    rolls = [each for each in awaited(ruleset, state) if isinstance(each, RollQuestion)]
    return {roll.fighter: share for roll in rolls if (share := chance(ruleset, known, roll)) is not None}
