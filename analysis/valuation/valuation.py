"""Each ending's chance at the start of a round, learnt once for a set-up, so that rollouts can stop there.

It knows no rule set. It is a logistic regression on the state's features, fitted by temporal differences:
a round's start should be worth, on average, what the next one is. Beside the best weights it keeps some
that fit the evidence about as well, its doubts, which give a review its error bars and make a race wary.
"""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ...events.sheets import Sheet
from .features import Array, Facts, Features, facts_of
from .practice import Played

DOUBTS = 32
# How far a round is judged by all that followed it, and not by the next round alone.
_TRACE = 0.4
_MOST_FORTUNES = 100
_FEWEST_STUDIED = 2
# In standard errors: by how much the results from each position may disagree with it before it is given up.
_MISFIT = 4.0
# More threads only slow such small matrices down, and would change the last digits.
_THREADS = ThreadpoolController()


def columns(names: Sequence[str], winners: tuple[str, ...] | None) -> list[float]:
    """An ending as chances: each fighter's, a draw's, and that of a duel which would not end."""
    return [*(float(name in (winners or ())) for name in names), float(not winners), float(winners is None)]


class Valuation(NamedTuple):
    features: Features
    #: For each ending but the commonest: the best weights, then those of each doubt.
    weights: Array
    #: Each ending's `columns`, the commonest last.
    endings: Array

    def __call__(self, states: Sequence[Any]) -> Array:
        """For each state, each column's chance, and the same under each doubt."""
        return self._of([facts_of(state) for state in states])

    def doubt(self, played: Sequence[Played], starts: int) -> Array:
        """For each position that duels began from, the variance that the doubts give its chances."""
        going = [duel for duel in played if duel.rounds]
        valued = self._of([duel.rounds[0][0] for duel in going])
        sums = np.zeros((starts, *valued[0, :, 1:].shape))
        np.add.at(sums, [duel.start for duel in going], valued[..., 1:] - valued[..., :1])
        counts = np.bincount([duel.start for duel in played], minlength=starts)
        variances: Array = (sums**2).mean(axis=2).max(axis=1) / np.maximum(counts, 1) ** 2
        # Where no duel began, it is as much in doubt as anywhere.
        return np.where(counts, variances, variances.max()).round(7) + 1e-7

    def _of(self, states: Sequence[Facts]) -> Array:
        with _THREADS.limit(limits=1):
            chances = _logistic(self.features(states) @ self.weights)
        rest = np.maximum(1 - chances.sum(axis=0, keepdims=True), 0)
        chances = np.concatenate([chances, rest])
        valued: Array = np.einsum("esd,ec->scd", chances / chances.sum(axis=0), self.endings)
        return valued


def _logistic(odds: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(odds / 2)
    return chances


class _Evidence:
    """A row for each round of each duel."""

    def __init__(self, duels: Sequence[Played], teams: Sequence[str]) -> None:
        rounds = [each for duel in duels for each in duel.rounds]
        self.features = Features([facts for facts, _ in rounds], teams)
        self.rows = self.features([facts for facts, _ in rounds])
        self.lengths = np.array([len(duel.rounds) for duel in duels])
        self.lasts = self.lengths.cumsum() - 1
        self.firsts = self.lasts - self.lengths + 1
        self.traces = self.rows.copy()
        for later in range(1, self.lengths.max()):
            at = self.firsts[self.lengths > later] + later
            self.traces[at] += _TRACE * self.traces[at - 1]
        common = Counter(key for _, fortune in rounds for key in fortune)
        # A regression on few rounds would explain away the results themselves.
        keys = [key for key, _ in common.most_common(min(_MOST_FORTUNES, len(rounds) // 30))]
        self.fortunes = np.array([[fortune.get(key, 0.0) for key in keys] for _, fortune in rounds])

    def _next(self, values: Array, ends: Array | float) -> Array:
        following = np.roll(values, -1, axis=0)
        following[self.lasts] = ends
        return following

    def fit(self, results: Array, random: np.random.Generator) -> Array:
        """Newton's method, first toward each duel's result and then toward each next round's value."""
        rows, traces, prior = self.rows, self.traces, np.eye(self.rows.shape[1])
        weights, targets = np.zeros(len(prior)), results.repeat(self.lengths)
        # A duel's rounds all share one result, so between them they count as one.
        shares = 1 / self.lengths.repeat(self.lengths)
        for _ in range(5):
            values = _logistic(rows @ weights)
            slope = (rows.T * (shares * values * (1 - values))) @ rows + prior
            weights += np.linalg.solve(slope, rows.T @ (shares * (targets - values)) - weights)
        for _ in range(3):
            values = _logistic(rows @ weights)
            surprises, leverage = self._next(values, results) - values, (values * (1 - values))[:, None]
            # What the dice and cards account for is noise with a known mean.
            luck = leverage * self.fortunes
            ridge = 0.5 * np.eye(luck.shape[1])
            surprises -= luck @ np.linalg.solve(luck.T @ luck + ridge, luck.T @ surprises)
            slope = traces.T @ (leverage * rows - self._next(leverage * rows, 0)) + prior
            step = np.linalg.solve(slope, traces.T @ surprises - weights)
            weights += step / max(1, np.sqrt(np.mean((rows @ step) ** 2)))
        # The wild bootstrap: each surprise might as well have gone the other way, and so might the prior.
        noise = traces.T @ (surprises[:, None] * random.standard_normal((len(rows), DOUBTS)))
        doubts = np.linalg.solve(slope, noise + random.standard_normal(noise.shape))
        return np.column_stack([weights, weights[:, None] + doubts]).round(7)

    def misfit(self, weights: Array, results: Array, starts: Array) -> float:
        """How far the duels from each position, taken together, ended otherwise than it foresaw."""
        values = _logistic(self.rows[self.firsts] @ weights)
        _, groups = np.unique(starts, return_inverse=True)
        gaps, variances = np.bincount(groups, results - values), np.bincount(groups, values * (1 - values))
        return float(((gaps**2 / (variances + 1)).sum() - len(gaps)) / sqrt(2 * len(gaps)))


def learn(played: Sequence[Played], sheets: Sequence[Sheet], seed: int) -> Valuation | None:
    """None if there is nothing to learn from, or it does not fit. Rollouts must then go on to the end."""
    duels = [duel for duel in played if duel.rounds]
    if len(duels) < _FEWEST_STUDIED:
        return None
    with _THREADS.limit(limits=1):
        return _fitted(duels, sheets, seed)


def _fitted(duels: Sequence[Played], sheets: Sequence[Sheet], seed: int) -> Valuation | None:
    names = [sheet.name for sheet in sheets]
    evidence, random = _Evidence(duels, [sheet.team for sheet in sheets]), np.random.default_rng(seed)
    # Any fighter may yet win, even one who never did here.
    possible = Counter(duel.winners for duel in duels)
    possible.update({(name,): 0 for name in names if not any(name in (each or ()) for each in possible)})
    endings = [winners for winners, _ in reversed(possible.most_common())]
    starts, weights = np.array([duel.start for duel in duels]), []
    for winners in endings[:-1] or [()]:
        results = np.array([duel.winners == winners for duel in duels], float)
        weights.append(evidence.fit(results, random))
        if evidence.misfit(weights[-1][:, 0], results, starts) > _MISFIT:
            return None
    endings = endings if len(endings) > 1 else [(), *endings]
    table = np.array([columns(names, winners) for winners in endings])
    return Valuation(evidence.features, np.array(weights), table)
