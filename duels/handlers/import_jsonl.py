"""Takes an exported duel into this store, with its ancestors and with every hash unchanged."""

from itertools import groupby

from ...commands.names import read_label
from ...errors import Conflict, MalformedInput
from ...store import ledgers, log
from ...store.chain import is_sealed
from ...store.record import Record
from ...store.transaction import Transaction
from ..audit.report import audit_copy
from ..decider import dice
from ..formats.jsonl import Copy
from ..repository import lookup, summaries
from ..repository.stream import Line, Recent


def check(copy: Copy) -> None:
    if sealed := next(filter(is_sealed, copy.records), None):
        raise MalformedInput(
            f"Step {sealed.step} is sealed: this is one seat's copy, which can be audited but not stored.",
            "Import the referee's export.",
        )
    report = audit_copy(copy)
    if not report.ok:
        problem = report.problems[0]
        where = "" if problem.step is None else f" at step {problem.step}"
        raise MalformedInput(f"It fails the audit{where}. {problem.message}")


def take_in(tx: Transaction, copy: Copy, recent: Recent) -> list[str]:
    """Store a checked copy, and say what the user should know. The writer holds every lock concerned."""
    notices = []
    for duel, group in groupby(copy.records, lambda record: record.duel_id):
        records = list(group)
        head = log.head(tx, duel)
        new = _beyond(tx, head, records) if head else records
        log.append(tx, duel, head.step if head else None, new)
        if new:
            summaries.remake(Line(tx, duel, recent))
        if duel in copy.names and ledgers.label(tx, duel).name is None:
            name = read_label(copy.names[duel], "A duel's name")
            if lookup.name_owner(tx, name) is None:
                lookup.rename(tx, duel, name)
            else:
                notices.append(f"Another duel here is called {name!r}, so {duel} has no name.")
    for seed in copy.seeds.values():
        ledgers.keep_seed(tx, dice.commitment_of(seed), seed)
    now = Line(tx, copy.records[-1].duel_id, recent).now
    if now.state.outcome is None and now.seeded and ledgers.seed(tx, now.commitment) is None:
        notices.append("It came without its seed, so it will take a new commitment at its next seeded roll.")
    return notices


def _beyond(tx: Transaction, head: Record, records: list[Record]) -> list[Record]:
    """The part of one duel's records that the store does not have yet."""
    stored = [
        record for record in log.read(tx, head.duel_id, records[0].step) if record.duel_id == head.duel_id
    ]
    for ours, theirs in zip(stored or [head], records, strict=False):
        if ours != theirs:
            raise Conflict(
                f"This copy of duel {head.duel_id} differs from the stored one at step {theirs.step}.",
                "Import it into another store, or export it as a .duel file and import that as a new duel.",
            )
    return records[len(stored) :]
