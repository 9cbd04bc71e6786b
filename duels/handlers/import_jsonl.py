"""Takes an exported duel into this store, with its ancestors and with every hash unchanged."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from ...commands.names import name_key, read_label
from ...errors import Conflict, MalformedInput, RuleSetError, quote
from ...events.inputs import REFEREE, SPECTATOR
from ...projections.narration import listed
from ...store import comments, ledgers, log, publications
from ...store.addresses import note_imported
from ...store.chain import is_sealed
from ...store.comments import CommentRow
from ...store.ledgers import IMPORTS, NAMES
from ...store.record import Record
from ...store.transaction import Transaction
from ..audit.report import audit_export
from ..decider import dice
from ..formats.jsonl import Copy
from ..queries.position import Position, position
from ..repository import summaries
from ..repository.cache import StateCache
from ..repository.codec import decode_opened
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..secrecy import arrivals
from ..secrecy.seat_view import SeatView
from .conclude import with_notices
from .naming import give_name

_NAMED = 8


def import_jsonl(repository: Repository, copy: Copy, name: str | None) -> Position:
    """Every export in the file, or none. The answer, and the name, are the last one's."""
    duel, copies = copy.duel, copy.every
    duels = {record.duel_id for each in copies for record in each.records}
    for each in copies:
        _check(each)
        if name is not None:
            each.names.pop(duel, None)
    with repository.store.writing(IMPORTS, NAMES, *duels) as tx:
        notices = [notice for each in copies for notice in _take_in(tx, each, repository.cache)]
        if others := sorted({each.duel for each in copy.earlier} - {duel}):
            more = [f"{len(others) - _NAMED:,} more"] * (len(others) > _NAMED)
            notices.append(f"The file has several exports. Also stored: {listed(others[:_NAMED] + more)}.")
        elif copy.main and len(duels) > 1:
            notices.append(f"Its family is stored with it: {len(duels):,} duels in all.")
        if name is not None:
            old = ledgers.label(tx, duel).name
            give_name(tx, duel, name)
            if old not in (None, ledgers.label(tx, duel).name):
                notices.append(f"It was here already as {quote(old)}, and has been renamed.")
    with repository.reading(duel) as stream:
        return with_notices(position(SeatView.of_host(stream, None), stream.now), notices)


def _check(copy: Copy) -> None:
    if sealed := next(filter(is_sealed, copy.records), None):
        raise MalformedInput(
            f"Step {sealed.step} is sealed: this is one seat's copy, which can be audited but not stored.",
            "Import the referee's export.",
        )
    report = audit_export(copy)
    if not report.ok:
        problem = report.problems[0]
        where = "" if problem.step is None else f" at step {problem.step}"
        raise MalformedInput(f"It fails the audit{where}. {problem.message}")
    if report.rules == "unchecked":
        raise RuleSetError(f"It cannot be checked against its rules. {' '.join(report.remarks)}")
    ends = {record.duel_id: record.step for record in copy.records}
    names = [sheet["name"] for sheet in decode_opened(copy.records[0].events).sheets]
    for each in copy.comments:
        seats = (REFEREE,) if each.kind == "private" else (*names, REFEREE, SPECTATOR)
        if (
            each.step > ends.get(each.duel, -1)
            or each.author not in seats
            or each.fighter not in (None, *names)
        ):
            raise MalformedInput(
                f"Comment {each.id}, on step {each.step}, is of no duel or seat in this file."
            )


def _take_in(tx: Transaction, copy: Copy, cache: StateCache) -> list[str]:
    """Store a checked copy, and say what the user should know."""
    notices, said = [], dict[str, list[CommentRow]]()
    for each in sorted(copy.comments, key=lambda each: each.time):
        said.setdefault(each.duel, []).append(each)
    arrived, brought = set(), set(map(dice.commitment_of, copy.seeds.values()))
    for duel, group in groupby(copy.records, lambda record: record.duel_id):
        records = list(group)
        head = log.head(tx, duel)
        new = _beyond(tx, head, records) if head else records
        if head and new:
            Stream(tx, duel, cache).check_not_archived()
        log.append(tx, duel, head.step if head else None, new)
        if head is None:
            note_imported(tx, duel)
            arrived.add(duel)
        if new:
            summaries.keep(tx, duel, summaries.derive(Stream(tx, duel, cache)))
        stream = Stream(tx, duel, cache)
        arrivals.claim_seeds(stream)
        if (step := _public_until(stream, new, -1 if head else copy.public.get(duel, -1))) >= 0:
            # A seed that the file does not bring is not its sender's to publish.
            publications.publish(tx, duel, step, only=brought)
        if duel in said:
            here = {each.id for each in comments.of_duel(tx, duel)}
            comments.add(tx, duel, [*{each.id: each for each in said[duel] if each.id not in here}.values()])
        if duel in copy.archived and head is None:
            ledgers.keep_label(tx, duel, replace(ledgers.label(tx, duel), archived=True))
        if duel in copy.names and ledgers.label(tx, duel).name is None:
            name = read_label(copy.names[duel], "A duel's name")
            if log.load(tx, name_key(name)) is None:
                give_name(tx, duel, name)
            else:
                notices.append(f"Another duel here is called {name!r}, so {duel} has no name.")
    for seed in copy.seeds.values():
        ledgers.keep_seed(tx, dice.commitment_of(seed), seed)
    # A fork is compared only with what the file has before it, or its fate would tell of a stored secret.
    before: dict[str, int] = {}
    for duel, last in {record.duel_id: record.step for record in copy.records}.items():
        if duel in arrived:
            held = arrivals.held(Stream(tx, duel, cache), before, brought)
            publications.hold(tx, duel, [*held, *copy.holds.get(duel, ())])
        before[duel] = last
    now = Stream(tx, copy.duel, cache).now
    if now.game.outcome is None and now.seeded and ledgers.seed(tx, now.commitment) is None:
        notices.append("It came without its seed, so it will take a new commitment at its next seeded roll.")
    return notices


def _public_until(stream: Stream, new: Sequence[Record], stated: int) -> int:
    """A new ending or reveal counts as if it were played here. `stated` is what the file says."""
    steps = [stream.loaded.published, min(stated, stream.head.step)]
    if new and stream.now.game.outcome:
        steps.append(stream.head.step)
    elif new and stream.now.revealed_at >= max(new[0].step, stream.forked_at + 1):
        steps.append(stream.now.revealed_at)
    return max(steps)


def _beyond(tx: Transaction, head: Record, records: list[Record]) -> list[Record]:
    """The part of one duel's records that the store does not have yet."""
    stored = [each for each in log.read(tx, head.duel_id, records[0].step) if each.duel_id == head.duel_id]
    for ours, theirs in zip(stored or [head], records, strict=False):
        if ours != theirs:
            raise Conflict(
                f"This copy of duel {head.duel_id} differs from the stored one at step {theirs.step}.",
                "Import it into another store, or export it as a .duel file and import that as a new duel.",
            )
    return records[len(stored) :]
