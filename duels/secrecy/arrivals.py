"""The secrets of a duel that was played elsewhere, or before schema 3, as far as its records tell."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain

from ...errors import DuellogError
from ...events import inputs
from ...events.common import SecretEvent
from ...store import log, publications
from ...store.publications import Holding
from ...store.record import Record
from ..repository.codec import UNDECODABLE, decode_input, decode_opened
from ..repository.stream import Stream
from . import holdings


def seed_steps(stream: Stream) -> Iterator[tuple[int, str, bool]]:
    """Each own record that takes up or reveals a seed: its step, the commitment, and if it is a reveal."""
    commitment = ""
    for record in (*stream.ancestry[:1], *log.about_seeds(stream.tx, stream.duel)):
        with suppress(*UNDECODABLE):
            given = decode_input(record.input)
            if isinstance(given, inputs.Fork | inputs.Commit):
                commitment = given.commitment
            elif isinstance(given, inputs.Open):
                commitment = decode_opened(record.events).commitment
            yield record.step, commitment, isinstance(given, inputs.Reveal)


def claim_seeds(stream: Stream) -> None:
    for step, commitment, _ in seed_steps(stream):
        publications.claim(stream.tx, stream.duel, commitment, step)


def unrecorded(stream: Stream) -> tuple[Holding, ...]:
    """The secrets that it copied by following, which its export must name since its records do not."""
    if not stream.holdings:
        return ()
    seeds = {commitment for _, commitment, _ in seed_steps(stream)}
    return tuple(
        each
        for each in holdings.still_secret(stream.tx, stream.holdings, stream.cache)
        if each.private
        and (
            each.commitment not in seeds if each.commitment else each.last > stream.reach.get(each.owner, -1)
        )
    )


def held(
    stream: Stream, relatives: Mapping[str, int], brought: Container[str] | None = None
) -> list[Holding]:
    """`relatives` has the duels that it may have followed, and how far. `brought` has an import's seeds."""
    taken = {commitment: step for step, commitment, _ in reversed([*seed_steps(stream)])}
    found = [each for seed in taken.items() for each in holdings.borrowed(stream.tx, stream.duel, *seed)]
    if not stream.ancestry:
        own = {each for each in taken if brought is None or each in brought}
        return [
            e for e in found if not (e.commitment in own and holdings.is_made_up(stream.seed(e.commitment)))
        ]
    fork = stream.ancestry[0]
    try:
        found += holdings.shared(stream.relative(str(fork.parent)), fork.step)
        found += holdings.copied(stream, _originals(stream, fork, relatives))
    except DuellogError:
        # Without its rule set, any step may hide something.
        found.append(Holding(str(fork.parent), "", 0, fork.step))
    return found


def _originals(stream: Stream, fork: Record, relatives: Mapping[str, int]) -> list[Record]:
    """Older stores and exports do not say that a fork followed. But its copies have its own record's time."""
    tx, own = stream.tx, stream.steps(fork.step + 1) if stream.head.step > fork.step else ()
    copies = {r.input for r, events in own if r.time == fork.time and _has_a_secret(events)}
    if not copies:
        return []
    later = (log.read(tx, duel, fork.step + 1, last, forks=()) for duel, last in relatives.items())
    alike = [each for each in chain(*later) if each.input in copies and each.parent is None]
    # A private duel's ending shows nothing.
    duels = [*{each.duel_id for each in alike}]
    public = publications.published(tx, [*set(duels) - holdings.private_among(tx, duels).keys()])
    told = {each.input for each in alike if each.step <= public.get(each.duel_id, -1)}
    return [each for each in alike if each.input not in told]


def _has_a_secret(events: Iterable[object]) -> bool:
    return any(isinstance(each, SecretEvent) for each in events)
