"""What follows from replacing a link: those that descend from it stop, and a referee's seeds are renewed."""

from collections.abc import Iterable
from contextlib import suppress

from ...errors import DuellogError
from ...store import derived, token_issuers
from ...store.transaction import Transaction
from ..handlers.execute import UnitOfWork
from ..repository.draft import Draft, Full
from ..repository.stream import Stream
from .tokens import Holder


def lost(tx: Transaction, link: Holder) -> list[Holder]:
    """This seat's previous link, if it had one, and then all that were revoked with it."""
    old = token_issuers.replaced(tx, str(link.duel), link.seat)
    return [link, *(Holder(*each) for each in token_issuers.descendants(tx, old))] if old else []


def renew_seeds(work: UnitOfWork, duels: Iterable[str], always: str | None = None) -> tuple[int, list[str]]:
    """Gives each unfinished duel a new seed, unless it is a fork on its parent's dice and is not `always`.

    Returns how many took one, and why any could not. That must not save the link that knows the old seed.
    """
    renewed, problems = 0, []
    for duel in sorted(duels):
        if derived.is_over(work.tx, duel):
            continue
        draft = None
        try:
            # A full duel rolls no more dice.
            with suppress(Full):
                draft = _with_new_seed(work.repository.stream(work.tx, duel), duel == always)
        except DuellogError as error:
            problems.append(f"Duel {duel} keeps its seed until you say 'referee: commit' there. {error}")
        if draft:
            work.add(draft)
            renewed += 1
    return renewed, problems


def _with_new_seed(stream: Stream, always: bool) -> Draft | None:
    if stream.ancestry and not always:
        fork = stream.ancestry[0]
        if stream.relative(str(fork.parent)).at(fork.step).commitment == stream.now.commitment:
            return None
    draft = Draft.continuing(stream)
    draft.change_seed()
    return draft
