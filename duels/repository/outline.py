"""What a stream's later steps say about its earlier ones. It takes one pass, and keeps no events."""

from collections.abc import Iterable, Sequence

from ...events.common import Event, SecretEvent
from ...events.inputs import REFEREE
from ...events.table import Committed, Opened, StepAmended, Undone
from ...store.record import Record
from ..decider.line_of_play import LineOfPlay

Decoded = tuple[Record, Sequence[Event]]


def commitment_in(events: Sequence[Event]) -> str | None:
    """The commitment that these events leave in force, if they make one."""
    return next((each.commitment for each in reversed(events) if isinstance(each, Opened | Committed)), None)


class Outline:
    """Of the steps from `first` to the stream's end."""

    def __init__(self, steps: Iterable[Decoded], first: int = 0) -> None:
        self.first = first
        #: The step that each undo returns to.
        self.undos: dict[int, int] = {}
        #: The steps that an amendment has entered again.
        self.repeated: set[int] = set()
        #: Where the last fork that a fighter or spectator made leaves its parent.
        self.guest_fork_at = -1
        disclosing, secret = self._read(steps)
        self._line = LineOfPlay(self.undos.get, first)
        self._stands, self._disclosed = self._marked([self._last]), self._marked(disclosing)
        #: The steps with a fighter's secret that the rules never disclose.
        self.undisclosed = [step for step in secret if not self.is_disclosed(step)]

    def _read(self, steps: Iterable[Decoded]) -> tuple[list[int], list[int]]:
        disclosing, secret, step = [], [], self.first
        sources: dict[int, int] = {}
        for record, events in steps:
            step = record.step
            if record.parent is not None:
                sources = {}
            elif step in sources:
                self.repeated.add(sources[step])
            if record.parent is not None and record.author != REFEREE:
                self.guest_fork_at = step
            for event in events:
                if type(event) is Undone:
                    self.undos[step] = event.step
                elif type(event) is StepAmended:
                    sources = {
                        new: new - back for a, b, back in event.repeats(step) for new in range(a, b + 1)
                    }
                elif record.parent is None:
                    if event.discloses:
                        disclosing.append(step)
                    if isinstance(event, SecretEvent):
                        secret.append(step)
        self._last = step
        return disclosing, secret

    def _marked(self, ends: Iterable[int]) -> bytearray:
        """Outlines are cached, and a set would take many times the room."""
        marked = bytearray(self._last - self.first + 1)
        for step in self._line.reaching(ends):
            marked[step - self.first] = True
        return marked

    def stands(self, step: int) -> bool:
        """No undo has taken it back."""
        return bool(self._stands[step - self.first])

    def is_disclosed(self, step: int) -> bool:
        """The rules have since shown what it hid."""
        return bool(self._disclosed[step - self.first])

    def going_on_from(self, step: int) -> set[int]:
        return self._line.going_on_from(step, self._last)
