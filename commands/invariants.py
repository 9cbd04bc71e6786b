"""Claims that must hold of every state, or of every step."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from typing import Any, Generic, Literal, TypeVar, cast

from msgspec import Struct

from ..errors import MalformedInput, expect_type
from ..events.common import Event
from ..events.inputs import Input, Ruling
from ..projections.state import State

S = TypeVar("S", bound=State)
E = TypeVar("E", bound=Event)
Check = Callable[[Any], bool | None]


def _names(kind: type) -> Iterator[str]:
    subclasses: list[type] = kind.__subclasses__()
    for each in subclasses:
        yield each.__name__
        yield from _names(each)


def _lineage(kind: type) -> list[str]:
    return [each.__name__ for each in kind.__mro__]


class Transition(Struct, Generic[S], frozen=True):
    """One step, as an invariant sees it."""

    before: S
    input: Input
    events: tuple[Event, ...]
    after: S

    def events_of(self, kind: type[E] | str) -> list[E]:
        """By class, or by the name of a class."""
        if isinstance(kind, str):
            # A misspelt name would otherwise find nothing, and the claim would hold for ever.
            if kind not in _names(Event):
                raise LookupError(f"no event is called {kind!r}")
            return [cast(E, event) for event in self.events if kind in _lineage(type(event))]
        return [event for event in self.events if isinstance(event, kind)]


class Invariant(Struct, frozen=True):
    """A named claim. Its check fails by returning False or by a failed `assert`."""

    name: str
    over: Literal["state", "step"]
    check: Check
    #: False if a referee's ruling may rightly break it from then on.
    despite_rulings: bool = True
    #: It is checked only on steps that have an event of this kind.
    on: type[Event] = Event


def state_invariant(name: str, *, despite_rulings: bool = True) -> Callable[[Check], Invariant]:
    """Declare a claim about every state."""
    return _declare(name, "state", despite_rulings)


def step_invariant(
    name: str, *, despite_rulings: bool = True, on: type[Event] = Event
) -> Callable[[Check], Invariant]:
    """Declare a claim about every step, or every step with an event of the kind `on`, but for rulings."""
    return _declare(name, "step", despite_rulings, on)


def _declare(
    name: str, over: Literal["state", "step"], despite: bool, on: type[Event] = Event
) -> Callable[[Check], Invariant]:
    expect_type(on, type, "on")
    # A bare `@step_invariant` would otherwise declare nothing, and so pass for ever.
    if not isinstance(name, str):
        raise MalformedInput('An invariant needs a name, as in @step_invariant("nobody heals").')
    return lambda check: Invariant(name, over, check, despite, on)


def declared_in(namespace: Mapping[str, object]) -> tuple[Invariant, ...]:
    """A module's invariants, in the order in which it declares them."""
    return tuple(value for value in namespace.values() if isinstance(value, Invariant))


def first_broken(
    invariants: Iterable[Invariant], step: Transition[Any], *, ruled: bool = False
) -> tuple[Invariant, str] | None:
    """The first invariant that this step breaks, with its assertion's message.

    `ruled` says that a ruling has changed the game on this line of play.
    """
    is_ruling, after = isinstance(step.input, Ruling), step.after
    kinds = {Event}.union(*[type(event).__mro__ for event in step.events])
    for invariant in invariants:
        if invariant.on not in kinds:
            continue
        over_step = invariant.over == "step"
        if (ruled and not invariant.despite_rulings) or (over_step and is_ruling):
            continue
        try:
            verdict: object = invariant.check(step if over_step else after)
        except AssertionError as failure:
            return invariant, str(failure)
        if verdict is None or verdict is True:
            continue
        # With `all` forgotten, a generator or a list would be true, and the claim would hold for ever.
        if isinstance(verdict, Iterable | Awaitable) or callable(verdict):
            raise TypeError(f"it returns a {type(verdict).__name__}, not True or False")
        if not verdict:
            return invariant, ""
    return None
