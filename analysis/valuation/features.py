"""Any rule set's state as a row of numbers, for a valuation to weigh.

Each column is scaled by how much it may be expected to matter, so that every weight is of about size 1.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Facts = tuple[tuple[str, float], ...]

_SET_UP = ("rules", "sheets", "names", "fighters")
_MOST_FACTS, _MOST_BENDS, _LANDMARKS = 96, 8, 64
# In log odds: a number's whole range, a yes or no, one stretch of a range, and likeness to a landmark.
_RANGE, _FLAG, _BEND, _LIKENESS = 3.0, 0.5, 0.35, 0.7
# How much of a fact's weight is its own, and how much it shares with the same fact of other fighters.
_OWN, _SHARED = 0.5, 0.85


@lru_cache(maxsize=16_384)
def _flat(path: str, value: object) -> Facts:
    if isinstance(value, int | float):
        return ((path, float(value)),) if value else ()
    if isinstance(value, str):
        return ((f"{path}={value}", 1.0),) if value else ()
    if isinstance(value, Struct):
        inner = (_flat(f"{path}.{key}", getattr(value, key)) for key in value.__struct_fields__)
        return ((f"{path}:{type(value).__name__}", 1.0), *chain.from_iterable(inner))
    if not isinstance(value, tuple | frozenset):
        # An address would differ from one process to the next.
        return () if value is None or " at 0x" in repr(value) else _flat(path, repr(value))
    items = sorted(value, key=repr) if isinstance(value, frozenset) else value
    if items and all(isinstance(each, str) for each in items):
        return (*((f"{path} has {each}", 1.0) for each in dict.fromkeys(items)), *_flat(path, items[0]))
    return tuple(chain.from_iterable(_flat(f"{path}.{at}", each) for at, each in enumerate(items)))


def facts_of(state: Any) -> Facts:
    """Every number and word in it that is not part of the set-up. What is 0 or empty is left out."""
    found: Facts = ()
    for seat, fighter in enumerate(state.fighters):
        found += _flat(str(seat), fighter)
    for key in state.__struct_fields__:
        if key not in _SET_UP:
            found += _flat(key, getattr(state, key))
    return found


def _leads(keys: Sequence[str], teams: Sequence[str]) -> Array:
    """For each side and each of a fighter's values, what adds up that side's lead in it, from these facts.

    A wound costs one fighter much what it costs another, so what is learnt of either serves for both.
    """
    leads: defaultdict[tuple[str, str], Array] = defaultdict(lambda: np.zeros(len(keys)))
    for at, key in enumerate(keys):
        seat, _, value = key.partition(".")
        # The last side's lead follows from the others'.
        for side in list(dict.fromkeys(teams))[:-1] if seat.isdigit() else ():
            leads[side, value][at] = 1 if teams[int(seat)] == side else -1
    return np.array(list(leads.values())).reshape(len(leads), len(keys)).T


class Features:
    """Straight lines in each fact and each side's lead, bends in them, and likeness to studied states."""

    def __init__(self, studied: Sequence[Facts], teams: Sequence[str]) -> None:
        """`teams` has each fighter's."""
        counts = Counter(chain.from_iterable(studied))
        present, commonest = Counter[str](), Counter[str]()
        for (key, _), count in counts.items():
            present[key] += count
            commonest[key] = max(commonest[key], count)
        unusual = {key: min(len(studied) - commonest[key], present[key]) for key in present}
        kept = sorted(filter(unusual.get, unusual), key=lambda key: -unusual[key])[:_MOST_FACTS]
        self._places = {key: at for at, key in enumerate(kept)}
        self._leads = _leads(kept, teams)
        self._familiar = {fact for fact in counts if fact[0] not in self._places}
        raw = self._raw(studied)[:, :-1]
        self._centre, spans = raw.mean(axis=0), np.ptp(raw, axis=0)
        values = [np.unique(column) for column in raw.T]
        self._scale = np.array([_RANGE if len(each) > 2 else _FLAG for each in values]) / spans
        bends = [
            (at, low, high)
            for at, each in enumerate(values)
            if len(each) > 2
            for low, high in pairwise(np.unique(np.quantile(each, np.linspace(0, 1, _MOST_BENDS + 1))))
        ]
        self._bent = [at for at, _, _ in bends]
        self._lows, self._highs = (np.array([bend[end] for bend in bends]) for end in (1, 2))
        self._bend_means = self._bends(raw).mean(axis=0)
        distinct = np.unique((raw - self._centre) * self._scale, axis=0)
        self._landmarks = distinct[np.random.default_rng(0).permutation(len(distinct))[:_LANDMARKS]]
        self._reach = float(np.median(self._distances(self._landmarks))) or 1.0
        # Nyström's method: with these columns, the prior is a Gaussian process with that likeness.
        likeness = self._likeness(self._landmarks) + 1e-6 * np.eye(len(self._landmarks))
        self._mixing = _LIKENESS * np.linalg.inv(np.linalg.cholesky(likeness)).T

    def __call__(self, states: Sequence[Facts]) -> Array:
        counted = self._raw(states)
        raw, strange = counted[:, :-1], counted[:, -1]
        lines = (raw - self._centre) * self._scale
        return np.column_stack(
            [
                np.full(len(raw), _RANGE),
                _OWN * lines,
                _SHARED * lines @ self._leads,
                _BEND * (self._bends(raw) - self._bend_means),
                self._likeness(lines) @ self._mixing,
                # No weight is ever learnt for this, so a state unlike any studied keeps all its doubt.
                np.minimum(strange, 2),
            ]
        )

    def _raw(self, states: Sequence[Facts]) -> Array:
        """The last column counts the facts that no state studied had."""
        places, familiar, rows = self._places, self._familiar, []
        for facts in states:
            row = [0.0] * (len(places) + 1)
            for fact in facts:
                if (at := places.get(fact[0])) is not None:
                    row[at] = fact[1]
                elif fact not in familiar:
                    row[-1] += 1
            rows.append(row)
        return np.array(rows)

    def _bends(self, raw: Array) -> Array:
        bends: Array = np.clip((raw[:, self._bent] - self._lows) / (self._highs - self._lows), 0, 1)
        return bends

    def _distances(self, lines: Array) -> Array:
        marks = self._landmarks
        squares = (lines**2).sum(axis=1)[:, None] + (marks**2).sum(axis=1) - 2 * lines @ marks.T
        distances: Array = np.sqrt(np.maximum(squares, 0))
        return distances

    def _likeness(self, lines: Array) -> Array:
        """Matérn's kernel, of smoothness 3/2."""
        far = np.sqrt(3) * self._distances(lines) / self._reach
        likeness: Array = (1 + far) * np.exp(-far)
        return likeness
