"""The derived rows that tell the view `event_rows` what SQL cannot work out from a step alone."""

from collections.abc import Iterable, Sequence
from itertools import groupby, starmap

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import bindparam, select, update

from .tables import step_facts
from .transaction import Transaction


class StepFacts(Struct, frozen=True, gc=False):
    """Of a step, or of a fork's own record. The fields are in the columns' order."""

    duel_id: str
    step: int
    ruleset: str
    #: The round in which its input was given.
    round: int
    undone: int
    simulated: int
    #: Whose move, roll or draw it is.
    fighter: str | None
    #: JSON: each fighter's latest move on the line as far as this step.
    moves: str


_OWN = step_facts.c.duel_id == bindparam("duel")
_AT = step_facts.c.step == bindparam("at")
_RUN = step_facts.c.step.between(bindparam("first"), bindparam("last"))
_ALL = select(step_facts).where(_OWN).order_by(step_facts.c.step)
_ONE = select(step_facts).where(_OWN, _AT)
_MARK = update(step_facts).where(_OWN, _RUN).values(undone=bindparam("flag"))


def at(tx: Transaction, duel: str, step: int) -> StepFacts | None:
    row = tx.direct(_ONE, duel=duel, at=step).fetchone()
    return StepFacts(*row) if row else None


def of_duel(tx: Transaction, duel: str) -> list[StepFacts]:
    return list(starmap(StepFacts, tx.rows(_ALL, duel=duel)))


def add(tx: Transaction, facts: Sequence[StepFacts]) -> None:
    tx.bulk_insert(step_facts, list(map(astuple, facts)))


def mark(tx: Transaction, duel: str, steps: Iterable[int], *, undone: bool) -> None:
    """`steps` are in order. Each run of them takes one statement."""
    for _, run in groupby(enumerate(steps), lambda each: each[1] - each[0]):
        numbers = [step for _, step in run]
        tx.direct(_MARK, duel=duel, first=numbers[0], last=numbers[-1], flag=int(undone))


def is_empty(tx: Transaction) -> bool:
    return tx.row(select(step_facts.c.step).limit(1)) is None
