"""The audit of a stored duel. Nothing derived is trusted here: it is checked against the steps instead."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from ...commands.ruleset import RuleSet
from ...events.inputs import REFEREE
from ...projections.narration import listed
from ...store import checksums, comments, derived, log, publications, seeds
from ...store.chain import Problem, check_chain
from ...store.comments import CommentRow
from ...store.derived import Snapshot
from ...store.record import Record
from ...store.repairs import repairs_of
from ...store.transaction import Transaction
from ..decider.state import DuelState
from ..repository import snapshots
from ..repository.lookup import listing_of
from ..repository.summaries import is_listed, summary_of
from ..secrecy import holdings
from ..secrecy.seat_view import read_seat
from .records import Evidence, audit_records
from .report import Audit, failed

_END_UNKNOWN = (
    "The duel's summary, which notes where its log ends, is missing or altered. So its last steps may be "
    "gone too. Compare it with a backup, or with a head that was noted or posted, by audit --head."
)


def audit_stored(tx: Transaction, duel: str, head: str | None = None, seat: str = REFEREE) -> Audit:
    if seat != REFEREE and derived.summary(tx, duel):
        seat = read_seat(seat, listing_of(tx, duel).fighters)
    records = log.read(tx, duel)
    if not records:
        return failed(
            duel, Problem("chain", duel, 0, "Other rows speak of this duel, but its steps are gone.")
        )
    chain = check_chain(records, may_be_sealed=False)
    around = None
    if chain.problem is None:
        loss, forks = log.lost(tx, duel, records), [each for each in records if each.parent]
        if log.head(tx, duel) != records[-1] or log.ancestry(tx, duel)[::-1] != forks:
            stray = "The store holds a record of this duel that is not on its line."
            chain = replace(chain, problem=Problem("chain", duel, None, stray))
        elif loss and loss.step is not None:
            missing = f"It is missing: the duel {loss.what}."
            chain = replace(chain, problem=Problem("chain", duel, loss.step, missing))
        else:
            around = _Derived(tx, records, loss)
    evidence = Evidence(
        chain=chain,
        last=records[-1],
        seed_of=cache(partial(seeds.seed_of, tx)),
        published=publications.published(tx, [*{str(record.duel_id) for record in records}]),
        comments=_said(tx, chain.line),
        seat=seat,
        watch=around.check if around else None,
    )
    report = audit_records(evidence, head).failing(around.problems if around else ())
    repairs = repairs_of(tx, duel)
    return replace(report.remarking(*_held(tx, duel, seat), *repairs), repairs=repairs)


def _said(tx: Transaction, line: Sequence[Record]) -> list[CommentRow]:
    """The comments on this line, but for private ones."""
    reach = {record.duel_id: record.step for record in line}
    rows = (row for duel in reach for row in comments.of_duel(tx, duel))
    return [row for row in rows if row.kind != "private" and row.step <= reach[row.duel]]


def _held(tx: Transaction, duel: str, seat: str) -> list[str]:
    """What its records cannot tell, since it hangs on what other duels have published."""
    held = publications.held_by(tx, duel)
    if owners := holdings.owners(holdings.still_secret(tx, held)):
        if seat != REFEREE:
            raise holdings.refusal(duel, owners)
        return [holdings.PRIVATE]
    opened = listed(holdings.owners(held))
    return [f"Played with known dice or cards: they were {opened}'s, and are public now."] if opened else []


class _Derived:
    """Holds a stored duel's snapshots and summary to the states that its steps give."""

    def __init__(self, tx: Transaction, records: Sequence[Record], loss: log.Loss | None) -> None:
        self._tx, self._last = tx, records[-1]
        self._first = next(record for record in records if record.duel_id == self._last.duel_id)
        self._snapshots: dict[str, list[Snapshot]] = {}
        self.problems: list[Problem] = []
        for duel in {record.duel_id for record in records}:
            for snapshot in derived.all_snapshots(tx, duel):
                self._snapshots.setdefault(snapshot.hash, []).append(snapshot)
        own = self._last.duel_id
        messages = [
            f"The record of a {what} of this duel was altered." for what in checksums.damaged(tx, own)
        ]
        if loss:
            messages.append(f"The duel {loss.what}, so its log was rewritten.")
        self._rewritten = loss is not None
        self.problems += [Problem("store", own, None, message) for message in messages]

    def check(self, ruleset: RuleSet[Any], record: Record, state: DuelState) -> None:
        for snapshot in self._snapshots.get(record.hash, ()):
            current = snapshot.code == snapshots.code_version(ruleset)
            if current and snapshots.restore(ruleset, snapshot) != state:
                self._wrong(record, record.step, "A snapshot")
        last = record is self._last and not self._rewritten
        if last and not is_listed(self._tx, summary_of(ruleset, self._first, record, state)):
            if derived.noted_head(self._tx, record.duel_id):
                self._wrong(record, None, "The duel's summary")
            else:
                self.problems.append(Problem("store", record.duel_id, None, _END_UNKNOWN))

    def _wrong(self, record: Record, step: int | None, what: str) -> None:
        message = f"{what} does not agree with the steps. duellog rebuild mends it."
        self.problems.append(Problem("store", record.duel_id, step, message))
