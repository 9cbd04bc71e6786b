"""Which steps stand. An undo returns to an earlier step, which may itself have been undone."""

from collections.abc import Callable, Iterable, Iterator


class LineOfPlay:
    """`returns_to` gives the step that an undo returns to, and None for any other. Steps begin at `first`."""

    def __init__(self, returns_to: Callable[[int], int | None], first: int = 0) -> None:
        self._returns_to, self._first = returns_to, first

    def before(self, step: int) -> int:
        """The step that this one goes on from."""
        target = self._returns_to(step)
        return step - 1 if target is None else min(target, step - 1)

    def back_from(self, step: int) -> Iterator[int]:
        """This step, and each that play went through to reach it."""
        while step >= self._first:
            yield step
            step = self.before(step)

    def reaching(self, ends: Iterable[int]) -> set[int]:
        """The steps that play went through to reach any of these."""
        found: set[int] = set()
        for end in ends:
            for step in self.back_from(end):
                if step in found:
                    break
                found.add(step)
        return found

    def going_on_from(self, step: int, last: int) -> set[int]:
        """This step, and those after it on the last line of play that went through it."""
        through = {step}
        through.update(later for later in range(step + 1, last + 1) if self.before(later) in through)
        return through.intersection(self.back_from(max(through)))

    def parting(self, old: int, new: int) -> tuple[list[int], list[int]]:
        """What stops standing, and what stands again, when play goes on from `new` and not `old`."""
        taken, brought = list[int](), list[int]()
        while old != new and max(old, new) >= self._first:
            if old > new:
                taken.append(old)
                old = self.before(old)
            else:
                brought.append(new)
                new = self.before(new)
        return taken[::-1], brought[::-1]
