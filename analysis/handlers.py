"""Puts what bots play into the log."""

import secrets
from collections.abc import Sequence
from functools import partial
from itertools import islice
from random import Random
from typing import Any

from msgspec.structs import replace

from ..commands.names import find_name
from ..commands.questions import MoveQuestion
from ..commands.ruleset import RuleSet
from ..duels.decider.decide import allowed
from ..duels.decider.state import DuelState, WordQuestion, awaited
from ..duels.handlers import submit
from ..duels.handlers.answers import add_new
from ..duels.handlers.execute import Answer, UnitOfWork, execute
from ..duels.handlers.messages import BotMove, Inputs, Receipt, Sender
from ..duels.queries.position import Position
from ..duels.repository.draft import Draft
from ..duels.repository.repository import Repository
from ..duels.secrecy.seat_view import SeatView
from ..errors import Forbidden, NotFound, OutOfTurn
from ..events.inputs import REFEREE, FighterInput
from .bots.search import make_bots
from .bots.simple import read_bot
from .reports.results import Progress
from .simulation.trials import MOST_DUELS, read_count
from .sweep.grid import Setting
from .sweep.sweep import USUAL, duels_of, inputs_of, trial_of

#: Duels a transaction, which on SQLite keeps play waiting.
_TOGETHER = 20
_Batch = Sequence[tuple[int, Sequence[FighterInput]]]


def bot_move(
    repository: Repository, sender: Sender, duel: str, asked: BotMove, seed: int | None = None
) -> Position:
    # It thinks outside any transaction, so that it keeps no other writer waiting.
    with repository.reading(duel) as stream:
        ruleset, state, view = stream.ruleset, stream.now, SeatView(stream, sender.seat)
    kind, name = read_bot(ruleset, asked.bot), find_name(asked.fighter, state.game.names)
    if sender.by not in (None, REFEREE, name):
        raise Forbidden(f"{sender.by} cannot act for {name}.")
    question = next((each for each in awaited(ruleset, state) if each.fighter == name), None)
    lines = (
        [bot_line(ruleset, state, name, kind, seed)]
        if isinstance(question, MoveQuestion | WordQuestion)
        else []
    )
    expect = state.step if asked.expect is None else asked.expect

    def decide(work: UnitOfWork) -> Answer[Receipt]:
        # Asked again under the same key, the bot might choose another move, or have none to make.
        if not (lines or work.repeats(asked.key, name, stream.duel, name)):
            if state.game.outcome is not None:
                raise OutOfTurn("The duel is over.")
            waiting = allowed(ruleset, state, view.may_see)
            raise OutOfTurn(f"The duel is not waiting for a move from {name}.", waiting)
        return submit.decide(stream.duel, Inputs(lines=lines, key=asked.key, expect=expect), work, sent=name)

    return execute(repository, replace(sender, by=name, origin="bot"), decide).position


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

    def decide(work: UnitOfWork) -> Answer[Position]:
        draft = _replayed(setting, inputs, seed, cell, number)
        draft.name = name
        return add_new(work, draft)

    return execute(repository, Sender(), decide)


def _replayed(setting: Setting, inputs: Sequence[FighterInput], seed: int, cell: int, number: int) -> Draft:
    title = f"Simulated duel {number} of cell {cell}, seed {seed}"
    set_up = replace(setting.setup, title=title, seeded=(), words=False, seed=None, bots={})
    set_up = replace(set_up, simulated=True, fork_of=None, known_dice=())
    draft = Draft.opening(set_up)
    for given in inputs:
        draft.decide(given, given.fighter, "bot")
    return draft


def _add_all(setting: Setting, batch: _Batch, seed: int, cell: int, work: UnitOfWork) -> Answer[list[str]]:
    drafts = [_replayed(setting, inputs, seed, cell, number) for number, inputs in batch]
    for draft in drafts:
        work.add(draft)
    return lambda _: [draft.duel for draft in drafts]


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
            ids += execute(repository, Sender(), partial(_add_all, setting, batch, seed, cell))
            if progress:
                progress((cell - 1) * n + batch[-1][0], len(settings) * n)
        cells.append(ids)
    return cells
