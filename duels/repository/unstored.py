"""A line of play that is in memory, such as a file's, read as a stored one is."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from ...events.common import Event
from ...events.inputs import REFEREE
from ...events.table import Hidden
from ...store import log
from ...store.comments import CommentRow
from ...store.labels import Label
from ...store.record import NO_HASH, Record
from ..decider.evolve import UNOPENED, History
from ..decider.registry import get_ruleset
from ..decider.state import DuelState
from .cache import StateCache
from .codec import decode_opened
from .stream import Stream


class Unstored(Stream):
    """The records must have passed the audit. Some may be sealed. It has no `tx`."""

    def __init__(
        self,
        line: Sequence[Record],
        name: str | None,
        comments: Iterable[CommentRow],
        lost: Container[str] = (),
    ) -> None:
        """`lost` has the commitments whose seeds should have come with it, and did not."""
        self._lost = lost
        self._line, self._steps_of = line, [record.step for record in line]
        self.ancestry = [record for record in reversed(line) if record.parent is not None]
        is_fork = bool(self.ancestry)
        loaded = log.Loaded(line[-1], Label(name), -1, None, None, False, False, 0, is_fork, None, False)
        self._begin(line[-1].duel_id, StateCache(), loaded)
        self.ruleset, self._sound_head = get_ruleset(decode_opened(line[0].events).ruleset), line[-1]
        self._comments: dict[int, list[CommentRow]] = {}
        for each in comments:
            if each.step <= self.reach.get(each.duel, -1):
                self._comments.setdefault(each.step, []).append(each)
        secrets = (record.step for record, events in self.steps() if any(map(_hides_play, events)))
        #: The last step after which the position is known. The story goes on beyond it.
        self.known_until = next(secrets, self.head.step + 1) - 1

    def pages(self, first: int = 0, last: int = log.END) -> Iterator[list[Record]]:
        if page := [*self._line[bisect_left(self._steps_of, first) : bisect_right(self._steps_of, last)]]:
            yield page

    def comments_on(self, step: int) -> list[CommentRow]:
        return self._comments.get(step, [])

    def has_seed(self, commitment: str) -> bool:
        return commitment not in self._lost

    def seed_published(self, commitment: str) -> bool:
        return False

    @cached_property
    def published(self) -> Mapping[str, int]:
        """Whoever has the file can read all of it, so its ending counts for its ancestors too."""
        return dict.fromkeys(self.reach, log.END if self.now.game.outcome else self.now.revealed_at)

    def check_chain(self) -> None:
        pass

    def _snapshot(self, step: int) -> tuple[DuelState, str]:
        return UNOPENED, NO_HASH

    def _evolve(self, history: History, record: Record, events: Sequence[Event]) -> DuelState:
        if (step := record.step) <= self.known_until:
            return super()._evolve(history, record, events)
        # Only the round is read from these states, and no rule set expects to fold with events missing.
        for event in events:
            with suppress(Exception):
                history.advance(history.after(step, [event]))
        return history.advance(replace(history.now, step=step))


def _hides_play(event: Event) -> bool:
    return isinstance(event, Hidden) and event.owner != REFEREE
