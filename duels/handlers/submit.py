"""Turns lines of the notation into a draft's steps: as they are played, or as a file records them."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ...commands.spelling import as_listed
from ...errors import Forbidden, IllegalMove, MalformedInput, OutOfTurn, Refusal
from ...events import inputs, limits
from ...events.common import SecretEvent
from ...events.inputs import REFEREE, FighterInput
from ...projections.narration import listed
from ..decider.decide import allowed
from ..decider.state import WordQuestion, awaited, chance
from ..notation.lines import NewSeed, NextRoll, Orders, Request, UndoLast, read_line, speaker_of
from ..queries.seat_view import is_public
from ..repository.codec import decode_input
from ..repository.unit_of_work import Draft

#: Each request with the number of its line, if it has one.
Script = list[tuple[int | None, Request]]

_CHANCE = (inputs.Roll, inputs.Draw, NextRoll)
_ASKED_BY: dict[type, type] = {
    inputs.Move: MoveQuestion,
    inputs.Roll: RollQuestion,
    NextRoll: RollQuestion,
    inputs.Draw: DrawQuestion,
    inputs.Word: WordQuestion,
}


def read_script(draft: Draft, lines: Sequence[tuple[int | None, str]]) -> Script:
    script: Script = []
    for number, line in lines:
        try:
            script += [(number, each) for each in read_line(draft.ruleset, draft.standing.state.names, line)]
        except Refusal as refusal:
            raise refusal.at(None, number) from None
        if len(script) > limits.STEPS:
            raise MalformedInput(f"The inputs pass a duel's limit of {limits.STEPS:,} steps.").at(
                None, number
            )
    return script


def speaker(request: Request) -> str:
    """Empty where the line leaves it to the duel."""
    if isinstance(request, NextRoll):
        return ""
    return REFEREE if isinstance(request, UndoLast | NewSeed) else speaker_of(request)


def play(draft: Draft, script: Script, by: str | None, origin: str = "typed") -> None:
    """Live play. `by` is who sent the lines; with None, each is taken to come from its own speaker."""
    # A fighter's lines land all or none, so a later one must not depend on anything still unknown to them:
    # its refusal would let them try the dice, or an opponent's secret, at no cost.
    guarded = by not in (None, REFEREE)
    chose_in_secret = False
    for number, request in script:
        try:
            if chose_in_secret and not isinstance(request, Orders):
                raise OutOfTurn("A secret choice must be the last input that is sent with it.")
            if isinstance(request, NextRoll):
                while not guarded and not _asked(draft, request) and draft.settle_one():
                    pass
            elif not isinstance(request, NewSeed) and not guarded:
                draft.settle()
            request = _addressed(draft, request, by if guarded else None)
            _check_authority(draft, request, by)
            _apply(draft, request, by, origin)
            if guarded and isinstance(request, inputs.Move):
                chose_in_secret = any(isinstance(event, SecretEvent) for event in draft.last_events)
        except Refusal as refusal:
            raise refusal.at(None, number) from None


def _check_authority(draft: Draft, request: Request, by: str | None) -> None:
    name = speaker(request)
    if by not in (None, REFEREE, name):
        raise Forbidden(f"{by} cannot act for {'the referee' if name == REFEREE else name}.")
    if isinstance(request, _CHANCE) and name in draft.standing.seeded:
        raise IllegalMove(
            f"{name}'s dice are seeded, so duellog rolls and deals them.",
            f"'referee: dice {name} table' lets {name} type them.",
        )
    if isinstance(request, NewSeed) and request.seed:
        raise IllegalMove("Only a file may carry a seed.", "'referee: commit' draws a new one.")


def record(draft: Draft, script: Script, seeds: set[str], by: str | None = None) -> None:
    """A written record, whose dice are always taken. `seeds` are those that it carries."""
    # A fork's first rulings come before any dice, or a bonus would miss the roll that it is meant for.
    early = draft.base is not None
    chance_follows = [False] * (len(script) + 1)
    for index in reversed(range(len(script))):
        request = script[index][1]
        in_play = type(request) in _ASKED_BY
        chance_follows[index] = isinstance(request, _CHANCE) if in_play else chance_follows[index + 1]
    for (number, request), written in zip(script, chance_follows, strict=False):
        try:
            if type(request) in _ASKED_BY:
                early = False
                while not _asked(draft, request) and draft.settle_one():
                    pass
            elif not (written or early) and not isinstance(
                request, inputs.Undo | inputs.SetDice | NewSeed | Orders
            ):
                draft.settle()
            request = _addressed(draft, request, None)
            if isinstance(request, NewSeed) and request.seed:
                seeds.add(request.seed)
            seeded = isinstance(request, _CHANCE) and draft.seed() in seeds and is_seeded(draft, request)
            _apply(draft, request, None if seeded else by, "seeded" if seeded else "typed")
        except Refusal as refusal:
            raise refusal.at(None, number) from None


def is_seeded(draft: Draft, given: Request) -> bool:
    """Whether the duel's seed gives exactly this roll or draw now."""
    name, seed = speaker(given), draft.seed()
    question = draft.ruleset.question_for(draft.standing.state, name)
    if (
        seed is None
        or name not in draft.standing.seeded
        or not isinstance(question, RollQuestion | DrawQuestion)
    ):
        return False
    return chance(draft.standing, question, seed) == given


def _asked(draft: Draft, request: Request) -> list[str]:
    """Who is being asked for this kind of input, of those it could be from."""
    kind, name = _ASKED_BY[type(request)], speaker(request)
    questions = awaited(draft.ruleset, draft.standing)
    return [each.fighter for each in questions if isinstance(each, kind) and name in ("", each.fighter)]


def _addressed(draft: Draft, request: Request, sender: str | None) -> Request:
    """The request with its fighter filled in, and its move spelt as it is listed."""
    standing = draft.standing
    if isinstance(request, NextRoll):
        rollers = _asked(draft, request)
        if not rollers:
            over = standing.state.outcome is not None
            cause = "The duel is over." if over else "The duel is not waiting for a roll."
            raise OutOfTurn(cause, allowed(draft.ruleset, standing, draft.seat))
        return inputs.Roll(sender if sender and sender in rollers else rollers[0], request.dice)
    if isinstance(request, FighterInput | Orders) and not request.fighter:
        request = replace(request, fighter=sender or _only_awaited(draft))
    if isinstance(request, inputs.Move):
        question = draft.ruleset.question_for(standing.state, request.fighter)
        if isinstance(question, MoveQuestion):
            return replace(request, move=as_listed(request.move, question.moves) or request.move)
    return request


def _only_awaited(draft: Draft) -> str:
    names = [each.fighter for each in awaited(draft.ruleset, draft.standing)]
    if not names:
        raise OutOfTurn("The duel is over.", "The referee may undo, or fork it from an earlier step.")
    if len(names) > 1:
        raise OutOfTurn(f"The duel is waiting for {listed(names)}.", f"Say whose it is: '{names[0]}: …'.")
    return names[0]


def _apply(draft: Draft, request: Request, by: str | None, origin: str) -> None:
    author = by or speaker(request)
    match request:
        case Orders(fighter=name, moves=moves):
            if draft.standing.state.outcome is not None:
                raise OutOfTurn("The duel is over.")
            draft.give_orders(name, moves, author)
        case NewSeed(seed=seed):
            draft.commit(seed)
        case UndoLast():
            draft.add(undo(draft, _last_typed(draft) - 1), author)
        case inputs.Undo(step=step):
            draft.add(undo(draft, step), author)
        case inputs.Input():
            draft.add(request, author, origin)


def undo(draft: Draft, step: int) -> inputs.Undo:
    # An ending that is still in the draft has been shown to nobody.
    base = draft.base
    stored = base is not None and base.duel == draft.duel and base.now.commitment == draft.standing.commitment
    return inputs.Undo(step, known=base is not None and stored and is_public(base, ever=True))


def _last_typed(draft: Draft) -> int:
    step = draft.standing.step
    while step > 0:
        record = draft.step_at(step)
        given = decode_input(record.input)
        if record.origin == "typed" and not isinstance(given, inputs.Undo | inputs.Reveal | inputs.Commit):
            return step
        step = given.step if isinstance(given, inputs.Undo) else step - 1
    raise IllegalMove("There is nothing to undo.")
