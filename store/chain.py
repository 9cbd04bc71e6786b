"""Checks the hash chain. It needs no rule set."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ..events import limits
from .record import FORMAT, NO_HASH, Record

_PARENT = re.compile(r'\{"type":"fork","parent":"([0-9a-z]+)"')


class Problem(Struct, frozen=True):
    """`check` is chain, dice, rules or store. `step` is None where no one step is to blame."""

    check: str
    duel: str
    step: int | None
    message: str


class Chain(Struct, frozen=True):
    #: The records before the first broken link.
    sound: Sequence[Record]
    #: Those of them that lie on the last duel's line.
    line: list[Record]
    problem: Problem | None


def check_chain(records: Sequence[Record], *, may_be_sealed: bool) -> Chain:
    """Ancestors come first, and each may run on beyond the step where a fork leaves it.

    Of one duel's forks, the one at the latest step comes first, and is followed by its own.
    """
    line: list[Record] = []
    duels: set[str] = set()
    hashes: set[str] = set()
    depth = 0
    for index, record in enumerate(records):
        if record.parent is None:
            step = line[-1].step + 1 if line else 0
            owner = line[-1].duel_id if line else record.duel_id
            fault = _misplaced(record, step, owner)
        else:
            step, owner = record.step, record.duel_id
            fault = _misplaced_fork(record, line, duels)
            if line and isinstance(step, int) and step > line[-1].step:
                step, owner = line[-1].step + 1, line[-1].duel_id
            elif not line or not isinstance(step, int):
                step = 0
            while not fault and (line[-1].step > step or _is_sibling(line[-1], record)):
                depth -= line.pop().parent is not None
            if not fault and (depth := depth + 1) > limits.FORK_DEPTH:
                fault = f"The fork is more than {limits.FORK_DEPTH:,} deep."
        fault = fault or _unlinked(record, line[-1] if line else None, may_be_sealed)
        if not fault and record.hash in hashes:
            fault = "It claims the hash of an earlier record."
        if fault:
            return Chain(records[:index], line, Problem("chain", str(owner), step, fault))
        line.append(record)
        duels.add(record.duel_id)
        hashes.add(record.hash)
    return Chain(records, line, None)


def is_linked(records: Sequence[Record], prev: str | None = None) -> bool:
    """A quick check of a part of a stream: each gives its hash, and follows the one before, or `prev`."""
    for record in records:
        if not record.is_sound or prev not in (None, record.prev):
            return False
        prev = record.hash
    return True


def _misplaced(record: Record, step: int, owner: str) -> str:
    if record.step != step:
        return f"It is missing or out of order: step {record.step!r} stands in its place."
    if record.duel_id != owner:
        return "It belongs to another duel, and no fork leads there."
    beyond = step > limits.STEPS + limits.CLOSING_STEPS
    return f"It is beyond the limit of {limits.STEPS:,} steps." if beyond else ""


def _misplaced_fork(record: Record, line: list[Record], duels: set[str]) -> str:
    if not line or not isinstance(record.step, int) or not 0 <= record.step <= line[-1].step:
        return f"It is missing, though the fork {record.duel_id} goes on from step {record.step!r}."
    return "The fork has the id of one of its own ancestors." if record.duel_id in duels else ""


def _is_sibling(last: Record, fork: Record) -> bool:
    """Or a fork of a sibling, at the same step."""
    return last.parent is not None and last.step == fork.step and last.duel_id != fork.parent


def _unlinked(record: Record, before: Record | None, may_be_sealed: bool) -> str:
    if record.format not in range(1, FORMAT + 1):
        return f"It claims format {record.format!r}, which does not exist."
    if not (may_be_sealed and record.is_unverifiable) and record.true_hash() != record.hash:
        return "Its contents do not give its hash, so it was changed after it was written."
    if before and record.format < before.format:
        return f"It claims format {record.format}, though the record before it is in format {before.format}."
    if record.covers and (record.format == 1 or record.parent is not None or record.is_sealed):
        return "It has covers, which no such record has."
    if not (may_be_sealed or record.is_playable):
        return "It has been sealed, so its move is lost."
    if record.prev != (before.hash if before else NO_HASH):
        return "It does not follow from the record before it, so one of the two was replaced."
    # The column is outside the hash, so it is held to the input, which is inside.
    named = _PARENT.match(record.input)
    if record.parent != (named and named[1]) or (before and record.parent not in (None, before.duel_id)):
        return "The fork's parent is not the duel that it goes on from."
    return ""
