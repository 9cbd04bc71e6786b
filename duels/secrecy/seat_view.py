"""What a seat may see. Every output and every refusal is filtered here, and nowhere else."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import Any

from msgspec import Struct

from ...commands.names import find_name, name_key
from ...commands.questions import MoveQuestion
from ...errors import MalformedInput, NotFound, expect_type, quote
from ...events.common import Event, SecretEvent
from ...events.inputs import REFEREE, SPECTATOR, FighterInput, Input
from ...events.table import Hidden, SecretNoted
from ...projections.narration import listed
from ...store import ledgers, log, publications
from ...store.chain import is_sealed
from ...store.comments import CommentRow
from ...store.record import Record
from ..decider.state import DuelState
from ..repository.codec import decode_input
from ..repository.outline import Decoded, Outline, Place, commitment_in
from ..repository.publication import Secrets
from ..repository.stream import UNPLAYABLE, Stream
from ..repository.undos import lasts
from ..repository.unit_of_work import Orders, UnitOfWork

_SECRET = (SecretEvent, SecretNoted)


class Seen(Struct, frozen=True, gc=False):
    """A record as one seat sees it."""

    record: Record
    events: Sequence[Event]
    #: The first of its events that is hidden. The step is then sealed: its input and salt are hidden too.
    sealed: Hidden | None
    undone: bool
    #: The referee has said `reveal` since.
    revealed: bool
    #: It is undone because an amendment has entered it again.
    moved: bool = False

    @property
    def input(self) -> Input | None:
        return None if self.sealed else decode_input(self.record.input)

    @property
    def fighter(self) -> str | None:
        """Whose step it is; None for the opening and for rulings."""
        if self.sealed:
            return None if self.sealed.owner == REFEREE else self.sealed.owner
        return given.fighter if isinstance(given := self.input, FighterInput) else None


class Known(Struct, frozen=True):
    """What an analysis may start from."""

    state: Any
    #: `state` is a view, and may have blanks.
    hidden: bool


def read_seat(typed: str, names: Sequence[str]) -> str:
    expect_type(typed, str, "a seat")
    if name_key(typed) in (REFEREE, SPECTATOR):
        return name_key(typed)
    try:
        return find_name(typed, names)
    except MalformedInput:
        seats = listed([*names, SPECTATOR, REFEREE], "or")
        raise NotFound(f"{quote(typed)} is not a seat.", f"A seat is {seats}.") from None


def may_see(seat: str, question: MoveQuestion) -> bool:
    return not question.secret or seat in (REFEREE, question.fighter)


def is_sealed_with(comment: CommentRow, seen: Seen) -> bool:
    """A comment on a sealed step is sealed too, if its author knew the secret. Speech is said aloud."""
    return bool(seen.sealed and comment.kind != "speech" and comment.author in (REFEREE, seen.sealed.owner))


def _covered(event: Event, seat: str, everything: bool, reads_notes: bool) -> Event:
    if not everything and isinstance(event, SecretEvent) and event.fighter != seat:
        return Hidden(event.fighter, event.cover)
    return (
        Hidden(REFEREE, "makes a private note") if type(event) is SecretNoted and not reads_notes else event
    )


def _see(record: Record, events: Sequence[Event], outline: Outline, seat: str, public_until: int) -> Seen:
    step, stands = record.step, outline.stands(record.step)
    if record.parent is not None:
        return Seen(record, events, None, not stands, step < outline.revealed_at)
    # Whoever forks a public duel referees the fork, but gains nothing of the first referee's.
    reads_notes = seat == REFEREE and step > outline.guest_fork_at
    sealed = None
    # The referee sees it all, unless this is a copy that came sealed.
    if not reads_notes or is_sealed(record):
        everything = seat == REFEREE or step <= public_until or outline.is_open(step)
        events = list(events)
        for index, event in enumerate(events):
            if isinstance(event, _SECRET):
                event = events[index] = _covered(event, seat, everything, reads_notes)
            if sealed is None and type(event) is Hidden:
                sealed = event
    undone = not stands and not lasts(record)
    return Seen(
        record, events, sealed, undone, step <= outline.revealed_at, undone and step in outline.repeated
    )


def project(steps: Sequence[Decoded], seat: str, public_until: int = -1) -> Iterator[Seen]:
    """A whole line of play that is in memory, as one seat sees it."""
    outline = Outline(steps)
    return (_see(record, events, outline, seat, public_until) for record, events in steps)


class SeatView:
    """One stored duel, from one seat."""

    def __init__(self, stream: Stream, seat: str) -> None:
        self.stream, self.secrets = stream, Secrets(stream)
        expect_type(seat, str, "a seat")
        # An onlooker's seat is known without folding the duel.
        self.seat = read_seat(seat, () if name_key(seat) in (REFEREE, SPECTATOR) else stream.now.game.names)

    @cached_property
    def public_until(self) -> int:
        """The last step in which this seat sees every fighter's secrets."""
        return log.END if self.seat == REFEREE else self.secrets.public_until

    def _seen(self, steps: Iterable[Decoded], outline: Outline) -> Iterator[Seen]:
        until = self.public_until
        return (_see(record, events, outline, self.seat, until) for record, events in steps)

    def records(self, first: int = 0) -> Iterator[Seen]:
        return self._seen(self.stream.steps(first), self.stream.outline(first))

    def stored_records(self, first: int = 0) -> Iterator[Seen]:
        """For a copy of the stored bytes. The referee's need no rule set, so have only table events."""
        if self.seat != REFEREE:
            return self.records(first)
        return self._seen(self.stream.table_steps(first), Outline(self.stream.table_steps(first), first))

    def walk(self, first: int = 0, last: int = log.END) -> Iterator[tuple[Seen, DuelState, DuelState]]:
        """Each record as it is seen, with the whole state before and after it."""
        outline, seat, until = self.stream.outline(first), self.seat, self.public_until
        for record, events, before, after in self.stream.walk(first, last, outline):
            yield _see(record, events, outline, seat, until), before, after

    def without_secrets(self, events: Sequence[Event]) -> list[Event]:
        """Of a step that may not be stored yet, so that nothing is known to have opened it."""
        return [_covered(event, self.seat, self.seat == REFEREE, self.seat == REFEREE) for event in events]

    @cached_property
    def refereed(self) -> set[str]:
        """The duels on this line whose private comments this seat reads. A guest's fork gains none."""
        if self.seat != REFEREE:
            return set()
        above = takewhile(lambda fork: fork.author == REFEREE, self.stream.ancestry)
        return {self.stream.duel, *(str(fork.parent) for fork in above)}

    def may_read(self, comment: CommentRow, seen: Seen) -> bool:
        return (
            comment.duel in self.refereed if comment.kind == "private" else not is_sealed_with(comment, seen)
        )

    def sees_all(self, state: DuelState) -> bool:
        if self.seat == REFEREE or state.exposed:
            return True
        return state.step <= max(self.stream.now.revealed_at, self.public_until)

    def may_see(self, question: MoveQuestion) -> bool:
        return may_see(self.seat, question)

    def moves(self, state: DuelState, question: MoveQuestion) -> list[str]:
        return list(question.moves) if self.may_see(question) or self.sees_all(state) else []

    def game(self, state: DuelState) -> Any:
        """The rule set's state, with whatever is hidden blanked."""
        return state.game if self.sees_all(state) else self._blanked(self.seat, state)

    def known(self, state: DuelState) -> Known:
        """A fighter's seat keeps to what they knew at that step, even once the duel is over and public."""
        if self.seat in (REFEREE, SPECTATOR) and self.sees_all(state):
            return Known(state.game, False)
        return Known(view := self._blanked(self.seat, state), view != state.game)

    def _blanked(self, seat: str, state: DuelState) -> Any:
        fighter = None if seat == SPECTATOR else seat
        return state.game if state.exposed else self.stream.ruleset.view(state.game, fighter)

    def known_questions(self, state: DuelState) -> list[MoveQuestion]:
        """The awaited choices whose moves this seat knew."""
        asked = [each for each in self.stream.ruleset.questions(state.game) if isinstance(each, MoveQuestion)]
        return list(filter(self.may_see, asked)) if self.known(state).hidden else asked

    def known_to_mover(self, state: DuelState, question: MoveQuestion) -> Known | None:
        """None unless this seat knows all that the mover knew."""
        mover, ours = question.fighter, self.known(state)
        theirs, outsider = self._blanked(mover, state), ours.hidden and self.seat != mover
        if outsider and (question.secret or self.stream.ruleset.view(ours.state, mover) != theirs):
            return None
        return Known(theirs, theirs != state.game)

    def orders(self) -> dict[str, Orders]:
        """A fighter knows their own standing orders, and the referee everybody's."""
        work = UnitOfWork.continuing(self.stream)
        known = {name: work.orders_of(name) for name in work.state.game.names if self.seat in (name, REFEREE)}
        return {name: orders for name, orders in known.items() if orders.moves}

    def seed(self, seen: Seen, *, with_secrets: bool = False) -> str | None:
        """The seed that this record commits to, if it may leave the store."""
        if (commitment := commitment_in(seen.events)) is None:
            return None
        at = seen.record.step, seen.record.parent is not None
        if self.seat == REFEREE:
            free = with_secrets or not self._is_live(commitment, at)
        else:
            free = at[0] <= self.public_until or (seen.revealed and self.secrets.opens_seed(commitment, at))
        return ledgers.seed(self.stream.tx, commitment) if free else None

    def _is_live(self, commitment: str, at: Place) -> bool:
        """The referee may have a seed that is not public yet, once nothing hidden hangs on it."""
        held = self.secrets.holds_seed(commitment, at)
        with suppress(*UNPLAYABLE):
            if held:
                return not self.secrets.public
            # Its own steps count for more than its summary does.
            now = self.stream.now
            own = now.game.outcome is None and now.commitment == commitment and not now.known
            return own and not publications.has_seed(self.stream.tx, commitment)
        return held
