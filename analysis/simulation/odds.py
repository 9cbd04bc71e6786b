"""Each fighter's chance from one position, and after each legal move."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...commands.ruleset import RuleSet
from ...duels.repository.repository import Repository
from ...duels.secrecy.seat_view import SeatView
from ..bots.simple import read_bot
from ..playout import Endings, ending, is_endless
from ..reports.results import MoveOdds, Odds
from ..workers import Run, Workers
from .trials import Trial, chances, read_count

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


def _play(
    ruleset: RuleSet[Any], trial: Trial, firsts: Sequence[First], n: int, run: Run
) -> dict[First, Endings]:
    counted = {first: Endings() for first in firsts}
    jobs = ((trial, first, numbers) for numbers in trial.batches(n) for first in counted)
    done = 0
    with Workers(run.workers, run.scheduler) as pool:
        if trial.state.outcome is not None:
            return {None: Counter({ending(trial.state): n})}
        for (_, first, numbers), endings in pool.run(_play_batch, ruleset, jobs):
            counted[first] += endings
            done += len(numbers)
            if run.progress:
                run.progress(done, n * len(counted))
    return counted


def odds(
    repository: Repository, duel: str, at: int | None, seat: str | None, bot: str, moves: bool, run: Run
) -> Odds:
    """It lets the store go before its long work."""
    with repository.reading(duel) as stream:
        view, ruleset, state = SeatView(stream, seat), stream.ruleset, stream.at(at)
        known, questions = view.known(state), view.known_questions(state) if moves else []
    bot, names = read_bot(ruleset, bot), known.state.names
    n = read_count(run.n, [bot], usual=1_000)
    trial = Trial(known.state, known.hidden, dict.fromkeys(names, bot), run.seed)
    legal = [(question.fighter, move) for question in questions for move in question.moves]
    counted = _play(ruleset, trial, [None, *legal], n, run)
    ranked = [
        MoveOdds(fighter=name, move=move, **chances(counted[name, move], names)) for name, move in legal
    ]
    ranked.sort(key=lambda each: (names.index(each.fighter), -each.win[each.fighter], -each.draw))
    now = chances(counted[None], names, certain=known.state.outcome is not None)
    return Odds(
        duel=stream.duel, step=state.step, seat=view.seat, bot=bot, seed=run.seed, moves=ranked, **now
    )
