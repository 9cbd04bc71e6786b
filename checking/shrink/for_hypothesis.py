"""Lends `check`'s shrinker to a test under Hypothesis.

Hypothesis shrinks the choices behind a value, and a duel's is a seed, which has nothing shorter. So when it
plays a failing example for the last time, the test is run again on the same choices with shorter duels in
place of the drawn one, and is then given the shortest that fails on the same line. Hypothesis has no public
way to run a test again, so this is the one module that uses its internals. pyproject.toml caps it.
"""

import inspect
import random
from collections.abc import Callable
from traceback import walk_tb
from typing import Any
from weakref import WeakKeyDictionary

from hypothesis import Phase, note, settings
from hypothesis.control import current_build_context
from hypothesis.errors import DeadlineExceeded
from hypothesis.internal.conjecture.data import ConjectureData

from ..laws.enforce import Broken, Failure, check_claim
from ..playout import Case, Playout
from .shrinker import Shrinker

#: What a run of the test costs, in steps of play.
_COST = 25
#: For a run of a test, the duels that stand in for drawn ones, by how many choices came before each.
_instead: WeakKeyDictionary[ConjectureData, dict[int, Playout]] = WeakKeyDictionary()


def drawn_or_shortest(fixed: Case, played: Callable[[], Playout]) -> Playout:
    """Call it once all of a duel's choices are drawn. `played` gives the duel that they make."""
    context = current_build_context()
    data, place = context.data, len(context.data.choices)
    if duel := _instead.get(data, {}).get(place):
        return duel.until(len(duel.steps))
    duel = played()
    if context.is_final:
        if Phase.shrink in settings().phases and (runner := _runner()):
            duel = _shortest(fixed, duel, runner, data)
        # Some pytest plug-ins stop Hypothesis from printing arguments, but not notes.
        note(repr(duel))
        duel.noted = True
    return duel


def _shortest(fixed: Case, duel: Playout, runner: Any, data: ConjectureData) -> Playout:
    place = len(data.choices)

    def fault(candidate: Playout) -> object:
        again = ConjectureData.for_choices(data.prefix or ())
        _instead[again] = _instead.get(data, {}) | {place: candidate}
        try:
            runner.execute_once(again)
        except (KeyboardInterrupt, MemoryError):
            raise
        except DeadlineExceeded:
            return None
        except BaseException as error:
            return type(error), [(frame.f_code, line) for frame, line in walk_tb(error.__traceback__)][-1]
        return None

    def judge(candidate: Playout, ruled: bool) -> int:
        check_claim(None, candidate, ruled)
        # A test may count on what the strategy promises, which is a finished duel.
        if candidate.state.outcome is None:
            return 0
        if fault(candidate) == first:
            raise Broken(Failure("the test", "", candidate))
        return _COST

    # Each run seeds the global generator, which a draw must leave alone.
    state = random.getstate()
    if first := fault(duel):
        duel = Shrinker(Failure("the test", "", duel), random.Random(0), fixed, judge).shrink().duel
        _instead.setdefault(data, {})[place] = duel
    random.setstate(state)
    return duel.until(len(duel.steps))


def _runner() -> Any:
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "execute_once":
        frame = frame.f_back
    return frame and frame.f_locals.get("self")
