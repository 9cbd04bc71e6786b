"""Odds, review, sweeps and bots, on stored duels.

The simulation is imported when it is first used, so that the other commands start without it.
"""

import os
import secrets
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from msgspec.structs import replace

from ..analysis.reports.results import Odds, Progress, Review, Sweep
from ..commands.names import find_name
from ..commands.questions import MoveQuestion, RollQuestion
from ..duels.decider.decide import allowed
from ..duels.decider.state import WordQuestion, awaited
from ..duels.handlers.expected_step import check_expected
from ..duels.log import Log
from ..duels.notation.duelfile import DuelFile, read_duel_file
from ..duels.notation.text import read_file
from ..duels.queries.position import Position
from ..duels.queries.seat_view import Sight
from ..duels.repository.unit_of_work import Draft
from ..errors import NotFound, OutOfTurn
from ..events.inputs import REFEREE, SPECTATOR, Input, Move, Word
from ..store.ledgers import IMPORTS, NAMES

#: A `.duel` file's path, or its contents as bytes.
File = str | os.PathLike[str] | bytes


def _read(file: File) -> DuelFile:
    return (
        read_duel_file(file) if isinstance(file, bytes) else read_duel_file(read_file(file), os.fspath(file))
    )


class Analysing(Log):
    def odds(
        self,
        duel: str,
        *,
        at: int | None = None,
        seat: str = SPECTATOR,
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
        from ..analysis.bots import simple
        from ..analysis.simulation import odds, trials
        from ..analysis.workers import Workers
        from ..duels.queries import knowledge

        with self._reading(duel) as line:
            sight, ruleset = Sight(line, seat), line.ruleset
            standing = line.now if at is None else line.at(at)
            known = knowledge.known(sight, standing)
            questions = knowledge.open_questions(sight, standing) if moves else []
        bot = simple.read_bot(ruleset, bot)
        n = trials.read_count(n, [bot], usual=1_000)
        trial = trials.Trial(known.state, known.hidden, dict.fromkeys(known.state.names, bot), seed)
        with Workers(workers, scheduler) as pool:
            found, ranked = odds.odds(ruleset, trial, questions, n, pool, progress)
        return Odds(
            duel=line.duel, step=standing.step, seat=sight.seat, bot=bot, seed=seed, moves=ranked, **found
        )

    def review(
        self,
        duel: str,
        *,
        seat: str = SPECTATOR,
        bot: str = "greedy",
        n: int | None = None,
        seed: int = 0,
        workers: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Review:
        """The chances at every step, each swing put down to luck or choice, and the mistakes.

        `n` is the most duels played out from one position; the usual 385 give 5 points either way.
        """
        from ..analysis.bots import simple
        from ..analysis.review import moments, review
        from ..analysis.simulation import trials
        from ..analysis.workers import Workers

        with self._reading(duel) as line:
            sight, ruleset, title = Sight(line, seat), line.ruleset, line.now.title
            bot = simple.read_bot(ruleset, bot)
            n = trials.read_count(n, [bot], usual=385)
            story = moments.moments(sight)
        with Workers(workers, scheduler) as pool:
            found = review.review(ruleset, line.duel, story, bot, n, seed, pool, progress)
        return Review(duel=line.duel, title=title, seat=sight.seat, bot=bot, seed=seed, n=n, **found)

    @staticmethod
    def sweep(
        file: File,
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
    ) -> Sweep:
        """Play `n` duels from a file's set-up for each combination of the values in `vary`.

        `vary` maps NAME.KEY or rules.KEY to values. `forbid` plays each cell again without some fighters'
        moves. `rules` and `set` hold in every cell. `bot` is one kind, or some fighters' own.
        """
        from ..analysis.simulation import trials
        from ..analysis.sweep import grid, sweep
        from ..analysis.workers import Workers

        read = _read(file)
        settings = grid.settings(read, vary or {}, forbid or {}, rules or {}, set or {})
        kinds = grid.read_bots(read.setup, bot)
        n = trials.read_count(n, kinds.values(), usual=1_000)
        with Workers(workers, scheduler) as pool:
            cells = sweep.sweep(settings, kinds, n, seed, pool, progress)
        return Sweep(
            ruleset=read.setup.ruleset.name,
            title=read.setup.title,
            bots=kinds,
            seed=seed,
            n=n,
            sides=trials.sides_of(settings[0].setup.sheets),
            cells=cells,
        )

    def store_simulated(
        self,
        file: File,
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
        from ..analysis.simulation import trials
        from ..analysis.sweep import grid, sweep

        read = _read(file)
        settings = grid.settings(read, vary or {}, forbid or {}, rules or {}, set or {})
        if not 1 <= cell <= len(settings):
            raise NotFound(f"There is no cell {cell}.", f"This sweep's last cell is {len(settings)}.")
        if not 1 <= number <= trials.MOST_DUELS:
            raise NotFound(f"There is no duel {number}.", f"They are numbered 1 to {trials.MOST_DUELS:,}.")
        setting = settings[cell - 1]
        trial = sweep.trial_of(setting, grid.read_bots(read.setup, bot), seed)
        inputs = sweep.inputs_of(setting.setup.ruleset, trial, number)
        title = f"Simulated duel {number} of cell {cell}, seed {seed}"
        with self._store.writing(IMPORTS, NAMES) as tx:
            draft = Draft.opening(tx, replace(setting.setup, title=title, seeded=(), words=False, seed=None))
            for given in inputs:
                draft.add(given, given.fighter, "bot")
            return self._finish(draft, name, REFEREE)

    def chance(self, duel: str, *, at: int | None = None, seat: str = SPECTATOR) -> dict[str, float]:
        """For each fighter who is to roll, the exact chance that the roll succeeds.

        A roll that cannot fail or succeed, such as damage, is left out; so is one that hangs on a secret.
        """
        from ..analysis.simulation import chance
        from ..duels.queries import knowledge

        with self._reading(duel) as line:
            ruleset, standing = line.ruleset, line.now if at is None else line.at(at)
            known = knowledge.known(Sight(line, seat), standing)
        rolls = [each for each in awaited(ruleset, standing) if isinstance(each, RollQuestion)]
        found = {roll.fighter: chance.chance(ruleset, known, roll) for roll in rolls}
        return {name: share for name, share in found.items() if share is not None}

    def bot_move(
        self, duel: str, fighter: str, kind: str = "greedy", *, seat: str = SPECTATOR, seed: int | None = None
    ) -> Position:
        """Let a bot make this fighter's awaited move, or give their word. Returns what `seat` then sees."""
        from ..analysis.bots import search, simple

        with self._reading(duel) as line:
            ruleset, standing, seat = line.ruleset, line.now, Sight(line, seat).seat
        kind, name = simple.read_bot(ruleset, kind), find_name(fighter, standing.state.names)
        question = next((each for each in awaited(ruleset, standing) if each.fighter == name), None)
        given: Input
        if isinstance(question, MoveQuestion):
            # It thinks outside any transaction, so that it keeps no other writer waiting.
            bot = search.make_bots(ruleset, dict.fromkeys(standing.state.names, kind), {})[name]
            given = Move(name, bot(standing.state, question, Random(seed)))
        elif isinstance(question, WordQuestion):
            given = Word(name, secrets.token_hex(8))
        elif standing.state.outcome is not None:
            raise OutOfTurn("The duel is over.")
        else:
            raise OutOfTurn(
                f"The duel is not waiting for a move from {name}.", allowed(ruleset, standing, seat)
            )
        with self._writing(line.duel) as line:
            check_expected(line, standing.step, name)
            draft = Draft.continuing(line)
            draft.seat = seat
            draft.add(given, name, "bot")
            return self._finish(draft, None, seat)
