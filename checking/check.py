"""`check`: from what a user names to a finished search."""

import secrets
import warnings
from collections.abc import Callable, Mapping
from math import inf
from typing import Any

from ..api import DuelLog
from ..errors import MalformedInput
from ..processes import worker_count
from .laws.claims import Claims, ClaimWarning, read_claims
from .report import Report
from .search.plan import Plan
from .search.run import Search
from .search.saved_failures import SavedFailures
from .targets import Target, start_of


def most_examples(examples: int | None, seconds: float | None) -> int | None:
    """How many duels a check plays. None is as many as fit in its time."""
    return examples or (None if seconds else 200)


def check(
    target: Target,
    *,
    rules: Mapping[str, Any] | None = None,
    invariants: Claims = (),
    examples: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    vary_rules: bool = False,
    rulings: bool = False,
    at: int | None = None,
    log: DuelLog | None = None,
    guided: bool = True,
    keep: bool = True,
    workers: int | None = 1,
    progress: Callable[[int], object] | None = None,
) -> Report:
    """Search for a duel that breaks a law, the rule set's invariants or yours, and shrink the first found.

    `invariants` may name Python files. It ends after `examples` random duels, each with its share of
    `guided` play, or after `seconds`; with only `seconds`, it uses them all. `vary_rules` draws the house
    rules that are not given, and `rulings` lets a referee interfere. With a `log` the target may be one of
    its duels, and `at` is the step to go on from. `keep` saves a failure, and tries those that were saved
    first. `workers` is a number of processes, or None for one a core. `progress` is told how many duels are
    done.
    """
    if examples is not None and examples < 1:
        raise MalformedInput(f"examples is {examples}; a check needs at least 1.")
    if seconds is not None and not 0 < seconds < inf:
        raise MalformedInput(f"seconds is {seconds}; a check needs a time above 0.")
    count, case = worker_count(workers), start_of(target, rules, at, log)
    if vary_rules and case.opening:
        raise MalformedInput("Steps that were already played fix the house rules, so those cannot be drawn.")
    seed = secrets.randbelow(10**6) if seed is None else seed
    search = Search(Plan(case, seed, read_claims(invariants), vary_rules, rulings, guided), seconds)
    report, saved = search.report, SavedFailures(search) if keep else None
    if saved and (failure := saved.retry()):
        report.failure, report.kept = failure, True
    else:
        most = most_examples(examples, seconds)
        search.run(most, min(count, most or count), progress)
        if saved and report.failure and report.failure.recurs:
            saved.save(report.failure)
    for warning in report.warnings:
        warnings.warn(warning, ClaimWarning, stacklevel=2)
    return report
