"""What a seat may see. Every output is filtered here, and nowhere else."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct

from ...commands.names import find_name, name_key
from ...errors import MalformedInput, NotFound, expect_type, quote
from ...events.common import Event, SecretEvent
from ...events.inputs import REFEREE, SPECTATOR, Fork
from ...events.table import Committed, Hidden, Opened, Revealed, SecretNoted, Undone
from ...projections.narration import listed
from ...store import derived, ledgers, log
from ...store.record import Record
from ..decider.state import Standing
from ..repository.codec import decode_input
from ..repository.stream import Line


class Seen(Struct, frozen=True, gc=False):
    """A record as one seat sees it. If it is `sealed`, its input and salt are not for that seat."""

    record: Record
    events: Sequence[Event]
    sealed: bool
    undone: bool
    #: The referee has said `reveal` since.
    revealed: bool


def read_seat(typed: str, names: Sequence[str]) -> str:
    expect_type(typed, str, "a seat")
    if name_key(typed) in (REFEREE, SPECTATOR):
        return name_key(typed)
    try:
        return find_name(typed, names)
    except MalformedInput:
        seats = listed([*names, SPECTATOR, REFEREE], "or")
        raise NotFound(f"{quote(typed)} is not a seat.", f"A seat is {seats}.") from None


def commitment_in(events: Sequence[Event]) -> str | None:
    """The commitment that these events leave in force, if they make one."""
    return next((each.commitment for each in reversed(events) if isinstance(each, Opened | Committed)), None)


def project(
    records: Sequence[Record], steps: Sequence[Sequence[Event]], seat: str, *, public: bool = False
) -> list[Seen]:
    """The records must run to the line's end, since later steps disclose, reveal and undo earlier ones."""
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
            seen.append(Seen(record, events, False, step != live, revealed))
            continue
        first = events[0] if events else None
        before = first.step if isinstance(first, Undone) else step - 1
        revealed |= isinstance(first, Revealed)
        if step in disclosed or any(event.discloses for event in events):
            disclosed.update((step, before))
        everything = public or revealed or seat == REFEREE or step in disclosed
        shown = [_shown(event, seat, everything, reads_notes) for event in events]
        sealed = any(isinstance(event, Hidden) for event in shown)
        # An undo is never itself struck out: the log must show who undid what.
        seen.append(Seen(record, shown, sealed, step != live and not isinstance(first, Undone), revealed))
        if step == live:
            live = before
    return seen[::-1]


def _shown(event: Event, seat: str, everything: bool, reads_notes: bool) -> Event:
    if isinstance(event, SecretEvent) and not everything and event.fighter != seat:
        return Hidden(event.fighter, event.cover)
    if isinstance(event, SecretNoted) and not reads_notes:
        return Hidden(REFEREE, "makes a private note")
    return event


class Sight:
    """One seat's sight of one stored duel."""

    def __init__(self, line: Line, seat: str) -> None:
        self.line = line
        self.seat = read_seat(seat, line.now.state.names)

    @cached_property
    def public(self) -> bool:
        return is_public(self.line)

    def records(self, first: int = 0) -> list[Seen]:
        records = self.line.records(first)
        public = self.seat != REFEREE and self.public
        return project(records, self.line.decoded(records), self.seat, public=public)

    def sees_all(self, standing: Standing[Any]) -> bool:
        if self.seat == REFEREE or standing.exposed or standing.step <= self.line.now.revealed_at:
            return True
        return self.public

    def state(self, standing: Standing[Any]) -> Any:
        if self.sees_all(standing):
            return standing.state
        return self.line.ruleset.view(standing.state, None if self.seat == SPECTATOR else self.seat)

    def seed(self, seen: Seen, *, with_secrets: bool = False) -> str | None:
        """The seed that this record commits to, if it may leave the store."""
        commitment = commitment_in(seen.events)
        if commitment is None:
            return None
        if self.seat != REFEREE:
            free = seen.revealed or self.public
        else:
            now = self.line.now
            live = now.state.outcome is None and commitment == now.commitment
            # A fork of a finished duel plays with known dice, so it does not make the seed live again.
            live = live or derived.seed_in_play(self.line.tx, commitment, count_known=False)
            free = with_secrets or seen.revealed or not live
        return ledgers.seed(self.line.tx, commitment) if free else None


def is_public(line: Line, *, ever: bool = False) -> bool:
    """The duel is over, and no unfinished duel shares a seed or a hidden step with it.

    With `ever`, duels that began when it was already public do not count.
    """
    if line.now.state.outcome is None:
        return False
    records = line.records()
    steps = line.decoded(records)
    commitments = set(filter(None, map(commitment_in, steps)))
    if any(derived.seed_in_play(line.tx, each, count_known=not ever) for each in commitments):
        return False
    if _dealt_a_hidden_card(line, commitments):
        return False
    for seen, events in zip(project(records, steps, SPECTATOR), steps, strict=True):
        if seen.sealed and not isinstance(events[0], SecretNoted):
            # Whoever shares a later step shares this one.
            return not any(_plays_on(line, duel, ever) for duel in _sharers(line, seen.record))
    return True


def _dealt_a_hidden_card(line: Line, commitments: set[str]) -> bool:
    """An unfinished relative may have taken a new seed, and still hold cards from one of these."""
    if line.ruleset.on_draw is None:
        return False
    secret = {each for each in commitments if not derived.seed_known(line.tx, each)}
    root = str(line.ancestry[-1].parent) if line.ancestry else line.duel
    for duel in (root, *log.descendants(line.tx, root)) if secret else ():
        if _plays_on(line, duel, ever=False):
            relative = Line(line.tx, duel, line.recent)
            for entry, seen in zip(relative.walk(), Sight(relative, SPECTATOR).records(), strict=True):
                if seen.sealed and seen.record.origin == "seeded" and entry.standing.commitment in secret:
                    return True
    return False


def _sharers(line: Line, record: Record) -> list[str]:
    children: dict[str, list[str]] = {}
    for child, (parent, step) in log.descendants(line.tx, record.duel_id).items():
        if parent != record.duel_id or step >= record.step:
            children.setdefault(parent, []).append(child)
    sharers = [record.duel_id]
    for duel in sharers:
        sharers += children.pop(duel, [])
    return sharers


def _plays_on(line: Line, duel: str, ever: bool) -> bool:
    summary = derived.summary(line.tx, duel)
    if summary is None or summary.outcome is not None:
        return summary is None
    if not ever:
        return True
    forks = (decode_input(record.input) for record in log.ancestry(line.tx, duel))
    return not (summary.known or any(isinstance(fork, Fork) and fork.known for fork in forks))
