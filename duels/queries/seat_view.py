"""What a seat may see. Every output and every refusal is filtered here, and nowhere else."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct

from ...commands.names import find_name, name_key
from ...commands.questions import MoveQuestion
from ...errors import DuellogError, MalformedInput, NotFound, expect_type, quote
from ...events.common import Event, SecretEvent
from ...events.inputs import REFEREE, SPECTATOR, FighterInput, Fork, Input
from ...events.table import Committed, Hidden, Opened, Revealed, SecretNoted, Undone
from ...projections.narration import listed
from ...store import derived, ledgers, log
from ...store.chain import is_sealed
from ...store.record import Record
from ..decider.state import DuelState
from ..repository.codec import decode_input, decode_table_events
from ..repository.stream import UNPLAYABLE, Stream
from ..repository.unit_of_work import Orders, UnitOfWork


class Seen(Struct, frozen=True, gc=False):
    """A record as one seat sees it."""

    record: Record
    events: Sequence[Event]
    #: The first of its events that is hidden. The step is then sealed: its input and salt are hidden too.
    sealed: Hidden | None
    undone: bool
    #: The referee has said `reveal` since.
    revealed: bool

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


def commitment_in(events: Sequence[Event]) -> str | None:
    """The commitment that these events leave in force, if they make one."""
    return next((each.commitment for each in reversed(events) if isinstance(each, Opened | Committed)), None)


def project(
    records: Sequence[Record], steps: Sequence[Sequence[Event]], seat: str, public: Callable[[], bool] = bool
) -> list[Seen]:
    """The records must run to the stream's end, since later steps disclose, reveal and undo earlier ones."""
    seen = []
    disclosed: set[int] = set()
    live = records[-1].step if records else 0
    revealed = False
    reads_notes = seat == REFEREE
    for record, events in zip(reversed(records), reversed(steps), strict=True):
        step = record.step
        if record.parent is not None:
            # Whoever forks a public duel referees the fork, but gains nothing of the first referee's.
            reads_notes &= record.author == REFEREE
            seen.append(Seen(record, events, None, step != live, revealed))
            continue
        first = events[0] if events else None
        before = first.step if type(first) is Undone else step - 1
        revealed |= type(first) is Revealed
        if seat != REFEREE and (step in disclosed or any(event.discloses for event in events)):
            disclosed.update((step, before))
        everything = revealed or seat == REFEREE or step in disclosed
        shown, sealed = list(events), None
        # The referee sees it all, unless this is a copy that came sealed.
        for index, event in enumerate(events) if not reads_notes or is_sealed(record) else ():
            if not everything and isinstance(event, SecretEvent) and event.fighter != seat and not public():
                event = shown[index] = Hidden(event.fighter, event.cover)
            elif type(event) is SecretNoted and not reads_notes:
                event = shown[index] = Hidden(REFEREE, "makes a private note")
            if sealed is None and type(event) is Hidden:
                sealed = event
        # An undo is never itself struck out: the log must show who undid what.
        seen.append(Seen(record, shown, sealed, step != live and type(first) is not Undone, revealed))
        if step == live:
            live = before
    return seen[::-1]


class SeatView:
    """One stored duel, from one seat."""

    def __init__(self, stream: Stream, seat: str) -> None:
        self.stream = stream
        expect_type(seat, str, "a seat")
        # An onlooker's seat is known without folding the duel.
        self.seat = read_seat(seat, () if name_key(seat) in (REFEREE, SPECTATOR) else stream.now.game.names)

    @cached_property
    def public(self) -> bool:
        return is_public(self.stream)

    def records(self, first: int = 0) -> list[Seen]:
        return project(*self.stream.tail(first), self.seat, lambda: self.public)

    def stored_records(self, first: int = 0) -> list[Seen]:
        """For a copy of the stored bytes. The referee's need no rule set, so have only table events."""
        if self.seat != REFEREE:
            return self.records(first)
        records = self.stream.records(first)
        with self.stream.decoding():
            return project(records, [decode_table_events(each.events) for each in records], REFEREE)

    def walk(self, first: int = 0, last: int = log.END) -> Iterator[tuple[Seen, DuelState, DuelState]]:
        """Each record as it is seen, with the whole state before and after it."""
        # Folded first, since what is public hangs on the last state.
        states = list(self.stream.walk(first, last))
        for seen, (_, before, after) in zip(self.records(first), states, strict=False):
            yield seen, before, after

    def sees_all(self, state: DuelState) -> bool:
        if self.seat == REFEREE or state.exposed:
            return True
        return state.step <= self.stream.now.revealed_at or self.public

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
        if self.seat != REFEREE:
            free = seen.revealed or self.public
        else:
            free = with_secrets or seen.revealed or not self._is_live(commitment)
        return ledgers.seed(self.stream.tx, commitment) if free else None

    def _is_live(self, commitment: str) -> bool:
        stream = self.stream
        try:
            own = stream.now.game.outcome is None and stream.now.commitment == commitment
        except UNPLAYABLE:
            summary = derived.summary(stream.tx, stream.duel)
            own = summary is None or (summary.outcome is None and summary.commitment == commitment)
        # A fork of a finished duel plays with known dice, so it does not make the seed live again.
        return own or derived.seed_in_play(stream.tx, commitment, count_known=False)


def is_public(stream: Stream, *, ever: bool = False) -> bool:
    """The duel is over, and no unfinished duel shares a seed or a hidden step with it.

    With `ever`, duels that began when it was already public do not count.
    """
    if stream.now.game.outcome is None:
        return False
    records, steps = stream.tail()
    commitments = set(filter(None, map(commitment_in, steps)))
    if any(derived.seed_in_play(stream.tx, each, count_known=not ever) for each in commitments):
        return False
    seen = project(records, steps, SPECTATOR)
    if step := next((each.record for each in seen if each.sealed and each.fighter), None):
        # Whoever shares a later hidden step shares the first.
        sharers = _family(stream, step.duel_id, lambda f: f.parent != step.duel_id or f.step >= step.step)
        if any(_plays_on(stream, duel, ever) for duel in sharers):
            return False
    return stream.ruleset.on_draw is None or not _dealt_a_hidden_card(stream, commitments)


def _dealt_a_hidden_card(stream: Stream, commitments: set[str]) -> bool:
    """An unfinished relative may have taken a new seed, and still hold cards from one of these."""
    secret = {each for each in commitments if not derived.uses_seed(stream.tx, each, known=1)}
    ours = {fork.duel_id for fork in stream.ancestry}
    # Another line that left when the seeds were public already has no secret in them.
    family = _family(stream, stream.root, lambda fork: fork.duel_id in ours or not _began_known(fork))
    try:
        return any(
            seen.sealed and seen.record.origin == "seeded" and state.commitment in secret
            for duel in family
            if secret and _plays_on(stream, duel, ever=False)
            for seen, state, _ in SeatView(stream.relative(duel), SPECTATOR).walk()
        )
    except DuellogError:
        # One that cannot be read may hold any.
        return True


def _family(stream: Stream, top: str, follows: Callable[[Record], bool]) -> list[str]:
    """A duel and those below it, through the forks that `follows` accepts."""
    children: dict[str | None, list[str]] = {}
    for fork in filter(follows, log.descendants(stream.tx, top)):
        children.setdefault(fork.parent, []).append(fork.duel_id)
    family = [top]
    for duel in family:
        family += children.pop(duel, [])
    return family


def _began_known(fork: Record) -> bool:
    return isinstance(given := decode_input(fork.input), Fork) and given.known


def _plays_on(stream: Stream, duel: str, ever: bool) -> bool:
    summary = derived.summary(stream.tx, duel)
    if summary is None or summary.outcome is not None:
        return summary is None
    return not ever or not (summary.known or any(map(_began_known, log.ancestry(stream.tx, duel))))
