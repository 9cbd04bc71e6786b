"""Remakes the derived tables from the steps."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec import UNSET, Struct, UnsetType

from ...errors import StoreError
from ...store import checksums, damage, derived, guards, log, numbering, repairs
from ...store.backend import EVERYTHING, untold
from ...store.backend import Progress as Progress
from ...store.chain import Problem, check_chain
from ...store.database import Store
from ...store.derived import Summary
from ...store.record import Record
from ...store.tables import entrants
from ...store.transaction import Transaction
from . import summaries
from .lookup import id_pages
from .stream import UNPLAYABLE, Stream
from .summaries import Derived

_PAGE = 100


class Rebuilt(Struct, frozen=True, kw_only=True):
    #: No duel is damaged.
    ok: bool
    duels: int
    #: How many of them had derived rows that were missing, wrong or out of date.
    mended: int
    #: Duels whose steps cannot be trusted or read. Their derived rows are left as they were, as evidence.
    damaged: list[Problem]
    #: Only where triggers had to be put back.
    notice: str | UnsetType = UNSET


class _Unchecked(Stream):
    """Reads past a broken hash. It is only for listing a damaged duel."""

    def _checked(self, records: list[Record], prev: str | None = None) -> list[Record]:
        return records


def _wanted(tx: Transaction, duel: str) -> Derived | Problem | None:
    """The derived rows that the duel's steps give; None if there is no such duel."""
    records = log.read(tx, duel)
    if problem := check_chain(records, may_be_sealed=False).problem:
        where = "" if problem.duel == duel else f"It goes on from duel {problem.duel}, which is damaged. "
        return Problem("chain", duel, problem.step, where + problem.message)
    if loss := log.lost(tx, duel, records):
        return Problem("chain", duel, loss.step, f"The duel {loss.what}.")
    if not records:
        return None
    try:
        return summaries.derive(Stream(tx, duel), {each.step for each in derived.all_snapshots(tx, duel)})
    except (StoreError, *UNPLAYABLE) as error:
        return Problem("rules", duel, None, str(error).partition("\n")[0])


def _write(tx: Transaction, duel: str, wanted: Derived | Problem | None) -> None:
    if not isinstance(wanted, Problem):
        if wanted:
            _keep_the_evidence(tx, wanted.summary)
        summaries.keep(tx, duel, wanted)
    elif derived.summary(tx, duel) is None and not log.lost(tx, duel, log.read(tx, duel)):
        # A damaged duel stays in the lists if it can.
        with suppress(StoreError, *UNPLAYABLE):
            summary = summaries.derive(_Unchecked(tx, duel)).summary
            _keep_the_evidence(tx, summary)
            derived.forget(tx, duel, [entrants])
            summaries.add_summary(tx, summary)


def _keep_the_evidence(tx: Transaction, summary: Summary) -> None:
    """Whoever cuts a log short must remove its summary too, and that may be the only sign of it."""
    if derived.noted_head(tx, summary.duel_id) is None:
        found = "its summary was found missing or altered, and was made again"
        what = f"{found}. The log ended at step {summary.head} then, and later steps may have been lost."
        repairs.keep_repair(tx, summary.duel_id, what)


def _restore_guards(store: Store) -> str:
    with store.reading() as tx:
        if not (unguarded := damage.unguarded(tx, store.backend)):
            return ""
    with store.writing(EVERYTHING) as tx:
        guards.restore(tx, store.backend)
        repairs.keep_repair(tx, checksums.NO_DUEL, f"rebuild found that {unguarded}, and put them back.")
        return repairs.repairs_of(tx, checksums.NO_DUEL)[-1]


def _mend(store: Store, stale: Sequence[tuple[str, Derived | Problem | None]]) -> None:
    with store.writing(*(duel for duel, _ in stale)) as tx:
        for duel, wanted in stale:
            head = log.head(tx, duel)
            # Somebody may have played since it was read.
            if not isinstance(wanted, Derived) or head is None or head.hash != wanted.summary.hash:
                wanted = _wanted(tx, duel)
            _write(tx, duel, wanted)


def rebuild(store: Store, progress: Progress | None = None) -> Rebuilt:
    """The folding is done outside the writers' locks, and only rows that differ are written."""
    with store.reading() as tx:
        total, unnumbered = log.count(tx), numbering.has_unnumbered(tx)
    if unnumbered:
        with store.writing(EVERYTHING) as tx:
            numbering.number_the_rest(tx, untold)
    duels = mended = 0
    damaged, notice = [], _restore_guards(store)
    for page in id_pages(store, _PAGE):
        stale = []
        for duel in page:
            try:
                with store.reading() as tx:
                    wanted = _wanted(tx, duel)
                    if isinstance(wanted, Problem):
                        differs = derived.summary(tx, duel) is None
                    else:
                        differs = not summaries.is_kept(tx, duel, wanted)
            except StoreError as error:
                if not store.is_reachable():
                    raise
                wanted, differs = Problem("store", duel, None, str(error)), False
            if differs:
                stale.append((duel, wanted))
            if isinstance(wanted, Problem):
                damaged.append(wanted)
            duels += wanted is not None
            mended += differs and isinstance(wanted, Derived)
        if stale:
            _mend(store, stale)
        if progress:
            progress(duels, max(duels, total))
    return Rebuilt(ok=not damaged, duels=duels, mended=mended, damaged=damaged, notice=notice or UNSET)


def rebuild_if_empty(store: Store) -> None:
    """Derived tables may be dropped; the next program to open the store makes them again."""
    with store.reading() as tx:
        if not derived.is_empty(tx) or not log.ids(tx, 1):
            return
    with store.writing(EVERYTHING) as tx:
        fill(tx)


def fill(tx: Transaction) -> None:
    """If the summaries are empty. The writer holds every lock."""
    for page in log.every(partial(log.ids, tx, _PAGE)) if derived.is_empty(tx) else ():
        for duel in page:
            _write(tx, duel, _wanted(tx, duel))
