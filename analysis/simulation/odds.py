"""Each fighter's chance from one position, and after each legal move."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from ...commands.questions import MoveQuestion
from ...commands.ruleset import RuleSet
from ..reports.results import MoveOdds, Progress
from ..workers import Workers
from .trials import Endings, Trial, chances, ending, is_endless

#: A fighter and their move, or None to leave the next step to the bots and the dice.
First = tuple[str, str] | None


def _play_batch(ruleset: RuleSet[Any], job: tuple[Trial, First, range]) -> Endings:
    trial, first, numbers = job
    endings: Endings = Counter()
    for number in numbers:
        endings[ending(trial.play(ruleset, number, first)[0])] += 1
        if is_endless(endings):
            break
    return endings


def odds(
    ruleset: RuleSet[Any],
    trial: Trial,
    questions: Sequence[MoveQuestion],
    n: int,
    workers: Workers,
    progress: Progress | None = None,
) -> tuple[dict[str, Any], list[MoveOdds]]:
    """The fields of a `Chances`, and the moves of these questions, ranked."""
    names = trial.state.names
    if trial.state.outcome is not None:
        return chances(Counter({ending(trial.state): n}), names, certain=True), []
    moves = [(question.fighter, move) for question in questions for move in question.moves]
    counted: dict[First, Endings] = {first: Counter() for first in chain([None], moves)}
    jobs = ((trial, first, numbers) for numbers in trial.batches(n) for first in counted)
    done = 0
    for (_, first, numbers), endings in workers.run(_play_batch, ruleset, jobs):
        counted[first] += endings
        done += len(numbers)
        if progress:
            progress(done, n * len(counted))
    ranked = [
        MoveOdds(fighter=name, move=move, **chances(counted[name, move], names)) for name, move in moves
    ]
    ranked.sort(key=lambda each: (names.index(each.fighter), -each.win[each.fighter], -each.draw))
    return chances(counted[None], names), ranked
