"""Puts what bots play into the log."""

import secrets
from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import Any

from msgspec.structs import replace

from ..commands.names import find_name
from ..commands.questions import MoveQuestion
from ..commands.ruleset import RuleSet
from ..duels.decider.decide import allowed
from ..duels.decider.state import DuelState, WordQuestion, awaited
from ..duels.handlers.create import save_as
from ..duels.handlers.submit import Command, handle
from ..duels.queries.position import Position
from ..duels.repository import provenance
from ..duels.repository.draft import Draft
from ..duels.repository.repository import Repository
from ..duels.secrecy.seat_view import SeatView
from ..errors import NotFound, OutOfTurn
from ..events.inputs import FighterInput
from ..store.backend import IMPORTS
from .bots.search import make_bots
from .bots.simple import read_bot
from .reports.results import Progress
from .simulation.trials import MOST_DUELS, read_count
from .sweep.grid import Setting
from .sweep.sweep import USUAL, duels_of, inputs_of, trial_of

#: Duels a transaction, which on SQLite keeps play waiting.
_TOGETHER = 20


def bot_move(
    repository: Repository, duel: str, fighter: str, kind: str, seat: str | None, seed: int | None
) -> Position:
    return handle(repository, bot_command(repository, duel, fighter, kind, seat, seed)).position


def bot_command(
    repository: Repository, duel: str, fighter: str, kind: str, seat: str | None, seed: int | None
) -> Command:
    with repository.reading(duel) as stream:
        ruleset, state, view = stream.ruleset, stream.now, SeatView(stream, seat)
    kind, name = read_bot(ruleset, kind), find_name(fighter, state.game.names)
    question = next((each for each in awaited(ruleset, state) if each.fighter == name), None)
    if isinstance(question, MoveQuestion | WordQuestion):
        # It thinks outside any transaction, so that it keeps no other writer waiting.
        line = bot_line(ruleset, state, name, kind, seed)
    elif state.game.outcome is not None:
        raise OutOfTurn("The duel is over.")
    else:
        raise OutOfTurn(
            f"The duel is not waiting for a move from {name}.", allowed(ruleset, state, view.may_see)
        )
    return Command(stream.duel, [(None, line)], seat, name, expect=state.step, origin="bot")


def bot_line(ruleset: RuleSet[Any], state: DuelState, name: str, kind: str, seed: int | None) -> str:
    """This fighter's awaited move, or else their word."""
    question = next(each for each in awaited(ruleset, state) if each.fighter == name)
    if not isinstance(question, MoveQuestion):
        return f"word {secrets.token_hex(8)}"
    bot = make_bots(ruleset, dict.fromkeys(state.game.names, read_bot(ruleset, kind)), {})[name]
    return bot(state.game, question, Random(seed))


def store_simulated(
    repository: Repository,
    settings: Sequence[Setting],
    kinds: dict[str, str],
    seed: int,
    cell: int,
    number: int,
    name: str | None,
) -> Position:
    if not 1 <= cell <= len(settings):
        raise NotFound(f"There is no cell {cell}.", f"This sweep's last cell is {len(settings)}.")
    if not 1 <= number <= MOST_DUELS:
        raise NotFound(f"There is no duel {number}.", f"They are numbered 1 to {MOST_DUELS:,}.")
    setting = settings[cell - 1]
    inputs = inputs_of(setting.setup.ruleset, trial_of(setting, kinds, seed), number)
    return save_as(repository, _replayed(repository, setting, inputs, seed, cell, number), name)


def _replayed(
    repository: Repository,
    setting: Setting,
    inputs: Sequence[FighterInput],
    seed: int,
    cell: int,
    number: int,
) -> Draft:
    title = provenance.TITLE.format(number=number, cell=cell, seed=seed)
    set_up = replace(setting.setup, title=title, seeded=(), words=False, seed=None, bots={})
    set_up = replace(set_up, simulated=True, fork_of=None, known_dice=())
    with repository.store.reading() as tx:
        draft = Draft.opening(tx, repository.cache, set_up)
        for given in inputs:
            draft.decide(given, given.fighter, "bot")
        draft.finish()
    return draft


def store_sweep(
    repository: Repository,
    settings: Sequence[Setting],
    kinds: dict[str, str],
    seed: int,
    n: int | None,
    progress: Progress | None,
) -> list[list[str]]:
    """The bots play outside any transaction. If it is stopped, the duels stored so far stay, each whole."""
    n, cells = read_count(n, kinds.values(), USUAL), list[list[str]]()
    for cell, setting in enumerate(settings, 1):
        duels, ids = duels_of(setting.setup.ruleset, trial_of(setting, kinds, seed), n), list[str]()
        while batch := list(islice(duels, _TOGETHER)):
            drafts = [_replayed(repository, setting, inputs, seed, cell, number) for number, inputs in batch]
            with repository.store.writing(IMPORTS) as tx:
                for draft in drafts:
                    draft.save(tx)
            ids += [draft.duel for draft in drafts]
            if progress:
                progress((cell - 1) * n + batch[-1][0], len(settings) * n)
        cells.append(ids)
    return cells
