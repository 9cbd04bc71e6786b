"""The laws that need a store. Each checks a whole duel, in a temporary SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ...api import DuelLog
from ...duels.decider.registry import registered
from ...duels.notation.lines import write_line
from ..generate.player import Player
from ..playout import Playout
from .general import Law

_COST = 2_000


@contextmanager
def _stored(duel: Playout) -> Iterator[tuple[Path, str]]:
    """The store is closed again, so that what is read comes from the file and from no cache."""
    with registered(duel.ruleset), TemporaryDirectory() as folder:
        with DuelLog(path := Path(folder, "laws.db")) as log:
            stored = log.import_text(duel.text).id
        yield path, stored


def _audit_passes(duel: Playout) -> str | None:
    with _stored(duel) as (path, stored), DuelLog(path) as log:
        if log.game(stored).state != duel.state:
            return "The stored duel ends in another state than the one that was played."
        copy = path.with_suffix(".jsonl")
        copy.write_text(log.export(stored, "jsonl", seat="referee"), encoding="utf-8")
        for report in (log.audit(stored), log.audit_file(copy)):
            if not report.ok:
                return f"Step {report.bad_step}: {report.problems[0].message}"
    return None


def _fork_leaves_parent(duel: Playout) -> str | None:
    at = len(duel.inputs) // 2
    state = duel.steps[at].after
    player = Player(duel.ruleset, Random(at).choice, yields=False, rulings=False)
    then = [] if state.outcome else [write_line(player.choose(state))]
    with _stored(duel) as (path, stored):
        with DuelLog(path) as log:
            before = log.export(stored, "jsonl", with_secrets=True)
            fork = log.fork(stored, at, then=then).id
        with DuelLog(path) as log:
            if log.game(fork, at=at).state != state:
                return f"A fork at step {at} does not start from that step's state."
            after = log.export(stored, "jsonl", with_secrets=True)
            if after != before or log.game(stored).state != duel.state:
                return f"The duel is not the same after a fork at step {at}."
    return None


STORED_LAWS = [
    Law("the audit passes", _audit_passes, _COST),
    Law("a fork never changes its parent", _fork_leaves_parent, _COST),
]
