"""Turns what a line asks for into steps, and takes the steps that need nobody."""

from collections.abc import Container, Sequence

from ...commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ...commands.spelling import as_listed
from ...errors import IllegalMove, OutOfTurn, placed
from ...events import inputs
from ...events.common import Event
from ...events.inputs import REFEREE, SPECTATOR
from ..decider.state import awaited, seeded_answer
from ..notation.addressing import ANSWERS, Lines, Script, addressed, asked_for, read_script, speaker
from ..notation.comments import Say
from ..notation.lines import GiveOrders, NewSeed, NextRoll, Request, UndoLast
from ..repository.codec import decode_input
from ..repository.unit_of_work import UnitOfWork

CHANCE = (inputs.Roll, inputs.Draw, NextRoll)
_BEFORE_DICE = (inputs.Undo, inputs.SetDice, inputs.SetBot, NewSeed, GiveOrders, Say)


def apply(work: UnitOfWork, request: Request, by: str | None, origin: str) -> Sequence[Event]:
    author = by or speaker(request)
    match request:
        case UndoLast():
            return work.decide(_undo(work, _last_typed(work) - 1), author)
        case inputs.Undo(step=step):
            return work.decide(_undo(work, step), author)
        case inputs.Input():
            return work.decide(request, author, origin)
        case NewSeed(seed=seed):
            return work.change_seed(seed)
        case GiveOrders(fighter=name, moves=moves):
            if work.state.game.outcome is not None:
                raise OutOfTurn("The duel is over.")
            work.give_orders(name, moves, author)
        case Say(fighter=name, text=text, kind=kind):
            in_character = kind == "speech" and name not in (REFEREE, SPECTATOR)
            kind = "comment" if name == SPECTATOR else kind
            work.comment(work.state.step, author, text, kind, name if in_character else None)
    return ()


def _undo(work: UnitOfWork, step: int) -> inputs.Undo:
    # An ending that is not yet stored has been shown to nobody.
    return inputs.Undo(step, known=bool(work.base and work.base.seed_published(work.state.commitment)))


def _last_typed(work: UnitOfWork) -> int:
    step = work.state.step
    while step > 0:
        record = work.step_at(step)
        given = decode_input(record.input)
        if record.origin == "typed" and not isinstance(given, inputs.LASTING):
            return step
        step = given.step if isinstance(given, inputs.Undo) else step - 1
    raise IllegalMove("There is nothing to undo.")


def settle(work: UnitOfWork, until: Request | None = None, only_from: Container[str] | None = None) -> None:
    """Take seeded dice and standing orders, until somebody is needed or `until` is asked for.

    With `only_from`, it also stops at dice that none of those seeds gives.
    """
    while not (until and asked_for(work.ruleset, work.state, until)) and _settle_one(work, only_from):
        pass


def dice_are_due(work: UnitOfWork) -> bool:
    asked = awaited(work.ruleset, work.state)
    return any(isinstance(e, RollQuestion | DrawQuestion) and e.fighter in work.state.seeded for e in asked)


def _settle_one(work: UnitOfWork, only_from: Container[str] | None) -> bool:
    state = work.state
    questions = awaited(work.ruleset, state)
    for question in questions:
        if isinstance(question, RollQuestion | DrawQuestion) and question.fighter in state.seeded:
            if only_from is not None and work.seed() not in only_from:
                return False
            if (seed := work.seed()) is None:
                work.change_seed()
            else:
                work.decide(seeded_answer(state, question, seed), question.fighter, "seeded")
            return True
    for question in questions:
        if isinstance(question, MoveQuestion) and question.answer:
            orders = work.orders_of(question.fighter)
            for move in () if orders.suspended else orders.moves:
                if legal := as_listed(move, question.moves):
                    work.decide(inputs.Move(question.fighter, legal), question.fighter, "order")
                    return True
    return False


def take_as_written(work: UnitOfWork, lines: Lines) -> None:
    """A fork's lines, whose dice are always taken."""
    script = read_script(work.ruleset, work.state, lines)
    take_script(work, script, {each.seed for _, each in script if isinstance(each, NewSeed) and each.seed})


def take_script(
    work: UnitOfWork, script: Script, seeds: Container[str], only_from: Container[str] | None = None
) -> bool:
    """Whether it typed a seeded fighter's dice. Those that one of its own `seeds` gives count as seeded."""
    # A fork's first rulings come before any dice, or a bonus would miss the roll that it is meant for.
    early, overrides = work.base is not None, False
    chance_follows = [False] * (len(script) + 1)
    for index in reversed(range(len(script))):
        request = script[index][1]
        in_play = type(request) in ANSWERS and not isinstance(request, inputs.Word)
        chance_follows[index] = isinstance(request, CHANCE) if in_play else chance_follows[index + 1]
    for (number, request), written in zip(script, chance_follows, strict=False):
        with placed(None, number):
            if type(request) in ANSWERS:
                early = False
                settle(work, request, only_from)
            elif not (written or early or isinstance(request, _BEFORE_DICE)):
                settle(work, None, only_from)
            request = addressed(work.ruleset, work.state, request, work.sees)
            seeded = isinstance(request, CHANCE) and work.seed() in seeds and is_seeded(work, request)
            overrides |= isinstance(request, CHANCE) and not seeded and speaker(request) in work.state.seeded
            apply(work, request, None, "seeded" if seeded else "typed")
    return overrides


def is_seeded(work: UnitOfWork, given: Request) -> bool:
    """Whether the duel's seed gives exactly this roll or draw now."""
    name, seed = speaker(given), work.seed()
    question = work.ruleset.question_for(work.state.game, name)
    if seed is None or name not in work.state.seeded or not isinstance(question, RollQuestion | DrawQuestion):
        return False
    return seeded_answer(work.state, question, seed) == given
