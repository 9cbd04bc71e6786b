"""What a duel holds of other duels' secrets. It is noted when the duel is stored, and then looked up."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from msgspec.structs import replace

from ...errors import DuellogError, Forbidden
from ...projections.narration import listed
from ...store import derived, publications
from ...store.publications import Holding
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider import dice
from ..repository.cache import StateCache
from ..repository.draft import Draft
from ..repository.lookup import Listing
from ..repository.stream import Stream

PRIVATE = "This duel is private: it holds another's secret dice, cards or choices, until those are public."


def hidden_steps(stream: Stream, first: int = 0) -> list[int]:
    """The duel's own steps that still hide something, from `first` on."""
    first = max(first, stream.loaded.published + 1, stream.forked_at + 1)
    undisclosed = stream.outline(first).undisclosed if first <= stream.head.step else ()
    return [step for step in undisclosed if step >= first]


def still_secret(tx: Transaction, held: Iterable[Holding], cache: StateCache | None = None) -> list[Holding]:
    def is_secret(each: Holding) -> bool:
        if each.commitment:
            return not publications.has_seed(tx, each.commitment)
        with suppress(DuellogError):
            owner = Stream(tx, each.owner, cache)
            # An import may have brought only the owner's earlier steps.
            return owner.head.step < each.last or (
                owner.loaded.published < each.last
                and any(step <= each.last for step in hidden_steps(owner, each.first))
            )
        return True

    # An older fork of a duel that had ended plays on in the open, unless that ending is undone.
    return [
        each if each.private or derived.is_over(tx, each.owner) else replace(each, private=True)
        for each in filter(is_secret, held)
    ]


def owners(secret: Iterable[Holding]) -> list[str]:
    """The duels for whose sake the holder of these is private."""
    return sorted({each.owner for each in secret if each.private})


def private_among(tx: Transaction, duels: Sequence[str]) -> dict[str, list[str]]:
    """Those of these duels that are private, each with the duels whose secrets it holds."""
    held = {duel: publications.held_by(tx, duel) for duel in duels}
    secret = {each: still_secret(tx, [each]) for each in {*chain(*held.values())}}
    found = {duel: owners(chain(*map(secret.__getitem__, own))) for duel, own in held.items()}
    return {duel: of for duel, of in found.items() if of}


def marked(tx: Transaction, listings: Sequence[Listing]) -> list[Listing]:
    private = private_among(tx, [each.id for each in listings])
    return [replace(each, private=each.id in private) for each in listings]


def check_open(tx: Transaction, duel: str) -> None:
    """For what a private duel has none of: other seats' links, and notifications."""
    if of := private_among(tx, [duel]).get(duel):
        raise refusal(duel, of)


def refusal(duel: str, of: Sequence[str]) -> Forbidden:
    return Forbidden(
        f"Duel {duel} is private: it holds secret dice, cards or choices of {listed(of)}.",
        "It opens once those are public. Until then the owner and that referee can see it, by --as referee.",
    )


def inherited(stream: Stream) -> list[Holding]:
    """Whatever goes on from a duel, or copies it, has what that holds."""
    return [replace(each, private=True) for each in still_secret(stream.tx, stream.holdings, stream.cache)]


def shared(parent: Stream, step: int) -> list[Holding]:
    """By a fork that leaves the duel at one of its own steps."""
    hidden = [each for each in hidden_steps(parent) if each <= step]
    return inherited(parent) + ([Holding(parent.duel, "", hidden[0], hidden[-1])] if hidden else [])


def copied(relative: Stream, records: Sequence[Record]) -> Iterator[Holding]:
    """By a fork that has entered these records' inputs again."""
    for owner in {each.duel_id for each in records}:
        steps = {each.step for each in records if each.duel_id == owner}
        stream = relative.relative(owner)
        yield from inherited(stream)
        if hidden := steps.intersection(hidden_steps(stream, min(steps))):
            yield Holding(owner, "", min(hidden), max(hidden))


def borrowed(tx: Transaction, duel: str, commitment: str, step: int) -> list[Holding]:
    """A public seed is noted too, since play on it has known dice."""
    owner = publications.owner_of(tx, commitment)
    if owner is None or owner == duel:
        return []
    return [Holding(owner, commitment, step, step, not publications.has_seed(tx, commitment))]


def is_made_up(seed: str | None) -> bool:
    """Unrelated duels may share such a seed, since whoever chose it knows it."""
    return seed is not None and not dice.looks_drawn(seed)


def seeds_of(tx: Transaction, draft: Draft) -> list[Holding]:
    """The other duels' seeds that a new one has taken up."""
    held = [each for taken in draft.commitments.items() for each in borrowed(tx, draft.duel, *taken)]
    if draft.base:
        return held
    # A file's own rolls were not made on known dice.
    live, step = draft.state.game.outcome is None, draft.state.step
    return [
        replace(each, first=step, last=step)
        for each in held
        if (not is_made_up(draft.new_seeds[each.commitment]) if each.private else live)
    ]
