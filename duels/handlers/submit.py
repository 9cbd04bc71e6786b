"""Live play: the one handler that every move, roll and ruling of a stored duel goes through."""

from collections.abc import Iterable
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from ...errors import Conflict, Forbidden, IllegalMove, MalformedInput, OutOfTurn, placed, quote
from ...events.common import SecretEvent
from ...events.inputs import REFEREE, Move
from ...store import derived, ledgers
from ..decider.state import DuelState
from ..notation.addressing import addressed, numbered, read_script, speaker
from ..notation.lines import GiveOrders, NewSeed, NextRoll, Request
from ..notation.text import storable
from ..queries.position import Position, position
from ..queries.seat_view import SeatView, read_seat
from ..repository.codec import encode
from ..repository.repository import Repository
from ..repository.unit_of_work import UnitOfWork
from .expected_step import check_expected
from .requests import CHANCE, apply, settle

_LONGEST_KEY = 200
_SHARED_SEED = (
    "An unfinished duel of this family has the same seed, so its dice are now known too. "
    "'referee: commit' there draws a new one."
)


class Receipt(Struct, frozen=True):
    position: Position
    #: The duel's last step when the lines arrived.
    before: int
    #: The key had been used, so nothing was stored and `position` is the first answer.
    repeated: bool = False


def submit(
    repository: Repository,
    duel: str,
    typed: Iterable[str],
    seat: str,
    by: str | None = None,
    key: str | None = None,
    expect: int | None = None,
    origin: str = "typed",
) -> Receipt:
    """`by` is who sent the lines; with None, each is taken to come from its own speaker."""
    lines = numbered(typed)
    if key is not None and not 1 <= len(storable(key)) <= _LONGEST_KEY:
        raise MalformedInput(f"A retry key has 1 to {_LONGEST_KEY} characters.")
    fingerprint = sha256(encode([text for _, text in lines]).encode()).hexdigest() if key else ""

    # Load.
    with repository.writing(duel) as stream:
        tx, ruleset, before, view = stream.tx, stream.ruleset, stream.head.step, SeatView(stream, seat)
        by = None if by is None else read_seat(by, stream.now.game.names)
        fighter = None if by == REFEREE else by
        if key and (first := ledgers.retried(tx, stream.duel, by or "", key)):
            if first[0] != fingerprint:
                raise Conflict(f"The key {quote(key)} was already used, for other lines.")
            return Receipt(position(view, stream.at(first[1])), before, repeated=True)
        if not (script := read_script(ruleset, stream.now, lines)):
            raise MalformedInput("There is no input to submit.", "A line looks like 'NAME: MOVE'.")
        if expect is not None:
            check_expected(stream, expect, speaker(script[0][1]) or fighter or "")

        # Decide. A fighter's lines land all or none, so none may depend on anything still unknown to them:
        # its refusal would let them try the dice, or an opponent's secret, at no cost.
        work = UnitOfWork.continuing(stream)
        work.sees, chose_in_secret = view.may_see, False
        for number, request in script:
            with placed(None, number):
                if chose_in_secret and not isinstance(request, GiveOrders):
                    raise OutOfTurn("A secret choice must be the last input that is sent with it.")
                if not fighter and not isinstance(request, NewSeed):
                    settle(work, until=request if isinstance(request, NextRoll) else None)
                request = addressed(ruleset, work.state, request, work.sees, fighter)
                _check_authority(work.state, request, fighter)
                events = apply(work, request, by, origin)
            if fighter and isinstance(request, Move):
                chose_in_secret = any(isinstance(event, SecretEvent) for event in events)
        settle(work)

        # Append.
        stream, state = work.save(repository.cache), work.state
        if key:
            ledgers.keep_retry(tx, stream.duel, by or "", key, fingerprint, stream.head.step)
        shown = position(SeatView(stream, view.seat), state)
        if state.revealed_at > before and derived.seed_in_play(tx, state.commitment, count_known=True):
            shown = replace(shown, notice=_SHARED_SEED)
        return Receipt(shown, before)


def _check_authority(state: DuelState, request: Request, fighter: str | None) -> None:
    name = speaker(request)
    if fighter not in (None, name):
        raise Forbidden(f"{fighter} cannot act for {'the referee' if name == REFEREE else name}.")
    if isinstance(request, CHANCE) and name in state.seeded:
        raise IllegalMove(
            f"{name}'s dice are seeded, so duellog rolls and deals them.",
            f"'referee: dice {name} table' lets {name} type them.",
        )
    if isinstance(request, NewSeed) and request.seed:
        raise IllegalMove("Only a file may carry a seed.", "'referee: commit' draws a new one.")
