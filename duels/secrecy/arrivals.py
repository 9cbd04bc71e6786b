"""The secrets of a duel that was played elsewhere, or before schema 3, as far as its records tell."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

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


def held(stream: Stream, relatives: Iterable[str]) -> list[Holding]:
    """`relatives` are the duels that it may have followed."""
    taken = {commitment: step for step, commitment, _ in reversed([*seed_steps(stream)])}
    found = [each for seed in taken.items() for each in holdings.borrowed(stream.tx, stream.duel, *seed)]
    for fork in stream.ancestry[:1]:
        try:
            found += holdings.shared(stream.relative(str(fork.parent)), fork.step)
            found += holdings.copied(stream, _originals(stream, fork, relatives))
        except DuellogError:
            # Without its rule set, any step may hide something.
            found.append(Holding(str(fork.parent), "", 0, fork.step))
    return found


def _originals(stream: Stream, fork: Record, relatives: Iterable[str]) -> list[Record]:
    """No record says that a fork followed. But a copy of a secret is stored with the fork's own record."""
    own = stream.steps(fork.step + 1) if stream.head.step > fork.step else ()
    copies = {r.input for r, events in own if r.time == fork.time and _has_a_secret(events)}
    if not copies:
        return []
    alike = [each for duel in relatives if duel != stream.duel for each in _later(stream, duel, fork, copies)]
    public = publications.published(stream.tx, list({each.duel_id for each in alike}))
    told = {each.input for each in alike if each.step <= public.get(each.duel_id, -1)}
    return [each for each in alike if each.input not in told]


def _later(stream: Stream, duel: str, fork: Record, copies: set[str]) -> list[Record]:
    later = log.read(stream.tx, duel, fork.step + 1, forks=())
    return [each for each in later if each.input in copies and each.parent is None]


def _has_a_secret(events: Iterable[object]) -> bool:
    return any(isinstance(each, SecretEvent) for each in events)
