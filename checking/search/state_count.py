"""Counts distinct states in bounded memory."""

from collections.abc import Iterable

_MOST = 500_000


class StateCount:
    """It is exact up to a limit. Then it keeps only the digests that end in enough zeros, and scales up."""

    def __init__(self) -> None:
        self._kept: set[int] = set()
        self._scale = 1
        #: The steps so far and the count, at ever wider intervals.
        self._progress = [(0, 0)]
        self._steps = 0

    @property
    def count(self) -> int:
        return len(self._kept) * self._scale

    @property
    def exact(self) -> bool:
        return self._scale == 1

    def add(self, digests: Iterable[int], steps: int) -> None:
        self._kept.update(digests if self.exact else (each for each in digests if not each % self._scale))
        if len(self._kept) > _MOST:
            self._scale *= 2
            self._kept = {each for each in self._kept if not each % self._scale}
        self._steps += steps
        if self._steps > self._progress[-1][0] * 1.02:
            self._progress.append((self._steps, self.count))

    def lately(self) -> tuple[int, int]:
        """The last tenth or so of the steps, and how many new states they brought."""
        steps, count = next(each for each in reversed(self._progress) if each[0] <= self._steps * 0.9)
        return self._steps - steps, max(self.count - count, 0)
