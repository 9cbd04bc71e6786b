"""Notices play on dice that an undo took back: they come again the same, so whoever saw them knows them.

Making the same choices again gains nothing. Only public events are compared, so that the label never tells
whether a secret choice was the same.
"""

from collections.abc import Sequence
from zlib import crc32

from msgspec import Raw, Struct, json

from ...events.common import Event, SecretEvent
from ...events.table import TableEvent

#: A longer stretch than this cannot be shown to be the same, unless an amendment enters it again.
_REMEMBERED = 64
_NOT_PUBLIC_PLAY = (TableEvent, SecretEvent)
_EACH = json.Decoder(list[Raw])


class Trail(Struct, frozen=True, gc=False):
    """Where play has been under the present seed. A path is a checksum of the public play so far."""

    # An undo takes these back.
    path: int = 0
    #: The seeded rolls and deals on this path.
    chances: int = 0

    #: The most that any path has had, and that path just after the last of them.
    seen: int = 0
    furthest: int = 0
    latest: tuple[int, ...] = ()

    @property
    def is_ahead(self) -> bool:
        """Dice that are still to come have been seen."""
        return self.chances < self.seen

    def with_new_seed(self) -> "Trail":
        return Trail(self.path)

    def back_to(self, then: "Trail", *, same_seed: bool) -> "Trail":
        return Trail(then.path, then.chances if same_seed else 0, self.seen, self.furthest, self.latest)

    def after(self, events: Sequence[Event], text: str, seeded: bool, repeated: bool) -> "Trail | None":
        """None if this step leaves the path on which the coming dice were seen. `text` is its JSON."""
        path, chances = _extended(self.path, events, text), self.chances + seeded
        if not self.is_ahead:
            latest = self.latest if path == self.path else (*self.latest[1 - _REMEMBERED :], path)
            return Trail(path, chances, chances, path if seeded else self.furthest, latest)
        if chances == self.seen:
            same = path == self.furthest
        else:
            same = path == self.path or path in self.latest or (repeated and self.path not in self.latest)
        return Trail(path, chances, self.seen, self.furthest, self.latest) if same else None


def _extended(path: int, events: Sequence[Event], text: str) -> int:
    for event in events:
        if isinstance(event, _NOT_PUBLIC_PLAY):
            break
    else:
        return crc32(text.encode(), path)
    for event, raw in zip(events, _EACH.decode(text), strict=False):
        if not isinstance(event, _NOT_PUBLIC_PLAY):
            path = crc32(raw, path)
    return path
