"""The audit of a stored duel or of an exported one: its chain, its dice and its rules."""

import re
from collections.abc import Callable, Sequence
from typing import IO, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ...commands.ruleset import RuleSet
from ...errors import MalformedInput, NotFound, quote
from ...events.inputs import REFEREE
from ...projections.narration import listed
from ...store import derived, ledgers, log, publications
from ...store.chain import Chain, Problem, check_chain, is_sealed
from ...store.derived import Snapshot
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider.registry import get_ruleset
from ..decider.state import DuelState
from ..formats import jsonl
from ..formats.jsonl import Copy
from ..repository import budget, snapshots
from ..repository.codec import UNDECODABLE, decode_opened
from ..repository.lookup import listing_of
from ..repository.summaries import is_listed, summary_of
from ..secrecy import holdings
from ..secrecy.seat_view import Published, project, read_seat
from .rederive import Rederivation
from .tallies import Amended, Ruled, Tally, amendments, rulings, tallies

#: partial: what could be checked is sound. older: an earlier version of the rules decided a step otherwise.
Verdict = Literal["ok", "failed", "partial", "unchecked", "older"]
_LISTED = 8
_REORDERED = (
    "Another program has put this file's keys in another order, as a tool that sorts them does, and their "
    "order is hashed. Use the file as duellog wrote it."
)
_END_UNKNOWN = (
    "The duel's summary, which notes where its log ends, is missing or altered. So its last steps may be "
    "gone too. Compare it with a backup, or with a head that was noted or posted, by audit --head."
)


class Audit(Struct, frozen=True, kw_only=True):
    id: str
    #: Nothing failed.
    ok: bool
    #: The last step, and its hash.
    step: int
    head: str
    chain: Verdict
    dice: Verdict = "unchecked"
    rules: Verdict = "unchecked"
    #: The first bad step, if one step is to blame.
    bad_step: int | None = None
    problems: list[Problem] = []
    #: Steps that an older version of the rules decided otherwise.
    older: list[Problem] = []
    #: Sealed steps, whose input and salt the file does not have.
    unchecked: list[int] = []
    rulings: list[Ruled] = []
    undone: list[int] = []
    rolls: list[Tally] = []
    #: What is no fault, but should be known.
    remarks: list[str] = []
    #: Signs of tampering that `rebuild` has mended. They are among the remarks too.
    repairs: list[str] = []
    amendments: list[Amended] = []


class _Viewer(Struct, frozen=True):
    """Who reads the report."""

    seat: str = REFEREE
    published: Published = {}


def failed(duel: str, problem: Problem) -> Audit:
    """For a duel of which nothing could be read."""
    return Audit(
        id=duel, ok=False, step=0, head="", chain="failed", bad_step=problem.step, problems=[problem]
    )


def read_copy(file: IO[bytes]) -> Copy:
    if not jsonl.is_jsonl(file.read(400)):
        raise MalformedInput(
            "It is not a jsonl export, so it has no hashes to check.",
            "A .duel file is checked by importing it.",
        )
    file.seek(0)
    return jsonl.read(file)


def audit_copy(copy: Copy, head: str | None = None) -> Audit:
    """Every line in the file is checked. The report is of the first that fails, or else of the main one."""
    for earlier in copy.earlier:
        if not (found := audit_export(earlier)).ok:
            return found
    found = audit_export(copy, head)
    duels = len({record.duel_id for each in copy.every for record in each.records})
    if found.ok and (copy.earlier or copy.main) and duels > 1:
        return replace(found, remarks=[*found.remarks, f"The file has {duels:,} duels, and none fails."])
    return found


def audit_export(copy: Copy, head: str | None = None) -> Audit:
    def audited(records: Sequence[Record], head: str | None) -> Audit:
        chain = check_chain(records, may_be_sealed=True)
        if chain.problem and copy.reordered:
            problem = replace(chain.problem, message=f"{chain.problem.message} {_REORDERED}")
            chain = replace(chain, problem=problem)
        return _audit(records, chain, lambda record, _: copy.seeds.get(record.hash), head, _Viewer(), None)

    if not copy.main or len(main := copy.of_main()) == len(copy.records):
        return audited(copy.records, head)
    whole = audited(copy.records, None)
    return audited(main, head) if whole.ok and whole.rules != "unchecked" else whole


def audit_stored(tx: Transaction, duel: str, head: str | None = None, seat: str = REFEREE) -> Audit:
    """Nothing derived is trusted here: it is checked against the steps instead."""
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
    published = publications.published(tx, [*{str(record.duel_id) for record in records}])
    viewer = _Viewer(seat, published)
    report = _audit(records, chain, lambda _, commitment: ledgers.seed(tx, commitment), head, viewer, around)
    repairs = ledgers.repairs_of(tx, duel)
    return replace(report, remarks=report.remarks + _held(tx, duel, seat) + repairs, repairs=repairs)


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
        messages = [f"The record of a {what} of this duel was altered." for what in ledgers.damaged(tx, own)]
        if loss:
            messages.append(f"The duel {loss.what}, so its log was rewritten.")
        self._rewritten = loss is not None
        self.problems += [Problem("store", own, None, message) for message in messages]

    def check(self, ruleset: RuleSet[Any], record: Record, state: DuelState) -> None:
        budget.pause(self._tx)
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


def _audit(
    records: Sequence[Record],
    chain: Chain,
    seed_of: Callable[[Record, str], str | None],
    head: str | None,
    viewer: _Viewer,
    around: _Derived | None,
) -> Audit:
    last = records[-1]
    problems = [chain.problem] if chain.problem else []
    remarks: list[str] = []
    if head is not None:
        known = [record for record in chain.line if record.hash.startswith(_read_head(head))]
        if known and known[0] is not last:
            remarks.append(f"That head is step {known[0].step}'s, and the duel has gone on since.")
        elif not known and not problems:
            message = "No step has the expected head, so the log was cut short or rewritten."
            problems.append(Problem("chain", last.duel_id, None, message))
    sealed = [record.step for record in chain.line if is_sealed(record)]
    report = Audit(
        id=str(last.duel_id),
        ok=False,
        step=last.step if isinstance(last.step, int) else 0,
        head=str(last.hash),
        chain="failed" if problems else "partial" if any(map(is_sealed, records)) else "ok",
        unchecked=sealed,
        remarks=remarks,
    )
    if chain.sound:
        try:
            ruleset = get_ruleset(decode_opened(records[0].events).ruleset)
        except UNDECODABLE:
            problems.append(Problem("rules", records[0].duel_id, 0, "It does not open a duel."))
            report = replace(report, rules="failed")
        except NotFound as missing:
            problems.append(Problem("rules", records[0].duel_id, None, missing.cause))
        else:
            found = Rederivation(ruleset, chain.sound, seed_of)
            for record, state in found.run():
                if around:
                    around.check(ruleset, record, state)
            problems += filter(None, [found.dice_problem, found.rules_problem])
            report = _with_findings(report, found, chain, viewer, whole=len(chain.sound) == len(records))
    problems.sort(key=lambda problem: log.END if problem.step is None else problem.step)
    problems += around.problems if around else []
    bad_step = next((problem.step for problem in problems if problem.step is not None), None)
    return replace(report, ok=not problems, problems=problems, bad_step=bad_step)


def _read_head(typed: str) -> str:
    head = typed.strip().lower()
    if not re.fullmatch("[0-9a-f]{12,64}", head):
        raise MalformedInput(
            f"{quote(typed)} is not a head.", "Give the hash, or at least its first 12 digits."
        )
    return head


def _with_findings(
    report: Audit, found: Rederivation, chain: Chain, viewer: _Viewer, *, whole: bool
) -> Audit:
    whole = whole and not (found.rules_problem or found.crash)
    rules: Verdict = "older" if found.older else "partial" if found.unjudged or report.unchecked else "ok"
    dice: Verdict = "ok" if not found.seeded_unchecked else "partial" if found.seeded_checked else "unchecked"
    line = [record for record in chain.line if record.hash in found.events]
    seen = list(
        project([(record, found.events[record.hash]) for record in line], viewer.seat, viewer.published)
    )
    remarks = list(report.remarks)
    if crash := found.crash:
        # The error may quote a hand.
        how = f": {crash.message}" if viewer.seat == REFEREE else ""
        remarks.append(
            f"The {found.ruleset.name} rules' own code fails at step {crash.step}{how}. "
            "The steps from there on are checked only by their hashes."
        )
    if found.seeded_unchecked:
        remarks.append(
            f"{found.seeded_unchecked} seeded steps cannot be checked until their seed is revealed."
        )
    if found.unjudged:
        remarks.append(f"The {found.unjudged} steps after a sealed step cannot be checked against the rules.")
    for hashes, what in (
        (found.typed_over_seed, "Dice were typed for a fighter whose dice are seeded"),
        (found.known_dice, "Played with known dice"),
    ):
        if steps := [str(record.step) for record in line if record.hash in hashes]:
            more = f" and {len(steps) - _LISTED} more" if len(steps) > _LISTED else ""
            remarks.append(f"{what}: step{'s' * (len(steps) > 1)} {', '.join(steps[:_LISTED])}{more}.")
    return replace(
        report,
        rules="failed" if found.rules_problem else rules if whole else "unchecked",
        dice="failed" if found.dice_problem else dice if whole else "unchecked",
        older=found.older,
        rulings=rulings(seen),
        amendments=amendments(seen),
        undone=[each.record.step for each in seen if each.undone and each.record.parent is None],
        rolls=tallies(seen),
        remarks=remarks,
    )
